"""The order of a study's runs, so that those of one group judge by one scale.

Where runs would each find a scale of their own, the group's first run to succeed sets it. The
others wait for that one, so the result depends neither on the workers nor on interruptions.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from simdm.studies.folder import Record
from simdm.studies.plan import Cell, Plan, Task

Scale = dict[str, Any]
"""Settings that give the decision maker another run's scale."""


class Job(NamedTuple):
    task: Task
    scale: Scale


def batches(
    plan: Plan, pending: Sequence[Task], known: Mapping[Task, Record]
) -> Iterator[list[Job]]:
    """The results of each batch must be in `known` before the next is asked for."""
    groups, waiting = _groups_without_a_scale(plan), dict.fromkeys(pending)
    while waiting:
        scales = {group: _scale_among(tasks, known) for group, tasks in groups.items()}
        unset = (groups[group] for group, scale in scales.items() if scale is None)
        leaders = [task for tasks in unset for task in [t for t in tasks if t in waiting][:1]]
        jobs = []
        for task in leaders or list(waiting):
            del waiting[task]
            shared = scales.get(plan.group(task)) or {}
            # A run that is only made again for its log gets what it got before.
            jobs.append(Job(task, known.get(task, {}).get("given", shared)))
        yield jobs


def _groups_without_a_scale(plan: Plan) -> dict[tuple[str, ...], list[Task]]:
    """Each group's runs, those that are fittest to set the scale first."""
    cells = defaultdict(list)
    for (_, case), cell in plan.cells.items():
        if cell.yardstick:
            cells[case, cell.yardstick.problem].append(cell)
    wanting = {key for key, own in cells.items() if _would_disagree(own)}
    groups = defaultdict(list)
    for task in plan.tasks() if wanting else ():
        if (group := plan.group(task))[:2] in wanting:
            groups[group].append(task)
    return {
        group: sorted(
            tasks, key=lambda task: (_unfitness(plan.cell(task)), -_budget(plan.cell(task)))
        )
        for group, tasks in groups.items()
    }


def _would_disagree(cells: Sequence[Cell]) -> bool:
    sources = {cell.yardstick.source for cell in cells if cell.yardstick}
    return len(sources) > 1 or any(_unfitness(cell) == 1 for cell in cells)


def _unfitness(cell: Cell) -> int:
    """0 with a front. Without one, a scale is taken at the first question (1), or never (2)."""
    if cell.yardstick and cell.yardstick.front != "seen":
        return 0
    return 1 if cell.tables["interactions"]["count"] else 2


def _budget(cell: Cell) -> int:
    """The run that evaluates most sees most of the front."""
    return cell.tables["search"].get("evaluations") or 0


def _scale_among(tasks: Sequence[Task], known: Mapping[Task, Record]) -> Scale | None:
    for task in tasks:
        if (found := known.get(task, {}).get("yardstick")) is not None:
            return {
                f"decision_maker.{end}": found[end] for end in ("ideal", "nadir") if found.get(end)
            }
    return None
