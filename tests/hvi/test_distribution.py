import json
from pathlib import Path

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import log_ndtr, logsumexp, ndtr

from simdm.errors import InputError
from simdm.hvi import HVIDistribution, boxes

STORED = json.loads(Path(__file__).with_name("cases.json").read_text())
FRONT = np.array([[0.1, 0.9], [0.25, 0.6], [0.45, 0.4], [0.7, 0.2], [0.9, 0.1]])
REF = np.array([1.1, 1.1])
seeds = st.integers(0, 10**6)


def cases(key):
    return pytest.mark.parametrize("case", STORED[key], ids=lambda case: case["name"])


def of(case):
    return HVIDistribution(*(case[key] for key in ("front", "ref", "mean", "std", "corr")))


def improvement(front, ref, point):
    with_it = moocore.hypervolume(np.vstack([front, point]), ref=ref)
    return with_it - moocore.hypervolume(front, ref=ref)


@cases("cases")
def test_two_objectives_match_25_digit_values(case):
    expected = [-np.inf if value is None else value for value in case["log_p_gt"]]
    assert of(case).logsf(case["eps"]) == pytest.approx(expected, abs=1e-9, rel=0)
    assert of(case).cdf(case["eps"]) == pytest.approx(1 - np.exp(expected), abs=1e-9)
    assert of(case).mean() == pytest.approx(case["ehvi"], rel=1e-8, abs=0)


@cases("cases_3d")
def test_three_objectives_are_within_their_stated_error(case):
    law = of(case)
    miss, error = np.abs(law.sf(case["eps"]) - case["p_gt"]), law.error(case["eps"])
    assert miss.max() < 5e-4
    assert (miss < 4 * np.hypot(error, case["p_gt_se"])).all()
    exact = "ehvi_exact" in case
    expected = case["ehvi_exact" if exact else "ehvi"]
    assert law.mean() == pytest.approx(expected, rel=1e-12 if exact else 1e-3)


@pytest.mark.parametrize(
    ("std", "corr"),
    [([0.15, 0.2], corr) for corr in (-1, -0.8, 0, 0.5, 1)] + [([0, 0.2], 0), ([0.2, 0], 0)],
)
def test_the_density_is_the_slope_of_the_cdf(std, corr):
    law, eps, step = HVIDistribution(FRONT, REF, [0.35, 0.35], std, corr), 0.0312, 1e-6
    slope = (law.cdf(eps + step) - law.cdf(eps - step)) / (2 * step)
    assert law.pdf(eps) == pytest.approx(slope, rel=1e-5)


def test_the_density_of_three_objectives_integrates_to_the_cdf():
    law = of(STORED["cases_3d"][2])
    eps = np.linspace(0.02, 0.05, 9)
    assert np.trapezoid(law.pdf(eps), eps) == pytest.approx(law.sf(0.02) - law.sf(0.05), rel=5e-3)


def test_quantiles_invert_the_cdf_beyond_the_atom():
    law = HVIDistribution(FRONT, REF, [0.35, 0.35], [0.15, 0.2], 0.3)
    assert law.cdf(law.ppf([0.3, 0.5, 0.99])) == pytest.approx([0.3, 0.5, 0.99], abs=1e-9)
    assert law.sf(law.isf(1e-200)) == pytest.approx(1e-200, rel=1e-7, abs=0)
    np.testing.assert_equal(law.ppf([0, 0.1, 1, -1, 2]), [0, 0, np.inf, np.nan, np.nan])
    np.testing.assert_equal(law.sf([-1, np.inf, np.nan]), [1, 0, np.nan])
    np.testing.assert_equal(law.cdf([-1, np.inf]), [0, 1])
    np.testing.assert_equal(law.pdf([-1, 0, np.inf]), [0, 0, 0])


@pytest.mark.parametrize("std", [0.1, 1e-2, 1e-3, 1e-5, 1e-9])
def test_both_tails_match_the_closed_form_at_zero(std):
    worse = HVIDistribution([], [0, 0], [1, 0.5], [std, std])
    assert worse.logsf(0) == pytest.approx(log_ndtr([-1 / std, -0.5 / std]).sum(), rel=1e-11)
    better = HVIDistribution([], [0, 0], [-1, -1.2], [std, std])
    assert better.logcdf(0) == pytest.approx(logsumexp(log_ndtr([-1 / std, -1.2 / std])), rel=1e-11)


@given(seeds)
def test_an_empty_front_matches_quadrature_along_one_objective(seed):
    rng = np.random.default_rng(seed)
    mean, std, rho = rng.normal(0.3, 0.4, 2), rng.uniform(0.1, 1, 2), rng.uniform(-0.95, 0.95)
    eps = 10 ** rng.uniform(-3, 0)

    def integrand(z):
        limit = 1 - eps / (1 - mean[0] - std[0] * z)
        given_z = ((limit - mean[1]) / std[1] - rho * z) / np.sqrt(1 - rho**2)
        return np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * ndtr(given_z)

    edge = (1 - mean[0]) / std[0]
    expected = quad(integrand, -14, edge, points=edge - np.logspace(-5, 0, 6), epsabs=1e-12)
    law = HVIDistribution([], [1, 1], mean, std, rho)
    assert law.sf(eps) == pytest.approx(expected[0], abs=1e-9)


