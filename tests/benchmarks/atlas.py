"""The figures of docs/validation/atlas.md.

Run: python tests/benchmarks/atlas.py curves|plans|nulls|speed DATA [tuning|unrelated]
DATA holds the folders atlas, cohorts and runs. A cohort, and any that shares its people, is always
left out of the atlas. `tuning` uses the cohorts on which the constants were chosen.
"""

import sys
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import nia
from nia.core.labels import units
from nia.cutoff import FDR
from nia.data.cohorts import read_cohorts
from nia.infer import AtlasGuided, Direct, GeneNet
from nia.knowledge.atlas.seen import Overlay
from nia.knowledge.atlas.store import atlas_at
from nia.metrics.pairwise import ranking
from nia.preprocess import Auto, drop_controls
from nia.simulate import graph_blueprint
from nia.simulate.gaussian import gaussian
from nia.simulate.measurement import shuffled
from nia.study import Study

# Those of the quarter that was set aside which have 100 people and 60 edges or more.
HELD_OUT = ["camp_kidney_rc18", "camp_liver", "ccle", "franzosa_stool", "hakimi_kidney"]
HELD_OUT += ["teddy", "thistlethwaite_iem"]
TUNING = ["budczies_breast", "camp_prostate", "miller_iem", "sinha_stool", "yachida_stool"]
TUNING += ["huang_breast_plasma", "zhu_crc_serum", "fahrmann_lung_blood"]
UNRELATED = ["maize_root", "arabidopsis_leaves", "arabidopsis_roots", "han_gut_cultures"]
SIZES, SPLITS, LEAST_REST = (20, 40, 60, 80, 120, 200), 3, 60


def cohort(folder, name):
    return drop_controls(read_cohorts(list(Path(folder).glob(f"*/{name}")))[name])


def split(data, size, seed):
    """One sample of each of so many people, and all samples of the others."""
    subject = Auto()(data).design.subject
    people = units(data.samples[subject.name]) if subject else np.arange(len(data.values))
    rng = np.random.default_rng([size, seed])
    chosen = rng.permutation(people.max() + 1)[:size]
    rows = [rng.choice(np.flatnonzero(people == one)) for one in chosen]
    return data.take(np.array(rows)), data.take(~np.isin(people, chosen))


def fitted(data, method):
    return Study(data, method, FDR()).run()


def network(data):
    found = fitted(data, Direct())
    pairs = found.association.best_first(found.selection.keep)[1][["source", "target"]]
    return nia.Network.from_pairs(pairs.to_numpy(), data.names)


def scored(data, method, truth):
    found = fitted(data, method)
    labels = truth.labels(found.association.names)
    keep, edge = found.selection.keep[labels.known], labels.edge[labels.known]
    aupr = ranking(found.association.score[labels.known], edge)["aupr"]
    return {"aupr": aupr, "edges": keep.sum(), "replicated": (keep & edge).sum()}


def renamed(data, seed):
    """With the names, and their annotations, shuffled among the columns."""
    names = np.random.default_rng(seed).permutation(data.names)
    return replace(data.renamed(names=names), features=data.features), dict(
        zip(data.names, names, strict=True)
    )


def curves(folder, which="held out"):
    names = {"held out": HELD_OUT, "tuning": TUNING, "unrelated": UNRELATED}[which]
    rows = []
    for name in names:
        data = cohort(folder, name)
        for size in SIZES if which == "held out" else [20 if "arab" in name else 40]:
            for seed in range(SPLITS):
                study, rest = split(data, size, seed)
                if len(rest.values) < (30 if "arab" in name else LEAST_REST):
                    break
                study, truth = Auto()(study), network(Auto()(rest))
                runs = {"direct": (study, Direct(), truth), "atlas": (study, AtlasGuided(), truth)}
                runs["genenet"] = study, GeneNet(), truth
                runs["shuffled data"] = shuffled(study, seed), AtlasGuided(), truth
                wrong, new = renamed(study, seed)
                pairs = [(new[a], new[b]) for a, b in truth.restrict(study.names).pairs()]
                nodes = [new[node] for node in truth.restrict(study.names).nodes]
                runs["shuffled names"] = wrong, AtlasGuided(), nia.Network.from_pairs(pairs, nodes)
                for method, run in runs.items():
                    rows.append({"cohort": name, "n": size, "method": method} | scored(*run))
    table = pd.DataFrame(rows)
    for column in "aupr", "edges", "replicated":
        means = table.pivot_table(column, ["n", "cohort"], "method", sort=False).sort_index()
        yield from (column, means.round(3).to_string(), means.groupby("n").mean().round(3))


