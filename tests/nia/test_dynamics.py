import importlib.util
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import nia
from nia.core.network import Labels
from nia.core.times import in_order_of, times_of
from nia.metrics.pairwise import direction
from nia.simulate import Measurement, series
from nia.simulate.reactions import KineticStep, from_steps
from nia.stats.persistence import Persistence
from nia.stats.timeline import Timeline

_spec = importlib.util.spec_from_file_location(
    "linear_series", Path(__file__).parents[1] / "benchmarks" / "linear_series.py"
)
_module = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_module)
linear_series = _module.linear_series


def dynamics(table, time="time", **options):
    return nia.infer_dynamics(table, time, prior="none", **options)


def ends(edges):
    return set(zip(edges["source"], edges["target"], strict=True))


def timeline(times, subjects):
    return Timeline(np.array(times, float), np.zeros(len(times), int), np.array(subjects))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([3, 1.5, 10], [3, 1.5, 10]),
        (["0,5", "2", "-1"], [0.5, 2, -1]),
        (["T10", "T2", "t1"], [10, 2, 1]),
        (["2 h", "30 min", "0", "-15min"], [120, 30, 0, -15]),
        (["Week 12", "Baseline", "week 4", "Follow-up"], [12, 0, 4, 44]),
        (["Day-1", "Day-7", "screening"], [1, 7, -12]),
        (["post", "pre"], [2, 0]),
        (["T-30", "T15", "T0"], [-30, 15, 0]),
        (["23:00", "00:00", "22:00", "01:00"], [23, 24, 22, 25]),
        (["9 AM", "1:30 pm", "0h30"], [9, 13.5, 0.5]),
        ([20240301, 20240228], [2, 0]),
        ([45000, 45007], [0, 7]),
        (["09:30", "8:00"], [9.5, 8]),
        (["2024-03-01", "2024-02-28"], [2, 0]),
        (["13/03/2024", "01/03/2024"], [12, 0]),
        (["03/13/2024", "03/01/2024"], [12, 0]),
        (["1 Mar 2024", "28 Feb 2024"], [2, 0]),
        (pd.to_datetime(["2024-03-01 12:00", "2024-03-01 00:00"]), [0.5, 0]),
    ],
)
def test_times_are_read_as_people_write_them(labels, expected):
    assert times_of(pd.Series(labels, name="when"))[0].tolist() == expected


@pytest.mark.parametrize(
    ("labels", "remedy"),
    [(["spring", "autumn"], "visits"), (["01/02/2024", "02/01/2024"], "2024-03-31")],
)
def test_unclear_times_are_refused(labels, remedy):
    with pytest.raises(nia.InputError, match=remedy):
        times_of(pd.Series(labels, name="when"))


def test_a_stray_word_among_times_is_no_time():
    assert times_of(pd.Series([*"12" * 10, "n.d."]))[0].isna().tolist() == [False] * 20 + [True]


def test_times_near_a_visit_are_that_visit(made, result):
    jitter = np.random.default_rng(0).integers(-3, 4, len(made.table))
    again = dynamics(made.table.assign(time=30 * made.table["time"] + jitter)).tables
    assert again["feature_courses"]["time"].nunique() == 12
    assert ends(again["lagged_edges"]) == ends(result.tables["lagged_edges"])


def test_subjects_who_gave_one_sample_are_no_series(made):
    numbers = np.arange(len(made.table))
    with pytest.raises(nia.InputError, match="gave one sample"):
        dynamics(made.table.assign(subject=numbers, time=numbers))


def test_listed_visits_settle_the_order():
    cells = in_order_of(pd.Series(["Autumn", "spring", None], name="when"), ["spring", "autumn"])
    assert times_of(cells)[0].fillna(-1).tolist() == [1, 0, -1]


def test_no_step_spans_a_missed_visit():
    line = timeline([0, 15, 60, 120] * 2 + [0, 60, 120], [0] * 4 + [1] * 4 + [2] * 3)
    assert [rows.tolist() for rows in line.steps()] == [
        [0, 1, 2, 4, 5, 6, 9],
        [1, 2, 3, 5, 6, 7, 10],
    ]


def test_the_filter_whitens_as_a_cholesky_factor_does():
    times, x = np.array([0, 1, 2, 5, 6.5]), np.random.default_rng(0).standard_normal((5, 1))
    covariance = 0.8 * 0.7 ** np.abs(times - times[:, None]) + 0.2 * np.eye(5)
    own = Persistence(np.array([0.7]), np.array([0.2]), np.array([0.2]))
    found = np.hstack(own.whitened(x, timeline(times, [0] * 5)))
    expected = linalg.solve(linalg.cholesky(covariance, lower=True), np.c_[x, np.ones(5)])
    np.testing.assert_allclose(found, expected)


