"""report.html and the figure files of a run or a sweep."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from nia.core.notes import Note
from runner.report import blocks, grammar
from runner.report.blocks import Block, Grid
from runner.report.tables import MAX_EDGES, Absent, NoRows, Tables, groups, need, options
from runner.report.wording import Names, pretty, text
from runner.results.record import Record, atomic, write_table, write_text

ASSETS = Path(__file__).with_name("assets")
LEADING = ["p_value", "aupr", "auroc", "mcc", "f1", "fdr", "fnr", "n_edges", "inference_seconds"]


def write_report(record: Record, brief: bool = False) -> list[str]:
    """Write the report from the folder's files, and return the names written.

    A `brief` one has notes, statements and tables only, and never loads matplotlib.
    """
    report = grammar.read_report(record.config.get("report"))
    tables = Tables(record, report.rank_by)
    made: list[Block] = []
    left_out: dict[str, str] = {}
    for name, spec in report.declared().items():
        is_text = isinstance(spec, grammar.Statement | grammar.Table)
        if spec.scope == ("run" if tables.is_sweep else "sweep") or (brief and not is_text):
            continue
        try:
            made += _blocks(name, spec, tables)
        except Absent as reason:
            unmet = isinstance(reason, NoRows) and isinstance(spec, grammar.Statement)
            if not (spec.optional or unmet):
                left_out[name] = str(reason)
        except Exception as error:  # a figure must not cost the results of a long run
            left_out[name] = f"it could not be drawn ({type(error).__name__}: {error})"

    written = []
    for block in made:
        for suffix, image in block.images.items():
            written.append(f"figures/{block.name}.{suffix}")
            with atomic(record.folder / written[-1]) as partial:
                partial.write_bytes(image)
    if tables.is_sweep and (ranking := tables.get("ranking")) is not None:
        write_table(record.folder / "ranking.csv", ranking)
        written.append("ranking.csv")
    page = _template().render(
        title=report.title or record.name,
        record=record,
        blocks=made,
        left_out=left_out,
        origin=tables.origin,
        **(_about_sweep(tables) if tables.is_sweep else _about_run(record)),
    )
    write_text(record.folder / "report.html", page)
    return ["report.html", *written]


def _blocks(name: str, spec: grammar.Figure, tables: Tables) -> Iterator[Block]:
    rows = tables.select(spec)
    need(rows, [spec.each])
    if rows.empty:
        which = " that meet its conditions" if spec.where else ""
        raise NoRows(f"'{spec.table}' has no rows{which}")
    parts = groups(rows, [spec.each])
    for number, (chosen, part) in enumerate(parts[: spec.most], 1):
        block = _block(spec, part, tables, chosen)
        block.name = f"{name}_{number}" if chosen else name
        untitled = "" if isinstance(spec, grammar.Statement) else Names().column(name)
        block.title = ": ".join(
            filter(None, [spec.title or untitled, Names(spec.names).setting(chosen)])
        )
        block.remarks.insert(0, spec.caption)
        if spec.table == "edges" and any(
            job.metrics.get("n_edges", 0) > MAX_EDGES for job in tables.jobs
        ):
            block.remarks.append(f"Taken from the best {MAX_EDGES:,} edges.")
        if number == spec.most < len(parts):
            block.remarks.append(f"These are the first {number} of {len(parts)}.")
        yield block


def _block(
    spec: grammar.Figure, rows: pd.DataFrame, tables: Tables, chosen: dict[str, Any]
) -> Block:
    match spec:
        case grammar.Statement():
            return blocks.statement(spec, rows, tables)
        case grammar.Table():
            return blocks.table(spec, rows, tables)
        case grammar.Explorer():
            from runner.report.explorer import explorer

            return explorer(spec, rows, tables)
        case _:
            from runner.report.draw import draw  # matplotlib takes a while to load

            return draw(spec, rows, tables, chosen)


def _about_run(record: Record) -> dict[str, Any]:
    metrics, names = record.metrics, Names()
    return {
        "options": {name: [text(value)] for name, value in options(record).items()},
        "notes": record.notes,
        "metrics": [
            (name, names.column(name), pretty(value), pretty(metrics.get(f"{name}_sd")))
            for name, value in metrics.items()
            if not (name.endswith("_sd") and name.removesuffix("_sd") in metrics)
        ],
        "versions": record.versions,
    }


def _about_sweep(tables: Tables) -> dict[str, Any]:
    """Notes that hold for all jobs stand once; the others name their jobs."""
    record, names = tables.record, Names()
    every = pd.DataFrame([options(job) for job in record.jobs])

    def setting(job: Record) -> str:
        return ", ".join(f"{k}={text(v)}" for k, v in options(job).items() if k in tables.swept)

    noted: dict[Note, dict[str, None]] = defaultdict(dict)
    for job in tables.jobs:
        for note in job.notes:
            noted[note][job.id] = None
    settings = {job.id: setting(job) for job in tables.jobs}
    shared = [note for note, jobs in noted.items() if len(jobs) == len(tables.jobs)]
    summary = tables.get("summary")
    if summary is not None:
        summary = summary[summary["state"] == "done"]
        settings_first = ["job", *tables.swept, *LEADING, *summary]
        dropped = {"state", "reason", *every} - {*tables.swept}
        dropped |= {c for c in summary if c.endswith("_sd")}
        dropped |= {c for c in summary if c not in every and tables.options_among(summary, [c])}
        summary = summary[[c for c in dict.fromkeys(settings_first) if c in {*summary} - dropped]]
    return {
        "options": {name: list(map(text, every[name].dropna().unique())) for name in every},
        "notes": list(dict.fromkeys(record.notes + shared)),
        "job_notes": {
            note: [settings[job] for job in jobs]
            for note, jobs in noted.items()
            if note not in shared
        },
        "unfinished": [(job, setting(job)) for job in record.jobs if job.state != "done"],
        "never_started": len(record.job_folders or []) - len(record.jobs),
        "finished": len(tables.jobs),
        "summary": None
        if summary is None or summary.empty
        else Grid.of(summary, names, tables.swept),
        "versions": record.versions or next((job.versions for job in tables.jobs), {}),
    }


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True
    )
    environment.filters |= {
        "asset": lambda name: (ASSETS / name).read_text(encoding="utf-8"),
        "base64": lambda data: b64encode(data).decode(),
        "date": lambda time: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC",
    }
    return environment.get_template("report.html.j2")
