"""The atlas. Values are simulated unless from ../shared."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nia
from nia.data import join
from nia.data.compounds import load_compounds
from nia.knowledge.atlas.keys import keys_of
from nia.knowledge.atlas.seen import Overlay
from nia.knowledge.atlas.store import PUBLIC, atlas_at
from tests.benchmarks import atlas as bench

EXAMPLE = Path(__file__).parents[2] / "docs/examples/simulated_plasma.csv"
NAMES = ["alanine", "serine", "glycine", "X-12345", "PC 16:0_18:1", "taurine", "urea"]
OTHERWISE = ["L-Alanine", "Serine (NMR)", "C00037", "X - 12345", "PC aa C34:1", "Taurine", "UREA"]


def cohort(seed, pairs, names=NAMES, n=150):
    x = np.random.default_rng(seed).normal(size=(n, len(names)))
    for a, b, slope in pairs:
        x[:, b] += slope * x[:, a]
    return pd.DataFrame(x, [f"person{k:03}" for k in range(n)], names)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Four studies, of which one has two cohorts. The last lacks urea."""
    usual = [(0, 1, 1), (3, 4, -1)]
    tables = {name: cohort(k, usual) for k, name in enumerate(["a", "b", "c", "c2"])}
    tables["d"] = cohort(9, usual[:1]).drop(columns="urea")
    about = {
        "Name": ["a", "c", "c2"],
        "material": ["Urine", "blood", "blood"],
        "people": ["", "c", "c"],
    }
    path = tmp_path_factory.mktemp("atlas") / "own.npz"
    nia.build_atlas(tables, pd.DataFrame(about), scale="log").save(path)
    return path


def edges_of(result):
    return result.edges.set_index(result.edges["source"] + " + " + result.edges["target"])


def test_each_edge_says_how_often_it_was_seen_under_any_spelling(own):
    table = cohort(20, [(0, 1, 1), (3, 4, 1), (2, 6, 1), (5, 7, 1)], [*OTHERWISE, "caffeine"])
    found = nia.infer_network(table, atlas=own, scale="log")
    assert edges_of(found)["seen_before"].to_dict() == {
        "L-Alanine + Serine (NMR)": "holds in 4 of 4 cohorts",
        "PC aa C34:1 + X - 12345": "holds in 3 of 4 cohorts, with the opposite sign",
        "C00037 + UREA": "measured in 3 and never seen",
        "Taurine + caffeine": "never measured",
    }
    first = edges_of(found).loc["L-Alanine + Serine (NMR)"]
    assert first["atlas_materials"] == "blood 1 of 1; other 2 of 2; urine 1 of 1"
    assert 0.55 < first["atlas_weight"] < 0.5**0.5  # the true correlation, somewhat shrunk
    assert found.tables["new_edges"]["source"].tolist() == ["C00037"]


def test_a_usual_edge_is_missed_only_where_the_samples_suffice(own):
    def missing(n):
        table = cohort(21, [(3, 4, -1)], n=n)
        return nia.infer_network(table, atlas=own, scale="log").tables["missing_edges"]

    assert missing(100)[["source", "target"]].to_numpy().tolist() == [["alanine", "serine"]]
    assert missing(9).empty


def test_a_cohort_is_left_out_with_all_that_share_its_people(own):
    found = nia.infer_network(cohort(22, [(0, 1, 1)]), atlas=own, atlas_without=["c2"], scale="log")
    assert found.edges["seen_before"].tolist() == ["holds in 3 of 3 cohorts"]
    with pytest.raises(nia.InputError, match="c3"):
        nia.infer_network(cohort(22, []), atlas=own, atlas_without=["c3"])


