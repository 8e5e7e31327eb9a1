"""Wilcoxon's signed-rank test, and Holm's correction for many tests."""

import numpy as np
import scipy

from segviz.core.arrays import Array, Floats

MOST_EXACT = 50  # past this SciPy takes the normal approximation, with or without ties


def compute_signed_rank_p(differences: Array) -> float:
    """Test two-sided, without the zeros. Where nothing differs, p is 1.

    SciPy turns to the normal approximation at 14 pairs if there is a tie or a zero, however few of
    them differ. So the exact distribution is counted here.
    """
    moved = differences[differences != 0]
    ranks = scipy.stats.rankdata(np.abs(moved))
    if len(moved) > MOST_EXACT:
        return float(scipy.stats.wilcoxon(np.copysign(ranks, moved)).pvalue)
    doubled = (2 * ranks).astype(int)  # tied ranks may end in a half
    ways = np.zeros(doubled.sum() + 1, np.int64)  # how many choices of signs give each rank sum
    ways[0] = 1
    for rank in doubled.tolist():
        ways[rank:] = ways[rank:] + ways[:-rank]
    smaller = min(doubled[moved > 0].sum(), doubled[moved < 0].sum())
    return min(1.0, 2 * float(ways[: smaller + 1].sum() / ways.sum()))


def correct_by_holm(p: Array) -> Floats:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
