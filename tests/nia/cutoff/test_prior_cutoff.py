from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nia.cohorts.qmdiab import load_qmdiab
from nia.core.errors import InputError, NotApplicable
from nia.core.network import Labels, Network
from nia.core.parallel import budget
from nia.core.seeds import stream
from nia.cutoff import Evidence
from nia.cutoff.overlap import Ladder, Priors
from nia.cutoff.prior import PriorCutoff
from nia.infer import GeneNet, PartialCorrelation, Pearson, Samples, infer
from nia.preprocess import residuals
from nia.prior import from_annotation, igg_network
from nia.prior.damage import drop_edges, random_edges
from nia.simulate.gaussian import gaussian
from nia.study import Study

IGG = igg_network()
DATA = gaussian(IGG, n_samples=200)


def run(prior=IGG, reference=None, data=DATA, method=None, **options):
    cutoff = PriorCutoff(**{"bootstraps": 20} | options)
    return Study(data, method or GeneNet(), cutoff, prior, reference, metrics=()).run().selection


def text(selection):
    return " ".join(note.text + note.method for note in selection.notes)


def textbook(score, cutoff, labels, alternative):
    keep, edge = ((score >= cutoff) & (score != 0))[labels.known], labels.edge[labels.known]
    table = [[(a & b).sum() for b in (edge, ~edge)] for a in (keep, ~keep)]
    return -np.log10(stats.fisher_exact(table, alternative).pvalue)


@pytest.mark.parametrize("axis", ["score", "edges"])
@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
def test_curve_is_that_of_a_plain_loop(axis, alternative):
    samples = Samples.of(DATA)
    labels = IGG.restrict(IGG.nodes[:35]).labels(samples.names)
    evidence = Evidence(infer(samples, Pearson()), samples, Pearson(), labels, seed=3)
    cutoff = PriorCutoff(4, axis, 8, max_score=0.7, two_sided=alternative == "two-sided")
    curve = cutoff.select(evidence).tables["overlap_curve"]

    def plain(x):
        score = np.abs(np.corrcoef(x.T))[np.triu_indices(50, 1)]
        ranked = np.sort(score)[::-1]
        cutoffs = curve["cutoff"] if axis == "score" else ranked[curve["n_edges"] - 1]
        return [textbook(score, cutoff, labels, alternative) for cutoff in cutoffs]

    rows = [stream(3, "bootstrap", i).integers(200, size=200) for i in range(4)]
    resampled = np.array([plain(samples.x[chosen]) for chosen in rows])
    assert curve["full_data"].tolist() == pytest.approx(plain(samples.x), abs=1e-9)
    assert curve["mean"].tolist() == pytest.approx(resampled.mean(axis=0), abs=1e-9)
    assert curve["low"].tolist() == pytest.approx(np.percentile(resampled, 2.5, axis=0), abs=1e-9)


def test_ties_go_in_together_and_zeros_never():
    score = np.array([1, 1, 1, 0.5, 0, 0.0])
    assert Ladder.of(score, np.arange(1, 7), "edges").n_edges.tolist() == [3, 3, 3, 4, 4, 4]


