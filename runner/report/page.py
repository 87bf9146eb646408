"""report.html and the figure files of a run or a sweep."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from nia.core.notes import Note
from runner.report import blocks, grammar
from runner.report.blocks import Block, TextTable
from runner.report.derived import MAX_EDGES
from runner.report.tables import STANDINGS, Absent, NoRows, Tables, groups, need, options
from runner.report.wording import DisplayNames, cell, pretty, text
from runner.results.folders import stored
from runner.results.record import PRIVATE, Record, atomic, write_table, write_text
from runner.second_process import second_process

ASSETS = Path(__file__).with_name("assets")
PAGES = {  # each with the table that it cannot do without
    "samples": "samples",
    "quality": "injections",
}
LEADING = [
    *("p_value", "true_fdr", "noise_with_edges", "aupr", "auroc", "mcc", "f1", "fdr", "fnr"),
    *("n_edges", "inference_seconds"),
]
MOST_METRICS = 8  # in a sweep's table of jobs
FIRST_JOBS = 50  # the rows that it shows at first


def write_report(record: Record, brief: bool = False) -> list[str]:
    """Write the report from the folder's files, and return the names written.

    A `brief` one has notes, statements and tables only, and never loads matplotlib. What shows
    single samples goes on a page of its own, whose files are not among the names returned.
    """
    report = grammar.read_report(record.config.get("report"))
    tables, declared = Tables(record, report.rank_by), report.declared()
    data = {job.dataset.get("name") for job in tables.jobs}
    title = report.title or (data.pop() if len(data) == 1 else None) or record.name
    about: dict[str, Any] = {"title": title, "record": record, "origin": tables.origin}

    wanted = {figure.page for figure in declared.values() if figure.private and not brief}
    pages = [page for page in sorted(wanted) if PAGES[page] in record.private_tables()]
    about["pages"] = {page: f"{PRIVATE}/{page}.html" for page in pages}
    with second_process.meanwhile(_write_private_pages, about) if pages else nullcontext():
        made, left_out = _made({n: f for n, f in declared.items() if not f.private}, tables, brief)
        written = _write_images(record.folder, made)
        written += _write_sweeps_tables(tables, made) if tables.is_sweep else []
        details = _about_sweep(tables) if tables.is_sweep else _about_run(record)
        page = _template("report").render(blocks=made, left_out=left_out, **about | details)
    write_text(record.folder / "report.html", page)
    return ["report.html", *written]


def _write_sweeps_tables(tables: Tables, made: list[Block]) -> list[str]:
    """`findings` has the statements that sum up all jobs, for the terminal to repeat."""
    found = {
        name: tables.get(name) for name in ("ranking", "agreement", "robust_edges", *STANDINGS)
    }
    single = [block for block in made if len(block.statements) == 1]
    said = [": ".join(filter(None, [block.title, block.statements[0][1]])) for block in single]
    found["findings"] = pd.DataFrame({"finding": said}) if said else None
    record, written = tables.record, []
    for name, rows in found.items():
        if rows is not None:
            record.text_columns[name] = write_table(record.folder / f"{name}.csv", rows)
            written.append(f"{name}.csv")
    return written


def _write_private_pages(about: dict[str, Any]) -> None:
    record: Record = about["record"]
    declared = grammar.read_report(record.config.get("report")).declared()
    for page, path in about["pages"].items():
        own = {name: one for name, one in declared.items() if one.private and one.page == page}
        views, missing = _made(own, Tables(record, private=True), brief=False)
        _write_images(record.folder / PRIVATE, views)
        text = _template("samples").render(blocks=views, left_out=missing, page=page, **about)
        write_text(record.folder / path, text)


def _made(
    figures: dict[str, grammar.Figure], tables: Tables, brief: bool
) -> tuple[list[Block], dict[str, str]]:
    """The blocks of a page, and why each figure that is missing from it is."""
    made: list[Block] = []
    left_out: dict[str, str] = {}
    for name, spec in figures.items():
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
    return made, left_out


def _write_images(folder: Path, made: list[Block]) -> list[str]:
    written = []
    for block in made:
        for suffix, image in block.images.items():
            written.append(f"figures/{block.name}.{suffix}")
            with atomic(folder / written[-1]) as partial:
                partial.write_bytes(image)
    return written


def _blocks(name: str, spec: grammar.Figure, tables: Tables) -> Iterator[Block]:
    is_table = isinstance(spec, grammar.Table)  # which keeps the rows after its top ones
    rows = tables.select(spec.model_copy(update={"top": None}) if is_table else spec)
    need(rows, [spec.each])
    if rows.empty:
        which = " that meet its conditions" if spec.where else ""
        raise NoRows(f"'{spec.table}' has no rows{which}")
    parts = groups(rows, [spec.each])
    for number, (chosen, part) in enumerate(parts[: spec.most], 1):
        block = _block(spec, part, tables, chosen)
        block.name = f"{name}_{number}" if chosen else name
        untitled = "" if isinstance(spec, grammar.Statement) else DisplayNames().column(name)
        block.title = ": ".join(
            filter(None, [spec.title or untitled, DisplayNames(spec.names).setting(chosen)])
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


def _findings(job: Record) -> list[str]:
    rows = job.table("findings")
    return [] if rows is None else list(rows["finding"])


def _checks(job: Record) -> list[tuple[str, bool]]:
    rows = job.table("checks")
    return [] if rows is None else list(zip(rows["check"], rows["passed"], strict=True))


def _sweep_report(job: Record) -> str | None:
    """The way from a job's folder to the report of its sweep, if it has one."""
    folder = job.folder.resolve()
    for steps, parent in enumerate(folder.parents, 1):
        if sweep := stored(parent):
            is_own = folder in (parent / name for name in sweep.job_folders or [])
            return "../" * steps + "report.html" if is_own else None
    return None


