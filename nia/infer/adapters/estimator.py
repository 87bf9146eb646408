"""An estimator in the style of scikit-learn."""

import resource
from copy import deepcopy
from operator import attrgetter
from typing import Any

import numpy as np
from scipy import sparse

from nia.core.arrays import Floats, standardise
from nia.core.errors import InputError, listed, require, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.infer.adapters.watch import megabytes
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples
from nia.stats.moments import partial_correlations


class Estimator(Method):
    """Anything whose `fit(x)` leaves a features x features matrix in an attribute.

    Parameters
    ----------
    model
        The estimator. Each fit takes a copy, and seeds its `random_state` if that is None.
    attribute
        Where the matrix is. One whose name has "precision" is turned into partial correlations.
    directed
        Whether the matrix runs from row to column.
    standardise
        Whether `x` has mean 0 and variance 1, so that units do not matter.
    **parameters
        Set on the model.

    Examples
    --------
    >>> from sklearn.covariance import LedoitWolf
    >>> method = nia.infer.Estimator(LedoitWolf(), "precision_")
    >>> len(nia.infer_network(table, method, cutoff=nia.cutoff.TopK(4)).edges)
    4
    """

    signed = True

    def __init__(
        self,
        model: Any,
        attribute: str = "precision_",
        directed: bool = False,
        standardise: bool = True,
        **parameters: Any,
    ) -> None:
        require(
            callable(getattr(model, "fit", None)) and not isinstance(model, type),
            "model must be an object with a method fit, such as one of "
            "sklearn.covariance.LedoitWolf. In YAML, give it a _target_ of its own.",
        )
        self.model, self.attribute = deepcopy(model), attribute
        self.directed, self.standardise = directed, standardise
        for name, value in parameters.items():
            if name not in vars(model):
                raise unknown(f"parameter of {self}", name, vars(model))
            setattr(self.model, name, value)

    def __repr__(self) -> str:
        return type(self.model).__name__

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        model = deepcopy(self.model)
        if getattr(model, "random_state", 0) is None:
            model.random_state = int(rng.integers(2**31))
        try:
            model.fit(standardise(samples.x) if self.standardise else samples.x.copy())
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(f"{self} failed with {type(error).__name__}: {error}") from None
        fit = Fit.of_matrix(self._matrix(model, samples.p), self.directed)
        fit.details["peak_memory_mb"] = megabytes(resource.getrusage(resource.RUSAGE_SELF))
        return fit

    def _matrix(self, model: Any, p: int) -> Floats:
        try:
            found = attrgetter(self.attribute)(model)
            found = found() if callable(found) else found
        except AttributeError:
            found = None
        if np.shape(found) != (p, p):
            square = [name for name, v in vars(model).items() if getattr(v, "shape", 0) == (p, p)]
            raise InputError(
                f"{self} has no {p} x {p} matrix in '{self.attribute}'. Set "
                f"{option('nia.attribute')} to one that does: {listed(square)}."
            )
        matrix = np.array(found.toarray() if sparse.issparse(found) else found, np.float64)
        return partial_correlations(matrix) if "precision" in self.attribute else matrix

    def describe(self) -> Note:
        source = f"{type(self.model).__module__.partition('.')[0]}'s {self}"
        return Note(method=f"Pairs of features were scored by {self.attribute} of {source}.")
