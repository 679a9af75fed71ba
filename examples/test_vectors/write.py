"""Write vectors.json: calls, and what each built-in sorter answers to them."""

import json
from pathlib import Path

import numpy as np

from simdm.suggestions import SORTERS, sorter

FILE = Path(__file__).with_name("vectors.json")
ITEMS = ["Mail", "Maps", "Camera", "Gmail", "Café", "Notes"]


def calls() -> list[dict]:
    rng, time, made = np.random.default_rng(0), 1_700_000_000, []
    for tap in range(60):
        time += int(rng.lognormal(4, 2))
        item = ITEMS[int(len(ITEMS) * rng.random() ** 2)]
        setting = {"time": time, "context": {"place": ["home", "work"][tap // 10 % 2]}}
        setting |= {"query": item[:2].lower()} if tap % 4 == 3 else {}
        if tap % 5 == 4:
            made.append({"call": "explain", "count": 4, **setting})
        made.append({"call": "observe", "item": item, **setting})
        made += [{"call": "forget", "item": "Camera"}] if tap == 50 else []
    return made


def screens(kind: str, calls: list[dict]) -> list[dict[str, float]]:
    """For each `explain`, the items in order with their scores."""
    under_test, found = sorter(kind), []
    for call in calls:
        arguments = {key: value for key, value in call.items() if key != "call"}
        reply = getattr(under_test, call["call"])(**arguments)
        if call["call"] == "explain":
            found.append({why.item: float(f"{why.score:.6g}") for why in reply})
    return found


if __name__ == "__main__":
    made = calls()
    expected = {kind: screens(kind, made) for kind in SORTERS.members if kind != "ant"}
    FILE.write_text(json.dumps({"calls": made, "screens": expected}).replace("}, ", "},\n") + "\n")
