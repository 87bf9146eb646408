"""Reading users' files."""

from nia.data.cohorts import load_cohorts
from nia.data.joining import by_source, join, load_joined
from nia.data.table import load_table, read

__all__ = ["by_source", "join", "load_cohorts", "load_joined", "load_table", "read"]
