"""What one inferred network means: its modules, their traits, and its unknowns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nia.analysis.network_tables import DENSE
from nia.analysis.result import Result
from nia.core.arrays import to_matrix
from nia.core.dataset import Dataset
from nia.core.design import ADJUSTED
from nia.core.notes import Note
from nia.findings.modules import Modules
from nia.findings.overview import sample_table
from nia.findings.terms import terms_of
from nia.findings.traits import Trait, trait_tables
from nia.findings.unknowns import unknowns
from nia.infer import Association
from nia.knowledge.identity import Identity
from nia.knowledge.recognise import recognise
from nia.preprocess.roles import GROUP, headed
from nia.stats.levels import Levels
from nia.study import Outcome, Study

MODULES = Note(
    method=(
        "Modules were formed by average linkage on the overlap of three-step random walks among "
        "each feature's 20 strongest correlations, cut at an overlap of 0.2 and divided into the "
        "parts that edges connected. They were named after an enriched pathway or class "
        "(hypergeometric test against the annotated features that were measured) if it covered "
        "most members, and marked 'partly' if it covered a quarter."
    )
)
CIRCULAR = Note(
    "The features' identities helped to choose these edges, so their agreement with known "
    "reactions and pathways confirms nothing, and is not tested."
)


def identities_of(data: Dataset) -> dict[str, Identity]:
    return {} if data.simulated else recognise(data)


def interpreted(result: Result, study: Study, outcome: Outcome, traits: Sequence[Trait]) -> Result:
    data, samples, tables = study.data, study.samples, dict(result.tables)
    identities = identities_of(data)
    terms, levels, nodes = terms_of(data, identities), Levels.of(data), tables["nodes"]
    adjacency = to_matrix(outcome.selection.keep)
    has_modules = outcome.selection.keep.sum() <= DENSE
    numbers = nodes["module"].to_numpy() if has_modules else np.zeros(samples.p, np.int64)
    modules = Modules.of(samples, numbers, adjacency, terms, study.seed)
    notes = [*result.notes, *([MODULES] if numbers.any() else [])]
    association: Association | None = outcome.association
    if study.method.uses_identities:
        modules, notes, association = modules.untested(), [*notes, CIRCULAR], None
    if has_modules:
        nodes = nodes.rename(columns={"module_label": "module_label_annotation"})
        nodes.insert(3, "module_label", nodes["module"].map(modules.labels))
    tables |= {"nodes": nodes, "modules": modules.table, "module_enrichment": modules.enrichment}
    if traits:
        tested, remarks = trait_tables(data, traits, levels, modules)
        tables, notes = tables | tested, notes + remarks
    guessed = unknowns(samples, association, tables["edges"], terms, identities, data.kinds)
    if guessed is not None:
        tables["unknowns"] = guessed
    groups = [trait.name for trait in traits if trait.levels]
    groups += [name for name in headed(data, GROUP) if name in data.design.names(*ADJUSTED)]
    private = {"samples": sample_table(data, levels, modules, next(iter(groups), None))}
    return replace(result, tables=tables, notes=notes, private=private)
