"""Cleaning a raw run. Values are simulated unless from ../shared."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nia
from nia.data import join
from nia.preprocess import Auto
from nia.preprocess.run.course import Course
from nia.preprocess.run.limits import variation
from nia.stats import smoothing
from tests.benchmarks import runs as bench

NAMES = [f"f{k:02}" for k in range(24)]


def raw_run(seed=0, n=121, every=6, noise=0.05):
    """The table, and its samples' true logs. The first 16 features drift."""
    rng, place = np.random.default_rng(seed), np.arange(n)
    is_pool = (place % every == 0) if every else np.zeros(n, dtype=bool)
    true = 15 + 0.5 * rng.normal(size=(n, 24)) * ~is_pool[:, None]
    shapes = np.column_stack([place / n - 0.5, np.sin(6 * place / n) / 3])
    drift = shapes @ (rng.choice([-2, 2], (2, 24)) * (np.arange(24) < 16))
    ids = [f"QC{k}" if pool else f"P{k:03}" for k, pool in enumerate(is_pool)]
    table = pd.DataFrame(2 ** (true + drift + noise * rng.normal(size=(n, 24))), ids, NAMES)
    return table.assign(injection_order=place + 1), pd.DataFrame(true, ids, NAMES)[~is_pool]


def error(result, true):
    return (result.cleaned - true).std()


def said(result):
    return " ".join(note.text for note in result.notes)


def test_the_smoother_is_a_local_line_fitted_without_the_point(monkeypatch):
    for name, value in {"_REACHES": 7.0, "_TILTS": 0.5}.items():
        monkeypatch.setattr(smoothing, name, np.full(16, value))
    rng, n = np.random.default_rng(0), 60
    times, batches = np.sort(rng.uniform(0, 90, n)), np.arange(n) // 30
    y, weights = rng.normal(size=(1, n)), rng.uniform(0, 2, (1, n))
    smoother = smoothing.Smoother.of(times, batches, np.ones(n, dtype=bool), True)
    expected = []
    for i in range(n):
        w = weights[0] * np.exp(-abs(times - times[i]) / 7) * (batches == batches[i])
        w[i], design = 0, np.column_stack([np.ones(n), times - times[i]])
        prior = np.diag([1, 7**2 / 0.5]) / 0.8
        expected.append(np.linalg.solve(design.T * w @ design + prior, design.T * w @ y[0])[0])
    assert smoother.predicted(y, weights, np.array([0.8]))[0][0] == pytest.approx(expected)


def test_the_cv_is_that_of_the_amounts():
    logs = np.random.default_rng(0).normal(20, 0.5, (9, 4))
    logs[:2, 0] = logs[2:, 1] = np.nan
    expected = stats.variation(2**logs, ddof=1, nan_policy="omit")
    assert variation(logs) == pytest.approx([expected[0], np.nan, *expected[2:]], nan_ok=True)


@pytest.mark.parametrize(("every", "most"), [(6, 0.1), (0, 0.17)])
def test_drift_goes_and_stable_features_are_left_alone(every, most):
    table, true = raw_run(every=every)
    found = nia.clean_run(table, order="injection_order")
    assert (np.log2(table[NAMES]) - true).std()[:16].min() > 0.25
    assert error(found, true)[:16].median() < most
    untouched = (found.cleaned - np.log2(table[NAMES])).abs().max() < 1e-5
    assert untouched[16:].sum() >= 7 and not untouched[:16].any()


def test_the_stated_cv_is_that_of_pools_it_never_saw():
    table, _ = raw_run(n=241, every=4, noise=0.15)
    held = table.index[::4][1::2]
    found = nia.clean_run(table.rename(index={i: i.replace("QC", "H") for i in held}))
    unseen = np.median(variation(found.cleaned.filter(like="H", axis=0).to_numpy(float)))
    assert found.metrics["qc_cv"] == pytest.approx(unseen, rel=0.1)


