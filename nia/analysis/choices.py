"""The arguments of a task's function, as the objects that the command builds from YAML."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import networkx as nx
import pandas as pd
from threadpoolctl import threadpool_limits

from nia import cutoff as cutoffs
from nia import infer as methods
from nia import preprocess as presets
from nia.analysis.across_cohorts import AcrossCohorts
from nia.analysis.assembly import Assembly, Inputs
from nia.analysis.result import Result
from nia.analysis.task import Task
from nia.core.arguments import built, hints, sample_columns
from nia.core.dataset import Dataset
from nia.core.errors import InputError, require, unknown
from nia.core.messages import option
from nia.core.network import Network
from nia.cutoff import Best, Cutoff
from nia.data import load_table, read
from nia.data.cohorts import Cohorts, read_cohorts
from nia.data.table import Table
from nia.infer import Method
from nia.infer.method import Wrapper, as_method
from nia.preprocess import Auto
from nia.preprocess.presets import Preset
from nia.prior import (
    from_annotation,
    from_atlas,
    from_file,
    from_human_gem,
    from_igg,
    from_model,
    from_names,
    held_out,
)
from nia.prior.derived import Loader
from nia.prior.match import match
from nia.simulate.measurement import Measurement
from nia.study import Step

Kind = TypeVar("Kind")
MethodChoice = str | Method | Callable[..., Any]
Known: TypeAlias = str | Path | pd.DataFrame | nx.Graph | Network | Loader
_One: TypeAlias = Table | Dataset
Tables: TypeAlias = _One | list[_One] | tuple[_One, ...] | Mapping[str, _One]
DEFAULT_METHOD = "direct"
_RULES: dict[str, Loader | None] = {  # the known networks that need no file
    "none": None,
    "auto": from_names,
    "atlas": from_atlas,
    "human_gem": from_human_gem,
    "model": from_model,
    "held_out": held_out,
    "igg": from_igg,
    **{rule: partial(from_igg, rule=rule) for rule in ("one_sugar", "subclass")},
    **{level: partial(from_annotation, column=level) for level in ("sub_pathway", "super_pathway")},
}


def analyse(
    task: Task, data: Tables, method: MethodChoice = DEFAULT_METHOD, **choices: Any
) -> Result:
    return Choices.of(task, data, **choices).run(task, method)


@dataclass(frozen=True)
class Choices:
    """Prepared data, and what is to be done with them whichever NIA runs."""

    assembly: Assembly
    inputs: Inputs
    cutoff: Cutoff | None

    @classmethod
    def of(
        cls,
        task: Task,
        data: Tables | Callable[[int], Dataset],
        measured: Measurement | None = None,
        /,
        *,
        cutoff: str | Cutoff | None = None,
        preprocess: str | Step | None = None,
        prior: Known | None = None,
        reference: Known | None = None,
        seed: int = 0,
        **options: Any,
    ) -> "Choices":
        """`options` are those of reading and of preprocessing, whose names all differ."""
        require(isinstance(seed, int) and seed >= 0, f"seed must be 0 or more, not {seed}.")
        steps = {name: options.pop(name) for name in hints(Auto).keys() & options.keys()}
        for name in options.keys() - hints(load_table).keys() - {"options"}:
            named = [*vars(task), *hints(cls.of), *hints(load_table), *hints(Auto)]
            valid = [one for one in named if one not in {"task", "data", "measured", "return"}]
            raise InputError(
                f"{unknown('option', name, valid)} The options of a NIA or cutoff go to its "
                "object, as in cutoff=nia.cutoff.FDR(level=0.01)."
            )
        table = data(0) if callable(data) else data
        from_a_model = isinstance(table, Dataset) and table.network is not None
        preset = _preset(preprocess or ("none" if from_a_model and not steps else "auto"), steps)
        columns = [*options.pop("sample_columns", ()), *_columns(task), *_columns(preset)]
        usual = ("model", "model") if from_a_model else ("auto", "none")
        as_read = _read(task, table, sample_columns=columns, **options)
        assembly = Assembly(
            task,
            data if callable(data) else lambda _: cast(Dataset, as_read),
            lambda seed: (
                replace(measured, seed=seed) if measured and seed is not None else measured
            ),
            preset,
            _loader(usual[0] if prior is None else prior),
            _loader(usual[1] if reference is None else reference),
            seed,
        )
        with threadpool_limits(1):
            inputs = assembly.inputs(as_read)
        return cls(assembly, inputs, cutoff_named(cutoff) if isinstance(cutoff, str) else cutoff)

    def run(self, task: Task, method: MethodChoice) -> Result:
        nia = method_named(method) if isinstance(method, str) else as_method(method)
        cutoff = self.cutoff or cutoff_named(
            task.cutoff or ("probable" if nia.has_probabilities else "fdr")
        )
        study = self.assembly.study(self.inputs, nia, cutoff)
        with threadpool_limits(1):  # our own loops share the cores, as in the command
            task.check(study)
            return task.answer(study)


def _read(task: Task, data: Tables, **options: Any) -> Dataset | Cohorts:
    if not isinstance(data, list | tuple | Mapping):
        return read(data, **options)
    require(isinstance(task, AcrossCohorts), "Give one table: a path, DataFrame or array.")
    return read_cohorts(data, **options)


def method_named(name: str) -> Method:
    """A NIA by the `name` that its class declares. A wrapper's base follows it: clr_pearson."""
    kinds = _declared(methods, Method)
    head, _, base = name.partition("_")
    if head not in kinds or (base and not issubclass(kinds[head], Wrapper)):
        raise unknown("method", name, kinds)
    kind: Callable[..., Method] = kinds[head]
    return kind(method_named(base or "mi")) if issubclass(kinds[head], Wrapper) else kind()


