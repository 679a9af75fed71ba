"""The filter's numbers, against plain computations of the same model."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from simdm.preferences.norms import l_norms
from simdm.preferences.tracker import Tracker, kernels
from simdm.preferences.tracker.additive import absorb
from simdm.preferences.tracker.evidence import Hypotheses, OrderEvidence
from simdm.preferences.tracker.norm_filter import NOISES, NORMS, PRIOR_SPREAD
from simdm.preferences.tracker.panel import Panel
from simdm.preferences.tracker.sampling import ImportanceSample, StudentT, freedom


def chance_of(choice, weights, options, p, sharpness, slip, _aspiration_noise, misfit):
    sharpness = 2 ** np.round(-np.log2(1 / sharpness + misfit * pdist(options).mean()))
    costs = l_norms(weights, options, p) + kernels.LEAST_COST
    odds = (costs.min(axis=1, keepdims=True) / costs) ** sharpness
    meant = odds[:, choice] / odds.sum(axis=1)
    return (1 - slip) * meant + slip * (1 - meant) / (len(options) - 1)


@pytest.mark.parametrize("p", NORMS)
def test_likelihoods_are_logit_in_the_log_cost_with_slips(p):
    rng = np.random.default_rng(0)
    weights, options = rng.dirichlet(np.ones(4), 50), rng.random((3, 4))

    noises = np.array(list(NOISES), float)
    hypotheses = Hypotheses(weights.T.copy()[None], np.array([p]), noises, options)

    (found,) = OrderEvidence(options, 1, noises).likelihoods(hypotheses)

    assert found == pytest.approx(np.array([chance_of(1, weights, options, p, *n) for n in NOISES]))


@pytest.mark.parametrize("dimension", [1, 2, 9])
def test_the_density_is_students_but_for_a_constant(dimension):
    rng = np.random.default_rng(dimension)
    ratios = []
    for _ in range(2):
        root = np.tril(rng.random((dimension, dimension))) + np.eye(dimension)
        student = StudentT.of(rng.normal(size=(1, dimension)), (root @ root.T)[None])
        sample, degrees = ImportanceSample([student], 20), freedom(dimension)
        wanted = stats.multivariate_t(student.centre[0], root @ root.T * (1 - 2 / degrees), degrees)
        ratios += list(sample.densities[0][0] / wanted.pdf(sample.points[0].T))

    assert ratios == pytest.approx([ratios[0]] * 40)


@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_a_sample_integrates_each_of_its_components(dimension):
    wide = StudentT.isotropic(1, dimension, 1.0)
    narrow = StudentT.of(wide.centre + 0.5, wide.covariance / 100)
    sample = ImportanceSample([wide, narrow], 1024)

    masses = [density * sample.volumes for density in sample.densities]

    assert [mass.sum() for mass in masses] == pytest.approx([1, 1], abs=0.01)
    assert sample.fit(masses[1], narrow).centre == pytest.approx(narrow.centre, abs=0.01)


@pytest.mark.parametrize("objectives", [2, 3, 6])
def test_with_no_changes_the_belief_is_the_brute_force_posterior(objectives):
    rng, degrees = np.random.default_rng(objectives), freedom(objectives - 1)
    logs = rng.normal(size=(100_000, objectives)) * PRIOR_SPREAD
    weights = np.exp(logs * np.sqrt((degrees - 2) / rng.chisquare(degrees, (len(logs), 1))))
    weights /= weights.sum(axis=1, keepdims=True)
    mass = np.outer([chebyshev for chebyshev, _ in NOISES.values()], np.ones(len(weights)))
    tracker = Tracker(objectives, hazard=1e-9, norm=math.inf)
    for options in rng.random((10, 2, objectives)):
        choice = int((options * np.arange(1, objectives + 1)).max(axis=1).argmin())
        mass *= [chance_of(choice, weights, options, math.inf, *noise) for noise in NOISES]
        tracker.tell(options, choice)

    wanted = np.average(weights, axis=0, weights=mass.sum(axis=0))
    assert tracker.belief()["weights"] == pytest.approx(wanted, abs=0.02)


def test_the_gaussian_update_is_close_to_quadrature():
    slopes, pairs = np.linspace(-12, 12, 4001), np.array([[0.8], [0.5], [-0.3], [0.6]])
    mass = stats.norm(0.5, 1.5).pdf(slopes) / np.prod(1 + np.exp(-pairs * slopes), axis=0)
    wanted = np.average(slopes, weights=mass)
    mean, covariance = np.array([0.5]), np.array([[1.5**2]])

    absorb(mean, covariance, pairs, np.ones(4))

    assert mean[0] == pytest.approx(wanted, abs=0.05)
    assert covariance[0, 0] == pytest.approx(np.cov(slopes, aweights=mass, ddof=0), rel=0.05)


def test_a_question_sets_two_camps_against_each_other():
    # Solution 2 is the safest, but only a choice between 0 and 1 leaves no regret.
    costs = np.array([[1, 3, 1.2, 5], [3, 1, 1.2, 5]] * 20, dtype=float)

    assert Panel(costs, np.tile([1024, 0.0], (40, 1))).question(2, np.eye(4)).tolist() == [0, 1]
