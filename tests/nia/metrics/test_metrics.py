import networkx as nx
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from nia.core.arrays import to_pairs
from nia.core.network import Network
from nia.metrics import centralities, centrality, pairwise, ranking


def random_graph(seed):
    return nx.gnp_random_graph(5 + 9 * (seed % 9), [0.02, 0.1, 0.6][seed % 3], seed=seed)


@pytest.mark.parametrize("seed", range(10))
def test_pairwise_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    names = [str(i) for i in range(20)]
    reference = Network.from_indices(names[:16], rng.integers(16, size=(25, 2))).labels(names)
    score = (rng.random(190) + 0.4 * reference.edge).round(1 + seed % 3)  # with ties
    found = pairwise(score, score > 0.7, reference).metrics
    truth, score = reference.edge[reference.known], score[reference.known]
    keep = score > 0.7
    assert len(truth) == 16 * 15 / 2
    table = metrics.confusion_matrix(truth, keep)
    expected = {
        "auroc": metrics.roc_auc_score(truth, score),
        "aupr": metrics.average_precision_score(truth, score),
        "aupr_chance": truth.mean(),
        "precision": metrics.precision_score(truth, keep),
        "recall": metrics.recall_score(truth, keep),
        "f1": metrics.f1_score(truth, keep),
        "mcc": metrics.matthews_corrcoef(truth, keep),
        "fdr": 1 - metrics.precision_score(truth, keep),
        "fnr": 1 - metrics.recall_score(truth, keep),
        "reference_overlap": -np.log10(stats.fisher_exact(table, "greater").pvalue),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_early_precision_shares_out_a_tie():
    score, truth = np.array([9, 5, 5, 5, 5, 1.0]), np.array([1, 1, 0, 0, 0, 0], dtype=bool)
    assert ranking(score, truth)["early_precision"] == pytest.approx((1 + 1 / 4) / 2)


def test_an_empty_network_has_no_false_discoveries():
    reference = Network.from_pairs(["ab", "bc"]).labels(list("abc"))
    found = pairwise(np.ones(3), np.zeros(3, dtype=bool), reference).metrics
    assert (found["fdr"], found["fnr"], found["mcc"], found["f1"]) == (0, 1, 0, 0)


@pytest.mark.parametrize("seed", range(12))
def test_centralities_match_networkx(seed):
    graph = random_graph(seed)
    found = centralities(nx.to_numpy_array(graph, dtype=bool))
    expected = {
        "degree": nx.degree_centrality(graph),
        "betweenness": nx.betweenness_centrality(graph),
        "closeness": nx.closeness_centrality(graph),
        "harmonic": {n: v / (len(graph) - 1) for n, v in nx.harmonic_centrality(graph).items()},
        "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], [values[n] for n in graph], atol=1e-9, err_msg=name)


def test_centrality_errors_are_signed_and_stay_inside_the_reference():
    names = list("abcz")
    found = Network.from_pairs(["ab", "ac", "az"]).labels(names).edge
    scores = centrality(found * 1.0, found, Network.from_pairs(["ab", "bc"]).labels(names))
    np.testing.assert_allclose(scores.nodes["degree_error"], [0.5, -0.5, 0, np.nan])
    assert scores.metrics["degree_mae"] == pytest.approx(1 / 3)


def test_labels_follow_the_names():
    network = Network.from_pairs(["ca", "ac", "aa", "cq"], nodes="b")
    assert network.pairs() == [("c", "a"), ("c", "q")]
    labels = network.labels(list("abcd"))
    assert labels.edge.tolist() == [False, True, False, False, False, False]
    assert (labels.known == to_pairs(np.outer([1, 1, 1, 0], [1, 1, 1, 0]))).all()
