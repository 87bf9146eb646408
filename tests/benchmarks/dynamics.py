"""The figures of docs/validation/dynamics.md.

python dynamics.py linear | default | kinetic PYTHON_WITH_TIGRAMITE SBML_FOLDER | humet COHORT
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from linear_series import linear_series

import nia
from nia.core.parallel import budget
from nia.metrics.pairwise import direction
from nia.simulate import Measurement, arachidonic_acid, load_sbml, random_network, series
from nia.stats.levels import log_levels

FIRST_SEED = 4000  # the method was tuned on lower ones
DESIGNS = {
    "20 subjects, 15 times, 40 features": {},
    "10 features": {"p": 10},
    "500 features": {"p": 500},
    "noise": {"noise": 0.5},
    "strong noise, 100 subjects": {"noise": 0.9, "subjects": 100},
    "missed visits and gaps": {"missed": 0.15, "gaps": 0.05, "course": 2},
    "all three, 60 subjects": {"noise": 0.5, "missed": 0.15, "gaps": 0.05, "subjects": 60},
    "150 subjects, 4 times": {"subjects": 150, "times": 4},
    "uneven intervals, 60 subjects": {"uneven": True, "subjects": 60},
    "long memory, noise": {"memory": (0.6, 0.85), "lag": 0.2, "noise": 0.5, "subjects": 60},
    "long memory, 100 subjects, 8 times": {
        "memory": (0.7, 0.85),
        "lag": 0.3,
        "subjects": 100,
        "times": 8,
    },
    "responses that vary by 40%": {"course": 4, "gains": 0.4},
    "heavy tails": {"tails": 4},
    "more features than steps": {"subjects": 10, "times": 12, "p": 200},
    "subjects alike, 100 of them": {"levels": 0, "subjects": 100, "times": 6},
    "subjects far apart, 150 of them": {"levels": 3, "subjects": 150, "times": 6, "missed": 0.1},
    "one subject, 200 times": {"subjects": 1, "times": 200},
}
TUNED_ON = ("purine", "ecoli")  # and random networks with seeds below 3


def errors(edges, truth, directed=False):
    ends = zip(edges["source"], edges["target"], strict=True)
    found = {pair if directed else tuple(sorted(pair)) for pair in ends}
    return len(found - truth) / max(len(found), 1), len(found & truth) / max(len(truth), 1)


def linear(tables=20):
    for name, design in DESIGNS.items():
        rows = []
        for seed in range(
            FIRST_SEED, FIRST_SEED + (tables // 5 if design.get("p") == 500 else tables)
        ):
            made = linear_series(seed, **design)
            found = nia.infer_dynamics(made.table, "time", prior="none").tables
            between = made.between if design.get("levels", 1) else set()
            truths = {"lagged_edges": made.lagged, "edges": made.within, "between_edges": between}
            rows += [
                (table, *errors(found[table], truth, table == "lagged_edges"))
                for table, truth in truths.items()
                if table in found
            ]
        means = pd.DataFrame(rows).groupby(0, sort=False).mean()
        print(
            name, *(f"| {fdr:.3f} / {recall:.2f}" for fdr, recall in means.to_numpy()), flush=True
        )


def default(tables=20):
    """The one network of task=infer, with and without the column of times."""
    for name, design in {
        "serial": {},
        "and a course": {"course": 1},
        "and noise": {"noise": 0.7},
    }.items():
        rows = []
        for seed in range(FIRST_SEED, FIRST_SEED + tables):
            made = linear_series(seed, memory=(0.5, 0.85), lags=0, **design)
            for method in "direct", "pearson":
                for ignore in [], ["time"]:
                    edges = nia.infer_network(made.table, method, ignore=ignore, prior="none").edges
                    truth = made.within | made.between
                    if method == "pearson":  # two steps apart is no error of a correlation
                        near = nia.Network.from_pairs(truth).pairs()
                        chains = [{*a} ^ {*b} for a in near for b in near if {*a} & {*b}]
                        truth = truth | {tuple(sorted(ends)) for ends in chains if ends}
                    rows.append((method, bool(ignore), *errors(edges, truth)))
        print(name, pd.DataFrame(rows).groupby([0, 1]).mean().round(3), sep="\n", flush=True)


def kinetic(python, folder):
    models = {
        "aa": arachidonic_acid(),
        **{f"random {k}": random_network(30, seed=k) for k in (100, 101)},
    }
    for path in sorted(Path(folder).glob("*.xml")):
        if (name := path.stem.split("_")[-1]) not in TUNED_ON:
            models[name] = load_sbml(path)
    rows, arrays, labels = {}, {}, {}
    for name, model in models.items():
        for protocol in "fluctuating", "bolus":
            try:
                data = Measurement(noise=0.05)(series(model, 20, 10, protocol=protocol))
            except nia.InputError as error:
                print(name, protocol, error)
                continue
            key, data = f"{name}, {protocol}", data.select(sorted(data.names))
            with budget(1):
                nia.infer.infer(data, nia.infer.Lagged())
                start = time.process_time()
                arrows = nia.infer.infer(data, nia.infer.Lagged()).arrows
                seconds = time.process_time() - start
            labels[key] = data.network.labels(data.names)
            rows[key, "lagged"] = direction(arrows, labels[key]) | {"seconds": seconds}
            x = log_levels(data)[0].reshape(20, 10, -1)
            x = x - x.mean(axis=0)  # the peers get the shared course removed too
            x += 1e-9 * np.random.default_rng(0).standard_normal(x.shape)
            arrays[key] = x / x.std(axis=(0, 1))
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(f"{scratch}/in.npz", **arrays)
        script = Path(__file__).with_name("series_peers.py")
        subprocess.run([python, script, f"{scratch}/in.npz", f"{scratch}/out.npz"], check=True)
        found = np.load(f"{scratch}/out.npz")
        for key, reference in labels.items():
            for peer in "pcmci", "dyngenie3":
                seconds = float(found[f"{key}/{peer}/seconds"])
                rows[key, peer] = direction(found[f"{key}/{peer}"], reference) | {
                    "seconds": seconds
                }
    table = pd.DataFrame(rows).T.drop(columns="aupr_directed_chance").unstack()
    print(
        table.round(2).to_string(), table.groupby(lambda key: key.split(", ")[1]).mean().T.round(3)
    )


def humet(folder, tables=40):
    data = nia.read(f"{folder}/values.csv.gz", metadata=f"{folder}/samples.csv")
    for run in (lambda: nia.infer_network(data), lambda: nia.infer_dynamics(data, "timepoint")) * 2:
        start = time.perf_counter()
        run()
        print(f"{time.perf_counter() - start:.1f} s")
    rng, counts = np.random.default_rng(FIRST_SEED), []
    table = data.values.join(data.samples[["subject", "timepoint"]])
    for _ in range(tables):
        x = data.values.to_numpy().copy()
        for rows in table.groupby("subject").indices.values():
            shifts = rng.integers(len(rows), size=len(data.names))
            places = (np.arange(len(rows))[:, None] + shifts) % len(rows)
            x[rows] = np.take_along_axis(x[rows], places, axis=0)
        shifted = table.assign(**dict(zip(data.names, x.T, strict=True)))
        counts.append(
            nia.infer_dynamics(shifted, "timepoint", prior="none").metrics["n_lagged_edges"]
        )
    print("Lags once each series is shifted at random:", counts)


if __name__ == "__main__":
    globals()[sys.argv[1]](*(int(word) if word.isdigit() else word for word in sys.argv[2:]))
