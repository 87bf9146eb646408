"""Whole tables as data for the page's scripts, which assets/columns.js reads."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from runner.report.tables import is_amount
from runner.report.wording import DisplayNames, is_p_value

Json = dict[str, Any]


def packed(rows: pd.DataFrame, names: DisplayNames, settings: Sequence[str] = ()) -> list[Json]:
    """Values are exact, for sorting and saving. `settings` are shown as they were typed."""
    columns = []
    for key, cells in rows.infer_objects().items():
        column = {"key": key, "name": names.column(key), "numeric": is_amount(cells)}
        if is_amount(cells) and key not in settings:
            column |= {"values": list(map(_number, cells.tolist())), "isP": is_p_value(key)}
        else:  # text repeats, so each row has the number of its value
            codes, distinct = pd.factorize(cells)
            values = list(map(_number if is_amount(cells) else str, distinct.tolist()))
            shown = list(map(names.value, distinct.tolist()))
            column |= {"codes": codes.tolist(), "values": values}
            column |= {"shown": shown} if shown != values else {}
        columns.append(column)
    return columns


def _number(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    if math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value).replace("inf", "Infinity")
