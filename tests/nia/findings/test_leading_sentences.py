"""What a report leads with holds in the raw table. Values are simulated unless from ../shared."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nia
from nia.core.coding import decoded, in_order
from nia.findings.sentences import fit_to_lead
from tests.benchmarks import leading_sentences as bench

QUICK = {"method": "pearson", **bench.QUICK}


def table(share=0.1, fold=2, dilution=0.0, n=90):
    return bench.cohort(np.random.default_rng(0), share, fold, dilution, n, 30)


@pytest.mark.parametrize("test", [bench.as_trait, bench.as_groups])
def test_a_change_that_most_features_share_is_tested_as_measured(test):
    found = test(values := table(0.6, 2, 0.5))
    logs, is_case = np.log(values.drop(columns="state")), values["state"] == "case"
    measured = stats.ttest_ind(logs[is_case], logs[~is_case])
    assert (np.sign(found["effect"]) == np.sign(measured.statistic)).all()
    assert (found["q"][:18] <= 0.05).all() and (found["q"][18:] <= 0.05).sum() < 2


def test_the_first_sentence_says_so_and_dilution_is_otherwise_removed():
    shared = nia.infer_network(table(0.6, 2, 0.5), traits=["state"], **QUICK)
    assert "overall level is" in shared.findings[0] and "as measured" in shared.findings[0]
    few = nia.infer_network(table(0.1, 1.6, 1.0), traits=["state"], **QUICK)
    assert any("relative to each sample's overall level" in text for text in few.findings)
    assert not few.tables["overall_levels"]["as_measured"].any()
    assert set(few.tables["feature_traits"].query("q <= 0.05")["node"]) == {"f00", "f01", "f02"}


def test_a_marker_that_one_group_lacks_is_found():
    values = table(0, 1)
    gaps = np.where(values["state"] == "case", np.arange(90) % 5 == 0, np.arange(90) % 20 > 0)
    values["f07"] = values["f07"].mask(gaps)
    found = nia.infer_network(values, traits=["state"], **QUICK)
    best = found.tables["feature_traits"].iloc[0]
    assert best["node"] == "f07" and best["q"] < 1e-6 and best["effect"] > 0
    assert (best["filled"], best["filled_baseline"]) == pytest.approx((9 / 45, 40 / 45))
    assert any("f07 (80% of samples against 11%)" in text for text in found.findings)
    nodes = nia.compare_groups(values, "state", permutations=1, **QUICK).nodes.set_index("node")
    assert nodes.loc["f07", ["n_filled_case", "n_filled_control"]].tolist() == [9, 40]
    assert nodes.loc["f07", ["level_q", "detection_q"]].max() < 1e-6


def test_percentages_have_no_overall_level():
    values = table(0.3, 8)
    amounts = values.drop(columns="state")
    shares = (100 * amounts.div(amounts.sum(axis=1), axis=0)).assign(state=values["state"])
    found = nia.infer_network(shares, traits=["state"], **QUICK)
    assert not any("overall level is" in text for text in found.findings)


@pytest.mark.slow
def test_a_hidden_batch_shifts_no_ratio_between_random_groups():
    smallest = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(80, 30)) * 0.3 + np.outer(rng.random(80) < 0.5, rng.normal(1, 1, 30))
        values = pd.DataFrame(2 ** (x + 12)).add_prefix("f").assign(arm=np.arange(80) % 4 == 0)
        chain = nia.Network.from_pairs([(f"f{k}", f"f{k + 1}") for k in range(29)])
        found = nia.compare_groups(values, "arm", prior=chain, permutations=1)
        smallest.append(found.tables["reaction_changes"]["q"].min())
    assert np.sum(np.array(smallest) <= 0.05) <= 1


def test_traits_share_one_false_discovery_rate():
    values = table().assign(bmi=np.random.default_rng(1).normal(25, 3, 90))
    tables = nia.infer_network(values, traits=["state", "bmi"], **QUICK).tables
    both = pd.concat([tables["feature_traits"], tables["module_traits"]])
    assert both["q"].to_numpy() == pytest.approx(stats.false_discovery_control(both["p"]))


@pytest.mark.parametrize(
    ("cells", "lost"),
    [
        ([34, 51, 70, -999, 999], 2),
        ([1, 2, 2, -9, 9], 2),
        ([-1.0, 0.4, 2.2, -3.1, 9], 0),
        ([0, 3, 6, 9, 12], 0),
        ([-1, 7, 14, 28, 7], 0),
        ([1, 2, 3, 9, 3], 1),
        ([40, 62, -9, -8, 999.9], 3),
        ([61, 77, 88, 99, 54], 0),
    ],
)
def test_codes_for_no_value(cells, lost):
    data = nia.Dataset(pd.DataFrame(np.eye(5)), samples=pd.DataFrame({"x": cells}))
    assert decoded(data, ["x"]).samples["x"].isna().sum() == lost
    assert decoded(data, ["x"], cells).samples["x"].notna().all()


@pytest.mark.parametrize(
    ("cells", "count"),
    [(["Case", "CASE", "Case", "control", "Control"], 2), (["AA", "Aa", "aa", "aa", "AA"], 3)],
)
def test_letter_case(cells, count):
    data = nia.Dataset(pd.DataFrame(np.eye(5)), samples=pd.DataFrame({"x": cells}))
    assert decoded(data, ["x"]).samples["x"].nunique() == count


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_dates_are_a_trend(form):
    days = np.arange(30) * 11
    dates = (pd.Timestamp("2021-01-03") + pd.to_timedelta(days, "D")).strftime(form)
    data = nia.Dataset(pd.DataFrame(np.eye(30)), samples=pd.DataFrame({"x": dates}))
    assert decoded(data, ["x"]).samples["x"].tolist() == days.tolist()


def test_grades_have_an_order():
    for grades in (
        ["none", "Mild", "severe"],
        ["stage I", "stage II", "stage IV"],
        ["F0", "F1", "F3"],
    ):
        assert in_order(grades[::-1]) == grades
    for grades in ["-", "+", "++"], ["<40", "40-59", "60+"], ["week 2", "week 4", "week 12"]:
        assert in_order(grades[::-1]) == grades
    assert in_order(["CD", "UC", "none"]) is None


@pytest.mark.parametrize(
    ("name", "labels", "baseline", "tested"),
    [
        ("subtype", [1, 2, 3], None, {("2", "1"), ("3", "1")}),
        ("grade", [1, 2, 3], None, {("2", "1"), ("3", "1"), ("", "")}),
        ("fat", ["mild", "none", "severe"], None, {("mild", "none"), ("severe", "none"), ("", "")}),
        ("ill", ["CD", "nonIBD", "UC"], None, {("CD", "nonIBD"), ("UC", "nonIBD")}),
        ("snp", ["AA", "Aa", "aa"], "aa", {("AA", "aa"), ("Aa", "aa")}),
        ("ill", ["disease control", "healthy", "healthy"], None, {("disease control", "healthy")}),
        ("ill", ["CD", "nonIBD", "UC"], "UC", {("CD", "UC"), ("nonIBD", "UC")}),
    ],
)
def test_what_a_trait_is_tested_as(name, labels, baseline, tested):
    options = {"traits": [name], "baselines": baseline and {name: baseline}}
    found = nia.infer_network(table().assign(**{name: labels * 30}), **options, **QUICK)
    pairs = found.tables["feature_traits"][["level", "baseline"]].fillna("")
    assert set(map(tuple, pairs.to_numpy())) == tested


def test_no_advice_to_adjust_for_the_trait():
    def advice(**options):
        notes = nia.infer_network(table(0.4, 3), **options, **QUICK).notes
        return [note for note in notes if "'state' explains" in note.text]

    assert advice() and not advice(traits=["state"])


@pytest.mark.slow
def test_real_cohorts_are_described_as_measured(shared):
    def of(name, trait):
        folder = shared / "data/cohorts" / name
        data = nia.read(folder / "values.csv.gz", metadata=folder / "samples.csv")
        return nia.infer_network(data, traits=[trait]).tables["feature_traits"].set_index("node")

    assert of("nhanes_fatty_acids", "age").loc["stearic acid (18:0)", "effect"] > 0
    assert of("terunuma_breast", "tissue").loc["N-acetylalanine", "q"] < 1e-6
    cachexia = shared / "data/formats/metaboanalyst_rows_human_cachexia.csv"
    assert (
        nia.compare_groups(cachexia, "Muscle loss", permutations=1).nodes["level_effect"] > 0
    ).all()


@pytest.mark.slow
@pytest.mark.parametrize("analyse", [bench.random_traits, bench.random_groups])
def test_random_labels_seldom_lead_to_a_finding(shared, analyse):
    rng = np.random.default_rng(0)
    runs = (analyse(bench.some_of(name, rng, 80, 40), rng) for name in bench.COHORTS * 3)
    assert sum(map(bench.states_a_finding, runs)) <= 3


def test_a_module_leads_only_if_it_is_stable_and_its_namesake_changed_with_it():
    labels = ["around a", "around c", "Lipids", "Sugars"]
    modules = pd.DataFrame({"module": [1, 2, 3, 4], "label": labels, "effect": 1.0})
    features = pd.DataFrame({"node": list("abcdefgh"), "module": np.arange(8) // 2 + 1})
    features = features.assign(effect=[1, 1, 1, 1, 1, -1, 1, 1], q=[0, 0, 0.8, 0, 0, 0, 0, 0])
    leading = fit_to_lead(modules.assign(stability=[0.9, 0.9, 0.9, 0.3], q=0.01), features)
    assert leading["module"].tolist() == [1]
