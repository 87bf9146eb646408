"""What MLflow is given to compare, what it is never given, and stores that have moved."""

import json
import shutil

import pandas as pd
import pytest

from runner.results.privacy import SampleIds
from runner.results.record import Record
from runner.tracking import views
from runner.tracking.moved import local_path
from runner.tracking.store import Store

LEAKY = """
import dataclasses
import nia.analysis
from nia.core.notes import Note

@dataclasses.dataclass(frozen=True)
class PerSample(nia.analysis.Infer):
    def run(self, study):
        result, values = super().run(study), study.data.values
        result.tables["values"] = values.rename_axis("who").reset_index()
        result.notes.append(Note(f"The odd one is {values.index[7]}."))
        return result
"""


@pytest.fixture
def run(small_table):
    return [*small_table, "nia=pearson", "cutoff=top_k", "report=none", "tracking.uri=store/m.db"]


def runs(uri="store/m.db"):
    store = Store(str(uri), "nia")
    return {run.info.run_name: run for run in store.client.search_runs([store.experiment_id])}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_sweep_is_ready_to_compare(nia, run, tmp_path):
    nia(
        *(*run, "-m", "task=benchmark", "reference=file", "reference.path=known.csv"),
        *("nia=pearson,clr_pearson", "task.n_samples=5,30", "task.repetitions=2"),
        *("tracking.tags.project=liver", "+tracking.tags.cost$=low", "hydra.sweep.dir=out"),
    )
    found, summary = runs(), pd.read_csv(tmp_path / "out/summary.csv")
    parent, job = found["benchmark data over nia, task.n_samples"], found["clr_pearson n=30"]
    best = summary.loc[summary["aupr"].idxmax()]
    assert parent.data.tags["best_job"] == f"{best['nia']} n={best['task.n_samples']}"
    assert parent.data.metrics["best_aupr"] == pytest.approx(best["aupr"])
    assert parent.data.tags["ranking"].count(";") == 3
    for one in (parent, job):
        assert {"project": "liver", "cost_": "low"}.items() <= one.data.tags.items()
        (data,) = (given.dataset for given in one.inputs.dataset_inputs)
        assert (data.name, json.loads(data.profile)) == ("data", {"n_samples": 40, "n_features": 5})
    assert job.data.params["nia.base"] == "Pearson"
    assert not [key for key in job.data.params if "_target_" in key or key.startswith("report")]

    store = Store("store/m.db", "nia")
    expected = summary.query("nia == 'clr_pearson'").set_index("task.n_samples")["aupr"].to_dict()
    for one, key in [(parent, "aupr_by_n/clr_pearson"), (job, "aupr_by_n")]:
        history = store.client.get_metric_history(one.info.run_id, key)
        assert {point.step: point.value for point in history} == pytest.approx(expected)

    key = views.of_sweep(store, views.latest(store), parent.info.run_id).rpartition("=")[2]
    saved = store.client.get_experiment(store.experiment_id).tags[f"mlflow.sharedViewState.{key}"]
    view = json.loads(json.loads(saved)["state"])
    assert {"params.`task.n_samples`", "metrics.`aupr`"} <= {*view["selectedColumns"]}
    assert len(store.client.search_runs([store.experiment_id], view["searchFilter"])) == 4


def test_no_sample_id_reaches_mlflow_by_any_way(nia, run, tmp_path):
    (tmp_path / "leaky.py").write_text(LEAKY)
    controls = r"preprocess.controls='(?i)\bpatient003\b',PATIENT004"
    nia(*run, "-m", controls, "tracking.tags.odd=like PATIENT009", "+note=PATIENT010")
    nia(*run, "task._target_=leaky.PerSample", "hydra.run.dir=PATIENT011")
    unread = "dataset.path=data.csv,absent.csv"
    nia(*run, "-m", unread, "preprocess.controls=PATIENT012", code=1)
    nia("sync", "PATIENT011", *tmp_path.glob("outputs/2*"), "tracking.uri=store/later.db")
    assert not [
        p for p, text in contents(tmp_path / "store").items() if b"patient0" in text.lower()
    ]
    assert len(pd.read_csv(tmp_path / "PATIENT011/values.csv")) == 40
    for store in ("store/m.db", "store/later.db"):
        found = runs(store)
        assert {"pearson controls=***", "pearson controls=***2"} <= found.keys()
        (single,) = [found[name] for name in found if name.startswith("infer data pearson")]
        assert single.data.tags["kept_local"].startswith("values.csv")
        assert (local_path(single.info.artifact_uri) / "edges.csv").exists()


