import pytest

from simdm.suggestions import Prior, sorter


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
    assert not any("D" in node for node in prior.counts)
