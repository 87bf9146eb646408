"""A comparison for each feature and module: in level, and in connectivity."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.analysis.explanations import between_tables, explained
from nia.analysis.interpret import MODULES, identities_of
from nia.analysis.network_tables import DENSE, identified
from nia.analysis.result import Result
from nia.compare import Groups, Rewiring
from nia.compare.listings import with_tests
from nia.compare.shifts import level_shifts
from nia.core.arrays import to_matrix
from nia.core.labels import group_labels
from nia.core.messages import option
from nia.core.notes import Note
from nia.data.impersonal import publishable
from nia.findings.linkage import module_numbers
from nia.findings.modules import Modules
from nia.findings.novelty import with_atlas
from nia.findings.overview import sample_table
from nia.findings.sets import set_notes
from nia.findings.terms import terms_of
from nia.findings.traits import CITATION
from nia.knowledge.identity import Identity
from nia.stats.levels import Levels
from nia.study import Study

_METHOD = Note(
    method="Modules came from the network of all groups together. Levels of features and of module "
    "scores were compared by regression with robust standard errors (Bell and McCaffrey 2002). "
    "Connectivity was tested on the same permutations as the pairs, by summing over the pairs of "
    "each feature and within each module.",
    citations=(CITATION,),
)
_OWN_LOGS = Note(
    "The logs have an unknown base, so fold changes are in that base. To get them in log2, state "
    f"it: {option('dataset.log_base', 2)}, {option('dataset.log_base', 10)} or "
    f"{option('dataset.log_base', 'e')}."
)


@dataclass(frozen=True, eq=False)
class Changes:
    """Modules are found without regard to the labels, so that testing them is fair."""

    study: Study
    groups: Groups
    modules: Modules
    identities: dict[str, Identity]

    @classmethod
    def of(cls, study: Study, groups: Groups) -> Self:
        pooled = groups.levelled(study.method, study.seed)
        keep = replace(study, metrics=()).run(pooled, "pooled").selection.keep
        adjacency, numbers = to_matrix(keep), np.zeros(pooled.p, np.int64)
        if keep.sum() <= DENSE:
            numbers = module_numbers(pooled.x, adjacency)
        identities = identities_of(study.data)
        terms = terms_of(study.data, identities)
        modules = Modules.of(pooled, numbers, adjacency, terms, study.seed)
        modules = modules.untested() if study.method.uses_identities else modules
        return cls(study, groups, modules, identities)

    def added_to(self, result: Result, test: Rewiring, column: str) -> Result:
        """`column` holds the groups."""
        groups, modules, tables = self.groups, self.modules, dict(result.tables)
        data = self.study.data
        data = data.take(group_labels(data.samples[column]).isin(groups.names).to_numpy())
        levels = Levels.of(data)
        of_features, of_modules, others = level_shifts(groups, data, levels, modules)
        tables |= others
        nodes = pd.DataFrame({"node": groups.samples.names, "module": modules.numbers})
        nodes = nodes.assign(module_label=nodes["module"].map(modules.labels)).join(of_features)
        for name in groups.names:
            edges = tables["group_edges"][tables["group_edges"]["group"] == name]
            ends = pd.concat([edges["source"], edges["target"]]).value_counts()
            nodes[f"degree_{name}"] = ends.reindex(nodes["node"], fill_value=0).to_numpy()
        nodes = nodes.assign(connectivity_p=test.features.p, connectivity_q=test.features.q)
        clashes = {name: f"{name}_annotation" for name in nodes if name in data.features}
        nodes = nodes.join(publishable(data).rename(columns=clashes), on="node")
        tables["nodes"] = identified(nodes, self.identities)
        changes = modules.table[["module", "label", "n_features"]].assign(**vars(test.modules))
        changes = changes.join(of_modules).join(modules.table[["stability", "hubs", "members"]])
        tables["module_changes"] = changes.sort_values(
            ["p", "statistic"], ascending=[True, False], ignore_index=True
        )
        tables["module_enrichment"] = modules.enrichment
        if "edges" in tables:
            tables["edges"] = with_tests(tables["edges"], groups, test, self.study.method.signed)
            tables["edges"] = explained(tables["edges"], self.study, self.identities)["edges"]
            if (overlay := groups.samples.overlay()).members:
                for name in "edges", "edge_changes":
                    tables[name] = with_atlas(tables[name], groups.samples, overlay)
            tables |= between_tables(tables["edges"], data)
        private = {"samples": sample_table(data, levels, modules, column)}
        notes = [*result.notes, MODULES, _METHOD, *set_notes(others)]
        if "log_fold_change" in nodes:
            notes.append(_OWN_LOGS)
        return replace(result, tables=tables, notes=notes, private=private)
