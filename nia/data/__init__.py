"""Reading users' files."""

from nia.data.table import load_table

__all__ = ["load_table"]
