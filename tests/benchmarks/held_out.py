"""Do held-out samples rank NIAs as the true network does? python held_out.py [FIRST_SEED]"""

import sys

import numpy as np
import pandas as pd

import nia
from nia.analysis.choices import method_named
from nia.analysis.holding_out import Judge
from nia.core.parallel import budget
from nia.cutoff import TopK
from nia.metrics import pairwise
from nia.metrics.held_out import best_pairs
from nia.simulate import arachidonic_acid, graph_blueprint, random_network, time_course
from nia.simulate.gaussian import gaussian
from nia.study import Study

NIAS = ["direct", "genenet", "glasso", "clr_pearson", "pearson", "aracne", "mrnet", "mi"]
KINDS = {
    "tree": lambda n, seed: gaussian(graph_blueprint(60, "tree", seed=seed), n, seed=seed),
    "random graph": lambda n, seed: gaussian(
        graph_blueprint(60, "random", seed=seed), n, seed=seed
    ),
    "hubs": lambda n, seed: gaussian(graph_blueprint(60, "hubs", seed=seed), n, seed=seed),
    "random kinetic": lambda n, seed: time_course(random_network(40, seed=seed), n, seed=seed),
    "arachidonic acid": lambda n, seed: time_course(arachidonic_acid(), n, seed=seed),
}


def scores(data, name, splits=3):
    study = Study(data, method_named(name), TopK(), reference=data.network, metrics=[pairwise])
    judge, pool, rng, rows = Judge.of(study), study.samples, np.random.default_rng(0), []
    for split in range(splits):
        half, rest = np.split(np.random.default_rng(split).permutation(pool.n), 2)
        first, second = (study.run(pool.take(part)) for part in (half, rest))
        a, b = (best_pairs(one.association.score, pool.p, rng) for one in (first, second))
        judged = judge.split(half).run().metrics
        rows.append(
            {
                "truth": first.metrics["aupr"],
                "associations": judged.get("aupr", np.nan),
                "likelihood": judged["held_out_likelihood"],
                "reproducibility": (a & b).sum() / pool.p,
            }
        )
    return pd.DataFrame(rows).mean()


first = int(sys.argv[1]) if sys.argv[1:] else 1000
rows = {}
with budget(1):
    for kind, draw in KINDS.items():
        for n in 100, 400:
            for seed in range(first, first + 4):
                data = nia.preprocess.drop_constant(draw(n, seed))
                table = pd.DataFrame({name: scores(data, name) for name in NIAS}).T
                truth = table.pop("truth")
                lost = 1 - truth[table.fillna(0).idxmax()].to_numpy() / truth.max()
                rows[kind, n, seed] = pd.concat(
                    {"rank correlation": table.corrwith(truth, method="spearman")}
                    | {"AUPR lost by its winner": pd.Series(lost, table.columns)}
                )
table = pd.DataFrame(rows).T
print(table.groupby(level=[0, 1], sort=False).mean().round(2).to_string(), table.mean().round(3))
