"""Other people's methods as NIAs, from YAML alone."""

from nia.infer.adapters.command import Command
from nia.infer.adapters.estimator import Estimator

__all__ = ["Command", "Estimator"]
