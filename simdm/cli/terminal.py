"""A real person in the agent's seat, in a terminal. Everything shown goes to stderr."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase as LETTERS
from time import monotonic
from typing import Any

import click
from rich import box
from rich.table import Table

from simdm.agents.protocol import Answer, Revision, Stop
from simdm.analysis.formatting import feedback_text
from simdm.cli import typed_answers
from simdm.cli.seating import printable, way_back
from simdm.cli.shared import print_rich
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, Sitting, View, role_in
from simdm.live.interview import InterviewView
from simdm.live.phone import known_as
from simdm.live.user import Move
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
    ask: Callable[[Any], Any] = (
        _ask_decision_maker if sitting.role == DECISION_MAKER else _ask_mobile_user
    )
    click.echo(f"Recording in {folder}. Ctrl+C pauses.", err=True)
    click.echo("Getting ready. The first start on a machine can take a minute...", err=True)
    for note in sitting.notes:
        click.echo(printable(note), err=True)
    view.warm_up()
    try:
        return sitting.hold(lambda: ask(view), view, review=True)
    except (KeyboardInterrupt, EOFError):
        click.echo(f"\nWhat you entered is saved. {way_back(folder)}", err=True)
        raise KeyboardInterrupt from None


def _ask_decision_maker(view: InterviewView) -> Answer | Revision | Stop | None:
    content = view.content()
    print_rich("", *_so_far(content))
    if not (question := content["question"]):
        return _last_revision(view)
    title = f"Question {question['number']}, in round {question['interaction']}"
    print_rich(f"{title} of {content['interactions']}", _options(content, question))
    others = ["Add ! if certain", "? if you cannot tell"] + ["r to revise"] * bool(view.answers)
    if question["settled"]:
        others.append("q to end the questions")
        print_rich("Your answers have settled the recommendation. More would add little.")
    began = monotonic()
    for _ in range(_TRIES):
        typed = input(f"{typed_answers.prompt(question)}\n({'; '.join(others)}): ").strip().upper()
        if typed == "Q" and question["settled"]:
            return Stop()
        if typed == "R" and view.answers:
            if revision := _revise(view):
                return revision
        elif said := _understood(view, question, typed.removesuffix("!")):
            feedback = view.feedback(question["number"], said)
            certain = typed.endswith("!") and feedback is not None
            return Answer(feedback, certain, round(monotonic() - began, 3))
    raise InputError(f"{_TRIES} replies in a row were no answer to the question.")


def _understood(view: InterviewView, question: Content, typed: str) -> Content | None:
    """The answer as the log spells it; or None, once the person has been told what is wrong."""
    try:
        said = typed_answers.parse(typed, question)
        view.feedback(question["number"], said)
    except InputError as error:
        print_rich(f"Not taken: {error}")
        return None
    return said


def _last_revision(view: InterviewView) -> Revision | None:
    with suppress(EOFError):  # A pipe of answers need not hold a line for this.
        while (
            view.answers and input("r revises an answer; Enter finishes: ").strip().upper() == "R"
        ):
            if revision := _revise(view):
                return revision
    return None


def _revise(view: InterviewView) -> Revision | None:
    content, answers = view.content(), {str(answer["number"]): answer for answer in view.answers}
    names = [objective["name"] for objective in content["objectives"]]
    for number, answer in answers.items():
        said = feedback_text(answer["said"], LETTERS, names)
        print_rich(printable(f"Question {number}: you said {said}"))
    if not (chosen := answers.get(input("Which question? A number, or Enter for none: ").strip())):
        return None
    print_rich(_options(content, chosen))
    now = _understood(view, chosen, input(f"{typed_answers.prompt(chosen)}, or ?: "))
    if not now or now == chosen["said"]:
        print_rich("The answer stays as it was.")
        return None
    return view.revision({chosen["number"]: now})


def _so_far(content: Content) -> list[str]:
    names = [printable(objective["name"]) for objective in content["objectives"]]
    belief = content["belief"] or {}
    lines = [f"Learned: {printable(rule)}" for rule in belief.get("rules", ())]
    if weights := belief.get("weights"):
        shares = (f"{name} {weight:.0%}" for name, weight in zip(names, weights, strict=True))
        lines.append(f"What seems to matter to you: {', '.join(shares)}")
    if (pick := content["recommendation"]) and content["answers"]:
        values = ", ".join(map(" = ".join, zip(names, pick["values"], strict=True)))
        label = f"{printable(pick['label'])}: " if pick["label"] else ""
        lines.append(f"Recommended so far: {label}{values}")
        lines += filter(None, [pick["caveat"]])
    return lines


def _options(content: Content, question: Content) -> Table:
    """A column per option, or with many a row each, so that the table fits a terminal."""
    heads = [
        printable(f"{o['name']} ({o['unit']})" if o["unit"] else o["name"])
        + f"\n{'higher' if o['maximize'] else 'lower'} is better"
        for o in content["objectives"]
    ]
    options = [
        [printable(f"{letter}  {card['label'] or ''}"), *map(_cell, card["values"], card["bars"])]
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


def _ask_mobile_user(view: View) -> str | Move | None:
    content = view.content()
    screen = {str(place): item for place, item in enumerate(content["sorter"]["screen"], 1)}
    shown = "   ".join(f"{place} {printable(item)}" for place, item in screen.items())
    print_rich("", shown or "No suggestions yet.")
    moves = {f"@{place}": Move(place) for place in content["places"]}
    if moves:
        print_rich(printable(f"Place: {content['place'] or 'none'}. To move: {', '.join(moves)}"))
    while True:
        typed = input("Open a suggestion by number or any item by name; Enter finishes: ").strip()
        if len(typed) <= MAX_ITEM_LENGTH and typed == printable(typed):
            return (
                moves.get(typed) or screen.get(typed) or known_as(typed, content["items"]) or None
            )
