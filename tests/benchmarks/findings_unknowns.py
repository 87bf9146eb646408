"""Hide a fifth of the known annotations at a time, and guess them as those of unknowns.

Run: python tests/benchmarks/findings_unknowns.py DATA, a folder with qmdiab/ and cohorts/.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import nia
from nia.cohorts.qmdiab import load_qmdiab
from nia.findings.terms import terms_of
from nia.findings.unknowns import guesses
from nia.infer import Direct, Samples, infer
from nia.preprocess import Auto
from nia.preprocess.presets import Covariates

FOLDS = 5


def cohorts(folder):
    for fluid in "plasma", "urine", "saliva":
        adjust = Covariates(covariates=("AGE", "GENDER", "BMI"))
        yield f"QMDiab {fluid}", adjust(load_qmdiab(folder / "qmdiab", fluid))
    for fluid in "plasma", "urine":
        files = folder / f"cohorts/humet_{fluid}"
        data = nia.read(files / "values.csv.gz", metadata=files / "samples.csv")
        features = pd.read_csv(files / "features.csv", index_col=0)
        yield f"HuMet {fluid}", Auto()(replace(data, features=features))


def hidden_guesses(samples, association, terms):
    truth = terms.groupby("node")["term"].first()
    r = pd.DataFrame(np.corrcoef(samples.x.T), samples.names, samples.names)
    folds = np.random.default_rng(0).permutation(len(truth)) % FOLDS
    for fold in range(FOLDS):
        hidden, shown = truth.index[folds == fold], truth.index[folds != fold]
        found = guesses(samples, association, terms[terms["node"].isin(shown)], list(hidden))
        nearest = truth[r.loc[hidden, shown].idxmax(axis=1)].to_numpy()
        yield found.assign(right=found["term"] == truth[hidden], baseline=nearest == truth[hidden])


if __name__ == "__main__":
    every = []
    for name, data in cohorts(Path(sys.argv[1])):
        samples = Samples.of(data).seen_by(Direct())
        association, terms, cells = infer(samples, Direct()), terms_of(data, {}), []
        for annotation in "sub_pathway", "super_pathway":
            rows = terms[terms["annotation"] == annotation]
            found = pd.concat(hidden_guesses(samples, association, rows))
            every.append(found.assign(annotation=annotation))
            cells += [f"{found['right'].mean():.0%}", f"{found['baseline'].mean():.0%}"]
        print("|", " | ".join([name, str(len(found)), *cells]), "|")
    found = pd.concat(every, ignore_index=True)
    bands = pd.cut(found["confidence"], [0, 0.25, 0.5, 0.75, 1])
    summary = {"confidence": ["size", "mean"], "right": "mean"}
    print(found.groupby(["annotation", bands]).agg(summary).round(2))
