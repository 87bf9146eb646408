"""Groups side by side: do their networks differ, where, and which reaction changed?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.changed_reactions import changed_reactions, screened
from nia.analysis.changes import Changes
from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, analyse
from nia.analysis.network_tables import known_edges
from nia.analysis.result import Result
from nia.analysis.task import Task
from nia.compare import Groups, Rewiring, differentiation, rewiring
from nia.compare.differentiation import Differentiation, bootstrap_size
from nia.compare.listings import consensus_edges, disagreements, edge_changes, pair_table
from nia.compare.screening import MOST_GROUPS, screening_groups
from nia.compare.sentences import comparison_findings
from nia.core.arguments import built
from nia.core.arrays import Ints
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import InputError, NotApplicable, listed, require
from nia.core.labels import group_labels
from nia.core.limits import MAX_DRAWS, check_count
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.data.table import Table
from nia.infer import Association
from nia.preprocess.roles import confounded
from nia.stats.discoveries import LEVEL
from nia.study import Study

_MANY_FEATURES = 500
_PERMUTATIONS, _SLOW_PERMUTATIONS = 1000, 200


@dataclass(frozen=True)
class Compare(Task):
    """`levels` picks the groups, baseline first. Labels move only `within` pairs or batches."""

    group: SampleColumn | None = None
    levels: tuple[str | int | float | bool, ...] = ()
    within: SampleColumn | None = None
    permutations: int | None = None
    bootstraps: int = 0
    draft: bool = True
    directed: bool = False
    cutoff = "auto"
    fits_all_features = shows_quality = True

    def __post_init__(self) -> None:
        count, bootstraps = self.permutations, self.bootstraps
        if count is not None:
            check_count("permutations", count, 1, MAX_DRAWS)
        check_count("bootstraps", bootstraps, 0)
        require(
            bootstraps % 2 == 0,
            f"bootstraps are split into halves, so give an even number or 0, not {bootstraps}.",
        )

    @property
    def labelled_by(self) -> Sequence[str | None]:
        return [self.group]

    @property
    def named_labels(self) -> Sequence[object]:
        return self.levels

    def compared(self, data: Dataset) -> str | None:
        if self.group is None and data.simulated and "condition" in data.samples:
            return "condition"
        return self.group

    def check(self, study: Study) -> None:
        if (groups := self._screening(study)) is None:
            groups = self._groups(study)
            study.check(int(groups.sizes.min()))
        if study.data.scale_doubt and (groups.samples.x > 0).all():
            self._require_one_answer(study, groups)

    def _require_one_answer(self, study: Study, groups: Groups) -> None:
        """The values may be logs or levels. Stop if the changed reactions depend on which."""
        found = []
        for scale in ("log", "raw"):
            read = replace(groups, samples=replace(groups.samples, scale=scale))
            table = changed_reactions(study, read, self.directed).tables.get("reaction_changes")
            changed = [] if table is None else table[table["q"] <= LEVEL].itertuples()
            found.append({(row.source, row.target, row.group) for row in changed})
        require(
            len(found[0] ^ found[1]) <= len(found[0] | found[1]) / 5,
            f"The values could be logs or not, as {study.data.scale_doubt}. As logs they give "
            f"{len(found[0])} changed ratios, and otherwise {len(found[1])}. Say which they are: "
            f"{option('dataset.scale', 'log')} or {option('dataset.scale', 'raw')}.",
        )

    def run(self, study: Study) -> Result:
        if many := self._screening(study):
            result = screened(study, many, self.directed)
            return replace(result, notes=result.notes + self._confounded(study, many))
        groups = self._groups(study)
        quick = replace(study, method=study.method.draft()) if self.draft else study
        networks, changes = _group_networks(study, groups), Changes.of(study, groups)
        slow = study.method.draft() != study.method
        test, tested = self._test(quick, groups, changes.modules.numbers, slow)
        parts = [
            networks,
            tested,
            changed_reactions(study, groups, self.directed),
            self._bootstraps(quick, groups),
        ]
        if quick.method != study.method:
            text = (
                "Permutations and bootstraps used a cheaper draft of the NIA, which costs power "
                f"but not validity. {option('task.draft', False)} uses its full settings."
            )
            parts.append(Result({}, notes=[Note(text)]))
        return changes.added_to(reduce(_joined, parts), test, str(self.compared(study.data)))

    def findings(self, result: Result) -> Iterable[str]:
        return comparison_findings(result.tables, result.metrics)

    def _screening(self, study: Study) -> Groups | None:
        column = self.compared(study.data)
        if column is None or study.known is None:
            return None
        return screening_groups(study.data, column, self.levels, self.within)

    def _groups(self, study: Study) -> Groups:
        data, column = study.data, self.compared(study.data)
        if column is None:
            advice = f" To simulate groups, give the model its {option('dataset.conditions')}."
            raise InputError(
                f"Name the column that holds the groups, as {option('task.group', 'COLUMN')}. "
                "Sample columns: "
                f"{listed(data.samples.columns, 30)}.{advice if data.simulated else ''}"
            )
        groups = Groups.of(data, column, self.levels, self.within)
        require(
            len(groups.names) <= MOST_GROUPS,
            f"'{column}' has {len(groups.names)} groups, and the limit is {MOST_GROUPS}. "
            f"Choose some with {option('task.levels', ['a', 'b'])}.",
        )
        truth = study.samples.truth if study.method.needs_truth else None
        return replace(groups, samples=replace(groups.samples, truth=truth))

    def _confounded(self, study: Study, groups: Groups) -> list[Note]:
        column = str(self.compared(study.data))
        rows = group_labels(study.data.samples[column]).isin(groups.names).to_numpy()
        return list(confounded(study.data, column, rows, groups.codes[:, None].astype(float)))

    def _test(
        self, study: Study, groups: Groups, modules: Ints, slow: bool
    ) -> tuple[Rewiring, Result]:
        costly = slow or groups.samples.p > _MANY_FEATURES
        count = self.permutations or (_SLOW_PERMUTATIONS if costly else _PERMUTATIONS)
        may_stop = costly and not self.permutations
        test = rewiring(groups, study.method, count, study.seed, modules, may_stop)
        changed = int((test.q <= LEVEL).sum())
        batch = study.data.design.batch
        block = self.within or (batch and batch.name)
        design = "" if groups.batches is None else f" within '{block}'"
        design += ", keeping subjects together" if study.data.design.subject else ""
        notes = [
            Note(
                f"The test of the networks as a whole gives p = {test.p_value:.3g}; pairs changed "
                f"at q ≤ {LEVEL}: {changed}.",
                method=(
                    "With the groups' means, scales and noise made alike, labels were permuted "
                    f"{test.permutations} times{design}. The global test combined the sum and the "
                    "maximum of the pairs' studentised differences, and q-values came from their "
                    "pooled null."
                ),
            )
        ]
        notes += (nested := self._confounded(study, groups))
        if batch and groups.batches is None and not nested:
            text = (
                f"The groups hardly share a batch of '{batch.name}', so whatever differs "
                "between the batches will pass for a difference between the groups."
            )
            notes.append(Note(text, warning=True))
        if groups.smallest_p > LEVEL:
            text = (
                f"The groups are too small to reach p ≤ {LEVEL}: their labels allow no p-value "
                f"below {groups.smallest_p:.2g}. Only more samples can help."
            )
            notes.append(Note(text, warning=True))
        if 2 / (1 + count) > LEVEL:  # the global test ranks two statistics
            text = (
                f"{count} permutations are too few to reach p ≤ {LEVEL} reliably: no p-value can "
                f"be below {1 / (1 + count):.2g}. Use "
                f"{option('task.permutations', _SLOW_PERMUTATIONS)}."
            )
            notes.append(Note(text, warning=True))
        metrics = {
            "p_value": test.p_value,
            "n_changed_edges": changed,
            "permutations": test.permutations,
        }
        change = test.values[1] - test.values[0]
        difference = Association(groups.samples.names, np.abs(change), change)
        tables = {"edge_changes": edge_changes(groups, test)}
        return test, Result(metrics, tables, notes, difference)

    def _bootstraps(self, study: Study, groups: Groups) -> Result:
        if not self.bootstraps:
            return Result({})
        size = bootstrap_size(groups, study.method)
        try:
            found = differentiation(study, groups, self.bootstraps)
        except NotApplicable as reason:
            text = f"Consensus networks are left out, as resamples of {size} fail: "
            return Result({}, notes=[Note(reason.message, warning=True).after(text)])
        edges, counts = disagreements(groups, found)
        within, between = np.split(counts["disagree"].to_numpy(), [len(groups.names)])
        tables = {
            "edges": consensus_edges(groups, found),
            "disagreements": edges,
            "disagreement_counts": counts,
        }
        how = "with" if study.method.tolerates_repeats else "without"
        note = Note(
            method=f"Each group's consensus network held the edges of over half of "
            f"{self.bootstraps} resamples of {size} samples, drawn {how} replacement (Archinuk "
            "et al. 2025).",
            citations=(
                "Archinuk, Greenyer, Stege, Bennett, Cuperlovic-Culf, Jabbari (2025). "
                "Evaluation of network inference algorithms for derivation of metabolic "
                "relationships from lipidomic and metabolomic datasets. bioRxiv. "
                "doi:10.1101/2025.05.23.654112",
            ),
        )
        metrics = {"disagreement_within": within.mean(), "disagreement_between": between.mean()}
        return Result(metrics, tables, [note])


def _group_networks(study: Study, groups: Groups) -> Result:
    """Each group's network from all its samples, and the network to draw the findings on."""
    parts, bare = groups.split(), replace(study, metrics=())
    outcomes = parallel_map(lambda g: bare.run(parts[g], "group", g), range(len(parts)), "Groups")
    networks, kept_in, raised_in = [], [], defaultdict(list)
    for name, outcome in zip(groups.names, outcomes, strict=True):
        score, kept = outcome.association.score, np.flatnonzero(outcome.selection.keep)
        table = pair_table(groups, kept[np.argsort(-score[kept], kind="stable")], {"score": score})
        kept_in.append(outcome.selection.keep)
        networks.append(table.assign(group=name))
        for note in (*outcome.association.notes, *outcome.selection.notes):
            raised_in[note].append(name)
    notes = [study.method.describe(), study.cutoff.describe()] + [
        note.after(f"In {listed(names)}: ") if note.text and len(names) < len(parts) else note
        for note, names in raised_in.items()
    ]
    sizes = pd.DataFrame({"group": groups.names, "n_samples": groups.sizes})
    text = f"Groups, baseline first: {', '.join(f'{name} ({n})' for name, n in sizes.to_numpy())}."
    if left_out := len(study.data.values) - groups.samples.n:
        text += f" {left_out} samples are in none of them, and are left out."
    edges, known = pd.concat(networks), study.known
    inferred = edges.sort_values("score", ascending=False).drop_duplicates(["source", "target"])
    whole = Differentiation(np.array(kept_in, float)[:, None])
    tables = {
        "groups": sizes.assign(n_edges=[len(network) for network in networks]),
        "group_edges": edges,
        # That one network lacks an edge says little, so there is no column for it.
        "edges": consensus_edges(groups, whole).drop(columns="shared"),
        "backdrop": known_edges(known) if known else inferred[["source", "target"]],
    }
    metrics = {
        "n_samples": groups.samples.n,
        "n_features": groups.samples.p,
        "n_groups": len(parts),
    }
    return Result(dict(metrics), tables, [Note(text), *notes])


