"""Where each NIA stands over many cohorts, by each judge."""

import pandas as pd

from nia.metrics.leaderboard import leaderboard

JUDGES = {
    "held_out_aupr": "Held-out associations",
    "held_out_likelihood": "Held-out likelihood",
    "atlas_aupr": "The atlas, built with direct",
    "aupr": "Known reactions",
    "aupr_directed": "Known arrows",
}
_ENOUGH = 0.75  # of the cohorts; a NIA with fewer would shrink the set on which all are compared


def standings(cohorts: pd.DataFrame, by: list[str]) -> dict[str, pd.DataFrame]:
    """From a row for each cohort and NIA, which the columns `by` name.

    `standings` has each NIA's mean rank under each judge, and its paired interval against the best.
    `leaderboard` has the same in a row for each NIA, as a paper would print it.
    """
    names = cohorts[by].astype("str").agg(" ".join, axis=1).rename("nia")
    boards = []
    for column in (column for column in JUDGES if column in cohorts):
        scores = cohorts.groupby(["cohort", names], sort=False)[column].first().unstack()
        scores = scores.loc[:, scores.count() >= max(1, _ENOUGH * scores.count().max())].dropna()
        if len(scores) and scores.shape[1] > 1:
            board = leaderboard(scores.rank(axis=1, ascending=False), lower_is_better=True)
            board = board.rename(columns={"mean": "mean_rank", "repetitions": "n_cohorts"})
            board = board.drop(columns=["sd", "tied"]).assign(mean_score=scores.mean())
            boards.append(board.rename_axis("nia").reset_index().assign(judge=JUDGES[column]))
    if not boards:
        return {}
    long = pd.concat(boards, ignore_index=True)
    seconds = cohorts["inference_seconds"].groupby(names).median()
    long = long[["judge", *long.columns[:-1]]].assign(median_seconds=long["nia"].map(seconds))
    cells = [
        f"{row.mean_score:.3f} ({row.mean_rank:.1f}){'*' if row.low <= 0 else ''}"
        for row in long.itertuples()
    ]
    wide = long.assign(cell=cells).pivot(index="nia", columns="judge", values="cell")
    wide = wide.loc[long["nia"].unique(), long["judge"].unique()].rename_axis(columns=None)
    return {"standings": long, "leaderboard": wide.assign(median_seconds=seconds).reset_index()}
