"""The functions, their agreement with the command, and what the manual says of them."""

import ast
import doctest
import inspect
import json
import pickle
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

import nia as library
from nia.analysis.choices import cutoff_named
from nia.core.messages import Message, option
from runner.config import catalogue
from runner.config.build import Builder
from runner.config.compose import compose
from runner.results.record import Record, write_table

ROOT = Path(__file__).parents[1]
API = runpy.run_path(str(ROOT / "docs/make_api.py"))


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    """Simulated intensities of six chains of five, with gaps, in my.csv; the edges in known.csv."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(80, 6, 5)).cumsum(axis=2).reshape(80, 30)
    names = [f"{chain}{step}" for chain in "ZYXCBA" for step in range(5)]
    table = pd.DataFrame(np.exp(8 + 0.3 * logs).round(2), columns=names)
    labels = {
        "sample": [f"S{i}" for i in range(80)],
        "diagnosis": ["control", "case"] * 40,
        "age": rng.integers(20, 80, 80),
        "dose": [1, 1, 2, 2] * 20,
    }
    table = pd.DataFrame(labels).join(table.mask(rng.random(table.shape) < 0.01))
    table.to_csv(tmp_path / "my.csv", index=False)
    pairs = [(name, f"{name[0]}{int(name[1]) + 1}") for name in names if name[1] < "4"]
    pd.DataFrame(pairs, columns=["source", "target"]).to_csv(tmp_path / "known.csv", index=False)
    (tmp_path / "sets.gmt").write_text("first\t\t" + "\t".join(names[:20]))
    monkeypatch.chdir(tmp_path)
    return table


PRIOR = "prior=file prior.path=known.csv"
SAME = [
    ("", "infer_network", {}),
    ("nia=consensus seed=3", "infer_network", {"method": "consensus", "seed": 3}),
    (
        "preprocess=basic preprocess.covariates=[dose] nia=clr_mi cutoff=top_k",
        "infer_network",
        {"preprocess": "basic", "covariates": ["dose"], "method": "clr_mi", "cutoff": "top_k"},
    ),
    ("task=compare task.group=dose", "compare_groups", {"group": "dose"}),
    (
        "task=benchmark task.n_samples=30 reference=file reference.path=known.csv",
        "benchmark",
        {"n_samples": 30, "reference": "known.csv"},
    ),
    ("task=plan", "plan_study", {}),
    (f"task=robustness {PRIOR}", "check_robustness", {"prior": "known.csv"}),
    (
        f"task=pathways task.path=sets.gmt task.min_size=5 {PRIOR}",
        "analyse_pathways",
        {"path": "sets.gmt", "min_size": 5, "prior": "known.csv"},
    ),
]


@pytest.mark.parametrize(("arguments", "function", "options"), SAME)
@pytest.mark.slow
def test_a_function_gives_the_commands_result(nia, cohort, tmp_path, arguments, function, options):
    nia(
        "dataset=table", "dataset.path=my.csv", "report=none", "hydra.run.dir=o", *arguments.split()
    )
    result, record = getattr(library, function)("my.csv", **options), Record.load(tmp_path / "o")
    assert list(result.tables) == list(record.text_columns)
    for name, table in result.tables.items():
        write_table(tmp_path / "table.csv", table)
        ours, theirs = (
            pd.read_csv(path).drop(columns="inference_seconds", errors="ignore")
            for path in ("table.csv", f"o/{name}.csv")
        )
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    stored = json.loads((tmp_path / "o/metrics.json").read_text())
    assert all(result.metrics[k] == v for k, v in stored.items() if "seconds" not in k)
    assert [note.on_command_line().text for note in result.notes] == [n.text for n in record.notes]


@pytest.mark.parametrize("name", list(catalogue.options()["cutoff"]))
@pytest.mark.slow
def test_a_cutoff_has_the_same_name_and_defaults(name):
    (request,) = compose([f"cutoff={name}"], [], multirun=False)
    assert Builder().build(request.jobs[0].config["cutoff"], "cutoff") == cutoff_named(name)


def test_a_path_a_frame_and_an_array_agree(cohort):
    expected = library.infer_network("my.csv", ignore=["diagnosis"])
    features = cohort.iloc[:, 4:]
    assert list(expected.matrix.columns) == list(expected.matrix.index) == list(features)
    for data in (cohort.drop(columns="diagnosis"), features, features.to_numpy()):
        found = library.infer_network(data)
        np.testing.assert_allclose(found.matrix, expected.matrix, atol=1e-6)
        assert len(found.edges) == len(expected.edges) > 0


def test_the_matrix_is_signed_and_the_graph_is_whole(cohort):
    table = np.log(cohort.iloc[:, 4:].dropna()).assign(Z1=lambda t: -t["Z1"])
    result = library.infer_network(table, "pearson", preprocess="none")
    np.testing.assert_allclose(result.matrix + np.eye(30), table.corr(), atol=1e-12)
    graph = result.to_networkx()
    assert set(graph) == set(table)
    assert graph.number_of_edges() == len(result.edges)
    assert graph.edges["Z1", "Z2"]["weight"] == result.matrix.loc["Z1", "Z2"] < 0


def test_a_numeric_group_is_no_feature_of_data_read_before(cohort):
    result = library.compare_groups(library.read("my.csv"), "dose", permutations=40, bootstraps=0)
    assert result.metrics["n_features"] == 30


def test_a_known_network_in_any_form(cohort):
    edges = pd.read_csv("known.csv")
    forms = ["known.csv", edges, nx.from_pandas_edgelist(edges)]
    forms.append(library.Network.from_pairs(edges.to_numpy()))
    scores = {library.infer_network(cohort, reference=form).metrics["aupr"] for form in forms}
    assert len(scores) == 1


def test_a_result_reads_well_and_names_stay_text(cohort):
    result = library.infer_network(cohort.rename(columns={"Z4": "<b>x</b>"}), cutoff="none")
    assert "Read 80 samples" in repr(result)
    assert "edges, 10 of 435 rows" in repr(result)
    result.edges.loc[0, "source"] = "<b>x</b>"
    assert "&lt;b&gt;x" in result._repr_html_()


@pytest.mark.slow
def test_each_reader_gets_its_own_spelling(nia, cohort):
    cohort.assign(Z0=-cohort["Z0"]).to_csv("signed.csv", index=False)
    with pytest.raises(library.InputError, match='scale="log"') as caught:
        library.infer_network("signed.csv", preprocess="metabolomics")
    assert ("dataset.scale", "log") in [(o.key, o.value) for o in caught.value.options]
    printed = nia("dataset=table", "dataset.path=signed.csv", "preprocess=metabolomics", code=2)
    assert "dataset.scale=log" in printed
    assert "`" not in printed
    assert len(library.infer_network("signed.csv", scale="log").nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pearsn"}, "Did you mean 'pearson'"),
        ({"cutoff": "topk"}, "Did you mean 'top_k'"),
        ({"covariate": ["age"]}, "Did you mean 'covariates'"),
        ({"covariates": "age"}, 'covariates=["a", "b"]'),
        ({"scale": "logged"}, "scale: Input should be"),
        ({"preprocess": "none", "batch": "dose"}, 'preprocess="covariates"'),
        ({"method": "mi"}, 'cutoff="top_k"'),
    ],
)
def test_a_mistake_names_its_remedy(cohort, options, message):
    with pytest.raises(library.InputError, match=re.escape(message)):
        library.infer_network(cohort, **options)


def test_no_message_of_the_library_is_spelt_for_one_reader():
    bare = re.compile(r"(?<![\w./])(dataset|preprocess|task|simulator|measurement)[.=][a-z]")
    for path in set((ROOT / "nia").rglob("*.py")) - {ROOT / "nia/core/messages.py"}:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        calls = [node for node in nodes if getattr(getattr(node, "func", 0), "id", 0) == "option"]
        allowed = {node.value for node in nodes if isinstance(node, ast.Expr)}
        allowed |= {part for call in calls for part in ast.walk(call)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in allowed:
                assert not bare.search(str(node.value)), f"{path}:{node.lineno}"


@pytest.mark.parametrize("value", ["a b", "it's", 'say "x"', "", "null", "1", "a,b", "β", "`x`", 2])
def test_an_option_reaches_both_readers_whatever_its_value(value):
    message = Message(f"Use {option('dataset.missing', [value])}, not `dataset.scale=log`.")
    (remedy,) = pickle.loads(pickle.dumps(message)).options
    assert eval(f"dict({remedy.in_python})") == {"missing": [value]}
    (typed,) = shlex.split(remedy.on_command_line)
    assert OverridesParser.create().parse_override(typed).value() == [value]
    assert message.on_command_line.endswith("not `dataset.scale=log`.")


def test_importing_loads_nothing():
    script = "import sys, nia; print(nia.__version__, 'numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [library.__version__, "False"]


@pytest.mark.parametrize("name", library.__all__)
def test_a_public_name_documents_its_parameters_and_has_a_true_example(name):
    target, scope = getattr(library, name), {}
    text = inspect.getdoc(target)
    if inspect.isfunction(target):
        headings = re.findall(r"\w+", " ".join(re.findall(r"^(\S.*)\n    ", text, re.M)))
        assert set(inspect.signature(target).parameters) <= set(headings)
    exec(API["SETUP"], scope)
    example = doctest.DocTestParser().get_doctest(text, scope, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_the_api_reference_is_up_to_date():
    assert set(API["NAMES"]) == set(library.__all__)
    assert API["PAGE"].read_text(encoding="utf-8") == API["page"](), "run docs/make_api.py"


@pytest.mark.parametrize("page", ["README.md", "docs/guides/python.md"])
@pytest.mark.slow
def test_the_python_of_a_page_runs(cohort, capsys, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    exec("\n".join(blocks), {})
    assert "source" in capsys.readouterr().out
