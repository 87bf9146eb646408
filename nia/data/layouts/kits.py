"""Reports of targeted panels, with a row a sample."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools
from nia.core.errors import counted, require
from nia.core.notes import Note
from nia.data import annotations, headers
from nia.data.blocks import chosen, require_no_block
from nia.data.by_feature import named
from nia.data.by_sample import text_columns
from nia.data.cells import File
from nia.data.grid import BELOW, EMPTY, Grid
from nia.data.headers import key, matching, meaning
from nia.data.layouts.base import Layout, Sheet, flagged, framed, says
from nia.data.long import QC_FAILED, QC_VERDICT, Roles, first, located, pivoted
from nia.data.numbers import NUMBER, TEXT, Numbers
from nia.data.parts import Parts, ReadOptions, described, made_unique, numbered, position
from nia.data.plain import split, without_footer


def _by_sample(
    table: Grid, samples: Bools, features: Bools, ids: int, heads: int, request: ReadOptions
) -> Parts:
    """The rows that are not `samples` describe the features, and are headed in column `heads`."""
    header, numbers = table.row(0), request.numbers(table)
    if request.id_column not in ("auto", "none"):
        ids = position(request.id_column, header, "id column")
    samples = np.r_[False, samples[1:]]
    rows = table.part(samples)
    words = text_columns(rows, numbers.kinds(rows))  # such as remarks that someone added
    design = meaning(header, headers.DESIGN, headers.ID) & ~np.isin(header, request.keep_features)
    features = features & ~words & ~design & ~np.isin(header, request.sample_columns)
    about = table.part(np.r_[False, ~samples[1:]], np.r_[heads, np.flatnonzero(features)]).turn()
    labels = described(table.part(np.r_[True, samples[1:]], ~features), numbers)
    described_features = described(about)
    names, notes = made_unique(table.part(columns=features).row(0), described_features, ["Panel"])
    own = numbered(rows.column(ids))  # controls are run on every plate
    body = table.part(samples, features)
    return Parts(body, numbers, own, names, labels, described_features, notes)


def _with_marks(request: ReadOptions, *marks: str) -> ReadOptions:
    return replace(request, missing=(*request.missing, *marks))


def _concentrations(parts: Parts) -> Parts:
    """They look like logarithms where they are low, but then a few would be negative."""
    values = parts.numbers.values(parts.body)
    return parts if (values < 0).sum() > 0.02 * values.size else replace(parts, scale="raw")


_BIOCRATES = (
    *("samplebarcode sampletype", "sampleidentification submissionname"),
    *("sampleidentification sampledescription", "sampleidentification measurementtime"),
)
_BIOCRATES_FIXED = (
    "(?:plate|sample) bar code|sample (?:type|identification|description|volume)|submission name"
    "|collection date|species|material|op|org info|plate (?:production no|note)|well position"
    "|(?:run|injection) number|measurement time"
)
_INVALID = "istd out of range|invalid|incomplete|missing measurement"
_UNQUANTIFIED = ("Infinity", "-Infinity", "∞", "-∞", "> ULOQ", ">ULOQ", "No Intercept", "Invalid")


def _read_biocrates(file: File, request: ReadOptions) -> Parts:
    """Concentrations come first. Further quantities follow, each under a line that names it."""
    sheet = Sheet.of(file, request, "Biocrates", *_BIOCRATES)
    table, header = sheet.table, sheet.header
    heads = table.column(0)
    naming = np.flatnonzero(meaning(header, "sample (?:bar code|identification)")).tolist()
    titled = np.flatnonzero(matching(heads, r"#?(?:met|web)idq.*"))
    # The first block's title stands above the header, or between that and the first sample.
    begun = table.part(BELOW, naming).filled.any(axis=1).cumsum()
    starts = np.r_[0, titled[begun[titled - 1] > 0]]
    titles = [*sheet.above.column(0)[:1], *(heads[i] for i in titled)]
    titles = [re.sub(r"^\S*IDQ\S*\s*|\s*(?:\[|Target|All Plate).*", "", title) for title in titles]
    names = numbered(["Concentration", *titles][-len(starts) :])
    name, notes = chosen(names, request) if len(names) > 1 or request.block else (names[0], [])
    start, end = np.r_[starts, len(heads)][names.index(name) :][:2]
    table = table.part(np.r_[0, start + 1 : end])
    classes = np.isin(table.part(slice(1, 4)).text(), ["Class", "class"]).any(axis=0)
    edge = int(np.flatnonzero(classes | meaning(header, _BIOCRATES_FIXED)).max())
    status = matching(header, r".+[ ._]status") & (np.arange(len(header)) > edge)
    table, voided = _without_invalid(table, status)
    # Lines with neither a sample nor a head continue the list of ids, or explain the colours.
    table = table.part(table.filled[:, [*naming, edge]].sum(axis=1) > 0)
    samples = table.filled[:, naming].sum(axis=1) > 0
    ids = max(reversed(naming), key=lambda j: table.filled[:, j].sum())
    features = np.arange(table.shape[1]) > edge
    parts = _by_sample(table, samples, features, ids, edge, _with_marks(request, *_UNQUANTIFIED))
    return _with_indicators(_concentrations(parts).noting(*notes, *voided))


def _without_invalid(table: Grid, status: Bools) -> tuple[Grid, list[Note]]:
    """Without the columns of status, each of which follows its analyte, and what they reject."""
    invalid = np.isin(table.codes, np.flatnonzero(matching(table.words.tolist(), _INVALID)))
    invalid = np.roll(invalid & status, -1, axis=1) & table.filled
    count = int((Numbers(table.words).kinds(table)[invalid] == NUMBER).sum())
    text = f"Took {counted(count, 'value')} for missing, by a status such as ISTD Out of Range."
    table = replace(table, codes=np.where(invalid, EMPTY, table.codes))
    return table.part(columns=~status), [Note(text)] if count else []


def _with_indicators(parts: Parts) -> Parts:
    """WebIDQ appends its sums and ratios under any class, but without limits or a procedure."""
    features = parts.features
    measured = says(features, r"(?:lod|[lu]loq|op)\b.*", ".+")
    appended = np.logical_and.accumulate(~measured[::-1])[::-1] & measured.any()
    computed = appended & says(features, "class", ".+")
    computed |= says(features, "class", r".*\b(?:indicator|ratio|sum)s?")
    return flagged(parts, "sums or ratios of others", {"computed": computed})


BIOCRATES = Layout(
    "Biocrates", lambda file, request: bool(Sheet.find(file, request, *_BIOCRATES)), _read_biocrates
)

_NIGHTINGALE = ("xxlvldlp xxlvldll", "totalc remnantc", "serumc remnantc")
_TAGS = (
    "(?:edta|citrate) plasma|plasma sample|(?:low|medium|high) (?:ethanol|lactate|pyruvate|glucose"
    "|protein|glutamine.*)|isopropyl alcohol|(?:1|n) methyl 2 pyrrolidone|polysaccharides"
    "|aminocaproic acid|gluconolactone|unexpected amino acid signals|unidentified macromolecules"
    "|below limit of quantification"
)


def _read_nightingale(file: File, request: ReadOptions) -> Parts:
    """Quality tags stand beside the biomarkers, and names, units and success rates around them."""
    sheet = Sheet.of(file, request, "Nightingale", *_NIGHTINGALE)
    request, table, header = _with_marks(request, "TAG", "NDEF"), sheet.table, sheet.header
    if sheet.above.shape[0]:
        header = [own or above for own, above in zip(header, sheet.above.row(-1), strict=True)]
    table = table.headed(header).trimmed()
    table, footer = without_footer(table, numbers := request.numbers(table))
    header, kinds = table.row(0), numbers.kinds(table)
    tags = meaning(header, _TAGS)
    biomarker = int(meaning(header, "xxl vldl p|total c|serum c").argmax())
    ids = first(header, [headers.SAMPLE])
    ids = int((kinds[1:] == TEXT).sum(axis=0).argmax()) if ids is None else ids
    about = meaning(table.column(ids), "success|units?|sample id|(?:sub)?group")
    about |= kinds[:, biomarker] == TEXT
    if not about[1:].any():  # a plain table, perhaps with the cohort's own variables
        aside = (*request.sample_columns, *(header[j] for j in np.flatnonzero(tags)))
        return _with_ratios(split(table, replace(request, sample_columns=aside)))
    require_no_block(request, table.source)
    samples = ~about & table.filled[:, ids]
    features = (np.arange(len(header)) > ids) & ~tags
    parts = _by_sample(table, samples, features, ids, ids, request)
    return _with_ratios(replace(parts, features=_unmerged(parts.features))).noting(*footer)


def _unmerged(features: pd.DataFrame) -> pd.DataFrame:
    """A group or subgroup is written once, over its first biomarker."""
    if "Group" not in features:
        return features
    within = features.groupby(features["Group"].notna().cumsum())
    return features.assign(**{n: within[n].ffill() for n in ("Group", "Subgroup") if n in features})


def _with_ratios(parts: Parts) -> Parts:
    """The workbook has Omega-3 % and ApoB/ApoA1, the CSV file Omega_3_pct and ApoB_by_ApoA1."""
    ratios = matching(parts.names, r".+(?:%|_pct|(?:/|_by_)[\w-]+)")
    ratios |= says(parts.features, "units?", "%|ratio") if parts.features.size else False
    return flagged(_concentrations(parts), "ratios of others", {"computed": ratios})


NIGHTINGALE = Layout(
    "Nightingale",
    lambda file, request: bool(Sheet.find(file, request, *_NIGHTINGALE)),
    _read_nightingale,
)

_INTENSITIES = r"(?:absolute|relative) intensity.*|analyte area.*"


def _is_lacytools(file: File, request: ReadOptions) -> bool:
    heads = file.grid(request.sheet).part(slice(3)).column(0)
    return bool(matching(heads, r"lacytools version|absolute intensity \(.*").any())


def _read_lacytools(file: File, request: ReadOptions) -> Parts:
    """A block for each quantity and charge: analytes, fractions, masses, and then the samples."""
    grid = file.grid(request.sheet)
    require(grid.shape[1] > 2, f"{grid.source} has no block of LaCyTools' intensities.")
    heads, kinds = grid.column(0), request.numbers(grid).kinds(grid.part(columns=slice(1, 3)))
    about = matching(heads, r"fraction|.*\bmass\b(?! accuracy).*|")
    starts = np.flatnonzero((kinds == TEXT).all(axis=1) & ~about)
    blocks = dict(zip(starts, np.r_[starts[1:], len(heads)], strict=False))
    order = sorted(blocks, key=lambda i: not matching([heads[i]], _INTENSITIES)[0])
    require(
        matching((heads[i] for i in order), _INTENSITIES).any(),
        f"{grid.source} has no block of LaCyTools' intensities.",
    )
    name, notes = chosen([heads[i] for i in order], request)
    rows = slice(heads.index(name), blocks[heads.index(name)])
    table = grid.part(rows, grid.filled[rows.start]).headed(
        ["file", *filter(None, grid.row(rows.start)[1:])]
    )
    parts = _by_sample(table, ~about[rows], np.arange(table.shape[1]) > 0, 0, 0, request)
    masses = annotations.column(parts.features, ".*mass.*")
    features = parts.features if masses is None else parts.features.assign(mz=masses)
    return replace(parts, features=features, scale="raw").noting(*notes)


LACYTOOLS = Layout("LaCyTools", _is_lacytools, _read_lacytools)

_OLINK_LONG = ("sampleid assay npx", "sampleid olinkid npx", "sampleid olinkid quantifiedvalue")

_OLINK_CONTROLS = {
    "SAMPLE_CONTROL": r"(?:control.?sample|sample.?control).*",
    "NEGATIVE_CONTROL": r"neg(?:ative)?.?(?:ctrl|control).*",
    "PLATE_CONTROL": r"plate.?(?:ctrl|control).*",
}


def _is_olink(file: File, request: ReadOptions) -> bool:
    wide = Sheet.find(file, request, "olinkid")
    wide_too = wide is not None and matching(wide.header, r"OID\d+").any()
    return bool(wide_too or Sheet.find(file, request, *_OLINK_LONG))


def _read_olink(file: File, request: ReadOptions) -> Parts:
    """NPX is a log2. Values below the detection limit stay, as Olink advises."""
    request = _with_marks(request, "No Data", "> ULOQ", "Excluded")
    if (sheet := Sheet.find(file, request, *_OLINK_LONG)) is None:
        return _with_controls(_read_wide_olink(Sheet.of(file, request, "Olink", "olinkid")))
    usual = ["sample id"], ["assay", "olink id"], ["npx", "quantified value"]
    roles = Roles.of(sheet.table, located(sheet.header, request, *usual), "panel", "olink id")
    parts = _with_controls(pivoted(sheet.table, roles, request))
    is_npx = "npx" in key(sheet.header[roles.value])
    return replace(parts, scale="log" if is_npx else "raw", log_base=2)


def _with_controls(parts: Parts) -> Parts:
    """Files from before Olink's column of sample types tell the controls by their names."""
    if annotations.column(parts.samples, headers.SAMPLE_TYPE) is None:
        kinds = [matching(parts.ids, name) for name in _OLINK_CONTROLS.values()]
        if np.any(kinds):
            types = np.select(kinds, list(_OLINK_CONTROLS), "SAMPLE")
            parts = replace(parts, samples=parts.samples.assign(sample_type=types))
    internal = says(parts.features, "assay type", "(?!assay$).+")
    internal |= matching(parts.names, r"(?:inc|det|ext|amp) ctrl\b.*")
    return _with_verdicts(flagged(parts, "Olink's internal controls", {"control": internal}))


