"""Offspring, by the operators that suit each kind of variable."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from simdm.arrays import Indices, Matrix
from simdm.problems.space import Space
from simdm.search.variation import discrete
from simdm.search.variation.numbers import Mix, Numbers
from simdm.search.variation.own import OPERATORS, Operator, offspring_of

__all__ = ["OPERATORS", "Mix", "Operator", "Variation"]

Vary = Callable[[Matrix, Indices, float, np.random.Generator], Matrix]
"""From parents, matings and the chance of a mutation to children, in some of the columns."""


class Variation:
    """Makes a child for each row of `matings`, which names three parents, the main one first."""

    def __init__(
        self, space: Space, rng: np.random.Generator, mix: Mix, own: Operator | None = None
    ) -> None:
        self._space, self._rng, self._own = space, rng, own
        self._groups = [group for group in _groups(space, mix) if len(group[0])]

    def __call__(self, parents: Matrix, matings: Indices) -> Matrix:
        if self._own is not None:
            return offspring_of(self._own, self._space, parents, matings)
        if len(self._groups) == 1:
            return self._groups[0][1](parents, matings, 1.0, self._rng)
        children = np.empty((len(matings), parents.shape[1]))
        for columns, vary in self._groups:
            # The groups share one mutation, or a child would rarely keep what is good.
            own_columns, mutation = parents.take(columns, axis=1), 1 / len(self._groups)
            children[:, columns] = vary(own_columns, matings, mutation, self._rng)
        return children


def _groups(space: Space, mix: Mix) -> Iterator[tuple[Indices, Vary]]:
    columns = np.arange(len(space.lower))
    kinds = np.where(space.integer & (space.lower == 0) & (space.upper == 1), "bit", "number")
    for variable in space.named:
        if variable.kind == "permutation":
            kinds[variable.columns] = "order"
            yield columns[variable.columns], discrete.vary_order
        elif variable.kind == "choice":
            kinds[variable.columns] = "choice"
    numbers, bits, choices = (columns[kinds == kind] for kind in ("number", "bit", "choice"))
    yield numbers, Numbers(space.lower[numbers], space.upper[numbers], space.integer[numbers], mix)
    yield bits, discrete.vary_bits
    yield choices, partial(discrete.vary_choices, space.upper[choices] + 1)
