"""Individuals of a kinetic model, each read several times."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.arrays import Floats
from nia.core.dataset import Dataset
from nia.core.design import Term
from nia.core.errors import require
from nia.core.limits import MAX_DRAWS, check_count
from nia.core.messages import option
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.simulate.constants import matching
from nia.simulate.kinetic import Sampler, as_kinetic
from nia.simulate.model import KineticModel
from nia.simulate.solver import Solver

Protocol = Literal["fluctuating", "bolus"]
_SIZES = {"fluctuating": 0.2, "bolus": 4.0}
_KICKS = (0.25, 0.75)  # of an interval, so that what a reading sees has had time to pass on


def series(
    model: object,
    n_subjects: int = 20,
    times: int | Sequence[float] = 10,
    interval: float | None = None,
    protocol: Protocol = "fluctuating",
    species: Sequence[str] | None = None,
    size: float | None = None,
    seed: int = 0,
) -> Dataset:
    """`n_subjects` of each condition, with constants of their own, from the model's `time` on.

    `times` lists the readings, or counts them; they are then `interval` apart, by default half
    the median lifetime of a species. Under "fluctuating", each of `species` (by default all) gains
    and loses at random: `size` is the standard deviation of its log in one interval. A "bolus"
    adds `size` times their level to `species` (by default the sources) just after time 0.
    """
    kinetic = as_kinetic(model)
    sampler, size = Sampler.of(kinetic, seed), _SIZES[protocol] if size is None else size
    require(0 <= size < inf, f"{option('simulator.size')} must be 0 or more, not {size}.")
    readings = _readings(sampler, times, interval)
    check_count(f"{option('simulator.n_subjects')}", n_subjects, 1, MAX_DRAWS // len(readings))
    moved = _moved(kinetic, species, protocol)
    waits = np.diff(readings, prepend=0)
    spreads = size * np.sqrt(waits / np.median(np.diff(readings)) / len(_KICKS))

    def individual(who: tuple[str, int]) -> Floats:
        def read(solver: Solver) -> Floats:
            rng, rows = stream(seed, "inflow", *who), [solver.run_to(kinetic.time)]
            if protocol == "bolus":
                solver.multiply(moved, np.full(len(moved), 1 + size))
            for end, wait, spread in zip(kinetic.time + readings, waits, spreads, strict=True):
                for share in _KICKS if protocol == "fluctuating" and wait else ():
                    solver.run_to(end - wait * (1 - share))
                    solver.multiply(moved, rng.lognormal(-(spread**2) / 2, spread, len(moved)))
                rows.append(solver.run_to(end) if wait else rows[0])
            return np.array(rows[1:])

        return sampler.sample(read, sampler.conditions[who[0]], "constants", *who)

    wanted = [(condition, i) for condition in sampler.conditions for i in range(n_subjects)]
    values = np.vstack(list(parallel_map(individual, wanted, "Simulating", threads=False)))
    labels = pd.DataFrame(
        [(c, f"{c}_{i + 1}", time) for c, i in wanted for time in readings],
        [f"{c}_{i + 1}_t{k}" for c, i in wanted for k in range(len(readings))],
        ["condition", "subject", "time"],
    )
    how = "after a bolus" if protocol == "bolus" else "under fluctuating inflow"
    when = f"{len(readings)} times from {readings[0]:g} to {readings[-1]:g}, {how}"
    data = sampler.dataset(values, labels, f"{n_subjects} individuals", when)
    numbers = labels[["time"]].assign(arm=pd.factorize(labels["condition"])[0])
    time = Term("time", "time", "option", labels["time"], numbers)
    return replace(data, subject="subject").declaring(time)


def _readings(sampler: Sampler, times: int | Sequence[float], interval: float | None) -> Floats:
    if not isinstance(times, int):
        readings = np.unique(np.array(times, float))
        require(
            len(readings) > 1 and readings[0] >= 0 and readings[-1] < inf and interval is None,
            f"{option('simulator.times')} must list two or more times from 0 on, without "
            f"{option('simulator.interval')}; or else count them.",
        )
        return readings
    check_count(f"{option('simulator.times')}", times, 2)
    if interval is None:

        def lifetimes(solver: Solver) -> Floats:
            solver.run_to(sampler.model.time)
            return solver.lifetimes()

        lifetime = min(np.median(sampler.sample(lifetimes, {}, "lifetimes")), sampler.model.time)
        interval = float(f"{lifetime / 2:.1g}")
    require(0 < interval < inf, f"{option('simulator.interval')} must be above 0, not {interval}.")
    return np.array([float(f"{k * interval:.12g}") for k in range(times)])


def _moved(model: KineticModel, species: Sequence[str] | None, protocol: Protocol) -> list[str]:
    if species is not None:
        return matching(species, {s: (s, name) for s, name in model.measured.items()}, "species")
    if protocol == "fluctuating":
        return list(model.measured)
    made = {product for _, product in model.network.pairs()}
    return [s for s, name in model.measured.items() if name not in made] or [*model.measured][:1]