def test_comparisons_carry_it_and_joined_tables_only_within_one(own):
    table = cohort(23, [(0, 1, 1)])
    compared = nia.compare_groups(
        table.assign(arm=["a", "b"] * 75), "arm", permutations=9, atlas=own
    )
    assert edges_of(compared).loc["alanine + serine", "atlas_holds"] == 4
    parts = {
        "p": nia.read(table.drop(columns="serine")),
        "u": nia.read(table[["serine"]].assign(lysine=table["urea"].to_numpy()[::-1])),
    }
    assert nia.infer_network(join(parts), atlas=own).edges["seen_before"].tolist() == [
        "never measured"
    ]


def test_a_pair_counts_alike_beside_a_twin_and_not_for_another_isomer():
    def counts(*names):
        data = load_compounds(names)
        seen = Overlay.of(data).at(*np.triu_indices(len(names), 1))
        ordered = np.array(sorted(names))
        pairs = zip(ordered[seen.a], ordered[seen.b], strict=True)
        return dict(zip(map(frozenset, pairs), seen.n_measured, strict=True))

    def count(a, b, *others):
        return counts(a, b, *others)[frozenset([a, b])]

    assert count("leucine", "valine") == count("Leucine_pos", "valine", "Leucine_neg") > 30
    assert count("Leucine_pos", "Leucine_neg") == 0
    assert count("oleate", "linoleate", "elaidate") > 3 * count("elaidate", "linoleate")
    assert count("PC(17:0/17:1)", "PC(14:0/22:1)") < count("PC(16:0/18:1)", "PC(18:0/18:1)")


def test_no_cutoff_draws_an_edge_that_the_data_lack():
    found, plain = nia.infer_network(EXAMPLE, "atlas", cutoff="top_k"), nia.infer_network(EXAMPLE)
    assert len(found.edges) > len(plain.edges) and found.edges["p"].max() <= 0.05
    assert found.edges.query("source == 'cortisol' and target == 'cortisone'").empty


@pytest.mark.parametrize(
    ("tables", "about", "message"),
    [
        ({"a": cohort(0, []), "b": cohort(0, [])[:50]}, None, "same measurements"),
        ({"a": cohort(0, [], ["Anna Smith", "John Brown", "Mary Jones"])}, None, "recognised"),
        ({"a": cohort(0, [])}, {"name": ["a"], "people": [150]}, "no count"),
        ({"a": cohort(0, [])}, {"name": ["a", "a"]}, "twice"),
    ],
)
def test_what_would_spoil_an_atlas_is_refused(tables, about, message):
    with pytest.raises(nia.InputError, match=message):
        nia.build_atlas(tables, about and pd.DataFrame(about), scale="log")


@pytest.mark.parametrize("text", ["{}\n{}\n{}\n", "{}, {}, {}", "{};{};{}", "1. {}\n2. {}\n3) {}"])
def test_a_list_as_people_type_it(tmp_path, text):
    names = "leucine", "1,5-anhydroglucitol", "N,N-dimethylglycine"
    (tmp_path / "list.txt").write_text(text.format(*names))
    assert load_compounds(path=tmp_path / "list.txt").names == names


def test_a_plan_names_what_it_lacks_and_refuses_what_it_ignores():
    names = pd.Series(["leucine", "isoleucine", "valine", "valin3", None])
    found = nia.plan_study(names, material="Plasma").tables
    assert found["unmatched"]["compound"].tolist() == ["valin3"] and len(found["known_edges"]) > 1
    with pytest.raises(nia.InputError, match="default NIA"):
        nia.plan_study(names, "atlas")


def test_a_public_cohort_does_not_confirm_itself_under_another_name(shared):
    edges = nia.infer_network(shared / "data/atlas/zhu_crc_serum/values.csv.gz").edges
    assert (edges["atlas_holds"] > 0).mean() < 0.6


def test_a_tables_own_codes_match_nothing():
    names = [*(f"Analyte {k}" for k in range(12)), "Unknown 3", "M86T44", "f1", "X12345"]
    assert not any(map(any, keys_of(nia.Dataset(pd.DataFrame(columns=names))).values()))


