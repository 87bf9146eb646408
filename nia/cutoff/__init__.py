"""Rules that turn scores into edges."""

from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.best import Best
from nia.cutoff.simple import EveryPair, Fixed, TopK
from nia.cutoff.statistical import FDR, Bonferroni

__all__ = [
    "FDR",
    "Best",
    "Bonferroni",
    "Cutoff",
    "EveryPair",
    "Evidence",
    "Fixed",
    "Selection",
    "TopK",
]
