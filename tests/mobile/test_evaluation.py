import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simdm
from simdm.cli.evaluate import evaluate as command
from simdm.cli.evaluate import tune
from simdm.errors import InputError, SimdmError
from simdm.evaluation.scoring import evaluate
from simdm.suggestions import SORTERS
from simdm.suggestions.readers import Taps, UsageLog

START = 1_700_000_000


def log_of(gap=60.0, **histories):
    """Each user starts when the one before has finished."""
    users, start = {}, START
    for name, items in histories.items():
        users[name] = Taps([start + gap * n for n in range(len(items))], list(items))
        start += gap * len(items)
    return UsageLog(users, [])


def reciprocal_ranks(history, kind):
    """The protocol, with no clock: recency, uses or steps from the current item, then recency."""
    items = [item for n, item in enumerate(history) if n == 0 or item != history[n - 1]]
    for n in range(1, len(items)):
        past = items[:n]
        followers = [b for a, b in pairwise(past) if a == past[-1]]
        counts = Counter({"mru": [], "mfu": past, "markov": followers}[kind])
        ranking = sorted(list(dict.fromkeys(reversed(past)))[1:], key=lambda item: -counts[item])
        yield 1 / (ranking.index(items[n]) + 1) if items[n] in ranking else 0


@pytest.fixture
def export(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "export.csv"
    items = ["=1+1", "[bold]x", "007", "NA", "mail", "maps"]
    rows = [
        f"{user},{1 + n // 20:02}/03/2024 10:{n % 20:02},{rng.choice(items)}"
        for user in ("=ann", "bob")
        for n in range(60)
    ]
    path.write_text("\n".join(["who,at what,thing", *rows]))
    return path


COLUMNS = {"user": "who", "time": "at what", "item": "thing", "day_first": True}


@given(st.lists(st.text("abcdefg", max_size=40).map("ab".__add__), min_size=1, max_size=3))
def test_the_scores_are_those_of_the_protocol(histories):
    log = log_of(**{f"u{n}": history for n, history in enumerate(histories)})

    result = evaluate(log, ["mru", "mfu", "markov"], screen=2)

    for kind, scores in result["sorters"].items():
        each = [list(reciprocal_ranks(history, kind)) for history in histories]
        pooled = np.concatenate(each)
        assert result["scored_taps"] == len(pooled)
        assert scores["hit@1"] == np.mean(pooled == 1)
        assert scores["hit@4"] == np.mean(pooled >= 1 / 4)
        assert scores["hit_rate"] == np.mean(pooled >= 1 / 2)
        assert scores["mrr"] == pytest.approx(pooled.mean())
        per_user = [own["mrr"] for own in scores["per_user"].values()]
        assert per_user == pytest.approx(list(map(np.mean, each)))


def test_users_with_equally_many_taps_give_students_intervals():
    steps = np.random.default_rng(0).integers(1, 5, (25, 30))
    log = log_of(**{f"u{n}": walk(row) for n, row in enumerate(steps)})

    result = evaluate(log, ["mru", "mfu"])

    mrr = {
        kind: [own["mrr"] for own in scores["per_user"].values()]
        for kind, scores in result["sorters"].items()
    }
    (other,) = set(mrr) - {result["best"]}
    alone = stats.ttest_1samp(mrr["mru"], 0).confidence_interval()
    paired = stats.ttest_rel(mrr[result["best"]], mrr[other]).confidence_interval()
    assert result["intervals_over"] == "users"
    assert result["sorters"]["mru"]["intervals"]["mrr"] == pytest.approx(alone)
    assert result["sorters"][other]["behind_best"]["mrr"]["interval"] == pytest.approx(paired)


def walk(steps):
    return ["abcde"[place] for place in np.cumsum(steps) % 5]


def test_all_sorters_are_compared_both_with_and_without_other_users():
    one, two = evaluate(log_of(ann="abcab")), evaluate(log_of(ann="abcab", bob="abab"))

    assert list(one["sorters"]) == [name for name in SORTERS.members if name != "adaptive"]
    assert not any(scores["prior"] for scores in one["sorters"].values())
    priors = {label: scores["prior"] for label, scores in two["sorters"].items()}
    assert priors["trails"] is priors["markov,prior=true"] is True
    assert priors["markov"] is priors["trails,prior=false"] is False


@pytest.mark.parametrize("sorter", ["trails", "markov,prior=true"])
def test_a_prior_holds_only_what_came_before(sorter):
    def scores(**histories):
        return evaluate(log_of(**histories), sorter)["sorters"][sorter]["per_user"]["me"]

    mine, theirs = "cbdacbdabacac", "acacacacac" * 5

    assert scores(me=mine, a=theirs, b=theirs) == scores(me=mine, a="ba" * 9, b="dc")
    assert scores(a=theirs, b=theirs, me=mine) != scores(a="ab" * 25, b="ad" * 25, me=mine)


def test_an_item_new_to_a_user_is_a_miss_unless_it_may_be_offered():
    log = log_of(a="abcd", b="abcd", me="abcd")
    strict, offering = (evaluate(log, "markov,prior=true", offer_new=b) for b in (False, True))

    assert strict["sorters"]["markov,prior=true"]["per_user"]["me"]["mrr"] == 0
    assert offering["sorters"]["markov,prior=true"]["per_user"]["me"]["mrr"] == 1


def test_a_folder_holds_tidy_tables_and_runs_that_replay(export, tmp_path):
    out = tmp_path / "out"
    result = evaluate(export, ["trails", "ant", "frecency,half_life=60"], out, **COLUMNS)

    def table(name):
        return list(csv.DictReader((out / name).read_text().splitlines()))

    assert json.loads((out / "evaluation.json").read_text()) == result
    assert [row["user"] for row in table("users.csv")] == ["'=ann", "bob"] * 3
    assert [row["day"] for row in table("days.csv")] == [f"2024-03-0{n}" for n in "123"] * 3
    for row in table("sorters.csv"):
        run = out / result["sorters"][row["sorter"]]["run"]
        assert float(row["mrr_low"]) < float(row["mrr"]) == simdm.load(run).summary["mrr"]
        assert simdm.replay(run).confirmed
        assert str(tmp_path) not in (run / "events.jsonl").read_text()
    with pytest.raises(InputError, match="cannot be simulated"):
        simdm.run(run / "scenario.toml")
    with pytest.raises(InputError, match="never overwrites"):
        evaluate(export, "mru", out, **COLUMNS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sorters": ["mru", "trail"]}, "Did you mean 'trails'"),
        ({"sorters": ["mru,mfu"]}, "expected one name and its settings"),
        ({"sorters": ["frecency,halflife=5"]}, "Did you mean 'half_life'"),
        ({"sorters": ["markov,prior=1"]}, "prior: should be true or false"),
        ({"sorters": [{"kind": "ppm"}, {"kind": "ppm", "order": 3}]}, "Label them"),
        ({"screen": 0}, "screen: should be greater"),
        ({"typed": 0}, "typed: give a number"),
        ({"typed": 1, "drawn_ahead": True}, "has no query"),
        ({"by": "luck"}, "by: expected"),
        ({"score_from": "3/4/2024"}, "a date such as"),
        ({"score_from": "2030-01-01"}, "ends on 2023-11-14"),
        ({"seed": -1}, "seed: expected"),
        ({"log": log_of(ann="aaa", bob="b")}, "nothing is scored"),
        ({"log": log_of(ann=["a", "b" * 5000])}, "at most 4096 characters"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"log": log_of(ann="abab"), "out": tmp_path / "out", **arguments})

    assert not (tmp_path / "out").exists()


def test_a_sorter_is_spelled_as_people_type_it():
    given = ["Trails", "markov, prior=True", "colony,desirability=equal,alpha=2"]
    given.append("colony,desirability={a=1,b=2},beta=3")
    results = evaluate(log_of(ann="abab", bob="baba"), given)["sorters"]
    trails, markov, word, table = results.values()
    assert (trails["prior"], markov["prior"]) == (True, True)
    assert (word["settings"]["desirability"], word["settings"]["alpha"]) == ("equal", 2)
    assert (table["settings"]["desirability"], table["settings"]["beta"]) == ({"a": 1, "b": 2}, 3)


def test_the_command_prints_json_or_a_table(export):
    arguments = [str(export), "--user=who", "--time=at what", "--item=thing", "--day-first"]
    arguments += ["--sorter=mru", "--sorter=mfu"]

    as_json = CliRunner().invoke(command, [*arguments, "--json"])
    as_table = CliRunner().invoke(command, arguments)

    result = evaluate(export, ["mru", "mfu"], **COLUMNS)
    assert json.loads(as_json.stdout) == result
    assert f"{result['sorters']['mfu']['mrr']:.3f}" in as_table.stdout
    assert f"{result['best']} has the best MRR" in as_table.stdout
    assert "simdm report" in as_table.stdout


def test_output_in_a_narrow_encoding_spells_out_what_it_lacks(tmp_path):
    (log := tmp_path / "Łódź.csv").write_text(
        "time,item\n" + "".join(f"{START + n},{item}\n" for n, item in enumerate("abab"))
    )
    program = [sys.executable, "-m", "simdm", "evaluate", log, "--sorter=mru"]

    printed = subprocess.check_output(program, env=os.environ | {"PYTHONIOENCODING": "cp1252"})

    assert r"\u0141ód\u017a.csv" in printed.decode("cp1252")


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def history(tmp_path):
    typed = ["ls", "hunter2", "cd x", "ls", "export TOKEN=abc123", "hunter2"] * 5
    lines = (f": {START + 9 * n}:0;{line}\n" for n, line in enumerate(typed))
    (path := tmp_path / "zsh_history").write_text("".join(lines))
    return path


@pytest.mark.parametrize("options", [{}, {"whole": True}, {"typed": 3}])
def test_no_text_from_a_history_reaches_a_file(history, tmp_path, options):
    out = tmp_path / "out"
    result = evaluate(history, ["trails", "mru", Catalogue], out, **options)
    simdm.report(out)

    assert not [f for f in files_in(out) if re.search(rb'hunter2|abc123|"hun"', f.read_bytes())]
    assert not [path for path in (out, *files_in(out)) if path.stat().st_mode & 0o077]
    named = evaluate(history, ["trails"], tmp_path / "named", names=True, **options)
    assert result["sorters"]["trails"]["mrr"] == named["sorters"]["trails"]["mrr"]
    assert "hunter2" in (tmp_path / "named/01-trails/events.jsonl").read_text()
    assert "typed" in options or simdm.replay(out / "01-trails").confirmed


def test_a_user_fitted_to_a_history_has_none_of_its_text(history, tmp_path):
    users = {"days": 9, "habits": {"log": str(history)}}
    simdm.run({"mobile_users": users, "sorter": {"kind": "mru"}}, out=tmp_path / "out")

    assert not [file for file in files_in(tmp_path / "out") if b"hunter2" in file.read_bytes()]


class Catalogue:
    """Knows its items from the start."""

    def __init__(self, screen: int = 4, strict: bool = False):
        self.strict = strict

    def observe(self, item, time, context=None):
        if self.strict and item != "ls":
            raise KeyError(item)

    def suggest(self, count, time, context=None, candidates=None):
        return list("dcba")[:count]


def test_a_failing_sorter_quotes_no_history(history):
    with pytest.raises(SimdmError, match="Catalogue failed") as caught:
        evaluate(history, [{"kind": Catalogue, "strict": True}])
    assert "hunter2" not in str(caught.value)


def test_a_fixed_catalogue_scores_no_hit_on_an_item_new_to_the_user():
    def hit_rate(**options):
        result = evaluate(log_of(ann="abcda"), {"own": Catalogue}, **options)
        return result["sorters"]["own"]["hit_rate"]

    assert (hit_rate(), hit_rate(offer_new=True)) == (1 / 4, 1)


def test_the_screen_reaches_the_sorter_and_the_verdict():
    # The favourite comes every other tap, between five items in turn. Frequency has it first and
    # the others last, and recency has every item in its first five.
    log = log_of(ann="zz".join("uvwxy") * 3 + "".join(f"a{item}" for item in "bcdef" * 20))
    sorters = ["mru", "mfu", "mru,screen=2", Catalogue]
    result = evaluate(log, sorters, screen=5)

    assert [own["settings"]["screen"] for own in result["sorters"].values()] == [5, 5, 2, 5]
    assert result["best"] == "mru"
    assert "the best hit@5" in result["verdict"]
    run = simdm.run({"mobile_users": {"days": 0.1, "screen": 7}, "sorter": {"kind": "mru"}})
    assert run.scenario["sorter"]["screen"] == 7


def test_an_interrupted_evaluation_goes_on_from_the_sorters_that_it_has(export, tmp_path):
    sorters, out, seen = ["mru", "trails", "mfu"], tmp_path / "out", []

    def interrupt(done, total):
        if done == 2:
            (out / "03-mfu").mkdir()
            (out / "03-mfu/events.jsonl").write_text("{")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(export, sorters, out, progress=interrupt, **COLUMNS)
    with pytest.raises(InputError, match="with other options"):
        evaluate(export, sorters, out, repeats=True, **COLUMNS)
    evaluate(export, sorters, out, progress=lambda done, _: seen.append(done), **COLUMNS)
    evaluate(export, sorters, whole := tmp_path / "whole", **COLUMNS)

    assert seen == [2, 3]
    resumed, straight = (
        {f.relative_to(d): f.read_bytes() for f in files_in(d)} for d in (out, whole)
    )
    assert resumed == straight


def test_workers_give_the_same_result(export, tmp_path):
    results = [
        evaluate(export, ["mru", "mfu"], tmp_path / str(n), jobs=n, **COLUMNS) for n in (1, 2)
    ]
    assert results[0] == results[1]


def test_repeats_are_scored_on_request():
    scores = evaluate(log_of(ann="aabba"), "mru", repeats=True)["sorters"]["mru"]
    assert scores["mrr"] == (1 + 0 + 1 + 1 / 2) / 4
    assert scores["cold_start"]["taps"] == [1, 2, 4]
    assert scores["cold_start"]["mrr"] == [1, 1 / 2, 1 / 2]


def test_a_context_in_a_data_frame_reaches_the_sorter(tmp_path):
    places = np.random.default_rng(0).integers(5, size=300)
    frame = pd.DataFrame({"time": START + 60 * np.arange(300), "place": places.astype(str)})
    frame["item"] = "app" + frame["place"]

    blind = evaluate(frame, "trails", repeats=True)
    told = evaluate(frame, "trails", tmp_path / "out", repeats=True, context=["place"])

    assert blind["sorters"]["trails"]["hit@1"] < 0.3 < 0.9 < told["sorters"]["trails"]["hit@1"]
    assert simdm.replay(tmp_path / "out/01-trails").confirmed


def test_queries_and_candidates_narrow_the_screen():
    items = ["mail", "maps", "notes", "mail", "maps"]
    taps = log_of(ann=items).users["ann"]

    def scores(taps, **options):
        return evaluate(UsageLog({"ann": taps}, []), "mru", screen=1, **options)["sorters"]["mru"]

    assert scores(taps)["mrr"] == (1 / 2 + 1 / 2) / 4
    assert scores(taps, typed=1)["mrr"] == (1 / 2 + 1) / 4
    assert scores(taps, typed=3)["mrr"] == (1 + 1) / 4
    # New items are typed in full. Then "mai" beats maps, and "m" is enough while mail is open.
    assert scores(taps, keystrokes=True)["keystrokes"] == (4 + 5 + 3 + 1) / 4
    pairs = [(item, "zoo") for item in items]
    assert scores(replace(taps, candidates=pairs))["mrr"] == 1


@pytest.mark.parametrize("start", [0.5, "50%", "2023-11-14 22:17"])
def test_sorters_are_warm_where_the_scoring_starts(start):
    result = evaluate(log_of(ann="abcdabcd"), "mru", score_from=start)
    assert (result["scored_taps"], result["sorters"]["mru"]["mrr"]) == (4, pytest.approx(1 / 3))


def test_a_screen_drawn_ahead_knows_neither_the_time_nor_the_place_of_the_tap():
    places = np.random.default_rng(0).integers(5, size=200).tolist()
    taps = log_of(ann=list(map(str, places))).users["ann"]
    log = UsageLog({"ann": replace(taps, contexts=[{"place": item} for item in taps.items])}, [])
    now, ahead = (evaluate(log, ["trails", "mru"], drawn_ahead=b)["sorters"] for b in (False, True))

    assert ahead["trails"]["hit@1"] < 0.4 < 0.9 < now["trails"]["hit@1"]
    assert ahead["mru"]["mrr"] == now["mru"]["mrr"]


def test_an_ab_test_has_the_size_that_gives_a_t_test_its_power():
    steps = np.random.default_rng(0).integers(1, 5, (25, 30))
    result = evaluate(log_of(**{f"u{n}": walk(row) for n, row in enumerate(steps)}), ["mru", "mfu"])

    a, b = ([u["mrr"] for u in own["per_user"].values()] for own in result["sorters"].values())
    error = np.sqrt((np.var(a, ddof=1) + np.var(b, ddof=1)) / result["ab_test"]["per_arm"])
    assert stats.norm.cdf(abs(np.mean(a) - np.mean(b)) / error - 1.96) == pytest.approx(
        0.8, abs=0.01
    )


def test_a_log_that_an_incumbent_shaped_does_not_crown_it(tmp_path):
    users = {"count": 4, "days": 8, "reaction": {"position_bias": 0.5, "search_cost": 0.4}}
    events = simdm.run({"mobile_users": users, "sorter": {"kind": "mfu"}}).events
    rows = [
        {
            "user": tap["user"],
            "time": START + tap["time"],
            "item": tap["item"],
            "shown": look["items"],
        }
        for look, tap in zip(events.named("suggestion"), events.named("selection"), strict=True)
    ]
    frame, sorters = pd.DataFrame(rows), ["mfu", "trails,prior=false"]

    told = evaluate(frame, sorters, tmp_path / "out")
    rebuilt = evaluate(frame.drop(columns="shown"), sorters, incumbent="mfu")
    blind = evaluate(frame, sorters, all_taps=True)

    assert (told["best"], told["clear"], told["scored"]) == (sorters[1], True, "searched")
    assert rebuilt["sorters"]["mfu"]["mrr"] == told["sorters"]["mfu"]["mrr"]
    assert (blind["best"], blind["clear"]) == ("mfu", False)
    assert "--incumbent" in blind["verdict"]
    assert simdm.replay(tmp_path / "out/01-mfu").confirmed


def test_tuning_names_settings_that_evaluate_scores_alike(tmp_path):
    """Three favourites change every half hour, so a day is too long a half-life."""
    rng = np.random.default_rng(0)
    rows = [
        f"{START + 60 * n + 86400 * (n // 90)},{n // 30 % 7}x{rng.integers(3)}" for n in range(900)
    ]
    (log := tmp_path / "log.csv").write_text("\n".join(["time,item", *rows]))

    arguments = [str(log), "--sorter=frecency", "--trials=6"]
    result = json.loads(CliRunner().invoke(tune, [*arguments, "--json"]).stdout)

    again = evaluate(log, [result["sorter"]], score_from=0.6)["sorters"][result["sorter"]]
    assert result["settings"]["half_life"] < 3600
    assert result["held_out"]["untuned"] + 0.1 < result["held_out"]["tuned"] == again["mrr"]
    assert f"--sorter {result['sorter']}" in CliRunner().invoke(tune, arguments).stdout
