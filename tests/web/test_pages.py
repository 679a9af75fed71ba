"""Whole sessions in a browser, against the real command."""

import json
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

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
    amounts = [float(rent.split()[0].replace(",", "")) for rent in rents]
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
    expect(page.locator("#review-title")).to_be_in_viewport()
    expect(page.locator('input[name="answer-2"]:checked')).to_be_focused()
    press(page, "Tab", "ba"["ab".index(thrifty)])
    page.dblclick("#save", delay=60)
    lavish = []
    for turn in (3, 4):
        reach(page, turn)
        lavish.append(letter_of(page, max))
        press(page, lavish[-1], "s", "Enter")
    reach(page, 5)
    page.click("#finish")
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
    with page.expect_download() as download:
        page.click("text=Download this report")
    assert download.value.path().read_bytes() == (run / "report.html").read_bytes()
    page.click("text=Back to the session")
    reach(page, 5, "finished")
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
    page.dblclick("#screen button", delay=20)
    reach(page, len(taps) + 1)
    assert "counts as one tap" in page.inner_text("#warnings")
    page.click("#leave")
    page.click("#finish")
    reach(page, len(taps) + 1, "finished")

    assert logged(tmp_path / "run", "selection", "item") == [*taps, "<i>new</i>"]
    assert_confirmed(tmp_path / "run")


def test_the_phone_takes_a_place_learns_from_typing_and_shows_every_item(page, serve, tmp_path):
    habits = ["--set=mobile_users.habits.places=2", "--set=mobile_users.habits.items=70"]
    page.goto(serve("suggestions", *habits)[1])
    page.click("text=60 of 70 items")
    assert page.locator("#found button").count() == 70
    page.select_option("#place", "work")
    family = "\U0001f468\u200d\U0001f469\u200d\U0001f467"
    for turn, typed in enumerate(["zeta", "zo\u00eb", "zoe\u0308", family * 12], 1):
        page.fill("#query", typed)
        press(page, "Enter")
        reach(page, turn)
    page.fill("#query", "z")
    expect(page.locator("#found button").first).to_have_attribute("value", "zo\u00eb")
    press(page, "Enter")
    reach(page, 5)

    assert page.locator("#graph text").all_text_contents() == [
        "zeta",
        "zo\u00eb",
        family * 10 + "…",
    ]
    tap = simdm.load(tmp_path / "run").events.named("selection")[-1]
    assert (tap["item"], tap["query"], tap["context"]) == ("zo\u00eb", "z", {"place": "work"})


SLOW_LINK = """{
    const direct = fetch, pause = () => new Promise((go) => setTimeout(go, 150));
    window.fetch = async (path, options) => {
        if (window.deaf && path === "state") {
            await new Promise((_, fail) => (options.signal.onabort = fail));
        }
        await pause();
        const response = await direct(path, options);
        await pause();
        return response;
    };
}"""


@pytest.fixture
def tabs(browser):
    """Two tabs of a phone on a slow link. They may lose their server, which is no fault here."""
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 700}) as context:
        context.set_default_timeout(90_000)
        context.add_init_script(SLOW_LINK)
        yield context.new_page(), context.new_page()


def touch(page, selector):
    """As a finger does: at a place, and without waiting for a reply."""
    box = page.evaluate(
        """(selector) => {
            const found = document.querySelector(selector);
            found.scrollIntoView({ block: "center" });
            return found.getBoundingClientRect().toJSON();
        }""",
        selector,
    )
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_timeout(120)


def test_taps_at_a_fixed_pace_outlast_delays_a_second_tab_and_restarts(tabs, serve, tmp_path):
    first, second = tabs
    server, link = serve("suggestions")
    port = urlsplit(link).port
    for tab in tabs:
        tab.goto(link)
        reach(tab, 0)
    *apps, other = first.locator("#found button").evaluate_all("all => all.map((t) => t.value)")[:4]
    first.bring_to_front()
    for number, app in enumerate(apps * 8):
        touch(first, f'#found [value="{app}"]')
        if number == 5:
            second.locator(f'#found [value="{other}"]').dispatch_event("click")
            second.wait_for_selector("#notice >> text=Saved")
            second.close()
        if number == 12:
            server.kill()
            server.wait()
            server = serve("suggestions", port=port, out="wrong")[0]
    first.wait_for_selector("#offline >> text=No session has this link")
    expect(first.locator("#offline")).to_be_in_viewport()
    server.kill()
    server.wait()
    first.on("dialog", lambda dialog: dialog.accept())
    serve("suggestions", port=port)
    first.reload()
    reach(first, 25)
    for _ in range(8):
        touch(first, "#screen > :first-child")
    touch(first, "#leave")
    touch(first, "#finish")
    reach(first, 33, "finished")

    items, times = (logged(tmp_path / "run", "selection", key) for key in ("item", "time"))
    assert [item for item in items[:25] if item != other] == apps * 8
    assert times == sorted(set(times))
    assert first.inner_text("#alerts").strip() == ""
    assert_confirmed(tmp_path / "run")


