"""How many features names alone find, and how many rightly: docs/validation/recognition.md.

python tests/benchmarks/recognition.py FOLDER [COHORT ...] [--misses]

Each cohort is a folder whose features.csv has the columns name, kegg and hmdb.
"""

import re
import sys
from pathlib import Path

import pandas as pd

from nia.core.dataset import Dataset
from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import same_but_for_stereo
from nia.knowledge.identifiers import compound_ids
from nia.knowledge.lipids import read_lipid
from nia.knowledge.recognise import recognise_names
from nia.prior import from_names, read_network


def verdict(identity, ids):
    """Whether the ids that came with a feature bear out what its name was taken for."""
    compounds = [catalogue().by_id[known] for known in ids if known in catalogue().by_id]
    lipids = [read_lipid(catalogue().lipids[known]) for known in ids if known in catalogue().lipids]
    formulas = {known.formula for known in [*compounds, *filter(None, lipids)]} - {""}
    if not identity.key:
        return "missed" if compounds or lipids else "missed, unlisted"
    if identity.compound in compounds:
        return "same id"
    if identity.compound and any(same_but_for_stereo(identity.compound, c) for c in compounds):
        return "stereoisomer"
    if not formulas:
        return "unchecked"
    by_shorthand = identity.lipid and identity.key == identity.lipid.name
    return "same lipid" if by_shorthand and identity.formula in formulas else "wrong"


def judged(folder):
    table = pd.read_csv(folder / "features.csv", dtype=str).fillna("")
    identities = recognise_names(tuple(table["name"]))
    ids = map(compound_ids, table["kegg"] + " " + table["hmdb"])
    return table.assign(
        cohort=folder.name,
        found=[identity.name for identity in identities],
        verdict=[verdict(*pair) if pair[1] else "" for pair in zip(identities, ids, strict=True)],
        shorthand=[bool(re.search(r"\d:\d", name)) for name in table["name"]],
        understood=[bool(identity.lipid or identity.compound) for identity in identities],
    )


def against_reference(folder):
    """The automatic prior, from names alone, beside the cohort's reference."""
    names = pd.read_csv(folder / "features.csv")["name"]
    data = Dataset(pd.DataFrame(0.0, ["sample"], names))
    prior = from_names(data)
    row = {"covered": len(prior.nodes), "edges": len(prior.edges)} if prior else {}
    if prior and (folder / "reference.csv").exists():
        ours = prior.labels(data.names)
        theirs = read_network(folder / "reference.csv").labels(data.names)
        shared = (ours.edge & theirs.edge).sum()
        row["confirmed %"] = 100 * shared / (ours.edge & theirs.known).sum()
        row["recall %"] = 100 * shared / theirs.edge.sum()
    return row


def figures(table):
    counts = table["verdict"][table["verdict"] != ""].value_counts()

    def count(*verdicts):
        return counts.reindex(verdicts).sum()

    right = count("same id", "same lipid", "stereoisomer")
    found = counts.sum() - count("missed", "missed, unlisted")
    return pd.Series(
        {
            "with ids": counts.sum(),
            "found %": 100 * found / (counts.sum() or float("nan")),
            "checked": right + count("wrong"),
            "right %": 100 * right / (right + count("wrong") or float("nan")),
            "stereoisomers": count("stereoisomer"),
            "lipid names": table["shorthand"].sum(),
            "understood %": 100 * table["understood"][table["shorthand"]].mean(),
        }
    )


if __name__ == "__main__":
    root, *chosen = (argument for argument in sys.argv[1:] if argument != "--misses")
    folders = [path.parent for path in sorted(Path(root).glob("*/features.csv"))]
    folders = [folder for folder in folders if folder.name in chosen or not chosen]
    features = pd.concat(map(judged, folders))
    summary = features.groupby("cohort").apply(figures)
    summary.loc["all"] = figures(features)
    priors = pd.DataFrame({folder.name: against_reference(folder) for folder in folders}).T
    print(summary.join(priors).round(1).to_string())
    if "--misses" in sys.argv:
        lost = features["shorthand"] & ~features["understood"]
        misses = features[features["verdict"].str.match("missed|wrong") | lost]
        columns = ["verdict", "name", "found", "kegg", "hmdb"]
        print(misses.drop_duplicates("name").sort_values("verdict")[columns].to_csv(index=False))
