"""Reports from small made-up result folders, checked against what was drawn."""

import json
import re
import subprocess
import sys
from html import unescape
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.colors import to_hex, to_rgb
from scipy import stats
from scipy.spatial.distance import pdist

from nia.core.errors import InputError
from nia.core.notes import Note
from runner.report import check_report, write_report
from runner.report.canvas import Canvas
from runner.report.contrasts import with_directions
from runner.report.layout import layout
from runner.report.palette import Palette
from runner.report.tiles import tiled
from runner.report.wording import DisplayNames
from runner.results.record import PRIVATE, Record, write_table

CONF = Path(__file__).parents[2] / "conf"
AWKWARD = ["</script><script>alert(1)</script>", "=1+1", "$x$", "_x", "β-alanine", "NA", "007"]
LINE = {"kind": "line", "table": "repetitions", "x": "n_samples", "y": "aupr", "colour": "nia"}


def shipped(name):
    return yaml.safe_load((CONF / "report" / f"{name}.yaml").read_text(encoding="utf-8"))["figures"]


def run(folder, figures, metrics=None, tables=None, **fields):
    record = Record(folder, "made up", "done", config={"report": {"figures": figures}}, **fields)
    for name, table in (tables or {}).items():
        record.text_columns[name] = write_table(folder / f"{name}.csv", pd.DataFrame(table))
    folder.mkdir(exist_ok=True)
    (folder / "metrics.json").write_text(json.dumps(metrics or {}))
    record.add_files(["metrics.json"])
    record.save()
    return record


def sweep(folder, figures, **options):
    """Each job's AUPR is its number in the sweep, plus 0, 0.1 and 0.5 in its repetitions."""
    jobs = pd.MultiIndex.from_product(options.values(), names=list(options)).to_frame(index=False)
    for number, labels in enumerate(jobs.to_dict("records")):
        n = labels.get("task.n_samples", 20)
        rows = {"repetition": range(3), "n_samples": n, "aupr": number + np.array([0, 0.1, 0.5])}
        metrics = {"n_samples": n, "aupr": number + 0.2}
        run(folder / str(number), {}, metrics, {"repetitions": rows}, labels=labels)
    swept = [name for name, values in options.items() if len(values) > 1]
    return run(folder, figures, swept=swept, job_folders=list(map(str, jobs.index)))


def page(record):
    html = (record.folder / "report.html").read_text(encoding="utf-8")
    visible = re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", visible)).split())


def embedded(record, figure):
    """The data that a figure's script gets."""
    html = (record.folder / "report.html").read_text(encoding="utf-8")
    return json.loads(re.search(rf'id="{figure}".*?/json">(.*?)</script>', html, re.S)[1])


@pytest.fixture
def drawn(monkeypatch):
    """Writes a report, and gives the matplotlib figure of each drawing."""
    figures, finish = [], Canvas.finish
    monkeypatch.setattr(Canvas, "finish", lambda c: figures.append(c.figure) or finish(c))

    def write(record):
        write_report(record)
        assert "left out" not in page(record)
        return figures

    return write


