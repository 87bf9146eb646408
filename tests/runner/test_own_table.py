"""From a user's file to the exports, by the command. All tables but the last are simulated."""

import csv
import io
import json
import re
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rdata
from scipy import stats

from nia.data import load_table
from nia.data.cells import read_cells

NAMES = ["NA", "NO", "007", "PE O-16:0/18:1", "1,3-diaminopropane", "=1+1", "<script>", "-x", "1e3"]
NAMES += ['5"-AMP', "a;b", "café", "None", "true", "A & B"]
PRESETS = ["auto", "basic", "metabolomics", "glycomics", "transcriptomics", "covariates"]
TABLE = ("task=infer", "dataset=table", "report=none")


def generated(rng, names=NAMES, n=12):
    x = np.exp(rng.normal(rng.uniform(-8, 14, len(names)), 1, (n, len(names))))
    ids = [f"{i:03}" if n % 2 else f"s {i}" for i in range(n)]
    return pd.DataFrame(x, pd.Index(ids, name="sample"), rng.permutation(names).tolist())


def as_text(rng, table, path, encoding):
    """Save with a random choice of the habits that spreadsheets and people have."""
    separator, mark = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")][
        rng.integers(5)
    ]

    def cell(value):
        missing = rng.choice(["", "NA", "n.d.", "<LOD", "#N/A"])
        return missing if np.isnan(value) else repr(value).replace(".", mark)

    rows = [["sample", *table], *([name, *map(cell, row)] for name, row in table.iterrows())]
    if rng.random() < 0.5:
        rows = [[f" {text}  " for text in row] for row in rows]
    for at in rng.integers(len(rows[0]), size=rng.integers(3)):
        rows = [[*row[:at], "", *row[at:]] for row in rows]
    for at in rng.integers(len(rows), size=rng.integers(3)):
        rows.insert(at, [""] * len(rows[-1]) * rng.integers(2))
    rows = [["Simulated; for tests, only"]] * rng.integers(3) + rows
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))


def saved(seed, folder, gaps=0.0):
    """A generated table, a file of it in one of the forms, and where that has the samples."""
    rng = np.random.default_rng(seed)
    form = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx", "parquet", "rds"][seed % 7]
    table = generated(rng, NAMES + ["β-alanine"] * (form != "cp1252"), rng.integers(8, 14))
    table = table.mask(rng.random(table.shape) < gaps)
    samples_in = rng.choice(["rows", "columns"])
    laid = table if samples_in == "rows" else table.T.rename_axis("sample")
    path = folder / f"é (1), a=[b].{form if form in ('xlsx', 'parquet', 'rds') else 'csv'}"
    if form == "xlsx":
        with pd.ExcelWriter(path, engine="openpyxl") as book:
            laid.to_excel(book, startrow=rng.integers(3), startcol=rng.integers(3))
            for row in book.book.active:
                for cell in (cell for cell in row if cell.data_type == "f"):
                    cell.data_type = "s"  # openpyxl takes =1+1 for a formula
    elif form == "parquet":
        laid.to_parquet(path)
    elif form == "rds":
        rdata.write_rds(path, laid.set_axis(laid.index.astype(object)))
    else:
        as_text(rng, laid, path, form)
    return table, path, str(samples_in)


@pytest.mark.parametrize("seed", range(70))
def test_a_generated_table_reads_back(tmp_path, seed):
    table, path, samples_in = saved(seed, tmp_path, gaps=0.1)
    values = load_table(path, samples_in=samples_in).values
    assert (list(values.index), list(values)) == (list(table.index), list(table))
    np.testing.assert_allclose(values, table, rtol=1e-15 * (path.suffix == ".xlsx"))  # 16 digits


@pytest.mark.parametrize("seed", range(100, 107))
@pytest.mark.slow
def test_names_and_scores_reach_the_exports(nia, tmp_path, seed):
    table, path, samples_in = saved(seed, tmp_path)
    options = "preprocess=basic", "nia=spearman", "cutoff=none", "hydra.run.dir=out"
    nia(*TABLE, f"dataset.path={path}", f"dataset.samples_in={samples_in}", *options)
    edges, nodes = (read_cells(f"out/{name}.csv").iloc[1:] for name in ("edges", "nodes"))
    assert set(nodes[1]) == set(nx.read_graphml("out/network.graphml")) == set(table)
    expected = table.corr("spearman").abs()
    assert len(edges) == len(expected) * (len(expected) - 1) // 2
    for source, target, score in edges[[1, 2, 3]].to_numpy():
        assert float(score) == pytest.approx(expected.loc[source, target], abs=1e-12)
    assert "'=1+1" in Path("out/nodes.csv").read_text(encoding="utf-8")


