from fractions import Fraction
from math import comb, log10

import numpy as np
import pytest
from scipy import stats

from nia.metrics.confusion import Confusion
from nia.metrics.fisher import overlap


def exact(tp, fp, fn, tn, two_sided):
    """-log10 p in integer arithmetic."""
    n, m, k = tp + fp + fn + tn, tp + fn, tp + fp
    ways = {x: comb(m, x) * comb(n - m, k - x) for x in range(max(0, k + m - n), min(k, m) + 1)}
    counted = [w for x, w in ways.items() if (w <= ways[tp] if two_sided else x >= tp)]
    p = Fraction(sum(counted), comb(n, k))
    return log10(p.denominator) - log10(p.numerator)


@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize("largest", [(4, 4, 4, 4), (30, 30, 30, 30), (40, 150, 150, 3000)])
def test_agrees_with_integer_arithmetic(largest, two_sided):
    tables = np.random.default_rng(0).integers(largest, size=(150, 4))
    expected = [exact(*table, two_sided) for table in tables.tolist()]
    assert overlap(Confusion(*tables.T), two_sided) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("two_sided", [False, True])
def test_goes_beyond_the_smallest_float(two_sided):
    found = overlap(Confusion(400, 100, 100, 44250), two_sided)
    assert found == pytest.approx(exact(400, 100, 100, 44250, two_sided), abs=1e-9)
    assert round(float(found), 1) == 776.6


def test_only_the_two_sided_test_rewards_avoidance():
    avoiding = Confusion(0, 500, 500, 500)
    assert overlap(avoiding) == 0
    assert overlap(avoiding, two_sided=True) == pytest.approx(exact(0, 500, 500, 500, True))


def test_holds_for_fifty_million_pairs():
    expected = -stats.hypergeom.logsf(2199, 50_000_000, 100_000, 1_000_000) / np.log(10)
    found = overlap(Confusion(2200, 997_800, 97_800, 48_902_200))
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_table_scores_the_same_alone_and_among_repeats():
    tables = np.random.default_rng(1).integers(5, size=(4, 30, 40))
    alone = [overlap(Confusion(*table)) for table in tables.reshape(4, -1).T]
    assert np.array_equal(overlap(Confusion(*tables)), np.reshape(alone, (30, 40)))
