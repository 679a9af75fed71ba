from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.agents.mobile import HABIT_DRIFTS, Change, Look, artificial_users
from simdm.agents.mobile.fitting import fit_habits
from simdm.agents.mobile.habits import DAY, Habits, RandomHabits
from simdm.agents.mobile.reaction import Reaction
from simdm.configuration.imports import Origin, reading_from
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.scenarios.usage import MobileUsers


def life(seed=0, **table):
    """One user's taps and changes, with no screen."""
    user = artificial_users(MobileUsers.model_validate(table), seed)["u1"]
    taps, changes = [], []
    for step in iter(user.next_step, None):
        if isinstance(step, Look):
            taps.append(user.choose([]))
        elif isinstance(step, Change):
            changes.append(step)
    return taps, changes


def favourite(taps, first_day, last_day):
    items = Counter(tap.item for tap in taps if first_day * DAY <= tap.time < last_day * DAY)
    return items.most_common(1)[0][0]


def only(motive, **more):
    return {"returns": 0, "sequences": 0, "time_of_day": 0, "popularity": 0, motive: 1, **more}


@given(
    st.sampled_from(list(HABIT_DRIFTS.members)),
    st.integers(2, 60),
    st.sampled_from(["returns", "sequences", "time_of_day", "popularity"]),
    st.integers(0, 99),
)
def test_taps_go_forward_in_time_and_never_repeat_the_open_item(drift, items, motive, seed):
    taps, _ = life(seed, days=4, drift=drift, habits=only(motive, items=items))

    assert all(a.time <= b.time < 4 * DAY and a.item != b.item for a, b in pairwise(taps))
    assert len(taps) > 200


