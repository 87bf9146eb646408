from dataclasses import replace

import pandas as pd
import pytest

from nia.core.errors import InputError, NotApplicable
from nia.prior import from_file, read_network

NAMES = ["ala", "gly", "NO", "2 hg", "ser"]
CHAIN = ["2 hg-NO", "NO-gly", "ala-gly"]
LISTS = {
    "header": "source,target\nala,gly\ngly,NO\nNO,2 hg\n",
    "no header": "ala,gly\ngly,NO\nNO,2 hg\n",
    "own header": "Metabolite A;Metabolite B\nala;gly\ngly;NO\nNO;2 hg\n",
    "header over weights": "u\tv\tw\nala\tgly\t0.5\ngly\tNO\t1\nNO\t2 hg\t2\n",
    "weights, no header": "ala,gly,0.5\ngly,NO,1\nNO,2 hg,2\n",
    "row numbers": ",a,b\n1,ala,gly\n2,gly,NO\n3,NO,2 hg\n",
    "other columns first": "enzyme,TO,FROM\nE1,gly,ala\nE2,NO,gly\nE3,2 hg,NO\n",
    "interaction between": "ala\tpp\tgly\ngly\tpp\tNO\nNO\tpp\t2 hg\n",
    "title": "My network\n\nsource,target\nala,gly\n\ngly,NO\nNO,2 hg\n",
    "comments": "# made by hand\nala,gly\n# more\ngly,NO\nNO,2 hg\n",
    "repeats": "ala,gly\ngly,ala\nala,ala\ngly,NO\nNO,2 hg\nala,gly\n",
    "edges.csv": "source,target,score,in_prior\nala,gly,0.9,True\nNO,gly,0.5,\n2 hg,NO,0.4,False\n",
}
MATRICES = {
    "full": ",ala,gly,NO,2 hg\nala,0,1,0,0\ngly,1,0,1,0\nNO,0,1,0,1\n2 hg,0,0,1,0\n",
    "upper, blank": ";ala;gly;NO;2 hg\nala;;1;;\ngly;;;1;\nNO;;;;1\n2 hg;;;;\n",
    "lower, NA": "id,ala,gly,NO,2 hg\nala,1,NA,NA,NA\ngly,1,1,NA,NA\nNO,0,1,1,NA\n2 hg,0,0,1,1\n",
    "no diagonal": ",ala,gly,NO\ngly,1,,\nNO,0,1,\n2 hg,0,0,1\n",
    "weights": ";ala;gly;NO;2 hg\nala;0,0;-0,5;0;0\ngly;0;0;1e-3;0\nNO;0;0;0;2\n2 hg;0;0;0;0.00\n",
    "logical": ",ala,gly,NO,2 hg\nala,FALSE,TRUE,,\ngly,,,TRUE,\nNO,,,,x\n2 hg,,,,FALSE\n",
    "rows reordered": ",ala,gly,NO,2 hg\nNO,0,1,0,1\nala,0,1,0,0\n2 hg,0,0,1,0\ngly,1,0,1,0\n",
    "names from R": ",ala,gly,NO,X2.hg\nala,0,1,0,0\ngly,1,0,1,0\nNO,0,1,0,1\n2 hg,0,0,1,0\n",
    "no row names": "ala,gly,NO,2 hg\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n",
}


@pytest.mark.parametrize("form", LISTS | MATRICES)
def test_every_form_gives_the_same_network(form, saved, measured, edges):
    path = saved((LISTS | MATRICES)[form])
    for network in (read_network(path), from_file(measured(NAMES), path)):
        assert edges(network) == CHAIN
        assert sorted(network.nodes) == sorted(NAMES[:4])


def test_workbooks_and_spaces(tmp_path, saved, edges):
    pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"]}).to_excel(tmp_path / "known.xlsx")
    assert edges(read_network(tmp_path / "known.xlsx")) == ["a-b", "b-c"]
    spaced = read_network(saved("a pp b\nb pp c\nd\n", "known.sif"))
    assert (edges(spaced), sorted(spaced.nodes)) == (["a-b", "b-c"], list("abcd"))


