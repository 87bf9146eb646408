"""A simulated raw run through the command."""

from pathlib import Path

import pandas as pd

from runner.results.record import PRIVATE, Record


def test_the_cleaned_table_and_the_quality_page_stay_local(nia):
    printed = nia("task=clean", "dataset=graph", "measurement=run", "hydra.run.dir=out")
    assert "cleaned.csv" in printed and "quality.html" in printed
    assert pd.read_csv(f"out/{PRIVATE}/cleaned.csv", index_col=0).shape == (100, 50)
    page = Path(f"out/{PRIVATE}/quality.html").read_text()
    for words in "along the run", "corrected most", "CVs in the pools", "among the samples", "RSD":
        assert words in page
    assert "could not be drawn" not in page and "Simulated data" in page
    files = Record.load(Path("out")).files
    assert "feature_quality.csv" in files and not any("cleaned" in name for name in files)
    assert not any("sample_1" in Path("out", name).read_text() for name in files)
