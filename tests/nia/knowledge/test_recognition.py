"""The expected compounds are model-labelled, apart from the cohorts' own ids."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nia.knowledge import catalogue as cached
from nia.knowledge.formulas import mass
from nia.knowledge.identifiers import compound_ids
from nia.knowledge.recognise import recognise, recognise_names

COMPANY = ("glycine", "taurine", "citrate", "choline", "creatine")
SPELLINGS = {
    "C00186": "lactate; L-Lactic acid; LACTIC ACID; Lactic.acid; lactic_acid; lactic acid 2TMS",
    "C00256": "D-lactate; (R)-lactic acid",
    "C00026": "α-Ketoglutaric acid; 2-oxoglutarate; alpha-ketoglutarate*; aKG; X2.oxoglutarate",
    "C00099": "β-alanine; beta-Alanine; b-alanine; ß-Alanine",
    "C00041": "alanine; Ala; DL-Alanine; Alanine [M+H]+; alanine_pos; Alanine (µM); alanine.1",
    "C00719": "betaine; glycine betaine",
    "C01089": "3-hydroxybutyrate (BHBA); 3-OH-butyrate; beta-hydroxybutyric acid",
    "C00092": "glucose 6-phosphate; Glucose-6-P; G6P; alpha-D-glucose 6-phosphate",
    "C00249": "palmitate (16:0); Palmitic acid; FA 16:0; FFA(16:0); hexadecanoate",
    "C00025": "C00025; HMDB00148; HMDB0000148; CHEBI:16015; Glu | glutamate",
    "CAR 16:0": "palmitoylcarnitine (C16); C16 carnitine; Hexadecanoyl-L-carnitine; AC(16:0)",
}


def among_compounds(name):
    return recognise_names((name, *COMPANY))[0]


@pytest.mark.parametrize(("key", "spellings"), SPELLINGS.items())
def test_spellings_of_one_compound_share_a_key(key, spellings):
    names = spellings.split("; ")
    assert {name: among_compounds(name).key for name in names} == dict.fromkeys(names, key)


@pytest.mark.parametrize(
    "names",
    [
        "oleate (18:1n9); oleate--18-1n9; oleate..18.1n9.",
        "eicosenoate (20:1n9 or 11); eicosenoate--20-1n9-or-11",
        "3-hydroxybutyrate; 3-hydroxybutyrate--bhba; X3.hydroxybutyrate..BHBA.",
        "kynurenine; Kynurenine (no IS); kynurenine_M+H_feature2",
        "dTMP; dtmp",
        "glutamylvaline; alpha-glutamylvaline; Glu-Val",
        "gamma-glutamylglutamine; (5-L-Glutamyl)-L-glutamine; C05283",
        "asparaginylleucine; asparagylleucine",
        "N2-acetylarginine; N-.alpha.-Acetyl-L-arginine",
        "N5-acetylornithine; N-delta-acetylornithine",
        "tau-methylhistidine; τ-Methylhistidine",
        "gamma-CEHC glucuronide; gama-CEHC-glucuronide",
        "taurochenodeoxycholate; Taurochenodesoxycholic acid; HMDB0000951",
        "urocanate; trans-urocanate; HMDB0062562",
        "phenyllactate; 3-phenyllactic acid; HMDB0000748",
        "docosapentaenoate (22:5n3); FA 22:5n-3; FA-N3(22:5); C16513",
    ],
)
def test_cohorts_spellings_and_ids_meet(names):
    keys = {among_compounds(name).key for name in names.split("; ")}
    assert len(keys) == 1
    assert all(keys)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("urocanate", "cis-urocanate"),
        ("N-carbamoyl-beta-alanine", "N-carbamoylalanine"),
        ("gamma-glutamylvaline", "alpha-glutamylvaline"),
        ("N2-acetylornithine", "N-delta-acetylornithine"),
        ("2R,3R-dihydroxybutyrate", "2S,3R-dihydroxybutyrate"),
        ("FA 22:5n-3", "FA 22:5n-6"),
        ("FA 18:2n-6", "FA 18:2n6t"),
        ("glutamine", "glutamine--13c5"),
        ("oleate", "oleate (18:1n9) | vaccenate (18:1n7)"),
    ],
)
def test_isomers_and_standards_stay_apart(one, other):
    assert among_compounds(one).key not in ("", among_compounds(other).key)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("leucine/isoleucine", "C6H13NO2"),
        ("glucose | fructose", "C6H12O6"),
        ("hydroxybutyrate", "C4H8O3"),
        ("acetylserine", "C5H9NO4"),
        ("kynurenine/tryptophan", ""),
    ],
)
def test_an_ambiguous_name_keeps_only_a_shared_formula(name, formula):
    found = among_compounds(name)
    assert (found.key, found.matched_by, found.formula) == ("", "ambiguous", formula)


@pytest.mark.parametrize(
    "name", ["alanine-d4", "glutamine (13C5)", "PC 33:1 d7", "sphingomyelin", "X-12345", "AA", "CS"]
)
def test_standards_classes_and_codes_are_no_compounds(name):
    assert not among_compounds(name).matched_by


def test_unlisted_conjugates_and_oxylipins_get_a_formula():
    assert among_compounds("cortisone monosulfate").formula == "C21H28O8S"
    assert among_compounds("11,12-DiHETE").formula == "C20H32O4"


def test_the_networks_wrong_formula_for_glutamate_is_not_used():
    assert among_compounds("glutamate").formula == "C5H9NO4"
    assert mass("C5H9NO4") == pytest.approx(147.0532, abs=1e-4)


@pytest.mark.parametrize(
    "prefix",
    ["f", "V", "C", "M", "A", "G", "PC", "PC_", "PC1_", "C1_", "C0000", "H3N", "feature_", "TG"],
)
def test_anonymous_features_are_nothing(prefix):
    names = tuple(f"{prefix}{i}" for i in range(10))
    assert not any(one.matched_by for one in recognise_names(names))


def test_genes_are_nothing_and_open_no_database():
    script = (
        "import sys; from nia.knowledge.recognise import recognise_names as names;"
        "genes = 'CS GCA CAMP MET PC SDS CA2 A2M G6PD FA2H G0S2 C2 C3 Actb SERPINE1'.split();"
        "assert not any(one.matched_by for one in names(tuple(genes)));"
        "assert not {'mummichog', 'pygoslin'} & set(sys.modules);"
        "from nia.knowledge.catalogue import catalogue;"
        "assert catalogue.cache_info().currsize == 0"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_panel_of_abbreviations_vouches_for_itself():
    found = recognise_names(("CA", "CDCA", "GCA", "TCA"))
    assert [one.key for one in found] == ["C00695", "C02528", "C01921", "C05122"]


def test_annotations_identify_coded_features(table):
    annotations = {
        "KEGG ID": ["cpd:C00022", None, None, None, None, "C00041"],
        "HMDb_ID": [None, "HMDB00190", None, None, None, None],
        "ChEBI": [None, None, 16015.0, None, None, None],
        "Chemical Formula": [None, None, None, "C6 H12 O6", "n/a", None],
        "mz": [None, None, None, None, 181.07, None],
    }
    found = recognise(table(["m1", "m2", "m3", "m4", "m5", "glycine"], **annotations))
    assert [one.key for one in found.values()] == ["C00022", "C00186", "C00025", "", "", "C00041"]
    assert [one.matched_by for one in found.values()][:3] == ["KEGG id", "HMDB id", "ChEBI id"]
    assert (found["m4"].formula, found["m5"].mass) == ("C6H12O6", 181.07)
    named = recognise(table(["m1", "m2", "m3"], BIOCHEMICAL=["glycine", "taurine", "citrate"]))
    assert named["m1"].key == "C00037"


@pytest.mark.parametrize(
    ("name", "composition"),
    [
        *[(name, "H5N4F1S1") for name in ("H5N4F1S1", "FA2G2S1", "G2FS", "N4H5F1E1")],
        ("HexNAc(4)Hex(5)Fuc(1)NeuAc(1)", "H5N4F1S1"),
        ("IgGI1H4N4F1", "IgGI1 H4N4F1"),
        ("IgG1_G2FNS", "IgG1 H5N5F1S1"),
        ("FA2[6]BG1", "H4N5F1"),
        ("M5", "H5N2"),
    ],
)
def test_glycans(name, composition):
    assert recognise_names((name, "FA2", "A2G1", "A3G3S3"))[0].key == composition


def test_a_glycans_formula_gives_its_known_mass():
    g0f = recognise_names(("FA2", "A2G1", "A3G3S3"))[0]
    assert mass(g0f.formula) == pytest.approx(1462.544, abs=1e-3)


PIECES = [*"()[]/|;:,._-+* \n", " | ", ", ", " or ", "PC", "TG", "Cer", "SM", "CL", "O-", "P-"]
PIECES += [*"Cd01", "18", "34:1", "0:0", "16:0", ";O", "OH", "H5N4", "G2", "HMDB1"]
PIECES += ["carnitine", "glycine", "oleoyl", "acid"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(), max_size=4))
def test_any_name_gives_an_identity(names):
    names = (*names, *COMPANY, "FA2", "A2G1", "A3G3S3", "C0", "C14:1", "C5-DC")
    for found in recognise_names(names):
        assert bool(found.key) == bool(found.kind)
        assert not found.formula or mass(found.formula) > 0


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_is_merged_anew(tmp_path, monkeypatch):
    alanine = cached.catalogue().by_id["C00041"]
    monkeypatch.setattr(cached._Merger, "compounds", lambda self: [alanine])
    monkeypatch.setenv("NIA_DATA_DIR", str(tmp_path))
    load = cached.catalogue.__wrapped__
    load()
    (file,) = tmp_path.iterdir()
    assert load().named("alanine")[0].ids == alanine.ids
    file.write_text("[[")
    assert load().named("alanine")[0].key == "C00041"
    assert len(json.loads(file.read_text())[0]) == 1
    monkeypatch.setenv("NIA_DATA_DIR", str(file / "below"))
    assert load().named("alanine")[0].key == "C00041"


def test_old_versions_of_the_cache_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(cached._Merger, "compounds", lambda self: [])
    monkeypatch.setenv("NIA_DATA_DIR", str(tmp_path))
    for age in range(5):
        (tmp_path / f"compounds-{age:012}.json").touch()
        os.utime(tmp_path / f"compounds-{age:012}.json", (0, 1000 - age))
    (tmp_path / "compounds-mine.json").touch()
    cached.catalogue.__wrapped__()
    kept = {path.stem.removeprefix("compounds-") for path in tmp_path.iterdir()}
    assert kept == {cached._fingerprint(), f"{0:012}", f"{1:012}", "mine"}


@pytest.mark.slow
def test_recognition_works_without_hmdb_and_says_so_once(tmp_path):
    script = """
import sys
sys.modules["asari"] = None
import nia, numpy, pandas
names = ["arginine", "ornithine", "citrulline", "phenylalanine", "tyrosine", "palmitate"]
values = numpy.random.default_rng(0).random((30, 6))
result = nia.infer_network(pandas.DataFrame(values, columns=names))
print(result.nodes["compound_key"][0], sum("asari" in note.text for note in result.notes))
"""
    environment = os.environ | {"NIA_DATA_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == ["C00062", "1"]


@pytest.mark.parametrize("cohort", ["terunuma_breast", "poyet_stool"])
def test_names_alone_find_a_cohorts_own_ids(shared, cohort):
    features = pd.read_csv(shared / "data/cohorts" / cohort / "features.csv").fillna("")
    own = map(compound_ids, features["kegg"] + " " + features["hmdb"])
    same = [
        bool(one.compound and set(ids) & set(one.compound.ids))
        for one, ids in zip(recognise_names(tuple(features["name"])), own, strict=True)
        if ids and not one.lipid
    ]
    assert sum(same) > 0.85 * len(same)
