import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from runner.config import catalogue
from runner.config.compose import compose
from runner.results.record import Record

BARE = ["report=none"]
SCORED = ["reference=file", "reference.path=known.csv"]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from runner.cli import main; main([])\n"
        "print(sorted({'mlflow', 'numba', 'pandas', 'hydra'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


@pytest.mark.slow
def test_a_default_run_does_without_the_slowest_imports(small_table, tmp_path):
    script = (
        f"import sys; from runner.cli import main; main({[*small_table, 'tracking.uri=null']})\n"
        "print(sorted({'scipy.stats', 'scipy.optimize', 'mlflow', 'libsbml'} & set(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert "Report:" in printed
    assert printed.endswith("[]\n")


def test_list_describes_every_option(nia):
    assert all(
        catalogue.description(path)
        for group in catalogue.options().values()
        for path in group.values()
    )
    assert "clr_mi Each pair's mutual information" in nia("list")


def test_infer_leaves_its_files(nia, small_table, tmp_path):
    nia(*small_table, *SCORED, "nia=pcor", "hydra.run.dir=out")
    out = tmp_path / "out"
    edges = pd.read_csv(out / "edges.csv")
    assert list(edges) == [
        "source",
        "target",
        "score",
        "weight",
        "p",
        "q",
        "in_reference",
        "caution",
    ]
    assert sorted(edges["source"] + edges["target"]) == ["ab", "bc", "cd", "de"]
    assert edges["score"].is_monotonic_decreasing
    assert metrics(out)["aupr"] == metrics(out)["mcc"] == 1
    record = Record.load(out)
    assert record.is_whole()
    assert {"nodes.csv", "network.graphml", "report.html"} <= set(record.files)
    assert list(record.inputs) == ["data.csv", "known.csv"]

    again = yaml.safe_load((out / ".hydra/overrides.yaml").read_text())
    nia(*again, *BARE, "hydra.run.dir=again")
    assert (tmp_path / "again/edges.csv").read_bytes() == (out / "edges.csv").read_bytes()


def test_metrics_that_need_a_reference_are_left_out(nia, small_table, tmp_path):
    nia(*small_table, *BARE, "nia=spearman", "cutoff=top_k", "hydra.run.dir=out")
    assert metrics(tmp_path / "out")["n_edges"] == 5
    assert "aupr" not in metrics(tmp_path / "out")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nia=pearsn", "Did you mean 'pearson'?"),
        ("datset=aa", "Did you mean 'dataset'?"),
        ("task=benchmark task.repetition=3", "Did you mean 'task.repetitions'?"),
        ("+nia.typo=1", "Unknown option 'nia.typo'"),
        ("+tracking.url=x", "Did you mean 'tracking.uri'?"),
        ("-m nia=pearson,mi nia.trees=5", "Unknown option 'nia.trees'"),
        ("nia=genie3 nia.trees=many", "nia.trees: Input should be a valid integer"),
        ("nia=genie3 nia.trees=0", "nia.trees must be 1 or more"),
        ("cutoff.level=5", "cutoff.level must lie between 0 and 1"),
        ("seed=-1", "seed must be 0 or more"),
        ("seed=x", "seed:"),
        ("nia=pearson,mi", "Add -m"),
        ("nia=mi cutoff=fdr", "Cutoffs that apply: top_k"),
        ("cutoff=best_f1", "needs a reference"),
        ("simulator=time_course", "simulator=none"),
        ("reference=file", "reference.path is required"),
        ("task=benchmark cutoff=top_k task.n_samples=41", "pool of 40"),
        ("-m task=benchmark cutoff=top_k task.n_samples=10,41", "pool of 40"),
        ("task=benchmark task.nodes=[a", "Close every bracket"),
        ("hydra.launcher.n_jobs=0", "n_jobs must be 1 or more"),
        ("hydra/launcher=cloud", "Choose from"),
        ("nia._target_=no.such", "cannot load 'no.such'"),
        ("-m hydra.launcher.n_jobs=1,2", "cannot sweep over its own settings"),
        ("-m seed=0,1 hydra.sweep.subdir=same", "the same folder"),
        ("-m seed=0,1 hydra.sweep.subdir=../${seed}", "not one of its own"),
        ("-m seed=0,1 hydra.sweep.dir=outputs/${seed}", "hydra.sweep.dir differs"),
        ("-m tracking.experiment=a,b", "tracking.experiment differs"),
        ("-m seed=range(0,0)", "sweeps over nothing"),
        ("-m cutoff.level=interval(0,1)", "does not support sweep type"),
        ("-m hydra/launcher=joblib hydra.sweep.subdir=${hydra.job.id}", "Use hydra.job.num"),
        ("hydra/sweeper=optuna", "such as objective=aupr"),
        ("hydra/sweeper=optuna objective=aupr", "Set it to maximize"),
        ("experiment=tune nia.kep=interval(0,1)", "Did you mean 'nia.keep'?"),
        ("+hydra.launcher.typo=1", "typo"),
        ("+hydra.callbacks.mine._target_=no.Such", "no.Such"),
        ("+cutoff._partial_=true", "_partial_ cannot be followed"),
        ("~dataset.path", "dataset.path"),
        ("nia=null", "must be a string"),
        ("--resolve", "goes with --cfg"),
        ("--experimental-rerun x", "--experimental-rerun"),
        ("--config-name nowhere", "nowhere"),
        ("lst", "neither a command nor an override"),
        ("--config-dir nowhere", "is not a folder"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_message_and_leaves_nothing(
    nia, small_table, tmp_path, arguments, message
):
    printed = nia(*small_table, *arguments.split(), code=2)
    assert message in printed
    assert printed.count("Error:") == 1
    assert not list(tmp_path.glob("outputs/*"))


@pytest.mark.parametrize(
    "name", ["my data (1).csv", "a,b.csv", "x=[1].csv", "Korčula.csv", "it's ${x}.csv"]
)
def test_paths_work_as_typed(nia, small_table, tmp_path, name):
    (tmp_path / "data.csv").rename(tmp_path / name)
    folder = name.replace("$", "") + " out"
    nia("dataset=table", f"dataset.path={name}", f"hydra.run.dir={folder}", "nia=pearson", *BARE)
    assert metrics(tmp_path / folder)["n_samples"] == 40


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("range(1,4)", [1, 2, 3]),
        ("[x,'y z'],[]", [["x", "y z"], []]),
        ("NO,007,null", ["NO", "007", None]),
        ("β (1)", ["β (1)"]),
    ],
)
@pytest.mark.slow
def test_sweep_grammar(typed, values):
    (request,) = compose([f"+a={typed}"], [], multirun=True)
    assert [job.config["a"] for job in request.jobs] == values


