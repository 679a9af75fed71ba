"""What a replay found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from simdm.simulation.runs import Run


@dataclass(frozen=True)
class Difference:
    """The first place at which a replay departs from the log."""

    seq: int
    event: str
    key: str
    recorded: Any
    replayed: Any

    def __str__(self) -> str:
        place = f"seq {self.seq} ({self.event}) differs"
        if self.key == "check":
            return f"{place}: it does not match its checksum, so it was altered."
        values = f"the log has {self.recorded!r:.200}, but the replay gives {self.replayed!r:.200}"
        return f"{place} in {self.key}: {values}."


@dataclass(frozen=True, kw_only=True)
class Replay(Run):
    """The replayed run, and how it compares with the recorded one."""

    recorded: Sequence[str]
    """What was taken from the log."""
    simulated: Sequence[str]
    """What was computed again."""
    confirmed: bool | None = None
    """Whether every event was the same; None for a "what if", or a log of another release."""
    events_confirmed: int = 0
    difference: Difference | None = None
    original: dict[str, Any] | None = field(default=None, repr=False)
    """For a "what if", the summary of the recorded run."""
    with_own_questions: dict[str, Any] | None = field(default=None, repr=False)
    """For another learner and an artificial decision maker, the summary of a run in which that
    learner asks its own questions."""

    def outcome(self) -> dict[str, Any]:
        """What `simdm replay --json` prints."""
        return {
            "confirmed": self.confirmed,
            "events_confirmed": self.events_confirmed,
            "difference": self.difference and asdict(self.difference),
            "recorded": self.recorded,
            "simulated": self.simulated,
            "notes": self.notes,
            "summary": self.summary,
            "original": self.original,
            "with_own_questions": self.with_own_questions,
        }
