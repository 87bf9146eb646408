"""Write reference/api.md from the docstrings: python docs/make_api.py"""

import inspect
from pathlib import Path

import nia

PAGE = Path(__file__).parent / "reference/api.md"
NAMES = [
    *("read", "infer_network", "compare_groups", "benchmark", "plan_study", "check_robustness"),
    *("check_validity", "analyse_pathways", "replicate_network", "score_cohorts"),
    *("infer_dynamics", "clean_run", "build_atlas"),
    *("Result", "Dataset", "Network", "InputError"),
]
# What the docstrings' examples assume. The tests run it before each of them.
SETUP = """\
import numpy as np
import pandas as pd

import nia

# Simulated: each of five features follows the one before.
steps = np.random.default_rng(0).normal(size=(200, 5))
table = pd.DataFrame(steps.cumsum(axis=1), columns=list("abcde"))
"""
HEAD = """\
# Python API

<!-- Made from the docstrings by docs/make_api.py. -->

The [Python guide](../guides/python.md) shows these at work. `help(nia.infer_network)` and the like
explain every parameter and attribute, with an example. In those examples, `table` is a DataFrame
of 200 simulated samples, in which each of the features a to e follows the one before.
"""
PACKAGES = {
    "infer": ("NIAs", nia.infer.Method, "algorithms.md"),
    "cutoff": ("Cutoffs", nia.cutoff.Cutoff, "cutoffs.md"),
    "preprocess": ("Presets", nia.preprocess.presets.Preset, "preprocessing.md"),
}


def call(name, target):
    """The signature without its annotations."""
    signature = inspect.signature(target)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return name + str(inspect.Signature(bare))


def entry(name):
    """A function's signature or a class's name, and the first paragraph of its docstring."""
    target = getattr(nia, name)
    head = call(f"nia.{name}", target) if inspect.isfunction(target) else f"nia.{name}"
    summary = inspect.getdoc(target).split("\n\n")[0]
    return f"`{head}`\\\n{' '.join(summary.split())}"


def objects(package, title, base, page):
    kinds = vars(getattr(nia, package)).values()
    kinds = [k for k in kinds if inspect.isclass(k) and issubclass(k, base) and k is not base]
    names = ", ".join(f"`{name}`" for name in sorted((k.__name__ for k in kinds), key=str.lower))
    return f"- [{title}]({page}), in `nia.{package}`: {names}."


def page():
    lists = "\n".join(objects(package, *about) for package, about in PACKAGES.items())
    parts = [
        *(HEAD.strip(), "## Functions and classes", *map(entry, NAMES)),
        *("## Objects to pass", "Each takes the options of its config as arguments.", lists),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
