from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.agents.mobile import HABIT_DRIFTS, Leave, Look, RecordedUser, Tap, recorded_users
from simdm.errors import InputError, SimdmError

CROWD = {"count": 5, "days": 1, "habits": {"taps_per_day": 30}, "drift": "abrupt"}


def column(events, key, user=None):
    return [e[key] for e in events if e["event"] == "selection" and user in (None, e["user"])]


def first_difference(simulate, events, sorter="colony"):
    again = simulate(sorter, recorded_users(events), **CROWD)
    return next((a["seq"] for a, b in zip(events, again, strict=False) if a != b), None)


@pytest.fixture(scope="module")
def crowd(simulate):
    return simulate("colony", **CROWD)


def test_a_selection_gives_its_place_on_the_screen_and_in_the_whole_list(simulate):
    events = simulate(users={"ann": RecordedUser.tapping(range(6), "abcdac")}, screen=2)

    assert [e["items"] for e in events[::2]] == [[], [], ["a"], *map(list, ["ba", "cb", "dc"])]
    assert column(events, "rank") == [None, None, None, None, 3, 2]
    assert column(events, "position") == [None, None, None, None, None, 1]


def test_adding_a_user_changes_nothing_for_the_others(simulate):
    alone, among = (simulate("ant", count=count, days=1) for count in (1, 3))

    assert [e | {"seq": 0} for e in alone] == [e | {"seq": 0} for e in among if e["user"] == "u1"]


def test_every_sorter_meets_the_same_intentions_but_may_sway_the_taps(simulate):
    calm = simulate(days=2)
    recent, frequent = (simulate(s, days=2, reaction={"search_cost": 0.3}) for s in ("mru", "mfu"))

    assert column(recent, "wanted") == column(frequent, "wanted") == column(calm, "item")
    assert column(recent, "time") == column(frequent, "time")
    assert column(recent, "item") != column(frequent, "item")


def test_only_a_sorter_that_draws_logs_a_chance(simulate):
    drawn, fixed = (simulate(sorter, days=1)[20] for sorter in ("ant", "colony"))

    assert 0 < drawn["chance"] <= 1
    assert "chance" not in fixed


def test_a_few_bounded_graphs_end_the_taps(crowd):
    graphs = [event for event in crowd if event["event"] == "pheromone"]

    assert sorted(graph["user"] for graph in graphs) == ["u1", "u2", "u3"]
    assert all(0 < len(graph["edges"]) <= 60 for graph in graphs)


@pytest.mark.parametrize("drift", HABIT_DRIFTS.members)
def test_recorded_users_regenerate_every_event(simulate, drift):
    table = {**CROWD, "days": 5, "drift": drift, "prior": True, "reaction": {"search_cost": 0.2}}
    events = simulate("ant", **table)

    assert simulate("ant", recorded_users(events), **table) == events


taps = st.lists(st.tuples(st.integers(0, 2), st.sampled_from("abc")), min_size=1).map(sorted)


@given(st.dictionaries(st.sampled_from(["z", "m", "a", "10", "9"]), taps, min_size=1))
def test_ties_in_time_replay_in_the_same_order(simulate, people):
    users = {name: RecordedUser.tapping(*zip(*own, strict=True)) for name, own in people.items()}
    events = simulate("colony", users)

    assert simulate("colony", recorded_users(events)) == events


@given(share=st.floats(0, 1))
def test_a_log_cut_anywhere_replays_up_to_the_cut(simulate, crowd, share):
    kept = crowd[: round(share * len(crowd))]

    assert simulate("colony", recorded_users(kept), **CROWD)[: len(kept)] == kept


@pytest.mark.parametrize(
    "alter",
    [
        lambda event: event.update(item="never seen"),
        lambda event: event.update(item="never seen", position=None, rank=None),
        lambda event: event.update(time=event["time"] + 0.001),
        lambda event: event.update(time=event["time"] - 500),
        lambda event: event.update(time=event["time"] + 1, tick=event["tick"] + 1000),
    ],
)
def test_an_altered_selection_is_caught_at_its_own_seq(simulate, crowd, alter):
    events = deepcopy(crowd)
    altered = [event for event in events if event["event"] == "selection"][70]
    alter(altered)

    assert first_difference(simulate, events) == altered["seq"]


