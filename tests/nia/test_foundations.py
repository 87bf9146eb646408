import ast
import errno
import re
import runpy
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from nia.core.arrays import pair_ends, pair_index, to_matrix, to_pairs
from nia.core.jit import kernel
from nia.core.parallel import budget, parallel_map
from nia.core.spreadsheet import protect, restore
from nia.data.graphml import write_graphml

ROOT = Path(__file__).parents[2]


def test_the_library_knows_nothing_of_the_runner():
    script = (
        "import importlib, pkgutil, sys, nia\n"
        "for m in pkgutil.walk_packages(nia.__path__, 'nia.'):\n"
        "    importlib.import_module(m.name)\n"
        "print(sorted({'runner', 'hydra', 'omegaconf', 'mlflow', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_each_package_imports_only_from_those_before_it():
    order = "core stats knowledge data prior simulate preprocess infer metrics cutoff study"
    order = [*order.split(), "findings", "compare", "cohorts", "analysis"]
    for path in set(ROOT.glob("nia/**/*.py")) - {ROOT / "nia/__init__.py"}:
        own = order.index(path.relative_to(ROOT).parts[1].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    top, *inner = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(
                        "."
                    )
                    assert top != "tools", path
                    assert top != "nia" or order.index(inner[0]) <= own, f"{path}:{node.lineno}"


def test_no_two_classes_share_a_name():
    source = "".join(
        p.read_text("utf-8") for d in ("nia", "runner") for p in ROOT.glob(f"{d}/**/*.py")
    )
    names = Counter(re.findall(r"^class ([A-Z]\w+)", source, re.M))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("fault", ["damaged index", "damaged code", "full disk"])
def test_a_kernel_runs_whatever_the_state_of_its_cache(tmp_path, monkeypatch, fault):
    (tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    double = runpy.run_path(str(tmp_path / "doubling.py"), run_name=__name__)["double"]
    if fault == "full disk":
        full = OSError(errno.ENOSPC, "No space left on device")
        monkeypatch.setattr("numba.core.caching.os.replace", Mock(side_effect=full))
    else:
        kernel(double)(1)
        (cached,) = tmp_path.rglob("*.nbi" if fault == "damaged index" else "*.nbc")
        whole = cached.read_bytes()
        cached.write_bytes(whole[:200] + bytes(600) + whole[800:])
    assert kernel(double)(2) == 4
    again = kernel(double)
    assert again(3) == 6
    assert bool(again.stats.cache_hits) == (fault != "full disk")  # a damaged one is mended


def test_pair_vectors_follow_scipy():
    pairs = np.arange(21)
    matrix = to_matrix(pairs)
    assert (matrix == squareform(pairs)).all()
    assert (to_pairs(matrix) == pairs).all()
    i, j = pair_ends(pairs, 7)
    assert (matrix[i, j] == pairs).all()
    assert (pair_index(j, i, 7) == pairs).all()


def test_nested_loops_share_one_budget_and_one_bar():
    threads, reported = set(), []

    def outer(i):
        return sum(parallel_map(lambda j: threads.add(threading.get_ident()) or j, range(i), "in"))

    with budget(2, lambda *progress: reported.append(progress)):
        assert list(parallel_map(outer, range(5), "out")) == [0, 0, 1, 3, 6]
    assert len(threads) <= 2
    assert reported == [("out", done, 5) for done in range(6)]


def test_an_error_stops_the_inner_loops_of_other_threads():
    begun, steps = threading.Event(), []

    def step(i):
        begun.set()
        steps.append(i)
        time.sleep(0.01)

    def outer(i):
        return begun.wait() / 0 if i == 0 else list(parallel_map(step, range(3000)))

    with budget(2), pytest.raises(ZeroDivisionError):
        list(parallel_map(outer, range(2)))
    assert 0 < len(steps) < 3000


@settings(derandomize=True, database=None)
@given(st.text("'=+-@1.a\t", max_size=4))
def test_formulas_become_text_and_come_back(text):
    assert not protect(text).startswith(("=", "@", "\t", "-a", "+a"))
    assert restore(protect(text)) == text


def test_graphml_reads_back_with_exact_names_and_types(tmp_path):
    names = ['<a href="x">', "β & =1+1", "007"]
    nodes = pd.DataFrame({"node": names, "module": [1, 1, 0], "name": ["x", None, "<y>"]})
    known = pd.array([True, None], dtype="boolean")
    edges = pd.DataFrame({"source": names[:2], "target": names[1:], "score": [0.5, 1e-30]})
    write_graphml(tmp_path / "g.graphml", nodes, edges.assign(in_prior=known), simulated=True)
    graph = nx.read_graphml(tmp_path / "g.graphml")
    assert list(graph) == names
    assert graph.graph["simulated"] is True
    assert graph.nodes["007"] == {"module": 0, "name": "007", "name_annotation": "<y>"}
    assert [data for *_, data in graph.edges(data=True)] == [
        {"score": 0.5, "in_prior": True},
        {"score": 1e-30},
    ]


def test_graphml_has_no_negative_weight(tmp_path):
    edges = pd.DataFrame({"source": ["a"], "target": ["b"], "weight": [-0.5]})
    write_graphml(tmp_path / "g.graphml", pd.DataFrame({"node": ["a", "b"]}), edges, False)
    edge = nx.read_graphml(tmp_path / "g.graphml").edges["a", "b"]
    assert edge == {"weight": 0.5, "signed_weight": -0.5, "sign": "negative"}
    assert edges["weight"][0] == -0.5
