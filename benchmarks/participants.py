"""How long participants wait for their next turn when many share one `simdm serve`.

    python benchmarks/participants.py [--participants 50]

Every log is then compared with what its participant sent, and replayed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np

import simdm

TAPS = 20
THINKING = {"drift": (2, 8), "suggestions": (0.5, 2)}


@dataclass
class Participant:
    """A scripted person with tastes of their own, who speaks to the server as the page does."""

    link: str
    thinking: tuple[float, float]
    rng: random.Random
    sent: list = field(default_factory=list)
    waits: list[float] = field(default_factory=list)

    def take_part(self) -> None:
        weights = np.array([self.rng.random() for _ in range(3)])
        state = self.request("state")
        while state["status"] == "waiting":
            time.sleep(self.rng.uniform(*self.thinking))
            kind, message = self.decide(state["content"], weights)
            began = time.perf_counter()
            state = self.request(kind, message)
            self.waits.append(time.perf_counter() - began)

    def decide(self, content: dict, weights: np.ndarray) -> tuple[str, dict]:
        if question := content.get("question"):
            bars = np.array([option["bars"] for option in question["options"]])
            self.sent.append(int(((1 - bars) * weights).max(axis=1).argmin()))
            return "answer", {
                "number": question["number"],
                "said": {"choice": self.sent[-1]},
                "response_time": 1.0,
            }
        if "question" in content or len(self.sent) == TAPS:
            return "finish", {}
        self.sent.append(self.rng.choice(content["items"][:10]))
        return "tap", {"item": self.sent[-1]}

    def request(self, path: str, message: dict | None = None) -> dict:
        """The state, once the server has stopped working."""
        body = None if message is None else json.dumps(message).encode()
        request = Request(self.link + path, body, {"content-type": "application/json"})
        while (state := json.load(urlopen(request)))["status"] == "working":
            request = Request(self.link + "state")
        return state

    def is_recorded_in(self, folder: Path) -> bool:
        events = simdm.load(folder).events.named("answer", "selection")
        logged = [event.get("item", event.get("choice")) for event in events]
        replay = simdm.replay(folder)
        return logged == self.sent and replay.finished and replay.confirmed


def measure(scenario: str, count: int, thinking: tuple[float, float], folder: Path) -> str:
    """One more participant goes first and alone, so that the server has loaded its kernels."""
    options = ["--port", "0", "--out", str(folder), "--participants", str(count + 1)]
    command = [sys.executable, "-m", "simdm", "serve", scenario, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            links = dict(server.stdout.readline().decode().split() for _ in range(count + 1))
            Participant(links.pop("p001"), (0, 0), random.Random(0)).take_part()
            people = {n: Participant(link, thinking, random.Random(n)) for n, link in links.items()}
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(Participant.take_part, people.values()))
        finally:
            server.terminate()
    correct = sum(person.is_recorded_in(folder / name) for name, person in people.items())
    waits = [1000 * wait for person in people.values() for wait in person.waits]
    figures = " | ".join(f"{wait:,.0f}" for wait in np.percentile(waits, [50, 95, 100]))
    pause = "{} to {} s".format(*thinking) if thinking[1] else "none"
    return f"| `{scenario}` | {count} | {pause} | {figures} | {correct} of {count} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=50)
    many = parser.parse_args().participants
    print("| Scenario | At once | Thinking | Median wait, ms | 95% | Longest | Correct logs |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for scenario, thinking in THINKING.items():
        for count, pause in ((1, (0, 0)), (many, thinking), (many, (0, 0))):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(scenario, count, pause, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
