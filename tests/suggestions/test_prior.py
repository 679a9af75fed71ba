import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simdm.suggestions import Prior, from_bytes, load_prior, save_prior, sorter


def crowd_of(kind, teach, users=3):
    prior = Prior()
    for user in range(users):
        teach(sorter(kind, prior=prior), [f"typo{user}", *"ABCD" * 5])
    return prior


def test_a_new_user_is_offered_what_several_others_use(kind, teach):
    newcomer = sorter(kind, prior=crowd_of(kind, teach))
    assert sorted(newcomer.suggest(9, 9999)) == list("ABCD")
    assert all(why.reasons for why in newcomer.explain(9, 9999))


@pytest.mark.parametrize("kind", ["trails", "markov", "ppm", "accessrank"])
def test_a_new_user_starts_from_the_steps_of_others_then_goes_their_own_way(kind, teach):
    newcomer = sorter(kind, prior=crowd_of(kind, teach))
    newcomer.observe("B", 9999)
    assert newcomer.suggest(1, 10_000) == ["C"]
    teach(newcomer, "AB" * 30)
    assert newcomer.suggest(1, 3600) == ["A"]


def test_users_who_act_in_one_instant_cannot_see_each_other():
    prior = Prior(min_users=1)
    first, second = sorter(prior=prior), sorter(prior=prior)
    first.observe("A", 100)
    assert second.suggest(4, 100) == []
    assert second.suggest(4, 101) == ["A"]


def test_a_prior_forgets_for_everyone(teach):
    prior = crowd_of("trails", teach)
    newcomer = sorter(prior=prior)
    prior.forget("D")
    assert sorted(newcomer.suggest(9, 9999)) == list("ABC")
    assert not any("D" in node for node in prior.trails.trails)


steps = st.tuples(
    st.integers(0, 2),
    st.sampled_from(["observe"] * 4 + ["forget", "forget", "reload"]),
    st.sampled_from("ABCD"),
    st.integers(0, 1),
)


@settings(max_examples=150)
@given(st.sampled_from(["trails", "markov"]), st.lists(steps, max_size=30))
def test_nobody_is_offered_an_item_that_only_one_other_user_has_chosen(kind, history):
    prior, now, choosers = Prior(), 0, {item: set() for item in "ABCD"}
    users = [sorter(kind, prior=prior, capacity=2) for _ in range(4)]
    for user, action, item, wait in history:
        now += wait
        if action == "observe":
            users[user].observe(item, now)
            choosers[item].add(user)
        elif action == "forget":
            users[user].forget(item)
            choosers[item].discard(user)
            assert item not in users[user].suggest(9, now)
        else:
            users[user] = from_bytes(users[user].to_bytes(), prior)
        for user, own in enumerate(users):
            for offered in set(own.suggest(9, now)) - set(own.items.names):
                assert len(choosers[offered] - {user}) >= 2


@pytest.mark.parametrize("way_out", ["forget", "evict"])
def test_one_user_who_comes_back_to_an_item_does_not_count_twice(kind, teach, way_out):
    prior = Prior()
    mine = sorter(kind, prior=prior, capacity=2)
    for _ in range(3):
        teach(mine, ["mail", "secret"])
        mine.forget("secret") if way_out == "forget" else teach(mine, "xxxxyyyy")
    assert sorter(kind, prior=prior).suggest(9, 9999) == []


def test_a_forgotten_item_does_not_come_back_from_the_prior(kind, teach):
    prior = crowd_of(kind, teach)
    mine = teach(sorter(kind, prior=prior), "AB")
    mine.forget("B")
    mine.forget("C")
    for same in (mine, from_bytes(mine.to_bytes(), prior)):
        assert sorted(same.suggest(9, 9999)) == ["A", "D"]
    assert sorted(sorter(kind, prior=prior).suggest(9, 9999)) == list("ABCD")


def test_what_its_only_user_forgets_leaves_the_prior(kind, teach):
    mine = teach(sorter(kind, prior=crowd_of(kind, teach)), ["A", "secret", "B", "secret"])
    mine.forget("secret")
    assert b"secret" not in mine.to_bytes(with_prior=True)


def test_a_saved_sorter_names_only_its_own_items_and_keeps_their_order(kind, teach):
    prior = Prior(offer_new=False)
    for _ in range(3):
        theirs = [(item, time, "clinic") for time, item in enumerate(["A", "theirs", "C", "B"] * 5)]
        teach(sorter(kind, prior=prior), theirs)
    mine = teach(sorter(kind, prior=prior), "BCA")
    scores = [why[:2] for why in mine.explain(9, 999)]

    assert b"theirs" not in (saved := mine.to_bytes())
    assert b"clinic" not in saved
    assert [why[:2] for why in from_bytes(saved).explain(9, 999)] == scores


def test_merged_priors_count_the_steps_and_users_of_both(teach, tmp_path):
    first, second = Prior(), Prior()
    teach(sorter("markov", prior=first), ["left", *"ABABAC"])
    teach(sorter("markov", prior=second), [*"CACAB", "right"])
    save_prior(second, tmp_path / "prior.json")
    for _ in range(2):  # The same user again is no further user.
        first.merge(load_prior(tmp_path / "prior.json"))

    assert sorted(sorter("markov", prior=first).suggest(9, 999)) == list("ABC")
    assert first.counts("A", "BC")[0] == pytest.approx([4, 3], abs=0.01)


def test_merged_weights_lean_to_the_prior_that_has_seen_more(teach, taps):
    empty, trained = Prior(), Prior()
    teach(sorter(prior=trained), [(*tap, "home") for tap in taps(50)])
    trained.advance(3e9)
    empty.merge(trained)
    assert empty.weights.values == pytest.approx(trained.weights.values, abs=2e-3)
    assert abs(empty.weights.values).max() > 0.02


def test_a_frozen_prior_learns_nothing(teach, tmp_path):
    prior = crowd_of("trails", teach)
    prior.advance(9999)
    prior.frozen, weights = True, prior.weights.values.copy()
    for _ in range(3):
        teach(sorter(prior=prior), "XYAXY")
    assert sorted(sorter(prior=prior).suggest(9, 9999)) == list("ABCD")
    assert (prior.weights.values == weights).all()


def test_an_item_stays_while_any_user_has_it(teach):
    prior = Prior()
    users = [teach(sorter(prior=prior), ["mail", "pop", "mail"]) for _ in range(6)]
    for user in users[:4]:
        user.forget("pop")
    assert sorted(sorter(prior=prior).suggest(9, 9999)) == ["mail", "pop"]


def test_copies_of_an_unused_sorter_are_different_users():
    prior, blank = Prior(), sorter().to_bytes()
    for _ in range(2):
        from_bytes(blank, prior).observe("mail", 0)
    assert sorter(prior=prior).suggest(9, 9) == ["mail"]
