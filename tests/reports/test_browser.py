"""The page in Chromium. The `page` fixture fails on any console error or network request."""

import shutil
from xml.etree import ElementTree

import pytest

import simdm
from simdm.analysis.report.content import Card, Report, Section
from simdm.analysis.report.drawing import BLUE, Pen, axis, figure, line
from simdm.analysis.report.page import page as html_of

SVG = "{http://www.w3.org/2000/svg}"
HIDDEN = """() => document.querySelector(".plot").data
    .filter((trace) => trace.visible === "legendonly").map((trace) => trace.name)"""


def visit(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("body.drawn")


def words(page, card):
    return page.locator(f"[data-name={card}] svg text:visible").all_text_contents()


def hovered(page, card, trace):
    """The hover label of the first point of a trace, counted among those that have a name."""
    plot = page.locator(f"[data-name={card}] .plot")
    plot.evaluate(
        """(plot, n) => {
            const curveNumber = plot.data.indexOf(plot.data.filter((trace) => trace.name).at(n));
            Plotly.Fx.hover(plot, [{ curveNumber, pointNumber: 0 }]);
        }""",
        trace,
    )
    return plot.locator(".hovertext").text_content()


def saved(page, card, view=""):
    with page.expect_download() as download:
        page.click(f"[data-name={card}] .save")
    assert download.value.suggested_filename == f"{card}{view}.svg"
    return ElementTree.parse(download.value.path()).getroot()


def texts(svg):
    return ["".join(text.itertext()) for text in svg.iter(f"{SVG}text")]


def assert_no_markup(page):
    assert page.locator("a, b, img, tspan[style*=bold], .modebar").count() == 0
    assert page.locator("script:not([type])").count() == 2


def test_a_run_draws_slides_plays_and_saves_at_phone_width(page, run):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, simdm.report(run.folder))

    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".plot").count() == page.locator(".plot .cartesianlayer").count() == 7
    assert "Before the change" in words(page, "species")
    page.locator("[data-name=species] .legendtoggle").first.click()
    page.wait_for_function(f"() => ({HIDDEN})().length")
    page.locator("input[type=range]").fill("0")
    assert page.evaluate(HIDDEN) == ["Supportive"]
    assert page.locator("output").inner_text() == "Generation 10"
    assert "Before the change" not in words(page, "species")
    page.click(".play")
    page.wait_for_selector("output span:last-child:not([hidden])")
    assert page.locator(".play").inner_text() == "Play"

    page.set_viewport_size({"width": 740, "height": 360})
    page.wait_for_function("() => document.querySelector('.main-svg').clientWidth > 600")
    svg = saved(page, "species", "-generation-40")
    assert {"f1", "f2", "f3", "Primary", "Generation 40"} <= set(texts(svg))
    assert not list(svg.iter(f"{SVG}image"))


@pytest.mark.parametrize("objectives", [3, 8])
def test_objectives_and_alternatives_stay_text(page, tmp_path, names, objectives):
    rows = [[names[n]] + [str((n + k) % 8 + 0.5) for k in range(objectives)] for n in range(8)]
    table = tmp_path / "table.csv"
    table.write_text("\n".join(map(",".join, [["name", *names[:objectives]], *rows])))
    scenario = {"problem": {"table": str(table)}, "search": {"generations": 20}}
    run = simdm.run(scenario, out=tmp_path / "run")

    page.set_viewport_size({"width": 390, "height": 740})
    visit(page, simdm.report(run.folder))

    for card in ("species", "weights"):
        assert set(names[:objectives]) <= set(words(page, card))
    assert objectives > 3 or f"{names[2]}: " in hovered(page, "species", -1)
    label = run.summary["recommendation"]["label"]
    assert f"Recommended: {label}" in words(page, "species")
    assert page.inner_text("[data-name=recommendation] h3") == f"Recommended: {label}"
    assert_no_markup(page)


def test_items_stay_text(page, evaluation, names):
    visit(page, simdm.report(next(evaluation.glob("01-*"))))

    assert set(page.locator("option").all_text_contents()) == set(names[:3])
    assert {name for name in names if len(name) <= 16} <= set(words(page, "pheromone"))
    assert_no_markup(page)


def test_sorters_and_users_stay_text(page, evaluation, names):
    visit(page, simdm.report(evaluation))

    assert set(names[2:4]) <= set(words(page, "sorters")) & set(words(page, "hit-rate"))
    assert f"{names[1]}: " in hovered(page, "users", 0)
    assert_no_markup(page)


def test_people_and_attributes_stay_text(page, answers, names):
    visit(page, simdm.report(answers))

    assert {names[2], names[5]} <= set(words(page, "people"))
    assert page.locator("[data-name=weights] option").all_text_contents() == [names[1], names[0]]
    assert_no_markup(page)


def test_variants_stay_text_and_one_menu_moves_the_others(page, study, names):
    visit(page, simdm.report(study.folder))
    variants, table = study.summary["variants"], "[data-name=regret-table] .table:not([hidden])"
    overall = page.inner_text(table)

    page.select_option("[data-name=regret-over-time] select", names[4])

    assert page.input_value("[data-name=regret] select") == names[4]
    assert page.inner_text(table) != overall
    assert page.locator(f"{table} td:first-child").all_text_contents() == variants
    svg = saved(page, "regret-over-time", "-1-1")
    assert {*variants, f"Case: {names[4]}"} <= set(texts(svg))
    assert names[2] in hovered(page, "regret", 2)
    assert_no_markup(page)

    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("body.drawn")
    shows_all = page.inner_text(table) == overall
    assert shows_all == (page.input_value("[data-name=regret-table] select") == "All cases")


def test_entities_and_control_characters_leave_an_export_well_formed(page, tmp_path):
    lines = [line([0, 1], [0, 1], name, Pen(BLUE)) for name in ("&lt;b&gt; &x; R&D", "a\x00b")]
    card = Card.of("odd", "Odd names", "", figure(lines, axis(), axis()))
    path = tmp_path / "odd.html"
    path.write_text(html_of(Report("", [Section("", cards=[card])])), encoding="utf-8")
    visit(page, path)

    found = {text.replace("\u2060", "") for text in texts(saved(page, "odd"))}

    assert {"&lt;b&gt; &x; R&D", "a b"} <= found


def test_a_run_shows_itself_in_a_notebook(page, scenario):
    page.set_content(simdm.run(scenario)._repr_html_())

    frame = page.frame_locator("iframe")
    frame.locator("body.drawn").wait_for()
    assert frame.locator("h1").inner_text().startswith("After a silent change of mind")


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH")
def test_one_command_writes_every_figure_as_svg(study):
    simdm.report(study.folder, svg=True)

    folder = study.folder / "figures"
    assert {path.stem for path in folder.iterdir()} == set(study.figures())
    svg = ElementTree.parse(folder / "regret-over-time.svg").getroot()
    assert {"Generation", "Regret", *study.summary["variants"]} <= set(texts(svg))