def test_memory_and_noise_are_recovered_from_short_series():
    rng, lags = np.random.default_rng(1), np.abs(np.arange(8) - np.arange(8)[:, None])
    root = linalg.cholesky(0.65 * 0.72**lags + 0.35 * np.eye(8) + 4)
    x = (rng.standard_normal((30, 150, 8)) @ root).reshape(30, -1).T
    own = Persistence.of(x, timeline(list(range(8)) * 150, np.repeat(range(150), 8)))
    assert (np.median(own.memory), np.median(own.noise)) == (0.72, 0.35)


@pytest.fixture(scope="module")
def made():
    return linear_series(0, p=12, subjects=30, times=12, course=1.0, missed=0.05)


@pytest.fixture(scope="module")
def result(made):
    return dynamics(made.table)


def test_lags_and_their_sizes_agree_with_least_squares(made, result):
    edges = result.tables["lagged_edges"]
    assert len(ends(edges) ^ made.lagged) <= 1
    logs = np.log(made.table.set_index(["subject", "time"]).sort_index())
    logs -= logs.groupby("time").transform("mean")
    logs -= logs.groupby("subject").transform("mean")
    logs /= logs.std()
    both = logs.join(logs.rename(lambda t: t - 1, level="time").add_suffix(" next")).dropna()
    slopes = np.linalg.lstsq(both[logs.columns], both[logs.columns + " next"])[0]
    expected = [slopes[int(a[1:]), int(b[1:])] for a, b in edges[["source", "target"]].to_numpy()]
    np.testing.assert_allclose(edges["weight"], expected, atol=0.1)
    assert made.within <= ends(result.edges)
    assert any("need not be a cause" in text for text in result.findings)
    assert result.to_networkx("lagged_edges", directed=True).number_of_edges() == len(edges)


def test_the_course_is_a_paired_t_test(made, result):
    row = result.tables["feature_courses"].query("node == 'f003' and time == 4").iloc[0]
    logs = np.log2(made.table.pivot_table("f003", "subject", "time"))[[4, 1]].dropna()
    test = stats.ttest_rel(logs[4], logs[1])
    expected = [*test.confidence_interval(), test.pvalue, len(logs)]
    np.testing.assert_allclose(row[["low", "high", "p", "n_subjects"]].astype(float), expected)


def test_row_order_and_the_spelling_of_time_change_nothing(made, result):
    table = made.table.iloc[::-1]
    for time in "Day " + table["time"].astype(str), pd.to_datetime(table["time"], unit="D"):
        again = dynamics(table.assign(time=time)).tables
        for name in "lagged_edges", "edges":
            pd.testing.assert_frame_equal(again[name], result.tables[name], rtol=1e-5)
        assert not again["feature_courses"]["visit"].str.contains("1970").any()


def test_each_group_has_a_course_from_the_chosen_baseline(made):
    table = made.table.assign(arm=np.where(made.table["subject"].str.len() > 2, "drug", "placebo"))
    table.loc[(table["arm"] == "drug") & (table["time"] > 6), "f000"] *= 4
    found = dynamics(table, group="arm", baseline=2).tables["feature_courses"]
    assert (found.query("time == 2")["change"] == 0).all()
    differing = found.query("difference_q < 0.01")
    assert set(differing["node"]) == {"f000"}
    assert differing["difference"].mean() == pytest.approx(2, abs=0.4)


