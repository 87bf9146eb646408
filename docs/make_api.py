"""Write reference/api.md from the docstrings: python docs/make_api.py"""

import inspect
import re
from pathlib import Path

import nia

PAGE = Path(__file__).parent / "reference/api.md"
NAMES = [
    *("read", "infer_network", "compare_groups", "benchmark", "plan_study", "check_robustness"),
    *("check_validity", "analyse_pathways", "replicate_network", "score_cohorts"),
    *("infer_dynamics", "clean_run", "build_atlas"),
    *("Result", "Dataset", "Network", "InputError"),
]
SETUP = """\
import numpy as np
import pandas as pd

import nia

# Simulated: each of five features follows the one before.
steps = np.random.default_rng(0).normal(size=(200, 5))
table = pd.DataFrame(steps.cumsum(axis=1), columns=list("abcde"))
"""
HEAD = f"""\
# Python API

<!-- Made from the docstrings by docs/make_api.py. -->

The [Python guide](../guides/python.md) shows these at work. The examples assume:

```python
{SETUP}```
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
    target = getattr(nia, name)
    text, *sections = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(target))
    yield f"## nia.{name}"
    if inspect.isfunction(target):
        yield f"```text\n{call(f'nia.{name}', target)}\n```"
    yield text
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            yield from members(target)
            yield f"```pycon\n{body}\n```"
        else:
            items = re.findall(r"^(\S.*)\n((?: .*\n?)+)", body, re.M)
            yield "\n".join(f"- `{key}`: {' '.join(words.split())}" for key, words in items)


def members(kind):
    public = {n: m for n, m in vars(kind).items() if not n.startswith("_") and n != "options"}
    lines = [
        f"- `{name}{'' if inspect.isdatadescriptor(m) or hasattr(m, 'attrname') else '()'}`: "
        + " ".join(m.__doc__.split())
        for name, m in public.items()
        if hasattr(m, "__get__") and m.__doc__
    ]
    return ["\n".join(lines)] if lines else []


def objects(package, title, base, page):
    kinds = vars(getattr(nia, package)).values()
    kinds = [k for k in kinds if inspect.isclass(k) and issubclass(k, base) and k is not base]
    yield f"## {title}\n\nIn `nia.{package}`; [{page}]({page}) explains each."
    rows = [
        f"| {f'`{name}`' if (name := vars(k).get('name')) else ''} | `{call(k.__name__, k)}` |"
        for k in sorted(kinds, key=lambda kind: kind.__name__.lower())
    ]
    yield "\n".join(["| Name | Object |", "|---|---|", *rows])


def page():
    parts = [part for name in NAMES for part in entry(name)]
    parts += [part for package, about in PACKAGES.items() for part in objects(package, *about)]
    return "\n\n".join([HEAD.strip(), *parts]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
