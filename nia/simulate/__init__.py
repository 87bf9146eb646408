"""Simulated cohorts whose true network is known: `time_course(arachidonic_acid())`."""

from nia.simulate.graphs import graph_blueprint
from nia.simulate.kinetic import steady_state, time_course
from nia.simulate.measurement import Measurement
from nia.simulate.model import KineticModel
from nia.simulate.networks import random_network
from nia.simulate.reactions import arachidonic_acid, load_reactions
from nia.simulate.sbml import load_sbml
from nia.simulate.series import series

__all__ = [
    "KineticModel",
    "Measurement",
    "arachidonic_acid",
    "graph_blueprint",
    "load_reactions",
    "load_sbml",
    "random_network",
    "series",
    "steady_state",
    "time_course",
]