def test_a_crossover_has_a_series_for_each_period():
    one = linear_series(1, p=10, subjects=24, times=12)
    number = one.table["subject"].str[1:].astype(int)
    table = one.table.assign(
        subject="P" + (number // 2).astype(str), meal=np.where(number % 2, "A", "B")
    )
    tables = dynamics(table).tables
    assert set(tables["feature_courses"]["group"]) == {"A", "B"}
    assert len(ends(tables["lagged_edges"]) ^ one.lagged) <= 2


@pytest.mark.parametrize(
    ("design", "lacking"),
    [
        ({"times": 2, "subjects": 40}, "lagged_edges"),
        ({"subjects": 1, "times": 60}, "between_edges"),
    ],
)
def test_what_cannot_be_had_is_said_and_the_rest_given(design, lacking):
    found = dynamics(linear_series(2, p=8, **design).table)
    assert {"edges", "lagged_edges", "between_edges"} - {*found.tables} == {lacking}
    assert any(note.warning and "There is no network" in note.text for note in found.notes)


def test_times_without_subjects_are_refused_with_the_remedy(made):
    with pytest.raises(nia.InputError, match="subject="):
        dynamics(made.table.drop(columns="subject"))


def test_the_default_allows_for_serial_correlation():
    table = linear_series(3, lags=0, memory=(0.8, 0.9), course=1.0, p=30).table
    rng = np.random.default_rng(0)
    for name in table.columns[2:]:  # each feature's series go to other subjects
        wide = table.pivot_table(name, "subject", "time")
        wide = wide.set_axis(rng.permutation(wide.index)).stack()
        table[name] = wide[pd.MultiIndex.from_frame(table[["subject", "time"]])].to_numpy()
    assert len(nia.infer_network(table, "pearson").edges) <= 1
    assert len(nia.infer_network(table, "pearson", ignore=["time"]).edges) > 50


def test_opposed_levels_are_marked_even_where_they_cancel():
    rng = np.random.default_rng(4)
    level, move = np.repeat(rng.standard_normal(80), 4), rng.standard_normal(320)
    table = pd.DataFrame(rng.standard_normal((320, 8)) / 2, columns=list("abcdefgh"))
    table = table.assign(a=table["a"] + level + move, b=table["b"] + level - move)
    table = np.exp(8 + table / 4).assign(subject=np.repeat(range(80), 4))
    found = nia.infer_network(table)
    assert ends(found.tables["opposed_pairs"]) == {("a", "b")}
    assert found.edges["caution"].dropna().tolist() == ["opposed levels"]
    split = dynamics(table, None).tables
    assert split["edges"]["weight"][0] < 0 < split["between_edges"]["weight"][0]


def test_directed_scores_against_scikit_learn():
    from sklearn.metrics import average_precision_score

    rng, others = np.random.default_rng(5), ~np.eye(9, dtype=bool)
    truth, scores = (rng.random((9, 9)) < 0.2) & others, rng.random((9, 9))
    labels = Labels(np.ones(9, bool), np.ones(36, bool), np.ones(36, bool), truth)
    found = direction(scores, labels)
    assert found["aupr_directed"] == pytest.approx(
        average_precision_score(truth[others], scores[others])
    )
    assert direction(truth * 1.0, labels)["right_way"] == 1
    assert direction(scores + scores.T, labels)["right_way"] == 0.5


def test_genie3_points_from_cause_to_effect():
    rng = np.random.default_rng(6)
    table = pd.DataFrame(rng.standard_normal((200, 4)), columns=list("abcz"))
    table["a"] = table["z"] ** 2 + 0.1 * table["a"]  # z tells a, and a does not tell z's sign
    method, cutoff = nia.infer.GENIE3(50), nia.cutoff.TopK(1)
    edge = nia.infer_network(table, method, cutoff=cutoff, preprocess="none").edges.iloc[0]
    assert (edge["source"], edge["target"], edge["directed"]) == ("z", "a", True)


@pytest.fixture(scope="module")
def chain():
    pytest.importorskip("roadrunner")
    names = [(), *((name,) for name in "ABCD"), ()]
    steps = [KineticStep(a, b, {"k": 1.0}) for a, b in pairwise(names)]
    return from_steps(steps, {}, "chain", 50.0, 1e-9)


def test_a_bolus_follows_the_closed_form(chain):
    times = np.array([0, 0.5, 1, 3])
    data = series(chain, 1, times.tolist(), protocol="bolus", size=2)
    expected = 1 + 2 * stats.poisson.pmf(np.arange(4), times[:, None]) * (times > 0)[:, None]
    np.testing.assert_allclose(data.values[list("ABCD")], expected, rtol=1e-4)
    assert data.simulated


def test_arrows_run_from_substrate_to_product(chain):
    data = Measurement(noise=0.02)(series(chain, 40, 12, 1.0))
    found = nia.infer_dynamics(data)
    assert ends(found.tables["lagged_edges"]) == {("A", "B"), ("B", "C"), ("C", "D")}
    assert found.metrics["aupr_directed"] == found.metrics["right_way"] == 1
    options = {"subjects": 10, "times": 4, "interval": 2, "repetitions": 2}
    sparse = nia.benchmark(data, "lagged", **options).metrics
    assert [sparse[name] for name in ("n_samples", "n_subjects", "interval")] == [40, 10, 2]
    plan = nia.plan_study(data, "lagged", metric="aupr_directed", times=6, repetitions=2)
    assert (plan.tables["curve"]["n_samples"] % 6 == 0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "design",
    [
        {},
        {"noise": 0.8, "subjects": 150},  # fails without the allowance for noise
        {"subjects": 200, "times": 4},  # for the means
        {"course": 4, "gains": 0.4},  # for each subject's own response
        {"uneven": True, "subjects": 80},  # for paths through a third feature
        {"missed": 0.15, "gaps": 0.05, "course": 2, "levels": 3, "subjects": 80, "times": 8},
    ],
)
def test_each_network_holds_its_error_rate(design):
    false, found, recall = np.zeros(3), np.zeros(3), []
    for seed in range(8):
        one = linear_series(seed, **design)
        tables = dynamics(one.table).tables
        edges = [ends(tables[name]) for name in ("lagged_edges", "edges", "between_edges")]
        truths = one.lagged, one.within, one.between
        false += [len(a - b) for a, b in zip(edges, truths, strict=True)]
        found += [len(a) for a in edges]
        recall.append(len(edges[0] & one.lagged) / len(one.lagged))
    assert (stats.binom.sf(false - 1, found, 0.07) > 0.05).all()
    assert np.mean(recall) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2006, 2011])
def test_features_that_wander_together_are_not_joined_between_subjects(seed):
    made = linear_series(seed, memory=(0.7, 0.85), lag=0.3, subjects=100, times=8)
    found = ends(dynamics(made.table).tables["between_edges"])
    assert {tuple(sorted(pair)) for pair in found} <= made.between
