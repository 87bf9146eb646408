"""From single features to conclusions: pathways that change, and connected sets that carry it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, special

from nia.core.arrays import Bools, Floats, Ints, standardise
from nia.core.notes import Note
from nia.stats.adjusting import unexplained
from nia.stats.discoveries import LEVEL, tested_q
from nia.stats.regression import Effects

_SMALLEST = 3
_LARGEST_CONNECTED, _MOST_CONNECTED = 10, 20  # features in a set, and sets for each term
_FOR_PARTING = 0.2  # the share of the level that is spent on members that move apart
_GAIN = 4.0  # in twice the log likelihood, which a further member must bring
_NOTES = {
    "pathway_changes": Note(
        method="Pathways and classes were tested by the mean of their standardised members and for "
        "two or more changed members (Benjamini and Heller 2008), and against the other features "
        "with allowance for their members' correlation (after Wu and Smyth 2012).",
        citations=(
            "Benjamini Y, Heller R (2008). Screening for partial conjunction hypotheses. "
            "Biometrics 64:1215-1222.",
            "Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting for inter-gene "
            "correlation. Nucleic Acids Research 40:e133.",
        ),
    ),
    "connected_sets": Note(
        method="From each significant feature, a set was grown along the network's edges while the "
        "association of its signed mean rose (after Do et al. 2019).",
        citations=(
            "Do KT, Rasp DJNP, Kastenmüller G, Suhre K, Krumsiek J (2019). MoDentify: "
            "phenotype-driven module identification in metabolomics networks at different "
            "resolutions. Bioinformatics 35:532-534.",
        ),
    ),
}


def set_notes(tables: Mapping[str, pd.DataFrame]) -> list[Note]:
    return [note for name, note in _NOTES.items() if name in tables]


@dataclass(frozen=True, eq=False)
class TermSets:
    """The terms that three compounds or more share, within one table. Row k is `members[k]`."""

    table: pd.DataFrame
    members: list[Ints]
    names: Sequence[str]

    @classmethod
    def of(cls, terms: pd.DataFrame, names: Sequence[str]) -> Self:
        found: dict[bytes, tuple[str, str, str, Ints]] = {}  # equal sets are tested once
        places, compounds = pd.Index(names).get_indexer(terms["node"]), terms["compound"].to_numpy()
        for key, rows in terms.groupby(["annotation", "term", "table"]).indices.items():
            if len(set(compounds[rows])) >= _SMALLEST and len(rows) < len(names):
                found.setdefault(np.sort(places[rows]).tobytes(), (*key, places[rows]))
        table = pd.DataFrame(found.values(), columns=["annotation", "term", "table", "members"])
        members = list(table.pop("members"))
        table = table if table["table"].any() else table.drop(columns="table")
        return cls(table.assign(n_features=[len(one) for one in members]), members, names)

    def means(self, x: Floats) -> Floats:
        """Of each one's columns."""
        sizes = np.array([len(one) for one in self.members], dtype=np.int64)
        cells = np.repeat(1 / sizes, sizes), np.concatenate([sizes[:0], *self.members])
        weights = sparse.csr_array((*cells, np.r_[0, sizes.cumsum()]), (len(sizes), x.shape[1]))
        return np.asarray((weights @ x.T).T)

    def tested(
        self, of_means: Effects, rest: Floats, effect: Floats, p: Floats
    ) -> dict[str, Floats]:
        """Terms x pathways, from the members' `effect` and `p`, and their residuals `rest`.

        The members' p-values have been guarded against dilution, so their z-scores must agree:
        a mean would otherwise magnify a small shift that all features share.
        """
        z = np.nan_to_num(-np.sign(effect) * special.ndtri(p.clip(1e-300) / 2))
        sizes, count = self.table["n_features"].to_numpy(), z.shape[1]
        variance = np.maximum(self.means(standardise(rest)).var(axis=0, ddof=1), 1 / sizes)
        mean = self.means(z)
        shifted = np.maximum(of_means.p, special.erfc(np.abs(mean) / np.sqrt(2 * variance)))
        several = np.reshape([_two_or_more(p[:, one]) for one in self.members], mean.T.shape).T
        others = (z.sum(axis=1, keepdims=True) - sizes * mean) / (count - sizes)
        between = sizes * (count - sizes) / count * (mean - others) ** 2
        within = (count * z.var(axis=1, keepdims=True) - between).clip(0) / max(count - 2, 1)
        # Noise gives z a variance of 1, and is correlated. The rest is that of true changes.
        of_changes = (within - 1).clip(0) * count / (sizes * (count - sizes))
        t = (mean - others) / np.sqrt(of_changes + variance + 1 / (count - sizes))
        beyond = 2 * special.stdtr(np.minimum(of_means.df, count - 2), -np.abs(t))
        return {
            "effect": of_means.effect,
            "p": np.minimum(shifted / (1 - _FOR_PARTING), several / _FOR_PARTING).clip(max=1),
            "p_beyond_others": np.where(t * mean > 0, beyond, 1),
        }

    def changes(self, own: Mapping[str, Floats], features: Mapping[str, Floats]) -> pd.DataFrame:
        """A row for each `contrast` and pathway, once all have their q-values."""
        tables, names = [], np.array(self.names, dtype=object)
        for k, (effect, p, q) in enumerate(
            zip(*map(features.get, ("effect", "p", "q")), strict=True)
        ):
            table = self.table.assign(contrast=k, **{name: v[k] for name, v in own.items()})
            changed = [one[np.argsort(p[one], kind="stable")] for one in self.members]
            changed = [one[q[one] <= LEVEL] for one in changed]
            for way, sign in ("higher", 1), ("lower", -1):
                moved = [one[sign * effect[one] > 0] for one in changed]
                table[f"n_{way}"] = [len(one) for one in moved]
                table[way] = ["; ".join(names[one]) for one in moved]
            table["q_beyond_others"] = tested_q(table.pop("p_beyond_others").to_numpy())
            tables.append(table)
        table = pd.concat(tables, ignore_index=True)
        return table[[*table.columns.drop(["higher", "lower"]), "higher", "lower"]]


