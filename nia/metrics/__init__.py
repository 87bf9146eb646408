"""Scores of an inferred network against a known one."""

from nia.metrics.centrality import centralities, centrality
from nia.metrics.pairwise import pairwise, ranking
from nia.metrics.scores import Metric, Scores

__all__ = ["Metric", "Scores", "centralities", "centrality", "pairwise", "ranking"]