def test_qmdiab_curves_match_r(shared):
    data = residuals(load_qmdiab(shared / "data/qmdiab"), ("AGE", "GENDER", "BMI"))
    found = infer(data, GeneNet(), p_values=True)
    assert found.details["lambda"] == pytest.approx(0.197971, abs=1e-6)
    assert found.details["kappa"] == pytest.approx(3343, abs=1)
    assert (stats.false_discovery_control(found.p_value) <= 0.05).sum() == 2492
    for name, rows in pd.read_csv(shared / "expected/qmdiab_urine_cutoff_curves.csv").groupby(
        "prior"
    ):
        rows, labels = rows[::-1], from_annotation(data, name).labels(found.names)
        ladder = Ladder.of(found.score, rows["cutoff"].to_numpy(), "score")
        for column, pairs in [("tp", labels.edge), ("fp", labels.known & ~labels.edge)]:
            counts = [(ladder.rungs[pairs] <= i).sum() for i in range(len(rows))]
            assert counts == rows[column].tolist()
        (curve,) = ladder.overlap(Priors.of(labels), two_sided=True)
        assert curve == pytest.approx(rows["neg_log10_p"], abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_half_the_prior_lands_near_the_whole(seed):
    cohort = gaussian(IGG)  # of the paper's size
    whole = run(data=cohort, bootstraps=100)
    half = run(drop_edges(IGG, np.random.default_rng(seed), 0.5), data=cohort, bootstraps=100)
    assert half.keep.sum() == pytest.approx(whole.keep.sum(), rel=0.2)
    assert whole.metrics["cutoff_low"] <= half.threshold <= whole.metrics["cutoff_high"]


def test_a_random_prior_gives_no_optimum():
    selection = run(random_edges(IGG, np.random.default_rng(0)))
    assert "no better than a shuffled prior" in text(selection)
    assert not selection.keep.any()
    assert np.isnan(selection.threshold)
    assert selection.tables["discoveries"].empty
    assert "optimum" not in set(selection.tables["cutoff_marks"]["label"])


def test_shuffle_p_holds_its_level_for_priors_of_the_true_shape():
    rng, names = np.random.default_rng(0), sorted(IGG.nodes)
    ladder = Ladder.of(infer(DATA, Pearson()).score, np.arange(10, 1200, 40), "edges")
    p = []
    for seed in range(200):
        labels = replace(IGG, nodes=tuple(rng.permutation(IGG.nodes))).labels(names)
        p += ladder.shuffle_p(Priors.of(labels), labels.nodes, 19, seed).tolist()
    assert 0.03 <= np.mean(np.array(p) <= 0.1) <= 0.15


def test_marks_and_discoveries():
    prior = drop_edges(IGG, np.random.default_rng(0), 0.3)
    selection = run(prior)
    marks = selection.tables["cutoff_marks"].set_index("label")
    assert marks.loc["optimum"].tolist() == [selection.threshold, selection.keep.sum()]
    q = stats.false_discovery_control(infer(DATA, GeneNet(), p_values=True).p_value)
    assert marks.loc["FDR 0.01", "n_edges"] == (q <= 0.01).sum()
    discoveries = selection.tables["discoveries"]
    found = [frozenset(pair) for pair in discoveries[["source", "target"]].to_numpy()]
    hidden = set(map(frozenset, IGG.pairs())) - set(map(frozenset, prior.pairs()))
    assert set(found[:10]) <= hidden
    assert not set(found) & set(map(frozenset, prior.pairs()))
    assert discoveries["score"].is_monotonic_decreasing


def test_features_outside_the_prior_stay_in_the_network():
    selection = run(IGG.restrict(IGG.nodes[:40]))
    discoveries = selection.tables["discoveries"]
    outside = discoveries["target"].str.startswith("IgG4")
    assert outside.sum() >= 10
    assert (outside == (discoveries["in_the_prior"] == "not covered")).all()


def test_cross_validation_decides_each_pair_without_it():
    data = gaussian(IGG, n_samples=40)
    cutoff, samples = PriorCutoff(bootstraps=0), Samples.of(data)
    labels = IGG.labels(samples.names)
    evidence = Evidence(infer(samples, GeneNet()), samples, GeneNet(), labels, labels)
    folds = cutoff._folds(labels, evidence.seed)
    assert (np.sum(folds, axis=0) == 1).all()
    assert {(fold & labels.edge).sum() for fold in folds} == {13, 14}
    keep = np.zeros_like(labels.edge)
    for fold in folds:
        rest = Labels(labels.nodes, ~fold, labels.edge & ~fold)
        keep[fold] = replace(cutoff, shuffles=0).select(replace(evidence, prior=rest)).keep[fold]
    selection = cutoff.select(evidence)
    assert selection.metrics["cv_mcc"] == pytest.approx(np.corrcoef(keep, labels.edge)[0, 1])
    assert selection.metrics["cv_mcc"] < np.corrcoef(selection.keep, labels.edge)[0, 1]
    assert "in-sample" in text(selection)


def test_a_reference_that_shares_edges_with_the_prior_is_named():
    selection = run(drop_edges(IGG, np.random.default_rng(0), 0.5), IGG)
    assert "34 of the reference's 69 edges are also in the prior" in text(selection)
    assert "cv_mcc" not in selection.metrics


def test_a_nia_that_repeats_would_ruin_gets_subsets():
    seen = []

    @dataclass(frozen=True)
    class Watched(PartialCorrelation):
        def fit(self, samples, rng):
            seen.append((samples.n, len(np.unique(samples.x, axis=0))))
            return super().fit(samples, rng)

    assert "20 subsets of 80%" in text(run(method=Watched()))
    assert set(seen) == {(200, 200), (160, 160)}


def test_too_few_samples_to_resample_uses_the_full_data():
    selection = run(data=DATA.take(np.arange(62)), method=PartialCorrelation())
    curve = selection.tables["overlap_curve"]
    assert "full data alone" in text(selection)
    assert curve["mean"].equals(curve["full_data"])
    assert "cutoff_low" not in selection.metrics


def test_a_two_sided_optimum_that_avoids_the_prior_is_named():
    nodes = IGG.nodes[:20]
    joined = set(map(frozenset, IGG.pairs()))
    others = [(a, b) for a in nodes for b in nodes if frozenset((a, b)) not in joined]
    prior = Network.from_pairs(others)
    assert "avoids the prior" in text(run(prior, two_sided=True, shuffles=0))
    assert "no better than a shuffled" in text(run(prior, two_sided=True))


def test_threads_and_column_order_change_nothing():
    with budget(1):
        first = run()
    with budget(3):
        second = run(data=DATA.select(DATA.names[::-1]))
    assert first.tables["overlap_curve"].equals(second.tables["overlap_curve"])
    assert first.metrics == second.metrics


@pytest.mark.parametrize(
    "option", [{"bootstraps": -1}, {"points": 1}, {"max_score": 0}, {"shuffles": 5}, {"folds": 1}]
)
def test_impossible_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        PriorCutoff(**option)


def test_needs_a_prior():
    with pytest.raises(NotApplicable, match="needs a prior"):
        Study(DATA, GeneNet(), PriorCutoff()).check()
