"""The rows that figures draw on: a run's tables, or those of a sweep's jobs stacked."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from nia.core.errors import listed
from runner.report.contrasts import naming_groups
from runner.report.derived import AGREEMENT, agreement_of, for_drawing, table_of
from runner.report.grammar import Condition, Rows
from runner.report.wording import DisplayNames, text
from runner.results.record import Record

STANDINGS = ("standings", "leaderboard")
_MOST_GROUPS = 100  # numbers with more values are amounts


class Absent(Exception):
    """Why a figure cannot be made from these results."""


class NoRows(Absent):
    """The table is there, but nothing in it qualifies."""


def options(record: Record) -> dict[str, Any]:
    """A job's labels as cells."""
    return {
        name: value if isinstance(value, int | float) else text(value) or "null"
        for name, value in record.labels.items()
    }


def _independent(sweep: Record) -> list[str]:
    """The swept options, less those that only follow another, as a simulator does its dataset."""
    jobs = pd.DataFrame([options(job) for job in sweep.jobs], columns=sweep.swept)
    kept: list[str] = []
    for option in sweep.swept:
        if any(part[option].nunique(dropna=False) > 1 for _, part in groups(jobs, kept)):
            kept.append(option)
    return kept


class Tables:
    def __init__(self, record: Record, rank_by: Sequence[str] = (), private: bool = False) -> None:
        """Only `private` tables include those with a row for each sample."""
        self.record, self.rank_by, self.private = record, rank_by, private
        self.is_sweep = record.job_folders is not None
        self.jobs = [j for j in record.jobs if j.state == "done"] if self.is_sweep else [record]
        self.swept = _independent(record) if self.is_sweep else []
        simulated = {job.simulated for job in self.jobs} or {record.simulated}
        self.origin = ""  # the label that simulated data always carry
        if True in simulated:
            self.origin = "Includes simulated data" if False in simulated else "Simulated data"
        self._read: dict[str, pd.DataFrame | None] = {}
        self._own: dict[str, list[str]] = {}

    @cached_property
    def options(self) -> pd.DataFrame:
        return pd.DataFrame([options(job) for job in self.jobs])

    def own_columns(self, name: str) -> list[str]:
        """Those of the table itself, without the options and what is added for drawing."""
        rows = self.get(name)
        return self._own.get(name, [] if rows is None else list(rows))

    def names(self, declared: Mapping[str, str], rows: pd.DataFrame) -> DisplayNames:
        """In a comparison's table of features or modules, they say which groups are meant."""
        is_by_group = "level_q" in rows and not self.is_sweep
        return naming_groups(declared, self.get("groups") if is_by_group else None)

    def every(self, cells: pd.Series) -> list[Any]:
        """All values of the kind that these are: an option's, the modules, or the groups."""
        if cells.name in self.options:
            return list(self.options[cells.name].dropna())
        if cells.name == "module":
            return list(range(1, int(pd.to_numeric(cells, errors="coerce").fillna(0).max()) + 1))
        if cells.dtype.kind == "f" and cells.nunique() > _MOST_GROUPS:
            return []
        compared = self.get("groups")
        if compared is None and self.private and (samples := self.get("samples")) is not None:
            compared = samples[["group"]].dropna().drop_duplicates().sort_values("group")
        names = [] if compared is None else list(compared.get("group", []))
        return names if set(map(text, names)) & set(map(text, cells.unique())) else []

    def get(self, name: str) -> pd.DataFrame | None:
        if name not in self._read:
            self._read[name] = self._load(name)
        return self._read[name]

    def _load(self, name: str) -> pd.DataFrame | None:
        if self.is_sweep and name == "summary":
            return self.record.table(name)
        if self.is_sweep and name == "ranking":
            rows = self.get("repetitions")
            if rows is None or "nia" not in self.swept:
                return None
            from nia.analysis.ranking import rank  # loads all the science

            return rank(rows, [c for c in self.swept_in(rows) if c != "nia"], self.rank_by)
        if self.is_sweep and name == "recommendation":
            from nia.analysis.choose import recommendation

            ranking, advice = self.get("ranking"), self.get("advice")
            return None if ranking is None or advice is None else recommendation(ranking, advice)
        if self.is_sweep and name in STANDINGS:
            return self._standings.get(name)
        if self.is_sweep and name in AGREEMENT:
            return self._agreement.get(name)
        loaded = ((job, table_of(job, name, self.private)) for job in self.jobs)
        found = [(job, part) for job, part in loaded if part is not None]
        if not found:
            return None
        self._own[name] = list(dict.fromkeys(column for _, part in found for column in part))
        parts = [_labelled(job, for_drawing(job, part)) for job, part in found]
        # An empty table has no column types, and would turn the others' numbers into objects.
        rows = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
        if "module" in rows:  # a name rather than an amount; 0 is for nodes without edges
            rows["module"] = rows["module"].astype(object).where(rows["module"] != 0)
        return rows

    @cached_property
    def _agreement(self) -> dict[str, pd.DataFrame]:
        return agreement_of(self.jobs)

    @cached_property
    def _standings(self) -> dict[str, pd.DataFrame]:
        rows = self.get("cohorts")
        if rows is None or "inference_seconds" not in rows or not self.swept:
            return {}
        from nia.analysis.standings import standings

        return standings(rows, self.swept_in(rows))

    def swept_in(self, rows: pd.DataFrame) -> list[str]:
        names = [f"{name}_option" if f"{name}_option" in rows else name for name in self.swept]
        return [name for name in names if name in rows]

    def unshown(self, rows: pd.DataFrame, shown: Iterable[str | None]) -> list[str]:
        """The swept options that vary in these rows and are not among the `shown` columns."""
        told = self.options_among(rows, shown)
        return [c for c in self.swept_in(rows) if c not in told and rows[c].nunique() > 1]

    def options_among(self, rows: pd.DataFrame, columns: Iterable[str | None]) -> list[str]:
        """The swept options among the columns, where `n_samples` stands for `task.n_samples`."""
        columns = [column for column in columns if column in rows]
        return [
            option
            for option in self.swept_in(rows)
            if option in columns
            or any(
                column == option.rpartition(".")[2]
                and (rows[option].astype(object).eq(rows[column]) | rows[option].eq("null")).all()
                for column in columns
            )
        ]

    def select(self, wanted: Rows, within: Rows | None = None) -> pd.DataFrame:
        """The `wanted` rows. The conditions of `within` apply too, on the columns there are."""
        rows = self.get(wanted.table)
        if rows is None:
            known = {"metrics", *(name for job in self.jobs for name in job.text_columns)}
            raise Absent(f"there is no table '{wanted.table}', only {listed(sorted(known), 30)}")
        inherited = {c: v for c, v in (within.where if within else {}).items() if c in rows}
        return self.narrow(rows, wanted.model_copy(update={"where": inherited | wanted.where}))

    def narrow(self, rows: pd.DataFrame, wanted: Rows) -> pd.DataFrame:
        conditions = {column: c for column, c in wanted.where.items() if c}
        sort = [column.removeprefix("-") for column in wanted.sort]
        need(rows, [*conditions, *sort])
        for column, condition in sorted(conditions.items(), key=lambda c: bool(c[1].extreme)):
            rows = rows[self._meets(rows, column, condition)]
        if sort:
            ascending = [not column.startswith("-") for column in wanted.sort]
            rows = rows.sort_values(sort, ascending=ascending, kind="stable")
        if wanted.top:
            each = getattr(wanted, "each", None)
            by = self.swept_in(rows) + ([each] if each in rows else [])
            rows = (rows.groupby(by, dropna=False) if by else rows).head(wanted.top)
        return rows

    def _meets(self, rows: pd.DataFrame, column: str, condition: Condition) -> pd.Series:
        cells = rows[column]
        by_word = condition.without or condition.values is not None
        words = {value: text(value) for value in cells.unique()} if by_word else {}
        keep = ~cells.isin([value for value, word in words.items() if word in condition.without])
        if condition.values is not None:
            keep &= cells.isin([value for value, word in words.items() if word in condition.values])
        amounts = pd.to_numeric(cells, errors="coerce")
        for bound, compare in [
            (condition.min, amounts.ge),
            (condition.max, amounts.le),
            (condition.above, amounts.gt),
            (condition.below, amounts.lt),
        ]:
            if bound is not None:
                keep &= compare(bound)
        if condition.extreme:  # within each setting, lest a smaller dataset drop out
            settings = [rows[c] for c in self.unshown(rows, [column]) if c != "nia"]
            which = "max" if condition.extreme == "highest" else "min"
            alike = amounts.groupby(settings or (lambda _: 0), dropna=False)
            keep &= amounts == alike.transform(which)
        return keep


