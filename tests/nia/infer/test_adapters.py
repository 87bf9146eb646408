import os
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import EmpiricalCovariance, GraphicalLasso, MinCovDet

import nia
from nia.core.errors import InputError, NotApplicable
from nia.infer import Command, Estimator, PartialCorrelation, infer
from nia.infer.adapters.output import read_output

NAMES = ["2-HG", "NA", "a b", "c,d"]
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)).cumsum(axis=1), columns=NAMES)


def program(code, *words, **options):
    return Command(["{python}", "-IS", "{code}", "{input}", "{output}", *words], code, **options)


def read(tmp_path, text, directed=False):
    (tmp_path / "out").write_text(text)
    return read_output(tmp_path / "out", ["2-HG", "NA", "a b"], directed)


def test_a_precision_matrix_gives_partial_correlations_in_any_units():
    found = infer(TABLE * [1e-14, 1, 1e9, 3], Estimator(EmpiricalCovariance()))
    np.testing.assert_allclose(found.weight, infer(TABLE, PartialCorrelation()).weight)
    assert found.details["peak_memory_mb"] > 10


def test_an_estimator_takes_parameters_and_a_seed():
    assert not infer(TABLE, Estimator(GraphicalLasso(), alpha=0.99)).score.any()
    first, again = (infer(TABLE, Estimator(MinCovDet()), 3).score for _ in range(2))
    np.testing.assert_array_equal(first, again)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Estimator(GraphicalLasso), "must be an object"),
        (lambda: Estimator(GraphicalLasso(), alpah=1), "Did you mean 'alpha'"),
        (lambda: Estimator(GraphicalLasso(), "location_"), "covariance_, precision_"),
        (lambda: Estimator(GraphicalLasso(alpha=-1)), "GraphicalLasso failed with"),
        (lambda: Command(["x", "{input}"]), "has {input} and {output}"),
        (lambda: program("print('one'); raise SystemExit(3)"), r"code 3. Its last lines:\s+one"),
        (lambda: program("import os; os.kill(os.getpid(), 11)"), "killed: Segmentation"),
        (lambda: program("input()"), "EOFError"),
        (lambda: program(""), "wrote nothing"),
    ],
)
def test_a_fault_names_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        infer(TABLE, make())


@pytest.mark.parametrize(
    "text",
    [
        ",2-HG,NA,a b\n2-HG,1,-0.5,0\nNA,-0.5,1,0.2\na b,0,0.2,1\n",
        "a b,2-HG,NA\nnan,0,0.2\n0,inf,-0.5\n0.2,-0.5,\n",
        '"X2.HG" "NA" "a.b"\n"X2.HG" 1 -0.5 0\n"NA" NA 1 0.2\n"a.b" NA NA 1\n',
        '"","2-HG","NA","a b"\n"1",1,-0.5,0\n"2",-0.5,1,0.2\n"3",0,0.2,1\n',
        "source,target,score\nNA,2-HG,-0.5\nNA,a b,0.2\na b,NA,0.1\n",
        '"","pcor","node1","node2","qval"\n"1",-0.5,"2-HG","NA",0.3\n"2",0.2,"a b","NA",0.9\n',
        "a,b,n,cor\nNA,2-HG,60,-0.5\nNA,a b,60,0.2\n",
        "2-HG\tNA\t-0.5\na b\tNA\t0.2\n",
    ],
)
def test_output_is_read_as_programs_write_it(tmp_path, text):
    fit = read(tmp_path, text)
    assert fit.matrix.tolist() == [[0, -0.5, 0], [-0.5, 0, 0.2], [0, 0.2, 0]]
    assert fit.p_values is None


def test_directions_and_p_values_are_kept(tmp_path):
    fit = read(tmp_path, "to,from,weight,p.value\n2-HG,NA,3,0.01\n", directed=True)
    assert fit.directed[1, 0] == 3 and fit.directed.sum() == 3
    assert fit.p_values[0].tolist() == [1, 0.01, 1]
    assert not read(tmp_path, "source,target,score\n").matrix.any()


@pytest.mark.parametrize(
    "text",
    [
        "from,to,score\nNA,2-HG,0.5\nNA,a b,0\n",
        "from; to; score;\nNA; 2-HG; 0,5;\n;;;\n",
        '"";"2-HG";"NA";"a b"\n"2-HG";1;0,5;0\n"NA";0,5;1;0\n"a b";0;0;1\n',
    ],
)
def test_padding_and_decimal_commas_change_nothing(tmp_path, text):
    assert read(tmp_path, text).matrix.tolist() == [[0, 0.5, 0], [0.5, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2-HG,NA,a b\n1,0,0\n", "1 x 3 for 3 features"),
        ("source,target\nNA,2-HG\nNA,x\n", "no feature has: x"),
        ("from,to,score\n1,2,0.5\n", "no two columns"),
        ("score\n1\n", "one column"),
        ("edges\nNA 2-HG 1\n", "longer than its header"),
        ("1,0,0\n0,1,0\n0,0,1\n", "without a header"),
        ("source,target,p\nNA,2-HG,7\n", "outside 0 to 1"),
    ],
)
def test_a_wrong_shape_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


ECHO = """
import csv, sys
names = next(csv.reader(open(sys.argv[1])))
assert sys.argv[3:] == ["$HOME; {other}", "k=2", "--sizes=1,2", "--quick=true"], sys.argv
block = bytearray(b"x") * 50_000_000
csv.writer(open(sys.argv[2], "w")).writerows([["a", "b", "score", "p"], [*names[:-3:-1], 1, 1e-9]])
"""


def test_options_reach_a_program_as_text_and_its_edges_come_back():
    method = program(ECHO, "$HOME; {other}", "k={k}", k=2, sizes=[1, 2], quick=True, directed=True)
    result = nia.infer_network(TABLE, method, preprocess="none", prior="none")
    assert result.edges[["source", "target"]].to_numpy().tolist() == [["c,d", "a b"]]
    assert 50 < result.metrics["peak_memory_mb"] < 100  # its own, and not this process's


def test_a_program_that_hangs_is_ended_with_its_children(tmp_path):
    code = "import os, sys, time\nif os.fork() == 0: open(sys.argv[3], 'w').write(str(os.getpid()))"
    method = program(f"{code}\ntime.sleep(99)", str(tmp_path / "pid"), timeout=1)
    with pytest.raises(InputError, match="stopped after 1 s"):
        infer(TABLE, method)
    status = f"/proc/{(tmp_path / 'pid').read_text()}/status"
    for _ in range(100):
        if is_gone := "sleeping" not in os.popen(f"cat {status} 2>&1").read():
            break
        time.sleep(0.05)
    assert is_gone


def test_a_missing_program_says_how_to_install_it():
    for method in (
        Command(["no_such_program", "{input}", "{output}"], install="get it"),
        Command(
            [sys.executable, "-ISc", "import os; os._exit(127)", "{input}", "{output}"],
            install="get it",
        ),
    ):
        with pytest.raises(NotApplicable, match="To install it: get it"):
            infer(TABLE, method)
