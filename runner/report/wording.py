"""Columns and cells as text for a reader."""

import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from nia.core.errors import InputError

_FIELD = re.compile(r"\{([^{}:]+)(?::([^{}]*))?\}")
_P_VALUE = re.compile(r"(^|_)[pq](_|$)")
SMALLEST_P = 1e-300  # near the smallest number that a computer holds
CENTRALITIES = {
    "degree": "Degree",
    "betweenness": "Betweenness",
    "closeness": "Closeness",
    "harmonic": "Harmonic closeness",
    "pagerank": "PageRank",
}
NAMES = {
    **{name: name.upper() for name in ["aupr", "auroc", "mcc", "f1", "fnr", "nia"]},
    "fdr": "Share of edges not in the reference",  # not the rate that cutoff=fdr promises
    "true_fdr": "Share of edges that are false",
    "noise_with_edges": "Share of noise tables with an edge",
    **CENTRALITIES,
    **{f"{name}_mae": f"{shown} error (MAE)" for name, shown in CENTRALITIES.items()},
    **{f"{name}_error": f"{shown} error" for name, shown in CENTRALITIES.items()},
    "aupr_directed": "Directed AUPR",
    "right_way": "Share of steps the right way round",
    "held_out_likelihood": "Held-out likelihood",
    "held_out_aupr": "Held-out AUPR",
    "atlas_aupr": "AUPR against the atlas",
    "peak_memory_mb": "Peak memory (MB)",
    "aupr_chance": "AUPR by chance",
    "cutoff_rule": "Cutoff rule",
    "inference_seconds": "Seconds per network",
    "n_changed_edges": "Changed pairs",
    "n_edges": "Edges",
    "n_features": "Features",
    "n_samples": "Samples",
    "task.n_samples": "Samples",
    "overlap": "Overlap with the prior (−log10 p)",
    "reference_overlap": "Overlap with the reference (−log10 p)",
    "dataset.n_features": "Features",
    "dataset.shape": "Shape",
    "kegg": "KEGG",
    "hmdb": "HMDB",
    "module_name": "Module",
    "trait_name": "Trait",
    "log2_fold_change": "log2 fold change",
    "log_fold_change": "log fold change",
    "level_effect": "Shift in level (standard deviations)",
    "pc1": "First principal component",
    "pc2": "Second principal component",
    "p": "p",
    "p_value": "p",
    "q": "q",
    "t": "t",
    "q_value": "q",
    "sd": "s.d.",
}


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def text(value: object) -> str:
    """A cell in the form that YAML gives it, so that 200.0 is 200 and True is true."""
    if is_missing(value):
        return ""
    if type(value).__name__ == "bool":  # Python's or NumPy's
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def pretty(value: object) -> str:
    """A cell for display: numbers to three significant digits, but whole from 100 up."""
    if type(value).__name__ == "bool":
        return "yes" if value else "no"
    if is_missing(value) or not isinstance(value, Real):
        return text(value)
    number = float(value)
    is_whole = (number.is_integer() or abs(number) >= 99.95) and abs(number) < 1e9
    return f"{number:,.0f}" if is_whole else f"{number:#.3g}"


def cell(column: str, value: object) -> str:
    """As `pretty`, but a p-value too small for a computer's numbers is not shown as 0."""
    return f"< {SMALLEST_P}" if _is_tiny_p(column, value, SMALLEST_P) else pretty(value)


def is_p_value(column: str) -> bool:
    return bool(_P_VALUE.search(column))


def _is_tiny_p(column: str, value: object, limit: float) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < limit and is_p_value(column)


class DisplayNames:
    """Display names: those that a figure declares, else the usual ones."""

    def __init__(self, declared: Mapping[str, str] | None = None) -> None:
        self.declared = declared or {}

    def column(self, name: str) -> str:
        spaced = name.removesuffix("_option").replace("_", " ")
        plain = name if "." in name else spaced[:1].upper() + spaced[1:]
        return self.declared.get(name, NAMES.get(name, plain))

    def value(self, value: object) -> str:
        exact = text(value)
        shown = {"true": "yes", "false": "no"}.get(exact, exact)
        if isinstance(value, float) and len(exact) > 9:
            shown = f"{value:.6g}"
        return self.declared.get(exact, shown or "unknown")

    def setting(self, values: Mapping[str, Any]) -> str:
        """Such as 'clr_mi, Samples: 200'. A word says what it is; a number needs its column."""
        return ", ".join(
            self.value(value)
            if text(value) in self.declared or (isinstance(value, str) and "." not in column)
            else f"{self.column(column)}: {self.value(value)}"
            for column, value in values.items()
        )


def fields(template: str) -> list[str]:
    return [match[1] for match in _FIELD.finditer(template)]


def check_template(template: str) -> str:
    for match in _FIELD.finditer(template):
        try:
            _formatted(0.5, match[2])
        except ValueError:
            raise InputError(f"'{match[2]}' is no number format; try .3g, .2f or .0%.") from None
    return template


def fill(template: str, row: Mapping[str, Any]) -> str:
    """Unlike str.format, this takes `task.n_samples` as a column and never as an attribute."""
    return _FIELD.sub(lambda match: _field(match[1], row[match[1]], match[2]), template)


def _field(column: str, value: object, form: str | None) -> str:
    shown = _formatted(value, form)
    is_rounded_away = _is_tiny_p(column, value, 1) and not shown.strip("0.%e+")
    return cell(column, value) if is_rounded_away else shown


def _formatted(value: object, form: str | None) -> str:
    if is_missing(value):
        return "unknown"
    if form and isinstance(value, Real):
        return format(float(value), re.sub("d$", ".0f", form))
    return pretty(value)


def printable(name: str) -> str:
    """Control characters would make an SVG file unreadable."""
    if name.isprintable():
        return name
    return "".join(letter if letter.isprintable() else " " for letter in name)


def shorten(name: str, most: int = 34) -> str:
    """A name that fits in a drawing. Of merged features, it gives the first and a count."""
    name = printable(name)
    if len(name) > most and len(merged := name.split(" | ")) > 1:
        return f"{shorten(merged[0], most - 3)} +{len(merged) - 1}"
    end = min(10, most // 3)  # which is often what tells two names apart
    return name if len(name) <= most else f"{name[: most - end - 1]}…{name[-end:]}"


def tick(value: float, _position: int | None = None) -> str:
    """An axis number in plain text, as formulas are switched off."""
    shown = f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.6g}"
    return shown.replace("-", "−")
