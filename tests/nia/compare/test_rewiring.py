import numpy as np
import pytest
from scipy import stats

from nia.compare import rewiring
from nia.compare.noise import attenuations
from nia.compare.splits import Splitter
from nia.core.arrays import to_pairs
from nia.core.parallel import budget
from nia.core.seeds import stream
from nia.infer import CLR, Direct, GeneNet, Method, Pearson


def cohort(rng, n, p=8, planted=0.0):
    """A chain from the third feature on; the first two are correlated by `planted`."""
    x = rng.normal(size=(n, p))
    x[:, 3:] += 0.7 * x[:, 2:-1]
    x[:, 1] = planted * x[:, 0] + np.sqrt(1 - planted**2) * x[:, 1]
    return x


def test_matches_a_plain_loop(grouped):
    rng, count = np.random.default_rng(0), 30
    a, b = cohort(rng, 20), cohort(rng, 30, planted=0.6)
    groups = grouped(a, b)
    z = np.vstack([stats.zscore(a, ddof=1), stats.zscore(b, ddof=1)])

    def difference(codes):
        first, second = (to_pairs(np.corrcoef(z[codes == g].T)) for g in (0, 1))
        return np.arctanh(first) - np.arctanh(second)

    def null(purpose, size):
        return np.array([difference(groups.shuffled(stream(0, purpose, i))) for i in range(size)])

    pilot = null("pilot", 20)
    unit = pilot.var(axis=0)
    unit = (unit + 2 * (unit @ unit) / unit.sum()) / 3
    every = np.vstack([difference(groups.codes), null("permutation", count)])
    every = (every - pilot.mean(axis=0)) ** 2 / unit
    p = [(1 + (every[1:] >= t).sum()) / (1 + every[1:].size) for t in every[0]]
    ranks = np.minimum(*(stats.rankdata(-s, "max") for s in (every.sum(1), every.max(1))))

    test = rewiring(groups, Pearson(), count)
    np.testing.assert_allclose(test.statistic**2, every[0], rtol=1e-6)
    np.testing.assert_allclose(test.p, p)
    np.testing.assert_allclose(test.values[1], to_pairs(np.corrcoef(b.T)))
    assert test.p_value == pytest.approx(np.mean(ranks <= ranks[0]))


@pytest.mark.slow
@pytest.mark.parametrize(("method", "shift"), [(Pearson(), 0), (GeneNet(), 3)])
def test_level_holds_over_200_null_pairs(grouped, method, shift):
    rng, rejected = np.random.default_rng(shift), 0
    for seed in range(200):
        groups = grouped(cohort(rng, 15), (1 + shift) * cohort(rng, 25) + shift)
        rejected += rewiring(groups, method, 39, seed).p_value <= 0.05
    assert 1 <= rejected <= 18


def test_repeated_samples_of_a_subject_are_no_evidence(grouped):
    rng, subject = np.random.default_rng(0), np.arange(16).repeat(4)
    p_values = []
    for seed in range(30):
        x = cohort(rng, 16)[subject] + 0.1 * cohort(rng, 64)
        test = rewiring(grouped(x[:32], x[32:], subject=subject), Pearson(), 39, seed)
        p_values.append(test.p_value)
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1


@pytest.mark.parametrize("method", [Pearson(), GeneNet(), CLR(Pearson())])
@pytest.mark.slow
def test_one_planted_edge_among_83_features_is_found(grouped, method):
    rng = np.random.default_rng(0)
    groups = grouped(cohort(rng, 100, 83), cohort(rng, 80, 83, planted=0.8))
    test = rewiring(groups, method, 200)
    assert test.p_value <= 0.05
    assert test.statistic.argmax() == 0
    assert test.q[0] < 0.05 < np.sort(test.q)[2]  # an FDR allows a stray, now and then


def test_a_flipped_sign_in_one_of_three_groups_is_found(grouped):
    rng = np.random.default_rng(0)
    parts = [cohort(rng, n, planted=r) for n, r in [(40, 0.6), (60, 0.6), (30, -0.6)]]
    test = rewiring(grouped(*parts), Pearson(), 200)
    assert np.flatnonzero(test.q < 0.05).tolist() == [0]


def test_levels_units_and_threads_change_nothing(grouped):
    rng = np.random.default_rng(0)
    a, b = cohort(rng, 20), cohort(rng, 30)
    with budget(1):
        plain = rewiring(grouped(a, b), GeneNet(), 99)
    with budget(2):
        moved = rewiring(grouped(a, (b + 4) * np.geomspace(1e-15, 1e9, 8)), GeneNet(), 99)
    assert moved.p_value == plain.p_value
    np.testing.assert_allclose(moved.q, plain.q)


@pytest.mark.parametrize(
    ("method", "sizes", "tolerance"),
    [
        (Pearson(), (4, 9, 6), 1e-12),
        (GeneNet(), (14, 29, 16), 1e-10),
        (Direct(), (14, 29, 16), 1e-10),
        (GeneNet(), (60, 700, 1700), 1e-5),  # in single precision
    ],
)
def test_shared_sums_match_fitting_each_group(grouped, method, sizes, tolerance):
    rng = np.random.default_rng(0)
    parts = [cohort(rng, n) for n in sizes]
    if method != Direct():  # whose threshold counts constant features too
        parts[0][:, 0] = parts[2][:, 3] = 0.1
    groups = grouped(*parts)
    labellings = np.array([groups.codes, *(groups.shuffled(rng) for _ in range(5))])
    samples = groups.levelled(method)
    shortcut = Splitter(method, samples, groups).under(labellings, rng)
    refit = Method.refitter(method, samples)
    plain = [
        [to_pairs(refit(np.flatnonzero(codes == group), rng)) for group in range(3)]
        for codes in labellings
    ]
    np.testing.assert_allclose(shortcut, plain, atol=tolerance)


def test_falling_below_the_detection_limit_is_no_rewiring(grouped):
    rng = np.random.default_rng(0)
    a, b = cohort(rng, 60, planted=0.9), cohort(rng, 60, planted=0.9)
    b[:, 1] = -5
    assert rewiring(grouped(a, b), Pearson(), 99).q[0] == 1


def test_ties_are_counted(grouped):
    x = cohort(np.random.default_rng(0), 20)
    assert rewiring(grouped(x, x), Pearson(), 99).p_value == 1
    line = np.outer([0.0, 1, 3], np.ones(2))
    tiny = rewiring(grouped(line, line * [1, -1]), Pearson(), 500)
    assert min(tiny.p_value, tiny.q.min()) >= 0.099  # 3 + 3 samples split in ten ways


def test_no_noise_is_added_where_only_the_variances_call_for_it():
    """Close pairs would be pulled apart in one group alone, which is a change of wiring."""
    for seed in range(20):
        rng = np.random.default_rng(seed)
        parts = [rng.normal(size=(n, 6)) + rng.normal(size=(n, 1)) for n in (60, 100)]
        parts = [np.hstack([x, x + 0.02 * rng.normal(size=x.shape)]) for x in parts]
        variances = np.array([np.full(12, 1.0), np.tile(rng.uniform(0.05, 0.8, 6), 2)])
        assert (attenuations(parts, variances) == 1).all()
