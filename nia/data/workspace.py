"""R files that hold one object, as the cohorts are published."""

from pathlib import Path
from typing import Any

from nia.core.errors import listed, require
from nia.data.rfiles import SUFFIXES, read_r


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def workspace_object(path: Path, name: str) -> Any:
    """The object of this name, or the only one."""
    require(path.is_file(), f"There is no file {path}. Check the path.")
    objects = read_r(path)
    require(name in objects or len(objects) == 1, f"{path} has no '{name}', but {listed(objects)}.")
    return objects.get(name, next(iter(objects.values())))
