import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from simdm.hvi import HVIDistribution
from simdm.hvi.boxes import Boxes
from simdm.search.bayes import acquisitions, ascent
from simdm.search.bayes.entropy import joint_entropy, truncated_variance
from simdm.search.bayes.gaussian_process import Fitter, GaussianProcess, negative_log_posterior

PARAMETERS = np.log([0.4, 0.7, 1.5, 1e-3])
FRONT, REF = np.array([[0.1, 0.8], [0.4, 0.4], [0.9, 0.1]]), np.ones(2)
MEAN, STD = np.array([[0.3, 0.5], [0.6, 0.6]]), np.array([[0.1, 0.2], [0.3, 0.1]])


def data(seed, count=15):
    points = np.random.default_rng(seed).random((count, 3))
    return points, np.sin(4 * points[:, 0]) + points[:, 1] ** 2


def drawn():
    return MEAN + STD * np.random.default_rng(0).standard_normal((200_000, *MEAN.shape))


def dominated(points):
    return (points[..., None, :] >= FRONT).all(axis=-1).any(axis=-1)


@given(st.integers(0, 1000))
def test_a_process_updated_point_by_point_predicts_as_scikit_learn_does(seed):
    (points, values), (new, _) = data(seed), data(seed + 1)
    process = GaussianProcess.posterior(points[:10], values[:10], PARAMETERS)
    process = process.given(points[10:], values[10:])
    peer = GaussianProcessRegressor(Matern(process.lengths, nu=2.5), alpha=1e-3, optimizer=None)
    mean, std = peer.fit(points, values - process.level).predict(new, return_std=True)
    expected = [mean + process.level, std * process.amplitude]
    np.testing.assert_allclose(np.squeeze(process.predict(new)[:2]), expected, atol=1e-8)


def test_each_view_sees_its_own_case_alone():
    process, cases, new = (
        GaussianProcess.posterior(*data(0), PARAMETERS),
        [data(1, 3), data(2, 4)],
        data(3)[0],
    )
    alone = [view.predict(new)[:2] for view in (process, *(process.given(*c) for c in cases))]
    together = process.supposing(cases).predict(new)[:2]
    np.testing.assert_allclose(together, np.concatenate(alone, axis=-1), atol=1e-10)


def test_the_gradient_of_the_log_posterior_matches_differences():
    arguments = (*data(0), np.zeros(3))
    expected = approx_fprime(PARAMETERS, lambda p: negative_log_posterior(p, *arguments)[0], 1e-6)
    assert negative_log_posterior(PARAMETERS, *arguments)[1] == pytest.approx(expected, abs=1e-4)


def test_a_fit_finds_the_noise_and_the_idle_variable():
    points, values = data(0, 80)
    process = Fitter(3).fit(points, values + np.random.default_rng(1).normal(0, 0.1, 80))
    assert process.amplitude * np.sqrt(process.noise) == pytest.approx(0.1, rel=0.25)
    assert process.lengths[2] > 3 * process.lengths[0]


@pytest.mark.parametrize("name", ["ehvi", "pohvi", "jes"])
def test_the_gradient_of_an_acquisition_matches_differences(name):
    points, values = data(0)
    processes = [
        GaussianProcess.posterior(points, v, PARAMETERS) for v in (values / 4, 0.5 - values / 4)
    ]
    acquisition = {
        "ehvi": acquisitions.Acquisition(processes, acquisitions.ehvi(FRONT, REF)),
        "pohvi": acquisitions.Acquisition(processes, acquisitions.pohvi(FRONT, REF, 0.1)),
        "jes": joint_entropy(processes, data(1, 40)[0], np.random.default_rng(0)),
    }[name]
    point = np.array([0.45, 0.1, 0.9])
    expected = approx_fprime(point, lambda p: ascent.scores_at(acquisition, p[None])[0], 1e-5)
    gradient = ascent.slopes_at(acquisition, point[None])[1][0]
    assert gradient == pytest.approx(expected, abs=0.02 * np.abs(expected).max())


def test_pohvi_ranks_by_the_probability_even_where_that_rounds_to_one():
    mean = np.linspace(-0.5, 1, 30)[:, None].repeat(2, axis=1)
    std = np.full_like(mean, 0.02)
    scores, law = (
        acquisitions.pohvi(FRONT, REF, 0.05)(mean, std),
        HVIDistribution(FRONT, REF, mean, std),
    )
    assert (np.diff(scores) < 0).all()
    assert scores[-10:] == pytest.approx(law.logsf(0.05)[-10:], abs=1e-3)


def test_poi_and_cost_improvement_match_sampling():
    improves = ~dominated(drawn() + 0.05) & (drawn() + 0.05 < REF).all(axis=-1)
    poi = acquisitions.poi(FRONT, REF, 0.05)(MEAN, STD)
    assert np.exp(poi) == pytest.approx(improves.mean(axis=0), abs=4e-3)
    fall = acquisitions.cost_improvement(FRONT, lambda f: f.sum(axis=1)[None])(MEAN, STD)
    expected = np.maximum(1 - drawn().sum(axis=-1) / 0.8, 0).mean(axis=0)
    assert np.exp(fall) == pytest.approx(expected, rel=0.3)


def test_truncated_variances_match_sampling():
    region, points = Boxes.under(FRONT, np.full(2, 1e9)).complement(), drawn()[:, 1]
    expected = points[dominated(points)].var(axis=0)
    assert truncated_variance(region, MEAN, STD)[1] == pytest.approx(expected, rel=0.02)
