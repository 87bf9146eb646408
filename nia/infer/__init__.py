"""Network inference algorithms (NIAs): `infer(table, GeneNet())`."""

from nia.infer.association import Association, infer
from nia.infer.clr import CLR
from nia.infer.correlation import Bicor, Pearson, Spearman
from nia.infer.genenet import GeneNet
from nia.infer.method import Fit, Method
from nia.infer.pcor import PartialCorrelation
from nia.infer.samples import Samples

__all__ = [
    "CLR",
    "Association",
    "Bicor",
    "Fit",
    "GeneNet",
    "Method",
    "PartialCorrelation",
    "Pearson",
    "Samples",
    "Spearman",
    "infer",
]
