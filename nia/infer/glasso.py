"""The graphical lasso, with its penalty chosen by the extended BIC.

The solver is block coordinate descent on the covariance W (Friedman et al. 2008). Each column's
lasso is solved exactly on its active set: coordinate descent alone stalls on the nearly collinear
features of a pathway.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nia.core.arrays import Floats, Ints, n_pairs
from nia.core.errors import require
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.infer.correlation import t_test
from nia.infer.method import Fit, Method
from nia.infer.moments import cosine
from nia.infer.pcor import partial_correlations
from nia.infer.samples import Samples

_ROUGH, _FINE = 1e-3, 1e-6  # change in W at convergence, as a share of the penalty
_BEYOND_DOUBT = 0.01  # a Bonferroni-corrected p-value
_MAX_SWEEPS = 5_000
_PATIENCE = 3.0  # the path ends once the EBIC has only risen while the penalty fell by this factor


@kernel
def _extend_factor(w: Floats, active: Ints, start: int, size: int, factor: Floats) -> None:
    """Rows `start` to `size` of the Cholesky factor of w[active, active]; 1/L on the diagonal."""
    for a in range(start, size):
        row, source = factor[a], w[active[a]]
        for b in range(a + 1):
            rest = source[active[b]]
            for c in range(b):
                rest -= row[c] * factor[b, c]
            row[b] = rest * factor[b, b] if b < a else 1 / np.sqrt(rest)


@kernel
def _solve(factor: Floats, size: int, x: Floats) -> None:
    for a in range(size):
        rest = x[a]
        for b in range(a):
            rest -= factor[a, b] * x[b]
        x[a] = rest * factor[a, a]
    for a in range(size - 1, -1, -1):
        solved = x[a] = x[a] * factor[a, a]
        for b in range(a):
            x[b] -= factor[a, b] * solved


@kernel
def _lasso(w: Floats, r: Floats, j: int, penalty: float, beta: Floats, factor: Floats) -> Floats:
    """Minimise β'Wβ/2 - r'β + penalty |β| with β_j = 0, in place, by sign search. Returns Wβ."""
    p = len(w)
    active, sign, goal, fitted = np.empty(p, np.int64), np.empty(p), np.empty(p), np.zeros(p)
    size = factored = 0
    for k in range(p):
        if beta[k] != 0:
            active[size], sign[size] = k, np.sign(beta[k])
            size += 1
    for _ in range(10 * p):
        _extend_factor(w, active, factored, size, factor)
        for a in range(size):
            goal[a] = r[active[a]] - penalty * sign[a]
        _solve(factor, size, goal)
        step, leaving = 1.0, size  # move towards the goal until a coefficient reaches 0
        for a in range(size):
            now = beta[active[a]]
            if goal[a] * sign[a] < 0 and now / (now - goal[a]) < step:
                step, leaving = now / (now - goal[a]), a
        for a in range(size):
            beta[active[a]] += step * (goal[a] - beta[active[a]])
        factored = leaving
        if leaving < size:
            beta[active[leaving]] = 0.0
            size -= 1
            for a in range(leaving, size):
                active[a], sign[a] = active[a + 1], sign[a + 1]
            continue
        fitted[:] = 0.0
        for a in range(size):
            row, coefficient = w[active[a]], beta[active[a]]
            for k in range(p):
                fitted[k] += coefficient * row[k]
        worst, entering = penalty * (1 + 1e-9), -1
        for k in range(p):
            if abs(r[k] - fitted[k]) > worst and k != j:
                worst, entering = abs(r[k] - fitted[k]), k
        if entering < 0:
            break
        active[size], sign[size] = entering, np.sign(r[entering] - fitted[entering])
        size += 1
    return fitted


@kernel
def _descend(r: Floats, penalty: float, w: Floats, beta: Floats, tolerance: float) -> bool:
    """Update `w` and the regressions `beta` (one a row) in place. Returns whether they settled."""
    p = len(r)
    factor = np.empty((p, p))
    for _ in range(_MAX_SWEEPS):
        change = 0.0
        for j in range(p):
            fitted = _lasso(w, r[j], j, penalty, beta[j], factor)
            fitted[j] = 1.0
            for k in range(p):
                change = max(change, abs(fitted[k] - w[j, k]))
                w[j, k] = w[k, j] = fitted[k]
        if change <= tolerance * penalty:
            return True
    return False


@dataclass(frozen=True, eq=False)
class Solution:
    """The maximiser of log det P - tr(RP) - penalty Σ |P_ij| over i ≠ j, and its inverse `w`."""

    penalty: float
    w: Floats
    beta: Floats
    converged: bool = True

    @property
    def precision(self) -> Floats:
        diagonal = 1 / (1 - np.einsum("ij,ij->i", self.w, self.beta))
        rows = (np.eye(len(self.w)) - self.beta) * diagonal[:, None]
        return np.where(rows * rows.T > 0, (rows + rows.T) / 2, 0.0)

    def moved(self, r: Floats, penalty: float, tolerance: float) -> "Solution":
        """The solution at a penalty no larger, from a start that stays positive definite."""
        w, beta = r + (self.w - r) * (penalty / self.penalty), self.beta.copy()
        return Solution(penalty, w, beta, _descend(r, penalty, w, beta, tolerance))

    def ebic(self, r: Floats, n: int, gamma: float) -> float:
        precision, p = self.precision, len(r)
        edges = (np.count_nonzero(precision) - p) // 2
        deviance = n * (np.vdot(r, precision) - np.linalg.slogdet(precision)[1])
        return float(deviance + edges * (np.log(n) + 4 * gamma * np.log(p)))


def path(r: Floats, steps: int, smallest: float) -> Iterator[Solution]:
    """Solutions from the empty network's penalty down to the share `smallest` of it."""
    identity = np.eye(len(r))
    largest = max(float(np.abs(r - identity).max()), 1e-12)
    yield (solution := Solution(largest, identity, np.zeros_like(r)))
    for penalty in largest * np.geomspace(1, smallest, steps)[1:]:
        yield (solution := solution.moved(r, float(penalty), _ROUGH))


