"""Cohorts from a kinetic model: every sample has its own constants (Archinuk et al. 2025)."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Floats
from nia.core.dataset import Dataset
from nia.core.errors import InputError, NotApplicable, listed, require
from nia.core.limits import MAX_DRAWS, check_count
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.simulate.model import KineticModel
from nia.simulate.solver import Failure, Solver

BURN_IN_SAMPLES = 500  # fixed, so that a sample does not depend on the size of its pool
MAX_FAILED_SHARE = 0.2  # beyond this, the survivors no longer stand for the spread asked for
MIN_FAILURES = 10
Read = Callable[[Solver], Floats]


def time_course(
    model: object, n_samples: int = 500, time: float | None = None, seed: int = 0
) -> Dataset:
    """`n_samples` of each condition, read at `time` (by default the model's own)."""
    kinetic = as_kinetic(model)
    end = kinetic.time if time is None else time
    require(0 < end < inf, f"time must be above 0, not {time}.")
    return _cohort(kinetic, lambda solver: solver.run_to(end), f"at time {end:g}", n_samples, seed)


def steady_state(model: object, n_samples: int = 500, seed: int = 0) -> Dataset:
    """`n_samples` of each condition, each run until its fluxes balance."""
    return _cohort(as_kinetic(model), Solver.settle, "at steady state", n_samples, seed)


def as_kinetic(model: object) -> KineticModel:
    if not isinstance(model, KineticModel):
        raise NotApplicable(
            f"This simulator needs a kinetic model, such as {option('dataset', 'aa')} or "
            f"{option('dataset', 'sbml')}. Leave the simulator out to use the dataset's own."
        )
    return model


@dataclass
class Sampler:
    """Draws samples, and draws again where a run fails."""

    model: KineticModel
    seed: int
    solver: Solver
    failures: Counter[str] = field(default_factory=Counter)
    drawn: int = 0

    @classmethod
    def of(cls, model: KineticModel, seed: int) -> Self:
        sampler = cls(model, seed, Solver(model))
        if model.burn_in:
            sampler.burn_in()
        return sampler

    @property
    def conditions(self) -> Mapping[str, Mapping[str, float]]:
        return self.model.conditions or {"sample": {}}

    def sample(self, read: Read, factors: Mapping[str, float], *identity: str | int) -> Floats:
        rng, spread = stream(self.seed, *identity), self.model.spread
        while True:
            self.solver.prepare(
                rng.uniform(1 - spread, 1 + spread, len(self.model.varied)), factors
            )
            self.drawn += 1
            try:
                return read(self.solver)
            except Failure as failure:
                self.failures[str(failure)] += 1
            if self.failures.total() >= MIN_FAILURES + MAX_FAILED_SHARE * self.drawn:
                raise InputError(
                    f"Too many simulations of {self.model.name} failed: of {self.drawn}, "
                    f"{self.causes()}. Read earlier ({option('simulator', 'time_course')} with a "
                    f"lower {option('dataset.time')}), lower {option('dataset.spread')}, or for an "
                    f"SBML model choose {option('dataset.fixed')} and {option('dataset.species')}. "
                    f"For a series, lower {option('simulator.size')}."
                )

    def causes(self) -> str:
        return listed((f"{count} {cause}" for cause, count in self.failures.most_common()), 3)

    def burn_in(self) -> None:
        def read(solver: Solver) -> Floats:
            solver.run_to(self.model.burn_in)
            return solver.amounts()

        pool = [self.sample(read, {}, "burn-in", i) for i in range(BURN_IN_SAMPLES)]
        self.solver.start = np.mean(pool, axis=0)

    def dataset(self, values: Floats, labels: pd.DataFrame, size: str, when: str) -> Dataset:
        model = self.model
        size += f" of each of {len(model.conditions)} conditions" if model.conditions else ""
        notes = [
            *model.notes,
            Note(
                f"Simulated data: {size} from the model {model.name}, read {when}.",
                method=f"With libRoadRunner (Welsh et al. 2023), {size} were simulated and read "
                f"{when}, each with {len(model.varied)} constants drawn uniformly within "
                f"{100 * model.spread:g}% of their values.",
                citations=(
                    "Welsh C, Xu J, Smith L, König M, Choi K, Sauro HM (2023). libRoadRunner 2.0: "
                    "a high performance SBML simulation and analysis library. Bioinformatics "
                    "39:btac770. doi:10.1093/bioinformatics/btac770",
                ),
            ),
        ]
        if self.failures:
            text = f"Of {self.drawn} simulations, {self.causes()}; they were drawn again."
            notes.append(Note(text, warning=True))
        return Dataset(
            pd.DataFrame(values, labels.index, list(model.measured.values())),
            name=model.name,
            samples=labels if model.conditions else labels.drop(columns="condition"),
            simulated=True,
            network=model.network,
            notes=tuple(notes),
        )


def _cohort(model: KineticModel, read: Read, when: str, n_samples: int, seed: int) -> Dataset:
    check_count(f"{option('simulator.n_samples')}", n_samples, 3, MAX_DRAWS)
    sampler = Sampler.of(model, seed)
    wanted = [(condition, i) for condition in sampler.conditions for i in range(n_samples)]
    rows = parallel_map(
        lambda sample: sampler.sample(read, sampler.conditions[sample[0]], "constants", *sample),
        wanted,
        "Simulating",
        threads=False,
    )
    ids = [f"{condition}_{i + 1}" for condition, i in wanted]
    labels = pd.DataFrame({"condition": [condition for condition, _ in wanted]}, ids)
    return sampler.dataset(np.array(list(rows)), labels, f"{n_samples} samples", when)
