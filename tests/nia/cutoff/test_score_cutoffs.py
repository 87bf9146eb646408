import numpy as np
import pytest
from sklearn.metrics import f1_score, matthews_corrcoef

from nia.core.errors import NotApplicable
from nia.core.network import Labels
from nia.cutoff import FDR, Best, Bonferroni, EveryPair, Evidence, Fixed, TopK
from nia.infer import Association, MutualInformation

SCORES = [0.9, 0.6, 0.6, 0.6, 0.2, 0.0]


def select(cutoff, score=SCORES, p=None, truth=None):
    association = Association(tuple("abcd"), np.array(score), p_value=p and np.array(p))
    labels = None if truth is None else Labels(None, np.ones(len(truth), dtype=bool), truth)
    return cutoff.select(Evidence(association, None, None, reference=labels))


@pytest.mark.parametrize(
    ("cutoff", "edges"),
    [(EveryPair(), 6), (Fixed(), 4), (Fixed(0), 5), (TopK(), 4), (TopK(3), 1), (TopK(99), 5)],
)
def test_ties_go_together_and_only_none_keeps_a_zero(cutoff, edges):
    assert select(cutoff).keep.tolist() == [True] * edges + [False] * (6 - edges)


def test_top_k_reports_the_tie_it_left_out():
    (note,) = select(TopK(3)).notes
    assert "3 pairs tie at 0.6" in note.text
    assert "k=4" in note.text
    assert not select(TopK(4)).notes


def test_statistical_cutoffs():
    p = [0.001, 0.024, 0.024, 0.04, 0.5, 1.0]  # 0.024 fails at rank 2 but passes at rank 3
    score = [0.9, 0.6, 0.6, 0.5, 0.2, 0.0]
    assert select(FDR(), score, p).keep.sum() == 3
    assert select(FDR(), score, p).threshold == 0.6
    assert select(Bonferroni(), score, p).keep.sum() == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("metric", "oracle"), [("f1", f1_score), ("mcc", matthews_corrcoef)])
def test_best_is_the_best_of_all_cutoffs(metric, oracle, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(80) < 0.2
    score = (rng.random(80) + 0.3 * truth).round(1)
    best = max(oracle(truth, score >= value) for value in set(score) - {0})
    assert oracle(truth, select(Best(metric), score, truth=truth).keep) == pytest.approx(best)


def test_a_cutoff_without_p_values_names_those_that_apply():
    with pytest.raises(NotApplicable, match=r"top_k.*best_f1"):
        FDR().check(MutualInformation(), has_prior=False, has_reference=True)