@dataclass(frozen=True)
class GraphicalLasso(Method):
    """Sparse partial correlations, at the best of `steps` penalties (Foygel and Drton 2010).

    `gamma=0` is the ordinary BIC, which keeps more edges. A given `penalty` skips the choice.
    """

    gamma: float = 0.5
    steps: int = 30
    smallest: float = 0.01
    penalty: float | None = None
    name = "glasso"
    signed = True

    def __post_init__(self) -> None:
        require(0 <= self.gamma < np.inf, f"gamma must be 0 or more, not {self.gamma}.")
        require(self.steps >= 2, f"steps must be 2 or more, not {self.steps}.")
        for name, value in [("smallest", self.smallest), ("penalty", self.penalty)]:
            require(
                value is None or 1e-4 <= value <= 1,
                f"{name} must lie between 0.0001 and 1, not {value}.",
            )

    def draft(self) -> Self:
        return replace(self, steps=min(self.steps, 10))

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        r = cosine(samples.x - samples.x.mean(axis=0))
        solutions = path(r, self.steps, self.smallest)
        start = next(solutions) if self.penalty else self._best(solutions, r, samples.n)
        solution = start.moved(r, min(self.penalty or 1.0, start.penalty), _FINE)
        fit = Fit(
            partial_correlations(solution.precision), {"penalty": self.penalty or start.penalty}
        )
        if not solution.converged:
            text = "The lasso did not fully converge. Raise `nia.smallest` or `nia.penalty`."
            fit.notes.append(Note(text, warning=True))
        if self.penalty is None and not solution.beta.any():
            text = "The EBIC prefers the empty network. A lower `nia.gamma` is less strict."
            fit.notes.append(Note(text, warning=True))
        return fit

    def _best(self, solutions: Iterator[Solution], r: Floats, n: int) -> Solution:
        best = last_fall = next(solutions)
        lowest = previous = best.ebic(r, n, self.gamma)
        # Shrinkage hides so much of a strong correlation's likelihood that at small n the empty
        # network would win. It is out when the strongest correlation is beyond doubt.
        if t_test(np.array(best.penalty), max(n - 2, 1)) * n_pairs(len(r)) < _BEYOND_DOUBT:
            lowest = np.inf
        for solution in solutions:
            ebic = solution.ebic(r, n, self.gamma)
            if ebic < lowest:
                best, lowest = solution, ebic
            if ebic < previous:
                last_fall = solution
            elif last_fall.penalty > _PATIENCE * solution.penalty:
                break
            previous = ebic
        return best

    def describe(self) -> Note:
        how = f"a penalty of {self.penalty}"
        citations: tuple[str, ...] = (
            "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance "
            "estimation with the graphical lasso. Biostatistics 9:432-441. "
            "doi:10.1093/biostatistics/kxm045",
        )
        if self.penalty is None:
            how = f"the penalty of least extended BIC (γ = {self.gamma:g}; Foygel and Drton 2010)"
            citations += (
                "Foygel R, Drton M (2010). Extended Bayesian information criteria for Gaussian "
                "graphical models. Advances in Neural Information Processing Systems "
                "23:604-612. arXiv:1011.6640",
            )
        return Note(
            method="Pairs of features were scored by their absolute partial correlation under the "
            f"graphical lasso (Friedman et al. 2008), with {how}.",
            citations=citations,
        )
