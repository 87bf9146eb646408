import json
import re
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from runner.config import catalogue

pytestmark = pytest.mark.slow
GUIDE = (Path(__file__).parents[2] / "docs/guides/own-methods.md").read_text(encoding="utf-8")
PEERS = [n for n, text in catalogue.in_order(catalogue.options()["nia"]) if text.startswith("Peer")]
GRAPH = ("dataset=graph", "dataset.n_features=12", "simulator.n_samples=200", "report=none")


@pytest.mark.parametrize("name", PEERS)
def test_a_peer_finds_a_tree_or_says_how_to_install_it(nia, name):
    options = "task=benchmark", "task.repetitions=1", *GRAPH, "hydra.sweep.dir=out"
    printed = nia("-m", f"nia={name},pearson", *options)
    job = pd.read_csv("out/summary.csv").iloc[0]
    assert job["aupr"] > 0.7 if job["state"] == "done" else "To install it: " in printed


def test_the_guides_estimator_and_script_sweep_beside_direct(nia):
    for name, text in re.findall(r"`(my_conf/\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.S):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    options = "task=benchmark", "reference=held_out", "task.n_samples=null", "task.repetitions=2"
    nia("-cd", "my_conf", "-m", "nia=direct,lasso,ridge", *options, *GRAPH, "hydra.sweep.dir=out")
    jobs = pd.read_csv("out/summary.csv").query("state == 'done'")
    assert len(jobs) == (3 if shutil.which("Rscript") else 2) and (jobs["aupr"] > 0.7).all()


def test_a_crash_fails_one_job_and_an_edited_script_runs_again(nia, small_table):
    Path("conf/nia").mkdir(parents=True)
    Path("conf/nia/mine.yaml").write_text(
        "_target_: nia.infer.Command\nk: 1\n"
        "command: [sh, -c, '{python} mine.py {input} {output} --k={k}']"
    )
    Path("mine.py").write_text(
        "import sys, helper\nassert sys.argv[3] == '--k=1', 'bad k'\n"
        "open(sys.argv[2], 'w').write('source,target,score\\na,b,' + helper.SCORE)"
    )
    sweep = (
        "-cd",
        "conf",
        "-m",
        "nia=mine",
        "nia.k=1,2",
        "cutoff=top_k",
        *small_table,
        "report=none",
    )
    for score in "1", "22":
        Path("helper.py").write_text(f"SCORE = '{score}'")
        printed = nia(*sweep, f"hydra.sweep.dir=out{score}", code=1)
        assert "AssertionError: bad k" in printed
        assert pd.read_csv(f"out{score}/0/edges.csv")["score"].tolist() == [float(score)]


def test_choose_answers_in_the_terminal(nia):
    options = "dataset=graph", "dataset.n_features=25", "simulator.n_samples=160"
    printed = nia("experiment=choose", *options, "nia=direct,mi", "task.repetitions=3")
    assert "direct finds the held-out associations best" in printed
    assert "Cut it with cutoff=fdr" in printed and "More samples would find more" in printed
    printed = nia("experiment=choose", *options, "simulator.strength=0", "nia=direct,mi")
    assert "cannot judge" in printed and "Cut it" not in printed


def test_a_leaderboard_ranks_nias_over_cohorts_without_references(nia):
    Path("cohorts").mkdir()
    for seed in range(3):
        x = np.random.default_rng(seed).normal(size=(200, 8)).cumsum(axis=1)
        pd.DataFrame(x).add_prefix("f").to_csv(f"cohorts/c{seed}.csv", index=False)
    options = "dataset.paths=[cohorts]", "nia=direct,pearson", "preprocess=none"
    nia("experiment=real_leaderboard", *options, "hydra.sweep.dir=out")
    first = pd.read_csv("out/standings.csv").iloc[0]
    assert (first["nia"], first["mean_rank"], first["n_cohorts"]) == ("direct", 1, 3)
    assert "Held-out associations" in pd.read_csv("out/leaderboard.csv")


def test_optunas_storage_is_refused_with_the_cause(nia):
    printed = nia("experiment=tune", "hydra.sweeper.storage=sqlite:///a.db", code=2)
    assert "SQLAlchemy" in printed


def test_dynamics_writes_arrows_and_no_dates(nia, small_table):
    rows = pd.read_csv("data.csv").assign(patient=np.arange(40) // 10)
    days = pd.to_timedelta(np.arange(40) % 10 * 7 + rows["patient"], "D")
    rows.assign(drawn=pd.Timestamp("2031-05-01") + days).to_csv("data.csv", index=False)
    nia("task=dynamics", "task.time=drawn", *small_table, "hydra.run.dir=out")
    assert nx.read_graphml("out/lagged.graphml").is_directed()
    assert json.loads(Path("out/metrics.json").read_text())["interval"] == 7
    assert Path("out/figures/module_courses.png").exists()
    for path in Path("out").glob("*.csv"):
        assert "2031-" not in path.read_text()
