"""Several cohorts: reading, matching, pooling and scoring them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlwt
from scipy import stats

import nia as library
from nia.analysis.pooling import CohortEvidence, PooledEvidence
from nia.core.dataset import Dataset
from nia.knowledge.recognise import recognise
from nia.prior.across_cohorts import common_names
from nia.prior.igg import GLYCOFORMS, igg_network
from nia.simulate.gaussian import gaussian
from nia.stats.discoveries import two_sided


def cohort(seed, n=80, link=1.0, names="abcdef"):
    """Simulated intensities: a drives b and c drives d, the latter by `link`."""
    x = np.random.default_rng(seed).normal(size=(n, len(names)))
    x[:, 1] += x[:, 0]
    x[:, 3] += link * x[:, 2]
    return pd.DataFrame(np.exp(8 + 0.3 * x), columns=list(names))


def by_pair(result):
    return result.edges.set_index(result.edges["source"] + result.edges["target"])


def test_pooling_is_stouffers_and_cochrans():
    z, n = np.array([2.5, -0.4, 1.7]), np.array([30, 200, 90])
    one = np.zeros(1, np.int64)
    pool = PooledEvidence({str(k): CohortEvidence(one, n[k], z[[k]], z[[k]]) for k in range(3)}, 1)

    def stouffer(kept):
        return stats.combine_pvalues(stats.norm.sf(z[kept]), "stouffer", np.sqrt(n[kept])).pvalue

    assert two_sided(pool.z) == pytest.approx(2 * stouffer([0, 1, 2]))
    worst = max(stouffer(rest) for rest in ([0, 1], [0, 2], [1, 2]))
    assert pool.p_without_the_best() == pytest.approx(min(1, 2 * worst))
    effects = z / np.sqrt(n)
    q = n @ (effects - np.average(effects, weights=n)) ** 2
    np.testing.assert_allclose(np.ravel(pool.heterogeneity(one)), [1 - 2 / q, stats.chi2.sf(q, 2)])


def test_an_edge_of_one_cohort_is_told_from_one_of_all():
    tables = {"x": cohort(0, 300, link=2), "y": cohort(1, link=0), "z": cohort(2, link=0)}
    edges = by_pair(library.replicate_network(tables))
    assert list(edges["holds_in"].sort_index()) == ["x; y; z", "x"]
    assert edges.loc["ab", "q_replicated"] < 1e-6 < 0.05 < edges.loc["cd", "q_replicated"]
    assert edges.loc["cd", "heterogeneity_p"] < 1e-6 < 0.05 < edges.loc["ab", "heterogeneity_p"]


@pytest.mark.slow
def test_weak_evidence_adds_up():
    tables = [cohort(seed, 40, link=0.25) for seed in range(8)]
    assert sum("cd" in by_pair(library.infer_network(t)).index for t in tables) < 3
    assert "cd" in by_pair(library.replicate_network(tables)).index


def test_cohorts_that_differ_only_in_level_give_no_edge():
    rng, found = np.random.default_rng(0), 0
    for _ in range(6):
        logs = [rng.normal(rng.normal(8, 1, 12), 0.3, (40, 12)) for _ in range(3)]
        table = pd.DataFrame(np.exp(np.vstack(logs))).add_prefix("f")
        result = library.replicate_network(
            table.assign(site=np.repeat([1, 2, 3], 40)), group="site"
        )
        found += len(result.edges) > 0
    assert found <= 1


def test_a_pair_needs_two_cohorts_unless_told_otherwise():
    tables = [cohort(0), cohort(1, names="abghef")]
    assert list(by_pair(library.replicate_network(tables)).index) == ["ab"]
    assert set(by_pair(library.replicate_network(tables, min_cohorts=1)).index) == {
        "ab",
        "cd",
        "gh",
    }


def test_features_match_by_compound_and_never_against_their_ids():
    def identities(names, **annotations):
        features = pd.DataFrame(annotations, names)
        return recognise(Dataset(pd.DataFrame(columns=names), features=features))

    first = identities(
        ["citrate", "L-Alanine", "PC(34:1)", "M1", "X-12"], kegg=["", "", "", "C00065", ""]
    )
    second = identities(
        ["Citric acid", "alanine", "alanine #2", "PC aa C34:1", "M1", "x-12"],
        kegg=["", "", "", "", "C00082", ""],
    )
    common = common_names({"a": first, "b": second})["b"]
    expected = ["citrate", "L-Alanine", "alanine #2", "PC(34:1)", "M1 (b)", "X-12"]
    assert [common[name] for name in second] == expected


def test_a_nia_without_p_values_still_gets_q_values():
    edges = by_pair(library.replicate_network([cohort(0), cohort(1)], "informed"))
    assert set(edges.index) == {"ab", "cd"}
    assert (edges["q"] < 1e-6).all()


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([cohort(0), cohort(0)], {}, "would count twice"),
        ([cohort(0)], {}, "two cohorts or more"),
        ([cohort(0), cohort(1, names="uvwxyz")], {}, "No two features are in 2 cohorts"),
        (cohort(0), {}, "Give several tables"),
        ([cohort(0), cohort(1)], {"cutoff": "stability"}, "samples of one table"),
        ([cohort(0), cohort(1)], {"covariates": ["age"]}, "cohort_1: .*age"),
        (cohort(0).assign(site=["A", "a"] * 40), {"group": "site"}, "letter case"),
    ],
)
def test_what_cannot_be_pooled_is_refused_with_its_cause(tables, options, message):
    with pytest.raises(library.InputError, match=message):
        library.replicate_network(tables, **options)


@pytest.mark.slow
def test_the_command_pools_files_as_the_function_does(nia):
    for seed, name in enumerate("xy"):
        cohort(seed).rename(index=f"{name}_patient{{}}".format).to_csv(
            f"{name}.csv", index_label="id"
        )
    files = ("dataset=cohorts", "dataset.paths=[x.csv,y.csv]")
    nia("task=replicate", *files, "hydra.run.dir=out")
    expected = library.replicate_network(["x.csv", "y.csv"]).edges
    np.testing.assert_allclose(pd.read_csv("out/edges.csv")["q"], expected["q"])
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert "2 cohorts give 2 pooled edges" in report
    assert "Figures left out" not in report and "_patient" not in report
    assert "task=replicate" in nia(*files, "hydra.run.dir=other", code=2)


def test_a_folder_of_cohorts_is_scored_against_each_reference(tmp_path):
    for seed, (name, rows) in enumerate(
        {"right": "a,b\nc,d", "wrong": "a,e\nc,f", "bare": ""}.items()
    ):
        (tmp_path / name).mkdir()
        cohort(seed).to_csv(tmp_path / name / "values.csv", index=False)
        if rows:
            (tmp_path / name / "reference.csv").write_text(
                f"source,target\n{rows}\nb,\nd,\ne,\nf,\n"
            )
    result = library.score_cohorts([tmp_path], directed=True)
    table = result.tables["cohorts"].set_index("cohort")
    assert list(table.index) == ["right", "wrong"]
    assert list(table.loc["right", ["aupr", "aupr_directed"]]) == [1, 0.5]
    assert table.loc["wrong", "aupr"] < 0.5
    assert result.metrics["aupr"] == table["aupr"].mean()
    assert any("Left out bare" in note.text for note in result.notes)


def test_the_glycomics_experiment_pools_every_sheet_of_residuals(nia):
    book = xlwt.Workbook()
    for seed, name in enumerate(["Korčula2013_residuals", "Vis_residuals", "Split_residuals"]):
        values = gaussian(igg_network(), n_samples=80, seed=seed).values[list(GLYCOFORMS)]
        sheet = book.add_sheet(name)
        rows = [["gid", *GLYCOFORMS], *([f"{seed}s{i}", *r] for i, r in enumerate(values.values))]
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell)
    book.save("igg.xls")
    nia(
        "experiment=benedetti_replication", "dataset.path=igg.xls", "report=none", "hydra.run.dir=o"
    )
    cohorts = pd.read_csv("o/cohorts.csv")
    assert list(cohorts["cohort"]) == ["Korčula2013", "Vis", "Split"]
    assert (cohorts["aupr_pooled"] > cohorts["aupr_alone"]).all()
    assert json.loads(Path("o/metrics.json").read_text())["precision"] > 0.9
