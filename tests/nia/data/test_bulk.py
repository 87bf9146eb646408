"""Big text files, whose bodies are parsed in bulk, give what small ones do."""

import numpy as np
import pandas as pd
import pytest

from nia.core.errors import InputError
from nia.data import delimited, load_table
from nia.data.bulk import in_bulk
from nia.data.cells import File
from nia.data.grid import HELD


def outcome(path, **options):
    try:
        data = load_table(path, **options)
    except InputError as error:
        return str(error)
    return data.values.to_csv(), data.samples.to_csv(), data.features.to_csv(), data.notes


def both_ways(monkeypatch, path, **options):
    found = []
    for size in (np.inf, 0):
        monkeypatch.setattr(delimited, "BULK", size)
        found.append(outcome(path, **options))
    return found


@pytest.mark.parametrize("form", ["{!r}", "{:.18g}", "{:.3f}", "{:.18e}", "{:E}", "{:.0f}"])
def test_numbers_are_rounded_as_python_rounds_them(form):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=50_000) * 10.0 ** rng.integers(-2, 14, 50_000)
    texts = [form.format(number) for number in numbers.tolist()]
    body = np.frombuffer("".join(f",,,{text}\n" for text in texts).encode(), np.uint8)
    grid = in_bulk("table", [list("abcd")], body, ",", ".").part(slice(1, None), [3])
    held = grid.codes[:, 0] == HELD
    assert held.mean() > 0.95
    assert (grid.numbers()[held, 0] == np.array([float(text) for text in texts])[held]).all()


def test_what_may_be_a_name_keeps_its_spelling():
    texts = ["007", "1234567890123456", "1e", "-", "1.2.3", "+1", "1e400", "0x1", "1 2", "1e-30"]
    lines = [f"1.10,,,{text},{i}.0\n" for i, text in enumerate([*texts, "1.10"])]
    grid = in_bulk("table", [list("abcde")], np.frombuffer("".join(lines).encode(), "u1"), ",", ".")
    assert grid.column(0)[1:] == ["1.10"] * 11
    assert grid.column(3)[1:] == [*texts, "1.10"]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(("separator", "mark"), [";,", ";.", "\t,", "\t.", "|.", ",."])
@pytest.mark.parametrize("digits", ["%.3f", "%.2f"])
@pytest.mark.parametrize("decimal", ["auto", "point", "comma"])
def test_any_marks_are_read_as_in_a_small_file(
    tmp_path, monkeypatch, turned, separator, mark, digits, decimal
):
    values = np.random.default_rng(0).lognormal(3, 0.5, size=(50, 50))
    table = pd.DataFrame(values).add_prefix("metabolite_").rename(index="sample_{}".format)
    table = table.T.assign(mz=np.arange(50) + 100.25) if turned else table
    table.to_csv(path := tmp_path / "table.csv", sep=separator, decimal=mark, float_format=digits)
    by_cell, by_bulk = both_ways(monkeypatch, path, decimal=decimal)
    assert by_bulk == by_cell
    if digits == "%.2f":
        assert File.at(path, ".,").grid().mark == mark


def test_a_long_table_knows_a_number_in_its_first_rows_and_below(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([list("abcd"), range(101, 131)], names=["feature", "sample"])
    table = pd.DataFrame({"unit": "uM", "value": rng.lognormal(size=120)}, rows).reset_index()
    table[["feature", "unit", "value", "sample"]].to_csv(path := tmp_path / "a.csv", index=False)
    by_cell, by_bulk = both_ways(monkeypatch, path)
    assert by_bulk == by_cell
    assert load_table(path).values.shape == (30, 4)


def test_public_files_are_read_alike_both_ways(shared, monkeypatch):
    folders = shared / "data/exports", shared / "data/formats"
    paths = [p for folder in folders for p in sorted(folder.glob("*.[ct][sx][vt]"))]
    assert paths
    for path in paths:
        by_cell, by_bulk = both_ways(monkeypatch, path)
        if isinstance(by_cell, str):
            assert by_bulk == by_cell, path
        else:  # an annotation's 1.50 may have become 1.5
            assert (*by_bulk[:2], by_bulk[3]) == (*by_cell[:2], by_cell[3]), path
