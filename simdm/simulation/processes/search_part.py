"""Starting the processes of a scenario's search part."""

from collections.abc import Iterable

from simdm.agents.protocol import DecisionMaker
from simdm.log import Event
from simdm.scenarios.search_part import SearchPart
from simdm.simulation.clock import Clock
from simdm.simulation.processes.generations import Progress, evolve
from simdm.simulation.processes.interview import Interview, Script


def start_search(
    clock: Clock,
    part: SearchPart,
    seed: int,
    decision_maker: DecisionMaker,
    script: Script,
    evaluations: Iterable[Event],
) -> None:
    """`evaluations` are those of an earlier log, which an expensive search need not repeat."""
    problem, search, learner = part.visible_problem, part.new_search(seed), part.new_learner(seed)
    scale = part.search_space.scale
    clock.log.source("search").emit(
        "problem",
        names=problem.objective_names(),
        units=problem.units,
        maximize=problem.space.maximize.tolist(),
        ideal=scale and scale.ideal,
        nadir=scale and scale.nadir,
        notes=problem.notes,
    )
    progress = Progress(clock, search, learner)
    if part.expensive:
        from simdm.simulation.processes.evaluations import work_off

        clock.process(work_off(clock, problem, search, progress, evaluations))
    else:
        clock.process(evolve(clock, problem, search, progress))
    interview = Interview(
        clock, part.interactions, problem, search, learner, decision_maker, progress, script
    )
    clock.process(interview.interact())
    clock.process(interview.watch())
