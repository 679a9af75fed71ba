import shutil

import pytest

import simdm
from simdm.analysis.report.study import study_report
from simdm.studies import load

SMALL = {
    "problem": {"name": "zdt1"},
    "search": {"generations": 12, "population": 12},
    "interactions": {"count": 3, "checkpoints": 2},
}


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    design = {
        "scenario": SMALL,
        "replications": 2,
        "measures": ["regret", "regret_after_change"],
        "grid": {"interactions.count": [3, 5]},
        "cross": {
            "problem": {name: {"problem.name": name} for name in ("zdt1", "zdt2")},
            "person": {
                "steady": {},
                "sudden": {"decision_maker.drift": {"kind": "threshold", "at": 2}},
            },
        },
    }
    return simdm.study(design, tmp_path_factory.mktemp("crossed"), jobs=1)


def test_crossed_cases_are_compared_alone_by_level_and_by_rank(crossed):
    table = crossed.frame().query("measure == 'regret' and `interactions.count` == 3")
    means = {
        row["case"]: row["mean"]
        for row in crossed.summary["estimates"]
        if (row["measure"], row["variant"]) == ("regret", "interactions.count=3")
    }

    assert crossed.summary["cases"][:2] == ["zdt1, steady", "zdt1, sudden"]
    assert means["person=sudden"] == pytest.approx(table.query("person == 'sudden'").value.mean())
    assert f"| zdt2, sudden | {means['zdt2, sudden']:.3g} (" in crossed.markdown()
    assert "Friedman's test over 4 cases" in crossed.latex()
    assert "regret-ranks" in crossed.figures()


def test_a_study_says_that_its_variants_asked_unequally(crossed):
    few, many = crossed.frame().query("measure == 'questions'").groupby("variant").value.mean()

    [note] = crossed.summary["notes"]

    assert f"questions: on average from {few:.4g} (interactions.count=3) to {many:.4g}" in note


def test_curves_mark_the_changes_in_the_unit_of_the_tables(crossed):
    views = dict(next(study_report(crossed.summary).cards()).views)
    changes = {at for n in (3, 4) for at in crossed.rerun(n).summary["changes_of_mind"]}

    assert {shape["x0"] for shape in views["zdt1, sudden"]["layout"]["shapes"]} == changes
    assert "shapes" not in views["person=steady"]["layout"]
    assert "%" not in str(views["All cases"]["layout"]["yaxis"])


def test_a_study_cut_short_blames_no_setting_and_claims_no_interval(crossed, tmp_path):
    shutil.copy(crossed.folder / "study.json", tmp_path)
    lines = (crossed.folder / "runs.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "runs.jsonl").write_bytes(b"".join(lines[:2]))

    report = study_report(load(tmp_path).summary)

    assert "repeat the command" in report.notes[0]
    assert "No run has" not in str(report.notes)
    assert "95%" not in str(report) + load(tmp_path).markdown()


def test_a_user_study_lists_each_person_with_their_outcome(tmp_path):
    runs = [
        simdm.run(SMALL, seed, tmp_path / f"v{seed % 2}" / f"p{seed}").summary for seed in range(4)
    ]

    study = simdm.study(tmp_path, tmp_path)

    people = study.summary["participants"]
    assert [person["run"] for person in people] == [1, 2, 3, 4]
    assert people[1]["participant"] == "p2"
    assert people[1]["weight of f1"] == runs[2]["belief"]["weights"][0]
    assert people[1]["recommended f2"] == runs[2]["recommendation"]["objectives"][1]
    assert "weight of f2" in (tmp_path / "runs.csv").read_text()
    assert "## Participants" in study.markdown()
    assert next(study_report(study.summary).cards()).name == "participants"
