"""A user's own variation operator."""

from typing import Any, Protocol

from simdm.arrays import Indices, Matrix
from simdm.configuration.imports import blamed
from simdm.configuration.parts import Family
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.problems.space import Space


class Operator(Protocol):
    """Makes offspring in place of the usual operators. It is built with `space` and `rng`."""

    def vary(self, first: Any, second: Any) -> Any:
        """A child of each pair of parents.

        Parents and children are as the problem's function takes them: a row per solution, or with
        named variables a dict of such arrays.
        """


OPERATORS: Family[Operator] = Family(
    "variation operator", {}, default="", methods=("vary",), supplies=("space", "rng")
)


def offspring_of(operator: Operator, space: Space, parents: Matrix, matings: Indices) -> Matrix:
    name, pair = type(operator).__name__, (parents[matings[:, 0]], parents[matings[:, 1]])
    with blamed(name), explained(name):
        made = operator.vary(*(map(space.decode, pair) if space.named else pair))
        children = space.checked(space.encode(made) if space.named else made)
        if len(children) != len(matings):
            raise InputError(f"gave {len(children)} children for {len(matings)} pairs of parents.")
    return children
