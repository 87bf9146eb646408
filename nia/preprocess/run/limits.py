"""Each feature's figures of quality, and the limits that the field sets on them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, column_squares
from nia.core.dataset import Dataset
from nia.core.errors import counted, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import in_blocks
from nia.preprocess.controls import STUDY
from nia.preprocess.edits import without_features
from nia.preprocess.run.injections import BLANK, FEWEST_POOLS, POOL, Run
from nia.stats.pools import TRUSTED_POOLS, UNLIKE
from nia.stats.ranks import median, robust_spread

# Dunn et al. 2011 and Broadhurst et al. 2018, and the customary ratio to blanks.
USUAL = {"max_cv": 0.3, "max_d_ratio": 0.5, "min_detection": 0.7, "min_blank_ratio": 3.0}
# The D-ratio at which four fifths of the variance are technical. A better feature still tells its
# neighbours apart, which would be joined if it were dropped.
_MOSTLY_NOISE = 0.9
_TELLING = 0.6  # the median D-ratio; in a worse run, chance decides which features pass that
_UNLIKE = Note(
    "The pools vary nearly as much as the samples. Either they are not one material, or the run "
    "shows little but noise.",
    warning=True,
)
_BASE = Note(
    "CVs, ratios to blanks and the search for failed injections take these logs to be in base 2. "
    "In another base they miss faults, and no feature is dropped for its blanks unasked. Set "
    f"{option('dataset.log_base')} to 2, e or 10.",
    warning=True,
)
_TOO_MANY = Note(
    "Most features fail a usual limit of quality, so it dropped none unasked. Check that "
    f"the pools and blanks are what they seem; {option('preprocess.controls')} names them.",
    warning=True,
)


def variation(logs: Floats) -> Floats:
    """The coefficient of variation of each column's amounts; NaN for fewer than three."""

    def block(some: slice) -> Floats:
        seen = ~np.isnan(own := logs[:, some])
        amounts, count = np.nan_to_num(np.exp2(own - np.fmax.reduce(own))), seen.sum(axis=0)
        count = np.where(count >= FEWEST_POOLS, count, np.nan)
        excess = count * column_squares(amounts) / amounts.sum(axis=0).clip(1e-300) ** 2 - 1
        return np.asarray(np.sqrt(excess.clip(0) * count / (count - 1)))

    return np.concatenate(in_blocks(block, logs.shape[1], len(logs)))


def _spread(logs: Floats) -> Floats:
    return robust_spread(logs - median(logs, axis=0))


