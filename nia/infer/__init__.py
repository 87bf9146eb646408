"""Network inference algorithms (NIAs): `infer(table, GeneNet())`."""

from nia.infer.adapters import Command, Estimator
from nia.infer.aracne import ARACNE
from nia.infer.aspirational import Aspirational
from nia.infer.association import Association, infer
from nia.infer.atlas import AtlasGuided
from nia.infer.clr import CLR
from nia.infer.consensus import Consensus
from nia.infer.correlation import Bicor, Pearson, Spearman
from nia.infer.direct import Direct
from nia.infer.genenet import GeneNet
from nia.infer.genie3 import GENIE3
from nia.infer.glasso import GraphicalLasso
from nia.infer.informed import Informed
from nia.infer.kendall import Kendall
from nia.infer.lagged import Lagged
from nia.infer.method import Fit, Method
from nia.infer.mi import MutualInformation
from nia.infer.mrnet import MRNET
from nia.infer.pclrc import PCLRC
from nia.infer.pcor import PartialCorrelation
from nia.infer.samples import Samples

__all__ = [
    "ARACNE",
    "CLR",
    "GENIE3",
    "MRNET",
    "PCLRC",
    "Aspirational",
    "Association",
    "AtlasGuided",
    "Bicor",
    "Command",
    "Consensus",
    "Direct",
    "Estimator",
    "Fit",
    "GeneNet",
    "GraphicalLasso",
    "Informed",
    "Kendall",
    "Lagged",
    "Method",
    "MutualInformation",
    "PartialCorrelation",
    "Pearson",
    "Samples",
    "Spearman",
    "infer",
]
