"""What a search is, and the searches there are."""

from typing import Any, Protocol, runtime_checkable

from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Family
from simdm.preferences.learner import Learner
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions


class Search(Protocol):
    """Looks for good solutions. The caller owns the loop, and evaluates.

    It is built with `space` (a `simdm.problems.Space`) and `rng`. Objectives are in the problem's
    own units and signs throughout. `offer` changes nothing.

    Its class may name a `default_learner`, and set `asks_afterwards` if by default the
    questions come once the search has ended.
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

    def steer(self, learner: Learner) -> None:
        """Follow what the learner now believes, on this search's scale. The built-in searches
        give it that scale here; in a run, it has always been given it already.
        """

    def status(self) -> dict[str, Any]:
        """Counts for the `generation` event, `evaluations` among them."""


@runtime_checkable
class Coevolving(Protocol):
    """A search in which only some solutions follow the decision maker."""

    def species(self) -> tuple[Solutions, Solutions]:
        """The feasible solutions that follow them, and those that hold the front."""


@runtime_checkable
class Narrowing(Protocol):
    """A search that gives up parts of the front for good."""

    def rule_out(self, options: Matrix, choice: int) -> None:
        """The decision maker is certain of this answer. `steer` comes next."""


@runtime_checkable
class Expensive(Protocol):
    """A search whose evaluations are logged one by one, and never made twice.

    Each finished evaluation counts as a generation, and `ask` takes how many points to propose.
    It has the numbers `evaluators`, `batch` and `initial`, and a `reference` point or None.
    """

    def duration(self, evaluator: int) -> float:
        """How long this evaluator's next evaluation takes on the simulated clock."""

    def withdraw(self, variables: Vector) -> None:
        """Stop expecting a result for this point."""


SEARCHES: Family[Search] = Family(
    "search",
    {
        "adaptive": "simdm.search.adaptive:Adaptive",
        "coevolution": "simdm.search.coevolution:Coevolution",
        "iemod": "simdm.search.coevolution:IEMOD",
        "bayes": "simdm.search.bayes:Bayes",
        "nsga2": "simdm.search.rivals:NSGA2",
        "rnsga2": "simdm.search.rivals:RNSGA2",
        "rvea": "simdm.search.rivals:RVEA",
        "nemo0": "simdm.search.rivals:NEMO0",
        "nemo2": "simdm.search.rivals:NEMO2",
        "pymoo": "simdm.search.rivals:PymooAlgorithm",
    },
    default="adaptive",
    methods=("ask", "tell", "offer", "steer", "status"),
    supplies=("space", "rng"),
    key="method",
)


def species_of(search: Search, offer: Solutions) -> tuple[Solutions, Solutions]:
    return search.species() if isinstance(search, Coevolving) else (offer, offer[:0])
