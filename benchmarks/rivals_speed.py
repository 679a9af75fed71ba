"""A run steered by reference points, timed beside DESDEO's interactive RVEA.

python benchmarks/rivals_speed.py PYTHON

PYTHON is the interpreter of an environment with DESDEO 2.8, which needs Python 3.12. Both make
48,000 evaluations of DTLZ2, with 12 variables and 3 objectives, after a run that is not timed.
"""

import subprocess
import sys
import time
from statistics import median

EVALUATIONS, REPEATS = 48_000, 5


def desdeo(seed, evaluations):
    """Its default RVEA with one reference point, and without the archive, which only slows it."""
    from desdeo.emo.options import algorithms, templates, termination
    from desdeo.problem.testproblems import dtlz2

    problem, options = dtlz2(12, 3), algorithms.rvea_options()
    point = {objective.symbol: 0.5 for objective in problem.objectives}
    options.preference = templates.ReferencePointOptions(preference=point)
    options.template.termination = termination.MaxEvaluationsTerminatorOptions(
        max_evaluations=evaluations
    )
    options.template.selection.parameter_adaptation_strategy = "FUNCTION_EVALUATION_BASED"
    options.template.use_archive, options.template.seed = False, seed
    templates.emo_constructor(options, problem)[0]()


def ours(seed, evaluations):
    """A whole default run: the search, eight reference points, the learner, regret and log."""
    import simdm

    scenario = {
        "problem": {"name": "dtlz2", "objectives": 3, "variables": 12},
        "search": {"generations": evaluations // 96},
        "interactions": {"feedback": "reference_point"},
        "decision_maker": {"hides_scale": True},
    }
    simdm.run(scenario, seed)


def seconds(run):
    run(0, EVALUATIONS // 10)
    times = []
    for seed in range(REPEATS):
        start = time.process_time()
        run(seed, EVALUATIONS)
        times.append(time.process_time() - start)
    return median(times)


if __name__ == "__main__":
    if sys.argv[1] == "--desdeo":
        print(seconds(desdeo))
    else:
        printed = subprocess.check_output([sys.argv[1], __file__, "--desdeo"], text=True)
        theirs, own = float(printed.split()[-1]), seconds(ours)
        print(f"DESDEO {theirs:.2f} s, simdm {own:.3f} s, ratio 1/{theirs / own:.0f}")
