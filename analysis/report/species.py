"""The species, or an expensive search's evaluations, moving over the front."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simdm.analysis.report.content import Card, counted
from simdm.analysis.report.digest import Digest, most_solutions
from simdm.analysis.report.drawing import BLUE, CHANGE, FAINT, GREEN, ORANGE, SKY, spaced, text
from simdm.analysis.report.spaces import Group, ObjectiveSpace
from simdm.arrays import Matrix
from simdm.log import Event

_FAR = 1.4
"""A moment that spans this many times the front gets axes of its own."""
_HUGE = 1e150
"""Past this a value is taken for a failure, as differences of such values overflow."""


def species_card(digest: Digest) -> Card | None:
    problem, moments = digest.latest["problem"], digest.series("population")
    if digest.count("evaluation") and not digest.latest["finished"]:
        moments = [*moments, {"generation": digest.count("evaluation")}]
    if not moments:
        return None
    expensive = digest.step == "evaluation"
    gather = _evaluations if expensive else _species
    frames = [_with_recommendation(gather(digest, m), m, len(problem["names"])) for m in moments]
    changes = set(digest.changes)
    views = [
        (_label(digest.step, moment["generation"], changes), space.draw(groups))
        for moment, groups, space in zip(moments, frames, _spaces(digest, frames), strict=True)
    ]
    if expensive:
        failed = counted(digest.failed_evaluations, "failed evaluation")
        caption = "The first evaluations are spread out; the model proposes the rest."
        caption += f" Not drawn: {failed}." if digest.failed_evaluations else ""
        return Card("evaluations", "Where the evaluations went", caption, views, slider=True)
    caption = "The primary species follows the answers, and the supportive one keeps the front."
    if not any(moment["supportive"] for moment in moments):
        caption = "One population follows the answers."
    if digest.alternatives:
        caption = "Each is a row of the table. Point at one for its name and values."
    return Card("species", "The search over the front", caption, views, slider=True)


def _label(step: str, number: int, changes: set[int]) -> str:
    return f"{step.capitalize()} {number:,}{', a change' if number in changes else ''}"


def _species(digest: Digest, moment: Event) -> list[Group]:
    groups = [
        Group("Alternatives" if digest.alternatives else "Supportive", FAINT, moment["supportive"])
    ]
    past = [b for b in digest.before_changes if b["drift"]["generation"] <= moment["generation"]]
    drifting = digest.count("drift") > len(digest.before_changes)
    if past and (earlier := past[0 if drifting else -1]["population"]):
        name = "Before the change" if digest.count("drift") == 1 else f"Before change {len(past)}"
        name = "Before any change" if drifting else name
        groups.append(Group(name, CHANGE, earlier["primary"], "diamond", 8))
        ends = [earlier["recommended"], moment["recommended"]]
        groups.insert(1, Group("Move", ORANGE, np.array(ends, float), path=True))
    groups.append(Group("Primary", BLUE, moment["primary"], size=10))
    return [*groups, *_reference_point(digest, moment["generation"])]


def _reference_point(digest: Digest, generation: int) -> list[Group]:
    """The last answer before this generation, if it was a reference point or ranges."""
    earlier = [answer for asked, answer in digest.answered if asked["generation"] < generation]
    if not earlier or len(earlier) == len(digest.answered) < digest.summary["questions"]:
        return []
    if ranges := earlier[-1].get("ranges"):
        return [Group("Middle of the ranges", GREEN, np.mean([ranges], axis=2), "x", 13, bold=True)]
    point = earlier[-1].get("reference_point")
    return [Group("Reference point", GREEN, np.array([point]), "x", 13, bold=True)] if point else []


def _evaluations(digest: Digest, moment: Event) -> list[Group]:
    initial, now = digest.latest["budget"]["initial"], moment["generation"]
    made = [e for e in digest.series("evaluation") if e["number"] <= now and not e["failed"]]
    made = list(spaced(made, most_solutions(len(digest.latest["problem"]["names"]))))
    halfway = (initial + digest.latest["budget"]["evaluations"]) / 2
    stages = (
        ("Initial", FAINT, 0, initial),
        ("Proposed early", SKY, initial, halfway),
        ("Proposed late", BLUE, halfway, np.inf),
    )
    return [
        Group(name, colour, np.array([e["objectives"] for e in made if after < e["number"] <= to]))
        for name, colour, after, to in stages
    ]


def _with_recommendation(groups: list[Group], moment: Event, objectives: int) -> list[Group]:
    """Also makes each group's points a matrix, and drops the groups that have none."""
    pick: Any = [moment["recommended"]] if "recommended" in moment else []
    groups = [*groups, Group("Recommended", ORANGE, pick, "circle-open", 20, bold=True)]
    groups = [group._replace(points=_matrix(group.points, objectives)) for group in groups]
    return [group for group in groups if len(group.points)]


def _matrix(rows: Any, objectives: int) -> Matrix:
    points = np.array(rows, float).reshape(len(rows), objectives)
    return points[(abs(points) < _HUGE).all(axis=1)]


def _spaces(digest: Digest, frames: Sequence[Sequence[Group]]) -> list[ObjectiveSpace]:
    """Axes that stand still, except while the search is so far off that the front is a speck."""
    problem = digest.latest["problem"]
    count, names = len(problem["names"]), {row: name for name, row in digest.alternatives}
    corners = _matrix([problem[key] for key in ("ideal", "nadir") if problem[key]], count)
    corners = np.vstack([corners, _matrix(list(names), count)])
    last = np.vstack([corners, *(group.points for group in frames[-1])])
    front = _ends(last if len(last) else np.zeros((1, count)))
    own = [_ends(np.vstack([front, *(group.points for group in groups)])) for groups in frames]
    near = [bool((np.ptp(ends, axis=0) <= _FAR * np.ptp(front, axis=0)).all()) for ends in own]
    common = _ends(np.vstack([ends for ends, is_near in zip(own, near, strict=True) if is_near]))
    maximize, labels = np.array(problem["maximize"], bool), _labels(problem)
    return [
        ObjectiveSpace(labels, *np.where(maximize, ends[::-1], ends), alternatives=names)
        for ends in (common if is_near else ends for ends, is_near in zip(own, near, strict=True))
    ]


def _ends(points: Matrix) -> Matrix:
    """The least and the most of each objective, which always differ."""
    low, high = points.min(axis=0), points.max(axis=0)
    same = high - low <= 1e-12 * abs(high) + 1 / _HUGE
    return np.array([low, np.where(same, high + 1 + abs(high) / 10, high)])


def _labels(problem: Event) -> list[list[str]]:
    names = problem["names"]
    units = problem["units"] or [""] * len(names)
    return [
        [text(name, 24), *[f"({text(unit, 16)})"] * bool(unit), *["maximised"] * bool(more)]
        for name, unit, more in zip(names, units, problem["maximize"], strict=True)
    ]
