"""Time and memory of the readers, beside pandas doing the same job on the same file.

python benchmarks/readers.py [DATA_FOLDER] [--rows 1000000]
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from simdm.preferences.surveys import read_survey
from simdm.suggestions.readers import read_log
from simdm.tables import read_alternatives

Reader = Callable[[Path], object]
WRITTEN = "%m/%d/%y %I:%M:%S %p"


def pandas_log(path: Path) -> object:
    """Each user's times and items, oldest first. pandas is told the layout; simdm is not."""
    if path.suffix == ".jsonl":
        rows = pd.read_json(path, lines=True, dtype=False)
    else:
        rows = pd.read_csv(path, dtype={"user": str, "item": str}, keep_default_na=False)
    if not pd.api.types.is_numeric_dtype(rows.time):
        dates = pd.to_datetime(rows.time, format=WRITTEN if "/" in rows.time[0] else "ISO8601")
        rows["time"] = (dates - pd.Timestamp(0)).dt.total_seconds()
    users = rows.drop_duplicates().sort_values("time", kind="stable").groupby("user")
    return {user: (taps.time.tolist(), taps.item.tolist()) for user, taps in users}


def invent(folder: Path, rows: int) -> list[tuple[str, Path, Reader, Reader | None]]:
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {
            "user": [f"u{number}" for number in rng.integers(1000, size=rows)],
            "time": 1_700_000_000 + np.cumsum(rng.integers(1, 400_000_000 // rows, size=rows)),
            "item": [f"app{number}" for number in rng.zipf(1.5, size=rows) % 300],
        }
    )
    dates = pd.to_datetime(log.time, unit="s")
    log.to_csv(folder / "unix.csv", index=False)
    log.assign(time=dates).to_csv(folder / "iso.csv", index=False)
    log.assign(time=dates.dt.strftime(WRITTEN)).to_csv(folder / "written.csv", index=False)
    log.to_json(folder / "log.jsonl", orient="records", lines=True)
    entries = zip(log.time, log.item, strict=True)
    (folder / "history").write_text("".join(f": {t}:0;{item} -v\n" for t, item in entries))
    cars = pd.DataFrame(rng.random((min(rows // 10, 100_000), 5)), columns=list("abcde"))
    cars.to_csv(folder / "cars.csv", index_label="id")
    return [
        (f"{rows:,} taps, Unix times", folder / "unix.csv", read_log, pandas_log),
        (f"{rows:,} taps, ISO 8601", folder / "iso.csv", read_log, pandas_log),
        (f"{rows:,} taps, 3/13/24 1:05:10 PM", folder / "written.csv", read_log, pandas_log),
        (f"{rows:,} taps, JSON lines", folder / "log.jsonl", read_log, pandas_log),
        (f"{rows:,} zsh commands", folder / "history", read_log, None),
        (f"{len(cars):,} alternatives", folder / "cars.csv", read_alternatives, pd.read_csv),
    ]


def seconds(read: Reader, path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def peak_megabytes(read: Reader, path: Path) -> float:
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report(name: str, path: Path, ours: Reader, peer: Reader | None, memory: bool) -> None:
    theirs = f"{seconds(peer, path):.2f}" if peer else ""
    peak = f"{peak_megabytes(ours, path):.0f}" if memory else ""
    size = path.stat().st_size / 1e6
    print(f"| {name} | {size:.1f} | {seconds(ours, path):.2f} | {theirs} | {peak} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="real logs, and *_choices.csv surveys")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    print("| File | MB | simdm, s | pandas, s | simdm's peak, MB |\n|---|--:|--:|--:|--:|")
    for rows in (options.rows // 10, options.rows):
        with tempfile.TemporaryDirectory() as folder:
            for name, path, ours, peer in invent(Path(folder), rows):
                # Tracing memory is slow, so it is done for one log and the alternatives.
                report(name, path, ours, peer, memory=path.stem in ("unix", "cars"))
    for path in sorted(options.data.glob("*.csv")) if options.data else ():
        readers = (read_survey, None) if "choices" in path.name else (read_log, pandas_log)
        report(f"`{path.name}`", path, *readers, memory=True)


if __name__ == "__main__":
    main()
