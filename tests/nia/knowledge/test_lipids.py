import pytest
from pygoslin.parser.Parser import LipidParser

from nia.knowledge.formulas import atoms
from nia.knowledge.lipids import read_lipid
from nia.knowledge.recognise import recognise_names
from nia.knowledge.rules import lipid_steps

SPELLINGS = {
    "PC 34:1": "PC aa C34:1 ¦ C34:1 PC ¦ PC(34:1) [M+H]+ ¦ PC34:1 ¦ PC 34:1;0 ¦ C34:1 PC-A",
    "PC 16:0_18:1": "PC(16:0/18:1) ¦ PC(18:1_16:0)+H ¦ PC 34:1|PC 16:0_18:1 ¦ 16:0-18:1 PC"
    " ¦ 1-palmitoyl-2-oleoyl-GPC (16:0/18:1) ¦ PC 16:0/18:1(9Z) ¦ PC 34:1; PC 16:0-18:1; [M+H]+",
    "PC O-34:2": "PC ae C34:2 ¦ PC(o-34:2) ¦ PC 34:2e ¦ PC(p-34:1) or PC(o-34:2)",
    "PE P-18:0_20:4": "PE(P-18:0/20:4) ¦ PE(18:0p/20:4)"
    " ¦ 1-(1-enyl-stearoyl)-2-arachidonoyl-GPE (P-18:0/20:4)*",
    "LPC 16:0": "lysoPC a C16:0 ¦ PC 16:0/0:0 ¦ 1-palmitoylglycerophosphocholine ¦ LysoPC(16:0)",
    "SM 18:1;O2/16:0": "SM C16:0 ¦ SM(d18:1/16:0) ¦ C16:0 SM ¦ palmitoyl sphingomyelin",
    "SM 32:1;O2": "SM d32:1 ¦ SM 32:1 ¦ SM 32:1;2O ¦ sphingomyelin (d18:1/14:0, d16:1/16:0)*",
    "Cer 18:1;O2/24:1": "C24:1 Ceramide (d18:1) ¦ CER(24:1) ¦ Cer-NS d18:1/24:1",
    "Cer 18:0;O2/16:0": "DCER(16:0) ¦ N-palmitoyl-sphinganine (d18:0/16:0)",
    "Hex2Cer 18:1;O2/16:0": "LCER(16:0) ¦ LacCer d18:1/16:0",
    "TG 52:2 (16:0)": "TAG52:2-FA16:0 ¦ TG(16:0_36:2) ¦ TG(52:2) [NL-16:0] ¦ TG 52:2 (16:0)",
    "CE 18:2": "C18:2 CE +NH4 ¦ ChE(18:2) ¦ cholesteryl linoleate",
    "CAR 18:1;O": "C18:1-OH carnitine ¦ CAR 18:1;O ¦ 3-hydroxyoleoylcarnitine",
}


@pytest.mark.parametrize(("shorthand", "spellings"), SPELLINGS.items())
def test_vendors_spellings(shorthand, spellings):
    names = tuple(spellings.split(" ¦ "))
    assert [one.key for one in recognise_names(names)] == [shorthand for _ in names]


@pytest.mark.parametrize(
    ("names", "formula"),
    [
        ("TAG34:0-FA10:0 ¦ TG(34:0) [NL-10:0] ¦ TG 34:0 (10:0) ¦ TG(10:0_24:0)", "C37H70O6"),
        ("FAHFA 34:1;O ¦ FAHFA 34:1 ¦ FAHFA 16:1/18:0;O ¦ FAHFA(16:1/18:0)", "C34H64O4"),
        ("WE 32:0 ¦ WE 16:0/16:0", "C32H64O2"),
        ("Cer 24:1;O2 ¦ Cer 24:1;2O ¦ Cer d24:1 ¦ Cer(6:0)", "C24H47NO3"),
        ("SM (OH) C22:1 ¦ SM 40:2;O3", "C45H89N2O7P"),
    ],
)
def test_short_sums_and_esters_without_glycerol(names, formula):
    assert {read_lipid(name).formula for name in names.split(" ¦ ")} == {formula}