def test_the_pace_is_as_set_and_nights_are_quiet():
    taps, _ = life(days=200, habits={"taps_per_day": 80, "taps_per_session": 3})
    hours = Counter(int(tap.time % DAY // 3600) for tap in taps)

    assert len(taps) / 200 == pytest.approx(80, rel=0.05)
    assert hours[3] < hours[20] / 8


def test_popularity_alone_gives_the_stationary_shares_of_a_draw_without_repeats():
    taps, _ = life(days=200, habits=only("popularity", items=5, skew=1))
    zipf = 1 / np.arange(1, 6) / (1 / np.arange(1, 6)).sum()
    stationary = zipf * (1 - zipf) / (zipf * (1 - zipf)).sum()

    counts = [count for _, count in Counter(tap.item for tap in taps).most_common()]

    assert np.array(counts) / len(taps) == pytest.approx(stationary, abs=0.01)


def test_an_abrupt_change_leaves_the_past_alone_and_logs_the_new_favourite():
    habits = only("popularity", skew=2)
    steady, _ = life(days=20, habits=habits)
    taps, (change,) = life(days=20, habits=habits, drift="abrupt")

    assert change.time == 10 * DAY
    assert [t for t in taps if t.time < change.time] == [t for t in steady if t.time < change.time]
    assert favourite(taps, 0, 10) != favourite(taps, 10, 20) == change.state["favourites"][0]


def test_a_gradual_change_moves_popularity_in_equal_steps():
    habits = RandomHabits().draw(np.random.default_rng(0))
    drift = HABIT_DRIFTS.build("gradual", day=2, length=20)
    days, steps = zip(*drift.changes(habits, 30, np.random.default_rng(1)), strict=True)
    old = next(iter(habits.popularity))

    assert days == pytest.approx(range(3, 23))
    shares = [step.popularity[old] for step in (habits, *steps)]
    assert shares == pytest.approx(np.linspace(shares[0], shares[-1], 21))
    assert shares[-1] < shares[0]


def test_recurring_habits_come_back_every_weekend():
    _, changes = life(days=15, drift="recurring")

    assert [change.time / DAY for change in changes] == [2, 4, 9, 11]
    assert changes[0].state == changes[2].state != changes[1].state == changes[3].state


def test_an_abandoned_item_is_never_opened_again():
    taps, changes = life(days=30, habits={"items": 5}, drift="turnover")

    for change, following in pairwise(changes):
        opened = {tap.item for tap in taps if change.time <= tap.time < following.time}
        assert opened <= set(change.state["favourites"])
    assert any(tap.item.startswith("new") for tap in taps)


def test_a_holiday_without_a_phone_has_no_taps_and_changes_nothing():
    drift = {"kind": "holiday", "day": 5, "length": 30, "activity": 0}
    taps, _ = life(days=40, drift=drift, habits=only("popularity", skew=2))

    assert not [tap for tap in taps if 5 * DAY <= tap.time < 35 * DAY]
    assert favourite(taps, 0, 5) == favourite(taps, 35, 40)


@dataclass
class Quitting:
    day: float = 1.0

    def changes(self, habits, days, rng):
        yield 2, habits.paced(0)
        yield self.day, habits


def test_a_drift_of_ones_own_is_used_and_held_to_its_contract():
    taps, _ = life(days=5, drift={"kind": Quitting, "day": 9.0})
    assert DAY < taps[-1].time < 2 * DAY

    with pytest.raises(InputError, match="in order of day"):
        life(days=5, drift=Quitting)


def test_places_are_noticed_and_settled_for_as_the_model_says():
    reaction = Reaction(position_bias=1, patience=0.8, search_cost=0.3)
    rng = np.random.default_rng(0)
    responses = [reaction.respond("z", "abc", 3, rng) for _ in range(20_000)]

    noticed = np.bincount([place for _, places in responses for place in places]) / 20_000
    opened = Counter(item for item, _ in responses)

    assert noticed == pytest.approx([1, 0.8 / 2, 0.64 / 3], abs=0.01)
    assert opened["a"] / 20_000 == pytest.approx(0.3, abs=0.01)
    assert opened["b"] / 20_000 == pytest.approx(0.7 * 0.4 * 0.3, abs=0.01)


def test_a_wanted_item_that_is_noticed_is_always_opened():
    reaction, rng = Reaction(search_cost=1), np.random.default_rng(0)

    assert reaction.respond("c", "abc", 4, rng) == ("c", [0, 1, 2, 3])
    assert reaction.respond("z", "abc", 4, rng)[0] == "a"
    assert reaction.respond("z", "", 4, rng)[0] == "z"


def test_a_fit_recovers_the_habits_that_made_the_taps():
    taps, _ = life(days=100, habits={"items": 15, "gap": 5})

    fitted = fit_habits([tap.time for tap in taps], [tap.item for tap in taps])

    assert fitted.within[0] == pytest.approx(0.45, abs=0.05)
    assert fitted.returns[:2] == pytest.approx([0.655, 0.164], abs=0.05)
    assert fitted.taps_per_day == pytest.approx(len(taps) / 100, rel=0.02)
    assert fitted.gap == pytest.approx(5, rel=0.15)


@given(st.lists(st.tuples(st.sampled_from([0, 0.001, 7, 4000, 1e6]), st.sampled_from("abcd"))))
def test_any_history_gives_a_user_who_can_be_run(history):
    gaps, items = zip(*history, *[(1, "x"), (0, "y")] * 10, strict=True)

    habits = fit_habits(np.cumsum(gaps).tolist(), items)
    taps, _ = life(habits=habits.model_dump(), days=2)

    assert {tap.item for tap in taps} <= set(items)


def test_a_fitted_user_is_stored_as_numbers_and_not_as_a_path(tmp_path):
    rows = [f"ann,{1.7e9 + 60 * n:.0f},{'abc'[n % 3]}" for n in range(300)]
    (tmp_path / "mine.csv").write_text("\n".join(["user,time,item", *rows, "bob,1700000000,a"]))

    with reading_from(Origin(tmp_path)):
        settings = MobileUsers.model_validate({"habits": {"log": "mine.csv", "user": "ann"}})
        for user, cause in [(None, "has 2 users"), ("anne", "mean 'ann'"), ("bob", "needs 20")]:
            with pytest.raises(InputError, match=cause), explained("scenario"):
                MobileUsers.model_validate({"habits": {"log": "mine.csv", "user": user}})
    table = settings.model_dump(exclude_none=True)

    assert isinstance(settings.habits, Habits)
    assert "mine.csv" not in repr(table)
    assert MobileUsers.model_validate(table).model_dump(exclude_none=True) == table


@pytest.mark.parametrize("drift", HABIT_DRIFTS.members)
def test_a_table_with_its_defaults_reads_back_the_same(drift):
    table = MobileUsers.model_validate({"drift": drift}).model_dump(exclude_none=True)

    assert repr(MobileUsers.model_validate(table).model_dump(exclude_none=True)) == repr(table)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"count": 0}, "count: should be greater"),
        ({"count": 10_000, "days": 1000}, "days: count x days"),
        ({"count": 10_000, "days": 1, "habits": {"items": 1000}}, "count: count x items"),
        ({"habits": {"itmes": 3}}, "habits.itmes: unknown key. Did you mean 'items'"),
        ({"habits": only("returns", returns=0)}, "habits.popularity: one of"),
        ({"habits": {"popularity": {"a": 0.5, "b": 0.2}}}, "habits.popularity: the chances"),
        ({"drift": {"kind": "abrup"}}, "drift.kind: .* Did you mean 'abrupt'"),
        ({"drift": {"kind": "abrupt", "day": 28}}, "drift.day: the run ends"),
        ({"drift": {"kind": "recurring", "length": 7}}, "drift.length: must be less"),
        ({"habits": {"log": "mine.csv", "skew": 2}}, "habits.skew: the log decides"),
        ({"count": 9000, "days": 900, "habits": {"taps_per_day": 1}}, "days: count x days is"),
        ({"offer_new": True}, "offer_new: .* prior = true"),
    ],
)
def test_bad_settings_name_their_key(table, message):
    with pytest.raises(InputError, match=message), explained("scenario"):
        MobileUsers.model_validate(table)
