from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nia
from nia.core.dataset import Dataset
from nia.infer import Direct, Informed, infer
from nia.infer.informed import model
from nia.infer.informed.clues import Differences
from nia.infer.informed.forest import Forest
from nia.knowledge.formulas import element_vectors, mass

# Made-up compounds, which no database joins: b is a hydroxylated, and c is unlike either.
FORMULAS = {"a": "C11H15NO3", "b": "C11H15NO4", "c": "C5H9N3O6S", "d": "C19H30O2", "e": "C7H6O5"}


def table(seed=0, n=150, **annotations):
    """Simulated: b and c follow a equally closely."""
    x = np.random.default_rng(seed).normal(size=(n, 5))
    x[:, 1:3] += x[:, :1]
    features = pd.DataFrame(annotations, list(FORMULAS))
    return Dataset(pd.DataFrame(x, columns=list(FORMULAS)), "log", features=features)


def scores(data):
    return infer(data, Informed()).to_frame()


@pytest.mark.parametrize(
    "annotations",
    [
        {"formula": list(FORMULAS.values())},
        {"mass": [round(mass(f), 4) for f in FORMULAS.values()]},
        {"mz": [round(mass(f) + 1.00728, 4) for f in FORMULAS.values()]},
        {"mz": [mass(f) + 1.00728 for f in FORMULAS.values()], "formula": ["C11H15NO3", *"    "]},
    ],
    ids=["formula", "mass", "mz", "mixed"],
)
def test_chemistry_tells_equal_correlations_apart(annotations):
    found = scores(table(**annotations))
    assert found.loc["a", "b"] > 3 * found.loc["a", "c"]


def test_the_data_count_beside_the_chemistry():
    data = table(formula=list(FORMULAS.values()))
    apart = replace(data, values=data.values.assign(b=table(seed=1).values["b"]))
    assert scores(data).loc["a", "b"] > 2 * scores(apart).loc["a", "b"]


def test_names_matter_only_through_their_formulas():
    names = ["phenylalanine", "tyrosine", "citrate", "alanine", "serine"]
    formulas = ["C9H11NO2", "C9H11NO3", "C6H8O7", "C3H7NO2", "C3H7NO3"]
    named = scores(Dataset(table().values.set_axis(names, axis=1), "log"))
    np.testing.assert_allclose(named.loc[names, names], scores(table(formula=formulas)), atol=1e-9)


def test_without_chemistry_it_ranks_as_direct_and_states_no_precision():
    ours, theirs = (infer(table(), method).score for method in (Informed(), Direct()))
    assert stats.spearmanr(ours, theirs).statistic == pytest.approx(1)
    result = nia.infer_network(table(), "informed")
    assert set(result.edges["source"] + result.edges["target"]) == {"ab", "ac"}
    assert "expected_precision" not in result.metrics


def test_a_difference_seen_once_tells_of_no_pair():
    first, second = element_vectors(["C2H6", "C3H8", "CH4"]), ["C2H6O", "C3H8O", "C9H9N"]
    known = Differences.between(first, element_vectors(second))
    np.testing.assert_allclose(known.whole, [mass("O")])
    gaps = model.trained().known.whole
    assert np.isclose(gaps, mass("O")).sum() > 20


def test_a_forest_adds_the_leaves_that_a_row_reaches():
    forest = Forest(
        np.array([[0, 1, 1]] * 2), np.array([[0.0, 5, 7]] * 2), np.array([[1.0, 2, 3, 4]] * 2)
    )
    assert list(forest.log_odds(np.array([[0, 5.0], [0, 6], [1, 6], [1, 8]]))) == [2, 4, 6, 8]


@pytest.mark.slow
def test_plausible_chemistry_makes_no_edge_of_noise():
    formulas = [f"C{c}H{2 * c + 1}NO{o}" for c in range(3, 13) for o in (2, 3, 4)]
    for seed in range(20):
        values = pd.DataFrame(np.random.default_rng(seed).normal(size=(80, 30))).add_prefix("f")
        data = Dataset(values, "log", features=pd.DataFrame({"formula": formulas}, values.columns))
        assert nia.infer_network(data, "informed", preprocess="none", prior="none").edges.empty


def test_doubles_the_accuracy_on_a_cohort_and_says_that_it_saw_it(shared):
    """The shipped weights saw this cohort; tests/benchmarks/informed.py holds it out."""
    folder = shared / "data/cohorts/teddy"
    informed, direct = (
        nia.infer_network(folder / "values.csv.gz", name, reference=folder / "reference.csv")
        for name in ("informed", "direct")
    )
    assert informed.metrics["aupr"] > 2 * direct.metrics["aupr"]
    assert "expected_precision" not in informed.metrics
    assert any("trained on this cohort" in note.text for note in informed.notes if note.warning)


@pytest.mark.slow
def test_the_leaderboard_leaves_out_its_training_cohorts_under_any_name(shared):
    tables = {"a": shared / "data/cohorts/teddy", "b": shared / "data/atlas/zhu_crc_serum"}
    found = nia.score_cohorts(tables, "informed", reference="auto")
    assert found.tables["cohorts"]["cohort"].tolist() == ["b"]
    assert any(note.text == "Left out a: The NIA was trained on it." for note in found.notes)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["informed", "direct"])
def test_names_shuffled_among_columns_find_no_biochemistry(shared, method):
    values = pd.read_csv(shared / "data/cohorts/humet_plasma/values.csv.gz", index_col=0)
    names = np.random.default_rng(0).permutation(values.columns)
    found = nia.infer_network(values.set_axis(names, axis=1), method)
    assert len(found.edges) > 100 and not (found.tables["modules"]["q"] <= 0.05).any()
    assert not [text for text in found.findings if "known" in text.lower()]