def test_an_altered_drift_is_caught_at_its_own_seq(simulate, crowd):
    events = deepcopy(crowd)
    altered = next(event for event in events if event["event"] == "drift")
    altered["favourites"].reverse()

    assert first_difference(simulate, events) == altered["seq"]


@pytest.mark.parametrize("damage", [{"item": 7}, {"time": "noon"}, {"user": None}])
def test_a_damaged_event_is_named(crowd, damage):
    with pytest.raises(InputError, match="event 1: "):
        recorded_users([crowd[0], crowd[1] | damage])


def test_another_sorter_gets_the_same_taps(simulate, crowd):
    what_if = simulate("mfu", recorded_users(crowd), **CROWD)

    assert column(what_if, "item") == column(crowd, "item")
    assert column(what_if, "rank") != column(crowd, "rank")


class Deliberate:
    """Like a live person, sees the next screen at once and takes a while to tap."""

    def __init__(self):
        self.time, self.items = 100.0, list("abca")

    def next_step(self):
        return Look(self.time) if self.items else Leave()

    def choose(self, screen):
        self.time += 2.5
        return Tap(self.time, self.items.pop())


def test_a_tap_may_come_later_than_its_screen(simulate):
    events = simulate("colony", {"live": Deliberate()})

    assert column(events, "time") == [102.5, 105, 107.5, 110]
    assert column(events, "response_time") == [2.5] * 4
    assert simulate("colony", recorded_users(events)) == events


def test_a_prior_offers_other_users_items_only_when_allowed(simulate):
    def third_users_screen(**table):
        users = {f"u{n}": RecordedUser.tapping([10 * n, 10 * n + 1], "ab") for n in range(3)}
        events = simulate("markov", users, prior=True, **table)
        return [event["items"] for event in events if event["event"] == "suggestion"][-1]

    assert third_users_screen() == []
    assert third_users_screen(offer_new=True) == ["b"]


class Broken:
    def observe(self, item, time):
        raise KeyError(item)

    def suggest(self, count, time, context=None):
        return []


def test_a_sorter_that_raises_gets_a_clear_message(simulate):
    with pytest.raises(SimdmError, match=r"Broken.observe failed for user 'u1': KeyError"):
        simulate(Broken, days=1)


def test_places_shape_the_habits_and_reach_the_sorter(simulate):
    events = simulate("trails", days=6, habits={"places": 3, "by_place": 1})
    blind = simulate(
        "trails", {"u1": RecordedUser.tapping(*(column(events, k) for k in ("time", "item")))}
    )

    taps = set(
        zip((c["place"] for c in column(events, "context")), column(events, "item"), strict=True)
    )
    assert {place for place, _ in taps} == {"home", "work", "car"}
    assert len(taps) <= 9
    assert column(events, "rank").count(1) > 1.1 * column(blind, "rank").count(1)


def test_context_repeats_candidates_and_typing_replay_and_vary(simulate):
    table = {"days": 2, "repeats": True, "typing": True, "reaction": {"search_cost": 0.1}}
    table["habits"] = {"places": 2, "repeats": 0.3, "available": 0.5}
    events = simulate("trails", **table)
    taps = [event for event in events if event["event"] == "selection"]

    assert simulate("trails", recorded_users(events), **table) == events
    assert all(tap["item"] in tap["candidates"] and len(tap["candidates"]) < 35 for tap in taps)
    assert 0.2 < sum("repeat" in tap for tap in taps) / len(taps) < 0.45
    assert all((tap["keystrokes"] == 0) == (tap["position"] is not None) for tap in taps)
    what_if = simulate("mfu", recorded_users(events), **table)
    assert sum(column(what_if, "keystrokes")) > sum(column(events, "keystrokes"))


def test_a_look_without_a_tap_replays(simulate):
    steps = [
        Look(0),
        Tap(1, "mail"),
        Look(1),
        Look(2, {"place": "car"}, "m"),
        Tap(3, "maps"),
        Leave(),
    ]
    events = simulate("colony", {"live": RecordedUser(steps)}, repeats=True)

    assert (events[3]["items"], events[3]["query"]) == (["mail"], "m")
    assert simulate("colony", recorded_users(events), repeats=True) == events


def test_a_crowd_too_large_for_memory_is_refused_at_once():
    with pytest.raises(InputError, match=r"count: 100,000 users need about .* GB"):
        simdm.run({"mobile_users": {"count": 100_000, "days": 1}})
