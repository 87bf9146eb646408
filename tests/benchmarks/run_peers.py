"""nia's drift correction beside QC-RSC, QC-LOESS and SERRF, on pools that no method has seen.

Run: python tests/benchmarks/run_peers.py score|speed --pmp FOLDER --serrf FOLDER --cache FOLDER
--pmp holds pmp's sbc_main.R and sbc_methods.R, and --serrf holds Shiny-SERRF's app.R. `score` takes
--runs, each a folder with values.csv.gz and samples.csv. Figures are medians over features; `kept`
is the share of measured values that a method returns, so compare only rows where it is alike.
`serrf_apart` corrects the held-out pools without the study samples, as SERRF validates itself.
"""

import argparse
import hashlib
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import nia

BASES = {"udn": 2, "wehrens_1": 2, "wehrens_2": np.e, "wehrens_3": np.e}
MATERIALS = ("NIST", "long-term reference", "QC1", "QC2", "QC3")
STANDARDS = r"^(?:ISTD|IS|Internal Standard) |-d8$|deuterated"
KEEP_ALL = {"max_cv": 999, "max_d_ratio": 999, "min_detection": 0, "keep_failed": True}
KEEP_ALL |= {"max_feature_missing": 1, "max_sample_missing": 1, "merge": False}
METHODS = ["raw", "qcrsc", "qcrsc+pqn", "qc_loess", "qc_loess+pqn", "robust_loess"]
METHODS += ["robust_loess+pqn", "serrf", "serrf_apart", "nia"]


def load(folder):
    """Raw amounts and the sample sheet, in run order. Every third pool has the type `held`."""
    values, sheet = (pd.read_csv(folder / f, index_col=0) for f in ("values.csv.gz", "samples.csv"))
    values = BASES[folder.name] ** values if folder.name in BASES else values.where(values > 0)
    if "order" not in sheet:
        sheet = sheet.assign(order=np.arange(len(sheet)) + 1, batch=sheet["plate"])
    if not sheet["order"].is_unique:  # it starts again in each batch
        sheet["order"] += pd.factorize(sheet["batch"])[0] * sheet["order"].max()
    sheet = sheet.sort_values("order").rename(columns={"genotype": "subject"})
    sheet["type"] = sheet["type"].mask(sheet["type"].str.contains("replicate"), "sample")
    values, pool = values.loc[sheet.index], sheet["type"] == "QC"
    study = sheet["type"] == "sample" if "sample" in set(sheet["type"]) else ~pool
    keep = (values[pool].notna().mean() >= 0.7) & (values[study].notna().mean() >= 0.5)
    sheet.loc[sheet.index[pool][1::3], "type"] = "held"
    return values.loc[:, keep], sheet


def peer(method, values, sheet, args, fresh=False):
    """A peer's corrected table, cached by its input, and its seconds if it was run."""
    text = sheet[["type", "batch", "order"]].join(values).to_csv(index=False)
    given = args.cache / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.csv"
    out, seconds = given.with_suffix(f".{method}.csv"), np.nan
    if fresh or not out.exists():
        args.cache.mkdir(parents=True, exist_ok=True)
        given.write_text(text)
        call = [args.rscript, Path(__file__).with_suffix(".R"), method, given, out]
        seconds = float(subprocess.check_output([*call, args.pmp, args.serrf]).split()[-1])
    return pd.DataFrame(pd.read_csv(out).to_numpy(float), values.index, values.columns), seconds


def corrected(method, values, sheet, args, as_samples=("held",)):
    table = values
    if method == "nia":
        told = sheet[["type", "batch", "order"]].replace(dict.fromkeys(as_samples, "sample"))
        data = nia.preprocess.Auto(**KEEP_ALL)(nia.read(values, metadata=told, scale="raw"))
        table = 2 ** data.quality.cleaned.reindex_like(values)
    elif method != "raw":
        table = peer(method.removesuffix("+pqn"), values, sheet, args)[0]
    table = table.where(values.notna() & np.isfinite(table) & (table > 0))
    if method.endswith("+pqn"):
        table = table.div((table / table[sheet["type"] == "QC"].mean()).median(axis=1), axis=0)
    return table.loc[:, ~table.columns.str.contains(STANDARDS)]


def trimmed(column):
    """Without the outliers of R's boxplot.stats, whose hinges are not quite the quartiles."""
    x = column.dropna().sort_values()
    low, high = x.head(half := (len(x) + 1) // 2).median(), x.tail(half).median()
    return column.where(column.between(low - 1.5 * (high - low), high + 1.5 * (high - low)))


def score(method, values, sheet, args):
    table, kind = corrected(method, values, sheet, args), sheet["type"]
    held, study = table[kind == "held"], np.log(table[kind == "sample"])
    scored, tidy = kind.isin(["held", "sample"]), held.apply(trimmed)
    kept = table[scored].count().sum() / values.loc[scored, table.columns].count().sum()
    row = {"kept": kept, "cv": held.std() / held.mean()}
    row |= {"cv_trimmed": tidy.std() / tidy.mean(), "d_ratio": np.log(held).std() / study.std()}
    if "subject" in sheet:
        groups = study.groupby(sheet["subject"])
        within = ((groups.var() * (df := (groups.count() - 1).clip(0))).sum() / df.sum()) ** 0.5
        row |= {"replicate_sd": within, "replicate_ratio": within / study.std()}
    if materials := [name for name in MATERIALS if name in set(kind)]:
        table = corrected(method, values, sheet, args, ("held", *materials))
        row |= {m: table[kind == m].std() / table[kind == m].mean() for m in materials}
    return {name: pd.Series(figures).dropna().median() for name, figures in row.items()}


def speed(args):
    rng, (n, p) = np.random.default_rng(0), args.size
    order = np.arange(n)
    batch, pool = order * 4 // n, order % 10 == 0
    drift = rng.normal(0, 0.3, (4, p))[batch] * (1 + np.sin(order * 20 / n))[:, None]
    logs = rng.normal(12, 2, p) + drift + rng.normal(0, np.where(pool, 0.1, 0.5), (p, n)).T
    values = pd.DataFrame(np.exp(logs)).add_prefix("f").add_prefix("s", axis=0)
    sheet = {"type": np.where(pool, "QC", "sample"), "batch": batch + 1, "order": order + 1}
    sheet, some = pd.DataFrame(sheet, values.index), min(250, p)
    seconds = peer("qcrsc", values.iloc[:, :some], sheet, args, fresh=True)[1] * p / some
    data, start = nia.read(values, metadata=sheet, scale="raw"), time.perf_counter()
    nia.preprocess.Auto()(data)
    print(f"nia {time.perf_counter() - start:.1f} s; QC-RSC {seconds:.1f} s, from {some} features")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["score", "speed"])
    for flag in "--pmp", "--serrf", "--cache":
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--runs", type=Path, nargs="+", default=[])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--size", type=int, nargs=2, default=(1300, 5000))
    args = parser.parse_args()
    with threadpool_limits(1):
        if args.mode == "speed":
            speed(args)
        for folder in args.runs:
            values, sheet = load(folder)
            rows = pd.DataFrame({m: score(m, values, sheet, args) for m in args.methods}).T
            print(f"\n{folder.name} {values.shape}\n{rows.round(3).to_string()}", flush=True)
