"""Reading users' files."""

from nia.data.table import load_table, read

__all__ = ["load_table", "read"]
