import csv
import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import simdm
from simdm.cli import main
from simdm.studies import load

STORED = Path(__file__).parent / "data" / "format-1"
TAPS = {"mobile_users": {"days": 0.5}}


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def test_a_stored_study_of_format_1_opens_and_gives_its_figures_again(stored):
    written = json.loads((stored / "analysis.json").read_bytes())
    assert load(stored).summary == written
    (stored / "analysis.json").unlink()

    summary = load(stored).summary

    assert (summary["variants"], summary["finished"]) == (["IEMO/D", "co-evolution"], 6)
    for now, then in zip(summary["comparisons"], written["comparisons"], strict=True):
        assert (now["difference"], now["p"]) == pytest.approx((then["difference"], then["p"]))


def test_opening_a_study_imports_none_of_its_modules(own, finished, monkeypatch):
    monkeypatch.chdir(own.parent)
    monkeypatch.delitem(sys.modules, "moods", raising=False)
    (finished / "analysis.json").unlink()

    assert "search.method=iemod" in load(finished).markdown()
    assert "moods" not in sys.modules


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("study.json", '"format":1', '"format":2', "2 is newer"),
        ("study.json", '"cells"', '"sells"', "damaged: it lacks 'cells'"),
        ("study.json", "{", "[", "not JSON"),
        ("runs.jsonl", '"case"', "case", "line 1: not JSON"),
        ("runs.jsonl", '"case"', '"vase"', "line 1: not a run's record"),
        ("runs.jsonl", '"curves"', '"bends"', "damaged"),
    ],
)
def test_damage_is_named(stored, name, old, new, message):
    (stored / name).write_text((stored / name).read_text().replace(old, new))

    with pytest.raises(simdm.InputError, match=message):
        load(stored)


def test_the_tidy_table_holds_numbers_and_curves(reference):
    pandas = pytest.importorskip("pandas")
    study = load(reference)

    table = pandas.read_csv(reference / "results.csv")

    pandas.testing.assert_frame_equal(table, study.frame())
    assert not table.duplicated(["run", "measure", "generation"]).any()
    final = table[table.measure == "regret"]
    ends = table[(table.measure == "regret_over_time") & (table.generation == 12)]
    assert list(final.value) == list(ends.value)
    mean = final[final["search.method"] == "iemod"].value.mean()
    assert study.summary["estimates"][0]["mean"] == pytest.approx(mean)
    assert set(final.groupby("replication")["decision_maker.error_rate"].nunique()) == {1}


def test_a_folder_of_runs_is_a_study_and_names_stay_text(tmp_path):
    names = {"=1+1": "mru", "<script>|50%_a & $b$": "mfu"}
    runs = {
        (name, person): simdm.run(TAPS | {"sorter": kind}, seed, tmp_path / name / person)
        for name, kind in names.items()
        for seed, person in enumerate(["ann", "bo"])
    }

    choices = ["--set", "baseline==1+1", "--set", "paired=true"]
    result = CliRunner().invoke(main, ["study", str(tmp_path), "--json", *choices])

    first = json.loads(result.stdout)["comparisons"][0]
    assert (first["measure"], first["paired"], first["n"]) == ("hit_rate", True, 2)
    rates = {
        (row["variant"], row["participant"]): row["hit_rate"]
        for row in rows_of(tmp_path / "runs.csv")
    }
    assert float(rates["'=1+1", "bo"]) == runs["=1+1", "bo"].summary["hit_rate"]
    assert r"| \<script\>\|50%\_a \& \$b\$ |" in (tmp_path / "comparison.md").read_text()
    escaped = r"\textless{}script\textgreater{}\textbar{}50\%\_a \& \$b\$ &"
    assert escaped in (tmp_path / "comparison.tex").read_text()


def test_participants_are_grouped_by_their_settings_and_dropouts_are_reported(tmp_path):
    for seed, kind in enumerate(["mru", "colony", "mru", "colony", "mru"]):
        simdm.run(TAPS | {"sorter": kind}, seed, tmp_path / f"p{seed}")
    log = tmp_path / "p4" / "events.jsonl"
    log.write_bytes(log.read_bytes()[: log.stat().st_size // 2])

    study = simdm.study(tmp_path)

    assert study.summary["variants"] == ["sorter.kind=mru", "sorter.kind=colony"]
    assert not study.summary["comparisons"][0]["paired"]
    assert [run["participant"] for run in study.failed] == ["p4"]
    assert len(list(tmp_path.iterdir())) == 5


def test_folders_of_one_name_are_paired_only_on_request(tmp_path):
    for sorter, people in (("mru", 3), ("colony", 4)):
        for n in range(people):
            simdm.run(TAPS | {"sorter": sorter}, n, tmp_path / sorter / f"p00{n}")

    def analysed(**choices):
        summary = simdm.study(tmp_path, tmp_path, overrides=choices | {"baseline": "mru"}).summary
        first = summary["comparisons"][0]
        return first["paired"], first["n"], "paired=true" in " ".join(summary["notes"])

    assert analysed() == (False, 4, True)
    assert analysed(paired=False) == (False, 4, False)
    assert analysed(paired=True) == (True, 3, False)