@pytest.mark.slow
def test_results_are_never_overwritten(nia, small_table, tmp_path):
    nia(*small_table, *BARE, "nia=pearson", "hydra.run.dir=out")
    files = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*l")}
    assert "already holds" in nia(*small_table, "nia=bicor", "hydra.run.dir=out", code=2)
    write(tmp_path / "score_distribution.csv", "mine")
    assert "never overwritten" in nia(*small_table, "hydra.run.dir=.", code=2)
    assert (tmp_path / "score_distribution.csv").read_text() == "mine"
    assert files
    assert all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.slow
def test_a_users_own_nia_and_experiment(nia, small_table, tmp_path):
    write(
        tmp_path / "mine/own_method.py",
        "import numpy as np\ndef power(x, exponent: int):\n    return np.corrcoef(x.T) ** exponent",
    )
    write(tmp_path / "mine/nia/power.yaml", "# Mine.\n_target_: own_method.power\nexponent: 2")
    write(
        tmp_path / "mine/nia/clr_power.yaml",
        "defaults: [power@base, _self_]\n_target_: nia.infer.CLR",
    )
    write(
        tmp_path / "mine/experiment/mine.yaml",
        "# @package _global_\ndefaults:\n  - override /cutoff: top_k\n"
        "hydra: {sweeper: {params: {nia: 'pearson,power,clr_power'}}}",
    )
    nia("--config-dir", "mine", "experiment=mine", *small_table, *BARE, "hydra.sweep.dir=out")
    summary = pd.read_csv(tmp_path / "out/summary.csv", index_col="nia")
    assert (summary["state"] == "done").all()
    assert summary.loc["power", "cutoff"] == pytest.approx(summary.loc["pearson", "cutoff"] ** 2)
    assert "power Mine." in nia("list", "--config-dir", "mine")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("nia/pearson.yaml", "_target_: x.y", "Rename your file"),
        ("experiment/e.yaml", "# @package _global_\nsead: 1", "sead"),
        ("experiment/e.yaml", "# @package _global_\ntask: {reps: 1}", "task.reps"),
        ("experiment/e.yaml", "# @package _global_\nnia: mi", "override /nia"),
        ("experiment/e.yaml", "# @package _global_\ntask: {nodes: [NO]}", "in quotes"),
        ("experiment/e.yaml", "# @package _global_\ntask: [", "not valid YAML"),
        ("experiment/e.yaml", "# @package _global_\ndefaults:\n- override /nia: x", "pearson"),
        ("experiment/e.yaml", "seed: 1", "# @package _global_"),
        (
            "experiment/e.yaml",
            "# @package _global_\nhydra: {sweeper: {params: {task.n_sample: '5,9'}}}",
            "Did you mean 'task.n_samples'?",
        ),
    ],
)
def test_a_mistake_in_a_users_file(nia, tmp_path, file, text, message):
    write(tmp_path / "mine" / file, text)
    assert message in nia("--config-dir", "mine", "experiment=e", "task=benchmark", code=2)


