"""The speed and memory of `simdm service`: python benchmarks/service.py

It stores 10,000 users with 100 taps each, starts the service, and calls it from one connection.
A call from a shell is timed beside `zoxide query`, if that is installed.
"""

import argparse
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import numpy as np
import orjson
import psutil

from simdm.service.store import SorterStore
from simdm.suggestions import sorter

PICKER = Path(__file__).parents[1] / "examples/command_picker/picker"
START = 1.7e9


def item(rng: np.random.Generator) -> str:
    return f"item{int(41 ** rng.random())}"


def fill(folder: Path, users: int, taps: int) -> None:
    """Twenty different sorters, each stored under many names."""
    rng, snapshots = np.random.default_rng(0), []
    for _ in range(20):
        own = sorter()
        for now in START + rng.lognormal(3, 2, taps).cumsum():
            own.observe(item(rng), now, {"place": int(rng.integers(3))})
        snapshots.append(own.to_bytes())
    SorterStore(folder / "sorters.db").close()
    with closing(sqlite3.connect(folder / "sorters.db")) as database, database:
        rows = ((name, snapshots[n % 20]) for n, name in enumerate(["me", *map(str, range(users))]))
        database.executemany("INSERT INTO snapshots VALUES (?, ?)", rows)


def call(connection: socket.socket, path: str, fields: dict) -> float:
    """The milliseconds until the whole reply is back. An HTTP client would be the slower side."""
    body, start, reply = orjson.dumps(fields), time.perf_counter(), b""
    head = f"POST /{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    while not reply.endswith(b"}"):
        reply += connection.recv(65536)
    assert reply.startswith(b"HTTP/1.1 200"), reply
    return 1000 * (time.perf_counter() - start)


def load(folder: Path, server: psutil.Process, users: int, active: int, calls: int) -> None:
    print("| calls to idle users | calls a second | a second of the service's CPU ", end="")
    print("| active: median, p99 ms | idle: median, p99 ms | MB |\n" + "|---:" * 6 + "|")
    rng, connection = np.random.default_rng(1), socket.socket(socket.AF_UNIX)
    connection.connect(str(folder / "socket"))
    for share in (1, 0.1, 0):
        for user in range(active):
            call(connection, "suggest", {"user": str(user)})
        waits: dict[bool, list[float]] = {False: [], True: []}
        start, used = time.perf_counter(), sum(server.cpu_times()[:2])
        for _ in range(calls // 2):
            idle = rng.random() < share
            user = str(rng.integers(active, users) if idle else rng.integers(active))
            moment = {"user": user, "context": {"place": int(rng.integers(3))}}
            waits[idle].append(call(connection, "suggest", moment))
            waits[False].append(call(connection, "observe", moment | {"item": item(rng)}))
        spans = (time.perf_counter() - start, sum(server.cpu_times()[:2]) - used)
        cells = [f"{share:.0%}", *(f"{calls / span:,.0f}" for span in spans)]
        for own in waits.values():
            cells.append("{:.1f}, {:.1f}".format(*np.percentile(own, [50, 99])) if own else "")
        print("|", " | ".join([*cells, f"{server.memory_info().rss / 1e6:.0f}"]), "|", flush=True)


def from_a_shell(folder: Path) -> None:
    variables = os.environ | {"PICKER_FOLDER": str(folder), "_ZO_DATA_DIR": str(folder / "zoxide")}
    commands = {"picker": [PICKER, "it"]}
    if shutil.which("zoxide"):
        (places := folder / "places").mkdir()
        for number in range(40):
            (places / f"item{number}").mkdir()
        subprocess.run(["zoxide", "add", *places.iterdir()], env=variables, check=True)
        commands["zoxide query"] = ["zoxide", "query", "--list", "it"]
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(100):
        for name, command in commands.items():
            start, used = time.perf_counter(), sum(getrusage(RUSAGE_CHILDREN)[:2])
            assert subprocess.check_output(command, env=variables)
            times[name].append(
                (time.perf_counter() - start, sum(getrusage(RUSAGE_CHILDREN)[:2]) - used)
            )
    for name, own in times.items():
        wall, processor = 1000 * np.median(own, axis=0)
        print(f"{name}: median {wall:.1f} ms, of which {processor:.1f} ms are its own work")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"users": 10_000, "taps": 100, "active": 500, "calls": 10_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        fill(folder := Path(name), options.users, options.taps)
        program = [sys.executable, "-m", "simdm", "service", name]
        with psutil.Popen(program, stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()
                load(folder, server, options.users, options.active, options.calls)
                from_a_shell(folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
