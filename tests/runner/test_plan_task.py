import json
from pathlib import Path

import pandas as pd
import pytest

SMALL = ("dataset=aa", "simulator.n_samples=60", "hydra.run.dir=out", "report=none")
PLAN = ("task=plan", "nia=pearson", "task.repetitions=3", *SMALL)


def metrics():
    return json.loads(Path("out/metrics.json").read_text())


def test_reports_the_first_size_at_the_target(nia):
    printed = nia(*PLAN, "task.target=0.3")
    means = pd.read_csv("out/curve.csv", index_col=0)["mean"]
    needed = metrics()["n_required"]
    assert means.loc[needed:].min() >= 0.3 > means.loc[: needed - 1].iloc[-1]
    assert f"{needed} samples reach a mean AUPR of 0.3" in printed


def test_says_when_no_size_is_enough(nia):
    printed = nia(*PLAN, "task.metric=stability", "task.target=0.99")
    assert "No size up to 30" in printed
    assert metrics()["reached"] == 0
    assert "n_required" not in metrics()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["task.metric=aupr", "reference=none"], "needs a reference"),
        (["task.metric=stability", "cutoff=best_f1"], "shown the truth"),
        (["task.metric=stability", "task.sizes=[40]"], "takes 80, and the data have 60"),
    ],
)
def test_meaningless_plans_are_refused(nia, options, message):
    assert message in nia(*PLAN, *options, code=2)


def test_stability_selection_gives_each_edge_its_frequency(nia):
    nia("task=infer", "nia=aracne", "cutoff=stability", "cutoff.bootstraps=10", *SMALL)
    stability = pd.read_csv("out/edges.csv").stability
    assert 0.6 <= stability.min() < stability.max() <= 1
