"""The `ranking` table: the NIAs in order, for each metric and each setting of the rest."""

from collections.abc import Sequence

import pandas as pd

from nia.core.directions import less_is_better
from nia.metrics.leaderboard import leaderboard

RANK_BY = ("aupr", "auroc", "mcc", "f1", "pagerank_mae", "held_out_likelihood")


def rank(
    repetitions: pd.DataFrame, settings: Sequence[str], metrics: Sequence[str]
) -> pd.DataFrame | None:
    if not {"repetition", "n_samples"} <= {*repetitions}:
        return None
    by = list(dict.fromkeys([*settings, "n_samples"]))
    boards = []
    for values, rows in repetitions.groupby(by, sort=False, dropna=False):
        for metric in (metric for metric in metrics if metric in rows):
            scores = rows.groupby(["repetition", "nia"], sort=False)[metric].first().unstack()
            scores = scores.dropna(axis="columns", how="all").dropna()
            if len(scores) and scores.shape[1] > 1:
                share = rows["pool_share"].mean() if "pool_share" in rows else 0.0
                board = leaderboard(scores, less_is_better(metric), share).rename_axis("nia")
                setting = dict(zip(by, values, strict=True)) | {"metric": metric}
                board = board.reset_index()
                boards.append(pd.DataFrame(setting, index=board.index).join(board))
    return pd.concat(boards, ignore_index=True) if boards else None
