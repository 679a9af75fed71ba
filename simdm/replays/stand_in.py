"""A "what if" on a real person: an artificial decision maker is fitted to their answers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from simdm.errors import InputError
from simdm.replays.foretelling import Person
from simdm.runs import perform
from simdm.scenarios.reading import Document
from simdm.streams import stream

LABEL = "A stand-in fitted to the answers was simulated. The person did not take part."


@dataclass(frozen=True)
class WhatIf:
    """A scenario whose objectives stand for a survey's attributes, in their order."""

    base: Document
    overrides: Mapping[str, Any]
    interactions: int

    @classmethod
    def checked(cls, source: str, overrides: Mapping[str, Any], attributes: int) -> "WhatIf":
        base = Document({"problem": {}, "learner": {"kind": "tracker"}}, source)
        part = base.overridden(overrides).scenario().search
        assert part is not None
        if (objectives := part.whole_problem.objectives) != attributes:
            overrides = {"problem.objectives": attributes, **overrides}
            with suppress(InputError):  # Some problems have a fixed number.
                base.overridden(overrides).scenario()
                objectives = overrides["problem.objectives"]
        if objectives != attributes:
            raise InputError(
                f"{source}: a stand-in has a weight for each of the {attributes} attributes, but "
                f"the problem has {objectives} objectives. Name one that has {attributes}."
            )
        return cls(base, overrides, part.interactions.count)

    def run(
        self,
        person: Person,
        changes: Sequence[int],
        tracker_settings: Mapping[str, Any],
        seed: int,
        out: Path | None,
    ) -> dict[str, Any]:
        traits = self._traits(person, changes, tracker_settings, seed)
        fitted = self.base.overridden({"decision_maker": traits}).overridden(self.overrides)
        run = perform(fitted.scenario(), seed, out)
        return {
            "label": LABEL,
            "person": person.name,
            "decision_maker": run.scenario["decision_maker"],
            "summary": run.summary,
        }

    def _traits(
        self, person: Person, changes: Sequence[int], settings: Mapping[str, Any], seed: int
    ) -> dict[str, Any]:
        """One draw from the tracker's belief for each spell between changes of mind.

        The stand-in changes, silently, as far through the interactions as the person did through
        the survey. The longest spell gives its norm and noise.
        """
        rng, count = stream(seed, "stand_in"), len(person.answers)
        weights, drawn = {}, []
        for start, end in pairwise([1, *changes, count + 1]):
            tracker = person.tracker(settings)
            for answer in person.answers[start - 1 : end - 1]:
                tracker.tell(answer.options, answer.choice)
            drawn.append((end - start, draw := tracker.draw(rng)))
            weights[1 + (start - 1) * self.interactions // count] = draw["weights"]
        typical, first = max(drawn, key=lambda spell: spell[0])[1], weights.pop(1)
        drift = {"kind": "threshold", "at": list(weights), "to": list(weights.values())}
        return {
            "weights": first,
            "revises": False,
            "noise": min(typical["noise"], 100.0),
            "error_rate": typical["error_rate"],
            "value": {"kind": "norm", "norm": typical["norm"]},
            "drift": drift if weights else {"kind": "none"},
        }
