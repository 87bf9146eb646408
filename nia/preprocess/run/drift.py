"""Taking drift and batches out, feature by feature. No injection helps to correct itself."""

import numpy as np

from nia.core.arrays import Bools, Floats
from nia.core.parallel import in_blocks
from nia.stats.ranks import median, robust_spread
from nia.stats.smoothing import Smoother

_WORTH_IT = 4.0  # in twice the log likelihood; below it a feature is left alone


def drift(
    x: Floats, smoother: Smoother, kinds: list[Bools], effects: Floats, always: bool
) -> Floats:
    """What to subtract from each cell.

    `kinds` are the rows that may inform it, each with a level and a noise of its own. `effects` is
    a projection on the study's groups, as the two factors of a product, which is spared. A
    feature that shows little drift is left alone, unless `always`.
    """
    out = np.empty_like(x)

    def block(some: slice) -> None:
        y = np.full_like(x[:, some], np.nan, order="C")
        for rows in kinds:
            y[rows] = x[rows, some] - median(x[rows, some], axis=0)
        y -= effects[0] @ (effects[1].T @ np.nan_to_num(y))
        fit, gains = _fitted(y, smoother, kinds)
        out[:, some] = np.where(always | (gains > _WORTH_IT), fit, 0)

    in_blocks(block, x.shape[1], len(x))
    return out


def _fitted(y: Floats, smoother: Smoother, kinds: list[Bools]) -> tuple[Floats, Floats]:
    """Twice, as the first fit shows how noisy each kind is, and which cells are outliers."""
    noise = [robust_spread(np.diff(y[rows], axis=0)) / np.sqrt(2) for rows in kinds]
    # The variance beyond that from one injection to the next, in whichever kind shows more.
    size = np.max(
        [robust_spread(y[rows]) ** 2 - own**2 for rows, own in zip(kinds, noise, strict=True)],
        axis=0,
    )
    far = y / (1.5 * np.maximum(robust_spread(y), robust_spread(y[kinds[0]])))
    for is_last in (False, True):
        spread = np.ones_like(y)
        for rows, own in zip(kinds, noise, strict=True):
            # A few pools can agree by chance, and rounded values exactly.
            spread[rows] = np.maximum(own, 0.03 * noise[-1] + 1e-3)
        weights = np.nan_to_num(1 / (spread**2 * np.maximum(far**2 / 4, 1)))
        least = spread[kinds[0].argmax()] ** 2
        given = (np.ascontiguousarray(cells.T) for cells in (np.nan_to_num(y), weights))
        fit, gains = smoother.predicted(next(given), next(given), size.clip(0) + least / 2)
        if not is_last:
            rest, noise = y - fit.T, []
            for rows in kinds:
                centre = median(rest[rows], axis=0)
                y[rows] -= centre
                noise.append(robust_spread(rest[rows] - centre))
                far[rows] = (rest[rows] - centre) / noise[-1]
    return fit.T, gains
