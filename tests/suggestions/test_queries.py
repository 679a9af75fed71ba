import pytest

from simdm.suggestions import Tap, sorter, suggest_next, teach


def launcher(kind, favourite, picks):
    """A favourite that is opened all day, and a few picks of Alpine for "al"."""
    trained = sorter(kind)
    for minute in range(300):
        trained.observe(favourite if minute % 5 else "Notes", 60 * minute)
    for pick in range(picks):
        trained.observe("Alpine", 20_000 + 600 * pick, query="al")
        trained.observe(favourite, 20_300 + 600 * pick)
    return trained


@pytest.mark.parametrize("query", ["a", "al", "alp", "AL "])
@pytest.mark.parametrize("candidates", [None, ["Gmail", "Alpine"]])
def test_one_pick_beats_a_far_more_used_item(query, candidates):
    screen = launcher("trails", "Gmail", 1).suggest(1, 30_000, None, candidates, query)
    assert screen == ["Alpine"]


@pytest.mark.parametrize("query", ["al", "alp"])
def test_two_picks_beat_a_far_more_used_item_that_matches_as_well(query):
    trained = launcher("trails", "Alpha", 2)
    assert trained.suggest(1, 30_000) == ["Alpha"]
    assert trained.suggest(1, 30_000, query=query) == ["Alpine"]


@pytest.mark.parametrize("kind", ["trails", "adaptive"])
def test_a_name_typed_in_full_helps_its_first_letter(kind):
    def first(query):
        trained = launcher(kind, "Files", 0)
        for pick in range(2):
            trained.observe("Firefox", 20_000 + 600 * pick, query=query)
            trained.observe("Files", 20_300 + 600 * pick)
        return trained.suggest(1, 30_000, query="f")

    assert (first(None), first("firefox")) == (["Files"], ["Firefox"])


def test_a_word_that_is_not_in_the_name_is_learned_but_not_stretched():
    trained = launcher("trails", "Gmail", 1)
    trained.observe("Notes", 29_000, query="todo")
    assert trained.suggest(9, 30_000, query="to") == ["Notes"]
    assert trained.suggest(9, 30_000, query="alarm") == []


def test_adaptive_history_ranks_as_firefox_does():
    trained = sorter("adaptive")
    for item, query in [("Maps", "map")] * 3 + [("Mail", "ma")] * 2 + [("Magic", "m")] * 9:
        trained.observe(item, 0, query=query)
    # Mail has 2 x 1.9 and Maps 2.71. What was picked for "m" does not count for "ma".
    assert trained.suggest(9, 0, query="ma") == ["Mail", "Maps", "Magic"]
    assert trained.suggest(9, 0, query="m") == ["Magic", "Maps", "Mail"]


def test_a_query_hides_what_it_does_not_match_and_puts_such_candidates_last(kind):
    trained = sorter(kind)
    for time, item in enumerate(["Éclair", "Recipes", "Everclear", "Maps"]):
        trained.observe(item, time)
    assert trained.suggest(9, 9, query="ec")[0] == "Éclair"
    assert sorted(trained.suggest(9, 9, query="ec")) == ["Everclear", "Recipes", "Éclair"]
    assert trained.suggest(9, 9, None, ["Zoo", "Maps", "Echo"], "ec") == ["Echo", "Maps", "Zoo"]


def test_forgetting_an_item_erases_what_was_typed_for_it(kind):
    trained = sorter(kind)
    trained.observe("Notes", 0, query="hunter2")
    trained.forget("Notes")
    assert b"hunter2" not in trained.to_bytes()


class Alphabet:
    def __init__(self):
        self.items = set()

    def observe(self, item, time, context=None):
        self.items.add(item)

    def suggest(self, count, time, context=None, candidates=None):
        return sorted(self.items)[:count]


def test_a_sorter_that_takes_no_query_gets_its_matches_picked_out():
    own = Alphabet()
    for item in ["Amazon", "Camera", "Maps", "Notes"]:
        teach(own, Tap(0, item, query=item[0]))
    assert suggest_next(own, 9, 0, None, query="ma") == ["Maps", "Amazon", "Camera"]


def test_a_query_can_be_forgotten_alone():
    trained = sorter()
    for query in ("Hunter2", "hu"):
        trained.observe("Notes", 0, query=query)
    trained.forget_query("hunt")
    assert b"hunter2" not in trained.to_bytes()
    assert trained.suggest(1, 9, query="hu") == ["Notes"]
