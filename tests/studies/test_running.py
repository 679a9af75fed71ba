import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner

import simdm
from simdm.cli import main
from simdm.studies import folder as folders
from simdm.studies import load

TAPS = {"mobile_users": {"days": 1}, "sorter": "mru"}


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def journal(folder):
    path = folder / "runs.jsonl"
    return path.read_bytes().splitlines() if path.exists() else []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def gate(tmp_path, monkeypatch):
    (gate := tmp_path / "gate").touch()
    monkeypatch.setenv("GATE", str(gate))
    yield gate
    gate.unlink(missing_ok=True)


def test_a_killed_study_leaves_no_worker_and_resumes(own, gate, tmp_path, assert_like_reference):
    out = tmp_path / "studies" / "own"
    with psutil.Popen([sys.executable, "-m", "simdm", "study", str(own), "--jobs", "1"]) as study:
        try:
            until(lambda: list(tmp_path.glob("*.waiting")) and len(journal(out)) == 4)
            with pytest.raises(simdm.SimdmError, match="another process"):
                simdm.study(own, out)
            helpers = study.children()
        finally:
            study.kill()
    until(lambda: all(map(has_ended, helpers)))
    gate.unlink()
    before = journal(out)
    with (out / "runs.jsonl").open("ab") as file:
        file.write(before[0][:40])
    assert (load(out).summary["finished"], load(out).summary["planned"]) == (4, 24)

    simdm.study(own, out, jobs=2)

    assert journal(out)[:4] == before
    assert len(journal(out)) == 24
    assert_like_reference(out)


def test_dask_needs_no_shared_disk_and_outlives_a_worker(
    own, gate, tmp_path, monkeypatch, assert_like_reference
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # The killed worker cannot remove its files.

    def sabotage(done, total):
        if done == 0:
            own.parent.rename(tmp_path / "out of reach")
        if done == 4:
            waiting = until(lambda: next(tmp_path.glob("*.waiting"), None))
            psutil.Process(int(waiting.stem)).parent().kill()
            gate.unlink()

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        simdm.study(own, tmp_path / "out", scheduler=cluster.scheduler_address, progress=sabotage)

    assert len(journal(tmp_path / "out")) == 24
    assert_like_reference(tmp_path / "out")


def test_a_finished_study_starts_no_worker_and_restores_a_lost_table(
    own, finished, monkeypatch, assert_like_reference
):
    monkeypatch.setattr("loky.ProcessPoolExecutor", None)
    (finished / "results.csv").unlink()

    result = CliRunner().invoke(main, ["study", str(own), "--out", str(finished), "--json"])

    assert (result.exit_code, json.loads(result.stdout)["finished"]) == (0, 24)
    assert_like_reference(finished)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("own.toml", "format = 1", "seed = 1", "the seed changed"),
        ("own.toml", "format = 1", "seed_per_case = true", "the seed_per_case changed"),
        ("own.toml", "0.2]", "0.3]", "the draws changed"),
        ("own.toml", '"iemod", ', "", "'search.method=iemod' in case 'bowl' is gone"),
        ("own.toml", "= 6", "= 5", "has 6 replications"),
        ("base.toml", "count = 3", "count = 4", "another interactions.count"),
        ("cars.csv", "20,9", "21,9", "another problem.values"),
        ("moods.py", "[::-1]", "[:]", "moods.py changed"),
        ("shape.py", "float(", "2 * float(", "shape.py changed"),
        ("curvature.txt", "2", "3", "curvature.txt changed"),
        ("../out/study.json", '"numpy":"', '"numpy":"0.', "made with numpy 0."),
    ],
)
def test_a_changed_study_never_mixes_with_old_results(own, finished, name, old, new, cause):
    path = own.parent / name
    path.write_text(path.read_text().replace(old, new))
    (finished / "runs.jsonl").write_bytes(journal(finished)[0] + b"\n")
    before = {file: file.read_bytes() for file in finished.glob("[!.]*")}

    with pytest.raises(simdm.InputError, match=cause):
        simdm.study(own, finished)

    assert {file: file.read_bytes() for file in finished.glob("[!.]*")} == before


def test_a_module_edited_midway_stops_the_study(own, tmp_path):
    def edit(done, total):
        if done == 2:
            (own.parent / "shape.py").write_text("CURVATURE = 3")

    with pytest.raises(simdm.SimdmError, match=r"shape\.py: changed while"):
        simdm.study(own, tmp_path / "out", jobs=1, progress=edit)

    assert len(journal(tmp_path / "out")) == 2


