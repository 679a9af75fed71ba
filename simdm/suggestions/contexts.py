"""The contexts in which a choice is made, from which trails of pheromone lead to items."""

from collections.abc import Sequence

Node = str | tuple[str, ...]
"""An item, which is also the context "just after it"; or a label and the items that it follows."""

MAX_TRAIL = 256
"""Edges out of one context. The weakest makes way for a new one."""


def after(recent: Sequence[str]) -> Node:
    """The context of having chosen these items, newest first."""
    return recent[0] if len(recent) == 1 else ("after", *recent)


def items_in(context: Node) -> tuple[str, ...]:
    return (context,) if isinstance(context, str) else context[1:]


def describe(context: Node) -> str:
    """A context in words, such as "after mail, maps"."""
    label, *recent = ("after", context) if isinstance(context, str) else context
    if label == "after" and not recent:
        return "any time"
    return f"{label} {', '.join(reversed(recent))}".strip()
