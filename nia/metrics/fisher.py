"""Fisher's exact test in log space, since real tables go far below 1e-308."""

import numpy as np
from scipy import stats

from nia.arrays import Floats
from nia.metrics.confusion import Confusion


def overlap(table: Confusion) -> Floats:
    """-log10 p for a network sharing at least so many edges with the known one."""
    total = table.tp + table.fp + table.fn + table.tn
    log_p = stats.hypergeom.logsf(table.tp - 1, total, table.tp + table.fn, table.tp + table.fp)
    return np.asarray(np.abs(log_p) / np.log(10))
