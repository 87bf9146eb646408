"""The leaderboard of docs/validation/accuracy.md: mean AUPR of each NIA on each model and cohort.

    python tests/benchmarks/leaderboard.py ../shared/data

Each row is a sweep of `nia task=benchmark` with the overrides below, and nothing is downloaded.
The whole takes minutes; --rows and --nias choose a part.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from nia.core.errors import NotApplicable
from nia.core.parallel import budget
from nia.cutoff import FDR
from nia.cutoff.probable import Probable
from nia.metrics.confusion import sweep
from nia.metrics.fisher import overlap
from runner.config.compose import compose
from runner.config.recipe import Recipe

# Repetitions of each NIA. All of them take the first subsets of one sequence.
NIAS = {
    "consensus": 100,
    "genenet": 100,
    "pearson": 100,
    "clr_pearson": 100,
    "clr_mi": 100,
    "glasso": 20,
    "genie3": 3,
}
SLOW = ("glasso", "genie3")  # left out above 200 features
CUTOFFS = {"consensus": Probable(), "genenet": FDR()}
CUT_METRICS = ("f1", "precision", "expected_precision")
NOISE = "measurement.noise=0.1"
ALL_SAMPLES = ["task.n_samples=null", "task.repetitions=1"]


def rows(data: Path) -> dict[str, list[str]]:
    aa = ["dataset=aa"]
    table = {
        "AA, 90 h": aa,
        "AA, 90 h, n = 20": [*aa, "task.n_samples=20"],
        "AA, steady state": [*aa, "simulator=steady_state"],
        "AA, 90 h, noise": [*aa, NOISE],
    }
    for number in 51, 268, 436, 23, 15, 64, 106, 213:
        (path,) = (data / "sbml").glob(f"BIOMD{number:010}_*")
        table[f"BioModels {number}"] = model = ["dataset=sbml", f"dataset.path={path}"]
        table[f"BioModels {number}, noise"] = [*model, NOISE]
    seeds = ",".join(str(seed) for seed in range(20))
    random = ["dataset=random", f"seed={seeds}", "simulator.n_samples=200", *ALL_SAMPLES]
    igg = ["dataset=table", "preprocess=glycomics"]
    return table | {
        "20 random networks": random,
        "20 random networks, noise": [*random, NOISE],
        "IgG pathway, Gaussian": ["dataset=igg_simulated"],
        "IgG, liver cohort": [
            *igg,
            f"dataset.path={data}/igg/liver_igg_benedetti_names.csv",
            "reference=igg",
            *ALL_SAMPLES,
        ],
        "IgG, UPLC cohort": [
            *igg,
            f"dataset.path={data}/igg/glycanr_mpiu_uplc.csv",
            "reference=file",
            f"reference.path={data}/igg/uplc_adjacency_GP.csv",
            *ALL_SAMPLES,
        ],
        **{
            f"QMDiab {fluid}": [
                "dataset=metabolomics",
                f"dataset.path={data}/qmdiab",
                f"dataset.fluid={fluid}",
                *ALL_SAMPLES,
            ]
            for fluid in ("urine", "plasma", "saliva")
        },
    }


def measure(overrides: list[str], nias: list[str]) -> dict[str, float]:
    """One row: AUPR by NIA, then F1 at the cutoffs that need no truth."""
    common = ["task=benchmark", "cutoff=best_f1", "metrics=pairwise", f"nia={','.join(nias)}"]
    (request,) = compose(common + overrides, [], multirun=True)
    inputs, found = {}, []
    for job in request.jobs:
        recipe, nia = Recipe(job.config), job.labels.get("nia", nias[0])
        if recipe.inputs_key not in inputs:
            inputs[recipe.inputs_key] = recipe.assembly.inputs(recipe.load())
        study = recipe.study(inputs[recipe.inputs_key])
        if nia in SLOW and study.samples.p > 200:
            continue
        task = replace(recipe.task, repetitions=min(recipe.task.repetitions, NIAS[nia]))
        try:
            metrics = task.run(study).metrics
        except NotApplicable:
            continue
        found += [
            ("p", study.samples.p),
            ("chance", metrics["aupr_chance"]),
            (nia, metrics["aupr"]),
        ]
        if nia in CUTOFFS:
            cut = task.run(replace(study, cutoff=CUTOFFS[nia])).metrics
            found += [(f"{nia} {name}", cut.get(name)) for name in CUT_METRICS]
            found += [(f"{nia} best_f1", metrics["f1"])]
            found += [(f"{nia} best_overlap", best_overlap(study))]
    return pd.DataFrame(found).astype({1: float}).groupby(0, sort=False)[1].mean().to_dict()


def best_overlap(study) -> float:
    """-log10 Fisher p against the reference at the best cutoff, on all samples."""
    labels, score = study.reference_labels, study.run().association.score
    return overlap(sweep(score[labels.known], labels.edge[labels.known])[1]).max()


def markdown(table: pd.DataFrame) -> str:
    lines = [["Data", *table.columns], ["---"] * (table.shape[1] + 1)]
    for name, row in table.iterrows():
        texts = row.map("{:.3f}".format).where(row.notna(), "")
        texts[row >= 2] = row[row >= 2].map("{:.3g}".format)
        nias = row[row.index.isin(NIAS)]
        texts[nias.index[nias == nias.max()]] = f"**{nias.max():.3f}**"
        lines.append([name, *texts])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", default="", help="a pattern for the rows' names")
    parser.add_argument("--nias", nargs="+", default=list(NIAS), choices=list(NIAS))
    options = parser.parse_args()
    chosen = {k: v for k, v in rows(options.data.resolve()).items() if re.search(options.rows, k)}
    with budget(1), threadpool_limits(1):
        cells = [measure(overrides, options.nias) for overrides in chosen.values()]
    board = pd.DataFrame(cells, list(chosen)).dropna(axis="columns", how="all")
    at_cutoffs = board.columns.str.contains(" ")
    print(markdown(board.loc[:, ~at_cutoffs]), markdown(board.loc[:, at_cutoffs]), sep="\n\n")
