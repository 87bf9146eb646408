"""Result folders: the record of every run, from which reports and MLflow are filled.

status.json is written last and lists the other files with their checksums, so a folder counts as
finished only when all of it is there.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from nia.core.errors import InputError, require
from nia.core.notes import Note
from nia.core.spreadsheet import protect, restore

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
STATUS = "status.json"
DATASET = "dataset.json"
PRIVATE = "sample_level"  # the folder of tables and views that show single samples
_LONG = 20_000  # rows
State = Literal["running", "done", "skipped", "failed", "interrupted"]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` only once it is wholly written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        yield partial
        os.replace(partial, path)  # noqa: PTH105
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def write_table(path: Path, table: "pd.DataFrame") -> list[str]:
    """Write a CSV in which text stays text in a spreadsheet. Returns its text columns."""
    text = [name for name in table if table[name].dtype.kind == "O"]
    safe = table.assign(
        **{name: table[name].map(lambda v: protect(str(v)), na_action="ignore") for name in text}
    )
    safe = safe.rename(columns=protect)
    with atomic(path) as partial:
        if len(safe) < _LONG and safe.size < 20 * _LONG:
            safe.to_csv(partial, index=False, lineterminator="\n")
        else:
            _write_long(partial, safe)
    return text


def _write_long(path: Path, table: "pd.DataFrame") -> None:
    """Ten times faster than pandas. It quotes all text."""
    import pyarrow as pa
    from pyarrow import csv

    as_text = {name: "str" for name in table if table[name].dtype.kind not in "fiu"}
    csv.write_csv(pa.Table.from_pandas(table.astype(as_text), preserve_index=False), path)


def _read_table(path: Path, text: list[str], most: int | None = None) -> "pd.DataFrame":
    import pandas as pd

    table = pd.read_csv(
        path,
        converters={protect(c): lambda v: restore(v) or None for c in text},
        nrows=most,
        keep_default_na=False,
        na_values=[""],
    )
    return table.rename(columns=restore).copy()  # in one piece, or pandas warns of a wide one


@dataclass
class Record:
    """A run's or sweep's folder and its status.json. Holds nothing private."""

    folder: Path
    name: str  # readable, as in MLflow
    state: State = "running"
    reason: str = ""  # why it was skipped; the cause of a failure stays in the local error.txt
    id: str = field(default_factory=lambda: uuid4().hex)
    format: int = FORMAT
    fingerprint: str = ""  # of config, inputs and code
    config: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)  # chosen options, and swept values
    swept: list[str] = field(default_factory=list)  # the labels that differ between a sweep's jobs
    job_folders: list[str] | None = None  # None for a single run
    simulated: bool = False
    notes: list[Note] = field(default_factory=list)
    text_columns: dict[str, list[str]] = field(default_factory=dict)  # one entry a table
    files: dict[str, str] = field(default_factory=dict)  # name to sha256, or to "" until written
    inputs: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    started: float = 0.0
    finished: float = 0.0
    reused_from: str = ""

    @classmethod
    def load(cls, folder: Path) -> "Record":
        try:
            status = json.loads((folder / STATUS).read_text(encoding="utf-8"))
        except (FileNotFoundError, NotADirectoryError, json.JSONDecodeError):
            raise InputError(f"{folder} is not a result folder: no readable {STATUS}.") from None
        require(isinstance(status, dict) and "format" in status, f"{folder} is not a nia result.")
        require(status["format"] <= FORMAT, f"{folder} was written by a newer nia; upgrade nia.")
        # A folder may come from someone else, and its files get deleted, copied and uploaded.
        jobs = status["job_folders"] or []
        for name in [status["id"], *status["files"], *status["text_columns"], *jobs]:
            inside = not Path(name).is_absolute() and ".." not in Path(name).parts
            require(inside, f"{folder / STATUS} names '{name}', which is outside its folder.")
        notes = [
            Note(**note | {key: tuple(note[key]) for key in ("features", "citations")})
            for note in status.pop("notes")
        ]
        return cls(folder, notes=notes, **status)

    def save(self) -> None:
        status = asdict(self)
        del status["folder"]
        for note in status["notes"]:
            del note["samples"]
        write_text(self.folder / STATUS, json.dumps(status, indent=1, ensure_ascii=False))

    def interrupt(self) -> None:
        """Record that the process which was writing here has gone."""
        if self.state == "running":
            self.state, self.finished = "interrupted", time.time()
            self.save()

    def add_files(self, names: list[str]) -> None:
        self.files |= {name: checksum(self.folder / name) for name in names}

    def is_whole(self) -> bool:
        return self.state == "done" and all(
            (self.folder / name).is_file() and checksum(self.folder / name) == digest
            for name, digest in self.files.items()
        )

    @cached_property
    def jobs(self) -> list["Record"]:
        """The jobs of a sweep that have a status, in sweep order."""
        folders = [self.folder / name for name in self.job_folders or []]
        return [Record.load(folder) for folder in folders if (folder / STATUS).exists()]

    @property
    def metrics(self) -> dict[str, float]:
        return self._read("metrics.json")

    @property
    def dataset(self) -> dict[str, Any]:
        """The name, digest and shape of the data as read."""
        return self._read(DATASET)

    def _read(self, name: str) -> dict[str, Any]:
        if not self.files.get(name):
            return {}
        return dict(json.loads((self.folder / name).read_text(encoding="utf-8")))

    def table(self, name: str, most: int | None = None) -> "pd.DataFrame | None":
        """A result table with its names exactly as they were, or None if the run has none."""
        if name not in self.text_columns:
            return None
        return _read_table(self.folder / f"{name}.csv", self.text_columns[name], most)

    def private_tables(self) -> dict[str, Path]:
        """Those with a row for each sample. `files` never lists them, so nothing uploads them."""
        return {path.stem: path for path in sorted((self.folder / PRIVATE).glob("*.csv"))}

    def private_table(self, name: str) -> "pd.DataFrame | None":
        path = self.private_tables().get(name)
        return _read_table(path, ["sample", "group"]) if path else None
