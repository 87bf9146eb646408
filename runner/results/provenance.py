"""What a result depends on: config, input files, code and libraries."""

import ast
import os
import platform
import re
import shutil
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nia import __version__
from runner.config.trees import Tree, options
from runner.results.record import checksum, digest

_OURS = ("nia", "runner")
_LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "libroadrunner",
    "mummichog",
    "pygoslin",
    "asari-metabolomics",
)
_PATH = re.compile(r"[\w./+-]+")
_LONGEST_SCRIPT = 1_000_000  # bytes
_NOT_RESULTS = ("tracking", "fresh", "report", "objective")
# The runner's part in a result. The rest of it only schedules, draws and logs.
_WRITERS = ("config/build.py", "config/recipe.py", "execute/job.py", "results/record.py")


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "nia": __version__}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):  # some machines have no wheel of libroadrunner
            found[name] = version(name)
    return found


class Fingerprints:
    """Reads each file once for all the jobs of a sweep."""

    def __init__(self) -> None:
        self._checksum = cache(checksum)
        self._code = cache(self._code_of)

    def inputs(self, config: dict[str, Any]) -> dict[str, str]:
        """Checksums of the files that a config names."""
        return {str(path): self._checksum(path) for path in _named_files(_decisive(config))}

    def of(self, config: dict[str, Any], targets: Iterable[Callable[..., Any]]) -> str:
        # A partial, or what a factory made, does not know the module in which it is named.
        modules = [option.target for option in options(_decisive(config))]
        modules += [str(getattr(target, "func", target).__module__) for target in targets]
        packages = set(map(_package, modules))
        code = [self._code(package) for package in ["nia", *sorted(packages - set(_OURS))]]
        return digest([_decisive(config), self.inputs(config), code, versions()])

    def _code_of(self, package: str) -> str:
        files = _our_files() if package in _OURS else _users_files(package)
        return digest([self._checksum(path) for path in files])


def _decisive(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in _NOT_RESULTS}


def _named_files(config: Tree) -> Iterator[Path]:
    """Every file that an option names, and those in a folder that it may mean as a path."""
    for option in options(config):
        if not isinstance(option.value, str) or not option.value:
            continue
        if option.target.endswith(".Command"):
            yield from _scripts(option.value)
        path = Path(os.path.expanduser(option.value))  # noqa: PTH111 (never raises)
        if os.access(path, os.R_OK):
            # A user's own component need not declare that it takes a path.
            is_path = option.admits(Path) or _package(option.target) not in _OURS
            inside = (
                sorted([*path.glob("*"), *path.glob("*/*")])
                if is_path and path.is_dir()
                else [path]
            )
            yield from filter(Path.is_file, inside)


def _scripts(word: str) -> Iterator[Path]:
    """The files that a word of a command names, and those that such scripts name in turn."""
    program, module = shutil.which(word) or "", f"{word.replace('.', '/')}.py"
    waiting, seen = _files([word, program, module, *_PATH.findall(word)], Path()), set()
    while waiting:
        if (path := waiting.pop()).resolve() not in seen:
            seen.add(path.resolve())
            yield path
            text = path.read_bytes() if path.stat().st_size < _LONGEST_SCRIPT else b"\0"
            if b"\0" not in text and path.suffix not in (".csv", ".tsv"):
                names = sorted(set(_PATH.findall(text.decode(errors="replace"))))
                names += [name.replace(".", "/") + path.suffix for name in names]
                waiting += _files(names, Path()) + _files(names, path.parent)


def _files(names: Iterable[str], folder: Path) -> list[Path]:
    paths = (folder / name for name in names)
    return [path for path in paths if os.access(path, os.R_OK) and path.is_file()]


def _package(name: str) -> str:
    return name.partition(".")[0]


def _our_files() -> list[Path]:
    root = Path(__file__).parents[2]
    files = [*sorted((root / "nia").rglob("*")), *(root / "runner" / name for name in _WRITERS)]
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
            yield from (_package(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield _package(node.module)


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))