def _labelled(job: Record, rows: pd.DataFrame) -> pd.DataFrame:
    metrics = job.metrics
    added = {f"{k}_option" if k in rows else k: v for k, v in options(job).items()}
    asked = job.config.get("task", {}).get("n_samples")
    if isinstance(asked, int):  # subsets of whole subjects vary in size around it
        added["n_samples"] = asked
    elif "n_samples" in metrics and "n_samples" not in rows:
        added["n_samples"] = metrics["n_samples"]
    return rows.assign(**added)


def need(rows: pd.DataFrame, columns: Iterable[str | None]) -> None:
    for column in columns:
        if column and column not in rows:
            raise Absent(f"its table has no column '{column}', only {listed(rows.columns, 40)}")


def is_amount(cells: pd.Series) -> bool:
    return bool(cells.dtype.kind in "fiu")


def need_amounts(rows: pd.DataFrame, columns: Sequence[str | None]) -> None:
    need(rows, columns)
    for column in columns:
        if column and rows[column].dtype.kind not in "fiub":
            raise Absent(f"the column '{column}' does not hold numbers")


def groups(
    rows: pd.DataFrame, by: Iterable[str | None]
) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    """Each combination of values with its rows, in the order of their first appearance."""
    columns = [column for column in dict.fromkeys(by) if column]
    parts = rows.groupby(columns, sort=False, dropna=False) if columns else [((), rows)]
    return [(dict(zip(columns, key, strict=True)), part) for key, part in parts]


def matching(rows: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that have these values, in those of the columns that there are."""
    for column, value in values.items():
        if column in rows:
            rows = rows[rows[column].isna() if pd.isna(value) else rows[column] == value]
    return rows
