import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from simdm.analysis.comparison import analyse
from simdm.analysis.measures import measured
from simdm.analysis.report.ranks import cliques
from simdm.analysis.statistics import clustered, compare, describe, friedman, holm, pointwise

# Darwin's differences in height between crossed and self-fertilised maize, in eighths of an inch.
MAIZE = np.array([6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75], float)
NEVER = np.inf


def test_darwins_maize():
    found = compare(200 + MAIZE, np.full(15, 200.0))

    assert found["p"] == pytest.approx(0.041259765625)
    assert found["effect"] == pytest.approx((96 - 24) / 120)
    assert (found["lower"], found["tied"], found["higher"]) == (2, 0, 13)
    assert found["difference"] == pytest.approx(314 / 15)
    assert found["ratio"] == pytest.approx(1 + 314 / 3000)


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.7, 0.6]) == [1, 1]


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=7).filter(any))
def test_ties_and_zeros_give_the_exact_p(differences):
    found = compare(10.0 + np.array(differences), np.full(len(differences), 10.0))

    assert found["p"] == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert found["tied"] == differences.count(0)


def test_intervals_resample_whole_pairs():
    baseline = np.random.default_rng(0).lognormal(size=40)

    assert compare(baseline + 1, baseline)["difference_interval"] == pytest.approx([1, 1])
    assert compare(baseline / 2, baseline)["ratio_interval"] == pytest.approx([0.5, 0.5])
    same = compare(baseline, baseline)
    assert (same["p"], same["effect"], same["tied"]) == (1, 0, 40)


@pytest.mark.parametrize("size", [200, 1_500])
def test_intervals_agree_with_students_on_normal_data(size):
    values = np.random.default_rng(1).normal(size=size)
    student = stats.ttest_1samp(values, 0).confidence_interval()

    curve = pointwise(np.r_[values, np.nan][:, None])

    assert describe(values)["interval"] == pytest.approx(student, abs=0.2 / np.sqrt(size))
    assert [*curve["low"], *curve["high"]] == pytest.approx(student)


def test_never_is_worst_and_has_no_mean():
    values, baseline = np.array([1, NEVER, NEVER, 2, np.nan]), np.array([5, 900, NEVER, 4, 1])

    found = compare(values, baseline)

    assert describe(values) == {"n": 4, "never": 2, "mean": None, "interval": None, "median": None}
    assert (found["n"], found["lower"], found["tied"], found["higher"]) == (4, 2, 1, 1)
    assert (found["effect"], found["difference"]) == (0, None)


def test_never_is_told_from_nothing_to_recover_from():
    never = measured({"generations_to_recover": None, "changes_of_mind": [9], "seed": 1})
    steady = measured({"generations_to_recover": None, "changes_of_mind": [], "new": 0.5})

    assert never["measures"] == {"generations_to_recover": None, "regret_recovered": 0}
    assert steady["measures"] == {"new": 0.5}


def test_groups_without_a_pair_get_the_rank_sum_test():
    found = compare(np.r_[1, 2, 3, [np.nan] * 3], np.r_[[np.nan] * 3, 4, 5, 6])

    assert (found["paired"], found["effect"], found["difference"]) == (False, -1, -3)
    assert found["p"] == pytest.approx(2 / 20)


def run(variant, case, replication, regret, at=(0, 10)):
    curve = {"axis": "generation", "at": at, "values": {"regret": [0, regret]}}
    place = {"variant": variant, "case": case, "replication": replication}
    return place | {"measures": {"regret": regret}, "curves": [curve]}


def analysed(runs):
    variants, cases = (sorted({run[key] for run in runs}) for key in ("variant", "case"))
    return analyse(runs, {"variants": variants, "cases": cases, "baseline": "a", "measures": None})


def test_cases_are_averaged_first_and_a_lost_run_drops_its_pair():
    runs = [
        run(variant, case, replication, level + offset * replication)
        for variant, offset in (("a", 0), ("b", 1), ("c", 2))
        for case, level in (("x", 10), ("y", 20))
        for replication in range(1, 8)
        if (variant, case, replication) != ("b", "y", 7)
    ]

    found = {(c["variant"], c["case"]): c for c in analysed(runs)["comparisons"]}

    assert [found["b", case]["n"] for case in ("all", "x", "y")] == [6, 7, 6]
    assert found["b", "all"]["ratio"] == pytest.approx(18.5 / 15)
    assert found["c", "all"]["p_holm"] == pytest.approx(2 * 2 / 2**7)


