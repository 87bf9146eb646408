"""The config groups and their options, built in and the user's own."""

from collections.abc import Sequence
from pathlib import Path

from nia.core.errors import require

_PAPERS = ("archinuk", "benedetti", "glycomics", "tcga")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it alongside.
BUILT_IN = _PACKAGE.parent / "conf"
if not (_PACKAGE.parent / "pyproject.toml").exists():
    BUILT_IN = _PACKAGE / "conf"


def options(folders: Sequence[Path] = ()) -> dict[str, dict[str, Path]]:
    """Group to option to file."""
    found: dict[str, dict[str, Path]] = {}
    for folder in (BUILT_IN, *folders):
        require(folder.is_dir(), f"--config-dir {folder} is not a folder.")
        for path in sorted(folder.glob("*/*.yaml")):
            if path.parent.name == "hydra":  # Hydra's settings are no group of options
                continue
            group = found.setdefault(path.parent.name, {})
            # Hydra would silently take the first of the two.
            require(
                group.setdefault(path.stem, path).samefile(path),
                f"{path} has the name of an option that exists already "
                f"({path.parent.name}={path.stem}). Rename your file.",
            )
    return found


def in_order(options: dict[str, Path]) -> list[tuple[str, str]]:
    """A group's options and their descriptions: the everyday ones, then peers, then the papers'."""

    def place(row: tuple[str, str]) -> tuple[bool, bool]:
        return row[0].startswith(_PAPERS), row[1].startswith("Peer")

    return sorted(((name, description(path)) for name, path in options.items()), key=place)


def description(path: Path) -> str:
    """An option's first comment line."""
    lines = path.read_text(encoding="utf-8").splitlines()
    first = next((line for line in lines if "@package" not in line), "")
    return first.lstrip("# ") if first.startswith("#") else ""


def is_global(path: Path) -> bool:
    """Whether a file's keys stand at the top of the config, not under its group."""
    return "@package _global_" in path.read_text(encoding="utf-8")
