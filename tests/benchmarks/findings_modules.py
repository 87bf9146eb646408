"""Whether modules stay when 2% of the samples go, and whether planted ones are found.

Run: python tests/benchmarks/findings_modules.py DATA CACHE
DATA has the folders cohorts and atlas. Networks are fitted once, and kept in CACHE.
"""

import pickle
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from findings_level import FEATURES, SIZE, modular
from sklearn.metrics import adjusted_rand_score

import nia
from nia.analysis.choices import DEFAULT_METHOD, analyse
from nia.analysis.infer import Infer
from nia.core.seeds import stream
from nia.findings.linkage import module_numbers

TUNING = [
    "cohorts/ccle",
    "cohorts/hakimi_kidney",
    "cohorts/terunuma_breast",
    "cohorts/teddy",
    "cohorts/yachida_stool",
    "cohorts/sperfect_lipids",
    "atlas/camp_gbm",
    "atlas/sacurine_urine",
    "atlas/mayo_ra_plasma",
    "atlas/budczies_breast",
    "cohorts/miller_iem",
    "cohorts/komp_plasma",
    "cohorts/poyet_stool",
    "cohorts/humet_urine",
    "atlas/breast_lipids",
    "atlas/camp_prostate",
    "atlas/franzosa_stool",
    "atlas/shen_covid_serum",
    "atlas/zhu_crc_serum",
    "atlas/priolo_prostate",
    "atlas/sepsis_human",
    "atlas/melanoma_tumours",
]
SET_ASIDE = [
    "atlas/arizona_plasma",
    "atlas/camp_kidney_rc18",
    "atlas/camp_liver",
    "atlas/camp_dlbcl",
    "atlas/wang_esrd_stool",
    "atlas/sinha_stool",
    "atlas/hurthle_thyroid",
    "atlas/aso_mouse_q500",
    "atlas/cavefish",
    "atlas/fahrmann_lung_blood",
    "atlas/nash_liver_lipids",
]
DROPS, TABLES = 3, 10
SIZES = [40, 25, 15, 15, 10, 10, 5, 5]  # of planted modules, beside 40 features in none
PLANTED = np.repeat([*range(1, len(SIZES) + 1), 0], [*SIZES, 40])


def five_equal(n, rng):
    return modular(n, rng), np.arange(FEATURES) // SIZE + 1


def factors(n, rng):
    """Each module shares a factor, some strongly and some weakly."""
    strength = np.r_[0, rng.uniform(0.6, 1.5, len(SIZES))][PLANTED]
    shared = rng.normal(size=(n, len(SIZES) + 1))[:, PLANTED]
    loadings = strength * rng.uniform(0.6, 1.4, len(PLANTED))
    return loadings * shared + rng.normal(size=shared.shape), PLANTED


def pathways(n, rng):
    """Each member is made from an earlier one, so a module is a tree with no common factor."""
    x = rng.normal(size=(n, len(PLANTED)))
    for k in np.flatnonzero(PLANTED):
        if len(earlier := np.flatnonzero(PLANTED[:k] == PLANTED[k])):
            r = rng.uniform(0.5, 0.9)
            x[:, k] = r * x[:, rng.choice(earlier)] + np.sqrt(1 - r**2) * x[:, k]
    return x, PLANTED


def fit(data, **options):
    """The names, values and adjacency matrix of a default run."""
    found = []

    class Keeping(Infer):
        def run(self, study):
            result = super().run(study)
            names = study.samples.names
            graph = nx.from_pandas_edgelist(result.edges)
            graph.add_nodes_from(names)
            found.extend([names, study.samples.x, nx.to_numpy_array(graph, names) > 0])
            return result

    analyse(Keeping(), data, DEFAULT_METHOD, prior="none", **options)
    return found


def fits(folder, cache):
    """Of the whole table, and of each reduced one."""
    path = cache / f"{folder.name}.pickle"
    if not path.exists():
        notes = folder / "features.csv"
        data = nia.read(
            folder / "values.csv.gz",
            metadata=folder / "samples.csv",
            annotations=notes if notes.exists() else None,
        )
        n = len(data.values)
        kept = [stream(0, "drop", k).permutation(n) >= round(0.02 * n) for k in range(DROPS)]
        path.write_bytes(pickle.dumps([fit(one) for one in [data, *map(data.take, kept)]]))
    return pickle.loads(path.read_bytes())


def louvain(_, adjacency):
    """The baseline: one unweighted run."""
    numbers, graph = np.zeros(len(adjacency), int), nx.Graph(np.argwhere(adjacency).tolist())
    for number, members in enumerate(nx.community.louvain_communities(graph, seed=0), 1):
        numbers[list(members)] = number
    return numbers


def rand(a, b):
    """A feature in no module is a group of its own, so leaving features out earns nothing."""
    a, b = pd.Series(a).align(pd.Series(b), join="inner")
    alone = -1 - np.arange(len(a))
    return adjusted_rand_score(np.where(a > 0, a, alone), np.where(b > 0, b, alone))


def figures(networks, partition):
    whole, *reduced = (pd.Series(partition(x, edges), names) for names, x, edges in networks)
    sizes = whole[whole > 0].value_counts()
    agreement = np.mean([rand(whole, other) for other in reduced])
    return agreement, len(sizes), sizes.max() / len(whole), (whole > 0).mean()


def show(name, pair):
    forms = "{:.2f}", "{:.0f}", "{:.0%}", "{:.0%}"
    cells = [" / ".join(map(f.format, both)) for f, both in zip(forms, pair.T, strict=False)]
    print("|", " | ".join([name, *cells]), "|", flush=True)


def cohorts(data, cache):
    for title, names in ("tuning", TUNING), ("set aside", SET_ASIDE):
        rows = []
        for name in names:
            networks = fits(data / name, cache)
            rows.append(np.array([figures(networks, way) for way in (louvain, module_numbers)]))
            show(Path(name).name, rows[-1])
        show(f"**Mean, {title}**", np.mean(rows, axis=0))


def planted():
    for generator in five_equal, factors, pathways:
        for n in 100, 400:
            rows = []
            for table in range(TABLES):
                x, truth = generator(n, stream(0, "planted", table))
                values = pd.DataFrame(0.3 * x + 10).rename(columns="f{:03}".format)
                _, x, edges = fit(values, scale="log")
                rows.append([[rand(way(x, edges), truth)] for way in (louvain, module_numbers)])
            show(f"{generator.__name__}, {n} samples", np.mean(rows, axis=0))


if __name__ == "__main__":
    data, cache = map(Path, sys.argv[1:])
    cache.mkdir(exist_ok=True)
    cohorts(data, cache)
    planted()
