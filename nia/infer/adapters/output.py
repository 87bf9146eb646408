"""What a program wrote: a labelled matrix or a list of edges. Errors complete 'The program ...'."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from nia.core.arrays import Floats, Ints
from nia.core.errors import InputError, listed, require
from nia.core.notes import Note
from nia.infer.method import Fit

_P = r"p[ ._-]?(?:val(?:ue)?s?|unc)?"
_TARGET = r"target(?:[ ._]?gene)?|to|product|dest"
_SCORE = r"(?:edge)?[ ._-]?(?:score|weight)|importance"
_NO_SCORE = rf"{_P}|(?:q|fdr|p?[ ._-]?adj)[ ._-]?(?:val(?:ue)?)?|unnamed: 0|index"
_LAYOUTS = "Write a matrix with the features' names, or the columns source, target and score."


def read_output(path: Path, names: Sequence[str], directed: bool) -> Fit:
    require(path.is_file() and path.stat().st_size, "wrote nothing to {output}.")
    with path.open(encoding="utf-8", errors="replace") as file:
        first = re.sub(r'"[^"]*"', "", file.readline())
    try:
        separator = next((mark for mark in "\t,;" if mark in first), " ")
        cells = pd.read_csv(path, sep=separator, na_filter=False, dtype={0: str, 1: str, 2: str})
    except ValueError as error:
        raise InputError(f"wrote no table ({str(error).strip()}). {_LAYOUTS}") from None
    require(cells.index.nlevels == 1, f"wrote rows that are longer than its header. {_LAYOUTS}")
    if not isinstance(cells.index, pd.RangeIndex):  # R's write.table gives the labels no header
        cells = cells.reset_index(names="Unnamed: 0")
    filled = (cells != "").to_numpy()
    is_column = filled.any(axis=0) | ~cells.columns.str.startswith("Unnamed: ") | cells.empty
    cells, found = cells.loc[filled.any(axis=1), is_column], _Names(names)
    require(cells.shape[1] > 1, f"wrote one column. {_LAYOUTS}")
    is_named = found.places(cells.columns) >= 0
    require(
        is_named.any() or np.isnan(_numbers(cells.columns[:1].to_frame())).all(),
        "wrote a matrix without a header. Write the features' names above it, as in {input}.",
    )
    if is_named[-1] and is_named.sum() >= min(3, len(names)):
        return Fit.of_matrix(_matrix(cells, found), directed)
    return _of_edges(cells, found, directed)


class _Names:
    """Finds features by their names, also as R's read.csv has changed them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, in_r = names, pd.Series([_as_in_r(name) for name in names])
        unique = in_r.drop_duplicates(keep=False)
        self._places = dict(zip(unique, unique.index, strict=True))
        self._places |= {name: place for place, name in enumerate(names)}

    def places(self, labels: Sequence[object]) -> Ints:
        text = pd.Series(labels).astype("str")
        places = text.map(self._places).fillna(text.str.strip().map(self._places))
        return np.array(places.fillna(-1), np.int64)

    def required(self, labels: Sequence[object]) -> Ints:
        places = self.places(labels)
        require(
            (places >= 0).all(),
            f"wrote names that no feature has: {listed(pd.unique(np.array(labels)[places < 0]), 3)}"
            f". The features are {listed(self.names, 3)}. In R, read with check.names = FALSE.",
        )
        return places


def _as_in_r(name: str) -> str:
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _numbers(cells: pd.DataFrame) -> Floats:
    cells = cells.replace(",", ".", regex=True)  # as R's write.csv2 has them
    return np.array(cells.apply(pd.to_numeric, errors="coerce"), np.float64).reshape(cells.shape)


def _matrix(cells: pd.DataFrame, names: _Names) -> Floats:
    p, has_labels = len(names.names), names.places(cells.columns[:1])[0] < 0
    body = cells.iloc[:, 1:] if has_labels else cells
    require(
        body.shape == (p, p),
        f"wrote a matrix of {len(body)} x {body.shape[1]} for {p} features. It must be {p} x {p}.",
    )
    rows = columns = names.required(body.columns)
    if has_labels and (names.places(cells.iloc[:, 0]) >= 0).any():  # or they only count the rows
        rows = names.required(cells.iloc[:, 0])
    require(len(set(rows)) == len(set(columns)) == p, "wrote a matrix that has a feature twice.")
    matrix = np.empty((p, p))
    matrix[np.ix_(rows, columns)] = _numbers(body)
    return matrix


def _of_edges(cells: pd.DataFrame, names: _Names, directed: bool) -> Fit:
    if (names.places(cells.columns[:2]) >= 0).all():  # there is no header
        cells = pd.concat([cells.columns.to_frame().T, cells]).rename(columns=lambda _: "")
    headers = pd.Series(cells.columns).astype("str").str.strip().str.casefold()
    is_end = [
        header != "unnamed: 0" and (cells.empty or (names.places(cells.iloc[:, k]) >= 0).any())
        for k, header in enumerate(headers[:6])
    ]
    require(
        len(ends := np.flatnonzero(is_end)[:2]) == 2,
        f"wrote {len(cells)} rows under {listed(cells.columns, 5)}, and no two columns of the "
        f"features' names. {_LAYOUTS}",
    )
    ends = ends[::-1] if re.fullmatch(_TARGET, headers[ends[0]]) else ends
    at = tuple(names.required(cells.iloc[:, end]) for end in ends)
    values, others = _numbers(cells), ~headers.index.isin(ends)
    others &= np.isfinite(values).any(axis=0) | cells.empty
    p_column = np.flatnonzero(others & headers.str.fullmatch(_P))
    named = np.flatnonzero(others & headers.str.fullmatch(_SCORE))
    unnamed = np.flatnonzero(others & ~headers.str.fullmatch(_NO_SCORE))
    columns = [*named, *sorted(unnamed, key=lambda k: len(set(values[:, k])) == 1)]  # not a count
    p_values = values[:, p_column[0]] if len(p_column) else None
    if p_values is not None:
        require(((p_values >= 0) & (p_values <= 1)).all(), "wrote p-values outside 0 to 1.")
    by_p = np.ones(len(cells)) if p_values is None else -np.log10(p_values.clip(1e-300))
    scores = values[:, columns[0]] if columns else by_p
    require(np.isfinite(scores[at[0] != at[1]]).all(), "wrote edges without a finite score.")
    size, order = (len(names.names),) * 2, np.argsort(np.abs(scores))  # of repeats, the largest
    matrix, tested = np.zeros(size), np.ones(size)
    matrix[at[0][order], at[1][order]] = scores[order]
    fit = Fit.of_matrix(matrix, directed)
    if len(columns) > 1 and not len(named):
        text = f"The program's column '{cells.columns[columns[0]]}' is taken for its score."
        fit.notes.append(Note(f"{text} To choose another, name it score.", warning=True))
    if p_values is None:
        return fit
    np.minimum.at(tested, at, p_values)
    # A pair with a test for each direction has had two chances.
    chances = np.where((tested < 1) & (tested.T < 1) & (tested != tested.T), 2, 1)
    return replace(fit, p_values=(chances * np.minimum(tested, tested.T)).clip(max=1))