def plans(folder, which="held out"):
    """The share of the known edges that subsets find, beside the plan for their material."""
    about = pd.read_csv(Path(__file__).parents[2] / "tools/atlas.csv", index_col="name")
    for name in HELD_OUT if which == "held out" else TUNING:
        data, material = cohort(folder, name), about.loc[name, "material"]
        material, row = None if material == "cells" else material, []
        compounds = Auto()(data).names
        plan = nia.plan_study(list(compounds), material=material, atlas_without=[name])
        known = nia.Network.from_pairs(plan.tables["known_edges"][["source", "target"]].to_numpy())
        for size in 20, 40, 100:
            found = [scored(Auto()(split(data, size, s)[0]), Direct(), known) for s in range(2)]
            share = np.mean([one["replicated"] for one in found]) / len(known.edges)
            planned = plan.tables["curve"].set_index("n_samples")["recall"][size]
            row.append(f"{planned:.2f} / {share:.2f}")
        yield f"{name} {len(known.edges)} {row}"


def contradicting(like, seed, kept=0.0, n=40):
    """A simulated tree on real names. It keeps this share of the atlas's edges, and no others."""
    names, rng = sorted(like.names), np.random.default_rng(seed)
    seen = Overlay.of(like).notable()
    known = np.column_stack([seen.a, seen.b])[seen.replicates]
    tree = rng.permutation(len(names))[graph_blueprint(len(names), "tree", seed=seed).network.edges]
    edges = [known[rng.random(len(known)) < kept], tree[rng.random(len(tree)) >= kept]]
    truth = nia.Network.from_indices(names, np.vstack(edges))
    values = gaussian(truth, n, seed=seed, intensities="raw").values
    return replace(like, values=values, scale="raw", samples=pd.DataFrame()), truth


def nulls(folder, tables=100):
    for name in "teddy", "ccle", "camp_liver":
        data = cohort(folder, name)
        noise = (Auto()(shuffled(data.take(np.arange(40)), seed)) for seed in range(int(tables)))
        any_edge = [fitted(one, AtlasGuided()).selection.keep.any() for one in noise]
        yield f"{name} shuffled {np.mean(any_edge)}"
        for kept, n in (0, 40), (0.3, 40), (0.7, 40), (0.3, 200):
            rates = []
            for seed in range(int(tables) // 2):
                study, truth = contradicting(data, seed, kept, n)
                found = [
                    scored(Auto()(study), method, truth) for method in (Direct(), AtlasGuided())
                ]
                rates.append(
                    [
                        [(f["edges"] - f["replicated"]) / max(f["edges"], 1), f["edges"], f["aupr"]]
                        for f in found
                    ]
                )
            yield f"{name} kept {kept} n {n} {np.mean(rates, axis=0).round(3).tolist()}"


def speed(folder):
    """The least seconds of five runs on 1,000 features, with an empty atlas and the public one."""
    data = cohort(folder, "mayo_acpa_plasma").take(np.arange(100))
    data = data.select(data.names[:1000])
    for name, method in ("no atlas", "direct"), ("default", "direct"), ("atlas", "atlas"):
        left_out = [member.name for member in atlas_at(None).members] * (name == "no atlas")
        run = partial(nia.infer_network, replace(data, atlas_without=tuple(left_out)), method)
        yield name, len(data.names), round(min(timeit.repeat(run, number=1, repeat=5)), 2)


if __name__ == "__main__":
    with threadpool_limits(1):
        for text in globals()[sys.argv[1]](*sys.argv[2:]):
            print(text, flush=True)
