"""What was asked, answered and recommended, as tables."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from simdm.analysis.formatting import feedback_text, objective_texts, unrounded, variable_texts
from simdm.analysis.report.content import Card, TextTable, first_of
from simdm.analysis.report.digest import Digest
from simdm.analysis.sentences import why_rejected
from simdm.log import Event
from simdm.preferences.feedback import read_feedback, spell

MOST_ROWS = 100
_IN_A_ROW = 4


def recommendation_cards(digest: Digest) -> Iterator[Card]:
    if not (pick := digest.latest["recommendation"]):
        return
    problem = digest.latest["problem"]
    texts = objective_texts(pick, problem["names"], problem["units"])
    table = TextTable(["Objective", "Value"], list(zip(problem["names"], texts, strict=True)), True)
    title = f"Recommended: {pick['label']}" if "label" in pick else "The recommendation"
    caption = f"At {digest.step} {pick['generation']:,}."
    if pick.get("rejected"):
        caption += " " + why_rejected(digest.summary.get("belief", {}))
    yield Card.of("recommendation", title, caption, table)
    if variables := variable_texts(pick):
        if not pick.get("design") and len(variables) > _IN_A_ROW:
            groups = (variables[n : n + _IN_A_ROW] for n in range(0, len(variables), _IN_A_ROW))
            variables = [
                (f"{group[0][0]} to {group[-1][0]}", "; ".join(value for _, value in group))
                for group in groups
            ]
        table = TextTable(["Variable", "Value"], variables[:MOST_ROWS], prose=True)
        caption = first_of(MOST_ROWS, len(variables), "rows")
        yield Card.of("variables", "Its variables", caption, table)


def alternatives_card(digest: Digest) -> Card | None:
    if not (alternatives := digest.alternatives):
        return None
    problem, shown = digest.latest["problem"], alternatives[:MOST_ROWS]
    units = problem["units"] or [""] * len(problem["names"])
    headings = [f"{n} ({u})" if u else n for n, u in zip(problem["names"], units, strict=True)]
    labels, rows = zip(*shown, strict=True)
    columns = map(unrounded, zip(*rows, strict=True), headings)
    table = TextTable(["Name", *headings], list(zip(labels, *columns, strict=True)))
    caption = first_of(MOST_ROWS, len(alternatives), "alternatives")
    return Card.of("alternatives", "The alternatives", caption, table)


def answers_card(digest: Digest) -> Card | None:
    if not digest.answered:
        return None
    problem, revised = digest.latest["problem"], digest.latest["revision"].get("choices", [])
    rows = []
    for number, (question, answer) in enumerate(digest.answered, 1):
        options = question.get("labels") or LETTERS
        said, now = (
            feedback_text(spell(read_feedback(one)), options, problem["names"])
            for one in (answer, revised[number - 1] if number <= len(revised) else answer)
        )
        said += "" if now == said else f"\nRevised to: {now}"
        rows.append([str(number), _shown(question, problem["names"]), said])
    caption = first_of(len(rows), digest.summary.get("questions", 0), "answers")
    if not digest.alternatives:
        caption = f"Options are given as {', '.join(problem['names'])}.{caption}"
    table = TextTable(["No.", "Shown", "Answer"], rows, prose=True)
    return Card.of("answers", "Questions and answers", caption, table, wide=True)


def _shown(question: Event, names: Sequence[str]) -> str:
    if labels := question.get("labels"):
        return "\n".join(f"• {label}" for label in labels)
    options: Any = (
        objective_texts({"objectives": row}, names, None, 4) for row in question["options"]
    )
    return "\n".join(
        f"{letter}: {'; '.join(row)}" for letter, row in zip(LETTERS, options, strict=False)
    )