def _about_run(record: Record) -> dict[str, Any]:
    metrics, names = record.metrics, DisplayNames()
    return {
        "sweep_report": _sweep_report(record),
        "findings": _findings(record),
        "checks": [(check, passed, "") for check, passed in _checks(record)],
        "options": {name: [text(value)] for name, value in options(record).items()},
        "notes": record.notes,
        "metrics": [
            (name, names.column(name), cell(name, value), pretty(metrics.get(f"{name}_sd")))
            for name, value in metrics.items()
            if not (name.endswith("_sd") and name.removesuffix("_sd") in metrics)
        ],
        "versions": record.versions,
    }


def _about_sweep(tables: Tables) -> dict[str, Any]:
    """Notes that hold for all jobs stand once; the others name their jobs."""
    record, names = tables.record, DisplayNames()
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
        dropped |= {c for c in summary if c.endswith(("_sd", "_se"))}
        dropped |= {c for c in summary if c not in every and tables.options_among(summary, [c])}
        kept = [c for c in dict.fromkeys(settings_first) if c in {*summary} - dropped]
        summary = summary[kept[: 1 + len(tables.swept) + MOST_METRICS]]
    checked: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for job in tables.jobs:
        for check in _checks(job):
            checked[check].append(settings[job.id])

    def which(jobs: list[str]) -> str:
        if len(jobs) == len(tables.jobs):
            return ""
        return "; ".join(jobs) if len(jobs) <= 2 else f"{len(jobs)} of {len(tables.jobs)} jobs"

    return {
        "findings": [],
        "job_findings": [
            (job.folder.relative_to(record.folder).as_posix(), settings[job.id] or job.name, one)
            for job in tables.jobs
            for one in _findings(job)[:1]
        ],
        "checks": [(check, passed, which(jobs)) for (check, passed), jobs in checked.items()],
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
        else TextTable.of(summary, names, tables.swept, FIRST_JOBS),
        "versions": record.versions or next((job.versions for job in tables.jobs), {}),
    }


def _template(page: str) -> jinja2.Template:
    return _environment().get_template(f"{page}.html.j2")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "asset": lambda name: (ASSETS / name).read_text(encoding="utf-8"),
        "base64": lambda data: b64encode(data).decode(),
        "date": lambda time: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC",
    }
    return environment
