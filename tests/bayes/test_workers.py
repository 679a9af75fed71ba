"""Real worker processes, and evaluations of a function that is edited."""

import linecache
import os
import sys
import threading
import types

import numpy as np
import pytest

import simdm
from simdm.simulation.code_version import CodeVersion

MODEL = """
import os, time
from pathlib import Path
import numpy as np
from edited_part import shift

noise = np.random.default_rng(0)

def evaluate(x):
    Path(f"{os.getpid()}.pid").touch()
    if os.environ.get("MEET"):  # Returns only once two processes have been in here.
        deadline = time.time() + 120
        while len(list(Path().glob("*.pid"))) < 2 and time.time() < deadline:
            time.sleep(0.01)
        return np.column_stack([x[:, 0], 1 - x[:, 0] + noise.random()])
    return np.column_stack([x[:, 0] + shift, 1 - x[:, 0] + x[:, 1]])

if __name__ == "__main__":
    noise = np.random.default_rng(1)
    print("run")
"""
SCENARIO = """
problem = { function = "edited_model:evaluate", lower = [0, 0], upper = [1, 1], objectives = 2 }
search = { method = "bayes", evaluations = 8, initial = 5, duration_spread = 0.5 }
interactions = { count = 0 }
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/edited_model.py").write_text(MODEL)
    (tmp_path / "model/edited_part.py").write_text("shift = 0\n")
    (tmp_path / "model/s.toml").write_text(SCENARIO)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for name in ("edited_model", "edited_part"):
        sys.modules.pop(name, None)


def interrupted(folder, monkeypatch):
    monkeypatch.chdir(folder / "model")
    run = simdm.run("s.toml", out="run")
    log, last = run.folder / "events.jsonl", run.events.named("evaluation")[3]["seq"]
    whole = log.read_bytes()
    log.write_bytes(b"".join(whole.splitlines(keepends=True)[: last + 1]))
    return log, whole


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_two_evaluators_are_two_processes_at_once_and_repeat_exactly(folder, monkeypatch):
    monkeypatch.setenv("MEET", "1")

    for out in ("first", "second"):
        simdm.run("model/s.toml", overrides={"search.evaluators": 2}, out=out)

    processes = {int(file.stem) for file in folder.glob("*.pid")}
    assert len(processes) == 4
    assert os.getpid() not in processes
    first, second = ((folder / out / "events.jsonl").read_bytes() for out in ("first", "second"))
    assert first == second
    assert simdm.replay("first", allow=["edited_model"]).confirmed


def test_a_function_that_cannot_be_sent_to_a_worker_is_called_here():
    lock, calls = threading.Lock(), []

    def guarded(x):
        with lock:
            calls.append(x)
        return np.column_stack([x[:, 0], 1 - x[:, 0]])

    problem = {"function": guarded, "lower": [0], "upper": [1], "objectives": 2}
    simdm.run(
        {"problem": problem, "search": {"method": "bayes", "evaluations": 5, "evaluators": 2}}
    )

    assert len(calls) == 5


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("edited_model.py", "1 - x[:, 0] + x", "2 - x[:, 0] + x"),
        ("edited_part.py", "0", "100"),
        ("edited_model.py", "rng(1)", "rng(2)"),
    ],
)
def test_a_run_is_not_resumed_with_edited_code(folder, monkeypatch, file, old, new):
    log, whole = interrupted(folder, monkeypatch)
    rewrite(folder / "model" / file, old, new)

    with pytest.raises(simdm.InputError, match=f"{file}.* changed since"):
        simdm.resume("run", allow=["edited_model"])

    assert whole.startswith(log.read_bytes())
    assert len(simdm.load("run").events.named("evaluation")) == 4
    rewrite(folder / "model" / file, new, old)
    assert simdm.resume("run", allow=["edited_model"]).finished


def test_comments_and_a_scripts_launch_may_change(folder, monkeypatch):
    log, whole = interrupted(folder, monkeypatch)
    rewrite(folder / "model/edited_model.py", 'print("run")', 'run = simdm.resume("run")\n# To do.')

    simdm.resume("run", allow=["edited_model"])

    assert log.read_bytes() == whole


def test_a_notebooks_helpers_and_constants_count_and_its_counters_do_not(monkeypatch):
    def fingerprint(scale=1, helper="x", calls=0):
        cell = f"def helper(x):\n    return {helper} * SCALE\n"
        cell += "def f(x):\n    global calls\n    calls += 1\n    return helper(x)\n"
        notebook = types.ModuleType("notebook")
        vars(notebook).update(SCALE=scale, calls=calls)
        monkeypatch.setitem(sys.modules, "notebook", notebook)
        monkeypatch.setitem(linecache.cache, "<cell>", (0, None, cell.splitlines(True), "<cell>"))
        exec(compile(cell, "<cell>", "exec"), vars(notebook))
        problem = simdm.problems.get("function", function=notebook.f, lower=[0, 0], upper=[1, 1])
        return CodeVersion.of(problem).fingerprint()

    assert fingerprint() == fingerprint(calls=7)
    assert len({fingerprint(), fingerprint(scale=1000), fingerprint(helper="-x")}) == 3
