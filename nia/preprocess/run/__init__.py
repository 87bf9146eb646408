"""Cleaning a run as it comes off the instrument: the part of `auto` that reads its controls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats
from nia.core.dataset import Dataset, SampleColumn
from nia.core.design import Design, Role, Term
from nia.core.errors import counted
from nia.core.labels import indicators, units
from nia.core.notes import Note
from nia.core.quality import Quality
from nia.preprocess.controls import STUDY
from nia.preprocess.edits import with_values
from nia.preprocess.roles import BATCH, headed
from nia.preprocess.run import account
from nia.preprocess.run.accidents import without_failed
from nia.preprocess.run.biology import Biology
from nia.preprocess.run.correction import Correction, injected
from nia.preprocess.run.course import Course
from nia.preprocess.run.injections import COVERED, POOL, Run, processed
from nia.preprocess.run.limits import Limits, figures
from nia.stats.adjusting import allow_for, unexplained

_FEWEST_FOR_A_COURSE = 15
_PLAIN = 3  # terms of a course
_METRICS = ("qc_cv_before", "qc_cv", "d_ratio")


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
        """`data` has the logs of `whole`'s samples and analytes, and `stated` are its covariates.

        Counts and z-scores are no `amounts`, and keep their values. Sets `values`, `features`,
        `design` and `quality`.
        """
        run = Run.of(whole, data, self.controls, self.order, batch, self.ignore, amounts)
        if amounts and not self.keep_failed:
            data, run = without_failed(data, run)
        samples, columns = run.being(STUDY), processed(data, batch, self.ignore)
        if samples.all() and not (run.order or columns or run.standards.size):
            return replace(data, quality=Quality(data.values.astype(np.float32), data.values[:0]))
        ids = run.table.index[samples]
        sheet = replace(data, values=data.values.iloc[:, :0].reindex(ids), imputed=None)
        biology, back = Biology.of(sheet, stated, run), ids.get_indexer(data.values.index)
        done = (
            Correction.of(run, biology, data.names)
            if self.correct and amounts
            else Correction(run.x)
        )
        data = with_values(data, done.x[samples][back]) if done.x is not run.x else data
        plates = {name: indicators(sheet.samples[name]) for name in columns}
        course = left_over = np.empty((len(ids), 0))
        if run.order and self.correct and len(ids) >= _FEWEST_FOR_A_COURSE:
            known = np.hstack([biology.columns, *plates.values()])
            found = Course.of(run.x[samples], known, biology.follows_order, biology.repeats)
            course = found.columns
            if not done.source:
                # Only a plain trend can be carried from one group to the next. Otherwise their
                # means stay as they were measured.
                is_plain = course.shape[1] <= _PLAIN and not len(found.steps)
                left_over = course if is_plain else unexplained(biology.columns, course)
        x, level = done.x, None
        if self.correct:
            left = [
                one for name, one in plates.items() if not (done.source and name in run.batches)
            ]
            x = _without(
                np.hstack([left_over, *left]),
                biology.columns,
                x,
                samples,
            )
            level = injected(x, run, biology) if amounts else None
            x = x if level is None else x - level
        table = pd.DataFrame(
            x[samples][back].astype(np.float32), data.values.index, data.values.columns
        )
        corrected, is_pool = run.batches if done.source else (), run.being(POOL)
        left_in = sorted({*columns, *headed(data, BATCH, self.ignore)} - {*corrected})
        pools = _noise(done.x[is_pool], whole.samples.loc[run.table.index[is_pool], left_in])
        data = replace(data, quality=Quality(table, pd.DataFrame(pools, columns=table.columns)))
        if not samples.all() or run.order or done.standard:
            data = self._accounted(data, run, done, x, biology, level is not None)
        return _with_course(data, run, course, bool(done.source)) if run.order else data

    def _accounted(
        self,
        data: Dataset,
        run: Run,
        done: Correction,
        x: Floats,
        biology: Biology,
        is_levelled: bool,
    ) -> Dataset:
        """With the figures of the cleaned run `x`, and without the features that fail."""
        assert data.quality is not None
        quality, materials = data.quality, account.materials_table(run, x)
        views = account.views(run, x, data.names)
        data = data.noting(*account.notes(run, done, is_levelled, materials))
        own = figures(run, x, biology.groups).set_axis(data.values.columns)
        own = own if done.drifting is None else own.assign(drift_corrected=done.drifting)
        own = own.assign(standard=done.standard) if any(done.standard) else own
        is_fair = done.source or run.covered >= COVERED  # or the pools still hold their drift
        data, own = self.applied(
            data, own, int(run.being(POOL).sum()) if is_fair else 0, run.is_log2
        )
        methods = " ".join(dict.fromkeys(note.method for note in data.notes if note.method))
        tables = {
            "feature_quality": own.reset_index(names="node"),
            "materials": materials,
            "quality_methods": pd.DataFrame({"text": [methods]}),
        }
        metrics = {name: own[name].median() for name in _METRICS if name in own}
        kept = list(data.names)
        quality = Quality(quality.cleaned[kept], quality.pools[kept], tables, views, metrics)
        if done.steps and "pools" not in done.source and not (biology.has_groups or self.order):
            quality = replace(quality, doubtful_order=run.order)
        return replace(data, quality=quality)


def _noise(pools: Floats, batches: pd.DataFrame) -> Floats:
    """Without the batches that are left in them, as networks allow for those anyway."""
    if not len(pools):
        return pools
    labels = [units(batches[name].astype("str").fillna("")) for name in batches]
    groups = pd.DataFrame(pools).groupby(labels or np.zeros(len(pools)))
    has_company = groups[0].transform("size").to_numpy() > 2
    return np.asarray((pools - groups.transform("median").to_numpy())[has_company])


def _with_course(data: Dataset, run: Run, course: Floats, is_corrected: bool) -> Dataset:
    """What a correction leaves of the drift, and its own errors, have the drift's course."""
    ids = run.table.index[run.being(STUDY)]
    places = np.arange(len(ids), dtype=float)
    data = data.declaring(Term.inferred(str(run.order), "order", ids, places))
    if not course.size:
        return data
    role: Role = "factor" if is_corrected else "drift"
    what = "Networks allow for what is left of" if is_corrected else "All tests allow for"
    text = f"{what} the drift along the run order, as {counted(course.shape[1], 'covariate')}."
    return data.declaring(Term.inferred("drift", role, ids, course)).noting(Note(text, method=text))


def _without(technical: Floats, spared: Floats, x: Floats, rows: Bools) -> Floats:
    """`x`, less what the first columns explain of these rows beside the spared ones."""
    if not technical.size:
        return x
    ids, x = pd.RangeIndex(len(technical)), x.copy()
    design = Design((Term.inferred("run", "covariate", ids, technical),))
    adjustment = allow_for(Dataset(pd.DataFrame(index=ids), design=design), spared)
    centre, gaps = np.nanmean(x[rows], axis=0), np.isnan(x[rows])
    whole = np.nan_to_num(x[rows] - centre)
    for _ in range(4 if gaps.any() else 0):  # a gap is taken to lie where its batch does
        whole = np.where(gaps, whole - adjustment.applied(whole), whole)
    x[rows] = np.where(gaps, np.nan, adjustment.applied(whole) + centre)
    return x
