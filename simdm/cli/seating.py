"""What the two commands that seat a real person share."""

from pathlib import Path
from shlex import quote
from unicodedata import category

import click

seat_option = click.option(
    "--seat",
    type=click.Choice(["decision_maker", "mobile_users"]),
    help="Whose seat the person takes, if the scenario has both; the other is simulated.",
)


def way_back(folder: Path) -> str:
    return f"To continue after a stop, give the same command with --out {quote(str(folder))}"


def printable(text: str) -> str:
    """Text from a user's file, without codes that a terminal would obey."""
    return "".join(" " if category(letter) in ("Cc", "Cs") else letter for letter in text)