def _joined(a: Result, b: Result) -> Result:
    metrics, tables, notes = a.metrics | b.metrics, a.tables | b.tables, a.notes + b.notes
    return Result(metrics, tables, notes, a.association or b.association, "edge_changes")


def compare_groups(
    data: Table | Dataset,
    group: str | None = None,
    method: MethodChoice = DEFAULT_METHOD,
    *,
    levels: Sequence[str | float | bool] = Compare.levels,
    within: str | None = None,
    permutations: int | None = None,
    bootstraps: int = Compare.bootstraps,
    draft: bool = Compare.draft,
    directed: bool = Compare.directed,
    **choices: Any,
) -> Result:
    """Test whether the groups' networks differ, in which pairs, and through which reaction.

    The answers are the metric `p_value` and the tables `edge_changes` and `reaction_changes`.
    `enzyme_ranking` sums up the ratios' evidence for each human enzyme.
    `nodes` and `module_changes` test each feature and module, in level and in connectivity.
    Groups too many or too small for networks are only searched for a changed reaction.

    Parameters
    ----------
    data, method, **choices
        As for `infer_network`, but the default cutoff is "auto".
    group
        The sample column that holds the groups. By default a simulation's conditions.
    levels
        The groups to compare, baseline first. By default all.
    within
        A column of pairs or batches, inside which labels are permuted.
    permutations
        By default 1,000. With a NIA that has a draft, or over 500 features, up to 200: they stop
        once the answer is settled.
    bootstraps
        Resamples for the differentiation of Archinuk et al., such as 100. By default none.
    draft
        Whether permutations and bootstraps use a cheaper version of a slow NIA.
    directed
        Whether the prior's edges run from substrate to product.

    Examples
    --------
    >>> ill = table.index >= 100
    >>> cohort = table.assign(e=table["e"].mask(ill, -table["e"]), ill=ill)
    >>> result = nia.compare_groups(cohort, "ill")
    >>> result.tables["edge_changes"].loc[0, ["source", "target"]].tolist()
    ['d', 'e']
    """
    design = {"group": group, "levels": levels, "within": within, "directed": directed}
    effort = {"permutations": permutations, "bootstraps": bootstraps, "draft": draft}
    return analyse(built(Compare, design | effort, "task"), data, method, **choices)
