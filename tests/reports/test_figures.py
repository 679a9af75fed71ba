"""The figures hold what the logs and summaries say."""

import numpy as np
import orjson
import pytest

import simdm
from simdm.analysis.report.answers import answers_report
from simdm.analysis.report.drawing import text
from simdm.analysis.report.evaluation import evaluation_report
from simdm.analysis.report.run import run_report
from simdm.analysis.report.study import study_report


def view(report, name, index=-1):
    return next(card for card in report.cards() if card.name == name).views[index][1]


def traces(figure, name):
    return [trace for trace in figure["data"] if trace.get("name") == name]


def card_names(report):
    return [card.name for card in report.cards()]


def test_regret_is_drawn_with_its_questions_and_change(run):
    report = run_report(run.events)
    figure = view(report, "regret")

    assert traces(figure, "Recommended")[0]["y"] == pytest.approx(run.summary["curve"]["regret"])
    assert traces(figure, "Question")[0]["x"] == [10, 15, 20, 25, 30, 35]
    assert [shape["x0"] for shape in figure["layout"]["shapes"]] == [20]
    ending = f"regret ends at {run.summary['regret']:.1%}"
    assert report.sections[0].headline == f"After a silent change of mind, {ending}"


def test_weights_are_drawn_true_and_learned_with_intervals(run):
    figure = view(run_report(run.events), "weights")
    beliefs = run.events.named("belief")
    outline, learned, true = figure["data"][-3:]

    assert (true["x"], true["y"]) == ([0, 20, 40], [0.6, 0.1, 0.1])
    assert learned["y"] == pytest.approx([belief["weights"][2] for belief in beliefs])
    ends = [b["low"][2] for b in beliefs] + [b["high"][2] for b in reversed(beliefs)]
    assert outline["y"] == pytest.approx(ends)


def test_true_weights_are_rescaled_to_what_the_learner_can_see(scenario):
    hiding = simdm.run(scenario, overrides={"decision_maker.hidden": [2]})

    figure = view(run_report(hiding.events), "weights")

    assert [true["y"][0] for true in traces(figure, "True")] == [0.25, 0.75, 0.2]
    assert figure["layout"]["annotations"][2]["text"] == "Objective 2, hidden"


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_the_slider_has_every_logged_population(scenario, objectives):
    other = {"problem": {"name": "dtlz2", "objectives": objectives}, "decision_maker": {}}
    run = simdm.run(scenario | other)
    populations = run.events.named("population")

    figure = run.figures()["species"]

    assert len(figure.frames) == len(figure.layout.sliders[0].steps) == len(populations)
    for frame, population in zip(figure.frames, populations, strict=True):
        [primary] = [trace for trace in frame.data if trace.name == "Primary"]
        drawn = [value for value in np.ravel(primary.customdata) if value is not None]
        assert drawn == pytest.approx(np.ravel(population["primary"]))


def test_rules_are_shown_before_and_after_the_change(scenario):
    run = simdm.run(scenario, overrides={"learner.kind": "brb"})
    beliefs = run.events.named("belief")

    table = view(run_report(run.events), "rules")

    before, after = ([rule for rule in column if rule] for column in zip(*table.rows, strict=True))
    assert (before, after) == (beliefs[1]["rules"], beliefs[-1]["rules"])


def test_an_expensive_search_shows_every_evaluation_and_its_hypervolume():
    search = {"method": "bayes", "evaluations": 12, "initial": 8}
    run = simdm.run({"problem": {"name": "zdt1", "variables": 3}, "search": search})

    report = run_report(run.events)

    *stages, _recommended = view(report, "evaluations")["data"]
    assert [len(stage["x"]) for stage in stages] == [8, 2, 2]
    made = [event["objectives"][1] for event in run.events.named("evaluation")]
    assert [y for stage in stages for y in stage["y"]] == pytest.approx(made)
    curve = view(report, "hypervolume")["data"][0]["y"]
    assert curve[-1] == pytest.approx(run.summary["hypervolume"])


def test_a_live_person_has_no_true_weights_or_regret(run):
    hidden = ("profile", "assessment", "drift")
    report = run_report(event for event in run.events if event["event"] not in hidden)

    assert "regret" not in card_names(report)
    assert not traces(view(report, "weights"), "True")
    assert report.sections[0].headline == "A search of 40 generations, with 6 answers"


def test_an_alarm_before_any_change_is_called_false(run):
    events = [e | {"changed": True} if e["event"] == "belief" else e for e in run.events]

    assert "false alarm after answer 1" in run_report(events).sections[0].lede


