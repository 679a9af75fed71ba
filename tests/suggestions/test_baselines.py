import numpy as np
import pytest

from simdm.suggestions import sorter


@pytest.mark.parametrize(("kind", "screen"), [("mru", "ADCB"), ("mfu", "ABDC"), ("markov", "BDCA")])
def test_simple_orders_break_ties_by_recency(teach, kind, screen):
    assert teach(sorter(kind), "ABABACADA").suggest(4, 999) == list(screen)


def test_frecency_halves_each_use_with_its_age(teach):
    trained = teach(sorter("frecency", half_life=60), "AABAB")
    b, a = trained.explain(2, 1e9)
    assert (a.score, b.score) == pytest.approx((1 / 16 + 1 / 8 + 1 / 2, 1 / 4 + 1))


def test_ppm_interpolates_from_short_contexts_to_long(teach):
    chances = np.full(3, 1 / 3)
    chances = (np.array([4, 2, 1]) + 3 * chances) / (7 + 3)
    chances = (np.array([0, 2, 1]) + 2 * chances) / (3 + 2)  # After A.
    chances = (np.array([0, 0, 1]) + 1 * chances) / (1 + 1)  # After B, A.
    found = {why.item: why.score for why in teach(sorter("ppm"), "ABACABA").explain(3, 999)}
    assert found == pytest.approx(dict(zip("ABC", chances, strict=True)))


@pytest.mark.parametrize(("time", "timely"), [(900, 1.25), (86400 + 43200, 1)])
def test_accessrank_multiplies_steps_recency_and_time(teach, time, timely):
    best = teach(sorter("accessrank"), "ABABABABABA").explain(1, time)[0]
    recency = sum(2 ** (-0.1 * ago) for ago in (1, 3, 5, 7, 9))
    assert best.item == "B"
    assert best.score == pytest.approx(6**1.65 * recency ** (1 / 1.65) * timely**0.25)
