import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nia.analysis.pathways import Pathways
from nia.analysis.robustness import Robustness
from nia.core.dataset import Dataset
from nia.core.limits import MAX_FEATURES
from nia.core.network import Network
from nia.cutoff import FDR
from nia.cutoff.prior import PriorCutoff
from nia.infer import GeneNet, Pearson
from nia.prior import igg_network
from nia.prior.igg import GLYCOFORMS
from nia.simulate.gaussian import gaussian
from nia.study import Study
from runner.config.catalogue import BUILT_IN

IGG = igg_network()
DATA = gaussian(IGG, n_samples=300)
QUICK = ["cutoff.bootstraps=5", "report=none", "hydra.run.dir=out"]


def test_every_prior_can_be_a_reference():
    priors, references = (
        {path.stem for path in (BUILT_IN / group).glob("*.yaml")}
        for group in ("prior", "reference")
    )
    assert priors - references == {"string_minus_reference"}


def test_own_table_with_own_prior_and_reference(nia):
    DATA.values.to_csv("data.csv")
    pairs = pd.DataFrame(IGG.pairs(), columns=["from", "to"])
    pairs.to_csv("all.csv", index=False)
    pairs[::2].to_csv("half.csv", index=False)
    printed = nia(
        *("dataset=table", "dataset.path=data.csv", "cutoff=prior", "prior=difference"),
        *("prior.network.path=all.csv", "prior.minus.path=half.csv"),
        *("reference=file", "reference.path=half.csv", *QUICK),
    )
    assert "35 shared edges were removed, and 34 remain" in printed
    assert "in-sample" not in printed
    assert json.loads(Path("out/metrics.json").read_text())["recall"] > 0.85
    assert list(pd.read_csv("out/discoveries.csv"))[:3] == ["source", "target", "score"]


def test_own_network_is_simulated_and_labelled(nia):
    Path("mine.csv").write_text("a,b\nb,c\nc,d\nd,e\n")
    printed = nia("dataset=network", "dataset.path=mine.csv", "nia=pcor", *QUICK[1:])
    assert "simulated" in printed
    assert json.loads(Path("out/metrics.json").read_text())["recall"] == 1


def test_damaged_priors_share_the_fits():
    fits = []

    class Counted(GeneNet):
        def fit(self, samples, rng):
            fits.append(samples.n)
            return super().fit(samples, rng)

    study = Study(DATA, Counted(), PriorCutoff(bootstraps=10), IGG, IGG)
    others = {"coarse": lambda data: igg_network(rule="one_sugar"), "removed": None}
    task = Robustness((0.5,), (5,), random=True, draws=10, copies=r"^IgG\d_", priors=others)
    result = task.run(study)
    assert len(fits) == 10 + 2  # the resamples, the full data, and its p-values
    optima = result.tables["optima"].set_index("variant")
    assert list(optima.index) == ["IgG pathway", "50% dropped", "5 swaps", "random", "coarse"]
    assert optima["peak"].idxmax() == "IgG pathway"
    assert (optima["agreement"].drop("random") > 0.85).all()
    assert np.isnan(optima.loc["random", "cutoff"])
    assert any("shuffled prior" in note.text and "random" in note.text for note in result.notes)
    alone = study.run()
    for name in ("cutoff", "n_edges", "overlap"):
        assert result.metrics[name] == alone.metrics[name]
    curve = result.tables["prior_curves"].query("scenario == 'intact'")
    assert curve["mean"].equals(alone.selection.tables["overlap_curve"]["mean"])


@pytest.fixture
def gmt(tmp_path):
    sets = {
        "first": GLYCOFORMS[:20],
        "two": [name.lower() for name in GLYCOFORMS[20:]] + ["absent"],
        "no edges": [*GLYCOFORMS[::20], "absent"],
        "unmeasured": [*GLYCOFORMS[:3], *"abcd"],
        "small": GLYCOFORMS[:3],
    }
    lines = ["\t".join([name, "", *genes]) for name, genes in sets.items()]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    return tmp_path / "sets.gmt"


def test_each_set_gives_what_a_run_on_it_alone_would(gmt):
    prior, reference = (Network(IGG.nodes, IGG.edges[start::2]) for start in (0, 1))
    study = Study(DATA, GeneNet(), PriorCutoff(bootstraps=5), prior, reference)
    result = Pathways(gmt, min_size=4).run(study)
    table = result.tables["pathways"].set_index("pathway")
    assert table["n_features"].to_dict() == {"two": 30, "first": 20, "no edges": 3}
    assert table["skipped"].notna().tolist() == [False, False, True]
    assert result.metrics["significance"] == pytest.approx(-np.log10(0.01 / 3))
    for prefix, cutoff in [("", study.cutoff), ("fdr_", FDR())]:
        alone = Study(DATA.select(GLYCOFORMS[20:]), GeneNet(), cutoff, prior, reference).run()
        for name in ("cutoff", "n_edges", "overlap", "reference_overlap"):
            assert table.loc["two", prefix + name] == pytest.approx(alone.metrics[name])
    edges = result.tables["pathway_edges"].query("network == 'optimised'")
    assert edges.groupby("pathway").size().to_dict() == table["n_edges"].dropna().to_dict()
    assert not any(note.warning for note in result.notes)


def test_pathways_work_past_the_limit_on_features(gmt):
    noise = pd.DataFrame(np.zeros((300, MAX_FEATURES)), DATA.values.index).add_prefix("gene")
    study = Study(Dataset(DATA.values.join(noise)), Pearson(), PriorCutoff(bootstraps=2), IGG)
    task = Pathways(gmt, names=("FIRST",))
    task.check(study)
    result = task.run(study)
    assert result.metrics["n_significant"] == 1
    assert set(result.tables["pathway_edges"]["network"]) == {"optimised", "FDR 0.05", "prior"}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["task=robustness", "cutoff=fdr"], "use cutoff=prior"),
        (["task=robustness", "prior=none"], "needs a prior"),
        (["task=robustness", "task.dropped=[50]"], "between 0 and 1"),
        (
            ["task=robustness", "task.draws=100000", f"task.swaps={[*range(1, 40)]}"],
            "fewer task.draws",
        ),
        (["task=pathways", "task.annotation=subclass"], "None of the 3 sets"),
        (["task=pathways", "task.annotation=subclass", "task.names=[IgG3]"], "Choose from: IgG1"),
        (["task=pathways", "task.path=absent.gmt"], "no file absent.gmt"),
    ],
)
def test_refusals(nia, overrides, message):
    assert message in nia("dataset=igg_simulated", *overrides, code=2)
