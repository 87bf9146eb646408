"""What a table leaves unsaid is asked for or worked out, and never turned into a wrong result."""

import numpy as np
import pandas as pd
import pytest

import nia
from nia.knowledge.recognise import recognise
from nia.preprocess.controls import sample_kinds
from nia.prior.across_cohorts import common_names


def amounts(n=60, p=30, seed=0):
    rng = np.random.default_rng(seed)
    logs = rng.uniform(9, 14, p) + 0.3 * rng.normal(size=(n, p))
    ids = pd.Index([f"S{i:03}" for i in range(n)], name="sample")
    return pd.DataFrame(np.exp(logs), ids).add_prefix("compound ")


@pytest.mark.parametrize(("base", "log"), [(10, np.log10), ("e", np.log), (2, np.log2)])
def test_no_fold_change_is_stated_in_a_base_that_is_unknown(base, log):
    values, group = amounts(), ["control", "case"] * 30
    values[1::2] *= 2
    values *= np.exp(np.repeat(np.random.default_rng(1).normal(0, 0.4, (30, 1)), 2, axis=0))
    table = log(values).assign(group=group)
    unsaid = nia.compare_groups(table, "group", permutations=40)
    assert "log2_fold_change" not in unsaid.nodes
    assert unsaid.nodes["log_fold_change"].median() == pytest.approx(log(2), rel=0.15)
    assert "overall level is higher" in " ".join(unsaid.tables["findings"]["finding"])
    stated = nia.compare_groups(table, "group", permutations=40, log_base=base)
    assert stated.nodes["log2_fold_change"].median() == pytest.approx(1, rel=0.15)


def test_cvs_of_logs_say_what_they_assume():
    table = amounts().rename(lambda name: f"QC{name}" if name.endswith("0") else name)
    said = [nia.clean_run(one).tables["findings"]["finding"][1] for one in (np.log(table), table)]
    assert ["base 2" in text for text in said] == [True, False]


def test_cleaning_asks_whether_a_jump_in_a_run_without_pools_is_drift():
    table = amounts()
    table.iloc[30:, :10] *= 2
    table = table.assign(injection_order=range(1, 61))
    with pytest.raises(nia.InputError, match="injected in turn") as error:
        nia.clean_run(table)
    assert error.value.options[-1].in_python == 'order="injection_order"'

    def shift(result):
        return (result.cleaned.iloc[30:, :10].mean() - result.cleaned.iloc[:30, :10].mean()).mean()

    assert abs(shift(nia.clean_run(table, order="injection_order"))) < 0.2
    assert shift(nia.clean_run(table.assign(group=np.repeat(["a", "b"], 30)))) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_a_smooth_drift_without_pools_is_cleaned_unasked(seed):
    table = amounts(seed=seed).mul(np.linspace(1, 2, 60), axis=0).assign(injection_order=range(60))
    assert nia.clean_run(table).cleaned.shape == (60, 30)


def test_a_person_called_blank_stays_and_a_blank_in_a_group_goes():
    table = amounts().rename({"S001": "J_Blank", "S002": "Blank_1"})
    table.loc["Blank_1"] /= 100
    kinds = sample_kinds(nia.read(table.assign(group=["control", "case"] * 30)))
    assert kinds[kinds != "study sample"].to_dict() == {"Blank_1": "blank"}


@pytest.mark.parametrize("code", ["B", "70"])
@pytest.mark.parametrize("centre", ["median", "z"])
def test_scaled_features_in_rows_are_not_taken_for_samples(centre, code):
    table = amounts()
    table = table / table.median() if centre == "median" else (table - table.mean()) / table.std()
    table = table.set_axis([f"A{i}" for i in range(60)]).set_axis(
        [f"{code}{i}" for i in range(30)], axis=1
    )
    assert nia.read(table).values.shape == (60, 30)
    with pytest.raises(nia.InputError, match="scaled by itself"):
        nia.read(table.T)
    assert nia.read(table.T, samples_in="columns").values.shape == (60, 30)


def test_an_initial_tells_a_person_from_a_blank_where_there_are_no_groups():
    kinds = sample_kinds(nia.read(amounts().rename({"S001": "J_Blank", "S002": "Blank_1"})))
    assert kinds[kinds != "study sample"].to_dict() == {"Blank_1": "blank"}


def test_a_comparison_forces_no_edges_on_its_groups():
    table = amounts().assign(group=["control", "case"] * 30)
    assert nia.compare_groups(table, "group", permutations=40).edges.empty


def test_one_code_for_two_masses_is_two_features():
    def cohort(masses):
        values = amounts(p=3).set_axis(["M1", "M2", "M3"], axis=1)
        return recognise(nia.Dataset(values, features=pd.DataFrame({"mz": masses}, values.columns)))

    names = common_names({"a": cohort([101.1, 202.2, 303.3]), "b": cohort([101.1, 250.0, np.nan])})
    assert names["b"] == {"M1": "M1", "M2": "M2 (b)", "M3": "M3"}


def test_a_day_is_a_time_or_a_batch_but_not_both():
    values = amounts()
    series = values.assign(subject=np.repeat(list("abcdefghijkl"), 5), day=[0, 1, 3, 7, 14] * 12)
    for table, role in (series, "time"), (series.drop(columns="subject"), "batch"):
        terms = nia.preprocess.Auto()(nia.read(table)).design.terms
        assert [term.role for term in terms if term.name == "day"] == [role]


def test_biocrates_values_with_a_failed_standard_are_missing(tmp_path):
    rows = [
        "Sample Bar Code,Sample Type,Measurement Time,Ala,Ala Status,Gly,Gly Status",
        ",,Class,aminoacids,,aminoacids,",
        "11,Sample,,301.5,Valid,210.1,< LOD",
        "12,Sample,,9000.5,ISTD Out of Range,190.2,Valid",
        "13,Sample,,288.5,Valid,230.3,Invalid",
    ]
    (path := tmp_path / "kit.csv").write_text("\n".join(rows))
    expected = [[301.5, 210.1], [np.nan, 190.2], [288.5, np.nan]]
    np.testing.assert_array_equal(nia.read(path).values, expected)
