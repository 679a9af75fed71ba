"""Which rule bases the answers leave plausible: a particle filter with moves and change points."""

from collections import deque

import numpy as np

from simdm.arrays import Indices, Vector
from simdm.preferences.rules import kernels
from simdm.preferences.rules.kernels import Singles
from simdm.preferences.rules.population import Population, random_genes
from simdm.preferences.ties import spaced_draws

MUTATIONS = 4
"""How many genes one move changes."""
MOVES = (4, 40)
WORK = 480
"""Moves times answers weighed, which bounds the cost of an update."""


class Posterior:
    """Resample-move (Gilks and Berzuini, 2001) over rule bases.

    Half of the population follows the answers. The other half is a fixed sample of the prior, to
    which some weight flows before each question, in case the decision maker has changed. So old
    answers fade as fast as new ones contradict them.
    """

    def __init__(
        self, objectives: int, size: int, hazard: float, memory: int, rng: np.random.Generator
    ) -> None:
        self._objectives, self._size, self._hazard, self._rng = objectives, size, hazard, rng
        self._newcomers = random_genes(objectives, size, rng)
        self._shown: deque[Singles] = deque(maxlen=memory)
        self._history: deque[tuple[float, float, float]] = deque(maxlen=memory)
        self._follow(random_genes(objectives, size, rng))
        self._weights[:] = 0.5 / size

    def learn(self, options: Singles, choice: int, gap: int) -> None:
        """`gap` is the number of chances to change that there were since the last answer."""
        weights, renewal = self._ahead(gap)
        shown = options[_chosen_first(len(options))[choice]]
        values = self._population.values(shown)
        weights *= self._population.chances(values, np.array([0, len(shown)]))[0]
        forecast = weights.sum()
        self._weights = weights / forecast
        self._shown.append(shown)
        self._history.append((gap, renewal, forecast))
        effective_size = 1 / np.square(self._weights).sum()
        if effective_size < self._size / 2:
            self._follow(self._moved(self.sample(self._size).genes))

    def predict(self, options: Singles, gap: int) -> Vector:
        orders = _chosen_first(len(options))
        values = self._population.values(options)[orders.ravel()]
        chances = self._population.chances(values, len(options) * np.arange(len(options) + 1))
        forecasts = (chances / chances.sum(axis=0) * self._ahead(gap)[0]).sum(axis=1)
        return forecasts / forecasts.sum()

    def sample(self, count: int, gap: int = 0) -> Population:
        """Equally plausible rule bases, taken at even steps so as to draw no random numbers."""
        picks = spaced_draws(self._ahead(gap)[0], count)
        return self._express(self._population.genes.take(picks, axis=1))

    def _ahead(self, gap: int) -> tuple[Vector, float]:
        """The weights after these chances to change, and how much has flowed to newcomers."""
        lost = self._weights * np.minimum(gap * self._population.hazards, 1)
        weights, renewal = self._weights - lost, float(lost.sum())
        weights[self._size :] += renewal / self._size
        return weights, renewal

    def _follow(self, genes: Singles) -> None:
        self._population = self._express(np.hstack([genes, self._newcomers]))
        self._weights = np.repeat([1 / self._size, 0], self._size)

    def _moved(self, genes: Singles) -> Singles:
        """Metropolis steps, which part the copies that resampling made."""
        points, history = np.concatenate(self._shown), np.array(self._history, dtype=float)
        starts = np.cumsum([0, *map(len, self._shown)])

        def evidence(candidates: Singles) -> Vector:
            population = self._express(candidates)
            chances = population.chances(population.values(points), starts)
            return kernels.evidence(chances, history, population.hazards)

        held = evidence(genes)
        for _ in range(np.clip(WORK // len(history), *MOVES)):
            mutants = self._mutated(genes)
            offered = evidence(mutants)
            accepted = self._rng.random(self._size) * held < offered
            genes, held = np.where(accepted, mutants, genes), np.where(accepted, offered, held)
        return genes

    def _mutated(self, genes: Singles) -> Singles:
        rng, shape, mutants = self._rng, (MUTATIONS, self._size), genes.copy()
        places = rng.integers(len(genes), size=shape), np.arange(self._size)
        steps = (2 * rng.random(shape, np.float32) - 1) * rng.random(self._size, np.float32)
        mutants[places] = 1 - abs(1 - abs(genes[places] + steps))  # Reflected at 0 and at 1.
        return mutants

    def _express(self, genes: Singles) -> Population:
        return Population(self._objectives, genes, self._hazard)


def _chosen_first(options: int) -> Indices:
    """Row i orders the options so that option i leads."""
    return np.add.outer(np.arange(options), np.arange(options)) % options
