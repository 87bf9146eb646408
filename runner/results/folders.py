"""Which folder a run gets, and how earlier results are found again."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from nia.core.errors import InputError, require
from runner.results.record import Record, write_text

OUTPUTS = Path("outputs")
_LOCK = ".lock"
_OURS = (
    *("status.json", "metrics.json", "edges.csv", "nodes.csv", "summary.csv", "ranking.csv"),
    *("sample_notes.csv", "error.txt", "report.html", "figures", ".hydra", "multirun.yaml"),
    *("agreement.csv", "robust_edges.csv", "standings.csv", "leaderboard.csv", "sample_level"),
)


class Index:
    """Small files under outputs/.index that each point to a result folder.

    A folder inside the working folder is named relative to it, so a project can be moved or copied.
    """

    def __init__(self, name: str) -> None:
        self.project = Path.cwd()  # a job may change it while a thread of ours is at work
        self.folder = self.project / OUTPUTS / ".index" / name

    def add(self, key: str, record: Record) -> None:
        with suppress(OSError):  # results do not depend on it, so a read-only outputs/ is fine
            folder = self.project / record.folder
            inside = folder.is_relative_to(self.project)
            write_text(
                self.folder / key, str(folder.relative_to(self.project) if inside else folder)
            )

    def remove(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)

    def get(self, key: str) -> Record | None:
        entry = self.folder / key
        if not entry.exists():
            return None
        path = Path(entry.read_text(encoding="utf-8"))
        named = stored(self.project / path)
        if path.is_absolute():  # perhaps from before a move, as earlier releases wrote all entries
            for depth in range(1, len(path.parts)):
                here = stored(self.project.joinpath(*path.parts[depth:]))
                if here and key in (here.id, here.fingerprint) and (named or here).id == here.id:
                    return here
        return named

    def records(self) -> list[Record]:
        entries = sorted(self.folder.glob("[!.]*"))
        return [record for entry in entries if (record := self.get(entry.name))]


def by_fingerprint() -> Index:
    return Index("fingerprints")


def untracked() -> Index:
    """By id: what MLflow may not yet have in full."""
    return Index("untracked")


def stored(folder: Path) -> Record | None:
    try:
        return Record.load(folder)
    except InputError:
        return None


@contextmanager
def holding(folder: Path) -> Iterator[bool]:
    """Whether this process now has the folder to itself. The lock ends with the process."""
    lock = FileLock(folder / _LOCK)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def claim(folder: Path, is_chosen: bool, resumable: str | None) -> Iterator[Path]:
    """Hold a folder that is new, or has the sweep whose fingerprint is `resumable`."""
    earlier = by_fingerprint().get(resumable) if resumable and not is_chosen else None
    # A folder outside this project may be that of the project it was copied from.
    if earlier and earlier.fingerprint == resumable and _is_in_project(earlier.folder):
        with holding(earlier.folder) as held:
            if held:
                yield earlier.folder
                return
    folder = folder.absolute()
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with holding(folder) as held:
        if not held:
            raise InputError(f"Another run is writing to {folder}. Choose another folder.")
        refuse_results(folder, resumable)
        try:
            yield folder
        finally:
            if is_new and [path.name for path in folder.iterdir()] == [_LOCK]:
                (folder / _LOCK).unlink()
                folder.rmdir()


def _is_in_project(folder: Path) -> bool:
    return folder.is_relative_to(Path.cwd()) and ".." not in folder.parts


def new_name(title: str) -> Path:
    name = re.sub(r"\W+", "_", title)
    return OUTPUTS / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}_{uuid4().hex[:4]}"


def reserve(subdir: str, number: int, taken: dict[Path, int]) -> None:
    """Note a job's folder in `taken`, unless it would mix its files with others."""
    path = Path(subdir)
    require(
        path.parts
        and not path.is_absolute()
        and ".." not in path.parts
        and path.parts[0] not in _OURS,
        f"hydra.sweep.subdir gives job {number} the folder '{subdir}', which is not one of its own "
        "inside the sweep's.",
    )
    require(
        taken.setdefault(path, number) == number,
        f"hydra.sweep.subdir gives jobs {taken[path]} and {number} the same folder, '{subdir}', "
        "and nothing is overwritten. Add ${hydra.job.num} to it.",
    )


def refuse_results(folder: Path, resumable: str | None) -> None:
    if record := stored(folder):
        # A single run that did not finish has nothing to lose.
        unfinished = record.job_folders is None and record.state != "done"
        taken = not unfinished and record.fingerprint != resumable
    else:
        taken = any(path.name in _OURS or path.name.isdigit() for path in folder.iterdir())
    if taken:
        raise InputError(
            f"{folder} already holds results of another run (other config, inputs or code), and "
            "nothing is overwritten. Choose another folder, or leave the folder out to get a new "
            "one; a sweep reuses its unchanged jobs either way."
        )
