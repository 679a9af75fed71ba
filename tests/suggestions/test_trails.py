import numpy as np
import pytest

from simdm.errors import InputError
from simdm.suggestions import Prior, sorter, suggest_next
from simdm.suggestions.choice_model import LONG, SHORT
from simdm.suggestions.trail_table import SLOW
from simdm.suggestions.weights import NESTING

HOUR, DAY = 3600, 86400


def hit_rate(under_test, taps, last):
    """The share of the last taps that were first on the screen."""
    hits, current = [], None
    for item, time, *context in taps:
        hits.append(suggest_next(under_test, 1, time, current, *context) == [item])
        under_test.observe(item, time, *context)
        current = item
    return np.mean(hits[-last:])


def timed(items):
    return [(item, 30.0 * tap) for tap, item in enumerate(items)]


@pytest.mark.parametrize("gap", [1, 60, HOUR, DAY])
@pytest.mark.parametrize("wait", [0, 60, DAY])
@pytest.mark.parametrize("between", ["", "x"])
def test_a_recent_favourite_overtakes_an_old_one(teach, gap, wait, between):
    old = [(item, gap * tap) for tap, item in enumerate(between.join("AAAA"))]
    new = [(item, 28 * DAY + gap * tap) for tap, item in enumerate(between.join("BBB"))]
    screen = teach(sorter(), old + new).suggest(4, new[-1][1] + wait, candidates=["A", "B"])
    assert screen == ["B", "A"]


def test_a_month_away_erases_nothing(teach):
    trained = teach(sorter(), "ABCDE" * 20 + "A")
    trained.observe("B", 30 * DAY)
    assert trained.suggest(1, 30 * DAY + 60) == ["C"]
    assert trained.graph()["C"]["D"]["pheromone"] == pytest.approx(sum(0.99 ** np.arange(20)))


def test_it_learns_which_items_are_repeated(teach):
    trained = teach(sorter(), ["cd", "make", "make", "make", "make", "ls"] * 20 + ["cd"])
    assert trained.suggest(1, 7300) == ["make"]
    trained.observe("make", 7300)
    assert trained.suggest(1, 7360) == ["make"]


def test_the_pheromone_on_the_graph_is_what_ranks(teach):
    trained = teach(sorter(), "ABACAB" * 5 + "A")
    assert trained.suggest(1, 2000, candidates=["B", "C"]) == ["B"]
    edges = trained.trails.edges("A").copy()
    edges[1, SLOW] = 1e12
    trained.trails.put("A", edges, 0)
    assert trained.suggest(1, 2001, candidates=["B", "C"]) == ["C"]


def test_it_learns_a_habit_that_needs_three_items_of_history():
    assert hit_rate(sorter(), timed("XABYZABW" * 30), last=80) == 1


def test_it_learns_the_hour_of_the_day():
    rng = np.random.default_rng(0)
    visits = [(day, hour) for day in range(60) for hour in (8, 13, 20) if rng.random() < 0.5]
    taps = [(item, d * DAY + h * HOUR) for d, h in visits for item in (f"at{h}", "home")]
    assert hit_rate(sorter(), taps, last=60) > 0.9


def test_it_learns_which_of_the_callers_keys_matters():
    draws = np.random.default_rng(0).integers(4, size=(150, 2)).tolist()
    taps = [
        (item, 30.0 * tap, {"place": place, "weather": weather})
        for tap, (place, weather) in enumerate(draws)
        for item in (f"app{place}", "home")
    ]
    assert hit_rate(sorter(), taps, last=100) > 0.95
    assert hit_rate(sorter(), [tap[:2] for tap in taps], last=100) < 0.75


def test_ever_new_keys_are_refused():
    trained = sorter()
    for key in "abcdefgh":
        trained.observe("A", 0, {key: "x"})
    with pytest.raises(InputError, match="'i' is one key too many"):
        trained.observe("B", 1, {"i": "x"})
    assert trained.suggest(4, 2) == ["A"]


def test_the_short_memory_takes_over_when_habits_change(teach):
    old, new = "ABCDEFGH" * 60, "ACEGBDHF" * 3
    under_test, shares = teach(sorter(), timed(old)), []
    for tap in timed(old + new)[len(old) :]:
        shares.append(under_test.unsettled)
        under_test.observe(*tap)
    assert shares[0] < 0.2 < 0.8 < max(shares)
    assert hit_rate(under_test, timed(old + new * 2)[-len(new) :], last=len(new)) == 1


@pytest.mark.parametrize("chosen", ["app0", "app1", "app5"])
@pytest.mark.parametrize("nesting", [0, 1])
def test_the_gradient_is_the_slope_of_the_log_loss(teach, taps, chosen, nesting):
    prior = Prior(min_users=1)
    teach(sorter(prior=prior), taps(80, seed=1))
    history = [(*tap, "home") for tap in (*taps(60, items=4), ("app0", 2e9))]
    trained = teach(sorter(prior=prior, learning_rate=0), history)

    def loss(step):
        trained.weights.values, trained._latest = start + step * direction, None
        moment = trained._moment(2e9 + 20, "home")
        trained._scores_at(moment)
        chances = moment.workings.prediction[-2]
        return -np.log(chances[[SHORT, LONG], moment.names.index(chosen)]).sum()

    start = trained.weights.values
    direction = np.random.default_rng(0).normal(size=start.shape).astype(np.float32)
    start[NESTING], direction[NESTING] = nesting, 0
    slope = (loss(1e-4) - loss(-1e-4)) / 2e-4
    loss(0)
    trained._grade(chosen, trained._moment(2e9 + 20, "home"), [])
    assert slope == pytest.approx((prior.gradient * direction).sum(), rel=0.01)


def test_a_new_item_does_not_count_against_a_habit_of_repeating(teach):
    """Half of the taps repeat, and the rest are new: no known item but the current one is next."""
    trained = teach(sorter(), [f"item{tap // 2}" for tap in range(61)])
    assert trained.suggest(1, 3700) == ["item30"]


def test_items_far_back_keep_their_order_of_recency(teach):
    trained = teach(sorter(), [f"item{number}" for number in range(700)])
    unlisted = [int(why.item[4:]) for why in trained.explain(700, 1e5) if why.score == 0]
    assert 100 < len(unlisted) <= 500
    assert unlisted == sorted(unlisted, reverse=True)


def test_taps_on_another_sorters_screen_leave_trails_but_train_no_weights():
    trained = sorter()
    for time, item in enumerate("ABCABC"):
        trained.observe(item, time, shown=["A", "B", "C"])
    assert trained.graph()["A"]["B"]["pheromone"] > 1
    assert (trained.weights.values == sorter().weights.values).all()
    trained.observe("C", 9, shown=["A"])
    assert (trained.weights.values != sorter().weights.values).any()
