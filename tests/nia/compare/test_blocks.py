"""The ranking of enzymes, from given shifts of real compounds."""

import pandas as pd
import pytest

from nia.compare.blocks import enzyme_ranking, enzyme_steps
from nia.knowledge.lipids import read_lipid
from nia.knowledge.recognise import recognise_names
from nia.knowledge.rules import lipid_steps

PAH = "phenylalanine hydroxylase (EC 1.14.16.1)"
ACIDS = ["laurate (12:0)", "myristate (14:0)", "palmitate (16:0)", "stearate (18:0)"]


def ranked(shifts, others=0):
    identities = dict(zip(shifts, recognise_names(tuple(shifts)), strict=True))
    shifts = shifts | {f"unknown {k}": others for k in range(20)}
    table = enzyme_ranking(pd.DataFrame({"ill": shifts}, dtype=float), identities, enzyme_steps())
    return table.set_index("enzyme")


def test_a_weak_lead_does_not_stand_out():
    for size, expected in (3, True), (1, False):
        best = ranked({"phenylalanine": size, "tyrosine": -size / 2}).iloc[0]
        assert (best.name, best.stands_out) == (PAH, expected)


def test_a_close_second_keeps_the_first_from_standing_out():
    assert not ranked({"glutarylcarnitine": 3, "isovalerylglycine": 3.1}).stands_out.any()


def test_nothing_stands_out_where_everything_moves():
    assert not ranked({"phenylalanine": 3, "tyrosine": -1.5}, others=1).stands_out.any()


def test_conjugates_add_to_the_evidence():
    alone = ranked({"phenylalanine": 3}).score[PAH]
    assert ranked({"phenylalanine": 3, "N-acetylphenylalanine": 4}).score[PAH] == pytest.approx(
        alone * 5 / 3
    )


def test_a_raised_compound_points_to_the_step_that_consumes_it():
    assert ranked({"ornithine": 0, "citrulline": 3}).index[0].startswith("argininosuccinate synth")


def test_a_faster_enzyme_counts_for_half():
    block, faster = (ranked({"phenylalanine": s, "tyrosine": -s}).score[PAH] for s in (2, -2))
    assert faster == pytest.approx(block / 2)


def test_a_neighbour_speaks_only_for_a_compound_that_is_not_measured():
    direct = ranked({"phenylalanine": 3}).score[PAH]
    assert 0 < ranked({"phenylpyruvate": 3}).score[PAH] < direct
    assert PAH not in ranked({"phenylpyruvate": 3, "phenylalanine": 0}).index


def test_a_named_and_narrow_enzyme_leads_those_that_share_its_substrate():
    for compound, enzyme in ("phenylalanine", PAH), ("methylmalonylcarnitine", "methylmalonyl"):
        first, second = ranked({compound: 3}).head(2).itertuples()
        assert first.Index.startswith(enzyme)
        assert first.score > second.score


def test_a_class_of_lipids_that_moves_together_is_no_evidence():
    assert len(ranked(dict.fromkeys(ACIDS, 3)))
    assert ranked(dict.fromkeys([*ACIDS, "arachidate (20:0)"], 3)).empty


@pytest.mark.parametrize(
    ("substrate", "product", "enzyme"),
    [
        ("FA 18:0", "FA 18:1", "desaturase"),
        ("FA 20:3", "FA 20:4", "desaturase"),
        ("FA 18:1", "FA 18:2", ""),
        ("FA 20:4", "FA 20:5", ""),
        ("FA 20:4n-3", "FA 20:5n-3", "desaturase"),
        ("PC 34:1", "PC 36:1", ""),
        ("CAR 8:0", "CAR 10:0", ""),
    ],
)
def test_lipid_steps_that_humans_lack_have_no_enzyme(substrate, product, enzyme):
    (step,) = lipid_steps({name: read_lipid(name) for name in (substrate, product)})
    assert step.enzyme == enzyme