@given(seeds)
def test_the_two_sides_add_to_one_and_swapping_objectives_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    front, mean = rng.random((rng.integers(30), 2)).round(1), rng.random((40, 2))
    std, eps = 10 ** rng.uniform(-6, 2, (40, 2)), 10 ** rng.uniform(-8, 0, 40)
    corr = np.tanh(rng.normal(0, 4, 40))
    law = HVIDistribution(front, REF, mean, std, corr)
    swapped = HVIDistribution(front[:, ::-1], REF, mean[:, ::-1], std[:, ::-1], corr)
    assert law.sf(eps) + law.cdf(eps) == pytest.approx(1, abs=1e-8)
    assert law.logsf(eps) == pytest.approx(swapped.logsf(eps), rel=1e-7, abs=1e-8)


@given(seeds, st.sampled_from([0, 0.3, -0.999, 1e-15 - 1, 1 - 1e-15, 1, -1]))
def test_absurd_scales_still_give_probabilities(seed, corr):
    rng = np.random.default_rng(seed)
    law = HVIDistribution(FRONT, REF, rng.random(2), 10 ** rng.uniform(-45, 8, 2), corr)
    eps = [0, 1e-300, 1e-9, 0.013, 1e9, 1e308]
    assert law.sf(eps) + law.cdf(eps) == pytest.approx(1, abs=1e-7)
    assert (law.pdf(eps) >= 0).all()


@pytest.mark.parametrize(
    ("near", "limit"),
    [
        (([0.15, 0.2], 1 - 1e-13), ([0.15, 0.2], 1)),
        (([0.15, 0.2], 1e-13 - 1), ([0.15, 0.2], -1)),
        (([1e-13, 0.2], 0.5), ([0, 0.2], 0)),
        (([1e-40, 1e-30], 0), ([0, 0], 0)),
    ],
)
def test_a_nearly_singular_gaussian_is_near_the_singular_one(near, limit):
    laws = [HVIDistribution(FRONT, REF, [0.4, 0.42], *shape) for shape in (near, limit)]
    assert laws[0].sf([0, 0.005, 0.05]) == pytest.approx(laws[1].sf([0, 0.005, 0.05]), abs=1e-8)


@given(seeds, st.integers(2, 5))
def test_a_certain_point_has_the_improvement_that_moocore_gives(seed, objectives):
    rng = np.random.default_rng(seed)
    front, ref = rng.integers(0, 7, (12, objectives)), np.full(objectives, 6)
    point = rng.uniform(-1, 4, objectives)
    law, gain = HVIDistribution(front, ref, point, 0), improvement(front, ref, point)
    assert law.mean() == pytest.approx(gain, abs=1e-9)
    assert law.sf([gain - 1e-6, gain + 1e-6]).tolist() == [1, 0]


def test_a_batch_is_its_candidates_one_by_one():
    mean, std, corr = [[0.3, 0.3], [0.5, 0.2], [1, 1]], [[0.1, 0.2], [0, 0.1], [1, 1]], [0.5, 0, -1]
    batch = HVIDistribution(FRONT, REF, mean, std, corr)
    singles = [HVIDistribution(FRONT, REF, *one) for one in zip(mean, std, corr, strict=True)]
    eps = np.array([0.01, 0.1])
    np.testing.assert_equal(batch.sf(eps[:, None]).T, [law.sf(eps) for law in singles])
    np.testing.assert_equal(batch.mean(), [law.mean() for law in singles])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"std": [0.1, -1]}, "std: a deviation cannot be negative"),
        ({"mean": [0.1, np.nan]}, "mean: expected finite"),
        ({"mean": [0.1, 0.2, 0.3]}, r"mean: expected shape \(..., 2\)"),
        ({"front": [[1, 2, 3]]}, "front: expected shape"),
        ({"front": [[1, 2], [3]]}, "front: expected an array"),
        ({"corr": 1.1}, "between -1 and 1"),
        ({"corr": [[1, 0.2], [0.5, 1]]}, "symmetric"),
        ({"front": [], "ref": [1, 1, 1], "mean": [0, 0, 0], "corr": -0.9}, "no Gaussian"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(InputError, match=message):
        HVIDistribution(**{"front": FRONT, "ref": REF, "mean": [0, 0], "std": 1, **change})


def test_a_front_that_needs_too_many_boxes_is_refused(monkeypatch):
    monkeypatch.setattr(boxes, "MAX_BOXES", 50)
    front = np.random.default_rng(0).dirichlet(np.ones(5), 40)
    with pytest.raises(InputError, match="limit of 50 boxes"):
        HVIDistribution(front, np.ones(5), np.zeros(5), 1).mean()


def test_the_median_and_interval_are_a_normals_when_one_objective_is_certain():
    hvi = HVIDistribution([], [10, 2], mean=[0, 0], std=[1, 0])  # HVI = 2 (10 - Y1)
    assert hvi.median() == pytest.approx(20)
    assert hvi.interval(0.95) == pytest.approx((20 - 2 * 1.959964, 20 + 2 * 1.959964))
    with pytest.raises(InputError, match="confidence"):
        hvi.interval(95)
