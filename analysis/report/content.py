"""What a report says, apart from how it is shown. All text here is plain, except in figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Figure = dict[str, Any]
"""Plotly's `data` and `layout`, as plain values: building its objects would take seconds."""


class TextTable(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    prose: bool = False
    """Whether the cells are sentences, and not numbers."""


@dataclass(frozen=True)
class Card:
    name: str
    """Names the figure in Python and on disk."""
    title: str
    caption: str
    views: Sequence[tuple[str, Figure | TextTable]]
    """Labelled alternatives, of which one shows at a time."""
    menu: str = "View"
    """What the views differ in. Menus of one name move together."""
    slider: bool = False
    """Whether the views are moments in time, to be opened at the last."""
    wide: bool = False

    @classmethod
    def of(
        cls, name: str, title: str, caption: str, view: Figure | TextTable, **more: Any
    ) -> "Card":
        return cls(name, title, caption, [("", view)], **more)


@dataclass(frozen=True)
class Section:
    headline: str
    lede: str = ""
    facts: Sequence[tuple[str, str]] = ()
    """A few figures, each with what it measures."""
    cards: Sequence[Card] = ()


@dataclass(frozen=True)
class Report:
    subject: str
    sections: Sequence[Section]
    notes: Sequence[str] = field(default=())
    """What a reader should know first, such as that the run was interrupted."""

    def cards(self) -> Iterator[Card]:
        return (card for section in self.sections for card in section.cards)


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:,.1%}"


def tally(count: int, noun: str, plural: str = "") -> tuple[str, str]:
    return f"{count:,}", noun if count == 1 else plural or f"{noun}s"


def counted(count: int, noun: str) -> str:
    return " ".join(tally(count, noun))


def bracketed(value: float | None, interval: Sequence[float] | None, style: str) -> str:
    """A value and its interval, such as 0.52 [0.50, 0.54]."""
    if value is None:
        return ""
    ends = f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else ""
    return f"{value:{style}}{ends}"


def first_of(shown: int, total: int, things: str) -> str:
    """A sentence to end a caption with, if some things were left out."""
    return f" Only {shown:,} of the {total:,} {things} are shown." if total > shown else ""
