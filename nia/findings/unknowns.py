"""What an unidentified feature may be, going by the identified ones that it moves with."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy
from scipy import sparse, special

from nia.core.arrays import Bools, Floats, pair_index, standardise
from nia.findings.terms import CHAIN, CLASS, PATHWAY, is_broad
from nia.infer import Association, Samples
from nia.knowledge.explain import explain
from nia.knowledge.identity import Identity
from nia.stats.subsampling import some_of

_VOTERS = 10
_SHOWN = 5
_FEWEST_KNOWN = 10  # annotated features, to learn how often a guess is right
_ENOUGH_ROWS, _ENOUGH_KNOWN = 5000, 2000
_BLOCK = 500


def unknowns(
    samples: Samples,
    association: Association | None,
    edges: pd.DataFrame,
    terms: pd.DataFrame,
    identities: Mapping[str, Identity],
    kinds: pd.Series,
) -> pd.DataFrame | None:
    """A row for each compound that is neither recognised nor annotated, the surest guess first."""
    compounds = set(kinds.index[kinds == "compound"])
    terms = terms[terms["node"].isin(compounds)]
    edges = edges[edges["source"].isin(compounds) & edges["target"].isin(compounds)]
    known = {
        *terms["node"],
        *(name for name, identity in identities.items() if identity.matched_by),
    }
    names = [name for name in samples.names if name in compounds and name not in known]
    if not known or not names:
        return None
    links = _links(edges, known)
    table = pd.DataFrame({"node": names})
    table["neighbours"] = table["node"].map(links.groupby("target")["source"].agg("; ".join))
    fine, broad = _annotations(terms)
    for rows, columns in [
        (fine, ["likely_pathway", "confidence"]),
        (broad, ["likely_class", "class_confidence"]),
    ]:
        found = guesses(samples, association, rows, names)
        table[columns[0]], table[columns[1]] = found["term"].array, found["confidence"].array
    table["mass_hint"] = table["node"].map(_mass_hints(links, identities))
    return table.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


def guesses(
    samples: Samples, association: Association | None, terms: pd.DataFrame, names: list[str]
) -> pd.DataFrame:
    """The term that the annotated features vote for, and how often such a vote is right.

    That rate is learnt from this table, by guessing each annotated feature from the others. Without
    an `association`, correlations alone weigh the votes.
    """
    known, term_names = pd.Index(terms["node"].unique()), pd.Index(terms["term"].unique())
    if len(known) < _FEWEST_KNOWN or len(term_names) < 2:
        return pd.DataFrame({"term": np.nan, "confidence": np.nan}, names)
    has = np.zeros((len(known), len(term_names)), dtype=bool)
    has[known.get_indexer(terms["node"]), term_names.get_indexer(terms["term"])] = True
    ballots = sparse.csr_array(has / np.sqrt(has.sum(axis=1, keepdims=True)))
    tried = some_of(len(known), _ENOUGH_KNOWN)
    place = pd.Index(samples.names).get_indexer
    asked, voters = place(pd.Index([*known[tried], *names])), place(known)
    z = standardise(samples.x[some_of(samples.n, _ENOUGH_ROWS)])
    z_voters, parts = z[:, voters], []
    for start in range(0, len(asked), _BLOCK):
        rows = asked[start : start + _BLOCK, None]
        r = z[:, rows[:, 0]].T @ z_voters / (len(z) - 1)
        pairs = pair_index(rows, voters, samples.p)
        score = association.score.take(pairs, mode="clip") if association else r**2
        parts.append(_votes(np.where(rows == voters, 0, r), score) @ ballots)
    votes = np.vstack(parts)
    best, top = votes.argmax(axis=1), votes.max(axis=1)
    share = top / np.maximum(votes.sum(axis=1), 1e-300)
    evidence = np.column_stack([share, np.log(top + 1e-12)])
    confidence = _calibrated(evidence, has[tried, best[: len(tried)]])
    table = pd.DataFrame({"term": term_names[best], "confidence": confidence})[len(tried) :]
    return table.where(np.c_[top, top][len(tried) :] > 0).set_axis(names)


def _votes(r: Floats, score: Floats) -> Floats:
    """The closest features count most: those that correlate positively and that the NIA joins."""
    weight = np.maximum(r, 0) * np.maximum(score, 0)
    least = np.sort(weight, axis=1)[:, -_VOTERS, None]
    return np.where(weight >= least, weight, 0)


def _calibrated(evidence: Floats, right: Bools) -> Floats:
    """A logistic fit to the first rows, whose outcome is known, with a weak pull towards 0."""
    x = np.column_stack([np.ones(len(evidence)), standardise(evidence)])
    seen = x[: len(right)]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds = seen @ slopes
        value = (np.logaddexp(0, odds) - right * odds).sum() + slopes @ slopes / 2
        return value, seen.T @ (special.expit(odds) - right) + slopes

    return np.asarray(special.expit(x @ scipy.optimize.minimize(loss, np.zeros(3), jac=True).x))


def _annotations(terms: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The terms to guess as a pathway and as a class. The table's own go before built-in ones."""
    covered = terms.groupby("annotation")["node"].nunique()
    covered = covered[(covered >= _FEWEST_KNOWN) & (covered.index != CHAIN)]
    usable = covered.index[covered >= covered.max() / 3]
    order = sorted(usable, key=lambda name: (name in (PATHWAY, CLASS), -covered[name]))
    classes = [name for name in order if is_broad(name) or re.search("(?i)class", name)]
    pathways = [name for name in order if name not in classes] or classes
    return (
        terms[terms["annotation"].isin(pathways[:1])],
        terms[terms["annotation"].isin(classes[:1])],
    )


def _links(edges: pd.DataFrame, known: set[str]) -> pd.DataFrame:
    """Each unknown's best edges, from an identified source to the unknown as target."""
    source, target = edges["source"], edges["target"]
    forward = source.isin(known)
    ends = {"source": source.where(forward, target), "target": target.where(forward, source)}
    return pd.DataFrame(ends)[forward != target.isin(known)].groupby("target").head(_SHOWN)


def _mass_hints(links: pd.DataFrame, identities: Mapping[str, Identity]) -> dict[str, str]:
    weighed = links.loc[[identities[name].mass > 0 for name in links["target"] if identities]]
    if weighed.empty:
        return {}
    changes = explain(weighed, identities, [], {})["change"].dropna()
    hints = (changes + " of " + weighed["source"]).dropna()
    return {str(node): "; ".join(texts) for node, texts in hints.groupby(weighed["target"])}
