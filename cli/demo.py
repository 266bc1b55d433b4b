"""Try the model in a browser, on a page that only this computer can reach."""

import argparse
import os
from tempfile import TemporaryDirectory

from ecmag.cli.options import add_model_options
from ecmag.errors import ECMAGError, require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 7860)")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    """Serve the page until interrupted."""
    if args.port is not None and not 0 < args.port < 2**16:
        raise ECMAGError(f"--port must be from 1 to 65535, not {args.port}.")
    # Gradio would keep uploads in a folder that every user of the computer can read.
    with TemporaryDirectory(prefix="ecmag-demo-") as private_folder:
        os.environ["GRADIO_TEMP_DIR"] = private_folder
        require_extra("gradio", "demo")

        from ecmag.pages.demo import build_demo

        demo = build_demo(args.model, other_language=args.other_language)
        # Each is spelt out, since Gradio's environment variables would otherwise decide.
        _, url, _ = demo.launch(
            server_name="127.0.0.1",
            server_port=args.port,
            share=False,
            ssr_mode=False,
            run_history=False,
            footer_links=["api"],
            quiet=True,
            prevent_thread_lock=True,
        )
        print(f"The demo is at {url} until you press Ctrl+C.", flush=True)
        demo.block_thread()