def _with_verdicts(parts: Parts) -> Parts:
    failed = tuple(np.array(parts.ids, object)[says(parts.samples, QC_VERDICT, QC_FAILED)])
    text = (
        f"The laboratory gave a QC warning to {counted(len(failed), 'sample')}. Such samples stay "
        "in; the step select_samples can drop them."
    )
    return parts.noting(Note(text, samples=failed, warning=True)) if failed else parts


def _read_wide_olink(sheet: Sheet) -> Parts:
    """Panel, assay and ids stand above the samples, and detection limits below them."""
    heads = sheet.above.column(0)
    require("Assay" in heads, f"{sheet.table.source} lacks Olink's row of assays.")
    top = heads.index("Assay")
    grid = sheet.whole.part(np.r_[top, max(top - 1, 0) : top, top + 1 : sheet.whole.shape[0]])
    about = meaning(
        grid.column(0),
        headers.LOD,
        "|panel|uniprot(?: id)?|olink id|unit|missing data freq|normali[sz]ation|assay warning"
        "|[lu]loq|plate (?:lod|lql)|(?:lowest|highest) quantifiable level",
    )
    parts = _by_sample(grid, ~about, matching(sheet.header, r"OID\d+"), 0, 0, sheet.request)
    samples = parts.samples.rename(columns={"Assay": "SampleID"})
    is_npx = "Unit" not in parts.features
    return replace(parts, samples=samples, scale="log" if is_npx else "raw", log_base=2)


