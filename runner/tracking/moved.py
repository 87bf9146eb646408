"""Mend a store that was moved or copied: MLflow records where artifacts are as absolute paths."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import yaml

from runner.results.record import write_text

ARTIFACTS = "mlartifacts"  # beside a SQLite store
# Those that nia made. Another program's experiment keeps its artifacts where it put them.
_EXPERIMENTS = f"""
    SELECT experiment_id, artifact_location FROM experiments AS e
    WHERE artifact_location LIKE 'file:%/{ARTIFACTS}' AND artifact_location != ? AND (
        EXISTS (SELECT 1 FROM runs JOIN tags USING (run_uuid)
                WHERE experiment_id = e.experiment_id AND key = 'nia.id')
        OR NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = e.experiment_id))"""
_RUNS = "SELECT run_uuid, artifact_uri FROM runs WHERE experiment_id = ?"
_FOLDER = "SELECT value FROM tags WHERE run_uuid = ? AND key = 'folder'"


def local_path(uri: str) -> Path:
    return Path(url2pathname(urlparse(uri).path))


def mend_sqlite(file: Path) -> None:
    """MLflow has no call that changes a location, so this is done in SQL, in one transaction."""
    here = file.parent / ARTIFACTS
    with closing(sqlite3.connect(file, timeout=60)) as store, store:
        for experiment, old in store.execute(_EXPERIMENTS, [here.as_uri()]).fetchall():
            there = local_path(old)
            for run, uri in store.execute(_RUNS, [experiment]).fetchall():
                if uri.startswith(f"{old}/"):
                    _mend_run(store, run, here.as_uri() + uri.removeprefix(old), there, here)
            change = "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?"
            store.execute(change, [here.as_uri(), experiment])


def _mend_run(store: sqlite3.Connection, run: str, uri: str, there: Path, here: Path) -> None:
    store.execute("UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?", [uri, run])
    if not (here / run).exists():  # the store came without its artifacts
        store.execute("DELETE FROM tags WHERE run_uuid = ? AND key = 'nia.logged'", [run])
        if (there / run).exists():
            shutil.copytree(there / run, here / run)
    for (folder,) in store.execute(_FOLDER, [run]).fetchall():
        change = "UPDATE tags SET value = ? WHERE run_uuid = ? AND key = 'folder'"
        store.execute(change, [_followed(folder, there, here), run])


def _followed(folder: str, there: Path, here: Path) -> str:
    """Where a result folder is now, if it came along with a store that went from there to here."""
    while there.name == here.name and there.name:  # up to the folder that was moved
        there, here = there.parent, here.parent
    if Path(folder).is_relative_to(there) and (here / Path(folder).relative_to(there)).exists():
        return str(here / Path(folder).relative_to(there))
    return folder


def mend_file_store(root: Path) -> None:
    """The same for `file:` stores, which keep each run's artifacts in its own folder."""
    for path in root.glob("*/meta.yaml"):
        old = yaml.safe_load(path.read_text(encoding="utf-8")).get("artifact_location", "")
        new = path.parent.as_uri()
        if old != new and old.startswith("file:") and local_path(old).name == path.parent.name:
            for tag in path.parent.glob("*/tags/folder"):
                folder = tag.read_text(encoding="utf-8")
                write_text(tag, _followed(folder, local_path(old), path.parent))
            for meta in [*path.parent.glob("*/meta.yaml"), path]:
                write_text(meta, meta.read_text(encoding="utf-8").replace(old, new))
