"""Several cohorts: which edges does their evidence support together, and in which do they hold?"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.across_cohorts import AcrossCohorts, cohort_studies
from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, Tables, analyse
from nia.analysis.network_tables import network_tables
from nia.analysis.pooled_tables import cohort_table, member_table, with_cohorts
from nia.analysis.pooling import HOLDS, CohortEvidence, PooledEvidence, agreed, retested, z_scores
from nia.analysis.result import Result
from nia.core.arguments import built
from nia.core.arrays import Bools, n_pairs, pair_index
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, listed, require
from nia.core.limits import check_features
from nia.core.messages import option
from nia.core.network import Labels
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.cutoff import Best, BestOrTopK, Cutoff, EveryPair, Evidence, Fixed, Selection, TopK
from nia.cutoff.statistical import Significant
from nia.data.cohorts import Cohorts, about_table, require_distinct
from nia.infer import Association, Direct, Samples
from nia.study import Study

_ON_SCORES_ALONE = (Significant, TopK, Fixed, EveryPair, Best, BestOrTopK)
_COUNTED = re.compile(r"\D{0,7}\d{1,4}")  # ids such as S12, which unrelated tables share
_TESTED_BY_DIRECT = Note(
    "This NIA has no p-values of the data alone, so it ranks the pairs and "
    f"{option('nia', 'direct')} tests them.",
    method="The z-scores were those of nia's direct method.",
)
_METHOD = Note(
    method="Each cohort was preprocessed and fitted alone. Signed z-scores were pooled by "
    "Stouffer's method, with weights of the square root of the sample size, and their "
    "heterogeneity was tested with Cochran's Q."
)


@dataclass(frozen=True)
class Replicate(AcrossCohorts):
    """A pair can be an edge only if `min_cohorts` measured both its ends."""

    min_cohorts: int = 2
    cutoff = "fdr"

    def __post_init__(self) -> None:
        require(self.min_cohorts >= 1, f"min_cohorts must be 1 or more, not {self.min_cohorts}.")

    def check_cohorts(self, cohorts: Cohorts) -> None:
        require(len(cohorts) > 1, "Replication needs two cohorts or more, but there is one.")
        require_distinct(cohorts)

    def check(self, study: Study) -> None:
        if not isinstance(study.cutoff, _ON_SCORES_ALONE):
            raise NotApplicable(
                "This cutoff needs the samples of one table. A pooled network takes fdr, "
                "bonferroni, top_k, fixed, none, best_f1 or best_mcc; for example "
                f"{option('cutoff', 'fdr')}."
            )
        study.cutoff.check(Direct(), study.prior is not None, study.reference is not None)
        check_features(len(study.data.names))
        cohorts = study.cohorts
        uses = pd.Series([name for one in cohorts.values() for name in one.common.values()])
        if (uses.value_counts() >= self.min_cohorts).sum() < 2:
            shown = (f"{name} has {listed(one.data.names, 3)}" for name, one in cohorts.items())
            raise NotApplicable(
                f"No two features are in {self.min_cohorts} cohorts "
                f"({option('task.min_cohorts')}): {'; '.join(shown)}. Name them alike, or give ids "
                f"with {option('dataset.annotations')}."
            )
        for name, own in cohort_studies(study).items():
            with about_table(name):
                replace(own, cutoff=EveryPair()).check()

    def findings(self, result: Result) -> list[str]:
        best = [
            f"{edge.source} and {edge.target} ({edge.n_holding} of {edge.n_cohorts} cohorts)"
            for edge in result.edges.head(3).itertuples()
        ]
        strongest = [f"The best supported: {'; '.join(best)}."] if best else []
        return [_summary(result.metrics), *strongest]

    def run(self, study: Study) -> Result:
        data, studies, signed = study.data, cohort_studies(study), study.method.signed
        names = pd.Index(sorted(data.names))
        common = {name: cohort.common for name, cohort in study.cohorts.items()}
        found = parallel_map(lambda c: _finding(studies[c], common[c], names), studies, "Fits")
        findings = dict(zip(studies, found, strict=True))
        pool = PooledEvidence(
            {name: one for name, (one, _) in findings.items()}, n_pairs(len(names))
        )
        score, tested = pool.score(signed), pool.n_cohorts >= self.min_cohorts
        if not tested.any():
            raise NotApplicable(f"No pair of features is in {self.min_cohorts} cohorts.")
        pools = [pool]
        if isinstance(_tester(study).method, Direct):
            samples = {name: _tester(own).samples for name, own in studies.items()}
            pools.append(retested(pool, samples, tested))
        p_values = np.where(tested, agreed(pools, PooledEvidence.p), 1)
        size, weight = (np.abs(score), score) if signed else (score, None)
        association = Association(tuple(names), size, weight, p_values)
        given = (data, study.method, _AmongTested(study.cutoff, tested), study.prior)
        pooled = _Pooled(
            *given, study.reference, study.metrics, study.seed, association=association
        )
        outcome = pooled.run()
        keep, tables = outcome.selection.keep, network_tables(pooled, outcome)
        edges = with_cohorts(tables["edges"], pools, association, keep, tested)
        members = member_table(common)
        nodes = tables["nodes"].assign(n_cohorts=members.count(axis=1)[names].to_numpy())
        tables |= {
            "edges": edges,
            "nodes": nodes,
            "cohorts": cohort_table(studies, pool, association.score, keep),
            "matched_features": members.rename_axis("node").reset_index(allow_duplicates=True),
        }
        metrics = {k: v for k, v in outcome.metrics.items() if k != "inference_seconds"} | {
            "n_samples": sum(own.samples.n for own in studies.values()),
            "n_cohorts": len(studies),
            "n_shared_features": int((members.count(axis=1) > 1).sum()),
            "n_replicated": int((edges["q_replicated"] <= HOLDS).sum()),
            "n_heterogeneous": int((edges["heterogeneity_p"] <= HOLDS).sum()),
        }
        notes = [study.method.describe(), _METHOD, study.cutoff.describe()]
        for name, (_, own) in findings.items():
            notes += [note.after(f"{name}: ") for note in own if note.text]
        notes += [] if _tester(study) is study else [_TESTED_BY_DIRECT]
        notes += [Note(_summary(metrics)), *outcome.selection.notes, *_overlaps(studies)]
        return Result(metrics, tables, notes, association)


@dataclass(frozen=True, eq=False)
class _Pooled(Study):
    """A study whose evidence is in already, so that it is cut and scored like any other."""

    association: Association = field(kw_only=True)

    @cached_property
    def samples(self) -> Samples:
        return Samples(np.empty((0, len(self.association.names))), self.association.names)

    def evidence(self, *_: Any, **__: Any) -> Evidence:
        known = self.prior_labels, self.reference_labels
        return Evidence(self.association, self.samples, self.method, *known)


@dataclass(frozen=True, eq=False)
class _AmongTested(Cutoff):
    """Pairs that too few cohorts measured are no candidates, and cost no correction."""

    rule: Cutoff
    tested: Bools

    def select(self, evidence: Evidence) -> Selection:
        whole, truth, tested = evidence.association, evidence.reference, self.tested
        assert whole.p_value is not None
        part = Association(whole.names, whole.score[tested], None, whole.p_value[tested])
        truth = truth and Labels(truth.nodes, truth.known[tested], truth.edge[tested])
        selection = self.rule.select(replace(evidence, association=part, reference=truth))
        keep = tested.copy()
        keep[tested] = selection.keep
        return replace(selection, keep=keep)


def _tester(study: Study) -> Study:
    """A NIA without p-values, or with some that lean on other cohorts, only scores the pairs."""
    tests = study.method.has_p_values and not study.method.is_guided
    return study if tests else replace(study, method=Direct())


def _finding(
    study: Study, common: Mapping[str, str], names: pd.Index
) -> tuple[CohortEvidence, list[Note]]:
    with about_table(study.data.name):
        test = _tester(study).evidence(p_values=True).association
        own = test if _tester(study) is study else study.evidence().association
    assert test.p_value is not None and test.weight is not None
    at = names.get_indexer([common[name] for name in own.names])
    i, j = np.triu_indices(len(at), 1)
    value, z = own.score if own.weight is None else own.weight, z_scores(test.p_value, test.weight)
    pairs = pair_index(at[i], at[j], len(names))
    return CohortEvidence(pairs, study.samples.n - study.samples.lost_df, value, z), list(own.notes)


def _summary(metrics: Mapping[str, float]) -> str:
    return (
        f"{metrics['n_shared_features']:,} of {metrics['n_features']:,} features are in several "
        f"cohorts. Of {metrics['n_edges']:,} pooled edges, {metrics['n_replicated']:,} stand "
        f"without their best cohort (q ≤ {HOLDS}), and {metrics['n_heterogeneous']:,} differ in "
        f"strength between cohorts (p ≤ {HOLDS})."
    )


def _overlaps(studies: Mapping[str, Study]) -> Iterator[Note]:
    """Pooling takes the cohorts to be different people."""
    people = {name: _people(study.data) for name, study in studies.items()}
    if alike := [f"{a} and {b}" for a, b in combinations(people, 2) if people[a] & people[b]]:
        text = (
            f"Some cohorts share ids of samples or subjects: {listed(alike)}. If those are the "
            "same individuals, the pooled q-values are too small."
        )
        yield Note(text, warning=True)


def _people(data: Dataset) -> set[str]:
    if subject := data.design.subject:
        return set(subject.labels.dropna().astype(str))
    return {str(one) for one in data.values.index if not _COUNTED.fullmatch(str(one))}


def replicate_network(
    data: Tables,
    method: MethodChoice = DEFAULT_METHOD,
    *,
    group: str | None = None,
    min_cohorts: int = Replicate.min_cohorts,
    **choices: Any,
) -> Result:
    """Pool the networks of several cohorts, each preprocessed and fitted alone.

    The edges have pooled q-values, their heterogeneity, and the cohorts in which they hold.

    Parameters
    ----------
    data
        A list of tables, a dict from a cohort's name to its table, or one table with a `group`.
    method, **choices
        As for `infer_network`. Options of reading and preprocessing apply to every cohort, and
        `options={"north": {"scale": "log"}}` reads one of them in its own way.
    group
        The sample column that splits one table into cohorts.
    min_cohorts
        How many cohorts must have measured a pair, for it to be tested.

    Examples
    --------
    >>> result = nia.replicate_network({"north": table[:100], "south": table[100:]})
    >>> sorted(result.edges["source"] + result.edges["target"])
    ['ab', 'bc', 'cd', 'de']
    >>> result.edges.loc[0, "holds_in"]
    'north; south'
    """
    task = built(Replicate, {"group": group, "min_cohorts": min_cohorts}, "task")
    return analyse(task, data, method, **choices)
