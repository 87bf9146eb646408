"""How often the blocked enzyme is ranked high, and how often one is named, rightly or not.

Run: python tests/benchmarks/enzymes.py DATA [miller|thistlethwaite|erasmus|ordinary|random ...]
DATA holds the folders `atlas` and `cohorts`.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import nia

# Model-labelled: the start of each diagnosis, and the EC number of its enzyme.
BLOCKED = {
    **{"Maple": "1.2.4.4", "Ornithine": "2.1.3.3", "Citrull": "6.3.4.5", "Methylmal": "5.4.99.2"},
    **{"Propionic": "6.4.1.3", "Guanid": "2.1.1.2", "Phenylk": "1.14.16.1", "Cobal": "5.4.99.2"},
    **{"Glutaric": "1.3.99.7", "3-methylc": "6.4.1.4", "Argininemia": "3.5.3.1", "3-OH": "4.1.3.4"},
    **{"Trimethyl": "1.14.11.8", "Argininos": "4.3.2.1", "Homocy": "4.2.1.22", "Holo": "6.4.1.4"},
    **{"Isoval": "1.3.99.10", "Medium": "1.3.99.3", "Thymid": "2.4.2.4", "Very": "1.3.99.3"},
    **{"OTC": "2.1.3.3", "ARG": "3.5.3.1", "ASLD": "4.3.2.1", "ABAT": "2.6.1.19"},
    **{"AADC": "4.1.1.28", "ADSL": "4.3.2.2"},
}
# The human network has the numbers that these enzymes had before.
FORMER = {
    "1.3.8.7": "1.3.99.3",
    "1.3.8.9": "1.3.99.3",
    "1.3.8.6": "1.3.99.7",
    "1.3.8.4": "1.3.99.10",
}
ORDINARY = {
    "tissue": "camp_prostate camp_kidney_rc20 terunuma_breast camp_colon camp_kidney_rc18 "
    "hakimi_kidney hurthle_thyroid priolo_prostate camp_gbm",
    "group": "zhu_crc_serum shen_covid_serum mars_stool budczies_breast chan_gastric_urine "
    "fahrmann_lung_blood franzosa_stool huang_breast_plasma trisomy21_plasma sakanaka_saliva "
    "ihmp_stool breast_lipids melanoma_tumours nash_liver_lipids sepsis_rat",
}


def read(name):
    folder = next(Path(sys.argv[1]).glob(f"*/{name}"))
    return [pd.read_csv(folder / file, index_col=0) for file in ("values.csv.gz", "samples.csv")]


def compared(values, labels, **options):
    table = values.copy().assign(diagnosis=np.asarray(labels))
    return nia.compare_groups(table, "diagnosis", permutations=1, **options).tables


def named(tables):
    """The enzyme that stands out in each group that has one."""
    ranking = tables.get("enzyme_ranking")
    return {} if ranking is None else dict(ranking[ranking.stands_out][["group", "enzyme"]].values)


def score(title, tables, truth):
    def is_right(group, text):
        return truth.get(group) in re.findall(r"\d+(?:\.\w+){3}", str(text))

    print(f"{title}: {len(truth)} with a known enzyme")
    for name in sorted({"reaction_changes", "enzyme_ranking"} & tables.keys()):
        right = tables[name][list(map(is_right, tables[name].group, tables[name].enzyme))]
        place = right.groupby("group")["rank"].min()
        print(f"  {name}: first {(place == 1).sum()}, first three {(place <= 3).sum()}")
    wrong = {group: one for group, one in named(tables).items() if not is_right(group, one)}
    print(f"  named {len(named(tables))}, of which wrong {len(wrong)}: {wrong}")


def inborn(name, column, baseline):
    values, samples = read(name)
    labels = samples[column]
    truth = {one: ec for one in labels for start, ec in BLOCKED.items() if one.startswith(start)}
    score(name, compared(values, labels), truth)
    alone = labels.where(~labels.isin(truth), labels + " " + labels.index)
    each = {one: truth[label] for one, label in zip(alone, labels, strict=True) if label in truth}
    kept = labels.isin([baseline, *truth])
    score("  each patient alone", compared(values[kept], alone[kept]), each)
    if len(truth) > 10:
        ill = labels.isin(truth)
        score("  without the baseline", compared(values[ill], labels[ill]), truth)


def erasmus():
    values, samples = read("erasmus_iem")
    genes, ec = samples.gene.str.replace(r"\$.*", "", regex=True), samples.ec.replace(FORMER)
    whole = {"scale": "standardised", "max_feature_missing": 1, "max_sample_missing": 1}
    for unit, labels in ("genes", genes), ("patients", genes + " " + genes.index):
        for title, options in ("defaults", {}), ("nothing dropped", whole):
            tables = compared(values, labels, **options)
            score(f"erasmus_iem, {unit}, {title}", tables, dict(zip(labels, ec, strict=True)))


def ordinary():
    for column, names in ORDINARY.items():
        for name in names.split():
            values, samples = read(name)
            tables = compared(values, samples[column])
            print(name, len(tables["groups"]) - 1, named(tables), flush=True)


def random_groups():
    """Of controls, against the other controls."""
    for name, column, label in [
        ("miller_iem", "diagnosis", "No biochemical genetic diagnosis"),
        ("thistlethwaite_iem", "group", "REF"),
        ("zhu_crc_serum", "group", "Healthy"),
        ("hakimi_kidney", "tissue", "NORMAL"),
    ]:
        values, samples = read(name)
        values = values[samples[column] == label]
        for size in 1, 3, 7:
            groups = [f"group {k}" for k in range(21 // size)]
            labels = [*groups * size, *["control"] * (len(values) - 21)]
            draws = [np.random.default_rng(seed).permutation(labels) for seed in range(3)]
            count = sum(len(named(compared(values, one))) for one in draws)
            print(f"{name}, groups of {size}: named in {count} of {3 * len(groups)}", flush=True)


if __name__ == "__main__":
    parts = {
        "miller": lambda: inborn("miller_iem", "diagnosis", "No biochemical genetic diagnosis"),
        "thistlethwaite": lambda: inborn("thistlethwaite_iem", "group", "REF"),
        "erasmus": erasmus,
        "ordinary": ordinary,
        "random": random_groups,
    }
    for part in sys.argv[2:] or parts:
        parts[part]()