def restarting(table):
    place = table.pop("injection_order") - 1
    return table.assign(Batch=place // 61, **{"Run Order": place % 61})


def dated(table):
    times = pd.Timestamp("2024-01-30") + table.pop("injection_order") * pd.Timedelta("47min")
    return table.assign(**{"Acquisition Time": times.dt.strftime("%d.%m.%Y %H:%M")})


@pytest.mark.parametrize("spelt", [restarting, dated, lambda table: table])
def test_the_order_as_people_write_it_in_rows_of_any_order(spelt):
    table, true = raw_run()
    found = nia.clean_run(spelt(table).sample(frac=1, random_state=0))
    assert error(found, true)[:16].median() < 0.11


def test_the_rows_stand_for_the_order_only_among_pools():
    table, true = raw_run()
    table = table.drop(columns="injection_order")
    assert error(nia.clean_run(table), true)[:16].median() < 0.11
    assert "Corrected" not in said(nia.clean_run(table.sort_index()))


def test_a_step_that_no_column_names_is_found():
    table, true = raw_run(every=0)
    table.iloc[70:, :24] *= 2 ** np.random.default_rng(1).normal(0, 1, 24)
    found = nia.clean_run(table, order="injection_order")
    assert 70 in Course.of(np.log2(table[NAMES].to_numpy()), np.ones((121, 1))).steps
    assert "seems to jump" in said(found) and error(found, true).median() < 0.2


@pytest.mark.parametrize(("every", "within"), [(6, 0.25), (0, 0.7)])  # three standard errors
def test_groups_in_turn_keep_their_effect_and_get_a_warning(every, within):
    table, _ = raw_run(every=every, n=181)
    is_case = (table["injection_order"] > 90) & table.index.str.startswith("P")
    table.loc[is_case, ["f00", "f20"]] *= 4
    found = nia.infer_network(table.assign(state=is_case), traits=["state"])
    changed = set(found.tables["feature_traits"].query("q <= 0.05")["node"])
    assert changed >= {"f00", "f20"} and len(changed) <= 3  # uncorrected, 16 more differ
    assert any(note.warning and "predicts 'state'" in note.text for note in found.notes)
    means = found.cleaned.groupby(is_case).mean()
    assert means.diff().iloc[1][["f00", "f20"]].tolist() == pytest.approx([2, 2], abs=within)


def test_batches_without_an_order_leave_the_cleaned_table_and_groups_stay():
    table, true = raw_run(every=0)
    table = 2 ** true.add(np.arange(121) % 3, axis=0)
    is_case = np.arange(121) % 6 % 5 < 2
    table.loc[is_case, "f00"] *= 4
    true.loc[is_case, "f00"] += 2
    found = nia.clean_run(table.assign(plate=np.arange(121) % 3, group=is_case))
    assert error(found, true).max() < 0.15


def faulty():
    table, _ = raw_run()
    rng, is_pool = np.random.default_rng(1), table.index.str.startswith("QC")
    table["f20"] *= 2 ** rng.normal(0, 2, 121)  # mostly noise
    table["f21"] *= 2 ** rng.normal(0, np.where(is_pool, 0.7, 2))  # noisy, but with more biology
    table["f22"] = table["f22"].mask(rng.random(121) < np.where(is_pool, 0.7, 0.4))
    blanks = (table[NAMES].median() / 100).to_frame().T.assign(f23=table["f23"].median())
    blanks = (
        pd.concat([blanks] * 2).set_axis(["Blank_1", "Blank_2"]).assign(injection_order=[0, 122])
    )
    return pd.concat([table, blanks])


def test_filters_drop_the_worst_mark_the_rest_and_say_why():
    found = nia.infer_network(faulty())
    figures = found.tables["feature_quality"].set_index("node")
    assert list(figures.index[figures["dropped"]]) == ["f20", "f22", "f23"]
    assert figures["fails"].dropna()[["f21", "f23"]].tolist() == [
        "QC CV over 30%",
        "under 3 times the blanks",
    ]
    assert figures.loc["f23", "blank_ratio"] == pytest.approx(1, abs=0.05)
    assert {"qc_cv", "d_ratio", "qc_detection", "blank_ratio", "fails"} <= set(found.nodes)
    assert list(found.cleaned) == sorted(found.nodes["node"])


def test_pools_that_are_no_one_material_cost_no_feature_and_no_edge():
    data = bench.table(0, n=150)
    ids = [f"QC{k}" if k % 8 == 0 else f"P{k}" for k in range(150)]
    found, plain = (
        nia.infer_network(one)
        for one in (data.values.set_axis(ids), data.values[np.arange(150) % 8 > 0])
    )
    assert len(found.nodes) == 50 and len(found.edges) >= len(plain.edges) - 1
    assert any(note.warning and "not one material" in note.text for note in found.notes)


def test_replicates_back_to_back_are_no_drift():
    _, true = raw_run(every=0, n=60)
    runs = true.loc[true.index.repeat(3)] + np.random.default_rng(0).normal(0, 0.05, (180, 24))
    table = (2**runs).set_axis([f"inj{k}" for k in range(180)])
    found = nia.clean_run(table.assign(injection_order=range(180)))
    assert (found.cleaned - np.log2(table)).abs().max(axis=None) < 1e-4


def test_biology_in_any_column_is_spared_without_pools():
    table, _ = raw_run(every=0)
    table["age"] = np.linspace(20, 80, 121) + np.random.default_rng(0).normal(0, 3, 121)
    table["f20"] *= 2 ** (table["age"] / 20)
    assert nia.clean_run(table).cleaned["f20"].corr(table["age"]) > 0.7


def test_pools_at_the_start_alone_do_not_stand_for_the_run():
    table, true = raw_run(every=0)
    pools = pd.concat([table[:1]] * 6).set_axis([f"QC{k}" for k in range(6)])
    pools[NAMES] *= 2 ** np.random.default_rng(0).normal(0, 0.05, (6, 24))
    table = pd.concat([pools.assign(injection_order=range(-6, 0)), table])
    found = nia.clean_run(table, order="injection_order")
    assert error(found, true)[:16].median() < 0.17 and "have a pool near them" in said(found)


def test_two_series_of_qcs_are_two_materials():
    table, _ = raw_run()
    second = table.index[::12]
    table.loc[second, NAMES] *= 2 ** np.random.default_rng(0).normal(0, 2, 24)
    names = {i: f"QC_{'C' if i in second else 'P'}_{i[2:]}" for i in table.index[::6]}
    found = nia.clean_run(table.rename(index=names))
    assert found.metrics["n_features"] == 24 and len(found.tables["materials"]) == 3


def test_a_limit_that_is_set_holds_by_itself():
    kept = set(nia.clean_run(faulty(), max_cv=0.3, min_blank_ratio=0, min_detection=0).cleaned)
    assert set(NAMES) - kept == {"f20", "f21"}
    with pytest.raises(nia.InputError, match="for 30%"):
        nia.clean_run(faulty(), max_cv=30)


def test_a_standard_normalises_its_class_only_where_that_helps():
    table, true = raw_run(noise=0.03)
    names = dict(
        zip(NAMES[16:], [f"{k} {c}:1" for k in ("PC", "SM") for c in (32, 34, 36, 38)], strict=True)
    )
    rng = np.random.default_rng(2)
    spray, wobble = 2 ** rng.normal(0, 0.3, (2, 121))
    table[NAMES[16:20]] *= spray[:, None]
    table = table.assign(**{"PC 33:1 (d7) IS": 1e4 * spray, "SM 36:2 (d9) IS": 1e4 * wobble})
    found = nia.clean_run(table.rename(columns=names))
    assert error(found, true.rename(columns=names))[list(names.values())].max() < 0.06
    used = found.tables["feature_quality"].set_index("node")["standard"]
    assert used.filter(like="PC").ne("").all() and used.filter(like="SM").eq("").all()


def test_a_failed_injection_goes_unless_it_is_kept():
    table, _ = raw_run()
    table.loc[["P005", "QC12"], NAMES] /= 30
    found = nia.clean_run(table)
    assert "P005" not in found.cleaned.index and found.metrics["qc_cv"] < 0.1
    assert (
        "P005" not in said(found) and "P005" in nia.clean_run(table, keep_failed=True).cleaned.index
    )


def test_a_failed_pool_shows_beside_its_neighbours_where_the_level_drifts():
    table, _ = raw_run()
    table[NAMES] = table[NAMES].mul(2 ** (-4 * table["injection_order"] / 121), axis=0)
    assert "failed" not in said(nia.clean_run(table))
    table.loc["QC36", NAMES] /= 10
    assert "1 pool that failed" in said(nia.clean_run(table))


def test_duplicates_count_once_stay_in_the_cleaned_table_and_may_show_a_mix_up():
    data = bench.table(0, noise=0.05, duplicates=0.2)
    done = Auto()(data)
    assert (len(done.values), len(done.quality.cleaned)) == (100, 120)
    assert len(Auto(ignore=("id",))(data).values) == 120
    labelled = replace(data, samples=data.samples.assign(arm=np.arange(120) >= 100))
    assert any("mix-up" in note.text for note in Auto()(labelled.comparing("arm")).notes)


@pytest.mark.parametrize("shape", [(30, 15), (60, 12), (200, 40), (40, 200)])
def test_clean_tables_show_no_duplicates_clusters_or_failures(shape):
    for seed in range(5):
        done = Auto()(bench.table(seed, *shape))
        assert len(done.values) == shape[0] and not done.design.terms


def test_creatinine_settles_a_small_panel():
    data = bench.table(0, p=6, shape="chain")
    dilution = np.exp(np.random.default_rng(0).normal(0, 0.6, 100))
    found = nia.infer_network(data.values.mul(dilution, axis=0).assign(Creatinine=900 * dilution))
    edges = set(map(frozenset, found.edges[["source", "target"]].to_numpy()))
    assert edges == set(map(frozenset, data.network.pairs()))


def test_what_the_pools_share_is_no_edge():
    table, _ = raw_run(every=4)
    table[["f18", "f19"]] *= 2 ** np.random.default_rng(0).normal(0, 0.4, (121, 1))
    pair = "source == 'f18' and target == 'f19'"
    assert nia.infer_network(table).edges.query(pair).empty
    assert "pool noise" in nia.infer_network(table, "pearson").edges.query(pair)["caution"].item()


def test_a_batch_that_is_left_in_the_pools_is_not_their_noise():
    table, _ = raw_run(every=12)
    day = np.random.default_rng(0).integers(2, size=121)
    table = table.drop(columns="injection_order").iloc[:, 16:].mul(4.0**day, axis=0).assign(day=day)
    assert Auto()(nia.read(table)).quality.pools.std().max() < 0.3  # the days' is 1


def test_joined_runs_are_cleaned_apart():
    (first, true), (second, _) = raw_run(0), raw_run(1)
    found = nia.infer_network(join({"pos": nia.read(first), "neg": nia.read(second)}))
    assert (found.cleaned["f00 (pos)"] - true["f00"]).std() < 0.12
    assert set(found.tables["materials"]["table"]) == {"pos", "neg"}


@pytest.mark.slow
@pytest.mark.parametrize("trouble", list(bench.TROUBLES)[1:-1])
def test_the_error_rate_holds(trouble):
    tables = [bench.table(seed, **bench.TROUBLES[trouble]) for seed in range(500, 550)]
    fdr, recall = np.mean([bench.errors(data) for data in tables], axis=0)
    clean = np.mean([bench.errors(bench.table(seed, noise=0.1))[1] for seed in range(500, 550)])
    assert fdr <= (0.15 if "batches" in trouble else 0.07) and recall >= clean - 0.1


@pytest.mark.slow
@pytest.mark.parametrize(("p", "troubles"), [(50, {"factors": 2}), (5, {"dilution": 0.5})])
def test_cautions_mark_most_false_edges_and_few_true_ones(p, troubles):
    found = [bench.marked(bench.table(seed, 100, p, "chain", **troubles)) for seed in range(20)]
    fdr, unmarked, true_marked = np.mean(found, axis=0)
    assert unmarked < fdr / 2 and true_marked < 0.15


@pytest.mark.slow
def test_a_real_run_and_a_material_that_it_did_not_use(shared):
    folder = shared / "data/runs/udn"
    found = nia.clean_run(folder / "values.csv.gz", metadata=folder / "samples.csv")
    nist = found.tables["materials"].set_index("kind").loc["reference sample"]
    assert nist["n_injections"] == 132 and nist["median_cv"] < 0.75 * nist["median_cv_before"]
