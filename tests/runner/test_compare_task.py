import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TABLE = ("task=compare", "dataset=table", "dataset.path=t.csv", "hydra.run.dir=out")
QUICK = ("task.permutations=99", "task.bootstraps=4", "report=none")


@pytest.fixture
def table(tmp_path):
    """Cases have A linked to B, and E raised fourfold."""
    x = np.random.default_rng(0).normal(size=(130, 6))
    x[70:, 1] = 0.95 * x[70:, 0] + 0.3 * x[70:, 1]
    x[:, 4] += x[:, 3]
    values = pd.DataFrame(100 * np.exp(0.2 * x), columns=list("ABCDEF"))
    values.loc[70:, "E"] *= 4
    values.index = pd.Index([f"patient{i}" for i in values.index], name="id")
    values["status"] = ["control"] * 70 + ["case"] * 60
    values.to_csv(tmp_path / "t.csv")
    return values


def ends(name, top=1):
    rows = pd.read_csv(f"out/{name}.csv").head(top)
    assert list(rows.columns[:2]) == ["source", "target"]
    return [{row.source, row.target} for row in rows.itertuples()]


def metrics():
    return json.loads(Path("out/metrics.json").read_text())


def test_sarcopenia_points_to_both_reactions_of_the_enzyme(nia):
    nia("task=compare", "dataset=sarcopenia", "simulator.n_samples=30", "hydra.run.dir=out", *QUICK)
    assert ends("reaction_changes", 2) == [{"PGE2", "15k_PGE2"}, {"PGD2", "15k_PGD2"}]
    counts = pd.read_csv("out/disagreement_counts.csv", index_col=0).disagree
    assert counts["young against aged"] == (~pd.read_csv("out/edges.csv").shared).sum()


@pytest.mark.slow
def test_a_table_needs_only_its_group_column(nia, table):
    printed = nia(*TABLE, "task.group=status")
    assert metrics()["p_value"] <= 0.01
    assert metrics()["n_changed_edges"] == 1
    assert ends("edge_changes") == [{"A", "B"}]
    assert ends("reaction_changes") == [{"D", "E"}]
    assert "neighbourhood only" in printed
    report = Path("out/report.html").read_text(encoding="utf-8")
    answers = ["1. The test of the networks", "2. Pairs whose", "3. The likeliest change"]
    assert sorted(answers, key=report.index) == answers
    assert "patient1" not in report


@pytest.mark.parametrize("name", ["mi", "pcor", "pclrc_pearson", "glasso"])
@pytest.mark.slow
def test_other_nias_find_the_changed_pair(nia, table, name):
    printed = nia(*TABLE, *QUICK, "task.group=status", f"nia={name}")
    assert ends("edge_changes") == [{"A", "B"}]
    assert ("cheaper draft" in printed) == (name in ("pclrc_pearson", "glasso"))


def test_standardised_data_leave_the_reaction_out(nia, table):
    printed = nia(*TABLE, *QUICK, "task.group=status", "dataset.scale=standardised")
    assert "z-scores have no ratios" in printed
    assert not Path("out/reaction_changes.csv").exists()


def test_says_when_significance_is_out_of_reach(nia, table):
    table.iloc[67:73].to_csv("t.csv")
    printed = nia(*TABLE, "task.group=status", "task.permutations=10", "report=none")
    assert "no p-value below 0.1" in printed
    assert "10 permutations are too few" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "task.group=COLUMN. Sample columns: id, status"),
        (["task.group=staus"], "Did you mean 'status'"),
        (["task.group=status", "task.levels=[case]"], "two groups or more"),
        (["task.group=status", "task.bootstraps=3"], "even number"),
    ],
)
def test_mistakes_get_a_clear_message(nia, table, options, message):
    assert message in nia(*TABLE, *options, code=2)


@pytest.mark.slow
def test_four_liver_groups(nia, shared):
    igg = shared / "data/igg"
    nia(
        *TABLE[:2],
        *QUICK,
        f"dataset.path={igg}/liver_igg_benedetti_names.csv",
        f"dataset.metadata={igg}/liver_igg_samples.csv",
        "task.group=group",
        "hydra.run.dir=out",
    )
    assert (metrics()["n_groups"], metrics()["n_samples"]) == (4, 89)  # one is 11 times too low
    assert pd.read_csv("out/reaction_changes.csv").group.nunique() == 3
