"""One run of a model's differential equations, through libRoadRunner."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from nia.core.arrays import Bools, Floats
from nia.core.errors import InputError, listed
from nia.core.messages import option
from nia.simulate.model import KineticModel

RELATIVE_TOLERANCE = 1e-7
ABSOLUTE_TOLERANCE = 1e-22  # real levels go down to 1e-17; the solver scales this by the start
ROUNDING = 1e-12  # of the largest level: less than this below 0 counts as 0
SETTLED = 1e-5
MAX_STEPS = 50_000
MAX_SETTLING_STEPS = 10_000  # a round; only an oscillation takes more
HORIZONS = 10.0 ** np.arange(-2, 13)


class Failure(Exception):
    """A run that gave no usable sample. The message completes 'The simulation ...'."""


class Solver:
    """A compiled model. Not thread-safe."""

    def __init__(self, model: KineticModel) -> None:
        self._model = model
        self._compile(model.sbml)
        self._parameters = {p: i for i, p in enumerate(self._state.getGlobalParameterIds())}
        self._nominal: Floats = self._state.getGlobalParameterValues()
        self._varied = self._positions(model.varied)
        changed = (parameter for factors in model.conditions.values() for parameter in factors)
        self._changing = list(dict.fromkeys([*model.varied, *changed]))
        self._settable = self._positions(self._changing)
        self._compiles_anew = not set(model.compiled_in).isdisjoint(self._changing)
        self._floor = 10 * ABSOLUTE_TOLERANCE * np.maximum(self._runner.getSelectedValues(), 1)
        ruled = {*self._runner.getAssignmentRuleIds(), *self._runner.getRateRuleIds()}
        places = enumerate(self._state.getFloatingSpeciesIds())
        self._free = {species: place for place, species in places if species not in ruled}
        self.start: Floats | None = None  # amounts that replace the model's initial ones

    def _compile(self, sbml: str) -> None:
        try:
            import roadrunner
        except ImportError as error:
            raise InputError(
                f"Simulating {self._model.name} needs libRoadRunner, which is missing here "
                f"({error}): pip install libroadrunner. It has no wheel for some platforms, such "
                f"as Linux on ARM. All else works without it, {option('simulator', 'gaussian')} "
                "too."
            ) from None
        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        try:
            self._runner = runner = roadrunner.RoadRunner(sbml)
        except RuntimeError as error:
            cause = str(error).split(", at ")[0].strip()
            raise InputError(f"libRoadRunner cannot simulate {self._model.name}: {cause}") from None
        self._state = runner.model
        runner.timeCourseSelections = [f"[{species}]" for species in self._model.measured]
        runner.integrator.relative_tolerance = RELATIVE_TOLERANCE
        runner.integrator.absolute_tolerance = ABSOLUTE_TOLERANCE
        runner.integrator.maximum_num_steps = MAX_STEPS

    def _written_with(self, values: Floats) -> str:
        import libsbml

        document = libsbml.readSBMLFromString(self._model.sbml)
        for parameter, value in zip(self._changing, values[self._settable], strict=True):
            document.getModel().getParameter(parameter).setValue(float(value))
        return str(libsbml.writeSBMLToString(document))

    def _positions(self, parameters: Iterable[str]) -> NDArray[np.int32]:
        return np.array([self._parameters[p] for p in parameters], dtype=np.int32)

    def prepare(self, draw: Floats, factors: Mapping[str, float]) -> None:
        """Go back to time 0, with the varied constants times `draw` and some times `factors`."""
        values = self._nominal.copy()
        values[self._varied] *= draw
        values[self._positions(factors)] *= list(factors.values())
        if self._compiles_anew:
            self._compile(self._written_with(values))
        else:
            for parameter in self._model.initialising:  # so that initial assignments see it
                self._state.setValue(f"init({parameter})", values[self._parameters[parameter]])
            self._runner.resetAll()
            self._state.setGlobalParameterValues(self._settable, values[self._settable])
        if self.start is not None:
            self._state.setFloatingSpeciesAmounts(self.start)

    def amounts(self) -> Floats:
        amounts: Floats = self._state.getFloatingSpeciesAmounts()
        return amounts

    def multiply(self, species: Sequence[str], factors: Floats) -> None:
        """Add to these species, or take from them. One that a rule sets stays as it is."""
        free = np.array([one in self._free for one in species])
        places = np.array([self._free.get(one, 0) for one in species], np.int32)[free]
        self._state.setFloatingSpeciesAmounts(places, self.amounts()[places] * factors[free])

    def lifetimes(self) -> Floats:
        """For each species that is present, the time in which a small excess falls to 1/e."""
        amounts, found = self.amounts(), []
        for one, place in self._free.items():
            if one in self._model.measured and amounts[place] > 0:
                rate = self._runner.getValue(f"{one}'")
                self.multiply([one], np.array([1.001]))
                loss = rate - self._runner.getValue(f"{one}'")
                self.multiply([one], np.array([1 / 1.001]))
                found.append(0.001 * amounts[place] / loss if loss > 0 else np.inf)
        return np.array(found or [np.inf])

    def run_to(self, time: float) -> Floats:
        """The measured concentrations at `time`. What the solver cannot tell from 0 is 0."""
        points = () if self._runner.integrator.variable_step_size else (2,)
        try:
            levels = np.asarray(self._runner.simulate(self._state.getTime(), time, *points))[-1]
        except RuntimeError:
            raise Failure("could not be integrated") from None
        self._refuse(~np.isfinite(levels), "gave no finite level of")
        self._refuse(levels < -self._floor - ROUNDING * levels.max(), "gave a negative level of")
        return np.where(levels > self._floor, levels, 0.0)

    def settle(self) -> Floats:
        """Integrate, ten times longer each round, until levels stand and fluxes balance."""
        self._runner.integrator.variable_step_size = True  # a row a step, so steps can be capped
        self._runner.integrator.max_output_rows = MAX_SETTLING_STEPS
        before = np.full(len(self._floor), np.inf)
        for time in HORIZONS:
            levels = self.run_to(time)
            moving = ~np.isclose(before, levels, SETTLED, 0)
            if self._state.getTime() < time * (1 - SETTLED):
                raise Failure("kept oscillating")
            if not moving.any() and not (moving := self._unbalanced(levels, time)).any():
                break
            before = levels
        self._refuse(moving, "reached no steady state of")
        return levels

    def _unbalanced(self, levels: Floats, time: float) -> Bools:
        """The species whose net rate is more than a negligible share of the flux through them."""
        matrix, rates = self._runner.getFullStoichiometryMatrix(), self._state.getReactionRates()
        rows = dict(zip(matrix.rownames, np.asarray(matrix), strict=True))
        fluxes = np.array([rows.get(s, 0) * rates for s in self._model.measured])
        turnover = np.abs(fluxes).sum(axis=1) + levels / time
        unbalanced: Bools = (np.abs(fluxes.sum(axis=1)) > SETTLED * turnover) & (levels > 0)
        return unbalanced

    def _refuse(self, faulty: Bools, fault: str) -> None:
        if faulty.any():
            names = np.array(list(self._model.measured.values()))[faulty]
            raise Failure(f"{fault} {listed(names, 3)}")
