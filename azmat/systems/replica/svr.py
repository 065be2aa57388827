"""Linear support vector regression by ADMM, for many folds at the cost of one factorisation.

It minimises ½|w|² + C Σ max(0, |y - f| - epsilon) with f = Xw + b, as scikit-learn's SVR does.
ADMM splits z = f. Its linear step is the same for all folds; only the elementwise step differs,
since a held-out pair has cost 0. That pair's f is then its prediction.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import get_lapack_funcs

# Rows per panel: enough for BLAS to run at full speed.
_PANEL = 512
# Sorted cosines differ little within a run of this many columns.
_RUN = 32
_WIDE = 512
_RELAXATION = 1.7
_CHECK_EVERY = 10
# Each change of rho costs a factorisation, so there are few chances of one.
_RETUNE_AT = (10, 20, 40, 80, 160)


def _spans(size: int) -> list[tuple[int, int]]:
    return [(start, min(start + _PANEL, size)) for start in range(0, size, _PANEL)]


class Gram:
    """K = XX' for centred X, as row panels of the lower triangle: half the memory and work.

    It is float64 because weights sum thousands of its rows, with signs that nearly cancel.
    """

    def __init__(self, size: int, entries: np.ndarray | None = None) -> None:
        spans = _spans(size)
        ends = np.cumsum([(end - start) * end for start, end in spans])
        self.size, self.entries = size, np.zeros(ends[-1]) if entries is None else entries
        parts = zip(spans, np.split(self.entries, ends[:-1]), strict=True)
        self.panels = [(start, end, part.reshape(-1, end)) for (start, end), part in parts]

    @classmethod
    def of(cls, features: np.ndarray) -> "Gram":
        gram = cls(len(features))
        gram.add(features)
        return gram

    @classmethod
    def total(cls, first: "Gram", *others: "Gram") -> "Gram":
        """The Gram matrix of their features side by side."""
        result = cls(first.size, first.entries.copy())
        for gram in others:
            result.entries += gram.entries
        return result

    def add(self, features: np.ndarray, *also: "Gram", remove: bool = False) -> None:
        """Add feature columns here and to ``also``, or remove some that were added."""
        coarse, fine = _split(features)
        for number, (start, end, _) in enumerate(self.panels):
            product = coarse[start:end] @ coarse[:end].T
            if fine.size:
                product += fine[start:end] @ fine[:end].T
            for gram in (self, *also):
                panel = gram.panels[number][2]
                (np.subtract if remove else np.add)(panel, product, out=panel)

    def release(self) -> None:
        """Free the memory now, though a caller's loop variable may still name this matrix."""
        del self.entries, self.panels

    def times(self, rows: np.ndarray) -> np.ndarray:
        """rows · K"""
        result = np.zeros_like(rows)
        for start, end, panel in self.panels:
            result[:, start:end] += rows[:, :end] @ panel.T
            result[:, :start] += rows[:, start:end] @ panel[:, :start]
        return result


