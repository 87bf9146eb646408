"""The table's own evidence, guided by what holds in other cohorts as far as the table bears it out.

With w `direct`'s weight, r the correlation, and s the sign that the table and the atlas favour:

    score = s w + trust x (2.2 s r + 0.45 s + 1.9 √(s A) + 1.8 √H) / √n

A is the cohorts' mean weight and H the share in which the pair holds, with more say for those that
resemble the table. The factors come from a logistic regression on public cohorts.
"""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Floats, Ints, pair_index, to_matrix, to_pairs
from nia.core.notes import Note
from nia.infer.direct import Direct, DirectFit
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples
from nia.knowledge.atlas.seen import DOUBT, Seen
from nia.stats.discoveries import LEVEL

_OF_R, _OF_SIGN, _OF_WEIGHT, _OF_HOLDING = 2.2, 0.45, 1.9, 1.8
_FULL_TRUST = 0.05  # the table's mean weight along the atlas's edges, less two standard errors
_FEW_EDGES = 30  # that a cohort must share before its resemblance counts
_GUIDED = 0.5  # the share of the error rate that goes to the atlas's pairs
CITATION = (
    "Genovese CR, Roeder K, Wasserman L (2006). False discovery control with p-value weighting. "
    "Biometrika 93:509-524."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class _AtlasFit(Fit):
    plain: DirectFit
    pairs: Ints
    promise: Floats  # of those, with the sign that is expected
    trust: float


@dataclass(frozen=True)
class AtlasGuided(Method):
    """`direct`, with the atlas of public cohorts as a guide to ranking and to testing."""

    name = "atlas"
    signed = True
    has_p_values = True
    by_rank = True

    @property
    def tolerates_repeats(self) -> bool:
        return False

    @property
    def uses_identities(self) -> bool:
        return True

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        plain, overlay = Direct().fit(samples, rng), samples.overlay()
        seen, root = overlay.notable(hints=True), np.sqrt(max(samples.n - samples.lost_df, 1))
        weights, pairs = to_pairs(plain.matrix), pair_index(seen.a, seen.b, samples.p)
        # Noise in the weights, and what they all share, would pass for agreement.
        own, error = weights[pairs] - weights.mean(), max(weights.std(), 0.5 / root)
        # The weights of the test see nothing of the table but `trust`, so that its p-values hold.
        promise = np.sqrt(seen.mean(seen.holds, DOUBT)) * seen.mean(seen.weights, DOUBT)
        agreement = (own @ promise - 2 * error * np.linalg.norm(promise)) / (
            np.abs(promise).sum() + 1e-12
        )
        trust = float(np.clip(agreement / _FULL_TRUST, 0, 1))
        details = {
            "atlas_trust": trust,
            "n_in_atlas": float((overlay.places >= 0).any(axis=0).sum()),
        }
        matrix, likeness = plain.matrix, _resemblance(seen, own)
        if trust:
            weight, holding = (seen.mean(x, DOUBT, likeness) for x in (seen.weights, seen.holds))
            sign = np.sign(weights)
            sign[pairs] = np.sign(weights[pairs] + trust * weight)
            bonus = sign * (_OF_R * to_pairs(plain.regressions.r) + _OF_SIGN)
            bonus[pairs] += _OF_WEIGHT * sign[pairs] * np.sign(weight) * np.sqrt(np.abs(weight))
            bonus[pairs] += _OF_HOLDING * np.sqrt(holding)
            # Smoothly above 0, and under 1, so that no two pairs tie.
            size = np.logaddexp(0, 4 * (sign * weights * root + trust * bonus)) / 4 / root
            matrix = to_matrix(np.where(weights < 0, -1, 1) * np.tanh(size))
        notes = [_account(seen, likeness, trust, samples.p, int(details["n_in_atlas"]))]
        return _AtlasFit(
            matrix,
            details,
            notes,
            plain.matrix,
            plain=plain,
            pairs=pairs,
            promise=promise,
            trust=trust,
        )

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """`direct`'s, divided by weights whose mean is 1, and never smaller unless they were 0.05.

        A pair's extra weight goes to the tail that the atlas expects.
        """
        assert isinstance(fit, _AtlasFit)
        p, share = Direct().p_values(fit.plain, samples, rng), _GUIDED * fit.trust
        if not share:
            return p
        agrees = to_pairs(fit.plain.matrix)[fit.pairs] * fit.promise > 0
        weights = np.full(len(p), 1 - share)
        weights[fit.pairs] += (
            share * 2 * agrees * np.abs(fit.promise) * len(p) / np.abs(fit.promise).sum()
        )
        return np.asarray((p / np.where(p <= LEVEL, weights, weights.clip(max=1))).clip(max=1))

    def describe(self) -> Note:
        return Note(
            method=f"{Direct().describe().method} Scores and p-values were then weighted by each "
            "pair's replication in an atlas of other cohorts (Genovese et al. 2006).",
            citations=(CITATION,),
        )


def _resemblance(seen: Seen, own: Floats) -> Floats:
    """For each cohort, how well its edges hold in the table, against the others'. About 1."""
    sums, counts = (
        np.bincount(seen.cohort, cells * seen.is_edge, len(seen.members))
        for cells in (np.sign(seen.weights) * own[seen.pair], 1.0)
    )
    usual = max(sums.sum() / max(counts.sum(), 1), 1e-6)
    return np.asarray(((sums / usual + _FEW_EDGES) / (counts + _FEW_EDGES)).clip(0.1, 3))


def _account(seen: Seen, likeness: Floats, trust: float, p: int, matched: int) -> Note:
    text = f"The atlas knows {matched:,} of the {p:,} features"
    if not trust:
        return Note(
            f"{text}, and its edges do not show in this table. The result is that of direct."
        )
    closest = [seen.members[k].name for k in np.argsort(-likeness, kind="stable")[:3]]
    return Note(
        f"{text}, and gets {trust:.0%} of its full weight. The table most resembles "
        f"{', '.join(closest)}."
    )
