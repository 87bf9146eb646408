"""From the values of a column to colours, markers, dashes and sizes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import AsinhNorm, ListedColormap, Normalize, to_hex

from runner.report.grammar import COLOURS
from runner.report.tables import is_amount
from runner.report.wording import text

INK, GREY, BLUE = COLOURS["black"], COLOURS["grey"], COLOURS["blue"]
OTHER = "#6b7584"  # of the values for which no colour is left
FAINT = "#c3c9d1"  # of what is drawn only for context
POSITIVE, NEGATIVE = "#7d8694", "#2166ac"  # edges; blue, like all that is below zero
_MORE = [
    *("#1b2f80", "#f2cf3a", "#7fd6a4", "#a1125f", "#b9a7f0", "#0b5d5d"),
    *("#ffb38a", "#5fb52e", "#d119d1", "#14c4c4", "#5c5c0a", "#c9b280"),
    *("#ff5a1f", "#4d5dff", "#4a1a5e", "#b5e03c", "#ff8fa0", "#1e6b1e", "#5f8fa8", "#b8860b"),
    *("#9fd0ff", "#5e2410"),
]
DISTINCT = [colour for colour in COLOURS.values() if colour != GREY] + _MORE
MODULE_COLOURS = [colour for colour in DISTINCT if colour not in (COLOURS["red"], INK)]
MARKERS = "os^DvPX<>"  # prime to the number of colours, so that series differ in one or the other
DASHES: list[Any] = ["-"] + [
    (0, on_off)
    for on_off in [(4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4), (9, 2), (4, 1, 1, 1, 1, 1), (2, 4)]
]
GRADIENT = ListedColormap(colormaps["viridis"](np.linspace(0, 0.9, 128)))  # no yellow on white
Look = dict[str, Any]  # keywords for a matplotlib artist
MAX_STEPS = 12  # numbers with more values get a colour bar in place of a legend


def levels(cells: pd.Series) -> list[Any]:
    """Distinct values: numbers ascending, true before false, and words as they come."""
    values = list(cells.dropna().unique())
    if any(isinstance(value, str) for value in values):
        return values
    return sorted(values, reverse={text(value) for value in values} <= {"true", "false"})


class Palette:
    """`every` holds all values of a kind, so that a NIA or a group looks the same in each figure.

    A `smooth` palette is for marks that differ in colour alone: it gives numbers a gradient, and
    never gives two values one colour.
    """

    def __init__(
        self,
        cells: pd.Series,
        fixed: Mapping[str, str] | None = None,
        every: Iterable[Any] = (),
        smooth: bool = False,
        ordered: bool = False,
        limit: float | None = None,
    ) -> None:
        fixed = fixed or {}
        first = {key: i for i, key in enumerate(fixed)}
        self.levels: list[Any] = []
        self.gradient: ScalarMappable | None = None
        amounts = is_amount(cells) and (bool(limit) or cells.nunique() > 1) and not fixed
        if amounts and (smooth or cells.nunique() > MAX_STEPS):
            finite = cells[np.isfinite(cells)]
            low, high = finite.min(), finite.max()
            self.gradient = ScalarMappable(Normalize(low, high), GRADIENT)
            most = max(-low, high)
            # Red is higher, but errors keep the colours of Archinuk et al., as their captions say.
            signed = "RdBu" if str(cells.name).endswith("error") else "RdBu_r"
            if limit:
                self.gradient = ScalarMappable(Normalize(-limit, limit), signed)
            elif low < 0 < high:  # compressed, lest one large error turn all others white
                typical = max(finite.abs().median(), most / 50)
                self.gradient = ScalarMappable(AsinhNorm(typical, -most, most), signed)
        else:
            self.levels = sorted(levels(cells), key=lambda v: first.get(text(v), len(first)))
        keys = list(dict.fromkeys(map(text, [*([] if amounts else every), *self.levels])))
        self._number = {key: i for i, key in enumerate(keys)}
        stock = MODULE_COLOURS if cells.name == "module" else DISTINCT
        fixed = {"0": OTHER, **fixed} if cells.name == "module" else fixed  # in no module
        spare = [colour for colour in stock if colour not in fixed.values()] or stock
        free = [key for key in keys if key not in fixed]
        if amounts or ordered:
            spare = [to_hex(colour) for colour in GRADIENT(np.linspace(0, 1, len(free) or 1))]
        elif set(keys) == {"true", "false"} and not fixed:
            spare = [BLUE, COLOURS["orange"]]
        self.remainder = {"unknown": GREY} if cells.isna().any() else {}  # for the legend
        if smooth and len(free) > len(spare):
            counts = cells.map(text).value_counts()
            if cells.name != "module":  # whose numbers go by size already
                free.sort(key=lambda key: -counts.get(key, 0))
            free, rare = free[: len(spare)], free[len(spare) :]
            fixed = dict(fixed) | dict.fromkeys(rare, OTHER)
            self.levels = [value for value in self.levels if fixed.get(text(value)) != OTHER]
            self.remainder |= {"others": OTHER} if counts.index.isin(rare).any() else {}
        self._colours = {key: spare[i % len(spare)] for i, key in enumerate(free)} | dict(fixed)
        self._rounds = {key: i // len(spare) for i, key in enumerate(free)}

    def colour(self, value: Any) -> str:
        if self.gradient and pd.notna(value):
            return to_hex(tuple(self.gradient.to_rgba(value)))
        return self._colours.get(text(value), GREY)

    def of(self, cells: pd.Series) -> list[str]:
        if not self.gradient:
            codes, values = pd.factorize(cells, use_na_sentinel=False)
            colours = list(map(self.colour, values))
            return [colours[code] for code in codes.tolist()]
        shades = self.gradient.to_rgba(cells.to_numpy(dtype=float), bytes=True)[:, :3]
        return [
            f"#{shade.tobytes().hex()}" if known else GREY
            for shade, known in zip(shades, cells.notna(), strict=True)
        ]

    def marker(self, value: Any) -> str:
        return MARKERS[self._number.get(text(value), 0) % len(MARKERS)]

    def dashes(self, value: Any) -> Any:
        """Solid until the colours run out."""
        return DASHES[self._rounds.get(text(value), 0) % len(DASHES)]


def scaled(cells: pd.Series, low: float, high: float) -> pd.Series:
    """Magnitudes spread from `low` to `high`."""
    amounts = cells.astype(float).abs().replace(np.inf, np.nan)
    share = (amounts - amounts.min()) / (amounts.max() - amounts.min())
    return (low + (high - low) * share.fillna(0.3)).round(2)