@pytest.mark.slow
def test_each_experiment_keeps_its_own_sweep():
    first, second = compose(
        ["experiment=quickstart,archinuk_grid", "task.n_samples=20"], [], multirun=True
    )
    assert len({job.labels["nia"] for job in first.jobs}) < 16
    assert len({job.labels["nia"] for job in second.jobs}) == 16


@pytest.mark.slow
def test_in_a_sweep_an_option_applies_to_the_jobs_that_have_it():
    (request,) = compose(["nia=pearson,genie3", "nia.trees=5,9"], [], multirun=True)
    assert [job.config["nia"].get("trees") for job in request.jobs] == [None, 5, 9]


@pytest.mark.slow
def test_any_name_prints_on_an_ascii_terminal(nia_process, small_table, tmp_path):
    pd.read_csv(tmp_path / "data.csv").assign(β=1).to_csv(tmp_path / "data.csv", index=False)
    plain = os.environ | {"PYTHONIOENCODING": "ascii"}
    process = nia_process(*small_table, *BARE, "tracking.uri=null", env=plain)
    assert r"\u03b2" in process.communicate()[0]
    assert process.returncode == 0


@pytest.mark.slow
def test_a_run_goes_on_when_its_reader_leaves(nia_process, small_table, tmp_path):
    process = nia_process("task=infer", *small_table, "tracking.uri=null", "hydra.run.dir=out")
    process.stdout.close()
    assert process.wait() == 0
    assert "report.html" in Record.load(tmp_path / "out").files


@pytest.mark.slow
def test_a_cohort_is_named_by_its_folder_and_a_list_as_it_was_typed(nia, small_table, tmp_path):
    (tmp_path / "kidney").mkdir()
    rows = pd.read_csv(tmp_path / "data.csv").assign(**{"age group": ["young", "old"] * 20})
    rows.to_csv(tmp_path / "kidney/values.csv", index=False)
    options = ["dataset.path=kidney/values.csv", "task.traits=[age group]", "report=none"]
    nia("task=infer", "dataset=table", "nia=pearson", *options, "hydra.run.dir=out")
    assert Record.load(tmp_path / "out").name == "infer kidney pearson traits=[age group]"
    paths = "dataset.path=kidney/values.csv,data.csv"
    printed = nia("-m", "task=infer", "dataset=table", "nia=pearson", paths, "report=none")
    assert "path=kidney/values.csv" in printed and "path=data.csv" in printed
