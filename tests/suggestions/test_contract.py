import subprocess
import sys
from copy import deepcopy
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.contracts.sorters import check_sorter
from simdm.errors import InputError
from simdm.suggestions import SORTERS, Prior, sorter, strongest_edges, suggest_next


@pytest.mark.parametrize("settings", [{}, {"stability": 0.7, "capacity": 5}])
def test_every_sorter_keeps_the_laws(kind, settings):
    check_sorter(kind, **settings)


class Careless:
    def observe(self, item, time, context=None):
        pass

    def suggest(self, count, time, context=None, candidates=None):
        return ["mail"]


def test_a_broken_law_is_named():
    with pytest.raises(AssertionError, match="a new sorter suggests nothing"):
        check_sorter(Careless)


def test_sorters_import_without_the_simulator():
    program = (
        "import sys, simdm.suggestions as s; s.sorter().observe('mail', 0);"
        "print(*{'simpy', 'structlog', 'plotly', 'click'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def test_the_current_item_can_be_left_out(teach):
    assert suggest_next(teach(sorter("mru"), "ABCD"), 2, 300, current="D") == ["C", "B"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.observe(7, 0), "an item should be text"),
        (lambda s: s.observe("A", float("nan")), "Unix seconds"),
        (lambda s: s.observe("A", 1.7e12), "not milliseconds"),
        (lambda s: s.observe("A", 0, ["home"]), "context should be"),
        (lambda s: s.observe("A", 0, {"place": 0.5}), "the context 'place'"),
        (lambda s: s.suggest(-1, 0), "count should be"),
        (lambda s: s.suggest(4, 0, candidates="AB"), "a list of items"),
        (lambda s: sorter(prior=True), "prior should be a Prior"),
    ],
)
def test_bad_arguments_are_refused_and_teach_nothing(teach, call, cause):
    trained = teach(sorter(), "ABCAB")
    before = trained.explain(3, 400)
    with pytest.raises(InputError, match=cause):
        call(trained)
    assert trained.explain(3, 400) == before


def test_settings_are_checked_when_a_class_is_built_directly():
    with pytest.raises(InputError, match="learning_rate: should be greater"):
        SORTERS.find("trails")(learning_rate=-5)


def test_a_misspelled_setting_gets_a_hint():
    with pytest.raises(InputError, match="Did you mean 'stability'"):
        sorter("trails", stabilty=0.5)


def test_a_new_item_gets_into_a_full_store_and_favourites_stay(kind, teach):
    one_offs = [f"once{number}" for number in range(30)]
    screen = teach(sorter(kind, capacity=6), [*"AB" * 10, *one_offs, "new"]).suggest(99, 4000)
    assert len(screen) == 6
    assert {"A", "B", "new"} <= set(screen)


def test_a_copy_goes_on_like_the_original(kind, teach, taps):
    history = taps(80, items=30)
    original = teach(sorter(kind), history[:10])
    copy = teach(deepcopy(teach(deepcopy(original), history[10:40])), history[40:])
    assert copy.explain(9, 2e9) == teach(original, history[10:]).explain(9, 2e9)


def test_memory_stays_within_its_bounds(kind, teach, taps):
    trained = teach(sorter(kind, capacity=40, max_edges=100), taps(400, items=300))
    assert len(trained.graph()) <= 40 + 100
    assert trained.graph().number_of_edges() <= 100


def test_a_long_list_starts_like_the_whole_ranking(teach, taps):
    trained = teach(sorter("mfu"), taps(900, items=2000))
    assert trained.suggest(150, 2e9) == trained.suggest(9999, 2e9)[:150]


def test_a_forgotten_item_leaves_no_trace(kind, teach, taps, tmp_path):
    trained = teach(
        sorter(kind, capacity=8), [*taps(60), ("secret", 2e9), *taps(3), ("secret", 2e9)]
    )
    trained.forget("secret")
    trained.save(tmp_path / "state.json")
    assert "secret" not in (tmp_path / "state.json").read_text()
    assert len(trained.suggest(99, 2e9)) == 7


def test_a_forgotten_value_of_a_context_leaves_no_trace(kind, teach):
    trained = sorter(kind, prior=Prior())
    for tap in range(40):
        trained.observe("ABCAD"[tap % 5], 60 * tap, {"place": "clinic" if tap % 5 == 2 else "home"})
    trained.forget_context({"place": "clinic"})

    assert b"clinic" not in trained.to_bytes(with_prior=True)
    assert (b"home" in trained.to_bytes()) == (kind == "trails")


def test_forgetting_keeps_the_counts_of_the_others(teach):
    trained = teach(sorter("markov"), "XABACACABACA")
    trained.forget("X")
    assert [(why.item, why.score) for why in trained.explain(2, 999)] == [("C", 3), ("B", 2)]


def test_an_excluded_item_stays_away_until_included(kind, teach, taps):
    trained = teach(sorter(kind), taps(60))
    screen = trained.suggest(5, 2e9)
    trained.exclude(screen[0])
    assert trained.suggest(4, 2e9) == trained.suggest(4, 2e9, candidates=screen) == screen[1:]
    trained.include(screen[0])
    assert trained.suggest(5, 2e9) == screen


def test_an_explanation_follows_the_screen(kind, teach, taps):
    trained = teach(sorter(kind), taps(60))
    items, scores, reasons = zip(*trained.explain(4, 2e9), strict=True)
    assert list(items) == trained.suggest(4, 2e9)
    assert list(scores) == sorted(scores, reverse=True)
    assert all(reasons)


@pytest.mark.parametrize("kind", ["trails", "mru", "markov", "colony"])
def test_stability_calms_the_screen(kind, taps):
    def newcomers(stability):
        under_test, screens = sorter(kind, stability=stability), []
        for item, time in taps(300):
            screens.append(set(under_test.suggest(4, time)))
            under_test.observe(item, time)
        return sum(len(now - before) for before, now in pairwise(screens))

    assert newcomers(0) > newcomers(0.85) > newcomers(0.98)


def test_graphml_holds_the_present_levels_whatever_the_names(teach, tmp_path):
    trained = teach(sorter(), ["<a>", "@0", "<a>", "bell\a", "<a>", "@0"])
    trained.write_graphml(tmp_path / "trails.graphml")
    graph = nx.read_graphml(tmp_path / "trails.graphml")
    assert graph["<a>"]["@0"]["pheromone"] == pytest.approx(1 + 0.99**2)
    assert graph["<a>"]["bell\\x07"]["faster_1"] == pytest.approx(0.8)
    assert graph.nodes["@0"]["kind"] == "item"
    assert strongest_edges(trained, 1) == [["<a>", "@0", pytest.approx(1 + 0.99**2)]]


actions = st.tuples(
    st.sampled_from(["observe"] * 4 + ["forget"]),
    st.sampled_from(["", *"ABCDE"]),
    st.floats(-1e10, 1e10),
)


@given(st.sampled_from(list(SORTERS.members)), st.lists(actions, max_size=25))
def test_any_history_leaves_every_kept_item_with_a_finite_score(kind, history):
    under_test = sorter(kind, capacity=3)
    for action, item, time in history:
        under_test.observe(item, time) if action == "observe" else under_test.forget(item)
        explained = under_test.explain(9, time)
        assert sorted(why.item for why in explained) == sorted(under_test.items.names)
        assert all(0 <= why.score < 1e9 for why in explained)
