"""What cleaning leaves for the reader, beside the values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import pandas as pd


@dataclass(frozen=True, eq=False)
class Quality:
    """Later steps leave it as it is, so it keeps injections and features that they drop."""

    cleaned: pd.DataFrame  # the study's injections x features
    pools: pd.DataFrame  # what correction leaves of each pool, around 0
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    private: dict[str, pd.DataFrame] = field(default_factory=dict)  # those of single injections
    metrics: dict[str, float] = field(default_factory=dict)
    # The column of the run order, if a jump that was removed may have parted groups.
    doubtful_order: str | None = None

    @classmethod
    def joined(cls, parts: Mapping[str, "Quality"]) -> Self:
        """Of named tables on the same samples."""

        def stacked(kind: str) -> dict[str, pd.DataFrame]:
            own = {source: vars(part)[kind] for source, part in parts.items()}
            return {
                name: pd.concat(t[name].assign(table=s) for s, t in own.items() if name in t)
                for name in dict.fromkeys(name for tables in own.values() for name in tables)
            }

        cleaned = pd.concat([part.cleaned for part in parts.values()], axis=1)
        pools = pd.concat([part.pools for part in parts.values()], keys=list(parts))
        metrics = {f"{k}_{s}": v for s, part in parts.items() for k, v in part.metrics.items()}
        order = next(filter(None, (part.doubtful_order for part in parts.values())), None)
        return cls(cleaned, pools, stacked("tables"), stacked("private"), metrics, order)


def proviso(materials: pd.DataFrame) -> str:
    """What a sentence about their CVs has to add."""
    return ", if the logs are to base 2" if "assumed_log_base" in materials else ""
