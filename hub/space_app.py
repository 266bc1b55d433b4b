"""ECMAG's demo as a Space. The package's source lies beside this file."""

from pathlib import Path

from ecmag.pages.demo import build_demo

if __name__ == "__main__":
    model = Path(__file__).parent / "model"
    demo = build_demo(str(model) if model.is_dir() else None)
    demo.launch(ssr_mode=False, run_history=False, footer_links=["api"])
