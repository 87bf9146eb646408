import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nia.metrics.leaderboard import leaderboard


def scores(means, n=30, seed=0):
    """Subsets differ far more than methods do, so only a paired test tells methods apart."""
    rng = np.random.default_rng(seed)
    values = rng.normal(0, 1, (n, 1)) + rng.normal(list(means.values()), 0.05, (n, len(means)))
    return pd.DataFrame(values, columns=list(means))


def test_intervals_and_p_values_are_scipys_paired_t_with_holms_steps():
    table = scores({"c": 0.0, "a": 0.1, "b": 0.09, "d": 0.06})
    board = leaderboard(table)
    assert list(board.index) == list(table.mean().sort_values(ascending=False).index)
    assert list(board["rank"]) == [1, 2, 3, 4]
    tests = {name: stats.ttest_rel(table[name], table[board.index[0]]) for name in board.index[1:]}
    adjusted = 0
    for step, (name, test) in enumerate(sorted(tests.items(), key=lambda item: item[1].pvalue)):
        adjusted = max(adjusted, min(1, (3 - step) * test.pvalue))
        assert board.p_value[name] == pytest.approx(adjusted)
        assert (board.low[name], board.high[name]) == pytest.approx(test.confidence_interval())
    assert board.tied["a"] and board.tied["b"] and not board.tied["c"]


def test_errors_rank_lowest_first():
    board = leaderboard(scores({"high": 1, "low": 0}), lower_is_better=True)
    assert list(board.index) == ["low", "high"]
    assert board.low["high"] > 0


def test_identical_methods_share_a_rank_and_a_constant_gap_is_no_tie():
    board = leaderboard(pd.DataFrame({"a": [1.0, 2, 4], "b": [1.0, 2, 4], "c": [0.0, 1, 3]}))
    assert list(board["rank"]) == [1, 1, 3]
    assert list(board.tied) == [True, True, False]


def test_one_repetition_tells_nothing_apart():
    board = leaderboard(pd.DataFrame({"a": [0.9], "b": [0.1]}))
    assert board.tied.all()
    assert board.low.isna().all()


def test_only_repetitions_that_all_methods_have_are_compared():
    board = leaderboard(pd.DataFrame({"a": [1, 2, 100], "b": [2, 3.5, np.nan], "c": np.nan}))
    assert board["mean"].to_dict() == {"b": 2.75, "a": 1.5}
    assert set(board.repetitions) == {2}


def test_a_method_as_good_as_any_is_seldom_called_worse():
    equal = dict.fromkeys("abcdef", 0.0)
    wrong = [not leaderboard(scores(equal, 10, seed)).tied["a"] for seed in range(150)]
    assert np.mean(wrong) <= 0.05
