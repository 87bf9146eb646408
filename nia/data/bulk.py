"""The body of a big text file, parsed straight into numbers on all cores.

A cell that is not a plain number stays text, so it meets the same checks as in a small file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.jit import inlined, kernel, multiply_add
from nia.core.parallel import in_blocks
from nia.data.grid import EMPTY, HELD, Grid, require_dense

_NAMING = 3  # the first columns may hold names such as 1.10, which must stay as they are written
_GAPS = pa.array(["NA", "NaN", "nan", "N/A", "#N/A", "null"], pa.large_string())
_POWERS = 10.0 ** np.arange(23)  # those that are exact
_NEWLINE, _RETURN, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _E = b'\n\r "+-0e'
_ONE, _TEN = np.uint64(1), np.uint64(10)  # unsigned, which spares numba a check on each index


def in_bulk(
    source: str, head: Sequence[Sequence[str]], body: Array, separator: str, mark: str
) -> Grid | None:
    """`body` holds the bytes after the rows of `head`, and `mark` sets off decimals.

    None for a line that is longer than those of `head`, or a cell that only the csv module can
    split, such as one of several lines.
    """
    ends = in_blocks(lambda at: at.start + np.flatnonzero(body[at] == _NEWLINE), len(body), 0.1)
    starts = np.concatenate([[-1], *ends]) + 1
    width = max(map(len, head))
    require_dense(source, len(head) + len(starts), width, len(body))
    spelt = np.arange(width) < _NAMING
    cells = _Cells.of(body, starts, len(head), separator, mark, spelt)
    if cells and (labels := cells.labels()).any():
        cells = _Cells.of(body, starts, len(head), separator, mark, spelt | labels)
    if cells is None:
        return None
    cells.lengths[: len(head)] = list(map(len, head))
    grid = Grid.from_parsed(source, cells.held, cells.codes, head, cells.words, cells.places)
    return replace(grid, lengths=cells.lengths, mark=mark)


@dataclass(frozen=True, eq=False)
class _Cells:
    held: Floats
    codes: Array
    lengths: Ints
    words: pa.Array
    places: Ints  # of the words, in the flattened table
    numbers: Ints  # how many each column holds

    @classmethod
    def of(
        cls, body: Array, starts: Ints, top: int, separator: str, mark: str, spelt: Bools
    ) -> Self | None:
        """With room for `top` rows above. The `spelt` columns are text throughout."""
        count, width = len(starts) - 1, len(spelt)
        held, codes = np.empty((top + count, width)), np.empty((top + count, width), np.int32)
        lengths = np.empty(top + count, np.int64)

        def block(lines: slice) -> tuple[pa.Array, Ints, Ints] | None:
            rows = slice(top + lines.start, top + lines.stop)
            text = body[starts[lines.start] : starts[lines.stop]]
            letters, numbers = np.empty(len(text), np.uint8), np.zeros(width, np.int64)
            ends, places = np.zeros((2, codes[rows].size + 1), np.int64)
            table, words = (held[rows], codes[rows], lengths[rows]), (letters, ends, places)
            found = _scan(text, ord(separator), ord(mark), spelt, *table, *words, numbers)
            if found < 0:
                return None
            buffers = ends[: found + 1].copy(), letters[: ends[found]].copy()
            array = pa.LargeStringArray.from_buffers(found, *map(pa.py_buffer, buffers))
            return array, places[:found] + rows.start * width, numbers

        blocks = in_blocks(block, count, width)
        if not all(blocks):
            return None
        words, places, numbers = zip(*filter(None, blocks), strict=True)
        return cls(
            held,
            codes,
            lengths,
            pa.concat_arrays(words),
            np.concatenate(places),
            np.sum(numbers, axis=0),
        )

    def labels(self) -> Bools:
        """The columns in which numbers stand among more words, and so may be names too."""
        telling = ~pc.is_in(self.words, _GAPS).to_numpy(zero_copy_only=False)
        words = np.bincount(self.places[telling] % len(self.numbers), minlength=len(self.numbers))
        mixed: Bools = (self.numbers > 0) & (words > self.numbers)
        return mixed


@kernel
def _scan(
    text: Array,
    separator: int,
    mark: int,
    spelt: Bools,
    held: Floats,
    codes: Array,
    lengths: Ints,
    letters: Array,
    ends: Ints,
    places: Ints,
    numbers: Ints,
) -> int:
    """Split whole lines as the csv module does. Returns how many words there were, or -1."""
    at, found, width = np.uint64(0), 0, len(spelt)
    for row in range(len(held)):
        column, is_last = 0, text[at] == _NEWLINE or text[at] == _RETURN
        while not is_last:
            if column == width:
                return -1
            while text[at] == _SPACE:
                at += _ONE
            is_quoted = text[at] == _QUOTE
            at += np.uint64(is_quoted)
            value, end = _number(text, at, mark)
            after = text[end]
            is_number = value == value and not spelt[column]
            if is_quoted:
                is_number &= after == _QUOTE and text[end + _ONE] != _QUOTE
            else:
                is_number &= (after == separator) | (after == _NEWLINE) | (after == _RETURN)
            if is_number:
                held[row, column], codes[row, column] = value, HELD
                numbers[column] += 1
                at = end + np.uint64(is_quoted)
            else:
                held[row, column], codes[row, column] = np.nan, EMPTY
                at, filled = _word(text, at, separator, is_quoted, letters, ends[found])
                if filled < 0:
                    return -1
                if filled > ends[found]:
                    ends[found + 1], places[found] = filled, row * width + column
                    found += 1
            column, is_last = column + 1, text[at] != separator
            at += np.uint64(not is_last)
        at += np.uint64(text[at] == _RETURN)
        if text[at] != _NEWLINE:
            return -1
        at, lengths[row] = at + _ONE, column
        for rest in range(column, width):
            held[row, rest], codes[row, rest] = np.nan, EMPTY
    return found


@inlined
def _word(
    text: Array, at: np.uint64, separator: int, is_quoted: bool, letters: Array, filled: int
) -> tuple[np.uint64, int]:
    """Add a cell to `letters`. Returns its end and theirs, which is -1 for an unclosed quote."""
    while text[at] != _NEWLINE and text[at] != _RETURN:
        if is_quoted and text[at] == _QUOTE:
            at += _ONE
            if text[at] != _QUOTE:
                return at, filled
        elif text[at] == separator and not is_quoted:
            break
        letters[filled] = text[at]
        at, filled = at + _ONE, filled + 1
    return at, -1 if is_quoted else filled


@inlined
def _digits(text: Array, at: np.uint64, value: np.uint64) -> tuple[np.uint64, np.uint64]:
    while _ZERO <= text[at] <= _ZERO + 9:
        value, at = value * _TEN + np.uint64(text[at] - _ZERO), at + _ONE
    return value, at


@inlined
def _number(text: Array, start: np.uint64, mark: int) -> tuple[float, np.uint64]:
    """The number that starts here, correctly rounded, and its end.

    NaN for what may be a name, as 007 and a barcode may, and for what takes wider arithmetic.
    """
    first = start + np.uint64(text[start] == _MINUS)
    digits, at = _digits(text, first, np.uint64(0))
    count, power = np.int64(at - first), np.int64(0)
    is_usable = 0 < count < 16 and (count == 1 or text[first] != _ZERO)
    if text[at] == mark:
        point = at = at + _ONE
        while not digits and text[at] == _ZERO:
            at += _ONE
        count = count if digits else np.int64(0)  # zeros in front take no room
        digits, end = _digits(text, at, digits)
        count, power, at = count + np.int64(end - at), -np.int64(end - point), end
    if text[at] | _SPACE == _E:  # in either case
        is_negative = text[at + _ONE] == _MINUS
        at += _ONE + np.uint64(is_negative or text[at + _ONE] == _PLUS)
        exponent, end = _digits(text, at, np.uint64(0))
        is_usable &= 0 < np.int64(end - at) < 4
        power, at = power + (1 - 2 * is_negative) * np.int64(exponent), end
    if not is_usable or count > 19 or abs(power) >= len(_POWERS):
        return np.nan, at
    high, scale = np.float64(digits), _POWERS[abs(power)]
    value = high / scale if power < 0 else high * scale
    low = np.float64(np.int64(digits - np.uint64(high)))  # digits that `high` had no room for
    if low != 0 and power < 0:
        value += (multiply_add(-value, scale, high) + low) / scale
    elif low != 0:
        value += multiply_add(high, scale, -value) + low * scale
    sign = -1.0 if first > start else 1.0
    return sign * value, at