def test_a_first_edge_is_not_taken_for_a_header(saved, measured, edges):
    path = saved("gene1,gene2\ngene3,gene4\n")
    data = measured(["gene1", "gene2", "gene3", "gene4"])
    assert (
        edges(from_file(data, path)) == edges(read_network(path)) == ["gene1-gene2", "gene3-gene4"]
    )


def test_numbers_as_names(saved, measured, edges):
    path = saved("a,b,weight,p\n1,2,0.5,0.1\n2,3,0.7,0.2\n3,4,0.1,0.3\n")
    assert edges(from_file(measured("1234"), path)) == ["1-2", "2-3", "3-4"]


def test_the_ends_are_the_columns_that_name_features(saved, measured, edges):
    path = saved("id1,id2,name1,name2\nC1,C2,ala,gly\nC2,C3,gly,ser\n")
    assert edges(from_file(measured(NAMES), path)) == ["ala-gly", "gly-ser"]
    assert edges(read_network(path, columns=("ID1", "id2"))) == ["C1-C2", "C2-C3"]
    data = measured(NAMES, kegg=["C2", "C1", None, "C3", "C3"])
    assert edges(from_file(data, path, match_on="kegg")) == ["2 hg-ala", "ala-gly", "ala-ser"]


def test_letter_case_is_ignored_unless_it_tells_features_apart(saved, measured, edges):
    path = saved("ALA,Gly\nala,CO\nco,gly\nGLY,ala\n")
    assert edges(from_file(measured(["ala", "gly", "CO", "Co"]), path)) == ["CO-ala", "ala-gly"]


def test_a_reaction_keeps_its_direction(saved, measured):
    network = from_file(measured(NAMES), saved("product,substrate\nala,ser\ngly,ala\n"))
    assert sorted(network.pairs()) == [("ala", "gly"), ("ser", "ala")]


def test_the_match_is_reported(saved, measured):
    folding, coverage = from_file(measured(NAMES), saved(LISTS["repeats"])).notes
    assert "3 repeated, reversed or self edges" in folding.text
    assert "covers 4 of the 5 features, with 3 edges" in coverage.text
    assert coverage.features == ("ser",)
    (typo,) = from_file(measured(NAMES), saved(LISTS["header"] + "ser,glly\n")).notes
    assert "1 of its names match no feature (glly)" in typo.text
    assert from_file(measured(NAMES), saved(LISTS["header"]), widen=True).nodes == tuple(NAMES)


def test_no_match_shows_names_from_both_sides(saved, measured):
    with pytest.raises(InputError, match=r"It has C1, C2, C3; the data have ala, gly"):
        from_file(measured(NAMES), saved("C1,C2\nC2,C3\n"))


@pytest.mark.parametrize("text", [LISTS["no header"], MATRICES["full"]])
def test_a_transposed_table_is_named(text, saved, measured):
    data = measured(NAMES)
    with pytest.raises(InputError, match='samples_in="columns"'):
        from_file(replace(data, values=data.values.T), saved(text))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("ala\ngly\n", InputError, "one column"),
        (MATRICES["full"].replace("1,0,1,0", "1,0,?,0"), InputError, r"gly and NO is '\?'"),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", InputError, "matrix without names"),
        ("id,a,b,c\n1,0.2,3,4\n2,5,6,7\n", InputError, "neither an edge list nor a matrix"),
        ("source,weight\nala,0.5\ngly,1.5\n", InputError, "head the two ends"),
        ("source,target\n", InputError, "no edges"),
        ("ala,x\ngly,y\n", NotApplicable, "joins no pair"),
        (",ala,gly,ser\nala,1,.2,.1\ngly,.2,1,.4\nser,.1,.4,1\n", NotApplicable, "every pair"),
    ],
)
def test_unusable_files_are_refused(text, error, message, saved, measured):
    with pytest.raises(error, match=message):
        from_file(measured(NAMES), saved(text))
