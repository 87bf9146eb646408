"""Whether the sentences that lead a report hold: under shared changes, and with random labels.

Run: python tests/benchmarks/leading_sentences.py [changes] [pathways] [small] [nulls]
The last two need the cohorts in ../shared.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import nia
from nia.core.seeds import stream

SHARED = Path(__file__).resolve().parents[3] / "shared/data"
COHORTS = (
    *("cohorts/terunuma_breast", "cohorts/yachida_stool", "cohorts/miller_iem", "cohorts/ccle"),
    *("atlas/sacurine_urine", "atlas/zhu_crc_serum", "atlas/nci60", "atlas/wang_esrd_stool"),
)
FINDING = re.compile(
    r"(?<!significantly )is associated with|(?<!not )differ as a whole|^Of \d|^Levels shift"
    r"|^Connections changed|^The wiring changed|pairs? changed|likeliest change|overall level is"
)
QUICK = {"prior": "none", "cutoff": "top_k"}


def cohort(rng, share, fold, dilution, n=150, p=60):
    """Simulated levels in modules of six. The first `share` of the features rise in the cases."""
    is_case = np.arange(n) % 2
    logs = 0.2 * rng.normal(size=(n, p // 6)).repeat(6, axis=1) + rng.normal(0, 0.35, (n, p))
    logs += rng.normal(8, 1.5, p) + rng.normal(0, dilution, (n, 1))
    logs[:, : round(share * p)] += np.log(fold) * is_case[:, None]
    table = pd.DataFrame(np.exp(logs)).rename(columns="f{:02}".format)
    return table.assign(state=np.where(is_case, "case", "control"))


def as_trait(table):
    found = nia.infer_network(table, traits=["state"], **QUICK).tables["feature_traits"]
    return found.set_index("node").sort_index()[["effect", "q"]]


def as_groups(table):
    found = nia.compare_groups(table, "state", "pearson", permutations=1, bootstraps=0, **QUICK)
    nodes = found.tables["nodes"].set_index("node").sort_index()
    return nodes[["level_effect", "level_q"]].set_axis(["effect", "q"], axis=1)


def errors(test, share, fold, dilution, count):
    """The mean share of stated changes that are false, and of true ones that are stated."""
    rates = []
    for k in range(count):
        found = test(cohort(stream(1, "shared change", k), share, fold, dilution))
        stated, true = found["q"] <= 0.05, np.arange(len(found)) < round(share * len(found))
        right = (stated & true & (found["effect"] > 0)).sum()
        rates.append((1 - right / stated.sum() if stated.any() else 0, right / true.sum()))
    return np.mean(rates, axis=0)


def changes():
    for share, fold in (0.6, 2), (0.6, 1.4), (0.3, 1.4), (0.1, 1.3):
        for dilution in 0, 0.5:
            found = (errors(test, share, fold, dilution, 30) for test in (as_trait, as_groups))
            cells = (f"{false:.2f} / {power:.2f}" for false, power in found)
            print(f"| {share:.0%} x {fold} | {dilution} |", " | ".join(cells), "|", flush=True)


def pathways(count=200):
    """Each module is a pathway. Fisher's method takes its members for independent."""
    terms = pd.DataFrame({"pathway": [f"way {k // 6}" for k in range(60)]}).rename("f{:02}".format)
    for fold in 1, 1.15:
        rows = []
        for k in range(count):
            table = cohort(stream(1, "pathways", k), 0.1, fold, 0)
            found = nia.infer_network(table, traits=["state"], annotations=terms, **QUICK).tables
            ways, single = found["pathway_changes"].set_index("term"), as_trait(table)
            each = found["feature_traits"].set_index("node")["p"].groupby(terms["pathway"])
            fisher = each.agg(lambda p: stats.combine_pvalues(p).pvalue)
            levels = ((p.drop("way 0") <= 0.05).mean() for p in (ways["p"], fisher))
            rows.append([*levels, ways["q"]["way 0"] <= 0.05, (single["q"][:6] <= 0.05).mean()])
        print(f"x {fold}: level, Fisher's, pathway found, members found", np.mean(rows, axis=0))


def some_of(name, rng, n=120, p=60):
    table = pd.read_csv(SHARED / name / "values.csv.gz", index_col=0)
    table = table.sample(min(n, len(table)), random_state=rng)
    return table.sample(min(p, table.shape[1]), axis=1, random_state=rng).rename(index="s{}".format)


def states_a_finding(result):
    return any(FINDING.search(text) for text in result.findings if not text.startswith("No "))


def random_traits(table, rng):
    n = len(table)
    traits = {
        f"t{k}": rng.normal(size=n) if k % 2 else rng.choice(["a", "b"], n) for k in range(10)
    }
    return nia.infer_network(table.assign(**traits), traits=list(traits))


def random_groups(table, rng):
    state = rng.permutation(np.arange(len(table)) % 2).astype(str)
    return nia.compare_groups(table.assign(state=state), "state", permutations=199, bootstraps=0)


def small(count=15):
    wrong = []
    for name in COHORTS:
        for k in range(count):
            table = some_of(name, rng := stream(1, "small group", name, k))
            state = np.where(rng.permutation(len(table)) < len(table) // 8, "case", "control")
            wrong.append((as_groups(table.assign(state=state))["q"] <= 0.05).any())
    print(f"An eighth against the rest: a false q in {sum(wrong)} of {len(wrong)}", flush=True)


def nulls(count=12):
    for analyse in random_traits, random_groups:
        streams = [(name, stream(1, "null", name, k)) for name in COHORTS for k in range(count)]
        wrong = [states_a_finding(analyse(some_of(name, rng), rng)) for name, rng in streams]
        print(f"{analyse.__name__}: a finding in {sum(wrong)} of {len(wrong)} runs", flush=True)


if __name__ == "__main__":
    for part in changes, pathways, small, nulls:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