@pytest.fixture
def cohort(tmp_path):
    """Independent features that share only their sample's dilution."""
    rng = np.random.default_rng(0)
    table = generated(rng, [f"m{j}" for j in range(30)], 60)
    table *= np.exp(rng.normal(0, 2, (60, 1)))
    extra = {"years": rng.uniform(20, 80, 60), "sex": [*"mf"] * 30, "run": np.arange(60) // 20}
    table.assign(**extra).to_csv(tmp_path / "cohort.csv")
    return table.assign(**extra)


def run(nia, *options, out="out"):
    printed = nia(*TABLE, "dataset.path=cohort.csv", f"hydra.run.dir={out}", *options)
    return printed, json.loads(Path(out, "metrics.json").read_text())


def test_the_default_does_not_measure_dilution(nia, cohort):
    options = "nia=spearman", "cutoff=fixed", "dataset.sample_columns=[years,run]"
    printed, metrics = run(nia, *options)
    assert metrics["n_edges"] == 0
    assert "dataset.scale=log" in printed
    assert run(nia, *options, "preprocess=basic", out="basic")[1]["n_edges"] > 400


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.slow
def test_every_preset_takes_covariates_batch_and_max_features(nia, cohort, preset):
    options = "preprocess.covariates=[years,sex]", "preprocess.batch=run", "nia=pearson"
    _, metrics = run(
        nia, f"preprocess={preset}", "preprocess.max_features=9", "cutoff=none", *options
    )
    assert (metrics["n_samples"], metrics["n_features"]) == (60, 9)
    edges, df = pd.read_csv("out/edges.csv"), 60 - 2 - 2 - 2  # covariates and batches cost 2 each
    t = edges["score"] * np.sqrt(df / (1 - edges["score"] ** 2))
    np.testing.assert_allclose(edges["p"], 2 * stats.t.sf(t, df))


def test_a_misspelt_covariate_is_named(nia, cohort):
    printed = nia(*TABLE, "dataset.path=cohort.csv", "preprocess.covariates=[yaers]", code=2)
    assert "Did you mean 'years'" in printed


def test_a_table_whose_other_axis_matches_the_reference_is_refused(nia, cohort):
    cohort.iloc[:, :30].T.to_csv("cohort.csv")
    Path("known.csv").write_text("source,target\nm0,m1\nm1,m2\nm3,m4\n")
    options = "dataset.path=cohort.csv", "reference=file", "reference.path=known.csv"
    assert "dataset.samples_in=columns" in nia(*TABLE, *options, "dataset.samples_in=rows", code=2)


def test_a_constant_is_dropped_and_a_copy_is_named_by_pcor(nia, cohort):
    cohort.iloc[:, :12].assign(fixed=1e-7, copy=cohort["m0"], m0=cohort["m0"]).to_csv("cohort.csv")
    run(nia, "nia=pearson")
    notes = json.loads(Path("out/status.json").read_text())["notes"]
    assert ["fixed"] in [note["features"] for note in notes]
    printed = nia(*TABLE, "dataset.path=cohort.csv", "nia=pcor", "preprocess=basic", code=2)
    assert "'copy' and 'm0'" in printed
    assert "nia=genenet" in printed


@pytest.mark.slow
def test_too_many_features_are_refused_with_a_remedy_that_works(nia):
    x = np.random.default_rng(0).integers(50, 999, (6, 20_001))
    x[:, 0] = range(6)
    header = ",".join(["id", *(f"g{j}" for j in range(20_000))])
    np.savetxt("cohort.csv", x, "%d", ",", header=header, comments="")
    printed = nia(*TABLE, "dataset.path=cohort.csv", code=2)
    assert re.search(r"features would need about [\d,]+ GB.*preprocess.max_features", printed)
    assert run(nia, "preprocess.max_features=20", "nia=pearson")[1]["n_features"] == 20


def blocks(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_recovers_its_simulated_pathways(nia):
    exec(blocks("guides/tutorial.md", "python")[0], {})
    Path("my_conf/preprocess").mkdir(parents=True)
    Path("my_conf/preprocess/mine.yaml").write_text(blocks("guides/tutorial.md", "yaml")[0])
    for command in blocks("guides/tutorial.md", "sh"):
        nia(*shlex.split(command.replace("\\\n", " "))[1:], "report=none")

    def found(folder):
        edges = pd.read_csv(f"{folder}/edges.csv")
        steps = edges[["source", "target"]].map(lambda name: 100 * ord(name[0]) + int(name[1:]))
        true = (steps["source"] - steps["target"]).abs() == 1
        return true.sum(), (~true).sum()

    table = (Path(__file__).parents[2] / "docs/guides/tutorial.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| `(\w+)` \|.*\| (\d+) \| (\d+) \|", table)
    assert {name: found(name) for name, *_ in stated} == {n: (int(a), int(b)) for n, a, b in stated}
    assert len(stated) == 3


def test_dilution_explains_nearly_all_strong_pairs_in_real_urine(nia, shared):
    path = shared / "data/formats/metaboanalyst_rows_human_cachexia.csv"
    for preset, edges in [("none", 279), ("auto", 3)]:
        options = f"preprocess={preset}", "nia=pearson", "cutoff=fixed", f"hydra.run.dir={preset}"
        nia(*TABLE, f"dataset.path={path}", *options)
        assert len(pd.read_csv(f"{preset}/edges.csv")) == edges