def test_the_file_holds_no_sample_and_another_file_is_refused(own, tmp_path):
    with np.load(own) as file:
        assert b"person" not in file["about"].tobytes()
        assert len(file["weights"]) == 4 * 21 + 15
    (wrong := tmp_path / "wrong.npz").write_text("alanine")
    with pytest.raises(nia.InputError, match="is no atlas"):
        nia.infer_network(cohort(0, []), atlas=wrong)


def test_the_public_atlas_is_small_credited_and_knows_the_textbook():
    credited = pd.read_csv(Path(__file__).parents[2] / "tools/atlas.csv")["name"]
    assert [member.name for member in atlas_at(None).members] == list(credited)
    assert PUBLIC.stat().st_size < 10e6
    known = nia.plan_study(["leucine", "isoleucine", "caffeine", "paraxanthine", "urea"]).tables
    assert set(known["known_edges"]["source"]) == {"isoleucine", "caffeine"}
    assert known["curve"]["recall"].is_monotonic_increasing


def test_it_finds_more_in_the_example_and_only_with_support():
    plain, guided = (nia.infer_network(EXAMPLE, m, reference="atlas") for m in ("direct", "atlas"))
    assert (
        guided.metrics["atlas_trust"] == 1
        and guided.metrics["recall"] > plain.metrics["recall"] + 0.1
    )
    every = nia.infer_network(EXAMPLE, cutoff="none")
    assert edges_of(every).loc[edges_of(guided).index, "p"].max() <= 0.05
    assert guided.tables["modules"]["q"].isna().all() and "explanations" not in guided.tables
    assert any("flatter" in note.text for note in guided.notes)


def test_with_shuffled_names_it_is_direct():
    table = pd.read_csv(EXAMPLE, index_col=0)
    table.columns = np.random.default_rng(0).permutation(table.columns)
    plain, guided = (nia.infer_network(table, method).edges for method in ("direct", "atlas"))
    pd.testing.assert_frame_equal(plain[["source", "score", "p"]], guided[["source", "score", "p"]])


def test_it_guides_a_cutoff():
    found = nia.infer_network(EXAMPLE, prior="atlas", cutoff="prior")
    assert found.metrics["overlap"] >= nia.infer_network(EXAMPLE, prior="atlas").metrics["overlap"]


@pytest.mark.slow
@pytest.mark.parametrize("kept", [0, 0.5])
def test_the_error_rate_holds_however_wrong_it_is(kept):
    like, rates = nia.read(EXAMPLE), []
    for seed in range(60):
        study, truth = bench.contradicting(like, seed, kept, n=60)
        found = bench.scored(nia.preprocess.Auto()(study), nia.infer.AtlasGuided(), truth)
        rates.append(1 - found["replicated"] / found["edges"] if found["edges"] else 0)
    assert np.mean(rates) <= 0.07


@pytest.mark.slow
def test_forty_people_of_a_cohort_that_it_leaves_out(shared):
    study, rest = bench.split(bench.cohort(shared / "data", "yachida_stool"), 40, 7)
    study, truth = nia.preprocess.Auto()(study), bench.network(nia.preprocess.Auto()(rest))
    plain, guided, renamed = (
        bench.scored(data, method, truth)["aupr"]
        for data, method in [
            (study, nia.infer.Direct()),
            (study, nia.infer.AtlasGuided()),
            (replace(study, name="mine"), nia.infer.AtlasGuided()),
        ]
    )
    assert 1.3 * plain < guided == renamed


def test_its_weights_are_the_tables_own():
    plain, guided = (nia.infer_network(EXAMPLE, method).matrix for method in ("direct", "atlas"))
    pd.testing.assert_frame_equal(plain, guided)


def test_a_table_serves_as_a_list_of_its_compounds():
    assert load_compounds(path=EXAMPLE).names == nia.read(EXAMPLE).names
