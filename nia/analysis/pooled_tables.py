"""A pooled network's tables: its edges, cohorts and matched features."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from nia.analysis.pooling import HOLDS, PooledEvidence, agreed
from nia.core.arrays import Bools, Floats
from nia.infer import Association
from nia.metrics.pairwise import ranking
from nia.stats.discoveries import q_values, two_sided
from nia.study import Study


def with_cohorts(
    edges: pd.DataFrame,
    pools: Sequence[PooledEvidence],
    association: Association,
    keep: Bools,
    tested: Bools,
) -> pd.DataFrame:
    """With the pooled tests, and each cohort's part in them."""
    order, pool = association.best_first(keep)[0], pools[0]

    def q(p_values: Floats) -> Floats:
        adjusted = np.ones(pool.size)
        adjusted[tested] = q_values(p_values[tested])
        return adjusted[order]

    z = pd.DataFrame({name: pool.own(name, one.z)[order] for name, one in pool.findings.items()})
    clear = z.where(two_sided(z.to_numpy()) <= HOLDS).mul(np.sign(pool.z[order]), axis=0)
    spread, p = pool.heterogeneity(order)
    columns = {
        "z": pool.z[order],
        "q": q(agreed(pools, PooledEvidence.p)),
        "q_replicated": q(agreed(pools, PooledEvidence.p_without_the_best)),
        "n_cohorts": pool.n_cohorts[order],
        "n_holding": (clear > 0).sum(axis=1),
        "holds_in": _listed(clear > 0),
        "opposed_in": _listed(clear < 0),
        "i_squared": spread,
        "heterogeneity_p": p,
    }
    own = {f"value_in_{c}": pool.own(c, one.value)[order] for c, one in pool.findings.items()}
    front = edges.loc[:, :"p"].assign(**columns)
    rest = edges.drop(columns=front.columns, errors="ignore")
    return pd.concat([front, rest, pd.DataFrame(own)], axis=1)


def _listed(flags: pd.DataFrame) -> pd.Series:
    return pd.Series(
        ["; ".join(flags.columns[row]) or None for row in flags.to_numpy()], dtype="str"
    )


def member_table(common: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """What each cohort calls each feature."""
    return pd.DataFrame(
        {c: {new: old for old, new in names.items()} for c, names in common.items()}
    )


def cohort_table(
    studies: Mapping[str, Study], pool: PooledEvidence, score: Floats, keep: Bools
) -> pd.DataFrame:
    rows = []
    for name, study in studies.items():
        one = pool.findings[name]
        p_values, kept = two_sided(one.z), keep[one.pairs]
        holding = (p_values <= HOLDS) & (one.z * pool.z[one.pairs] > 0)
        row = {
            "cohort": name,
            "n_samples": study.samples.n,
            "n_features": study.samples.p,
            "edges_alone": int((q_values(p_values) <= HOLDS).sum()),
            "pooled_edges_measured": int(kept.sum()),
            "pooled_edges_holding": int((kept & holding).sum()),
        }
        if truth := study.reference_labels:
            alone = np.abs(one.value) if study.method.signed else one.value
            for label, values in [("aupr_alone", alone), ("aupr_pooled", score[one.pairs])]:
                row[label] = ranking(values[truth.known], truth.edge[truth.known])["aupr"]
        rows.append(row)
    return pd.DataFrame(rows)
