import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.cli import main
from simdm.scenarios.reading import parse_override, read


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simdm_(*words):
    return CliRunner().invoke(main, [str(word) for word in words])


def test_run_prints_the_story_and_keeps_each_run_apart(tmp_path):
    printed = simdm_("run", "combined").stdout
    simdm_("run", "combined")

    assert all(word in printed for word in ("Question", "Regret", "wants 0.50 0.30 0.20", "taps"))
    assert sorted(path.name for path in (tmp_path / "runs").iterdir()) == [
        "combined-1",
        "combined-2",
    ]


def test_show_prints_a_scenario_that_runs_as_the_built_in_one(tmp_path):
    (tmp_path / "mine.toml").write_text(simdm_("show", "drift").stdout, encoding="utf-8")

    assert "drift" in simdm_("list").stdout
    assert json.loads(simdm_("run", "mine.toml", "--json").stdout) == simdm.run("drift").summary


def test_json_is_alone_on_stdout_even_if_users_code_prints(tmp_path):
    (tmp_path / "chatty.py").write_text("def f(x):\n    print('hello')\n    return x\n")
    (tmp_path / "s.toml").write_text(
        '[problem]\nfunction = "chatty:f"\nlower = [0, 0]\nupper = [1, 1]\n'
    )

    assert json.loads(simdm_("run", "s.toml", "--json").stdout)["generations"] == 500


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("search.populaton=5", "search.populaton: unknown key. Did you mean 'population'?"),
        ("serch.population=5", "serch: unknown key. Did you mean 'search'?"),
        ("search.population=many", "search.population: should be a valid integer"),
        ("search.population=true", "search.population: should be a valid integer"),
        ("search.population=1000000", "search.population: should be less than or equal to 5000"),
        ("search.primary=97", "search.primary: is more than the population"),
        ("search.generations=100", "interactions.start: the first question comes after"),
        ("decision_maker.weights=[1,2]", "decision_maker.weights: found 2 weights"),
        ("decision_maker.weights=[0,0,0]", "decision_maker.weights: at least one"),
        ("decision_maker.weights=[1,-1,1]", "decision_maker.weights[1]: should be greater"),
        ("decision_maker.drift.to=[1,2]", "decision_maker.drift.to: found 2 weights"),
        ("decision_maker.drift.at=9", "decision_maker.drift.at: is 9, but there are only 8"),
        ("decision_maker.error_rate=nan", "decision_maker.error_rate: should be a finite"),
        ("problem.name=wfg10", "problem.name: unknown problem 'wfg10'. Did you mean"),
        ("problem.objectives=11", "problem.objectives: should be less than or equal to 10"),
        ("problem.variables=3", "problem.variables: must exceed"),
        ("learner.kind=nowhere:Thing", "learner: cannot import 'nowhere'"),
        ("interactions=3", "interactions: should be a table"),
        ("format=2", "format: 2 is newer"),
        ("population", "expected KEY=VALUE"),
    ],
)
def test_bad_input_names_the_key_and_writes_nothing(tmp_path, setting, message):
    result = simdm_("run", "drift", "--set", setting)

    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[search\n", "s.toml: not valid TOML"),
        (b"", "s.toml: there is nothing to run"),
        (b"\n# caf\xe9", "s.toml: line 2: not UTF-8"),
        (b"a = " + b"[" * 5000 + b"]" * 5000, "nested"),
    ],
    ids=["syntax", "empty", "encoding", "nesting"],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "s.toml").write_bytes(content)

    result = simdm_("run", "s.toml")

    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "value"),
    [("a=1", 1), ("a = x:y", "x:y"), ("a=1,2", [1, 2]), ("a=False", False), ('a="1"', "1")],
)
def test_set_reads_values_as_people_type_them(text, value):
    assert parse_override(text) == ("a", value)


def test_changing_a_kind_keeps_only_the_settings_that_it_has():
    tables = read("drift").overridden({"decision_maker.drift.kind": "gradual"}).scenario().tables

    assert tables["decision_maker"]["drift"] == {
        "kind": "gradual",
        "to": [0.5, 0.3, 0.2],
        "start": 1,
    }


def dotted_keys(table, prefix=""):
    for key, value in table.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from dotted_keys(value, f"{prefix}{key}.")


ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text("ab.é", max_size=4),
    lambda part: st.lists(part, max_size=3) | st.dictionaries(st.sampled_from(["kind", "a"]), part),
    max_leaves=4,
)


@given(st.data())
def test_any_value_for_any_key_is_taken_or_clearly_refused(data):
    document = read("combined")
    for key in dotted_keys(document.scenario().tables):
        try:
            document.overridden({key: data.draw(ANYTHING)}).scenario()
        except simdm.InputError as error:
            refusal = str(error)
        else:
            continue
        assert refusal.startswith("combined: ")


def test_help_imports_no_engine():
    program = (
        "import sys; from simdm.cli import main; main(['--help'], standalone_mode=False);"
        "print(sorted({'numpy', 'pydantic', 'simpy', 'rich'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout

    assert printed.endswith("[]\n")


def test_a_bare_name_changes_the_kind_and_keeps_the_rest():
    tables = read("drift").overridden({"decision_maker.drift": "gradual"}).scenario().tables

    assert tables["decision_maker"]["drift"]["to"] == [0.5, 0.3, 0.2]


def test_a_later_change_of_kind_drops_what_an_earlier_override_set():
    random = read("drift").overridden({"decision_maker.drift.to": "random"})

    tables = random.overridden({"decision_maker.drift.kind": "none"}).scenario().tables

    assert tables["decision_maker"]["drift"] == {"kind": "none"}


def test_a_key_of_another_kind_is_named_as_such():
    with pytest.raises(simdm.InputError, match=r"drift\.at: unknown key for 'gradual'"):
        simdm.run({"decision_maker": {"drift": {"kind": "gradual", "at": 4}}})


def test_a_users_part_may_take_tuples_and_arrays():
    class Flip:
        def __init__(self, to: np.ndarray, when: tuple[int, ...] = (2, 3)):
            self.to, self.when = to, when

        def advance(self, moment):
            return self.to * 2 if moment.interaction in self.when[:1] else moment.weights

    run = simdm.run({"decision_maker": {"drift": {"kind": Flip, "to": [2, 1, 1], "when": [4]}}})

    assert run.summary["weights"] == [0.5, 0.25, 0.25]
    assert run.scenario["decision_maker"]["drift"]["when"] == [4]
