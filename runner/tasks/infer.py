"""One network from all samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nia.errors import NotApplicable
from nia.notes import Note
from nia.study import Outcome, Study
from nia.tables import edge_table, node_table
from runner.tasks.base import Result, Task, known_edges


def network_tables(study: Study, outcome: Outcome) -> dict[str, pd.DataFrame]:
    counts, bounds = np.histogram(outcome.association.score, bins=60)
    tables = {
        "edges": edge_table(study, outcome),
        "nodes": node_table(study, outcome),
        "score_distribution": pd.DataFrame(
            {"score": (bounds[:-1] + bounds[1:]) / 2, "pairs": counts}
        ),
    }
    if study.reference:
        tables["reference_edges"] = known_edges(study.reference.restrict(study.samples.names))
    return tables | outcome.selection.tables


@dataclass(frozen=True)
class Infer(Task):
    def run(self, study: Study) -> Result:
        try:
            outcome = study.run(p_values=study.method.has_p_values)
        except NotApplicable:  # perhaps only of the p-values, which the cutoff may not need
            outcome = study.run()
        notes = [
            study.method.describe(),
            *outcome.association.notes,
            study.cutoff.describe(),
            *outcome.selection.notes,
        ]
        if not outcome.selection.keep.any():
            text = "No pair passes the cutoff. cutoff=top_k lists the best pairs regardless."
            notes.append(Note(text, warning=True))
        return Result(outcome.metrics, network_tables(study, outcome), notes)