def test_answers_are_logged_or_else_the_page_says_so(tabs, serve, flats, tmp_path):
    first, second = tabs
    server, link = serve(flats)
    for tab in tabs:
        tab.goto(link)
        reach(tab, 0)
    second.evaluate("window.deaf = true")
    press(first, "a", "Enter", "b", "Enter")
    reach(first, 1)
    assert "Not taken" in first.inner_text("#warnings")
    press(second, "b", "Enter")
    reach(second, 1)
    assert "question 1 was not taken" in second.inner_text("#warnings")
    press(first, "r", "b", "Enter")
    reach(first, 2)
    press(second, "b", "Enter")  # It has not heard of the revision.
    reach(first, 3)

    press(first, "r", "0")
    server.kill()
    server.wait()
    first.wait_for_selector("#offline")
    press(second, "r", "Tab", "0", "Enter")
    assert serve(flats, port=urlsplit(link).port)[1] == link
    reach(first, 4)
    press(first, "Enter")  # The dialog is still open.
    for turn in (5, 6):
        reach(first, turn)
        touch(first, "#options .option")
        touch(first, "#send")
    reach(first, 7)
    press(first, "r", "b", "Enter")
    reach(first, 8)
    touch(first, "#finish")
    reach(first, 8, "finished")

    assert logged(tmp_path / "run", "answer", "choice") == [0, 1, 0, 0]
    revisions = [[1], [None, 1], [None, None], [None, None, 0, 1]]
    assert logged(tmp_path / "run", "revision", "choices") == revisions
    assert_confirmed(tmp_path / "run")


FRAGILE = """
import time
from pathlib import Path

class Fragile:
    def observe(self, item, time_, context=None):
        while Path("slow").exists():
            time.sleep(0.05)
        if item == "mail" and Path("broken").exists():
            raise OSError("no disk")

    def suggest(self, count, time_, context=None, candidates=None):
        return []
"""


def test_a_slow_start_is_explained_and_a_failed_session_recovers(
    tabs, serve, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, text in {"fragile.py": FRAGILE, "slow": "", "broken": ""}.items():
        (tmp_path / name).write_text(text)
    page, options = tabs[1], ["suggestions", "--set=sorter.kind=fragile:Fragile"]
    server, link = serve(*options)
    page.goto(link)
    page.wait_for_selector("#starting")
    (tmp_path / "slow").unlink()
    for item in ("mail", "maps"):
        page.fill("#query", item)
        press(page, "Enter")
    page.wait_for_selector("#offline >> text=This session has stopped")
    server.kill()
    server.wait()
    (tmp_path / "broken").unlink()
    serve(*options, port=urlsplit(link).port)
    reach(page, 2)

    assert page.inner_text("#alerts").strip() == ""
    assert logged(tmp_path / "run", "selection", "item") == ["mail", "maps"]


def test_every_kind_of_feedback_is_given_and_revised_on_a_phone(tabs, serve, flats, tmp_path):
    page, kinds = tabs[1], ["ranking", "reference_point", "ranges", "classification"]
    settings = [f"interactions.feedback={json.dumps(kinds)}", "interactions.options=3"]
    page.goto(serve(flats, *(f"--set={one}" for one in settings))[1])

    def send(turn):
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        touch(page, "#send")
        reach(page, turn)

    def fill(within, *numbers):
        for box, number in zip(page.locator(f"{within} [type=number]").all(), numbers, strict=True):
            box.fill(str(number))

    reach(page, 0)
    for option in (1, 1, 3, 1):  # The second touch takes back the first.
        touch(page, f"#options .option:nth-child({option})")
    send(1)
    assert "from 24,995 to 500 €" in page.inner_text("#options")
    fill("#options", 650.5, 50)
    send(2)
    fill("#options", 900, 600, 40, 70)
    send(3)
    touch(page, "#options [value=worsen]")
    send(4)
    touch(page, "#revise")
    fill("fieldset:nth-child(3)", 1500, 90)
    touch(page, "#save")
    reach(page, 5)
    touch(page, "#finish")
    reach(page, 5, "finished")

    given = [[2, 0, 1], [650.5, 50], [[600, 900], [40, 70]], ["worsen", "keep"]]
    events = simdm.load(tmp_path / "run").events
    assert [
        answer[kind] for answer, kind in zip(events.named("answer"), kinds, strict=True)
    ] == given
    [revision] = events.named("revision")
    assert (revision["reversed"], revision["choices"][1]) == ([2], {"reference_point": [1500, 90]})
    assert page.text_content("#solution h3") == events.named("recommendation")[-1]["label"]
    assert_confirmed(tmp_path / "run")
