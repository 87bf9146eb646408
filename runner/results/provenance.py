"""What a result depends on (config, input files, code), and what of that may be published."""

import ast
import hashlib
import json
import os
import platform
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nia import __version__
from runner.results.record import checksum

_OURS = ("nia", "runner")
_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "libroadrunner")
_NOT_RESULTS = ("tracking", "fresh", "report")
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]*(?=@)|(?:(?<=password=)|(?<=pwd=)|(?<=token=)|(?<=secret=))[^&;\s]+", re.I
)
HIDDEN = "***"


def without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_credentials(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_credentials(item) for item in value]
    return _CREDENTIALS.sub(HIDDEN, value) if isinstance(value, str) else value


def public(value: Any, key: str = "") -> Any:
    """A config without credentials or sample ids, which stand in options named `*_ids`."""
    if key.endswith("_ids") and value:
        return HIDDEN
    if isinstance(value, dict):
        return {name: public(item, str(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [public(item) for item in value]
    return without_credentials(value)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), "nia": __version__} | libraries


class Fingerprints:
    """Reads each file once for all the jobs of a sweep."""

    def __init__(self) -> None:
        self._checksum = cache(checksum)
        self._code = cache(self._code_of)

    def inputs(self, config: dict[str, Any]) -> dict[str, str]:
        """Checksums of the files that a config names."""
        return {str(path): self._checksum(path) for path in _named_files(_decisive(config))}

    def of(self, config: dict[str, Any], targets: Iterable[Callable[..., Any]]) -> str:
        packages = {str(target.__module__).partition(".")[0] for target in targets}
        code = [self._code(package) for package in ["nia", *sorted(packages - set(_OURS))]]
        return digest([_decisive(config), self.inputs(config), code, versions()])

    def _code_of(self, package: str) -> str:
        files = _our_files() if package in _OURS else _users_files(package)
        return digest([self._checksum(path) for path in files])


def _decisive(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in _NOT_RESULTS}


def _named_files(value: Any, key: str = "") -> Iterator[Path]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _named_files(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from _named_files(item, key)
    elif isinstance(value, str) and value:
        path = Path(os.path.expanduser(value))  # noqa: PTH111 (never raises)
        if os.access(path, os.R_OK):
            inside = sorted(path.iterdir()) if key.endswith("path") and path.is_dir() else [path]
            yield from filter(Path.is_file, inside)


def _our_files() -> list[Path]:
    root = Path(__file__).parents[2]
    files = sorted(path for package in _OURS for path in (root / package).rglob("*"))
    return [path for path in files if path.is_file() and "__pycache__" not in path.parts]


def _users_files(package: str) -> list[Path]:
    """The source of a user's package, and of the uninstalled modules that it imports."""
    files, waiting, seen = [], [package], {package, *_OURS}
    while waiting:
        name = waiting.pop()
        if not (spec := find_spec(name)):
            continue
        folders = spec.submodule_search_locations or []
        found = [path for folder in folders for path in Path(folder).rglob("*.py")]
        if spec.has_location and spec.origin and not found:
            found = [Path(spec.origin)]
        if name == package or not any(map(_is_installed, found)):
            files += found
            imported = {module for path in found for module in _imports(path)} - seen
            seen |= imported
            waiting += imported
    return sorted(files)


def _imports(path: Path) -> Iterator[str]:
    if _is_installed(path) or path.suffix != ".py":
        return
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))
