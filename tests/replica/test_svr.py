import numpy as np
import pytest
from sklearn.svm import SVR

from azmat.systems.replica import svr as svr_module
from azmat.systems.replica.svr import (
    Cholesky,
    Gram,
    fit_svr,
    held_out,
    solver_table,
    training_masks,
)

DEFAULTS = {"C": 1.0, "epsilon": 0.1, "tolerance": 1e-3, "max_iterations": 400}


@pytest.fixture(autouse=True)
def small_panels(monkeypatch):
    """So that small problems cross the same boundaries as real ones."""
    monkeypatch.setattr(svr_module, "_PANEL", 32)


def problem(n=90, p=8):
    generator = np.random.default_rng(p)
    x = generator.normal(2, size=(n, p))
    return x, 40 + x[:, :3] @ [1, -1, 0.5] + generator.normal(size=n)


def fit(x, y, masks=None, **changes):
    masks = np.ones((1, len(y)), dtype=bool) if masks is None else masks
    return fit_svr(Gram.of(x), y, masks, DEFAULTS | changes)


def objective(weights, intercept, x, y):
    return weights @ weights / 2 + (abs(y - x @ weights - intercept) - 0.1).clip(min=0).sum()


def test_gram_matrices_add_and_multiply():
    x, _ = problem(p=120)
    centred, rows = x - x.mean(axis=0), x[:, :4].T
    gram = Gram.total(Gram.of(x[:, :70]), Gram.of(x[:, 60:]))
    gram.add(x[:, 60:70], remove=True)
    np.testing.assert_allclose(gram.times(rows), rows @ centred @ centred.T, atol=1e-8)


def test_wide_sorted_blocks_lose_almost_nothing_in_single_precision():
    generator = np.random.default_rng(0)
    cosines = generator.uniform(-0.2, 1, (90, 3, 20)) * generator.random((90, 3, 1))
    x = np.sort(cosines).repeat(41, axis=2).reshape(90, -1).astype(np.float16)
    centred = x.astype(float) - x.mean(axis=0, dtype=float)
    exact = centred @ centred.T
    assert abs(Gram.of(x).times(np.eye(90)) - exact).max() < 1e-7 * exact.max()


@pytest.mark.parametrize(("shift", "error"), [(2.0, 1e-4), (1e-5, 1e-6)])
def test_cholesky_solves_in_either_precision(shift, error):
    x, _ = problem(p=120)
    gram, rows = Gram.of(x), x[:, :4].T
    solution = Cholesky(gram, shift).solve(rows)
    np.testing.assert_allclose(gram.times(solution) + shift * solution, rows, atol=error * 10)


@pytest.mark.parametrize(
    ("p", "cost", "epsilon"), [(8, 1, 0.1), (8, 0.05, 0.5), (8, 10, 0), (200, 1, 0.1)]
)
def test_every_fold_matches_scikit_learn(p, cost, epsilon):
    x, y = problem(95, p)
    masks = training_masks(np.arange(95) // 30)[:3]
    fits = fit(x, y, masks, C=cost, epsilon=epsilon, tolerance=1e-8, max_iterations=20_000)
    assert fits.converged.all()
    for mask, alpha, predictions in zip(masks, fits.alpha, fits.predictions, strict=True):
        theirs = SVR(kernel="linear", C=cost, epsilon=epsilon, tol=1e-7).fit(x[mask], y[mask])
        np.testing.assert_allclose(alpha @ x, theirs.coef_[0], atol=1e-3)
        np.testing.assert_allclose(predictions, theirs.predict(x), atol=2e-3)


@pytest.mark.parametrize("iterations", [3, 10, 30])
def test_the_gap_bounds_the_distance_from_the_optimum(iterations):
    x, y = problem()
    x -= x.mean(axis=0)
    theirs = SVR(kernel="linear", tol=1e-7).fit(x, y)
    fits = fit(x, y, tolerance=1e-12, max_iterations=iterations)
    ours = objective(fits.alpha[0] @ x, fits.intercept[0], x, y)
    assert 0 < 1 - objective(theirs.coef_[0], theirs.intercept_[0], x, y) / ours <= fits.gap[0]


def test_held_out_ratings_play_no_part():
    x, y = problem()
    mask = np.arange(len(y)) >= 20
    first, second = (fit(x, it, mask[None]) for it in (y, np.where(mask, y, -1000)))
    assert (first.predictions == second.predictions).all()


def test_each_pair_is_predicted_by_the_fit_without_it():
    folds = np.array([1, 0, 1])
    assert training_masks(folds).tolist() == [[True, False, True], [False, True, False]]
    assert held_out(np.array([[1, 2, 3], [4, 5, 6]]), folds).tolist() == [4, 2, 6]


@pytest.mark.parametrize("cost", [1e-5, 1e-2, 1, 100])
@pytest.mark.parametrize("p", [30, 300])
def test_the_defaults_converge_for_any_cost(p, cost):
    assert fit(*problem(p=p), C=cost).converged.all()


def test_a_limit_of_one_iteration_is_shown(caplog):
    fits = fit(*problem(), max_iterations=1)
    solver_table("SUGA", "test", fits)
    assert (fits.iterations[0], fits.converged[0]) == (1, False)
    assert fits.gap[0] > 1e-3
    assert "SUGA did not converge in 1 iterations" in caplog.text


@pytest.mark.parametrize("scale", [1e7, 1e12])
def test_a_huge_column_ends_in_time_and_is_shown(scale):
    x, y = problem()
    x[:, 0] *= scale
    fits = fit(x, y)
    assert (fits.iterations[0], fits.converged[0]) == (400, False)
    assert np.isfinite(fits.predictions).all() and np.isfinite(fits.gap).all()


def test_constant_ratings_and_constant_features():
    x, y = problem(91)
    fits = fit(x, np.full(91, 3.3))
    assert fits.converged[0]
    np.testing.assert_allclose(fits.predictions, 3.3)
    fits = fit(np.ones((91, 2)), y, epsilon=0, tolerance=1e-7, max_iterations=5000)
    np.testing.assert_allclose(fits.predictions, np.median(y), atol=1e-3)
