"""Suggest the next shell command: python picker.py FOLDER [--why] [--forget NAME]

It first learns the commands that picker.bash has noted in FOLDER since the last call.
"""

import argparse
import fcntl
import sys
import time
from pathlib import Path

from simdm.errors import InputError
from simdm.suggestions import Sorter, load, sorter


def learn_from(journal: Path, commands: Sorter) -> None:
    for line in journal.read_text(errors="replace").splitlines():
        match line.split("\t", 2):
            case [seconds, name, directory] if seconds.isdecimal():
                commands.observe(name, int(seconds), {"directory": directory})


def up_to_date(folder: Path, forget: list[str]):
    state, journal, taken = (folder / name for name in ("sorter.json", "journal", "journal.taken"))
    commands = load(state) if state.exists() else sorter("trails", capacity=500, max_edges=5000)
    # Shells go on writing to a new journal. One left by an interrupted call is learned first.
    if journal.exists() and not taken.exists():
        journal.rename(taken)
    if taken.exists():
        learn_from(taken, commands)
    for name in forget:
        commands.forget(name)
    commands.save(state)
    taken.unlink(missing_ok=True)
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--why", action="store_true", help="give the chance and the main reason")
    parser.add_argument("--forget", action="append", default=[], metavar="NAME")
    options = parser.parse_args()

    options.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (options.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two shells may ask at once.
        try:
            commands = up_to_date(options.folder, options.forget)
        except InputError as error:
            sys.exit(str(error))
    for name, chance, reasons in commands.explain(5, time.time(), {"directory": str(Path.cwd())}):
        print(f"{name:12} {chance:4.0%}  {next(iter(reasons))}" if options.why else name)


if __name__ == "__main__":
    main()
