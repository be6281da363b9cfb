"""Each expected value is counted out or worked by hand, with no help from scipy."""

from collections import Counter
from itertools import combinations, product
from math import erfc, sqrt
from statistics import correlation, fmean, pstdev

import pytest

from unknot.eval import stats
from unknot.eval.choosing import choose
from unknot.eval.programs import ListedProgram, prepare


@pytest.mark.parametrize("k", [1, 3, 10])
def test_pass_at_k_is_the_share_of_draws_that_hold_a_pass(k):
    for passed in range(11):
        draws = [min(draw) < passed for draw in combinations(range(10), k)]
        assert stats.pass_at_k(10, passed, k) == pytest.approx(fmean(draws))


@pytest.mark.parametrize(
    ("differences", "ranks"),
    [
        ([-1, 2, -3, -4, -5, 6, -7, -8], [1, 2, 3, 4, 5, 6, 7, 8]),
        ([-1, -1, 1, -2, -2, -5], [2, 2, 2, 4.5, 4.5, 6]),
    ],
)
def test_wilcoxon_agrees_with_counting_every_sign(differences, ranks):
    seen = sum(rank for rank, d in zip(ranks, differences, strict=True) if d > 0)
    sums = [sum(chosen) for chosen in product(*[(0, rank) for rank in ranks])]
    before = [9] * (len(differences) + 2)
    after = [9, 9, *(9 + d for d in differences)]
    assert stats.wilcoxon(before, after) == pytest.approx(2 * fmean(s <= seen for s in sums))


def test_wilcoxon_on_many_ties_is_the_normal_approximation():
    differences = [-1] * 40 + [1] * 20
    z = (20 * 30.5 - 60 * 61 / 4) / sqrt(60 * 61 * 121 / 24 - (60**3 - 60) / 48)
    assert stats.wilcoxon([0] * 60, differences) == pytest.approx(erfc(abs(z) / sqrt(2)))


def test_what_is_undefined_is_none():
    assert stats.wilcoxon([1, 2], [1, 2]) is None
    assert stats.pearson([1, 1, 1], [1, 2, 3]) is None
    assert stats.mean([]) is None
    assert stats.ratio([0, 0], [0, 0]) is None


def test_pearson_agrees_with_the_standard_library():
    xs, ys = [1, 2, 4, 7, 11], [3, 1, 9, 8, 20]
    assert stats.pearson(xs, ys) == pytest.approx(correlation(xs, ys))


def test_a_large_samples_interval_is_the_normal_one():
    values = [number % 7 for number in range(700)]
    found, half = stats.mean(values), 1.96 * pstdev(values) / sqrt(700)
    assert (found.low, found.value, found.high) == pytest.approx((3 - half, 3, 3 + half), abs=0.015)
    assert found == stats.mean(values)


def test_a_programs_samples_are_resampled_together():
    # As 200 independent samples, these would give 43% to 57%.
    assert stats.ratio([100, 0, 0], [100, 100, 0]) == stats.Estimate(0.5, 0, 1)


def test_an_assignments_own_score_comes_first_and_the_overall_one_breaks_ties():
    scores = {
        "a": Counter({"zip": 2, "map": 1, "enumerate": 1, "for-loop": 1}),
        "b": Counter({"for-loop": 90, "enumerate": 80, "built-in": 70}),
    }
    assert choose(scores, 3) == {
        "a": ("zip", "for-loop", "enumerate"),
        "b": ("for-loop", "enumerate", "built-in"),
    }


def test_preparation_drops_duplicates_then_outliers_and_samples_each_assignment():
    tokens = {ListedProgram(f"a{n}", "a", f"text{n}"): 10 + n for n in range(9)}
    tokens |= {ListedProgram(f"long{n}", "a", "long"): 60 for n in range(5)}  # as five, no outlier
    tokens |= {ListedProgram("b0", "b", "long"): 60}

    def kept(size, seed):
        dropped = prepare(list(tokens), tokens, size, seed)
        return {program.name for program in tokens if program not in dropped}

    reasons = Counter(prepare(list(tokens), tokens, 3, 0).values())
    assert reasons == {"duplicate": 4, "outlier": 1, "not in the sample": 6}
    assert "b0" in kept(3, 0)
    assert kept(3, 0) < kept(5, 0)
    assert kept(3, 0) != kept(3, 1)
