import json
from pathlib import Path

import pandas as pd
import pytest

SMALL = ["dataset=random", "dataset.n_species=10", "simulator.n_samples=40", "report=none"]


def test_measurement_options_sweep(nia):
    sweep = ["measurement.noise=0,1", "measurement.unmeasured=0,0.2", "hydra.sweep.dir=out"]
    nia("-m", *SMALL, "nia=pearson", *sweep)
    summary = pd.read_csv("out/summary.csv")
    assert sorted(summary["n_features"]) == [8, 8, 10, 10]
    clean, noisy = summary.groupby("measurement.noise")["aupr"].mean()
    assert clean > noisy


def test_a_knock_down_needs_config_alone(nia):
    Path("chain.csv").write_text("substrate,product,k\n,A,1\nA,B,1\nB,C,1\nC,,1\nA,,1\nB,,1\n")
    nia(
        "task=compare",
        "dataset=reactions",
        "dataset.path=chain.csv",
        'dataset.conditions={control: [], treated: [{reaction: "B -> C", rate: 0.2}]}',
        "simulator.n_samples=30",
        "report=none",
        "hydra.run.dir=out",
    )
    first = pd.read_csv("out/reaction_changes.csv").iloc[0]
    assert (first["source"], first["target"]) == ("B", "C")


def test_consensus_cuts_without_the_truth(nia):
    nia(*SMALL, "nia=consensus", "cutoff=probable", "reference=none", "hydra.run.dir=out")
    expected = json.loads(Path("out/metrics.json").read_text())["expected_precision"]
    assert pd.read_csv("out/edges.csv")["score"].mean() == pytest.approx(expected, abs=1e-4)
    assert "probabilities" in nia(*SMALL, "nia=pearson", "cutoff=probable", code=2)
