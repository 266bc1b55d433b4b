"""Draw the pictures in docs/ from the example comments. It needs Chromium, the Noto fonts and `.[dev,demo]`."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import ecmag
from ecmag.pages.demo import build_demo
from ecmag.pages.report import write_report

DOCS = Path(__file__).parent
WIDTH = 1000
COLOURS = 128  # enough for flat colours and smooth letters, at a third of the bytes


def save(page: Page, name: str, *, down_to: str) -> None:
    """Save the page from its top to the end of an element."""
    height = page.locator(down_to).evaluate("element => element.getBoundingClientRect().bottom + scrollY") + 12
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    Image.open(BytesIO(shot)).convert("RGB").quantize(COLOURS, Image.Quantize.FASTOCTREE).save(
        DOCS / name, optimize=True
    )


def main() -> None:
    """Write report.png and demo.png."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        path = Path(folder, "report.html")
        write_report(ecmag.report(DOCS.parent / "examples" / "reviews.csv", by="product", date="date"), path)
        page.goto(path.as_uri())
        save(page, "report.png", down_to="#groups")

        demo = build_demo()
        page.goto(demo.launch(server_name="127.0.0.1", share=False, prevent_thread_lock=True, quiet=True)[1])
        page.get_by_label("Comment", exact=True).fill("Intha phone battery ரொம்ப மோசம்")
        page.locator(".answer").wait_for()
        save(page, "demo.png", down_to="#explanation")
        demo.close()


if __name__ == "__main__":
    main()
