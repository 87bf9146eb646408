"""An atlas of simulated cohorts, and a plan without a pilot, through the command."""

from pathlib import Path

import pandas as pd
import pytest

from runner.results.record import Record
from runner.tracking.curves import of_run
from tests.nia.test_atlas import cohort


@pytest.mark.slow
def test_an_own_atlas_is_built_named_and_never_overwritten(nia):
    Path("cohorts").mkdir()
    for seed in range(3):
        cohort(seed, [(0, 1, 1)]).to_csv(f"cohorts/c{seed}.csv", index_label="sample")
    assert "dataset.atlas=lab.npz" in nia("atlas", "cohorts", "--write", "lab.npz")
    assert "never overwritten" in nia("atlas", "cohorts", "--write", "lab.npz", code=2)
    nia(
        "dataset=table", "dataset.path=cohorts/c0.csv", "dataset.atlas=lab.npz", "hydra.run.dir=out"
    )
    assert pd.read_csv("out/edges.csv")["seen_before"].tolist() == ["holds in 2 of 2 cohorts"]
    assert "holds in 2 of 2 cohorts" in Path("out/report.html").read_text()


def test_a_plan_from_a_list(nia):
    Path("list.txt").write_text("leucine\nisoleucine\nvaline\n1,5-anhydroglucitol\nglucose\n")
    words = "task=plan", "dataset=compounds", "dataset.path=list.txt", "task.material=blood"
    assert "knows 5 of the 5 compounds" in nia(*words, "hydra.run.dir=out")
    assert "known edges to expect" in Path("out/report.html").read_text()
    points = of_run(Record.load(Path("out")))
    assert [value for name, value, _ in points if name == "recall_by_n"] == pytest.approx(
        pd.read_csv("out/curve.csv")["recall"].tolist()
    )
    assert "urine" in nia(*words[:3], "task.material=urin", code=2)
