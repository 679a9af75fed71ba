"""What a search is, and the searches there are."""

from typing import Any, Protocol

from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Choice, Family
from simdm.preferences.learner import Learner
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions


class Search(Protocol):
    """Looks for good solutions. The caller owns the loop, and evaluates.

    It is built with `space` (a `simdm.problems.Space`) and `rng`. Objectives are in the problem's
    own units and signs throughout. `offer` and `species` change nothing.
    """

    generations: int
    """How many rounds of ask and tell a run has. Questions are scheduled by them."""
    generation_seconds: float
    """How long a round takes on the simulated clock."""
    scale: Scale
    """The ideal and nadir, known or estimated. A new estimate is a new object."""

    def ask(self) -> Matrix:
        """The variables to evaluate next, a row per solution."""

    def tell(self, variables: Matrix, objectives: Matrix, violations: Vector) -> None:
        """Take what `Problem.measure` found. A row with NaN or infinity has failed."""

    def offer(self) -> Solutions:
        """The distinct, feasible, non-dominated solutions, for questions and recommendations."""

    def species(self) -> tuple[Solutions, Solutions]:
        """The feasible solutions that follow the decision maker, and those that hold the front."""

    def rule_out(self, options: Matrix, choice: int) -> None:
        """The decision maker is certain of this answer. `steer` comes next."""

    def steer(self, learner: Learner) -> None:
        """Follow what the learner now believes. It reads objectives on this search's scale."""

    def status(self) -> dict[str, Any]:
        """Counts for the `generation` event, `evaluations` among them."""


SEARCHES: Family[Search] = Family(
    "search",
    {
        "coevolution": "simdm.search.coevolution:Coevolution",
        "iemod": "simdm.search.coevolution:IEMOD",
        "bayes": "simdm.search.bayes:Bayes",
    },
    default="coevolution",
    methods=("ask", "tell", "offer", "species", "rule_out", "steer", "status"),
    supplies=("space", "rng"),
    key="method",
)


def is_expensive(search: Choice[Search]) -> bool:
    """A search with `evaluators` has each evaluation logged, and none made twice."""
    return "evaluators" in search.table
