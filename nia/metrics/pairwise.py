"""How well scores and edges match a reference, pair by pair."""

import numpy as np

from nia.core.arrays import Bools, Floats
from nia.core.network import Labels
from nia.metrics.confusion import Confusion, sweep
from nia.metrics.fisher import overlap
from nia.metrics.scores import Scores


def ranking(score: Floats, truth: Bools) -> dict[str, float]:
    """AUROC, AUPR as average precision, and early precision.

    Early precision is that of the k best pairs, k being the number of true edges; a tie across
    that boundary counts in proportion.
    """
    _, table = sweep(score, truth)
    tp, fp = np.append(0, table.tp), np.append(0, table.fp)
    edges, others = tp[-1], fp[-1]
    return {
        "auroc": float(np.trapezoid(tp, fp) / edges / others),
        "aupr": float(np.diff(tp) @ table.precision / edges),
        "aupr_chance": float(edges / len(truth)),
        "early_precision": float(np.interp(edges, tp + fp, tp) / edges),
    }


def pairwise(score: Floats, keep: Bools, reference: Labels) -> Scores:
    truth = reference.edge[reference.known]
    table = Confusion.of(keep[reference.known], truth)
    at_cutoff = ["precision", "recall", "f1", "mcc", "fdr", "fnr"]
    return Scores(
        ranking(score[reference.known], truth)
        | {name: float(getattr(table, name)) for name in at_cutoff}
        | {"reference_overlap": float(overlap(table))}
    )
