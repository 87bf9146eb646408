"""Cleaning a run as it comes off the instrument: the part of `auto` that reads its controls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats
from nia.core.dataset import Dataset, SampleColumn
from nia.core.design import Design, Role, Term
from nia.core.labels import indicators
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.quality import Quality
from nia.preprocess.controls import STUDY
from nia.preprocess.edits import with_values, without_features, without_samples
from nia.preprocess.normalise import FEW_FEATURES
from nia.preprocess.run import account
from nia.preprocess.run.accidents import failed
from nia.preprocess.run.correction import Biology, Correction, injected
from nia.preprocess.run.course import Course
from nia.preprocess.run.injections import POOL, Run, processed
from nia.preprocess.run.limits import Limits, figures
from nia.stats.adjusting import allow_for
from nia.stats.ranks import median

_FOLD, _FOLD_OF_CONTROLS = 8, 3  # by which a failed sample is low; a pool or a standard
_LEAST_LEFT = 0.2  # of the features, for the usual limits to be believed
_FEWEST_FOR_A_COURSE = 15


@dataclass(frozen=True, kw_only=True)
class Cleaning(Limits):
    controls: str | None = None
    order: SampleColumn | None = None
    ignore: tuple[str, ...] = ()
    correct: bool = True
    keep_failed: bool = False

    def cleaned(
        self, data: Dataset, whole: Dataset, batch: str | None, stated: Sequence[str], amounts: bool
    ) -> Dataset:
        """`data` has the logs of `whole`'s samples and analytes. Counts and z-scores are no
        `amounts`, and get only their design. Sets `values`, `features`, `design` and `quality`.
        """
        run = Run.of(whole, data, self.controls, self.order, batch, self.ignore, amounts)
        if amounts and not self.keep_failed:
            data, run = _without_failed(data, run)
        ids = run.table.index[run.being(STUDY)]
        in_order = replace(data, values=data.values.iloc[:, :0].reindex(ids), imputed=None)
        biology, done = Biology.of(in_order, stated, run), Correction(run.x)
        if self.correct and amounts:
            done = Correction.of(run, biology, data.names)
        samples, back = run.being(STUDY), ids.get_indexer(data.values.index)
        if done.x is not run.x:
            data = with_values(data, done.x[samples][back])
        columns = [name for name in processed(data, batch, self.ignore) if self.correct]
        left = [name for name in columns if not (done.source and name in run.batches)]
        plates = np.hstack(
            [biology.columns[:, :0], *(indicators(in_order.samples[n]) for n in left)]
        )
        if run.order:
            places = np.arange(len(ids), dtype=float)
            data = data.declaring(Term.inferred(run.order, "order", ids, places))
        if run.order and self.correct and len(ids) >= _FEWEST_FOR_A_COURSE:
            known = np.hstack(
                [biology.columns, *(indicators(in_order.samples[n]) for n in columns)]
            )
            course = Course.of(run.x[samples], known, biology.is_in_order).columns
            if course.size:
                # What a correction leaves of the drift, and its own errors, have the same course.
                role: Role = "factor" if done.source else "covariate"
                data = data.declaring(Term.inferred("drift", role, ids, course))
                data = data.noting(_adjusted(course.shape[1], bool(done.source)))
                plates = plates if done.source else np.hstack([plates, course])
        level = injected(done.x, run, biology) if self.correct and amounts else None
        x = done.x if level is None else done.x - level
        if plates.size:
            x = x.copy()
            x[samples] = _without(plates, biology.columns, x[samples])
        table = pd.DataFrame(
            x[samples][back].astype(np.float32), data.values.index, data.values.columns
        )
        pools = done.x[run.being(POOL)]
        pools = pd.DataFrame(
            pools - median(pools, axis=0) if len(pools) else pools, columns=table.columns
        )
        data = replace(data, quality=Quality(table, pools))
        if samples.all() and not run.order and not done.standard:
            return data
        materials = account.materials_table(run, x)
        data = data.noting(*account.notes(run, done, level is not None, materials))
        own = figures(run, x, biology.groups).set_axis(table.columns)
        own = own if done.drifting is None else own.assign(drift_corrected=done.drifting)
        own = own.assign(standard=done.standard) if any(done.standard) else own
        data, own = self._within_limits(data, own, len(pools))
        quality = Quality(
            table[list(data.names)],
            pools[list(data.names)],
            {"feature_quality": own.reset_index(names="node"), "materials": materials},
            account.views(run, x, table.columns.tolist()),
            {
                name: own[name].median()
                for name in ("qc_cv_before", "qc_cv", "d_ratio")
                if name in own
            },
        )
        return replace(data, quality=quality)

    def _within_limits(
        self, data: Dataset, table: pd.DataFrame, pools: int
    ) -> tuple[Dataset, pd.DataFrame]:
        """The data without the features that fail, and all figures with `fails` and `dropped`."""
        verdicts = list(self.verdicts(table, pools))
        asked = np.any(
            [drops & (vars(self)[name] is not None) for name, *_, drops in verdicts], axis=0
        )
        dropped: Bools = np.any([drops for *_, drops in verdicts], axis=0)
        if (~dropped).sum() < max(_LEAST_LEFT * len(dropped), 2) and (dropped & ~asked).any():
            text = (
                f"{dropped.sum():,} of {len(dropped):,} features fail the usual limits of quality, "
                "which is too many to drop unasked. Check that the pools and blanks are what they "
                f"seem; {option('preprocess.controls')} names them."
            )
            data, dropped = data.noting(Note(text, warning=True)), asked
        faults = np.array([np.where(fails, words, "") for _, words, fails, _ in verdicts]).T
        fails = pd.Series(["; ".join(filter(None, own)) for own in faults], table.index, "str")
        table = table.drop(columns="detection").assign(fails=fails.where(fails != ""))
        shown = table.dropna(axis=1, how="all").drop(columns=list(data.features), errors="ignore")
        data = replace(data, features=data.features.join(shown))
        for words, group in fails[dropped].groupby(fails[dropped]):
            options = ", ".join(f"preprocess.{n}" for n, said, *_ in verdicts if said in str(words))
            why = f"for their quality ({words}; see {options})"
            gone = data.values.columns.isin(group.index)
            data = without_features(data, gone, why, "Loosen those limits.")
        if dropped.any():
            reasons = ", ".join(
                f"{words} ({n:,})" for words, n in fails[dropped].value_counts().items()
            )
            data = data.noting(Note(method=f"Features were removed for: {reasons}."))
        return data, table.assign(dropped=dropped)


def _without_failed(data: Dataset, run: Run) -> tuple[Dataset, Run]:
    found, samples, pools = np.zeros(len(run.x), dtype=bool), run.being(STUDY), run.being(POOL)
    if run.x.shape[1] >= FEW_FEATURES:
        found[samples] = failed(run.x if samples.all() else run.x[samples], _FOLD)
        found[pools] = failed(run.x[pools], _FOLD_OF_CONTROLS) if pools.any() else False
    if run.standards.size:
        found[samples | pools] |= failed(
            run.standards.to_numpy()[samples | pools], _FOLD_OF_CONTROLS
        )
    if not found.any():
        return data, run
    ids, keep = run.table.index, option("preprocess.keep_failed", True)
    why = (
        f"as failed injections, whose signal or standards lie far below all others' ({keep} keeps "
        "them)"
    )
    data = without_samples(data, data.values.index.isin(ids[found]), why, "Check the run.")
    method = (
        f"Failed injections ({found.sum():,}), with a signal far below the others, were removed."
    )
    text = (
        f"{(found & pools).sum():,} pool(s) failed, and are not used." if found[pools].any() else ""
    )
    return data.noting(Note(text, samples=tuple(ids[found & pools]), method=method)), run.take(
        ~found
    )


def _without(technical: Floats, spared: Floats, x: Floats) -> Floats:
    """`x`, which has gaps, less what the first columns explain beside the spared ones."""
    ids = pd.RangeIndex(len(x))
    design = Design((Term.inferred("run", "covariate", ids, technical),))
    adjustment = allow_for(Dataset(pd.DataFrame(index=ids), design=design), spared)
    centre, gaps = np.nanmean(x, axis=0), np.isnan(x)
    whole = np.nan_to_num(x - centre)
    for _ in range(4 if gaps.any() else 0):  # a gap is taken to lie where its batch does
        whole = np.where(gaps, whole - adjustment.applied(whole), whole)
    return np.asarray(np.where(gaps, np.nan, adjustment.applied(whole) + centre))


def _adjusted(count: int, is_corrected: bool) -> Note:
    what = "Networks allow for what is left of" if is_corrected else "All tests allow for"
    text = f"{what} the drift along the run order, as {count} covariate(s)."
    return Note(text, method=text)
