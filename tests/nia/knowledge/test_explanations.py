import pandas as pd
import pytest

import nia
from nia.knowledge.reactions import joined


def edges_of(data):
    edges = nia.infer_network(data, "pearson", cutoff="none", preprocess="none").edges
    rows = edges.fillna({"detail": "", "enzyme": "", "change": ""}).itertuples()
    return {frozenset((row.source, row.target)): row for row in rows}


def test_each_kind_of_explanation(table):
    names = "phenylalanine tyrosine dopamine citrate fumarate anserine carnosine metformin"
    edges = edges_of(table([*names.split(), "Phe", "PC 34:1", "PC 36:1", "PC 40:6"]))
    for a, b, explanation, words in [
        ("phenylalanine", "tyrosine", "known reaction", "phenylalanine hydroxylase (EC 1.14.16.1)"),
        ("phenylalanine", "Phe", "same compound", ""),
        ("PC 34:1", "PC 36:1", "lipid step", "elongation"),
        ("tyrosine", "dopamine", "two steps", "through"),
        ("citrate", "fumarate", "same pathway", "TCA cycle"),
        ("PC 34:1", "PC 40:6", "same class", "PC"),
        ("anserine", "carnosine", "transformation", "CH2)"),
        ("metformin", "citrate", "unexplained", ""),
    ]:
        row = edges[frozenset((a, b))]
        assert row.explanation == explanation
        assert words in row.detail + row.enzyme


def test_masses_alone_explain_unnamed_features_from_source_to_target(table):
    edges = edges_of(table(list("abcd"), mz=[166.0863, 182.0812, 194.1176, 182.1300]))
    changes = {row.source + row.target: row.change for row in edges.values() if row.change}
    assert changes == {"ab": "hydroxylation (+O)", "ac": "elongation (+C2H4)"}
    half_named = table(list("abc"), formula=["C9H11NO2", None, None], mz=[166.0863, 182.0812, 50])
    assert edges_of(half_named)[frozenset("ab")].change == "hydroxylation (+O)"
    reverse = edges_of(table(list("abc"), formula=["C4H6O5", "C4H4O4", None]))
    assert reverse[frozenset("ab")].change == "dehydration (-H2O)"


def test_a_couple_is_set_apart_from_the_reactions_main_pair():
    alanine, oxoglutarate, pyruvate, glutamate = "C00041", "C00026", "C00022", "C00025"
    assert set(joined([alanine, oxoglutarate], [pyruvate, glutamate])) == {
        (alanine, pyruvate, ()),
        (oxoglutarate, glutamate, (oxoglutarate, glutamate)),
    }
    assert set(joined(["acyl-CoA", "C00037"], ["conjugate", "C00010"])) >= {
        ("acyl-CoA", "conjugate", ()),
        ("C00037", "conjugate", ("C00037",)),
    }


def test_nodes_gain_columns_and_keep_the_users_own(table):
    own = {"class": ["mine"] * 3, "class_recognised": ["also mine"] * 3}
    data = table(["glycine", "serine", "PC aa C34:1"], **own)
    nodes = nia.infer_network(data, "pearson", cutoff="none", preprocess="none").nodes
    nodes = nodes.set_index("node")
    assert nodes[list(own)].to_dict("list") == own
    serine = nodes.loc["serine", ["compound", "compound_key", "formula", "matched_by"]]
    assert serine.tolist() == ["L-Serine", "C00065", "C3H7NO3", "name"]
    assert nodes.loc["PC aa C34:1", "class_recognised_recognised"] == "PC"


@pytest.mark.parametrize("names", [list("abcde"), ["CS", "MET", "PC", "ACTB", "GCA"]])
def test_other_tables_gain_nothing(table, names):
    result = nia.infer_network(table(names))
    plain = nia.infer_network(table(names), prior="none")
    pd.testing.assert_frame_equal(result.edges, plain.edges)
    assert "explanation" not in result.edges and "matched_by" not in result.nodes
