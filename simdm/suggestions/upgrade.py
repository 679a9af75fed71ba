"""Saved sorters and priors of format 1, brought to the present format with what they learned."""

from hashlib import blake2s
from math import ceil
from typing import Any

import numpy as np

from simdm.arrays import Matrix
from simdm.errors import InputError
from simdm.suggestions import weights as layout
from simdm.suggestions.prior import FIRST_USE, Prior, Step
from simdm.suggestions.saved import (
    FORMAT,
    SavedModel,
    SavedPrior,
    SavedTrails,
    SavedWeights,
    node_of,
    packed,
    require,
)
from simdm.suggestions.weights import (
    COMMON,
    FIRST_TRAIL,
    LONG_RECENCY,
    REPEATING,
    SHORT_RECENCY,
    TRAIL_WIDTH,
    Weights,
)

Table = dict[str, Any]

# The weights were by memory, linear unit and feature. These were the features.
_UNITS = 9
_RECENCY, _CROWD, _CROWD_OF_NEW, _IS_NEW = slice(9), slice(9, 19), slice(19, 29), 29
_SHORT_TRAILS, _LONG_TRAILS, _FIRST_KEY, _KEY_WIDTH = slice(30, 38), slice(38, 66), 66, 8


def upgraded(old: Table) -> Table:
    """The caller validates the result."""
    try:
        return _prior(old) if old["kind"] == "prior" else _sorter(old)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"it is not laid out as format 1 ({error}).") from None


def _sorter(old: Table) -> Table:
    # The same file is the same user, however often it is opened.
    identity = blake2s(ascii(old).encode(), digest_size=8).hexdigest()
    names, graph = old["items"]["names"], old["graph"]
    table = np.array(old["items"]["table"], float).reshape(len(names), -1 if names else 0)
    new = old | {"format": FORMAT, "identity": identity}
    if old["model"]:
        table = np.column_stack([table, range(len(names))])
        new |= {"graph": None, "model": _model(old)}
    else:
        new["graph"] = graph | {"trails": [_on_common_clock(trail) for trail in graph["trails"]]}
    items = {"names": names, "table": packed(table)}
    return new | {"items": items, "prior": old["prior"] and _prior(old["prior"])}


def _on_common_clock(trail: Table) -> Table:
    """Only counts, which never evaporate, had clocks of their own."""
    edges = trail["edges"]
    if trail["ticks"] is not None:
        edges = {item: [0.0, level] for item, (_, level) in edges.items()}
    return {"node": trail["node"], "visited": trail["visited"], "edges": edges}


def _model(old: Table) -> Table:
    from simdm.suggestions.trails import Trails

    sorter, model, graph = Trails(), old["model"], old["graph"]
    numbers = {name: number for number, name in enumerate(old["items"]["names"])}
    sorter.trails.ticks = graph["ticks"]
    for trail in graph["trails"]:
        common = trail["ticks"] is None
        now, visited = (graph["ticks"],) * 2 if common else (trail["ticks"], trail["visited"])
        edges = _edges(trail, numbers, now, sorter.trails.retention)
        sorter.trails.put(node_of(trail["node"]), edges, visited)
    for key in model["context_keys"]:
        sorter.weights.add_key(key, layout.START_OF_KEY)
    _move(model["weights"], sorter.weights)
    sorter.weights.values[layout.NESTING] = 1  # A logistic unit gave the chance of a repeat.
    return SavedModel(
        trails=SavedTrails.of(sorter.trails),
        weights=SavedWeights.of(sorter.weights),
        unsettled=model["unsettled"],
        run=1,
        last_context="",
        next_number=len(numbers),
    ).model_dump()


def _edges(trail: Table, numbers: dict[str, int], now: int, retention: tuple[float, ...]) -> Matrix:
    """With levels as they are now. A prior had one level, which serves as both."""
    edges = []
    for item, (stamp, *levels) in trail["edges"].items():
        require(0 <= stamp <= now, f"the edge from {trail['node']!r} to {item!r} is not valid")
        fast, slow = (kept ** (now - stamp) for kept in retention)
        edges.append([numbers[item], levels[0] * fast, levels[-1] * slow])
    return np.array(edges, float)


def _prior(old: Table) -> Table:
    prior, counts = Prior(old["min_users"]), old["counts"]
    prior.trails.ticks, prior.time = counts["deposits"], old["time"]
    for trail in counts["trails"]:
        numbers = {item: prior.number(item) for item in trail["edges"]}
        edges = _edges(trail, numbers, trail["ticks"], prior.trails.retention)
        prior.trails.put(node_of(trail["node"]), edges, trail["visited"])
    # Who chose an item was not kept. One that too few had is counted afresh, as any of them may
    # choose it again.
    for number, _, level in prior.trails.edges(FIRST_USE).tolist():
        if ceil(level) >= prior.min_users:
            prior.users[prior.names[number]] = {
                f"earlier {user}" for user in range(min(ceil(level), 1000))
            }
    prior.waiting = [
        Step(list(map(node_of, s["contexts"])), s["item"], None) for s in old["waiting"]
    ]
    for step in prior.waiting:
        if FIRST_USE in step.contexts and prior.min_users == 1:
            prior.number(step.item)
            prior.users[step.item].add("earlier 0")
    _move(old["weights"], prior.weights)
    return SavedPrior.of(prior).model_dump()


def _move(old: Table, weights: Weights) -> None:
    """Put each old weight in its new place. Features that had none start silent."""
    size = _FIRST_KEY + _KEY_WIDTH * len(weights.keys)
    values, squares = (
        np.array(old[part], float).reshape(2, _UNITS, size) for part in ("values", "squares")
    )
    values[:, REPEATING] -= values[:, COMMON]  # It stood alone, and is now a correction.
    weights.values[:, : layout.FIRST_HIDDEN] = weights.values[layout.OUTPUT] = 0
    crowd = FIRST_TRAIL + TRAIL_WIDTH * len(layout.SHORT_TRAILS | layout.LONG_TRAILS)
    slow_crowd = [crowd + TRAIL_WIDTH * kind + slow for kind in range(5) for slow in (2, 3)]
    for new, (short, long) in ((weights.values, values), (weights.squares, squares)):
        units = new[:, :_UNITS]
        units[SHORT_RECENCY:LONG_RECENCY] += short[:, _RECENCY].T
        units[LONG_RECENCY : layout.FIRST_SITUATION] += long[:, _RECENCY].T
        trails = np.hstack([short[:, _SHORT_TRAILS], long[:, _LONG_TRAILS]]).T
        units[FIRST_TRAIL : FIRST_TRAIL + len(trails)] += trails
        units[slow_crowd] += long[:, _CROWD].T
        for key, own in enumerate(long[:, _FIRST_KEY:].T.reshape(-1, _KEY_WIDTH, _UNITS)):
            first = layout.FIRST_KEY + layout.KEY_WIDTH * key
            units[first : first + _KEY_WIDTH] += own
    common, for_new = values[:, COMMON], weights.values[:, layout.NEW_ITEM]
    for_new[slow_crowd] = common[1, _CROWD_OF_NEW] - common[1, _CROWD]
    for_new[[SHORT_RECENCY, LONG_RECENCY]] = common[:, _IS_NEW]
