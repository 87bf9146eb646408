"""How well scores and edges match a reference, pair by pair."""

import numpy as np

from nia.core.arrays import Bools, Floats, to_matrix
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
        "aupr": _average_precision(table),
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


def direction(scores: Floats, reference: Labels) -> dict[str, float]:
    """For scores from row to column: the AUPR over ordered pairs, and `right_way`.

    That is the share of the true one-way edges that score more that way; a tie counts half.
    """
    if reference.arrows is None or not reference.arrows.any():
        return {}
    known, one_way = to_matrix(reference.known), reference.arrows & ~reference.arrows.T
    truth = reference.arrows[known]
    found = {
        "aupr_directed": _average_precision(sweep(scores[known], truth)[1]),
        "aupr_directed_chance": float(truth.mean()),
    }
    ahead = np.sign(scores[one_way] - scores.T[one_way])
    return found | ({"right_way": float(ahead.mean() + 1) / 2} if len(ahead) else {})


def _average_precision(table: Confusion) -> float:
    return float(np.diff(table.tp, prepend=0) @ table.precision / table.tp[-1])
