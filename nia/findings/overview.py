"""Each sample at a glance. This table holds ids and values, so it is never published."""

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, column_squares, standardise
from nia.core.dataset import BELOW_LIMIT, UNKNOWN, Dataset
from nia.core.labels import group_labels, indicators
from nia.findings.modules import Modules
from nia.stats.adjusting import allow_for, unexplained
from nia.stats.levels import Levels
from nia.stats.moments import first_components
from nia.stats.subsampling import some_of

_ENOUGH_FEATURES, _ENOUGH_ROWS = 1000, 5000
_FAR, _TIMES = 4.0, 3.0  # robust standard deviations, and times a typical sample's mean square


def sample_table(
    data: Dataset, levels: Levels, modules: Modules, group: str | None
) -> pd.DataFrame:
    is_wide = len(levels.names) > _ENOUGH_FEATURES
    x = levels.x[:, some_of(len(levels.names), _ENOUGH_FEATURES)] if is_wide else levels.x
    z = standardise(x)
    places = z @ first_components(z[some_of(len(z), _ENOUGH_ROWS)], 2)[0]
    del z  # as large as the table
    design = np.hstack(
        [allow_for(data).columns, *([indicators(data.samples[group])] if group else [])]
    )
    columns = {
        "sample": data.values.index,
        **({"group": group_labels(data.samples[group]).to_numpy()} if group else {}),
        "pc1": places[:, 0],
        "pc2": places[:, 1],
        "missing": filled(data).mean(axis=1),
        "outlier": _outlying(unexplained(design, x) if design.size else standardise(x)),
    }
    scores = modules.scores(levels.x).T
    return pd.DataFrame(columns | {f"module_{k}": score for k, score in enumerate(scores, 1)})


def filled(data: Dataset) -> Bools:
    """The cells that were missing, as far as preprocessing has marked them."""
    if data.imputed is None:
        return np.zeros((len(data.values), 1), dtype=bool)
    marks = data.imputed.to_numpy()
    return np.asarray((marks == BELOW_LIMIT) | (marks == UNKNOWN))


def _outlying(centred: Floats) -> Bools:
    """The samples that are far from the others in many features."""
    variances = column_squares(centred) / (len(centred) - 1)
    weights = 1 / np.where(variances > 0, variances, np.inf)
    sizes = np.log(np.einsum("ij,ij,j->i", centred, centred, weights) + 1e-12)
    excess = sizes - np.median(sizes)
    return np.asarray(excess > max(_FAR * 1.4826 * np.median(np.abs(excess)), np.log(_TIMES)))
