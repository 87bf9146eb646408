"""Make the atlas that ships.

    python -m tools.atlas DATA   # which holds the folders atlas, cohorts and runs

atlas.csv, beside this file, names the cohorts and credits their sources.
"""

import argparse
from pathlib import Path

import pandas as pd

import nia
from nia.knowledge.atlas.store import PUBLIC

COHORTS = Path(__file__).with_suffix(".csv")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, about = parser.parse_args().data, pd.read_csv(COHORTS)
    folders = [data / folder / name for folder, name in about[["folder", "name"]].to_numpy()]
    nia.build_atlas(folders, about).save(PUBLIC)
