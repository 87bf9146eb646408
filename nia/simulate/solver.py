"""One run of a model's differential equations, through libRoadRunner."""

from collections.abc import Mapping

import numpy as np

from nia.arrays import Floats
from nia.errors import InputError
from nia.simulate.model import KineticModel

RELATIVE_TOLERANCE = 1e-7
NEGLIGIBLE = 1e-22  # of the largest starting level; real levels go down to 1e-20 of it
SETTLED = 1e-5
MAX_STEPS = 50_000
HORIZONS = 10.0 ** np.arange(-2, 13)


class Failure(Exception):
    """A run that gave no usable sample. The message completes 'The simulation ...'."""


class Solver:
    """A compiled model. Not thread-safe."""

    def __init__(self, model: KineticModel) -> None:
        import roadrunner

        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        try:
            self._runner = roadrunner.RoadRunner(model.sbml)
        except RuntimeError as error:
            cause = str(error).split(", at ")[0].strip()
            raise InputError(f"libRoadRunner cannot simulate {model.name}: {cause}") from None
        self._state = self._runner.model
        self._position = {p: i for i, p in enumerate(self._state.getGlobalParameterIds())}
        self._varied = self._positions(model.varied)
        self._measured = [f"[{species}]" for species in model.measured]
        self._nominal: Floats = self._state.getGlobalParameterValues()
        self._settable = self._positions(
            {*model.varied, *(p for factors in model.conditions.values() for p in factors)}
        )
        self._runner.timeCourseSelections = self._measured
        self._runner.integrator.relative_tolerance = RELATIVE_TOLERANCE
        self._runner.integrator.absolute_tolerance = NEGLIGIBLE
        self._runner.integrator.maximum_num_steps = MAX_STEPS
        self.start: Floats | None = None  # amounts that replace the model's initial ones

    def _positions(self, parameters):
        return np.array([self._position[p] for p in parameters], dtype=np.int32)

    def prepare(self, draw: Floats, factors: Mapping[str, float]) -> None:
        """Go back to time 0, with the varied constants times `draw` and some times `factors`."""
        values = self._nominal.copy()
        values[self._varied] *= draw
        values[self._positions(factors)] *= list(factors.values())
        self._runner.resetAll()
        self._state.setGlobalParameterValues(self._settable, values[self._settable])
        if self.start is not None:
            self._state.setFloatingSpeciesAmounts(self.start)

    def amounts(self) -> Floats:
        amounts: Floats = self._state.getFloatingSpeciesAmounts()
        return amounts

    def run_to(self, time: float) -> Floats:
        """The measured concentrations at `time`."""
        try:
            levels = np.array(self._runner.simulate(self._state.getTime(), time, 2))[-1]
        except RuntimeError:
            raise Failure("could not be integrated") from None
        if not np.isfinite(levels).all():
            raise Failure("gave missing or infinite levels")
        if levels.min() < -1e3 * NEGLIGIBLE:
            raise Failure("gave negative levels")
        return np.where(levels > 10 * NEGLIGIBLE, levels, 0.0)

    def settle(self) -> Floats:
        """Integrate, ten times longer each round, until levels stand and fluxes balance."""
        before = np.inf
        for time in HORIZONS:
            levels = self.run_to(time)
            if np.allclose(levels, before, SETTLED, 0) and self._balanced(time):
                return levels
            before = levels
        raise Failure("reached no steady state")

    def _balanced(self, time: float) -> bool:
        """Whether each species' net rate is a negligible share of the flux through it."""
        matrix, rates = self._runner.getFullStoichiometryMatrix(), self._state.getReactionRates()
        matrix = np.asarray(matrix)
        turnover = np.abs(matrix) @ np.abs(rates) + np.abs(self.amounts()) / time
        return bool((np.abs(matrix @ rates) <= SETTLED * turnover + NEGLIGIBLE).all())
