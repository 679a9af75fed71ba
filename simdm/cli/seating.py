"""What the two commands that seat a real person share."""

from pathlib import Path
from shlex import quote
from typing import Any
from unicodedata import category

import click

seat_option = click.option(
    "--seat",
    type=click.Choice(["decision_maker", "mobile_users"]),
    help="Whose seat the person takes, if the scenario has both; the other is simulated.",
)


def problem_settings(dialect: dict[str, Any]) -> dict[str, Any]:
    """--sheet, --decimal and the like, as settings of the scenario's table."""
    return {f"problem.{key}": value for key, value in dialect.items()}


def way_back(folder: Path) -> str:
    return f"To continue after a stop, give the same command with --out {quote(str(folder))}"


def printable(text: str) -> str:
    """Text from a user's file, without codes that a terminal would obey."""
    return "".join(" " if category(letter) in ("Cc", "Cs") else letter for letter in text)