def cutoff_named(name: str) -> Cutoff:
    rules: dict[str, Callable[[], Cutoff]] = {**_declared(cutoffs, Cutoff)}
    rules |= {"best_f1": partial(Best, "f1"), "best_mcc": partial(Best, "mcc")}
    if name not in rules:
        raise unknown("cutoff", name, rules)
    return rules[name]()


def _preset(choice: str | Step, options: Mapping[str, Any]) -> Step | None:
    if isinstance(choice, str) and choice != "none":
        kinds = _declared(presets, Preset)
        if choice not in kinds:
            raise unknown("preprocess", choice, [*kinds, "none"])
        return built(kinds[choice], options, "preprocess")
    if isinstance(choice, Preset):
        return replace(choice, **options)
    require(
        not options,
        f"{', '.join(options)} needs a preset, such as {option('preprocess', 'covariates')}.",
    )
    return None if isinstance(choice, str) else choice


def _declared(module: object, base: type[Kind]) -> dict[str, type[Kind]]:
    """A package's classes of one kind, by their `name`."""
    kinds = [k for k in vars(module).values() if isinstance(k, type) and issubclass(k, base)]
    return {vars(kind)["name"]: kind for kind in kinds if "name" in vars(kind)}


def _columns(component: object) -> list[str]:
    if not is_dataclass(component):
        return []
    options = {field.name: getattr(component, field.name) for field in fields(component)}
    return sample_columns(type(component), options)


def _loader(known: Known) -> Loader | None:
    if isinstance(known, str) and known in _RULES:
        return _RULES[known]
    if isinstance(known, nx.Graph):
        pairs = [(str(a), str(b)) for a, b in known.edges()]
        known = Network.from_pairs(pairs, map(str, known.nodes), known.name or "The graph")
    if isinstance(known, Network):
        return partial(match, known)
    return known if callable(known) else partial(from_file, path=known)


def loaders(known: Mapping[str, Known]) -> dict[str, Loader | None]:
    return {name: _loader(network) for name, network in known.items()}
