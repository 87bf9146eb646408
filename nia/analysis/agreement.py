"""Which edges several networks of one table share."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd


def agreement(edges: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Compare networks, each a named table with `source` and `target`, its best edge first.

    `agreement` has a row for each two networks. `robust_edges` has every edge, ordered by how many
    networks hold it and then by its mean rank in those. Tied scores share their rank.
    """
    ranked = {name: _ranked(table) for name, table in edges.items()}
    held = {
        name: set(zip(table["source"], table["target"], strict=True))
        for name, table in ranked.items()
    }
    rows = []
    for (first, a), (second, b) in combinations(held.items(), 2):
        shared = len(a & b)
        jaccard = shared / (len(a) + len(b) - shared) if a or b else float("nan")
        rows.append((first, second, shared, jaccard))
    every = pd.concat(table.assign(network=f"{name}; ") for name, table in ranked.items())
    robust = every.groupby(["source", "target"], as_index=False).agg(
        n_networks=("rank", "size"), found_by=("network", "sum"), mean_rank=("rank", "mean")
    )
    robust["found_by"] = robust["found_by"].astype("str").str.removesuffix("; ")
    robust.insert(3, "share", robust["n_networks"] / len(edges))
    return {
        "agreement": pd.DataFrame(rows, columns=["first", "second", "shared", "jaccard"]),
        "robust_edges": robust.sort_values(
            ["n_networks", "mean_rank"], ascending=[False, True], ignore_index=True
        ),
    }


def _ranked(edges: pd.DataFrame) -> pd.DataFrame:
    edges = edges.reset_index(drop=True)
    a, b = edges["source"].astype("str"), edges["target"].astype("str")
    score = edges["score"].astype(float) if "score" in edges else -edges.index.to_series()
    ends = {"source": a.where(a <= b, b), "target": b.where(a <= b, a)}
    return pd.DataFrame(ends | {"rank": score.rank(ascending=False)}).drop_duplicates(list(ends))
