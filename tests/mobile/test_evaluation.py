import csv
import json
import os
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simdm
from simdm.cli.evaluate import evaluate as command
from simdm.errors import InputError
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

    assert list(one["sorters"]) == list(SORTERS.members)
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