@pytest.mark.parametrize(
    ("name", "shorthand"),
    [
        ("PC(34:1)>PC(16:0_18:1)_M+H2CO2_feature3", "PC 16:0_18:1"),
        ("PC(34:1)>PC(16:0_18:1)_and_PC(16:1_18:0)_feature1and2", "PC 34:1"),
        ("PC(34:1)>PC(16:0_18:1)_and_PC(16:0_18:2)", ""),
        ("PC(32:1); PC(14:0/18:1) | PC(16:0/16:1)", "PC 32:1"),
        ("TG(54:7)_2", "TG 54:7"),
        ("1,2-DG(30:0)", "DG 30:0"),
        ("1-deoxyCer(34:0)", "Cer 34:0;O"),
        ("DH-HexCer(16:0)", "HexCer 18:0;O2/16:0"),
        ("Hydroxy-FA (10:0)", "FA 10:0;O"),
        ("3-Hydroxycarnitine (8:0)", "CAR 8:0;O"),
        ("octadecenedioylcarnitine (C18:1-DC)*", "CAR 18:2;O2"),
        ("oleic ethanolamide", "NAE 18:1"),
        ("hexadecasphingosine (d16:1)", "SPB 16:1;O2"),
        ("N-palmitoyl-D-erythro-sphingosine", "Cer 18:1;O2/16:0"),
        ("N-palmitoyl-sphingadienine", "Cer 18:2;O2/16:0"),
        ("glycosyl-N-behenoyl-sphingadienine (d18:2/22:0)*", "HexCer 18:2;O2/22:0"),
        ("palmitoyl-sphingosine-phosphoethanolamine (d18:1/16:0)", "EPC 18:1;O2/16:0"),
        ("3-sulfo-nervonoyl-galactosylceramide (d18:1/24:1)", "SHexCer 18:1;O2/24:1"),
    ],
)
def test_decorations_isomer_lists_and_words(name, shorthand):
    assert recognise_names((name, "PC 34:1"))[0].key == shorthand


def test_bare_chains_beside_their_full_names():
    names = ("C10 | Decanoylcarnitine", "C5DC | Glutarylcarnitine", "C14:1 | C14:1 carnitine")
    assert [one.key for one in recognise_names(names)] == ["CAR 10:0", "CAR 5:1;O2", "CAR 14:1"]


def test_formulas_agree_with_goslins_parser():
    names = [name for name in SPELLINGS if "(" not in name]
    names += [f"{kind} 36:2" for kind in ["PA", "PE", "PG", "PI", "PS", "PIP2", "BMP", "DG", "TG"]]
    names += [f"{kind} 18:1" for kind in ["FA", "MG", "LPA", "LPE", "LPI", "LPS", "NAE", "CoA"]]
    names += [f"{kind} 42:2;O2" for kind in ["HexCer", "Hex3Cer", "GM3", "CerP", "SHexCer"]]
    names += ["CL 72:8", "SPB 18:1;O2", "SPBP 18:0;O2", "LPC O-16:0", "TG O-50:1"]
    parser = LipidParser()
    expected = {name: atoms(parser.parse(name).get_sum_formula()) for name in names}
    assert {name: atoms(read_lipid(name).formula) for name in names} == expected


@pytest.mark.parametrize(
    ("names", "lipids"),
    [
        ("C0 C8 C14:1 C5-DC", ["", "CAR 8:0", "CAR 14:1", "CAR 5:1;O2"]),
        ("C16:0 C18:1n9 22:6n-3", ["FA 16:0", "FA 18:1n-9", "FA 22:6n-3"]),
        ("PC.aa.C34.1 PC_ae_C34_2 lysoPC.a.C16.0", ["PC 34:1", "PC O-34:2", "LPC 16:0"]),
    ],
)
def test_names_that_only_their_table_explains(names, lipids):
    found = recognise_names(tuple(names.split()))
    assert [one.lipid.name if one.lipid else "" for one in found] == lipids


@pytest.mark.parametrize(
    ("substrate", "product", "change"),
    [
        ("PC 34:1", "PC 36:1", "elongation"),
        ("PC 16:0_18:1", "PC 16:0_18:2", "desaturation"),
        ("PC 16:0_18:1", "PC 34:2", "desaturation"),
        ("PE O-36:4", "PE P-36:4", "desaturation"),
        ("PE 34:1", "PC 34:1", "head group"),
        ("Cer d18:1/16:0", "SM 34:1", "head group"),
        ("LPC 16:0", "PC 16:0_20:3", "gain or loss of a chain"),
        ("DG 34:1", "TG 52:2", "gain or loss of a chain"),
        ("PC 34:1", "PC 36:2", None),
        ("PC 34:1", "PC O-36:1", None),
        ("PC O-34:2", "PC P-36:1", None),
        ("PC 16:0_20:4", "PC 18:2_20:2", None),
        ("PE 16:0_18:2", "PC 16:1_18:1", None),
        ("LPC 18:0", "PC 16:0_20:4", None),
        ("FA 18:3n-3", "FA 20:3n-6", None),
    ],
)
def test_steps(substrate, product, change):
    steps = lipid_steps({name: read_lipid(name) for name in (product, substrate)})
    expected = [(substrate, product, change)] if change else []
    assert [(step.substrate, step.product, step.change) for step in steps] == expected
