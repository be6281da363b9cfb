"""The estimators and tests of a report. The unit is always the program."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
import scipy  # it loads `stats`, which is slow, on first use

RESAMPLES = 2000
_CELLS_AT_ONCE = 100_000  # bounds the bootstrap's memory


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


def pass_at_k(n: int, passed: int, k: int) -> float:
    """The chance that k of the n samples, drawn without replacement, hold one that passes."""
    return 1 - comb(n - passed, k) / comb(n, k)


def mean(values: Sequence[float]) -> Estimate | None:
    return ratio(values, [1] * len(values))


def ratio(totals: Sequence[float], counts: Sequence[float]) -> Estimate | None:
    """sum(totals) / sum(counts), with a seeded percentile bootstrap over the pairs.

    A program's samples are not independent, so they are drawn together.
    """
    if not sum(counts):
        return None
    value = sum(totals) / sum(counts)
    if len(totals) < 2:
        return Estimate(value, value, value)
    top, bottom = np.asarray(totals, float), np.asarray(counts, float)
    random, size = np.random.default_rng(0), len(top)
    batch = max(1, _CELLS_AT_ONCE // size)
    ratios: list[float] = []
    for start in range(0, RESAMPLES, batch):
        drawn = random.integers(size, size=(min(batch, RESAMPLES - start), size))
        above, below = top[drawn].sum(axis=1), bottom[drawn].sum(axis=1)
        ratios.extend(above[below > 0] / below[below > 0])  # a resample may have no count at all
    low, high = np.percentile(ratios, [2.5, 97.5])
    return Estimate(value, float(low), float(high))


def wilcoxon(before: Sequence[float], after: Sequence[float]) -> float | None:
    """The two-sided signed-rank test's p. Equal pairs are dropped; with no other there is none."""
    # Rounded, so that the last bit of a mean breaks no tie.
    differences = [d for a, b in zip(before, after, strict=True) if (d := round(b - a, 9))]
    return float(scipy.stats.wilcoxon(differences).pvalue) if differences else None


def pearson(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    varied = len(xs) > 2 and min(np.ptp(xs), np.ptp(ys)) > 1e-9
    return float(scipy.stats.pearsonr(xs, ys).statistic) if varied else None
