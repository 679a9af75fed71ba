import shutil

import numpy as np
import pytest

import simdm
from simdm.studies import load

WEIGHTS = np.array([0.3, 0.7])
MODULE = """
import numpy as np
from pathlib import Path

def evaluate(x):
    with Path(__file__).with_name("evaluated").open("a") as file:
        file.write("." * len(x))
    radius = 1 + 4 * ((x[:, 1:] - 0.5) ** 2).sum(axis=1)
    return radius * np.cos(x[:, 0] * np.pi / 2), radius * np.sin(x[:, 0] * np.pi / 2)
"""
BASE = """
replications = 2
[scenario]
problem = { function = "arc:evaluate", lower = [0, 0, 0], upper = [1, 1, 1], objectives = 2 }
interactions = { count = 2, checkpoints = 1 }
decision_maker = { weights = [0.3, 0.7], reference_evaluations = 20_000 }
[variants.few]
search = { method = "bayes", evaluations = 6, initial = 5 }
"""
MORE = '[variants.more]\nsearch = { method = "bayes", evaluations = 14, initial = 8 }'
CHEAP = "[variants.cheap]\nsearch = { generations = 60, population = 20 }"


def written(folder, text):
    (folder / "arc.py").write_text(MODULE)
    (folder / "arc.toml").write_text(text)
    return folder / "arc.toml"


def scales(study):
    return {(*run["yardstick"]["ideal"], *run["yardstick"]["nadir"]) for run in study.runs}


@pytest.fixture(scope="module")
def expensive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expensive")
    study = simdm.study(written(folder, BASE + MORE), folder / "out", jobs=1, logs=True)
    (folder / "evaluated").rename(folder / "spent")
    return study


def test_an_expensive_variant_is_judged_by_the_front_that_a_cheap_one_needs(tmp_path):
    study = simdm.study(written(tmp_path, BASE + CHEAP), jobs=1)

    [scale] = scales(study)
    assert scale == pytest.approx((0, 0, 1, 1), abs=0.02)
    least = WEIGHTS.prod() / np.hypot(*WEIGHTS)  # Chebyshev's optimum on the unit circle.
    [optimum] = {run["measures"]["optimum"] for run in study.runs}
    assert optimum == pytest.approx(least, rel=0.03)
    assert study.summary["comparisons"][0]["measure"] == "regret"
    assert study.summary["comparisons"][0]["lower"] == 2


def test_expensive_variants_share_a_scale_and_the_best_that_any_evaluated(expensive):
    logs = sorted(expensive.folder.glob("logs/*/*"))
    found = [e["objectives"] for log in logs for e in simdm.load(log).events.named("evaluation")]

    [scale] = scales(expensive)
    ideal, nadir = np.reshape(scale, (2, 2))
    best = ((found - ideal) / (nadir - ideal) * WEIGHTS).max(axis=1).min()

    for run in expensive.runs:
        measures = run["measures"]
        assert measures["gap_to_best_evaluated"] == pytest.approx(measures["cost"] - best)
        assert "regret" not in measures
    assert "is no regret" in " ".join(expensive.summary["notes"])
    assert expensive.folder.with_name("spent").read_text() == "." * 2 * (6 + 14)


def test_the_yardstick_is_the_same_after_a_resume_with_more_workers(expensive, tmp_path):
    out = shutil.copytree(expensive.folder, tmp_path / "out")
    first = (out / "runs.jsonl").read_bytes().splitlines(keepends=True)[0]
    (out / "runs.jsonl").write_bytes(first)

    def interrupt(done, total):
        raise KeyboardInterrupt

    source = written(tmp_path, BASE + MORE)
    with pytest.raises(KeyboardInterrupt):
        simdm.study(source, out, progress=interrupt)
    assert "gap_to_best_evaluated" not in load(out).runs[0]["measures"]
    simdm.study(source, out, jobs=2)

    for name in ("results.csv", "analysis.json"):
        assert (out / name).read_bytes() == (expensive.folder / name).read_bytes()
    assert load(out).runs == expensive.runs


def test_a_rerun_gives_the_pooled_figures_and_replays(expensive, tmp_path, monkeypatch):
    monkeypatch.chdir(expensive.folder.parent)
    for run in expensive.runs[:2]:
        again = expensive.rerun(run["run"], tmp_path / str(run["run"]), allow=["arc"])

        assert not again.notes
        gap = run["measures"]["gap_to_best_evaluated"]
        assert again.summary["gap_to_best_evaluated"] == pytest.approx(gap)
        assert simdm.replay(again.folder, allow=["arc"]).confirmed


def test_a_scale_given_to_one_variants_search_makes_no_other_decision_maker(tmp_path):
    told = "[variants.told]\nproblem = { ideal = [-1, -1], nadir = [2, 3] }\nsearch.generations = 9"
    text = BASE.partition("[variants")[0] + f"{CHEAP}\n{told}"

    assert len(scales(simdm.study(written(tmp_path, text), jobs=1))) == 1


def test_what_one_run_finds_counts_for_all_after_a_change_of_mind_too(tmp_path):
    poor = "[variants.poor]\nsearch = { generations = 4, population = 6 }"
    changes = {
        "decision_maker.reference_evaluations": 0,
        "decision_maker.ideal": [0, 0],
        "decision_maker.nadir": [1, 1],
        "decision_maker.drift.kind": "threshold",
    }
    source = written(tmp_path, BASE.partition("[variants")[0] + f"{poor}\n{CHEAP}")

    study = simdm.study(source, jobs=1, overrides=changes)

    poor, good = (run["measures"] for run in study.runs[:2])
    assert poor["gap_to_best_evaluated"] - poor["cost"] == pytest.approx(
        good["gap_to_best_evaluated"] - good["cost"]
    )
    assert study.runs[0]["curves"][0]["values"]["gap_to_best_evaluated"][-1] > 0


def test_a_reference_front_that_one_variant_beats_is_improved_for_all(tmp_path):
    poor = "[variants.poor]\nsearch = { generations = 3, population = 4 }"
    changes = {"problem.reference_front": [[0, 1], [0.8, 0.8], [1, 0]], "replications": 1}
    source = written(tmp_path, BASE.partition("[variants")[0] + f"{poor}\n{CHEAP}")

    poor, good = (run["measures"] for run in simdm.study(source, jobs=1, overrides=changes).runs)

    assert poor["optimum"] == pytest.approx(good["optimum"], rel=1e-12)
    assert poor["optimum"] == pytest.approx(WEIGHTS.prod() / np.hypot(*WEIGHTS), rel=1e-3)