def test_curves_are_interpolated_and_not_extrapolated():
    [curve] = analysed([run("a", "all", 1, 2, (0, 10)), run("a", "all", 2, 8, (0, 20))])["curves"]

    assert [curve[key].tolist() for key in ("at", "n", "mean")] == [
        [0, 10, 20],
        [2, 2, 1],
        [0, 3, 8],
    ]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=14, max_size=30))
def test_rounding_breaks_no_tie(pairs):
    counts, baseline = np.array(pairs, float).T

    thirds, whole = compare(counts / 3, baseline / 3), compare(counts, baseline)

    assert (thirds["p"], thirds["effect"]) == (whole["p"], whole["effect"])


@pytest.mark.parametrize(
    ("values", "baseline", "p"),
    [
        ([1, 1, 1], [0, 0, 0], 2 / 20),
        ([0.1 + 0.2, 0.3, 0.3], [0.3, 0.3, 0], 1),
        ([1], [0] * 9, 2 / 10),
        ([NEVER] * 4, [1, 1, 2, NEVER], 2 * 5 / 70),
    ],
)
def test_small_groups_with_ties_get_the_permutation_test(values, baseline, p):
    gaps = [np.nan] * len(values), [np.nan] * len(baseline)

    assert compare(np.r_[values, gaps[1]], np.r_[gaps[0], baseline])["p"] == pytest.approx(p)


def test_clusters_of_one_size_give_students_interval_of_their_means():
    sums = np.array([3.0, 5, 4, 9])

    found = clustered(sums, np.full(4, 10))

    assert found["interval"] == pytest.approx(stats.ttest_1samp(sums / 10, 0).confidence_interval())
    assert clustered(sums[:1], np.array([10])) == {"mean": 0.3, "interval": None}


def test_friedmans_test_and_the_critical_difference():
    blocks = np.random.default_rng(0).normal(size=(14, 4)) + np.arange(4) / 2

    found = friedman(blocks)

    assert found["p"] == pytest.approx(stats.friedmanchisquare(*blocks.T).pvalue)
    # Nemenyi's critical value for four methods is 2.569.
    assert found["critical_difference"] == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    assert friedman(np.ones((5, 3)))["p"] == 1
    assert list(cliques([1, 1.5, 2.2, 2.4, 5], gap=1)) == [(0, 1), (1, 3)]


def test_variants_are_ranked_in_each_case_on_the_replications_that_all_have():
    means = {"x": {"a": 1, "b": 2, "c": NEVER}, "y": {"a": 5, "b": 4, "c": 5}}
    runs = [run(v, case, r, means[case][v]) for case in means for v in "abc" for r in (1, 2)]

    [found] = analysed([*runs, run("a", "x", 3, 99)])["rankings"]

    assert found["mean_ranks"].tolist() == [1.75, 1.5, 2.75]
    assert found["cases"][0]["means"].tolist() == [1, 2, NEVER]
    pairs = [(p["first"], p["second"], p["wins"], p["ties"], p["losses"]) for p in found["pairs"]]
    assert pairs == [("b", "a", 1, 0, 1), ("b", "c", 2, 0, 0), ("a", "c", 1, 1, 0)]


def test_reacting_users_are_compared_by_what_they_wanted():
    calm = run("a", "x", 1, 0) | {"measures": {"hit_rate": 0.5}}
    reacting = run("a", "y", 1, 0) | {"measures": {"hit_rate": 0.9, "wanted_hit_rate": 0.3}}

    first = analysed([calm, reacting])["estimates"][0]

    assert (first["measure"], first["mean"]) == ("wanted_hit_rate", 0.4)


def test_effort_is_counted_from_the_assessment_after_its_question():
    story = [{"generation": 2, "effort": 3}, {"generation": 9, "effort": 1}]
    summary = {"effort": 4, "story": story, "curve": {"generation": [1, 2, 5, 9, 9]}}

    assert measured(summary)["curves"][0]["values"]["effort"] == [0, 0, 3, 3, 4]


def test_regret_does_not_rise_ahead_of_a_change():
    changed = run("a", "all", 1, 2)
    changed["curves"][0]["changes"] = [10]

    [curve] = analysed([changed])["curves"]

    assert [curve[key].tolist() for key in ("at", "mean")] == [[0, 9, 10], [0, 0, 2]]
