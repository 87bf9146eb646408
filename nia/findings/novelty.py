"""Which edges were seen before, which are new, and which usual ones are absent."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from nia.core.arrays import paired_correlations
from nia.core.errors import listed
from nia.infer import Samples
from nia.knowledge.atlas.seen import Overlay
from nia.stats.subsampling import some_of

_OFTEN = 3  # studies
_STRONG, _USUAL = 0.3, 0.15  # weights: of a new edge, and of a missing one elsewhere
_MOST_EDGES = 50_000
_CLEAR = 3.0  # standard errors by which a usual edge must fall short


def with_atlas(edges: pd.DataFrame, samples: Samples, overlay: Overlay) -> pd.DataFrame:
    """With `seen_before` and its figures, for the best edges."""
    best, place = edges.head(_MOST_EDGES), pd.Index(samples.names).get_indexer
    table = overlay.at(place(best["source"]), place(best["target"])).table().set_axis(best.index)
    if "weight" in edges:
        is_turned = (table["atlas_holds"] > 0) & (table["atlas_weight"] * best["weight"] < 0)
        table.loc[is_turned, "seen_before"] += ", with the opposite sign"
    return edges.join(table)


def novelty(edges: pd.DataFrame, samples: Samples, overlay: Overlay) -> dict[str, pd.DataFrame]:
    """`new_edges` and `missing_edges`, from edges that are `with_atlas`."""
    is_new = (edges["atlas_holds"] == 0) & (edges["atlas_measured"] >= _OFTEN)
    if "q" in edges:
        is_new &= edges["q"] <= 0.001  # as false edges are new too
    if "weight" in edges:
        is_new &= edges["weight"].abs() >= _STRONG
    return {
        "new_edges": edges[is_new].reset_index(drop=True),
        "missing_edges": _missing(edges, samples, overlay),
    }


def _missing(edges: pd.DataFrame, samples: Samples, overlay: Overlay) -> pd.DataFrame:
    """A positive weight nearly always has a larger correlation, so one far below is an absence."""
    seen, names = overlay.notable(least=_OFTEN), np.array(samples.names, dtype=object)
    usual = (seen.n_holds >= _OFTEN) & (2 * seen.n_holds >= seen.n_measured)
    usual &= seen.weight >= _USUAL
    seen = overlay.at(seen.a[usual], seen.b[usual])
    x = samples.x[some_of(samples.n, 5000)]
    r = paired_correlations(x[:, seen.a], x[:, seen.b])
    short = np.arctanh(0.999 * seen.weight) - np.arctanh(0.999 * r)
    table = pd.DataFrame({"source": names[seen.a], "target": names[seen.b], "r": r})
    table = table.assign(z=short * np.sqrt(max(len(x) - samples.lost_by(len(x)) - 3, 1))).join(
        seen.table()
    )
    found = pd.MultiIndex.from_frame(table[["source", "target"]]).isin(
        list(zip(edges["source"], edges["target"], strict=True))
    )
    is_absent = (table["z"] >= _CLEAR) & (r < seen.weight / 2)
    return table[is_absent & ~found].sort_values(
        "z", ascending=False, kind="stable", ignore_index=True
    )


def novelty_findings(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    edges, new, missing = (tables[name] for name in ("edges", "new_edges", "missing_edges"))
    if measured := int((edges["atlas_measured"] > 0).sum()):
        text = (
            f"Other cohorts have measured {measured:,} of the {len(edges):,} edges, and "
            f"{(edges['atlas_holds'] > 0).sum():,} hold in at least one."
        )
        if len(new):
            text += f" Strong here, but in none of {_OFTEN} or more other cohorts: {_pairs(new)}."
        yield text
    if len(missing):
        yield f"Usual in other cohorts, but clearly absent here: {_pairs(missing)}."


def _pairs(edges: pd.DataFrame) -> str:
    return listed(edges["source"] + " with " + edges["target"], 3)
