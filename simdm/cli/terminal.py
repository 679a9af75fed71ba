"""A real person in the agent's seat, in a terminal. Everything shown goes to stderr."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase as LETTERS
from time import monotonic
from typing import Any

import click
from rich import box
from rich.table import Table

from simdm.agents.protocol import Answer, Revision
from simdm.cli.seating import way_back
from simdm.cli.shared import print_rich
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, Sitting, role_in
from simdm.scenarios.scenario import Scenario
from simdm.simulation.runs import Run
from simdm.suggestions.arguments import MAX_ITEM_LENGTH

_BAR = 10
_TRIES = 50  # so that a pipe of wrong replies ends

Content = Mapping[str, Any]


def sit(scenario: Scenario, seed: int, folder: Path, seat: str | None) -> Run:
    """Hold a session in the folder, or continue the one that is there."""
    sitting = Sitting(scenario, seed, folder, role_in(scenario, seat))
    view = sitting.new_view()
    ask = _ask_decision_maker if sitting.role == DECISION_MAKER else _ask_mobile_user
    click.echo(f"Recording in {folder}. Ctrl+C pauses. Getting ready...", err=True)
    try:
        return sitting.hold(lambda: ask(view.content()), view)
    except (KeyboardInterrupt, EOFError):
        click.echo(f"\nWhat you entered is saved. {way_back(folder)}", err=True)
        raise KeyboardInterrupt from None


def _ask_decision_maker(content: Content) -> Answer | Revision:
    question, answers = content["question"], content["answers"]
    print_rich("", *_so_far(content))
    title = f"Question {question['number']}, in round {question['interaction']}"
    print_rich(f"{title} of {content['interactions']}", _options(content, question))
    revise = ", or r to revise an answer" if answers else ""
    prompt = f"Which do you prefer? {_letters(question)}; A! if certain; ? if you cannot tell"
    began, choices = monotonic(), _choices(question)
    for _ in range(_TRIES):
        typed = input(f"{prompt}{revise}: ").strip().upper()
        if (key := typed.removesuffix("!").strip()) in choices:
            certain = typed.endswith("!") and choices[key] is not None
            return Answer(choices[key], certain, round(monotonic() - began, 3))
        if typed == "R" and answers and (revision := _revise(content)):
            return revision
    raise InputError(f"{_TRIES} replies in a row were none of {', '.join(choices)}.")


def _revise(content: Content) -> Revision | None:
    answers = {str(answer["number"]): answer for answer in content["answers"]}
    for number, answer in answers.items():
        print_rich(f"Question {number}: you said {_key(answer['choice'])}")
    if not (answer := answers.get(input("Which question? A number, or Enter for none: ").strip())):
        return None
    print_rich(_options(content, answer))
    typed = input(f"Which do you prefer now? {_letters(answer)}, or ?: ").strip().upper()
    choice = _choices(answer).get(typed, answer["choice"])
    if choice == answer["choice"]:
        print_rich("The answer stays as it was.")
        return None
    return Revision([choice if one is answer else one["choice"] for one in answers.values()])


def _so_far(content: Content) -> list[str]:
    names = [_printable(objective["name"]) for objective in content["objectives"]]
    belief = content["belief"] or {}
    lines = [f"Learned: {_printable(rule)}" for rule in belief.get("rules", ())]
    if weights := belief.get("weights"):
        shares = (f"{name} {weight:.0%}" for name, weight in zip(names, weights, strict=True))
        lines.append(f"What seems to matter to you: {', '.join(shares)}")
    if (pick := content["recommendation"]) and content["answers"]:
        values = ", ".join(map(" = ".join, zip(names, pick["values"], strict=True)))
        label = f"{_printable(pick['label'])}: " if pick["label"] else ""
        lines.append(f"Recommended so far: {label}{values}")
    return lines


def _options(content: Content, question: Content) -> Table:
    """A column per option, or with many a row each, so that the table fits a terminal."""
    heads = [
        _printable(f"{o['name']} ({o['unit']})" if o["unit"] else o["name"])
        + f"\n{'higher' if o['maximize'] else 'lower'} is better"
        for o in content["objectives"]
    ]
    options = [
        [_printable(f"{letter}  {card['label'] or ''}"), *map(_cell, card["values"], card["bars"])]
        for letter, card in zip(LETTERS, question["options"], strict=False)
    ]
    rows: list[Sequence[str]] = [["", *heads], *options]
    head, *body = rows if len(options) > len(heads) else zip(*rows, strict=True)
    table = Table(*head, box=box.SIMPLE_HEAD, caption="A longer bar is better.")
    for column in table.columns:
        column.overflow = "fold"
    for row in body:
        table.add_row(*row)
    return table


def _cell(value: str, bar: float) -> str:
    return f"{value}\n{'━' * round(bar * _BAR):·<{_BAR}}"


def _choices(question: Content) -> dict[str, int | None]:
    return {_key(choice): choice for choice in (*range(len(question["options"])), None)}


def _key(choice: int | None) -> str:
    return "?" if choice is None else LETTERS[choice]


def _letters(question: Content) -> str:
    return ", ".join(LETTERS[: len(question["options"])])


def _ask_mobile_user(content: Content) -> str | None:
    screen = {str(place): item for place, item in enumerate(content["sorter"]["screen"], 1)}
    shown = "   ".join(f"{place} {_printable(item)}" for place, item in screen.items())
    print_rich("", shown or "No suggestions yet.")
    while True:
        typed = input("Open a suggestion by number or any item by name; Enter finishes: ").strip()
        if len(typed) <= MAX_ITEM_LENGTH and typed.isprintable():
            return screen.get(typed, typed) or None


def _printable(text: str) -> str:
    """A name from a user's file, without codes that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
