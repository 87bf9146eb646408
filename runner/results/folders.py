"""Which folder a run gets, and how earlier results are found again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from nia.core.errors import InputError
from runner.results.record import Record, write_text

OUTPUTS = Path("outputs")
_LOCK = ".lock"
_OURS = (
    *("status.json", "metrics.json", "edges.csv", "nodes.csv", "summary.csv", "ranking.csv"),
    *("sample_notes.csv", "error.txt", "report.html", "figures", ".hydra"),
)


class Index:
    """Small files under outputs/.index that each point to a result folder."""

    def __init__(self, name: str) -> None:
        self.folder = OUTPUTS / ".index" / name

    def add(self, key: str, record: Record) -> None:
        with suppress(OSError):  # results do not depend on it, so a read-only outputs/ is fine
            write_text(self.folder / key, str(record.folder.resolve()))

    def remove(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)

    def get(self, key: str) -> Record | None:
        entry = self.folder / key
        return stored(Path(entry.read_text(encoding="utf-8"))) if entry.exists() else None

    def records(self) -> list[Record]:
        entries = sorted(self.folder.glob("[!.]*"))
        return [record for entry in entries if (record := self.get(entry.name))]


by_fingerprint = Index("fingerprints")
untracked = Index("untracked")  # by id: what MLflow may not yet have in full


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
def claim(wanted: Path | None, name: str, resumable: str | None) -> Iterator[Path]:
    """Hold a folder that is new, or has the sweep whose fingerprint is `resumable`."""
    earlier = by_fingerprint.get(resumable) if resumable else None
    if not wanted and earlier and earlier.fingerprint == resumable:
        with holding(earlier.folder) as held:
            if held:
                yield earlier.folder
                return
    folder = wanted or _new_folder(name)
    is_new = not wanted or not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with holding(folder) as held:
        if not held:
            raise InputError(f"Another run is writing to {folder}. Choose another folder.")
        _refuse_results(folder, resumable)
        try:
            yield folder
        finally:
            if is_new and [path.name for path in folder.iterdir()] == [_LOCK]:
                (folder / _LOCK).unlink()
                folder.rmdir()


def _new_folder(name: str) -> Path:
    stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}"
    folder = OUTPUTS / f"{stem}_{uuid4().hex[:4]}"
    folder.mkdir(parents=True)
    return folder


def _refuse_results(folder: Path, resumable: str | None) -> None:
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
