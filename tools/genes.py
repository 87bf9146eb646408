"""Make nia/knowledge/genes.tsv from the folder `model` of Human-GEM.

python -m tools.genes FOLDER
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from nia.knowledge.genes import TABLE
from nia.knowledge.identifiers import compound_ids, plain
from nia.knowledge.reactions import joined
from nia.prior.human_gem import sheet, sides

_CREDIT = (
    "# Derived from Human-GEM 1.19 (Robinson et al. 2020, doi:10.1126/scisignal.aaz1482; CC BY "
    "4.0). A gene, its other names, and the substrates and products of its reactions."
)
_ID = re.compile(r"C\d{5}|HMDB\d+")


def lines(folder: Path) -> list[str]:
    workbook, keys = folder / "Human-GEM.xlsx", {}
    for species, name, links in sheet(workbook, "METS", ["ID", "NAME", "MIRIAM"]).to_numpy():
        keys[species] = min(filter(_ID.fullmatch, compound_ids(links)), default=name)
    ends: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for equation, rule in sheet(workbook, "RXNS", ["EQUATION", "GENE ASSOCIATION"]).to_numpy():
        for substrate, product, _ in joined(*sides(equation, keys)):
            for gene in re.findall(r"ENSG\d+", rule):
                ends[gene][0].update([substrate, product] if "<=>" in equation else [substrate])
                ends[gene][1].update([substrate, product] if "<=>" in equation else [product])
    rows = []
    for gene in pd.read_csv(folder / "genes.tsv", sep="\t", dtype=str).fillna("").itertuples():
        compounds = [" ".join(sorted(filter(_ID.fullmatch, one))) for one in ends[str(gene.genes)]]
        others = [gene.genes, *str(gene.geneUniProtID).split(";"), gene.geneNames]
        names = " ".join(filter(None, (plain(str(name)) for name in others)))
        rows += ["\t".join([str(gene.geneSymbols), names, *compounds])] if any(compounds) else []
    return [_CREDIT, *sorted(rows)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    TABLE.write_text("\n".join(lines(parser.parse_args().folder)) + "\n", "utf-8")
