"""For one table: how good is a NIA, at which cutoff, and would more samples help?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.choices import DEFAULT_METHOD
from nia.analysis.holding_out import METHOD, Judge, Trial
from nia.analysis.result import Result
from nia.analysis.task import Task
from nia.core.errors import NotApplicable, listed
from nia.core.limits import check_count
from nia.core.messages import Message, option
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.metrics import pairwise
from nia.metrics.held_out import FEWEST, best_pairs
from nia.stats.discoveries import LEVEL
from nia.study import Outcome, Study

_EDGES_A_FEATURE = (0.125, 0.25, 0.5, 1, 2, 4)
_OWN = "its own"
_HOLDS = 0.6  # the share of edges to be confirmed; the other half misses many true ones too
_FEWEST_TO_JUDGE = 3  # associations
_WORTH_IT = 0.15  # the gain from doubling the samples


@dataclass(frozen=True)
class Choose(Task):
    """Fits half of the subjects, and scores their network against the other half."""

    repetitions: int = 10
    cutoff = "own"
    brief_in_sweep = fits_all_features = holds_out = True

    def __post_init__(self) -> None:
        check_count("repetitions", self.repetitions, 2)

    def check(self, study: Study) -> None:
        if study.samples.n - study.samples.lost_df < 2 * FEWEST + 4:
            raise NotApplicable(
                f"A table can judge NIAs from {2 * FEWEST + 4} samples on, beyond what its design "
                f"costs, and this one has {study.samples.n}. Keep the default NIA, and see "
                f"{option('task', 'plan')} for the samples that it needs."
            )
        replace(study, reference=None, holds_out=True).check(study.samples.n // 2)

    def run(self, study: Study) -> Result:
        study = replace(study, metrics=(pairwise,))
        judge, pool = Judge.of(study), study.samples

        def repeat(repetition: int) -> tuple[dict[str, float], pd.DataFrame]:
            trial = judge.split(pool.draw(pool.n // 2, stream(study.seed, "subset", repetition)))
            outcome = trial.run(repetition)
            row = {"repetition": repetition} | outcome.metrics
            return row, _cutoffs(trial, outcome, repetition)

        rows, tried = zip(
            *parallel_map(repeat, range(self.repetitions), "Repetitions"), strict=True
        )
        repetitions = pd.DataFrame(rows).assign(n_samples=pool.n // 2, pool_share=0.5)
        if repetitions["n_held_out_edges"].mean() < _FEWEST_TO_JUDGE:
            raise NotApplicable(
                "Half of these samples show next to no direct association, so they cannot judge a "
                "NIA. Keep the default, whose edges hold their error rate."
            )
        means = pd.concat(tried).groupby("rule", sort=False).mean().reset_index()
        metrics = repetitions.drop(columns=["repetition", "pool_share"]).mean().to_dict()
        whole = judge.split(np.arange(pool.n), np.arange(pool.n)).held_out
        metrics["n_edges_of_all"] = int(whole.labels.edge.sum())
        advice = _advice(metrics, means, pool.n)
        tables = {"repetitions": repetitions, "cutoffs": means, "advice": pd.DataFrame([advice])}
        return Result(metrics, tables, [study.method.describe(), METHOD], headline="cutoffs")

    def findings(self, result: Result) -> Iterable[str]:
        advice = result.tables["advice"].iloc[0]
        return [
            f"From half of the samples, the held-out associations are found with an AUPR of "
            f"{advice['aupr']:.2f}, where chance gives {result.metrics['aupr_chance']:.2g}.",
            advice["cutoff_advice"],
            advice["sample_advice"],
        ]


def _cutoffs(trial: Trial, outcome: Outcome, repetition: int) -> pd.DataFrame:
    """The study's own cutoff, if it states an error rate, and several counts of edges."""
    found, rng = outcome.association, stream(trial.whole.seed, "ties", repetition)
    counts = dict.fromkeys(max(1, round(share * len(found.names))) for share in _EDGES_A_FEATURE)
    kept = {f"best {count}": best_pairs(found.score, count, rng) for count in counts}
    kept |= {_OWN: outcome.selection.keep} if found.p_value is not None else {}
    held_out, strong = trial.held_out, trial.held_out.labels.edge
    return pd.DataFrame(
        {
            "rule": rule,
            "n_edges": keep.sum(),
            "confirmed": (held_out.p_values[keep] <= LEVEL).mean() if keep.any() else np.nan,
            "recall": keep[strong].mean() if strong.any() else np.nan,
            "likelihood": held_out.likelihood(keep),
        }
        for rule, keep in kept.items()
    )


def _advice(metrics: dict[str, float], cutoffs: pd.DataFrame, n: int) -> dict[str, Any]:
    """Its own cutoff if that holds up, and else the most edges that do."""
    holding = cutoffs[cutoffs["confirmed"] >= _HOLDS]
    best = (holding if len(holding) else cutoffs).iloc[-1]
    count = option("cutoff.k", round(best["n_edges"]))
    rule = (
        option("cutoff", "fdr") if best["rule"] == _OWN else f"{option('cutoff', 'top_k')} {count}"
    )
    cutoff = (
        f"Cut it with {rule}: the other half confirms {best['confirmed']:.0%} of those edges at "
        f"p ≤ {LEVEL}, and they hold {best['recall']:.0%} of the associations that it shows."
    )
    if holding.empty:
        cutoff = f"At no cutoff does the other half confirm {_HOLDS:.0%} of its edges."
    before, after = metrics["n_held_out_edges"], metrics["n_edges_of_all"]
    verdict = "would find more" if after > (1 + _WORTH_IT) * before else "would add little"
    samples = (
        f"More samples {verdict}: half of the {n:,} show {before:,.0f} direct associations, and "
        f"all of them {after:,.0f}."
    )
    scores = {name: metrics[name] for name in ("aupr", "held_out_likelihood")}
    return scores | {"cutoff_advice": Message(cutoff).on_command_line, "sample_advice": samples}


def recommendation(ranking: pd.DataFrame, advice: pd.DataFrame) -> pd.DataFrame:
    """From a sweep over NIAs. Halves can rank them otherwise than the whole, so the default stays
    unless it is clearly behind.
    """
    ranked = ranking[ranking["metric"] == "aupr"].drop_duplicates("nia").set_index("nia")
    best, tied = ranked.index[0], list(ranked.index[ranked["low"].le(0) & ranked["high"].ge(0)])
    chosen = DEFAULT_METHOD if DEFAULT_METHOD in tied else best
    text = (
        f"{best} finds the held-out associations best, with an AUPR of "
        f"{ranked['mean'].iloc[0]:.2f}."
    )
    text += f" Not clearly behind it: {listed(tied[1:], 20)}." if tied[1:] else ""
    text += f" So keep the default, {chosen}." if chosen != best else ""
    own = advice[advice["nia"] == chosen].iloc[0]
    return pd.DataFrame({"answer": [f"{text} {own['cutoff_advice']} {own['sample_advice']}"]})
