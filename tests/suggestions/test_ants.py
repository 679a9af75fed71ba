import numpy as np
import pytest

from simdm.suggestions import chance_of_screen, sorter
from simdm.suggestions.ants import screen_of


def scores(trained):
    return {why.item: why.score for why in trained.explain(99, 1e4)}


def test_a_screen_of_two_shows_the_walk_without_repeats():
    assert screen_of("ABBDBB", 2) == ["B", "D"]


def test_observing_that_walk_gives_the_same_two_items(teach):
    assert teach(sorter("colony"), "ABBDBB").suggest(2, 400) == ["B", "D"]
    assert set(teach(sorter("ant"), "ABBDBB").suggest(2, 400)) == {"B", "D"}


@pytest.mark.parametrize(
    ("desirability", "eta"),
    [("recency", [1, 1 / 2]), ("frequency", [2, 1]), ("equal", [1, 1]), ({"C": 3.0}, [1, 3])],
)
def test_the_colony_follows_the_transition_rule(teach, desirability, eta):
    settings = {
        "alpha": 2,
        "beta": 3,
        "evaporation": 0.5,
        "ant_pheromone": 0.1,
        "user_pheromone": 4,
    }
    trained = teach(sorter("colony", desirability=desirability, **settings), "ABACABA")
    tau = 0.1 + 4 * np.array([0.5**6 + 0.5**2, 0.5**4])
    b, c = tau**2 * np.array(eta) ** 3
    assert scores(trained) == pytest.approx({"A": 0, "B": b / (b + c), "C": c / (b + c)})


def test_a_wider_window_tells_two_ways_into_an_item_apart(teach):
    taps = "XAYZAW" * 5 + "XA"
    assert teach(sorter("colony", window=2), taps).suggest(1, 9999) == ["W"]
    assert teach(sorter("colony", window=3), taps).suggest(1, 9999) == ["Y"]


@pytest.mark.parametrize("threshold", [0.2, 1.0])
def test_a_threshold_keeps_unlikely_items_off_the_screen(teach, threshold):
    assert teach(sorter("colony", threshold=threshold), "ACABABABA").suggest(4, 999) == ["B"]


def test_a_threshold_keeps_the_ant_off_unlikely_edges(teach):
    def least_chance(threshold):
        ant = sorter("ant", threshold=threshold, moves=1, ant_pheromone=0.5)
        return min(chance_of_screen(teach(ant, [item])) for item in "ABCD" * 25)

    assert least_chance(0) < 0.25 <= least_chance(0.25)


@pytest.mark.parametrize("ghosts", [0, 3])
def test_every_move_of_every_ant_lays_pheromone(teach, ghosts):
    trained = teach(sorter("ant", moves=2, ghosts=ghosts, evaporation=0), "ABCAB")
    total = trained.graph().size(weight="pheromone")
    assert total == pytest.approx(4 * (1.0 + 2 * (1 + ghosts) * 0.01))


def test_the_reported_chance_is_how_often_that_screen_is_drawn(teach):
    drawn = {}
    for seed in range(400):
        ant = sorter("ant", rng=np.random.default_rng(seed), moves=1, ant_pheromone=1)
        teach(ant, "ABC")
        drawn.setdefault(ant.suggest(1, 200)[0], []).append(chance_of_screen(ant))
    # The ant went from A to B. From there tau is 1 to A and 1.99 to C, and eta is 1/2 and 1.
    assert drawn["C"] == pytest.approx([1.99 / 2.49] * len(drawn["C"]))
    assert len(drawn["C"]) / 400 == pytest.approx(1.99 / 2.49, abs=0.05)
    assert chance_of_screen(sorter("colony")) is None