OLINK = Layout("Olink", _is_olink, _read_olink)


def _is_somascan(file: File, request: ReadOptions) -> bool:
    return "^HEADER" in file.grid(request.sheet).part(slice(3)).column(0)


def _read_somascan(file: File, request: ReadOptions) -> Parts:
    """The reagents are described above the values, and the samples to their left."""
    grid = file.grid(request.sheet)
    require_no_block(request, grid.source)
    heads = grid.column(0)
    require("^TABLE_BEGIN" in heads[:-1], f"{grid.source} lacks the table of an ADAT file.")
    table = grid.part(slice(heads.index("^TABLE_BEGIN") + 1, None)).trimmed()
    left, top = int(table.filled[0].argmax()), int(table.filled[:, 0].argmax())
    parts = framed(table.turn(), left, top, request, "sample id")
    features, samples = parts.features, parts.samples
    if "SampleType" in samples:
        samples = samples.assign(sample_type=samples["SampleType"].replace("Buffer", "Blank"))
    parts = replace(parts, ids=numbered(parts.ids), samples=samples)  # controls are on every plate
    by = [name for name in ("EntrezGeneSymbol", "Target", "SeqId") if name in features]
    reasons = {  # as SomaLogic's own preprocessing has it
        "control": says(features, "type", "(?!protein$).+"),
        "not human": says(features, "organism", "(?!human$).+"),
    }
    parts = named(parts, request, by, ["SeqId"])
    return _with_verdicts(flagged(parts, "controls or not human", reasons))


SOMASCAN = Layout("SomaScan", _is_somascan, _read_somascan)
