"""What each module is: its label, its hubs, and one score for each sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints, spreads, standardise, varies
from nia.findings.stability import stability
from nia.findings.terms import enrichment, is_broad
from nia.infer import Samples
from nia.stats.discoveries import LEVEL
from nia.stats.moments import first_components
from nia.stats.subsampling import some_of

_HUBS = 3
_LONGEST_PAIR = 45  # letters in two terms that share a label
_PARTLY = 0.25  # of all members; a term for fewer names nothing
_AGREEING = 0.75  # of a term's members must rise with the score, for the term to name it
_ENOUGH_ROWS = 5000  # to find a module's first component


@dataclass(frozen=True)
class _Term:
    annotation: str
    name: str
    q: float
    nodes: set[str]


@dataclass(frozen=True, eq=False)
class Modules:
    """Row k of `table` and column k of `loadings` are module k + 1."""

    table: pd.DataFrame
    enrichment: pd.DataFrame
    numbers: Ints  # each feature's module; 0 for none
    loadings: Floats  # features x modules
    adjacency: Bools
    terms: pd.DataFrame

    @classmethod
    def of(
        cls, samples: Samples, numbers: Ints, adjacency: Bools, terms: pd.DataFrame, seed: int = 0
    ) -> Self:
        names, degrees = np.array(samples.names, dtype=object), adjacency.sum(axis=1)
        enriched = enrichment(pd.Series(numbers, names), terms)
        candidates = _candidates(enriched, terms)
        z = standardise(samples.x[some_of(samples.n, _ENOUGH_ROWS)])
        identified = np.isin(names, terms["node"].unique())
        loadings, rows = np.zeros((samples.p, numbers.max())), []
        for number in range(1, numbers.max() + 1):
            members = np.flatnonzero(numbers == number)
            weights, share = first_components(z[:, members], 1)
            loadings[members, number - 1] = weights[:, 0]
            members = members[np.lexsort((-np.abs(weights[:, 0]).round(9), -degrees[members]))]
            # A label speaks for the score, so it names only members that rise with it.
            rising = members[loadings[members, number - 1] >= 0]
            namesake = names[rising[identified[rising].argmax()]]
            named = _label(candidates.get(number, []), set(names[members]), set(names[rising]))
            label, q = named or (f"around {namesake}", np.nan)
            everyone, hubs = "; ".join(names[members]), "; ".join(names[members[:_HUBS]])
            rows.append((number, label, len(members), everyone, hubs, q, share[0], namesake))
        columns = ["module", "label", "n_features", "members", "hubs", "q", "variance_explained"]
        table = pd.DataFrame(rows, columns=[*columns, "namesake"])
        if (twins := table["label"].str.casefold().duplicated(keep=False)).any():
            table.loc[twins, "label"] += ", around " + table.loc[twins, "namesake"]
        table.insert(5, "stability", stability(samples, adjacency, numbers, seed))
        return cls(table.drop(columns="namesake"), enriched, numbers, loadings, adjacency, terms)

    def untested(self) -> Self:
        """For edges that chemistry helped to choose: labels describe, and confirm nothing."""
        enriched = self.enrichment.assign(p=np.nan, q=np.nan)
        return replace(self, table=self.table.assign(q=np.nan), enrichment=enriched)

    @property
    def labels(self) -> pd.Series:
        return self.table.set_index("module")["label"]

    def scores(self, x: Floats) -> Floats:
        """Samples x modules, in standard deviations. High where most members are high."""
        spread = np.where(varies(x), spreads(x), np.inf)
        return standardise(x @ (self.loadings / spread[:, None]))


def _candidates(enriched: pd.DataFrame, terms: pd.DataFrame) -> dict[int, list[_Term]]:
    """Each module's enriched terms, most significant first, but any as broad as 'Lipid' last."""
    passing = enriched[enriched["q"] <= LEVEL]
    ranked = passing.assign(broad=passing["annotation"].map(is_broad)).sort_values(["broad", "p"])
    nodes = terms.groupby(["annotation", "term"])["node"]
    found: dict[int, list[_Term]] = {}
    for module, annotation, term, q in ranked[["module", "annotation", "term", "q"]].to_numpy():
        having = set(nodes.get_group((annotation, term)))
        found.setdefault(module, []).append(_Term(annotation, term, q, having))
    return found


def _label(terms: list[_Term], members: set[str], rising: set[str]) -> tuple[str, float] | None:
    """The first term, or two of one annotation, to cover most members; else a hedged one."""
    terms = [t for t in terms if len(t.nodes & rising) >= _AGREEING * len(t.nodes & members)]
    choices = []
    for annotation in dict.fromkeys(term.annotation for term in terms):
        alike = [term for term in terms if term.annotation == annotation]
        choices += [[term] for term in alike]
        if sum(len(term.name) for term in alike[:2]) <= _LONGEST_PAIR:
            choices.append(alike[:2])
    shares = [sum(any(n in t.nodes for t in c) for n in rising) / len(members) for c in choices]
    if max(shares, default=0) < _PARTLY:
        return None
    most = max(shares) > 0.5
    chosen = choices[np.argmax(np.array(shares) > 0.5 if most else np.array(shares) >= _PARTLY)]
    return ("" if most else "partly ") + " + ".join(term.name for term in chosen), chosen[0].q
