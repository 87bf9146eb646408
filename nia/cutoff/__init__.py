"""Rules that turn scores into edges."""

from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.best import Best
from nia.cutoff.best_or_top_k import BestOrTopK
from nia.cutoff.own import Own
from nia.cutoff.prior import PriorCutoff
from nia.cutoff.probable import Probable
from nia.cutoff.simple import EveryPair, Fixed, TopK
from nia.cutoff.stability import Stability
from nia.cutoff.statistical import FDR, Bonferroni

__all__ = [
    "FDR",
    "Best",
    "BestOrTopK",
    "Bonferroni",
    "Cutoff",
    "EveryPair",
    "Evidence",
    "Fixed",
    "Own",
    "PriorCutoff",
    "Probable",
    "Selection",
    "Stability",
    "TopK",
]
