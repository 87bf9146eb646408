"""Naming the enzyme, on simulated patients with real compounds' names."""

import numpy as np
import pandas as pd
import pytest

import nia

NAMES = [
    *("phenylalanine", "tyrosine", "arginine", "ornithine", "citrulline", "glycine", "serine"),
    *("cholate", "glycocholate", "4-methyl-2-oxopentanoate", "isovalerylcarnitine", "leucine"),
]
QUICK = {"permutations": 39, "bootstraps": 0}


def patients(sizes, shifts):
    """Log levels. Each diagnosis moves some compounds."""
    labels = np.repeat(list(sizes), list(sizes.values()))
    table = pd.DataFrame(np.random.default_rng(0).normal(10, 0.3, (len(labels), 12)), None, NAMES)
    for diagnosis, moved in shifts.items():
        table.loc[labels == diagnosis, list(moved)] += list(moved.values())
    return table.assign(diagnosis=labels)


def first(result, group):
    return result.tables["reaction_changes"].query("group == @group").iloc[0]


@pytest.mark.parametrize("scale", ["log", "standardised"])
@pytest.mark.slow
def test_many_rare_diagnoses_are_each_set_against_the_baseline(scale):
    sizes = {f"rare {k}": 1 + k % 3 for k in range(22)} | {"undiagnosed": 50}
    shifts = {
        "rare 0": {"phenylalanine": 3, "tyrosine": -1},
        "rare 2": {"4-methyl-2-oxopentanoate": 2, "leucine": 2, "isovalerylcarnitine": -2},
    }
    result = nia.compare_groups(patients(sizes, shifts), "diagnosis", scale=scale)
    assert "phenylalanine hydroxylase" in first(result, "rare 0")["enzyme"]
    assert first(result, "rare 2")["enzyme"].startswith("branched-chain 2-oxoacid dehydrogenase")
    assert "3-Methylbutanoyl-CoA" in first(result, "rare 2")["route"]
    assert len(result.tables["leading_reactions"]) == 3 * 22
    assert any("no fold change" in n.text for n in result.notes) == (scale == "standardised")


def test_only_an_enzyme_that_stands_out_is_named():
    sizes = {"control": 50, "blocked": 5, "mild": 5, "well": 5}
    shifts = {"blocked": {"phenylalanine": 3, "tyrosine": -1}, "mild": {"tyrosine": -0.8}}
    result = nia.compare_groups(patients(sizes, shifts), "diagnosis", scale="log")
    named = result.tables["leading_reactions"].dropna(subset="enzyme")
    assert named[["group", "rank", "raised"]].to_numpy().tolist() == [
        ["blocked", 1, "phenylalanine"]
    ]
    assert "phenylalanine hydroxylase (EC 1.14.16.1), which stands out" in result.findings[0]
    result = nia.compare_groups(patients(sizes, {"mild": shifts["mild"]}), "diagnosis", scale="log")
    assert "no reaction stands out" in result.findings[0]
    assert "EC" not in result.findings[0]


def test_an_enzyme_is_named_though_it_joins_no_measured_pair():
    table = patients({"control": 50, "a": 5, "b": 5, "c": 5}, {"a": {"leucine": 9}})
    table = table.rename(columns={"leucine": "glutarylcarnitine"})
    leading = nia.compare_groups(table, "diagnosis", scale="log").tables["leading_reactions"]
    assert leading.loc[0, "enzyme"].startswith("glutaryl-CoA dehydrogenase")
    assert leading.query("group == 'a'")["rank"].tolist() == [1, 2, 3]


def test_patients_without_controls_are_set_against_one_another():
    table = patients({f"rare {k}": 1 for k in range(40)}, {"rare 7": {"phenylalanine": 4}})
    result = nia.compare_groups(table, "diagnosis", scale="log")
    assert "phenylalanine hydroxylase" in first(result, "rare 7")["enzyme"]
    assert any("against 'all other samples'" in note.text for note in result.notes)
    with pytest.raises(nia.InputError):
        nia.compare_groups(table.assign(diagnosis=range(40)), "diagnosis", scale="log")


@pytest.mark.slow
def test_a_cosubstrate_does_not_crowd_the_list():
    table = patients(
        {"control": 30, "ill": 30}, {"ill": {"glycine": 5, "serine": 5, "tyrosine": 1}}
    )
    changes = nia.compare_groups(table, "diagnosis", scale="log", **QUICK).tables[
        "reaction_changes"
    ]
    minor = changes["cosubstrate"].notna()
    assert changes["t"].abs()[minor].max() > changes["t"].abs()[~minor].max()
    assert minor.is_monotonic_increasing
    assert changes.loc[0, "target"] == "tyrosine"


def test_a_prior_of_ones_own_gets_enzymes_and_the_nodes_their_compounds():
    table = patients({"control": 30, "ill": 30}, {"ill": {"tyrosine": -1}})
    prior = nia.Network.from_pairs([("tyrosine", "phenylalanine"), ("serine", "leucine")])
    result = nia.compare_groups(table, "diagnosis", prior=prior, permutations=39, bootstraps=2)
    assert len(result.tables["reaction_changes"]) == 2
    assert "EC 1.14.16.1" in first(result, "ill")["enzyme"]
    assert result.nodes.set_index("node").loc["tyrosine", "formula"] == "C9H11NO3"


def test_a_slip_in_the_labels_is_still_an_error():
    with pytest.raises(nia.InputError, match="'il' has 1"):
        nia.compare_groups(patients({"control": 30, "ill": 30, "il": 1}, {}), "diagnosis")


@pytest.mark.slow
def test_inborn_errors_point_to_their_enzymes(shared):
    folder = shared / "data/cohorts/miller_iem"
    data = nia.read(folder / "values.csv.gz", metadata=folder / "samples.csv")
    result = nia.compare_groups(data, "diagnosis")
    assert "phenylalanine hydroxylase" in first(result, "Phenylketonuria")["enzyme"]
    assert "arginase" in first(result, "Argininemia")["enzyme"]
    assert any("z-scores" in note.text for note in result.notes)
    ranking = result.tables["enzyme_ranking"].query("stands_out").set_index("group")["enzyme"]
    assert "EC 6.4.1.3" in ranking["Propionic aciduria"]
    assert "Ornithine transcarbamoylase" not in ranking  # treatment hides the block