@pytest.mark.slow
def test_ids_that_are_numbers_hide_nothing_innocent(nia, run, tmp_path):
    table = pd.read_csv(tmp_path / "data.csv").assign(sample=range(40))
    table.to_csv(tmp_path / "data.csv", index=False)
    step = ["+preprocess._target_=nia.preprocess.select_samples", "+preprocess.drop_ids=[3,17]"]
    nia(*run, "dataset.id_column=sample", "preprocess=none", *step, "seed=3", "cutoff.k=3")
    (found,) = runs().values()
    expected = {"preprocess.drop_ids": '["***", "***"]', "seed": "3", "cutoff.k": "3"}
    assert expected.items() <= found.data.params.items()
    assert "kept_local" not in found.data.tags


@pytest.mark.parametrize(
    "options",
    [
        ["task=compare", "task.group=patient", "task.permutations=19", "dataset.subject=null"],
        ["task.traits=[mrn]"],
        ["task.traits=[patient]"],
    ],
)
@pytest.mark.slow
def test_ids_that_a_task_uses_as_labels_stay_local(nia, run, tmp_path, options):
    table = pd.read_csv(tmp_path / "data.csv")
    table = table.assign(patient=["Quincy", "Xaver"] * 20, mrn=[70707001, 70707002] * 20)
    table.to_csv(tmp_path / "data.csv", index=False)
    nia(*run, "preprocess=none", *options)
    stored = b"".join(contents(tmp_path / "store").values()).lower()
    assert not [name for name in (b"quincy", b"xaver", b"7070700") if name in stored]


@pytest.mark.parametrize(("name", "rest"), [("odd_run", 3), ("spoilt", 3), ("odd_run", "failed")])
@pytest.mark.slow
def test_a_sample_that_is_set_aside_stays_local(nia, run, tmp_path, name, rest):
    table = pd.read_csv(tmp_path / "data.csv", index_col=0).T.rename_axis("metabolite")
    table.assign(**{name: [81.0625, *[rest] * 4]}).to_csv(tmp_path / "data.csv")
    nia(*run, f"dataset.annotation_columns=[{name if rest == 3 else ''}]")
    stored = b"".join(contents(tmp_path / "store").values())
    assert name.encode() not in stored and b"81.06" not in stored and b"degree" in stored


def test_telling_and_plain_ids():
    ids = SampleIds(["P001", "P0010", "Jo Doe", "C16", *"ABCDE1"], innocent=["C16:0"])
    text = "A group of 1: p001_raw, P0010, P0011, Jo Doe and C16:0."
    assert ids.hide(text) == "A group of 1: ***_raw, ***, P0011, *** and C16:0."
    assert all(map(ids.are_in_option, ["A", 1, "^(B|x)$", r"P00\1"]))
    assert not any(map(ids.are_in_option, ["A group", 10]))
    assert ids.in_table(pd.DataFrame({"who": [*"ABCDE"]})) == {*"ABCDE"}
    assert ids.in_table(pd.DataFrame(columns=["feature", *"ABCDE"])) == {*"ABCDE"}
    assert not ids.in_table(pd.DataFrame({"group": [*"ABABA"], "rank": [1] * 5}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "uri"), [(shutil.copytree, "outputs/a b.db"), (shutil.move, "file:./mlruns")]
)
def test_a_moved_or_copied_project_keeps_to_itself(
    nia, nia_process, run, tmp_path, monkeypatch, how, uri
):
    first, second = tmp_path / "first", tmp_path / "new place/second"
    first.mkdir()
    (tmp_path / "data.csv").rename(first / "data.csv")
    sweep = [*run, "-m", "seed=0,1", f"tracking.uri={uri}"]
    # In a process of its own, as MLflow remembers where a run's artifacts were.
    assert nia_process(*sweep, "hydra.launcher.n_jobs=1", cwd=first).wait(240) == 0
    (folder,) = first.glob("outputs/2*")
    for entry in first.glob("outputs/.index/*/*"):  # as the first release wrote them
        entry.write_text(str(first / entry.read_text()))
    how(first, second)
    before = contents(first)
    monkeypatch.chdir(second)
    assert "Reusing 2 of 2" in nia(*sweep)
    assert "Reusing 2 of 3" in nia(*sweep, "seed=0,1,2")
    nia("sync")
    assert contents(first) == before
    assert Record.load(second / "outputs" / folder.name).is_whole()
    store = Store(uri, "nia")
    found = store.client.search_runs([store.experiment_id])
    assert len(found) == 7
    for one in found:
        assert local_path(one.info.artifact_uri).is_relative_to(second)
        assert "status.json" in [file.path for file in store.client.list_artifacts(one.info.run_id)]
        assert one.data.tags["folder"].startswith(str(second))
    assert not list(tmp_path.rglob("file:*"))