def _split(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centred C and F with XX' = CC' + FF': the means of runs of columns, and what those leave."""
    # F is so small that float32, at twice the speed, is precise enough for it.
    count, width = features.shape
    runs = width // _RUN if features.dtype == np.float16 and width >= _WIDE else 0
    fine = features[:, : runs * _RUN].astype(np.float32).reshape(count, runs, _RUN)
    means = fine.mean(axis=2)
    fine -= means[:, :, None]
    fine -= fine.mean(axis=0)
    coarse = np.hstack([means * np.sqrt(_RUN, dtype=float), features[:, runs * _RUN :]])
    return coarse - coarse.mean(axis=0), fine.reshape(count, runs * _RUN)


class Cholesky:
    """Solves with K + shift·I, in float32 where that is precise enough to iterate on.

    LAPACK factors in place. Substitution goes by panels, as matrix products, since BLAS's own
    divides only the right-hand sides among its threads, and there are few. If rounding would
    swamp the shift even in float64, ``shift`` is raised.
    """

    def __init__(self, gram: Gram, shift: float) -> None:
        largest = max(panel.diagonal(start).max() for start, _, panel in gram.panels)
        noise = largest * np.sqrt(gram.size)
        self._type = np.float32 if 4 * noise * np.finfo(np.float32).eps < shift else np.float64
        self.shift = max(shift, 4 * noise * float(np.finfo(np.float64).eps))
        while True:
            lower = np.zeros((gram.size, gram.size), dtype=self._type)
            for start, end, panel in gram.panels:
                lower[start:end, :end] = panel
            lower.flat[:: gram.size + 1] += self.shift
            potrf, trtri = get_lapack_funcs(("potrf", "trtri"), (lower,))
            # To Fortran, a lower triangle by rows is an upper one by columns.
            lower, failed = potrf(lower.T, lower=False, overwrite_a=True, clean=False)
            if not failed:
                break
            del lower
            self.shift *= 10 if self._type is np.float64 else 1
            self._type = np.float64
        self._panels = [
            (start, end, lower.T[start:end, :start], np.triu(trtri(lower[start:end, start:end])[0]))
            for start, end in _spans(gram.size)
        ]

    def solve(self, rows: np.ndarray) -> np.ndarray:
        """rows · (K + shift·I)⁻¹"""
        x: np.ndarray = rows.astype(self._type)
        for start, end, panel, inverse in self._panels:
            x[:, start:end] = (x[:, start:end] - x[:, :start] @ panel.T) @ inverse
        for start, end, panel, inverse in reversed(self._panels):
            x[:, start:end] = x[:, start:end] @ inverse.T
            x[:, :start] -= x[:, start:end] @ panel
        return x.astype(np.float64)


@dataclass(frozen=True)
class Fits:
    """One row per fit. For centred X, the weights are X'alpha."""

    alpha: np.ndarray
    intercept: np.ndarray
    predictions: np.ndarray  # of every pair, held out or not
    gap: np.ndarray  # the duality gap over the objective
    iterations: np.ndarray
    converged: np.ndarray


def fit_svr(gram: Gram, gold: np.ndarray, training: np.ndarray, settings: Mapping) -> Fits:
    """One fit for each row of the mask ``training``; ``settings`` are the ``svr`` parameters."""
    count, limit = len(training), settings["max_iterations"]
    alpha, predictions = np.zeros((2, *training.shape))
    ends = np.full(count, np.inf), np.zeros(count, int), np.zeros(count, bool)
    fits = Fits(alpha, np.zeros(count), predictions, *ends)
    active = np.arange(count)
    admm = _Admm(gram, gold, training, settings["C"], settings["epsilon"])
    for iteration in range(1, limit + 1):
        admm.step()
        if iteration % _CHECK_EVERY and iteration < limit:
            continue
        fits.gap[active], fits.iterations[active] = admm.check(), iteration
        fits.alpha[active], fits.intercept[active] = admm.alpha, admm.b[:, 0]
        fits.predictions[active] = admm.f
        fits.converged[active] = fits.gap[active] <= settings["tolerance"]
        going = ~fits.converged[active]
        if not going.any():
            break
        active = active[going]
        admm.keep(going)
        if iteration in _RETUNE_AT and iteration < limit:
            admm.retune()
    return fits


def training_masks(folds: np.ndarray) -> np.ndarray:
    """One row per fold, true for the pairs outside it."""
    return folds != np.arange(folds.max() + 1)[:, None]


def held_out(predictions: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each pair's prediction by the fit that left out its fold."""
    return predictions[folds, np.arange(len(folds))]


def solver_table(system: str, scheme: str, fits: Fits, rows: slice = slice(None)) -> pd.DataFrame:
    """How each of some fits ended. Any that did not converge are also named on the terminal."""
    if not fits.converged[rows].all():
        end = f"{fits.iterations[rows].max()} iterations (duality gap {fits.gap[rows].max():.2g})"
        cause = f"warning: the SVR for {system} did not converge in {end}."
        logging.getLogger(__name__).warning(f"{cause} Raise svr.max_iterations, or lower svr.C.")
    ends = {name: getattr(fits, name)[rows] for name in ("gap", "iterations", "converged")}
    folds = range(len(ends["gap"]))
    return pd.DataFrame({"system": system, "scheme": scheme, "fold": folds, **ends})


class _Admm:
    """The iterates, one row per fit that is still running.

    alpha are the multipliers of the linear step and beta those of the elementwise one. They meet
    at the solution. Convergence is fastest with rho near their size over the ratings' spread.
    """

    def __init__(
        self, gram: Gram, gold: np.ndarray, training: np.ndarray, cost: float, epsilon: float
    ) -> None:
        self.gram, self.epsilon = gram, epsilon
        self.costs, self.gold = cost * training, np.where(training, gold, 0.0)
        self.spread = float(np.std(gold[training.any(axis=0)])) or 1.0
        self.b = self.gold.sum(axis=1, keepdims=True) / training.sum(axis=1, keepdims=True)
        self.alpha, self.beta = np.zeros(training.shape), np.zeros(training.shape)
        self.f = self.alpha + self.b
        self.z = self.f.copy()
        self._factorise(0.7 * cost / self.spread)

    def step(self) -> None:
        rho = self.rho
        # Elementwise: no pull within epsilon of the rating, and at most the pair's cost.
        free = self.z + _RELAXATION * (self.f - self.z) - self.beta / rho
        errors = self.gold - free
        pull = rho * (errors - errors.clip(-self.epsilon, self.epsilon))
        self.beta = pull.clip(-self.costs, self.costs)
        self.z = free + self.beta / rho
        # Linear: (K + I/rho) alpha + b = target, with Σ alpha = 0. Solving for the change in
        # alpha keeps the rounding errors of a float32 factor in proportion to that change.
        target = self.z + self.beta / rho
        self.alpha += self.system.solve(target - self.f - self.alpha / rho)
        excess = self.alpha.sum(axis=1, keepdims=True) / self.to_ones.sum()
        self.alpha -= excess * self.to_ones
        self.b += excess
        self.f = target - self.alpha / rho

    def check(self) -> np.ndarray:
        """Recompute f in float64, and bound how far each objective is from its minimum."""
        alpha, beta = self.alpha, _balance(self.beta)
        k_alpha, k_beta = np.split(self.gram.times(np.vstack([alpha, beta])), 2)
        self.f = k_alpha + self.b
        losses = self.costs * (np.abs(self.gold - self.f) - self.epsilon).clip(min=0)
        primal = (alpha * k_alpha / 2 + losses).sum(axis=1)
        dual = (beta * (self.gold - k_beta / 2) - self.epsilon * np.abs(beta)).sum(axis=1)
        # When a constant fits every rating, the objective is 0 up to rounding.
        return np.abs(primal - dual) / np.maximum(primal, 1e-9 * self.costs.sum(axis=1))

    def keep(self, rows: np.ndarray) -> None:
        for name in ("gold", "costs", "alpha", "beta", "b", "f", "z"):
            setattr(self, name, getattr(self, name)[rows])

    def retune(self) -> None:
        rho = 1.2 * np.sqrt(np.mean(self.beta[self.costs > 0] ** 2)) / self.spread
        if rho and not 1 / 3 < rho / self.rho < 3:
            del self.system  # There is no room for two.
            self._factorise(rho)

    def _factorise(self, rho: float) -> None:
        self.system = Cholesky(self.gram, shift=1 / rho)
        self.rho = 1 / self.system.shift
        self.to_ones = self.system.solve(np.ones((1, self.gram.size)))


def _balance(beta: np.ndarray) -> np.ndarray:
    """Shrink the heavier sign until each row sums to 0, as a point of the dual problem must."""
    up, down = beta.clip(min=0), -beta.clip(max=0)
    totals = [side.sum(axis=1, keepdims=True) for side in (up, down)]
    up_share, down_share = (np.minimum(*totals) / np.where(total > 0, total, 1) for total in totals)
    return up * up_share - down * down_share