def test_a_run_is_made_again_with_its_log_and_only_with_allowed_modules(own, finished, monkeypatch):
    monkeypatch.chdir(own.parent)
    study = load(finished)
    with pytest.raises(simdm.InputError, match="--allow"):
        study.rerun(13)

    run = study.rerun(13, finished.parent / "again", allow=["bowl", "moods"])

    assert run.summary["regret"] == pytest.approx(study.runs[12]["measures"]["regret"])
    error_rate = run.scenario["decision_maker"]["error_rate"]
    assert study.runs[12]["drawn"] == {"decision_maker.error_rate": error_rate}
    assert not run.notes


def test_variants_meet_the_same_users_and_kept_logs_replay(tmp_path):
    design = {"scenario": TAPS, "replications": 2, "grid": {"sorter.kind": ["mru", "mfu"]}}

    study = simdm.study(design, tmp_path, jobs=1, logs=True)

    runs = [
        simdm.load(folders.log_folder(tmp_path, run["variant"], "all", run["replication"]))
        for run in study.runs
    ]
    taps = [[event["item"] for event in run.events.named("selection")] for run in runs]
    assert taps[0] == taps[1] != taps[2] == taps[3]
    assert runs[3].summary == simdm.run(TAPS | {"sorter": "mfu"}, seed=2).summary
    assert study.runs[3]["measures"]["hit_rate"] == runs[3].summary["hit_rate"]
    assert simdm.replay(runs[3].folder).confirmed


SCRIPT = """
import json, os, simdm

class Fickle:
    def __init__(self, fault: str = "none"):
        self.fault = fault

    def observe(self, item, time, context=None):
        print("noise")
        if self.fault == "dies":
            os._exit(7)
        assert self.fault == "none", "a fault"

    def suggest(self, count, time, context=None, candidates=None):
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        return []

scenario = {"mobile_users": {"days": 1}, "sorter": {"kind": Fickle}}
grid = {"sorter.fault": ["raises", "dies", "none"]}
study = simdm.study({"scenario": scenario, "grid": grid, "replications": 1}, jobs=1)
print(json.dumps([run.get("error") for run in study.runs]))
"""


def test_an_unguarded_script_works_and_failed_runs_spoil_no_other(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}

    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment)

    raised, died, sound = json.loads(printed)
    assert "AssertionError: a fault" in raised
    assert "exit status 7" in died
    assert sound is None
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_a_failed_run_is_tried_again_and_a_study_grows_without_repeating_others(own, finished):
    before = load(finished).runs
    first, *rest = journal(finished)
    failure = {key: json.loads(first)[key] for key in ("variant", "case", "replication", "seed")}
    lines = [json.dumps(failure | {"error": "out of memory"}).encode(), *rest, b""]
    (finished / "runs.jsonl").write_bytes(b"\n".join(lines))

    shown = CliRunner().invoke(main, ["study", str(finished)])
    grown = simdm.study(own, finished, jobs=1, overrides={"replications": 7})

    assert shown.exit_code == 1
    assert "23 of 24 runs finished, and 1 failed" in shown.stdout
    assert "out of memory" in shown.stderr
    for now, then in zip(grown.runs, before, strict=False):
        assert now["measures"]["cost"] == then["measures"]["cost"]
        assert now["measures"]["regret"] >= then["measures"]["regret"]  # More runs find more.
    assert (grown.summary["finished"], len(journal(finished))) == (28, 29)


@pytest.mark.parametrize("name", ["runs.jsonl", ".lock", "logs"])
def test_a_study_writes_through_no_link_in_its_folder(tmp_path, name):
    design, out, mine = {"scenario": TAPS, "replications": 1}, tmp_path / "out", tmp_path / "mine"
    mine.mkdir()
    (mine / "notes").write_text("mine")
    out.mkdir()
    (out / "study.json").symlink_to(mine / "notes")
    (out / name).symlink_to(mine if name == "logs" else mine / "notes")

    with pytest.raises(simdm.InputError, match="is a link"):
        simdm.study(design, out, jobs=1, logs=True)

    assert [path.read_text() for path in mine.iterdir()] == ["mine"]


def test_a_log_without_an_extension_is_read_once_and_kept_private(tmp_path):
    def history(commands):
        lines = (f": {1_700_000_000 + 900 * n}:0;{commands[n % 3]}\n" for n in range(300))
        (tmp_path / "zsh_history").write_text("".join(lines))

    history(["ls", "cd", "git"])
    users = 'days = 1\nhabits = { log = "zsh_history" }'
    (source := tmp_path / "s.toml").write_text(f"[scenario.mobile_users]\n{users}")
    options = {"jobs": 1, "overrides": {"replications": 1}}
    untouched = simdm.study(source, tmp_path / "out", **options)

    replaced = simdm.study(source, progress=lambda *_: history(["vim", "vim", "make"]), **options)

    assert not untouched.failed
    assert not any(path.stat().st_mode & 0o077 for path in untouched.folder.iterdir())
    assert replaced.runs == untouched.runs
