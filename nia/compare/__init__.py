"""Groups of samples side by side: do their networks differ, where, and through which reaction?"""

from nia.compare.differentiation import Differentiation, differentiation
from nia.compare.groups import Groups
from nia.compare.reactions import neighbourhood_changes, reaction_changes
from nia.compare.rewiring import Rewiring, rewiring

__all__ = [
    "Differentiation",
    "Groups",
    "Rewiring",
    "differentiation",
    "neighbourhood_changes",
    "reaction_changes",
    "rewiring",
]
