"""Pathways, connected sets and joined tables. Values are simulated unless from ../shared."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nia
from nia.data import join
from nia.knowledge.genes import gene_of

NAMES = [f"f{k:02}" for k in range(60)]
PATHWAYS = pd.DataFrame({"pathway": [f"way {k // 6}" for k in range(60)]}, NAMES)


def cohort(seed, shift=0.0, n=80, alike=0.6):
    """Ten pathways of six correlated features. `shift` is added in cases."""
    rng, is_case = np.random.default_rng(seed), np.arange(n) % 2
    x = np.sqrt(alike) * rng.normal(size=(n, 10)).repeat(6, axis=1)
    x += np.sqrt(1 - alike) * rng.normal(size=(n, 60)) + is_case[:, None] * shift
    samples = pd.DataFrame({"state": np.where(is_case, "case", "control")})
    return nia.Dataset(pd.DataFrame(x, columns=NAMES), "log", samples=samples, features=PATHWAYS)


def run(data):
    return nia.infer_network(data, traits=["state"], preprocess="none", prior="none")


def test_a_pathway_that_changes_is_named_with_its_members():
    data = cohort(0, 1.5 * (np.arange(60) // 6 == 3))
    found = run(data)
    best, *others = found.tables["pathway_changes"].itertuples()
    assert (best.term, best.n_higher, best.n_lower) == ("way 3", 6, 0)
    assert best.q_beyond_others < 0.01 and all(row.q > 0.05 for row in others)
    assert any(
        "More than the other features do: way 3 (6 higher of 6)" in s for s in found.findings
    )
    score = stats.zscore(stats.zscore(data.values.iloc[:, 18:24]).mean(axis=1), ddof=1)
    assert best.effect == pytest.approx(score[1::2].mean() - score[::2].mean())
    compared = nia.compare_groups(data, "state", preprocess="none", permutations=20)
    assert compared.tables["pathway_changes"].loc[0, ["group", "term"]].tolist() == [
        "case",
        "way 3",
    ]


def test_members_that_part_count_and_a_single_member_does_not():
    shift = np.zeros(60)
    shift[:6], shift[6] = [1.5, 1.5, 1.5, -1.5, -1.5, -1.5], 2
    table = run(cohort(1, shift)).tables["pathway_changes"].set_index("term")
    assert table.loc["way 0", "q"] < 1e-3 and table.loc["way 1", "q"] > 0.05


@pytest.mark.slow
def test_correlated_members_keep_the_level_where_a_count_of_them_would_not():
    tables = [run(cohort(seed, n=30)).tables for seed in range(30)]
    p = pd.concat(one["pathway_changes"] for one in tables)["p"]
    assert 0.01 < (p <= 0.05).mean() <= 0.06
    assert sum(one["pathway_changes"]["q_beyond_others"].min() <= 0.05 for one in tables) <= 2
    as_independent = [
        stats.combine_pvalues(rows["p"]).pvalue
        for one in tables
        for _, rows in one["feature_traits"].groupby(
            one["feature_traits"]["node"].map(PATHWAYS["pathway"])
        )
    ]
    assert np.mean(np.array(as_independent) <= 0.05) > 0.09


def test_where_everything_changes_no_pathway_stands_out():
    found = run(cohort(2, 1.5))
    assert any("10 change" in text and "None stands out" in text for text in found.findings)


def test_the_connected_set_that_makes_a_trait_is_found():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 20))
    for k in range(1, 20):
        x[:, k] = 0.4 * x[:, k - 1] + np.sqrt(0.84) * x[:, k]
    trait = x[:, 8:11].sum(axis=1) + rng.normal(size=400)
    table = pd.DataFrame(x, columns=NAMES[:20]).assign(state=trait)
    best = nia.infer_network(table, traits=["state"]).tables["connected_sets"].iloc[0]
    assert sorted(best["higher"].split("; ")) == ["f08", "f09", "f10"]
    assert best["r"] == pytest.approx(np.corrcoef(x[:, 8:11].sum(axis=1), trait)[0, 1], abs=0.005)
    assert "connected_sets" not in run(cohort(0)).tables


COMPOUNDS = ["phenylalanine", "tyrosine", "citrate", "alanine", "taurine", "serine"]
PROTEINS = ["Paxillin", "Growth hormone", "Phenylalanine hydroxylase", "Leptin", "Insulin receptor"]


def tables(names=PROTEINS):
    x = np.random.default_rng(0).normal(size=(100, 6 + len(names)))
    x[:, 1] += x[:, 0]
    x[:, 8] -= x[:, 0]
    frame = pd.DataFrame(x, [f"S{k:03}" for k in range(100)], [*COMPOUNDS, *names])
    return frame[COMPOUNDS], frame[names]


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        (PROTEINS, "protein"),
        (["P49023", "P01241", "sp|P00439|PH4H_HUMAN", "P41159"], "protein"),
        (["IL6", "Nnmt", "PAH", "LDHA", "TP53"], "gene"),
        (["ENSG00000089159", "ENSG00000259384", "ENSG00000171759.10"], "gene"),
        (["Bacteroides_fragilis", "g__Blautia", "Prevotella copri", "Dorea"], "taxon"),
        (["CA", "GCDCA", "TCA", "ATP", "GABA", "ADMA", "PC 34:1", "X-12345"], "compound"),
    ],
)
def test_kinds_are_told_by_their_names(names, kind):
    assert set(nia.read(tables(names)[1]).kinds) == {kind}
    assert set(nia.read(tables(names)[1], kind="taxon").kinds) == {"taxon"}


def test_an_enzyme_is_known_by_symbol_id_or_name():
    texts = [
        "Pah",
        "P00439",
        "sp|P00439|PH4H_HUMAN",
        "ENSG00000171759.10",
        "Phenylalanine hydroxylase",
    ]
    assert {gene_of([text]).symbol for text in texts} == {"PAH"}
    assert "C00079" in gene_of(["PAH"]).substrates and "C00082" in gene_of(["PAH"]).products
    assert gene_of(["CAT eye syndrome protein"]) is None


@pytest.mark.parametrize("is_one_table", [False, True])
def test_proteins_are_no_compounds_and_enzymes_explain_edges(is_one_table):
    compounds, proteins = tables()
    parts = {"metabolites": nia.read(compounds), "panel": nia.read(proteins)}
    found = nia.infer_network(compounds.join(proteins) if is_one_table else join(parts))
    nodes = found.nodes.set_index("node")
    assert nodes.loc[PROTEINS, "compound"].isna().all() and "unknowns" not in found.tables
    assert sorted(found.edges["explanation"]) == ["enzyme", "known reaction"]
    if not is_one_table:
        (edge,) = found.tables["cross_edges"].itertuples()
        assert (edge.source_table, edge.target, edge.enzyme) == ("panel", "phenylalanine", "PAH")


def test_another_organism_turns_human_reactions_off():
    found = nia.infer_network(tables()[0].join(tables()[1]), organism="Arabidopsis")
    assert set(found.edges["explanation"]) == {"transformation", "unexplained"}
    assert "pathway" not in found.nodes and "in_prior" not in found.edges


@pytest.mark.slow
def test_a_pathway_of_metabolites_names_no_module_of_proteins(shared):
    folder = shared / "data/atlas/motrpac_fat"
    metabolites = nia.read(folder / "values.csv.gz", metadata=folder / "samples.csv")
    found = nia.infer_network(join({"m": metabolites, "p": nia.read(folder / "proteins.csv.gz")}))
    proteins = found.nodes[found.nodes["source"] == "p"]
    assert set(proteins["feature_kind"]) == {"protein"} and proteins["compound"].isna().all()
    shares = (found.nodes["source"] == "p").groupby(found.nodes["module"]).mean()
    named = found.tables["modules"].dropna(subset="q")
    assert (
        len(named)
        and (shares[named["module"][~named["label"].str.startswith("partly")]] < 0.5).all()
    )
