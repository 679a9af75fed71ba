import json
import re
from pathlib import Path

import numpy as np
import pytest

from simdm.errors import InputError
from simdm.suggestions import Prior, from_bytes, load, load_prior, save_prior, sorter

FORMAT_1 = Path(__file__).parent / "format1"


@pytest.fixture
def saved(tmp_path, teach):
    teach(sorter(), "ABCABD").save(tmp_path / "state.json")
    return tmp_path / "state.json"


@pytest.mark.parametrize("shared", [False, True])
def test_a_loaded_sorter_continues_exactly_as_the_saved_one(kind, shared, taps, teach, tmp_path):
    prior = Prior(min_users=1) if shared else None
    teach(sorter(kind, prior=prior), taps(30, items=40, seed=1))
    settings = {"capacity": 9, "max_edges": 100, "stability": 0.3, "rng": np.random.default_rng(5)}
    history = [(*tap, {"place": place % 3}) for place, tap in enumerate(taps(120))]
    original = teach(sorter(kind, prior=prior, **settings), history[:60])
    original.exclude("app1")
    original.save(tmp_path / "state.json", with_prior=True)
    loaded = load(tmp_path / "state.json")
    for item, time, context in history[60:]:
        assert loaded.explain(9, time, context) == original.explain(9, time, context)
        loaded.observe(item, time, context)
        original.observe(item, time, context)


def test_any_text_survives_saving(kind, teach, tmp_path):
    names = ["007", "NA", "", "naïve 日本", "line\nbreak", "not-utf8-\udcff"]
    teach(sorter(kind), names).save(tmp_path / "state.json")
    assert sorted(load(tmp_path / "state.json").suggest(9, 999)) == sorted(names)


def test_an_unused_sorter_can_be_saved(kind, tmp_path):
    sorter(kind).save(tmp_path / "state.json")
    assert load(tmp_path / "state.json").suggest(4, 0) == []


def test_a_prior_can_be_kept_apart_from_its_users(teach, tmp_path):
    prior = Prior(min_users=1)
    teach(sorter(prior=prior), ["theirs", "A", "B"])
    user = teach(sorter(prior=prior), "ABA")
    user.save(tmp_path / "user.json", with_prior=False)
    save_prior(prior, tmp_path / "prior.json")
    assert "theirs" not in (tmp_path / "user.json").read_text()
    loaded = load(tmp_path / "user.json", prior=load_prior(tmp_path / "prior.json"))
    assert loaded.explain(4, 999) == user.explain(4, 999)
    with pytest.raises(InputError, match=r"is a prior, not a sorter.*not overwritten"):
        user.save(tmp_path / "prior.json")


@pytest.mark.parametrize("kind", json.loads((FORMAT_1 / "scores.json").read_text()))
def test_files_of_format_1_still_open(kind):
    expected = json.loads((FORMAT_1 / "scores.json").read_text())[kind]
    loaded = load(FORMAT_1 / f"{kind}.json")
    loaded.observe("mail", 1000, "home")
    scores = {why.item: why.score for why in loaded.explain(9, 1060, "home")}
    assert list(scores) == list(expected)
    # The model of trails has gained features since, which learn from that tap too.
    assert scores == pytest.approx(expected, **({"abs": 0.05} if kind == "trails" else {}))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "the file is empty"),
        (lambda text: text[:-40], "damaged, or is not JSON"),
        (lambda text: "[" * 100_000, "damaged, or is not JSON"),
        (lambda text: '{"name": "my settings"}', "not a saved sorter"),
        (lambda text: text.replace('"format":2', '"format":3'), "format 3 needs a newer"),
        (lambda text: text.replace('"kind":"trails"', '"kind":"os:system"'), "no sorter"),
        (lambda text: text.replace('"names":["A"', '"names":["B"'), "listed twice"),
        (lambda text: text.replace('"table":"', '"table":"' + "A" * 32), "expected 76 numbers"),
        (lambda text: text.replace('"table":"', '"table":"AAAA'), "not Base64"),
        (
            lambda text: re.sub(r'"ticks":\d+', '"ticks":1', text),
            "a trail is not valid",
        ),
        (lambda text: re.sub('"values":".{8}', '"values":"////////', text), "not finite"),
        (lambda text: text.replace('"format":2', '"format":1'), "not laid out as format 1"),
        (lambda text: text.replace('"path":["D"', '"path":["Z"'), "unknown item"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(saved, damage, cause):
    damaged = damage(saved.read_text())
    saved.write_text(damaged)
    with pytest.raises(InputError, match=f"state.json: .*{cause}"):
        load(saved)
    with pytest.raises(InputError, match="not overwritten"):
        sorter().save(saved)
    assert saved.read_text() == damaged
    sorter().save(saved, overwrite=True)
    assert load(saved).suggest(4, 0) == []


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="cannot be written: No space"):
        sorter().save(saved)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]


def test_only_its_owner_can_read_a_saved_sorter(saved):
    assert saved.stat().st_mode & 0o077 == 0


def test_a_sorter_turns_to_bytes_and_back(kind, teach, taps):
    original = teach(sorter(kind), [(*tap, "home", tap[0][:4]) for tap in taps(40)])
    again = from_bytes(original.to_bytes())
    assert again.explain(9, 2e9, "home", query="ap") == original.explain(9, 2e9, "home", query="ap")
    assert again.to_bytes() == original.to_bytes()
    with pytest.raises(InputError, match=r"the bytes: .*damaged"):
        from_bytes(original.to_bytes()[:-9])


def test_an_evicted_item_is_not_saved(kind, teach):
    trained = teach(sorter(kind, capacity=3), ["A", "secret", *"ABABCDBC"])
    assert b"secret" not in trained.to_bytes()