def title(axes):
    return axes.get_title(loc="left")


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"table": "edges"}, "needs a kind"),
        (LINE | {"kind": "lines"}, "Did you mean 'line'"),
        (LINE | {"color": "nia"}, "Did you mean 'colour'"),
        (LINE | {"spread": "wide"}, "f.spread"),
        (LINE | {"y": []}, "f.y"),
        (LINE | {"marks": [{"label": "chance"}]}, "needs x, y or both"),
        (LINE | {"where": {"q": {"under": 1}}}, "Unknown key 'under'"),
        (LINE | {"colours": {"a": "bleu"}}, "Did you mean 'blue'"),
        ({"kind": "scatter", "table": "t", "y": "b"}, "f.x"),
        ({"kind": "statement", "text": "{p:.3q}"}, "no number format"),
        ("line", "figures.f"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_place(figure, message):
    with pytest.raises(InputError, match=message):
        check_report({"figures": {"f": figure}})


def test_a_figures_name_cannot_leave_the_folder():
    with pytest.raises(InputError, match="file name"):
        check_report({"figures": {"../f": LINE}})


def test_checking_and_brief_reports_do_not_load_matplotlib(tmp_path):
    figures = shipped("benchmark") | {"t": {"kind": "table", "table": "repetitions"}}
    record = run(tmp_path, figures, {"aupr": 0.25}, {"repetitions": {"aupr": [0.125]}})
    script = (
        "import sys, pathlib, runner.report as r, runner.results.record as s;"
        "record = s.Record.load(pathlib.Path(sys.argv[1]));"
        "r.check_report(record.config['report']);"
        "print(r.write_report(record, brief=True), 'matplotlib' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert printed.strip() == "['report.html'] False"
    assert "0.125" in page(record) and "0.250" in page(record)


@pytest.mark.parametrize(
    ("spread", "band"),
    [
        ("sd", 0.2 + np.array([-1, 1]) * np.std([0, 0.1, 0.5], ddof=1)),
        ("ci", stats.ttest_1samp([0, 0.1, 0.5], 0).confidence_interval()),
        ("interval", np.quantile([0, 0.1, 0.5], [0.025, 0.975])),
    ],
)
def test_a_line_is_the_mean_with_its_spread(tmp_path, drawn, spread, band):
    figure = LINE | {"spread": spread, "marks": [{"y": 0.5, "label": "chance"}]}
    record = sweep(tmp_path, {"f": figure}, nia=["a", "b"], **{"task.n_samples": [50, 20]})
    [axes] = drawn(record)[0].axes
    first, second, chance = axes.lines
    assert first.get_xydata() == pytest.approx(np.array([[20, 1.2], [50, 0.2]]))
    assert second.get_xydata() == pytest.approx(np.array([[20, 3.2], [50, 2.2]]))
    assert list(chance.get_ydata()) == [0.5, 0.5]
    outline = axes.collections[0].get_paths()[0].vertices
    assert np.unique(outline[outline[:, 0] == 50, 1]) == pytest.approx(np.array(band))


def test_what_else_a_sweep_varies_is_split_and_never_averaged(tmp_path, drawn):
    options = {"dataset": ["x", "y"], "nia": ["a", "b"], "task.n_samples": [20, 50]}
    figures = {"split": LINE, "pooled": LINE | {"across": "dataset"}}
    split, pooled = drawn(sweep(tmp_path, figures, **options))
    assert {title(axes): axes.lines[0].get_ydata()[0] for axes in split.axes} == pytest.approx(
        {"x": 0.2, "y": 4.2}
    )
    assert [axes.lines[0].get_ydata()[0] for axes in pooled.axes] == pytest.approx([2.2])


def test_an_option_that_follows_another_is_no_facet_and_mixed_data_say_so(tmp_path, drawn):
    record = sweep(tmp_path, {"f": LINE | {"colour": None}}, dataset=["x", "y"], nia=["a", "b"])
    record.swept.insert(1, "simulator")
    for job in record.jobs:
        job.simulated = job.labels["dataset"] == "x"
        job.labels["simulator"] = "gaussian" if job.simulated else "none"
    assert [title(axes) for axes in drawn(record)[0].axes] == ["a", "b"]
    assert "Includes simulated data" in page(record)


def test_the_pool_size_is_not_mistaken_for_the_subset_size(tmp_path, drawn):
    options = {"nia": ["a"], "simulator.n_samples": [100, 500], "task.n_samples": [20, 50]}
    [figure] = drawn(sweep(tmp_path, {"f": LINE}, **options))
    assert legend(figure) == ["simulator.n_samples", "100", "500"]


def test_one_sample_size_gives_intervals_or_a_line_along_the_swept_number(tmp_path, drawn):
    drawn(sweep(tmp_path / "a", {"f": LINE}, nia=["a", "b"]))
    intervals, along = drawn(sweep(tmp_path / "b", {"f": LINE}, nia=["a"], noise=[0.1, 0.3]))
    assert [label.get_text() for label in intervals.axes[0].get_yticklabels()] == ["a", "b"]
    assert [line.get_xdata()[0] for line in intervals.axes[0].lines] == pytest.approx([0.2, 1.2])
    assert along.axes[0].lines[0].get_xydata() == pytest.approx(np.array([[0.1, 0.2], [0.3, 1.2]]))


def test_twenty_nias_look_different_and_the_same_in_each_figure(tmp_path, drawn):
    options = {"nia": [f"m{i}" for i in range(20)], "task.n_samples": [20, 50]}
    figures = {"all": LINE, "some": LINE | {"where": {"nia": ["m7", "m15"]}}}
    every, some = (
        [(line.get_color(), line.get_marker()) for line in figure.axes[0].lines]
        for figure in drawn(sweep(tmp_path, figures, **options))
    )
    assert len(set(every)) == 20
    assert some == [every[7], every[15]]


def test_a_sweep_is_ranked_within_each_setting_and_lists_what_did_not_finish(tmp_path):
    figures = {name: shipped("benchmark")[name] for name in ["winner", "leaderboard"]}
    options = {"dataset": ["x", "y"], "nia": ["a", "b", "c"], "task.n_samples": [20, 50]}
    record = sweep(tmp_path, figures, **options)
    for number, state in [(5, "skipped"), (7, "failed"), (9, "failed"), (11, "failed")]:
        job = Record.load(tmp_path / str(number))
        job.state, job.reason = state, f"Reason {number}."
        job.save()
    assert write_report(record) == ["report.html", "ranking.csv"]
    ranking = pd.read_csv(tmp_path / "ranking.csv").groupby(["dataset", "n_samples"])
    assert ranking["nia"].sum().to_dict() == {("x", 20): "cba", ("x", 50): "ba", ("y", 20): "cba"}
    assert list(ranking.get_group(("x", 20))["difference"]) == pytest.approx([0, -2, -4])
    text = page(record)
    assert "x With 50 samples, b has the highest mean AUPR, 3.20." in text
    assert "y With 20 samples, c has the highest mean AUPR, 10.20." in text
    assert "dataset=x, nia=c, task.n_samples=50 skipped Reason 5." in text
    assert "3 of 12 jobs failed" in text


def test_statements_and_tables_choose_their_rows_and_keep_their_order(tmp_path):
    rows = {
        "name": list("abcd"),
        "q": [0.2, 0.01, 0.05, 0.001],
    }
    rows["known"] = pd.array([True, False, True, None], dtype="boolean")
    table = {"kind": "table", "table": "t", "show": ["name", "absent"]}
    figures = {
        "last": table | {"where": {"known": True}, "order": 1},
        "yes": {"kind": "statement", "where": {"p": {"max": 0.05}}, "text": "Differ, {p:.0%}."},
        "no": {"kind": "statement", "where": {"p": {"above": 0.05}}, "text": "Alike."},
        "best": table | {"where": {"q": {"below": 0.1}}, "sort": "-q", "top": 2},
        "removed": None,
    }
    record = run(tmp_path, figures, {"p": 0.05}, {"t": rows})
    write_report(record)
    assert re.search("Differ, 5%. Best Name c b The first 2 of 3 .* Last Name a c", page(record))
    assert "Alike" not in page(record) and "left out" not in page(record)


def test_a_statement_across_an_option_takes_the_first_of_its_jobs(tmp_path):
    worst = {"kind": "statement", "sort": "-aupr", "across": "dataset", "text": "Up to {aupr}."}
    record = sweep(tmp_path, {"f": worst}, dataset=["x", "y"], nia=["a", "b"])
    write_report(record)
    assert re.findall(r"\w, \w Up to [\d.]+", page(record)) == [
        "y, b Up to 3.20.",
        "y, a Up to 2.20.",
    ]


def test_a_figure_without_its_data_is_left_out_with_the_reason(tmp_path):
    figures = {
        "no_table": LINE | {"table": "repetition"},
        "no_column": LINE | {"y": "aupc"},
        "no_rows": LINE | {"where": {"nia": "b"}},
        "words": LINE | {"y": "nia"},
        "quiet": LINE | {"y": "aupc", "optional": True},
    }
    tables = {"repetitions": {"n_samples": [5], "aupr": [0.1]}}
    record = run(tmp_path, figures, tables=tables, labels={"nia": "a"})
    assert write_report(record) == ["report.html"]
    text = page(record)
    assert "no_table : there is no table 'repetition', only metrics, repetitions" in text
    assert "no_column : its table has no column 'aupc'" in text
    assert "no_rows : 'repetitions' has no rows that meet" in text
    assert "words : the column 'nia' does not hold numbers" in text
    assert "quiet" not in text


def test_heatmap_histogram_and_scatter_show_the_tables_values(tmp_path, drawn):
    rows = {"x": [2, 1, 2, 1, 1], "y": [10, 10, 30, 30, 30], "z": [1, 2, 3, 4, np.inf]}
    common = {"table": "t", "x": "x", "y": "y"}
    figures = {
        "heat": common | {"kind": "heatmap", "colour": "z", "where": {"z": {"max": 9}}},
        "binned": common | {"kind": "histogram"},
        "raw": {"kind": "histogram", "table": "t", "x": "z", "bins": 2},
        "points": common | {"kind": "scatter", "y": "z", "diagonal": True, "each": "y"},
    }
    heat, binned, raw, first, second = drawn(run(tmp_path, figures, tables={"t": rows}))
    assert heat.axes[0].collections[0].get_array().tolist() == [[2, 1], [4, 3]]
    assert list(binned.axes[0].patches[0].get_data().values) == [70, 40]
    assert list(raw.axes[0].patches[0].get_data().values) == [2, 2]
    assert first.axes[0].collections[0].get_offsets().tolist() == [[2, 1], [1, 2]]
    assert second.axes[0].collections[0].get_offsets().tolist() == [[2, 3], [1, 4]]
    assert (tmp_path / "figures/points_2.png").read_bytes().startswith(b"\x89PNG")


def test_a_heatmap_of_many_columns_slants_their_names(tmp_path, drawn):
    rows = {"x": [f"S{number}" for number in range(10000, 10300)], "y": "module", "z": range(300)}
    figures = {"heat": {"kind": "heatmap", "table": "t", "x": "x", "y": "y", "colour": "z"}}
    labels = drawn(run(tmp_path, figures, tables={"t": rows}))[0].axes[0].get_xticklabels()
    assert len(labels) == 30 and {label.get_rotation() for label in labels} == {40}


def test_marks_follow_their_series_and_can_be_spans_or_curves(tmp_path, drawn):
    curves = {"x": [1, 2, 3] * 2, "y": [5, 1, 3] * 2, "method": list("aaabbb")}
    cuts = {"at": [1.5, 2.5, 9], "method": list("abb"), "label": ["cut", "cut", "other"]}
    wanted = {"table": "cuts", "x": "at", "where": {"label": {"without": "other"}}}
    figure = {"kind": "line", "table": "t", "x": "x", "y": "y", "colour": "method"}
    figure["marks"] = [wanted | {"label": "{label}"}, wanted | {"span": True}, {"x": "x", "y": "y"}]
    [axes] = drawn(run(tmp_path, {"f": figure}, tables={"t": curves, "cuts": cuts}))[0].axes
    a, b, cut_a, cut_b, curve = axes.lines
    assert (cut_a.get_xdata()[0], cut_a.get_color()) == (1.5, a.get_color())
    assert (cut_b.get_xdata()[0], cut_b.get_color()) == (2.5, b.get_color())
    assert curve.get_xydata().tolist() == [[1, 5], [2, 1], [3, 3]]
    assert [span.get_x() for span in axes.patches] == [1.5, 2.5]


def test_the_background_fixes_the_layout_and_errors_go_from_red_to_blue(tmp_path, drawn):
    tables = {
        "known": {"source": list("abc"), "target": list("bcd")},
        "edges": {"source": list("aab"), "target": list("cdd"), "state": ["young", "aged", "aged"]},
        "nodes": {"node": list("abcd"), "error": [-1, 0, 0, 1]},
    }
    figure = {"kind": "network", "table": "edges", "background": "known", "facet": "state"}
    figure |= {"nodes": "nodes", "node_colour": "error"}
    young, aged, _ = drawn(run(tmp_path, {"f": figure}, tables=tables))[0].axes
    assert [len(axes.collections[1].get_segments()) for axes in (young, aged)] == [1, 2]
    nodes = young.collections[-1]
    assert np.array_equal(nodes.get_offsets(), aged.collections[-1].get_offsets())
    red, _, blue = nodes.get_facecolors()[:, :3].T
    assert red[0] > blue[0] and red[3] < blue[3]


def test_a_layout_ignores_edge_order_and_keeps_nodes_apart():
    rng = np.random.default_rng(0)
    edges = [(f"n{rng.integers(i)}", f"n{i}") for i in range(1, 60) if i % 9]
    places = layout(edges)
    assert places.equals(layout([edge[::-1] for edge in edges[::-1]]))
    lengths = [np.linalg.norm(places.loc[a] - places.loc[b]) for a, b in edges]
    assert pdist(places).min() > 0.3 * np.median(lengths)
    assert np.mean(lengths) < 0.4 * pdist(places).mean()


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    edges = {"source": AWKWARD[:-1], "target": AWKWARD[1:], "score": np.linspace(1, 0.5, 6)}
    edges["explanation"] = "<i>known</i> reaction"
    nodes = {"node": AWKWARD, "n_edges": 2, "module": 1, "pagerank": 0.1, "class": AWKWARD}
    figures = shipped("infer")
    figures["bars"] = {"kind": "bar", "table": "nodes", "x": "module", "y": "pagerank"}
    figures["bars"]["colour"] = "class"
    note = Note("Dropped <b>", tuple(AWKWARD), ("patient-17",), True, "Logged.", ("Doe 2020",))
    tables = {"edges": edges, "nodes": nodes}
    folder = tmp_path_factory.mktemp("awkward")
    record = run(folder, figures, tables=tables, notes=[note], simulated=True)
    write_report(record)
    return record


def test_names_stay_text_and_simulated_data_is_labelled(awkward):
    html = (awkward.folder / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in html and "<b>" not in html and "patient-17" not in html
    assert not re.search(r'(src|href)="(?!data:)', html)
    for expected in [*AWKWARD, "Simulated data", "Dropped <b>", "Logged.", "Doe 2020"]:
        assert expected in page(awkward)
    for name in ["network", "bars"]:
        texts = set(ElementTree.parse(awkward.folder / f"figures/{name}.svg").getroot().itertext())
        assert texts >= {*AWKWARD, "Simulated data"}
    assert set(embedded(awkward, "explorer")["nodes"]["name"]) == set(AWKWARD)


def test_the_same_results_give_the_same_files(awkward):
    def contents():
        return {name: (awkward.folder / name).read_bytes() for name in write_report(awkward)}

    assert contents() == contents()


def test_too_many_panels_are_capped_even_in_an_optional_figure(tmp_path, drawn):
    figure = LINE | {"facet": "dataset", "max_panels": 2, "optional": True}
    record = sweep(tmp_path, {"f": figure}, dataset=list("xyz"), nia=["a"])
    assert [title(axes) for axes in drawn(record)[0].axes] == ["x", "y"]
    assert "first 2 of 3 facets" in page(record)


def test_a_huge_network_is_capped_and_says_so(tmp_path):
    edges = {"source": [f"n{i}" for i in range(50)], "target": "hub"}
    figures = {
        kind: {"kind": kind, "table": "edges", "max_edges": 5} for kind in ["explorer", "network"]
    }
    record = run(tmp_path, figures, tables={"edges": edges})
    write_report(record)
    assert "first 5 edges are drawn" in page(record) and "first 5 edges of a panel" in page(record)
    assert ">n5<" not in (tmp_path / "figures/network.svg").read_text(encoding="utf-8")


def test_only_the_best_of_very_many_edges_are_used(tmp_path):
    edges = {"score": -np.arange(100_001)}
    figure = {"kind": "table", "table": "edges", "sort": "score", "top": 1}
    record = run(tmp_path, {"worst": figure}, {"n_edges": 100_001}, {"edges": edges})
    write_report(record)
    assert re.search("Score -99,999 .* Taken from the best 100,000 edges.", page(record))


def test_a_sweep_without_a_finished_job_still_has_a_report(tmp_path):
    record = sweep(tmp_path, shipped("benchmark"), nia=["a", "b"])
    for job in record.jobs:
        job.state, job.reason = "failed", "Out of luck."
    assert write_report(record) == ["report.html"]
    assert "nia=b failed Out of luck." in page(record) and "left out" not in page(record)


@pytest.mark.parametrize(
    ("command", "figures"),
    [
        (
            "task=infer cutoff=prior cutoff.bootstraps=3",
            "network overlap_by_cutoff overlap_by_edges scores",
        ),
        ("task=infer cutoff=fixed cutoff.value=2", "scores"),
        (
            "-m task=benchmark nia=pearson,genenet task.n_samples=20,40 task.repetitions=2",
            "accuracy centrality edges pagerank_error ranking speed",
        ),
    ],
)
@pytest.mark.slow
def test_the_shipped_figures_fit_what_the_tasks_write(nia, tmp_path, command, figures):
    folder = "hydra.sweep.dir=out" if command.startswith("-m") else "hydra.run.dir=out"
    nia(*command.split(), "dataset=igg_simulated", "simulator.n_samples=60", folder)
    assert sorted(path.stem for path in tmp_path.glob("out/figures/*.svg")) == figures.split()
    assert "Figures left out" not in page(Record.load(tmp_path / "out"))


def modular(folder, n_modules, size, **fields):
    """A ring for each module, with a negative first edge and one edge to the next module."""
    names = [f"a long name of a metabolite {i}" for i in range(n_modules * size)]
    modules = np.arange(len(names)) // size + 1
    ends = [(i, i - i % size + (i + 1) % size) for i in range(len(names))]
    ends += [(i, i + size) for i in range(0, len(names) - size, size)]
    edges = pd.DataFrame([(names[a], names[b]) for a, b in ends], columns=["source", "target"])
    edges["score"] = np.linspace(0.9, 0.1, len(edges))
    edges["weight"] = edges["score"].where(edges.index > 0, -0.9)
    nodes = {"node": names, "n_edges": 2, "module": modules}
    nodes["module_label"] = [f"Metabolism of kind {module}" for module in modules]
    figures = {"network": shipped("infer")["network"]}
    return run(folder, figures, tables={"edges": edges, "nodes": nodes}, **fields)


@pytest.mark.parametrize(("n_modules", "size"), [(4, 5), (25, 40)])
@pytest.mark.slow
def test_modules_are_apart_and_named_and_no_text_overlaps(tmp_path, drawn, n_modules, size):
    [figure] = drawn(modular(tmp_path, n_modules, size))
    [axes] = figure.axes
    texts = [text for text in axes.texts if text.get_text()]
    titles = [" ".join(text.get_text().split()) for text in texts[:n_modules]]
    assert titles == [f"{k} Metabolism of kind {k}" for k in range(1, n_modules + 1)]
    assert len(texts) >= n_modules + 20
    for boxes in (texts, axes.patches):
        extents = [box.get_window_extent() for box in boxes]
        assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    dots = axes.collections[3]
    places = axes.transData.transform(dots.get_offsets())
    colours = [
        {tuple(shade) for shade in dots.get_facecolors()[tile.contains_points(places)]}
        for tile in axes.patches
    ]
    assert [tile.contains_points(places).sum() for tile in axes.patches] == [size] * n_modules
    assert all(len(own) == 1 for own in colours) and len(set.union(*colours)) == n_modules
    dashed = [dashes is not None for _, dashes in axes.collections[1].get_linestyles()]
    assert sum(dashed) == 1 and legend(figure) == ["Association", "positive", "negative"]


def test_sorted_nodes_are_named_in_their_order(tmp_path, drawn):
    tables = {"edges": {"source": list("abc"), "target": "hub"}}
    tables["nodes"] = {"node": ["hub", *"abc"], "p": [0.9, 0.5, 0.01, 0.2]}
    figure = {"kind": "network", "table": "edges", "n_labels": 2}
    figure["nodes"] = {"table": "nodes", "sort": "p"}
    [axes] = drawn(run(tmp_path, {"f": figure}, tables=tables))[0].axes
    assert [text.get_text() for text in axes.texts if text.get_text()] == ["b", "c"]


def test_dots_never_share_a_colour_however_many_values_there_are():
    cells = pd.Series([f"class {i}" for i in range(50)] + ["class 49", None])
    palette = Palette(cells, smooth=True)
    legend = [*map(palette.colour, palette.levels), *palette.remainder.values()]
    assert len(set(legend)) == len(legend) and set(palette.of(cells)) == set(legend)
    assert "class 49" in palette.levels and list(palette.remainder) == ["unknown", "others"]


def test_a_group_keeps_its_colour_and_a_volcano_shows_each_comparison(tmp_path, drawn):
    nodes = {"node": list("abc"), "fc": [2, -1, 0.1], "p": [0, 1e-3, 0.5], "q": [0, 0.01, 0.5]}
    nodes |= {"fc_z": [0, 0, 3], "p_z": [1, 1, 1e-4], "q_z": [1, 1, 0.01]}
    tables = {"groups": {"group": list("xyz"), "n": 9}, "nodes": nodes}
    bars = {"kind": "bar", "table": "groups", "x": "group", "y": "n", "colour": "group"}
    figures = {
        "bars": bars | {"where": {"group": ["y", "z"]}},
        "volcano": {"kind": "volcano", "table": "nodes", "x": "fc", "y": "p"},
    }
    bars, volcano = drawn(run(tmp_path, figures, tables=tables))
    y, z = (to_hex(bar.get_facecolor()) for bar in bars.axes[0].patches)
    assert [title(axes) for axes in volcano.axes] == ["y against x", "z against x"]
    first, second = (axes.collections[0] for axes in volcano.axes)
    assert first.get_offsets().data == pytest.approx(
        np.array([[2, 300], [-1, 3], [0.1, np.log10(2)]])
    )
    up, down, quiet = map(to_hex, first.get_facecolors())
    assert (up, to_hex(second.get_facecolors()[0])) == (y, z) and len({y, z, down, quiet}) == 4


def test_a_group_keeps_its_colour_on_the_samples_page(tmp_path, drawn):
    samples = {"sample": ["007", "s2", "s3"], "group": list("aab"), "missing": [0.1, 0, 0.2]}
    samples |= {"pc1": [0, 1, 2], "pc2": [1, 0, 1], "outlier": [True, False, False]}
    write_table(tmp_path / PRIVATE / "samples.csv", pd.DataFrame(samples))
    public = {"leak": {"kind": "table", "table": "samples", "optional": True}}
    record = run(tmp_path, shipped("samples") | public)
    pca, missing = (figure.axes[0] for figure in drawn(record))
    a, _, b = map(to_hex, pca.collections[0].get_facecolors())
    assert [to_hex(bar.get_facecolor()) for bar in missing.patches] == [b, a]
    assert [text.get_text() for text in pca.texts] == ["007"] and "007" not in page(record)


def test_the_trait_heatmap_is_centred_and_starred(tmp_path, drawn):
    rows = {"module": [2, 1, 1], "label": ["Bile", "Urea", "Urea"], "trait": ["T2D", "T2D", "BMI"]}
    rows |= {"level": ["yes", "yes", None], "effect": [0.8, 0.4, 0.1], "q": [1e-4, 0.04, 0.3]}
    figures = {"f": shipped("infer")["module_traits"]}
    axes = drawn(run(tmp_path, figures, tables={"module_traits": rows}))[0].axes[0]
    assert [text.get_text() for text in axes.texts] == ["0.10", "0.40*", "", "0.80***"]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["BMI", "T2D: yes"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["1  Urea", "2  Bile"]
    assert axes.collections[0].get_clim() == (-1, 1)


def test_findings_and_checks_lead_and_no_p_value_is_zero(tmp_path):
    tables = {
        "findings": {"finding": ["Glucose <b>rises</b>."]},
        "checks": {"check": ["Enough samples.", "Two outliers."], "passed": [True, False]},
        "tests": {"level_p": [0.0], "count": [0]},
    }
    figures = {
        "t": {"kind": "table", "table": "tests"},
        "s": {"kind": "statement", "text": "At p = {p_value:.3f}."},
    }
    record = run(tmp_path, figures, {"p_value": 2e-5}, tables)
    write_report(record)
    assert "Glucose <b>rises</b>. Checks Failed Two outliers. Passed Enough samples." in page(
        record
    )
    assert "Count < 1e-300 0 At p = 2.00e-05." in page(record)


def test_a_table_holds_the_rows_after_its_top_ones_and_says_where_it_stops(tmp_path):
    tables = {"t": {"n": range(10_001)}}
    record = run(tmp_path, {"f": {"kind": "table", "table": "t", "top": 2}}, tables=tables)
    write_report(record)
    assert "N 0 1 The first 2 of 10,000 rows." in page(record)
    assert "holds the first 10,000 of 10,001 rows" in page(record)
    assert embedded(record, "f")["columns"][0]["values"] == list(range(10_000))


def test_changes_in_level_say_which_groups_they_compare(tmp_path):
    levels = {"level_effect": [2, -1], "level_p": [1e-3, 0.5], "level_q": [0.01, 0.5]}
    levels |= {"level_effect_z": [0.1, -3], "level_p_z": [0.9, 1e-9], "level_q_z": [0.9, 1e-8]}
    tables = {"groups": {"group": list("xyz")}, "overall_levels": {"as_measured": [False]}}
    tables |= {
        "nodes": {"node": list("ab")} | levels,
        "module_changes": {"module": [1, 2]} | levels,
    }
    figures = {name: shipped("compare")[name] for name in ["changed_features", "module_levels"]}
    figures["own"] = {"kind": "table", "table": "nodes", "show": ["level_q", "level_q_z"]}
    record = run(tmp_path, figures, tables=tables)
    write_report(record)
    text = page(record)
    assert "q b z vs x lower -3 1.00e-08 a y vs x higher 2 0.0100 Those" in text
    assert "2 z vs x lower -3 1.00e-08 1 y vs x higher 2 0.0100 2 y vs x -1 0.500" in text
    assert "Level q, y vs x Level q, z vs x" in text
    assert text.count("relative to each sample's overall level.") == 2


@pytest.mark.parametrize("limit", [None, 1])
def test_red_is_higher(limit):
    palette = Palette(pd.Series([-1, 0, 1], name="effect"), smooth=True, limit=limit)
    (red, _, blue), (low_red, _, low_blue) = to_rgb(palette.colour(1)), to_rgb(palette.colour(-1))
    assert red > blue and low_red < low_blue


def test_a_tiles_title_breaks_between_words_only():
    label = "Lysolipid, around 2-arachidonoylglycerophosphocholine"
    nodes = pd.DataFrame({"module": 1, "module_label": label}, list("ab"))
    _, [tile] = tiled([("a", "b")], nodes, "module", (125, 100), DisplayNames())
    assert tile.title == ["1  Lysolipid, around", "2-arachidonoy…holine"]


def test_arrows_point_at_their_targets_and_opposite_ones_lie_apart(tmp_path, drawn):
    edges = {"source": list("abbc"), "target": list("bacd")}
    edges["directed"] = pd.array([True, True, True, None], dtype="boolean")
    figures = {"f": {"kind": "network", "table": "edges"}}
    [axes] = drawn(run(tmp_path, figures, tables={"edges": edges}))[0].axes
    _, bc, ba, ab = axes.collections[1].get_segments()
    heads = axes.collections[4]
    places = layout(zip("abc", "bcd", strict=True))
    assert np.allclose(heads.get_offsets(), places.loc[list("cab")])
    tip, *base = heads.get_paths()[0].vertices[:3]
    way, along = tip - np.mean(base, axis=0), bc[1] - bc[0]
    assert way / np.linalg.norm(way) == pytest.approx(along / np.linalg.norm(along))
    assert np.linalg.norm(ab[8] - ba[8]) > 0.2 * np.linalg.norm(ab[-1] - ab[0])


def test_a_feature_is_coloured_by_its_clearest_change_in_any_group():
    groups = pd.DataFrame({"group": ["control", "early", "late"]})
    nodes = pd.DataFrame(
        [[1, 0.01, 1, 0.5], [1, 0.5, 1, 0.01], [1, 0.04, -1, 0.001], [1, 0.5, np.nan, np.nan]],
        columns=["level_effect", "level_q", "level_effect_late", "level_q_late"],
    )
    found = with_directions(nodes, groups)["higher_in"]
    assert list(found) == ["early", "late", "control", "neither"]
