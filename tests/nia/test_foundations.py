import subprocess
import sys
import threading
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from nia.core.arrays import pair_ends, pair_index, to_matrix, to_pairs
from nia.core.parallel import budget, parallel_map
from nia.core.spreadsheet import protect, restore
from nia.data.graphml import write_graphml


def test_the_library_knows_nothing_of_the_runner():
    script = (
        "import importlib, pkgutil, sys, nia\n"
        "for m in pkgutil.walk_packages(nia.__path__, 'nia.'):\n"
        "    m.name.endswith('.train') or importlib.import_module(m.name)\n"  # that needs JAX
        "print(sorted({'runner', 'hydra', 'omegaconf', 'mlflow', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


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
