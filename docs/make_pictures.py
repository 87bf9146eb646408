"""Remake the pictures in docs/pictures from simulated data: python docs/make_pictures.py

The screenshots need Playwright, and `chromium` on the PATH.
"""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURES = Path(__file__).with_name("pictures")
RUNS = {
    "infer": ["task=infer", "dataset=sarcopenia", "task.traits=[condition]"],
    "compare": ["task=compare", "dataset=sarcopenia"],
}
FIGURES = {
    "modules": "infer/figures/network.png",
    "module_traits": "infer/figures/module_traits.png",
    "volcano": "compare/figures/volcano.png",
}


def save(name: str, png: bytes) -> None:
    """At most 1,200 pixels wide, which keeps the repository small."""
    image = Image.open(BytesIO(png)).convert("RGB")
    image.thumbnail((1200, 2000), Image.Resampling.LANCZOS)
    image.save(PICTURES / f"{name}.png", optimize=True)


def photograph(report: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1150, "height": 1200})
        tab.goto(report.as_uri())
        network = tab.locator("#network img").bounding_box()
        top = {"x": 0, "y": 0, "width": 1150, "height": network["y"] + network["height"]}
        save("report", tab.screenshot(clip=top, full_page=True))
        tab.get_by_label("Search features").fill("15k_PGE2")
        tab.get_by_role("button", name="Two steps", exact=True).click()
        tab.wait_for_timeout(500)
        save("explorer", tab.locator(".explorer").screenshot())


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    nia = Path(sys.executable).with_name("nia")
    with TemporaryDirectory() as scratch:
        for name, options in RUNS.items():
            command = [nia, *options, "tracking.uri=null", f"hydra.run.dir={name}"]
            subprocess.run(command, cwd=scratch, check=True)
        for name, path in FIGURES.items():
            save(name, Path(scratch, path).read_bytes())
        photograph(Path(scratch, "infer/report.html"))


if __name__ == "__main__":
    main()