def _two_or_more(p: Floats) -> Floats:
    """Simes's test without each row's smallest p-value, as one member is no pathway."""
    ordered = np.sort(p, axis=1)[:, 1:]
    return np.asarray((ordered * ordered.shape[1] / np.arange(1, p.shape[1])).min(axis=1))


def connected_sets(
    x: Floats,
    terms: Floats,
    covariates: Floats,
    features: Mapping[str, Floats],
    adjacency: Bools,
    names: Sequence[str],
) -> pd.DataFrame:
    """For each `contrast`, the sets that go with it more closely than any one member does.

    A set starts from a significant feature and has its q. Any p-value of its own would be flattered
    by the search.
    """
    rows = []
    for k in np.flatnonzero((features["q"] <= LEVEL).any(axis=1)):
        effect, p, q = (features[name][k] for name in ("effect", "p", "q"))
        usable = np.flatnonzero((p <= LEVEL) & adjacency.any(axis=1))
        usable = usable[np.argsort(p[usable], kind="stable")]
        others = np.hstack([covariates, np.delete(terms, k, axis=1)])
        z = standardise(unexplained(others, np.column_stack([terms[:, k], x[:, usable]])))
        trait, signed = z[:, 0], z[:, 1:] * np.sign(effect[usable])
        seeds = np.flatnonzero(q[usable] <= LEVEL)
        for chosen, r, alone in _grown(trait, signed, adjacency[np.ix_(usable, usable)], seeds):
            members = usable[chosen]
            ways = ("; ".join(names[j] for j in members if s * effect[j] > 0) for s in (1, -1))
            rows.append((k, len(members), r, alone, q[members[0]], *ways))
    columns = ["contrast", "n_features", "r", "r_of_best_member", "q", "higher", "lower"]
    table = pd.DataFrame(rows, columns=columns).sort_values("r", ascending=False, kind="stable")
    return table.groupby("contrast").head(_MOST_CONNECTED)


def _grown(
    trait: Floats, z: Floats, adjacency: Bools, seeds: Ints
) -> Iterator[tuple[list[int], float, float]]:
    """Sets without a common member, each with its correlation and that of its best member."""
    z = z / np.sqrt(len(z) - 1)
    single, free = z.T @ trait / np.sqrt(len(z) - 1), np.ones(z.shape[1], dtype=bool)
    for seed in seeds:
        if not free[seed]:
            continue
        members, r = [seed], single[seed]
        while len(members) < _LARGEST_CONNECTED:
            near = np.setdiff1d(np.flatnonzero(adjacency[members].any(axis=0) & free), members)
            sizes = np.linalg.norm(z[:, members].sum(axis=1, keepdims=True) + z[:, near], axis=0)
            tried = (single[members].sum() + single[near]) / sizes.clip(1e-12)
            best = tried.max(initial=0)
            if len(z) * np.log(max(1 - r**2, 1e-12) / max(1 - best**2, 1e-12)) < _GAIN:
                break
            members, r = [*members, near[tried.argmax()]], best
        free[members] = False
        if r > single[members].max():
            yield members, r, single[members].max()
