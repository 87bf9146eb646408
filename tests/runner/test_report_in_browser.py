"""Made-up reports in Chromium, checked against their result files."""

import os
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from nia.core.spreadsheet import restore
from runner.report import write_report
from runner.report.wording import cell
from runner.results.record import PRIVATE, write_table
from tests.runner.test_report import AWKWARD, run, shipped, sweep

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="alert(1)"> &amp; "b"'
NAMES = ["alanine", "phenylalanine", MARKUP, *AWKWARD, *(f"m{i}" for i in range(20))]
ENDS = ["source", "target"]
SVG = "{http://www.w3.org/2000/svg}"


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("NIA_REQUIRE_BROWSER") else pytest.skip)(f"needs {name}")
    return path


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """Any error, dialog or use of the network fails the test."""
    tab, events = browser.new_page(), []
    tab.set_default_timeout(10_000)
    for event in ["pageerror", "dialog"]:
        tab.on(event, lambda happened: events.append(happened))
    tab.on("console", lambda m: "ERR_FILE_NOT_FOUND" in m.text or events.append(m.text))
    tab.on("request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or events.append(r))
    yield tab
    tab.close()
    assert events == []


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Three modules, a feature without edges, and a second table of edges with arrows."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("study")
    pairs = combinations(range(30), 2)
    pairs = [(i, j) for i, j in pairs if rng.random() < (0.5 if i // 10 == j // 10 else 0.03)]
    edges = pd.DataFrame(np.array(NAMES)[rng.permutation(pairs)], columns=ENDS)
    edges["score"] = np.linspace(0.9, 0.1, len(edges))
    edges["weight"] = edges["score"] * rng.choice([1, 1, -1], len(edges))
    edges = edges.assign(q=0.1 ** rng.uniform(2, 30, len(edges)), explanation="<i>known</i>")
    edges = edges.assign(n_samples=7, caution=None, in_prior=edges["score"] > 0.5)
    nodes = pd.DataFrame({"node": [*NAMES, "lonely"], "module": [*np.arange(30) // 10 + 1, 0]})
    nodes["n_edges"] = nodes["node"].map(edges[ENDS].stack().value_counts())
    nodes["hmdb"] = [f"HMDB{i:07}" for i in range(1, 32)]
    nodes["pathway"] = ["Urea; TCA"] * 4 + ["TCA"] * 6 + ["Urea"] * 2 + [None] * 19
    lagged = {"source": ["alanine", "m0", "m0", "m2"], "target": ["m0", "alanine", "m1", "m0"]}
    lagged["directed"] = [True, True, True, False]
    wide = {f"column_{i}": [f"longwordinacell{i}" if i % 2 else -1.23e-100 * i] for i in range(18)}
    figures = {name: shipped("infer")[name] for name in ["network", "explorer", "best_edges"]}
    figures |= shipped("samples") | {
        "lagged": {"kind": "explorer", "table": "lagged_edges", "order": 20},
        "capped": {"kind": "explorer", "table": "edges", "max_edges": 5, "order": 21},
        "arrows": {"kind": "table", "table": "lagged_edges"},
        "features": {"kind": "table", "table": "nodes", "top": 40},
        "wide": {"kind": "table", "table": "wide"},
    }
    samples = {"sample": ["s1", "s2"], "pc1": [0, 1], "pc2": [1, 0], "outlier": [True, False]}
    write_table(folder / PRIVATE / "samples.csv", pd.DataFrame(samples))
    tables = {"edges": edges, "nodes": nodes, "lagged_edges": lagged, "wide": wide}
    tables["checks"] = {"check": ["Enough samples."], "passed": [True]}
    record = run(folder, figures, tables=tables, simulated=True)
    write_report(record)
    return record


def visit(tab, record):
    tab.goto((record.folder / "report.html").as_uri())
    assert tab.locator("#left-out").all_inner_texts() == []


def saved(section, button):
    with section.page.expect_download() as download:
        section.get_by_role("button", name=button, exact=True).click()
    return download.value.path()


def read(path):
    rows = pd.read_csv(path, keep_default_na=False, dtype=dict.fromkeys([*ENDS, "node"], str))
    return rows.assign(**{name: rows[name].map(restore) for name in ENDS if name in rows})


class Explorer:
    def __init__(self, tab, name="explorer"):
        self.root = tab.locator(f"#{name}")
        self.search = self.root.get_by_label("Search features").fill

    def cy(self, expression):
        script = f"({{_cyreg: {{cy}}}}) => {expression}"
        return self.root.locator(".canvas").evaluate(script)

    def text(self, part):
        return self.root.locator(f"[data-part={part}]").inner_text()

    def click(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def slide(self, rank):
        self.root.get_by_label("Score threshold").fill(str(rank))

    def neighbours(self):
        return self.root.locator(".neighbour").all_inner_texts()

    def assert_shows(self, edges):
        """In the drawing, the counts and the CSV."""
        lit = self.cy("cy.edges(':visible').not('.faded').map(e => e.data('name'))")
        assert sorted(lit) == sorted(edges["source"] + " – " + edges["target"])
        counts = self.text("counts")
        said = re.search(r"and (\d+) edge" if "Chosen" in counts else r"(\d+) of", counts)[1]
        assert int(said) == len(edges)
        exported = read(saved(self.root, "CSV"))
        assert list(exported) == [*edges, "data_origin"]
        assert exported[ENDS].to_numpy().tolist() == edges[ENDS].to_numpy().tolist()
        if len(edges):
            pd.testing.assert_frame_equal(exported[list(edges)], edges.reset_index(drop=True))


@pytest.fixture
def explorer(tab, study):
    visit(tab, study)
    return Explorer(tab)


@pytest.fixture(scope="module")
def edges(study):
    return read(study.folder / "edges.csv")


def touching(edges, names):
    return edges[edges[ENDS].isin(names).any(axis=1)]


def within(edges, names):
    return edges[edges[ENDS].isin(names).all(axis=1)]


def test_a_chosen_feature_follows_the_cutoff(explorer, edges):
    explorer.assert_shows(edges)
    explorer.search("alanine")  # which is also a part of another name
    sizes = set()
    for rank in (0, 40, len(edges) - 1, 10):
        explorer.slide(rank)
        own = touching(edges.head(len(edges) - rank), ["alanine"])
        explorer.assert_shows(own)
        others = own["target"].where(own["source"] == "alanine", own["source"])
        assert explorer.neighbours() == list(
            others + np.where(own["weight"] < 0, " (negative)", "")
        )
        sizes.add(len(own))
    assert len(sizes) > 2 and "phenylalanine" in explorer.text("details")


def test_a_neighbourhood_follows_the_cutoff(explorer, edges):
    explorer.search("m3")
    for steps, button in enumerate(["Neighbourhood", "Two steps"], 1):
        explorer.click(button)
        for rank in (45, 0):
            explorer.slide(rank)
            strong, near = edges.head(len(edges) - rank), {"m3"}
            for _ in range(steps):
                near |= set(touching(strong, near)[ENDS].stack())
            explorer.assert_shows(within(strong, near))
            assert set(explorer.cy("cy.nodes(':visible').map(n => n.data('name'))")) == near
    explorer.click("Show all")
    explorer.assert_shows(edges)


def test_a_module_is_zoomed_to_follows_the_cutoff_and_is_let_go(explorer, edges):
    explorer.slide(30)
    whole = explorer.cy("cy.extent()")
    explorer.click("2")
    assert explorer.cy("cy.extent().w") < whole["w"]
    explorer.assert_shows(within(edges[:-30], NAMES[10:20]))
    explorer.slide(0)
    explorer.assert_shows(within(edges, NAMES[10:20]))
    explorer.click("2")
    explorer.assert_shows(edges)
    assert explorer.cy("cy.extent()") == pytest.approx(whole)
    corner = explorer.cy("cy.$('#t2').renderedBoundingBox({includeLabels: false})")
    explorer.root.locator(".canvas").click(position={"x": corner["x1"] + 5, "y": corner["y1"] + 5})
    explorer.assert_shows(within(edges, NAMES[20:]))


def test_features_are_found_by_id_by_part_of_a_name_and_without_edges(explorer, edges):
    for typed, name in [("hmdb00002", "phenylalanine"), ("$X", "$x$"), (MARKUP, MARKUP)]:
        explorer.search(typed)
        assert explorer.text("details").startswith(name)
        explorer.assert_shows(touching(edges, [name]))
    explorer.search("alan")
    explorer.assert_shows(touching(edges, ["alanine", "phenylalanine", "β-alanine"]))
    explorer.click("β-alanine")
    explorer.assert_shows(touching(edges, ["β-alanine"]))
    explorer.root.locator(".neighbour").first.click()
    explorer.assert_shows(touching(edges, ["β-alanine"]).head(1))
    assert "<i>known</i>" in explorer.text("details")
    explorer.search("lonely")
    assert "It has no edges." in explorer.text("details")
    explorer.assert_shows(edges.head(0))


def test_colours_are_of_single_pathways_and_pictures_hold_the_legend(explorer, edges):
    explorer.root.get_by_label("Colour features by").select_option("Pathway")
    assert explorer.text("legend").split()[:5] == ["Pathway", "TCA", "Urea", "unknown", "Sign"]
    explorer.click("Urea")
    explorer.assert_shows(within(edges, NAMES[:4] + NAMES[10:12]))
    assert len(set(explorer.cy("cy.nodes('.lit').map(n => n.data('colour'))"))) == 1
    texts = set(ElementTree.parse(saved(explorer.root, "SVG")).getroot().itertext())
    assert texts >= {"Urea", AWKWARD[0][:18] + "…" + AWKWARD[0][-9:], "Simulated data"}
    assert saved(explorer.root, "PNG").read_bytes().startswith(b"\x89PNG")


def test_resizing_keeps_the_view_and_a_phone_can_read_the_modules(tab, explorer):
    explorer.click("3")
    before = explorer.cy("cy.extent()")
    tab.set_viewport_size({"width": 380, "height": 800})
    tab.wait_for_timeout(400)
    small = explorer.cy("cy.extent()")
    assert small["x1"] + small["x2"] == pytest.approx(before["x1"] + before["x2"])
    assert small["w"] == pytest.approx(before["w"], rel=0.05)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 380
    assert tab.locator("#network img").evaluate("image => image.width / image.naturalWidth") > 0.7


def test_a_cap_shows_in_the_bar(tab, explorer, edges):
    capped = Explorer(tab, "capped")
    assert f"5 of 5 edges, the first of {len(edges)}." in capped.text("counts")
    name = next(name for name in NAMES if touching(edges.head(5), [name]).empty)
    capped.search(name)
    assert f"0 of its {len(touching(edges, [name]))} edges shown" in capped.text("details")


def test_arrows_and_the_explorer_that_a_name_leads_to(tab, explorer, edges):
    lagged = Explorer(tab, "lagged")
    tab.locator("#arrows").get_by_role("link", name="m0").first.click()
    assert lagged.neighbours() == ["from alanine", "to alanine", "to m1", "m2"]
    assert abs(lagged.root.bounding_box()["y"]) < 2
    explorer.assert_shows(edges)
    assert lagged.cy("cy.edges().map(e => e.style('target-arrow-shape'))").count("triangle") == 3
    there, back = lagged.cy("cy.edges().map(e => Object.values(e.renderedMidpoint()))")[:2]
    assert np.hypot(*np.subtract(there, back)) > 5
    picture = ElementTree.parse(saved(lagged.root, "SVG"))
    assert len(picture.findall(f".//{SVG}polygon")) == 3
    assert ["Q" in path.get("d") for path in picture.iter(f"{SVG}path")] == [1, 1, 0, 0]
    assert list(read(saved(lagged.root, "CSV"))["directed"]) == [True, True, True, False]

    tab.locator("#features").get_by_role("link", name=MARKUP).click()
    explorer.assert_shows(touching(edges, [MARKUP]))
    assert len(lagged.neighbours()) == 4


def test_a_table_is_searched_and_saved_with_its_names_as_text(tab, study, edges):
    visit(tab, study)
    table = tab.locator("#best_edges")
    assert table.locator("tbody tr").count() == 15
    path = saved(table, "Save as CSV")
    assert read(path)[[*ENDS, "q"]].equals(edges[[*ENDS, "q"]]) and '"\'=1+1"' in path.read_text()
    table.get_by_label("Search this table").fill("onerror &amp;")
    own = touching(edges, [MARKUP])
    assert f"of {len(own)} that match" in table.inner_text() and MARKUP in table.inner_text()
    assert list(read(saved(table, "Save as CSV"))["score"]) == list(own["score"])


def test_ten_thousand_rows_sort_by_value_and_read_as_the_plain_ones_do(tab, tmp_path):
    odd = [np.nan, np.inf, 0, 2e-5, 1.234e-4, -0.5, 3, 99.96, 1234.5, 12.345678, 2.5e12, 1e-120]
    values = np.append(odd, np.random.default_rng(0).normal(size=10_000 - len(odd)))
    rows = pd.DataFrame({"name": [f"f{i}" for i in range(10_000)], "x": values, "q": values})
    record = run(tmp_path, {"f": {"kind": "table", "table": "t"}}, tables={"t": rows})
    write_report(record)
    visit(tab, record)
    for number, column in [(2, "x"), (3, "q")]:
        shown = tab.locator(f"td:nth-child({number})").all_inner_texts()[: len(odd)]
        assert shown == [cell(column, value).replace("inf", "Infinity") for value in odd]
    for column, expected in [
        ("X", rows.sort_values("x")),
        ("X", rows.sort_values("x", ascending=False)),
        ("Name", rows),
    ]:
        tab.locator("th").get_by_text(column, exact=True).click()
        tab.locator(f"tbody tr:first-child :text-is('{expected['name'].iloc[0]}')").wait_for()
        assert list(read(saved(tab.locator("#f"), "Save as CSV"))["name"]) == list(expected["name"])
    assert tab.locator("tbody tr").count() == 15


def test_a_sweep_and_its_jobs_lead_to_each_other(tab, tmp_path):
    record = sweep(tmp_path, {}, nia=["a", "b"])
    record.job_folders[1] = "nia=b #2/seed?"
    (tmp_path / "nia=b #2").mkdir()
    (tmp_path / "1").rename(tmp_path / record.job_folders[1])
    rows = pd.DataFrame({"job": record.job_folders, "nia": ["a", "b"], "state": "done"})
    record.text_columns["summary"] = write_table(tmp_path / "summary.csv", rows)
    record.save()
    for one in [*record.jobs, record]:
        write_report(one)
    visit(tab, record)
    for job in record.jobs:
        tab.get_by_role("link", name=str(job.folder.relative_to(tmp_path)), exact=True).click()
        assert f"nia {job.labels['nia']}" in tab.inner_text("#notes")
        tab.get_by_role("link", name="back to the sweep").click()
        tab.wait_for_url((tmp_path / "report.html").as_uri())


def test_a_copy_links_to_no_file_and_a_sandbox_offers_no_saving(tab, study, tmp_path):
    visit(tab, study)
    tab.get_by_role("link", name="samples.html").click()
    assert "s1" in tab.inner_text("#outliers")

    with tab.expect_event("requestfailed"):
        tab.goto(shutil.copy(study.folder / "report.html", tmp_path / "copy.html").as_uri())
    assert tab.locator("a[href]:not([href^='#'])").count() == 0
    assert saved(tab.locator("#wide"), "Save as CSV").stat().st_size

    tab.goto("about:blank")
    tab.set_content('<iframe sandbox="allow-scripts" width="1200" height="700"></iframe>')
    as_mlflow_does = (
        "(frame, html) => frame.src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"
    )
    tab.locator("iframe").evaluate(as_mlflow_does, (tmp_path / "copy.html").read_text("utf-8"))
    frame = tab.frame_locator("iframe")
    frame.locator("#features").get_by_role("link", name="lonely").click()
    assert "It has no edges." in Explorer(frame).text("details")
    assert frame.locator("a[href]:not([href^='#'])").count() == 0
    assert frame.get_by_role("button", name=re.compile("CSV|PNG|SVG")).count() == 0


def test_without_scripts_the_first_rows_show_and_no_controls(browser, study, edges):
    with browser.new_context(java_script_enabled=False) as context:
        visit(tab := context.new_page(), study)
        assert tab.locator("#best_edges tbody tr").count() == 15
        assert f"The first 15 of {len(edges)} rows" in tab.inner_text("#best_edges")
        assert tab.locator("button:visible, input:visible, a[href]").count() == 0


def test_a4_holds_every_column_and_the_legends_colours(tab, explorer, tmp_path):
    explorer.root.get_by_label("Colour features by").select_option("Pathway")
    colour = explorer.cy("cy.$('#n0').data('colour')")
    tab.pdf(path=tmp_path / "a4.pdf", format="A4")
    text = subprocess.check_output(
        [program("pdftotext"), "-raw", tmp_path / "a4.pdf", "-"], text=True
    )
    letters = "".join(text.split())
    assert all(f"longwordinacell{i}" in letters for i in range(1, 18, 2))
    assert "-1.97e-99" in text and "PathwayTCAUrea" in letters and "Save" not in text
    assert b"samples.html" not in (tmp_path / "a4.pdf").read_bytes()
    assert explorer.root.locator(f".printed rect[fill='{colour}']").count() == 1
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 703, "height": 1000})  # A4 less its margins
    assert tab.evaluate("document.documentElement.scrollWidth") <= 703
