"""Linear support vector regression by ADMM, for many folds at the cost of one factorisation.

It minimises ½|w|² + C Σ max(0, |y - f| - epsilon) with f = Xw + b, as scikit-learn's SVR does.
ADMM splits z = f. Its linear step is the same for all folds; only the elementwise step differs,
since a held-out pair has cost 0. That pair's f is then its prediction.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from azmat.models.gram import Cholesky, Gram

_RELAXATION = 1.7
_CHECK_EVERY = 10


@dataclass(frozen=True)
class Fits:
    """One row per fit. For centred X, the weights are X'alpha."""

    alpha: np.ndarray
    intercept: np.ndarray
    predictions: np.ndarray  # of every pair, held out or not
    gap: np.ndarray  # the duality gap over the objective
    iterations: np.ndarray
    converged: np.ndarray


def fit_svr(
    gram: Gram, gold: np.ndarray, training: np.ndarray, settings: Mapping[str, Any]
) -> Fits:
    """One fit for each row of the mask ``training``; ``settings`` are the ``svr`` parameters."""
    cost, epsilon, limit = settings["C"], settings["epsilon"], settings["max_iterations"]
    count = len(training)
    fits = Fits(
        alpha=np.zeros(training.shape),
        intercept=np.zeros(count),
        predictions=np.zeros(training.shape),
        gap=np.full(count, np.inf),
        iterations=np.zeros(count, dtype=int),
        converged=np.zeros(count, dtype=bool),
    )
    system = Cholesky(gram, shift=1 / _step_size(gram, gold, cost))
    rho = 1 / system.shift
    to_ones = system.solve(np.ones((1, gram.size)))

    # Row i of each array below belongs to fit active[i]. A fit leaves once it has converged.
    active = np.arange(count)
    costs, gold = cost * training, np.where(training, gold, 0.0)
    b = gold.sum(axis=1, keepdims=True) / training.sum(axis=1, keepdims=True)
    alpha = np.zeros(training.shape)
    f = alpha + b
    t = f.copy()  # f plus the scaled multiplier
    for iteration in range(1, limit + 1):
        beta = _multipliers(gold - t, rho, costs, epsilon)
        z = t + beta / rho
        # Solve (K + I/rho) alpha + b = z + beta/rho with Σ alpha = 0. Solving for the change
        # keeps the rounding errors of a float32 factor in proportion to it.
        target = z + beta / rho
        change = system.solve(target - f - alpha / rho)
        alpha += change
        shift = alpha.sum(axis=1, keepdims=True) / to_ones.sum()
        alpha -= shift * to_ones
        b += shift
        f = target - alpha / rho

        if iteration % _CHECK_EVERY == 0 or iteration == limit:
            f, gap = _duality_gap(gram, gold, costs, epsilon, alpha, b, beta)
            fits.alpha[active], fits.intercept[active], fits.predictions[active] = alpha, b[:, 0], f
            fits.gap[active], fits.iterations[active] = gap, iteration
            fits.converged[active] = gap <= settings["tolerance"]
            going = ~fits.converged[active]
            if not going.any():
                break
            state = active, gold, costs, alpha, b, f, z, t
            active, gold, costs, alpha, b, f, z, t = (array[going] for array in state)
        t += _RELAXATION * (f - z)
    return fits


def training_masks(folds: np.ndarray) -> np.ndarray:
    """One row per fold, true for the pairs outside it."""
    return folds != np.arange(folds.max() + 1)[:, None]


def held_out(predictions: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each pair's prediction by the fit that left out its fold."""
    return predictions[folds, np.arange(len(folds))]


def warn_if_unconverged(name: str, fits: Fits, rows: slice = slice(None)) -> None:
    if not fits.converged[rows].all():
        logging.getLogger(__name__).warning(
            f"warning: the SVR for {name} did not converge in {fits.iterations[rows].max()} "
            f"iterations (duality gap {fits.gap[rows].max():.2g}). Raise svr.max_iterations, "
            "or lower svr.C."
        )


def _step_size(gram: Gram, gold: np.ndarray, cost: float) -> float:
    return 0.5 * cost


def _multipliers(errors: np.ndarray, rho: float, costs: np.ndarray, epsilon: float) -> np.ndarray:
    """The elementwise step: no pull within epsilon of the rating, and at most the pair's cost."""
    return np.clip(rho * (errors - errors.clip(-epsilon, epsilon)), -costs, costs)


def _duality_gap(
    gram: Gram,
    gold: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    alpha: np.ndarray,
    b: np.ndarray,
    beta: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """f, and a bound on how far each objective is from its minimum, both afresh in float64."""
    beta = _balance(beta)
    k_alpha, k_beta = np.split(gram.times(np.vstack([alpha, beta])), 2)
    f = k_alpha + b
    primal = (alpha * k_alpha / 2 + costs * (np.abs(gold - f) - epsilon).clip(min=0)).sum(axis=1)
    dual = (beta * (gold - k_beta / 2) - epsilon * np.abs(beta)).sum(axis=1)
    # When a constant fits every rating, the objective is 0 up to rounding.
    return f, np.abs(primal - dual) / np.maximum(primal, 1e-9 * costs.sum(axis=1))


def _balance(beta: np.ndarray) -> np.ndarray:
    """Shrink the heavier sign until each row sums to 0, as a point of the dual problem must."""
    up, down = beta.clip(min=0), -beta.clip(max=0)
    totals = [side.sum(axis=1, keepdims=True) for side in (up, down)]
    up_share, down_share = (np.minimum(*totals) / np.where(it > 0, it, 1) for it in totals)
    return up * up_share - down * down_share
