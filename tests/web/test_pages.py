"""Whole sessions in Chromium, against the real command."""

import json
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

import simdm
from simdm.cli import main


def reach(page, turn, status="waiting"):
    page.wait_for_selector(f'body[data-status="{status}"][data-turn="{turn}"]')


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def letter_of(page, pick):
    """The key of the cheapest flat on display, with `min`, or of the largest, with `max`."""
    rents = page.locator("#options .measure:nth-child(2) .value").all_inner_texts()
    amounts = [int(rent.split()[0].replace(",", "")) for rent in rents]
    return "ab"[amounts.index(pick(amounts))]


def logged(folder, name, key):
    return [event[key] for event in simdm.load(folder).events.named(name)]


def assert_confirmed(folder):
    replay = CliRunner().invoke(main, ["replay", str(folder)])
    assert replay.exit_code == 0
    assert "Confirmed all" in replay.output
    assert simdm.load(folder).finished


def test_a_decision_maker_changes_their_mind_and_revises(page, serve, flats, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(serve(flats)[1])
    reach(page, 0)
    assert "Size <img src=x onerror=alert(1)>" in page.inner_text("#options")
    assert page.locator("img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    thrifty = letter_of(page, min)
    page.locator("#options input").nth("ab".index(thrifty)).check()
    page.dblclick("#send", delay=60)
    reach(page, 1)
    page.reload()
    reach(page, 1)
    press(page, "0", "Enter")
    reach(page, 2)

    # From here on, size matters more than rent.
    press(page, "r")
    page.locator('input[name="answer-1"]').nth("ba".index(thrifty)).check()
    page.dblclick("#save", delay=60)
    lavish = []
    for turn in (3, 4):
        reach(page, turn)
        lavish.append(letter_of(page, max))
        press(page, lavish[-1], "s", "Enter")
    reach(page, 5, "finished")

    run = tmp_path / "run"
    assert logged(run, "answer", "choice") == ["ab".index(thrifty), None, *map("ab".index, lavish)]
    assert logged(run, "answer", "certain") == [False, False, True, True]
    assert all(0 < seconds < 60 for seconds in logged(run, "answer", "response_time"))
    assert logged(run, "revision", "reversed") == [[1]]
    weights = logged(run, "belief", "weights")
    assert weights[-1][1] > weights[0][1]
    with page.expect_download() as download:
        page.click("text=Download the solution")
    solution = json.loads(download.value.path().read_bytes())
    assert solution["label"] == logged(run, "recommendation", "label")[-1]
    assert solution["label"] == page.text_content("#solution h3")
    page.click("text=Open the report")
    page.wait_for_selector(".main-svg")
    assert_confirmed(run)


def test_a_mobile_user_changes_their_habit(page, serve, tmp_path):
    page.goto(serve("suggestions")[1])
    taps = ["mail", "maps"] * 2 + ["mail", "<i>new</i>"] * 4 + ["mail"]
    firsts = []
    for turn, item in enumerate(taps):
        reach(page, turn)
        firsts.append(page.locator("#screen button").evaluate_all("tiles => tiles[0]?.value"))
        page.fill("#query", item)
        press(page, "Enter")
    reach(page, len(taps))
    assert (firsts[5], firsts[-2]) == ("maps", "<i>new</i>")
    assert "after mail" in page.inner_text("#reasons li:first-child")
    assert page.locator("#graph text").all_text_contents() == ["mail", "maps", "<i>new</i>"]
    assert page.locator("main i").count() == 0
    page.dblclick("#screen button", delay=100)
    reach(page, len(taps) + 1)
    page.click("#leave")
    page.click("#finish")
    reach(page, len(taps) + 1, "finished")

    assert logged(tmp_path / "run", "selection", "item") == [*taps, "<i>new</i>"]
    assert_confirmed(tmp_path / "run")


@pytest.fixture
def tabs(browser):
    """Two tabs that may lose their server, which the console reports as errors."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page(), context.new_page()


def test_a_second_tab_and_a_killed_server_lose_and_repeat_nothing(tabs, serve, flats, tmp_path):
    first, second = tabs
    server, link = serve(flats)
    for tab in tabs:
        tab.goto(link)
        reach(tab, 0)
    second.route("**/state", lambda _route: None)  # It must not learn of the first tab's answer.
    press(first, "a", "Enter")
    reach(first, 1)
    press(second, "b", "Enter")
    reach(second, 1)
    assert "Already answered" in second.inner_text("#notice")

    server.kill()
    server.wait()
    assert logged(tmp_path / "run", "answer", "choice") == [0]
    press(first, "b", "Enter")
    first.wait_for_selector("#offline")
    assert serve(flats, urlsplit(link).port)[1] == link
    for turn, key in ((2, "0"), (3, "a")):
        reach(first, turn)
        press(first, key, "Enter")
    reach(first, 4, "finished")

    assert logged(tmp_path / "run", "answer", "choice") == [0, 1, None, 0]
    assert_confirmed(tmp_path / "run")