def test_hit_rate_and_pheromone_follow_the_log(run):
    report = run_report(run.events)
    source, target, level = run.events.named("pheromone")[0]["edges"][0]

    rates = [rate for rate in view(report, "hit-rate")["data"][0]["y"] if rate is not None]
    assert rates == pytest.approx(run.summary["hit_rate_over_time"]["hit_rate"])
    assert [shape["x0"] for shape in view(report, "hit-rate")["layout"]["shapes"]] == [1]
    arrows = [trace for trace in view(report, "pheromone", 0)["data"] if "line" in trace]
    thickest = max(arrows, key=lambda arrow: arrow["line"]["width"])
    assert thickest["text"] == f"{source} → {target}: {level:.3g}"


def test_a_study_draws_its_means_in_one_colour_for_each_variant(study):
    figures = study.figures()
    overall = study.summary["estimates"][:4]

    dots = [trace for trace in figures["regret"].data if trace.name]
    curves = [trace for trace in figures["regret-over-time"].data if trace.name]
    assert [dot.x[0] for dot in dots] == pytest.approx([row["mean"] for row in overall])
    assert [curve.y[-1] for curve in curves] == pytest.approx([row["mean"] for row in overall])
    assert [dot.marker.color for dot in dots] == [curve.line.color for curve in curves]
    assert len({dot.marker.color for dot in dots}) == 4


@pytest.mark.parametrize(
    ("p", "effect", "headline"),
    [
        (0.01, -1, "new has 0.50 times the regret of <script>"),
        (0.2, -1, "No variant clearly beats <script> on regret"),
        (0.01, 1, "No variant clearly beats <script> on regret"),
    ],
)
def test_a_study_names_a_winner_only_if_it_is_clear(study, p, effect, headline):
    found = {"variant": "new", "p_holm": p, "effect": effect, "ratio": 0.5}
    summary = study.summary | {"comparisons": [study.summary["comparisons"][0] | found]}

    assert study_report(summary).sections[0].headline == headline


def test_a_study_lists_its_failed_runs(study):
    failed = {"run": 3, "variant": "a", "case": "b", "replication": 1, "error": "It broke."}

    report = study_report(study.summary | {"failed": [failed], "finished": 15})

    assert view(report, "failed").rows == [["3", "a", "b", "1", "It broke."]]
    assert report.notes == ["15 of 16 runs finished, and 1 failed."]


def test_an_evaluation_puts_the_best_sorter_first_with_its_interval(evaluation):
    found = orjson.loads((evaluation / "evaluation.json").read_bytes())
    best, report = found["sorters"][found["best"]], evaluation_report(found)

    bar, dot, *_ = view(report, "sorters", 0)["data"]
    assert bar["x"] + dot["x"] == pytest.approx([*best["intervals"]["mrr"], best["mrr"]])
    per_user = [scores["mrr"] for scores in best["per_user"].values()]
    assert view(report, "users", 0)["data"][0]["x"] == pytest.approx(per_user)


def test_a_survey_opens_on_the_person_who_changed(answers, names):
    report = answers_report(orjson.loads((answers / "answers.json").read_bytes()))

    [(person, dates, *_)] = view(report, "changes").rows
    answer = dates.split()[0]
    assert person == names[1]
    assert int(answer) == pytest.approx(31, abs=4)
    assert view(report, "weights", 0)["layout"]["shapes"][0]["x0"] == int(answer)


def test_a_long_name_is_cut_between_whole_emoji():
    family = "\U0001f468\u200d\U0001f469\u200d\U0001f467"

    assert text(family * 9, 4) == f"{family * 2}…{family}"


def test_an_evaluation_gives_its_own_verdict_screen_and_cold_start(evaluation):
    found = orjson.loads((evaluation / "evaluation.json").read_bytes())
    report, best = evaluation_report(found | {"screen": 8}), found["sorters"][found["best"]]

    assert f"{report.sections[0].headline}. {report.sections[0].lede}" == found["verdict"]
    table = view(report, "table")
    assert table.rows[0][table.headings.index("hit@8")].startswith(f"{best['hit_rate']:.3f} [")
    curve, start = view(report, "cold-start", 0)["data"][0], best["cold_start"]
    assert curve["x"] + curve["y"] == pytest.approx(start["taps"] + start["mrr"])


def test_a_report_holds_no_text_from_a_shell_history(tmp_path):
    commands = ["hunter2pass", "ls", "cd /tmp", "ls"] * 30
    history = tmp_path / ".zsh_history"
    history.write_text(
        "".join(f": {1_700_000_000 + 99 * n}:0;{c}\n" for n, c in enumerate(commands))
    )
    simdm.evaluate(history, ["trails", "mru"], tmp_path / "out")

    for folder in (tmp_path / "out", *(log.parent for log in tmp_path.glob("out/*/events.jsonl"))):
        assert "hunter2pass" not in simdm.report(folder).read_text(encoding="utf-8")
