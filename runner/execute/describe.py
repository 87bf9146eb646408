"""What a job's record says of it: its name, labels and config, without anything private."""

import copy
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nia.core.errors import require
from runner.config.trees import Argument, Keys, Tree, at, leaves, options
from runner.execute.checked import CheckedJob
from runner.results.privacy import HIDDEN, SampleIds, without_credentials
from runner.results.provenance import versions
from runner.results.record import Record

_BARE = ("task", "dataset", "nia", "simulator", "cutoff_rule")  # their values speak for themselves
_UNNAMED = ("report", "tracking", "fresh", "objective", "experiment", "metrics", "dataset")
_MOST_TYPED = 3  # of the command line's values, in a single run's name
_ESCAPED = re.compile(r"\\([\\()\[\]{}:=, ])")  # by Hydra, in the text of a list or mapping


class Describer:
    def __init__(self) -> None:
        self._hidden: dict[str, list[Any]] = {}  # a label's values, to tell them apart by number

    def record(
        self, checked: CheckedJob, folder: Path, swept: Sequence[str] | None, ids: SampleIds
    ) -> Record:
        """`swept` is None for a single run."""
        job, declared = checked.job, list(options(checked.job.config))
        private = _private(checked, declared, ids)
        config = copy.deepcopy(without_credentials(job.config)) | {"fresh": False}
        for keys in private:
            at(config, keys[:-1])[keys[-1]] = HIDDEN
        hidden = {_dotted(keys[:depth]) for keys in private for depth in range(2, len(keys) + 1)}
        for key in sorted(hidden) if checked.is_read else ():
            require(
                key not in job.subdir,
                f"hydra.sweep.subdir would put a sample's id, from {key}, into a folder's name. "
                f"Add hydra.job.config.override_dirname.exclude_keys=[{key}].",
            )
        labels = {key: self._label(key, value, hidden, ids) for key, value in job.labels.items()}
        paths = {_dotted(option.keys) for option in declared if option.admits(Path)}
        if swept is None:
            typed = {
                key: value
                for key, value in job.typed.items()
                if key.partition(".")[0] not in _UNNAMED and key not in {"task", "nia", *paths}
            }
            shown = {
                "task": labels["task"],
                "dataset": data_name(checked, ids),
                "nia": labels["nia"],
            }
            shown |= {k: self._label(k, typed[k], hidden, ids) for k in [*typed][:_MOST_TYPED]}
        else:
            shown = {key: labels[key] for key in ["nia", *swept] if key in labels}
        return Record(
            folder,
            " ".join(_word(key, value, key in paths) for key, value in shown.items()),
            fingerprint=checked.fingerprint,
            config=config,
            labels=labels,
            inputs={ids.hide(path): checksum for path, checksum in checked.inputs.items()},
            versions=versions(),
        )

    def _label(self, key: str, value: Any, hidden: set[str], ids: SampleIds) -> Any:
        if isinstance(value, str) and value.startswith(("[", "{")):
            value = _ESCAPED.sub(r"\1", value)
        is_mapping = str(value).startswith("{") and any(k.startswith(f"{key}.") for k in hidden)
        if key not in hidden and not is_mapping and not ids.find(str(value)):
            return without_credentials(value)
        seen = self._hidden.setdefault(key, [])
        seen += [] if value in seen else [value]
        return f"{HIDDEN}{seen.index(value) + 1}" if seen.index(value) else HIDDEN


def data_name(checked: CheckedJob, ids: SampleIds) -> str:
    """A file's own name, and otherwise that of the option that was chosen."""
    is_file = checked.job.config["dataset"].get("path") and checked.dataset
    return ids.hide(checked.dataset["name"] if is_file else checked.job.labels["dataset"])


def _private(checked: CheckedJob, declared: Sequence[Argument], ids: SampleIds) -> list[Keys]:
    """The values that name a sample. Where the data could not be read, any text might."""
    texts = [option for option in declared if _is_text(option)]
    found = [o.keys for o in texts if not checked.is_read or ids.are_in_option(o.value)]
    lists = {keys[:-1] for keys in found if isinstance(keys[-1], int)}
    found += [option.keys for option in texts if option.keys[:-1] in lists]
    needed = [("tracking", "uri"), ("tracking", "experiment")]  # by `nia sync`
    return found + [
        keys
        for keys, value in leaves(checked.job.config)
        if isinstance(value, str) and keys not in needed and ids.find(value)
    ]


def _is_text(option: Argument) -> bool:
    if option.keys[-1] == "_target_" or option.value in (None, "") or option.admits(Path):
        return False
    if option.hint is None:
        return isinstance(option.value, str) or isinstance(option.keys[-1], int)
    return option.admits(str)


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def varying(labels: Sequence[Tree]) -> list[str]:
    keys = dict.fromkeys(key for job in labels for key in job)
    return [key for key in keys if len({str(job.get(key)) for job in labels}) > 1]


def _word(key: str, value: Any, is_path: bool) -> str:
    """A label in a run's name: `clr_mi`, `n=200`, `noise=0.1`."""
    if key in _BARE:
        return str(value)
    short = "n" if key == "task.n_samples" else key.rpartition(".")[2]
    if isinstance(value, float):
        value = f"{value:.4g}"
    if is_path and isinstance(value, str):  # with the folder, where that names the cohort
        path = Path(value)
        value = "/".join(path.parts[-2:]) if path.name.startswith("values.") else path.name
    return f"{short}={value}"