def figures(run: Run, cleaned: Floats, groups: Bools) -> pd.DataFrame:
    """A row for each feature. `groups` is groups x samples, and its first row has all samples."""
    pools, samples, blanks = (run.being(kind) for kind in (POOL, STUDY, BLANK))
    found = {"detection": (groups @ ~np.isnan(run.x[samples]) / groups.sum(axis=1)[:, None]).max(0)}
    if pools.any():
        technical, total = (_spread(cleaned[rows]) for rows in (pools, samples))
        found["qc_cv_before"], found["qc_cv"] = variation(run.x[pools]), variation(cleaned[pools])
        found["d_ratio"] = np.where(np.isnan(found["qc_cv"]), np.nan, technical / total)
        found["qc_detection"] = (~np.isnan(run.x[pools])).mean(axis=0)
    if blanks.any():
        level = np.fmax.reduce([median(run.x[samples][rows], axis=0) for rows in groups])
        # The median, as one blank after a strong sample carries it over.
        background = np.median(np.nan_to_num(2 ** (run.x[blanks] - level).clip(max=60)), axis=0)
        found["blank_ratio"] = 1 / np.where(background > 0, background, np.nan)
    return pd.DataFrame(found)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A limit that is set drops what fails it. Otherwise the usual one marks such features, and
    drops those that are mostly noise or background."""

    max_cv: float | None = None
    max_d_ratio: float | None = None
    min_detection: float | None = None
    min_blank_ratio: float | None = None

    def check_limits(self) -> None:
        for name in USUAL:
            require((vars(self)[name] or 0) >= 0, f"{name} must be 0 or more.")
        require((self.min_detection or 0) <= 1, "min_detection is a share, such as 0.7 for 70%.")
        require(not 5 <= (self.max_cv or 0) <= 100, "max_cv is a share, such as 0.3 for 30%.")

    def applied(
        self, data: Dataset, table: pd.DataFrame, pools: int, is_log2: bool
    ) -> tuple[Dataset, pd.DataFrame]:
        """The data without the features that go, and all figures with `fails` and `dropped`."""
        verdicts = []
        for name, words, fails, drops in self._verdicts(table, pools):
            is_blank, is_unasked = name == "min_blank_ratio", vars(self)[name] is None
            if is_unasked and is_blank and not is_log2:
                drops = np.zeros_like(drops)
            elif is_unasked and (~drops).sum() < max((0.2 if is_blank else 0.5) * len(drops), 2):
                data, drops = data.noting(_TOO_MANY), np.zeros_like(drops)
            verdicts.append((name, words, fails, drops))
        if pools >= TRUSTED_POOLS and table["d_ratio"].median() > UNLIKE:
            data = data.noting(_UNLIKE)
        if not is_log2 and table.shape[1] > 1:
            data = data.noting(_BASE)
        faults = np.array([np.where(fails, words, "") for _, words, fails, _ in verdicts]).T
        fails = pd.Series(["; ".join(filter(None, own)) for own in faults], table.index, "str")
        table = table.drop(columns="detection").assign(fails=fails.where(fails != ""))
        shown = table.dropna(axis=1, how="all").drop(columns=list(data.features), errors="ignore")
        data = replace(data, features=data.features.join(shown))
        for name, words, _, drops in verdicts:
            if (gone := data.values.columns.isin(table.index[drops])).any():
                words += " and mostly noise" if name == "max_cv" and self.max_cv is None else ""
                limit = option(f"preprocess.{name}")
                data = without_features(data, gone, f"by {limit}: {words}", "Loosen that limit.")
                method = f"Quality control removed {counted(gone.sum(), 'feature')}: {words}."
                data = data.noting(Note(method=method))
        return data, table.assign(dropped=~table.index.isin(data.names))

    def _verdicts(self, table: pd.DataFrame, pools: int) -> Iterator[tuple[str, str, Bools, Bools]]:
        """For each option: the fault in words, the features that have it, and those it drops."""
        limit = {k: usual if vars(self)[k] is None else vars(self)[k] for k, usual in USUAL.items()}
        table = table.reindex(
            columns=["qc_cv", "d_ratio", "qc_detection", "blank_ratio", "detection"]
        )
        cv, ratio, in_pools, over_blank, in_samples = table.to_numpy().T
        noisy, drowned = cv > limit["max_cv"], ratio > limit["max_d_ratio"]
        rare, background = in_pools < limit["min_detection"], over_blank < limit["min_blank_ratio"]
        is_telling = pools >= TRUSTED_POOLS and pd.Series(ratio).median() < _TELLING
        is_noise = noisy & drowned & (ratio > _MOSTLY_NOISE) & is_telling
        # A pool dilutes what only one group has, and a bought one may lack it.
        is_rare = rare & (in_samples < limit["min_detection"]) & (pools >= TRUSTED_POOLS)
        for name, words, fails, usually in [
            ("min_blank_ratio", "under {:g} times the blanks", background, background),
            ("min_detection", "detected in under {:.0%} of the pools", rare, is_rare),
            ("max_cv", "QC CV over {:.0%}", noisy, is_noise),
            ("max_d_ratio", "D-ratio over {:.0%}", drowned, is_noise & (self.max_cv is None)),
        ]:
            yield (
                name,
                words.format(limit[name]),
                fails,
                usually if vars(self)[name] is None else fails,
            )
