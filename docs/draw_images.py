"""Redraw the manual's pictures in Chromium, by using simdm as the pages describe.

python docs/draw_images.py [NAME...]
"""

import io
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import simdm

DOCS = Path(__file__).parent.absolute()
DESKTOP, PHONE, GAP = 1100, 380, 24
FLATS = """\
Flat,Rent,Size,Commute
Attic on Mill Lane,640,32,38
Canal loft,1600,88,22
Garden flat,980,61,45
Harbour studio,870,29,12
Old school house,1250,104,55
Station mews,1120,54,9
Park view,1390,76,27
Corner flat,760,47,41
"""
TAPS = ["mail", "maps", "music", "mail", "chat", "mail", "maps", "camera", "photos", "chat"]


def block_of(page: str, language: str) -> str:
    """The first block of code in this language on one of the manual's pages."""
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)[0]


def simdm_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "simdm", *arguments]


@contextmanager
def session(page: Page, *arguments: str) -> Iterator[None]:
    command = simdm_command("serve", *arguments, "--port", "0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline())
            act(page)
            yield
        finally:
            server.terminate()


def act(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("body:not([data-status=working])")


def shot(page: Page, width: int, height: int) -> Image.Image:
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_timeout(600)
    return Image.open(io.BytesIO(page.screenshot()))


def part(page: Page, selector: str) -> Image.Image:
    return Image.open(io.BytesIO(page.locator(selector).screenshot()))


def save(name: str, *images: Image.Image) -> None:
    """Side by side."""
    width = sum(image.width + GAP for image in images) - GAP
    whole, left = Image.new("RGB", (width, max(image.height for image in images)), "white"), 0
    for image in images:
        whole.paste(image, (left, 0))
        left += image.width + GAP
    whole.save(DOCS / "images" / f"{name}.png", optimize=True)


def roomiest(page: Page) -> str:
    sizes = page.locator("#options .measure:nth-child(3) .value").all_inner_texts()
    return max(zip((int(size.split()[0]) for size in sizes), "abcd", strict=False))[1]


def interview(page: Page) -> None:
    Path("flats.csv").write_text(FLATS, "utf-8")
    Path("flats.toml").write_text(block_of("live-sessions.md", "toml"), "utf-8")
    with session(page, "flats.toml"):
        for _ in range(2):
            act(page, roomiest(page), "Enter")
        act(page, roomiest(page))
        save("serve-question", shot(page, DESKTOP, 640), shot(page, PHONE, 640))
        while page.is_visible("#question"):
            act(page, roomiest(page), "Enter")
        act(page, "r")
        revising = shot(page, 700, 640)
        act(page, "Escape")
        page.click("#finish")
        page.wait_for_selector("#downloads")
        save("serve-outcome", revising, shot(page, 780, 640))
    kinds = 'interactions.feedback=["ranking", "reference_point"]'
    with session(page, "flats.toml", "--set", kinds, "--set", "interactions.options=3"):
        act(page, "c", "a")
        ranking = shot(page, DESKTOP, 680)
        act(page, "Enter")
        save("serve-feedback", ranking, shot(page, PHONE, 680))


def phone(page: Page) -> None:
    with session(page, "suggestions", "--set", "mobile_users.habits.places=3"):
        page.select_option("#place", "home")
        for item in [*TAPS * 3, "mail"]:
            page.fill("#query", item)
            act(page, "Enter")
        save("serve-phone", shot(page, 1180, 960))


def open_report(page: Page, folder: str) -> None:
    page.set_viewport_size({"width": 1280, "height": 700})
    page.goto(simdm.report(folder).absolute().as_uri())
    page.wait_for_selector("body.drawn")


def reports(page: Page) -> None:
    text = (DOCS / "reports.md").read_text("utf-8").replace("\\\n", "")
    arguments = re.findall(r"simdm (run drift --set .*)", text)[0].split()
    subprocess.run(simdm_command(*arguments, "--out", "run"), check=True)
    open_report(page, "run")
    card = page.locator("[data-name=species]").bounding_box()
    save("report-run", shot(page, 1280, round(card["y"] + card["height"]) + 8))
    save("report-regret", part(page, "[data-name=regret]"), part(page, "[data-name=change]"))
    simdm.run("suggestions", out="taps")
    open_report(page, "taps")
    save("report-suggestions", part(page, "main"))


def tutorial(page: Page) -> None:
    Path("silence.toml").write_text(block_of("tutorial-drift.md", "toml"), "utf-8")
    subprocess.run(simdm_command("study", "silence.toml", "--jobs", "1"), check=True)
    open_report(page, "studies/silence")
    page.select_option("[data-name=regret-over-time] select", "says nothing")
    shot(page, 900, 700)
    save("silence", part(page, "[data-name=regret-over-time]"))


def main() -> None:
    drawers = {draw.__name__: draw for draw in (interview, phone, reports, tutorial)}
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(180_000)
        for name in sys.argv[1:] or drawers:
            drawers[name](page)


if __name__ == "__main__":
    main()
