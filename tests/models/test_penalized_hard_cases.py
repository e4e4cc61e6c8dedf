"""Data on which sums of products lose digits, against 60-digit arithmetic."""

from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold

from regression_utils.linalg.moments import Moments
from regression_utils.models.penalized import PenalizedCV, penalized_path

decimals = np.vectorize(Decimal, otypes=[object])


def solve(matrix, right):
    table = np.column_stack([matrix, right])
    for k in range(len(table)):
        if abs(table[k, k]) < 1e-45:
            return None
        row = table[k] / table[k, k]
        table -= np.outer(table[:, k], row)
        table[k] = row
    return table[:, -1]


def careful_error(X, y, train, test, alpha, l1_ratio):
    """Try every pattern of signs until one meets the conditions for a minimum."""
    X, y = decimals(X), decimals(y)
    l1, l2 = Decimal(alpha * l1_ratio), Decimal(alpha * (1 - l1_ratio))
    X, y = X - X[train].sum(axis=0) / len(train), y - y[train].sum() / len(train)
    scales = np.array([(v / len(train)).sqrt() for v in (X[train] ** 2).sum(axis=0)])
    Z = X[:, scales > 1e-40] / scales[scales > 1e-40]
    gram = Z[train].T @ Z[train] / len(train) + np.diag([l2] * Z.shape[1])
    xy = Z[train].T @ y[train] / len(train)
    for pattern in product([1, -1, 0], repeat=len(xy)):
        signs = np.array(pattern, dtype=object)
        on = signs != 0
        w = solve(gram[on][:, on], xy[on] - l1 * signs[on])
        if w is None or (l1 and (w * signs[on] < 0).any()):
            continue
        if (abs(xy - gram[:, on] @ w)[~on] <= l1 + Decimal("1e-40")).all():
            return float(((Z[test][:, on] @ w - y[test]) ** 2).sum() / len(test))
    raise AssertionError("no pattern of signs is optimal")


def hard_case(name):
    rng = np.random.default_rng(1)
    a, b, c, noise = rng.normal(size=(4, 45))
    y = 2 * a - b + c + 0.3 * noise
    first_fold = np.arange(45) < 15
    columns, y = {
        "large offsets": ([a + 1.7e9, b * 1e-3 + 1e6, c], y + 1e9),
        "nearly collinear": ([a, a + 1e-4 * c, b], y),
        "very nearly collinear": ([a, a + 1e-7 * c, b], y),
        "dependent": ([a, b, 4 * a], y),
        "constant": ([a, np.full(45, 0.1), b], y),
        "constant in one fold": ([a, np.where(first_fold, c, 0.1), b], y),
        "nearly perfect": ([a, b, c], 2 * a - b + c + 1e-8 * noise),
        "spike in one fold": ([a, b, c + 1e9 * (np.arange(45) == 3)], y),
    }[name]
    return np.column_stack(columns), y


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("smallest", [1e-4, 1e-13])
@pytest.mark.parametrize(
    "name",
    [
        "large offsets",
        "nearly collinear",
        "very nearly collinear",
        "dependent",
        "constant",
        "constant in one fold",
        "nearly perfect",
        "spike in one fold",
    ],
)
def test_errors_match_the_careful_computation(name, smallest, l1_ratio):
    X, y = hard_case(name)
    model = PenalizedCV(l1_ratio, [0.5, smallest], 3).fit(X, y)
    with localcontext(prec=60):
        expected = [
            [careful_error(X, y, *rows, alpha, l1_ratio) for rows in KFold(3).split(X)]
            for alpha in model.alphas_
        ]
    assert_allclose(model.mse_path_, expected, rtol=1e-6)


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("name", ["large offsets", "constant in one fold", "dependent"])
def test_ordinary_trouble_needs_no_second_reading(name, l1_ratio, monkeypatch):
    X, y = hard_case(name)
    monkeypatch.delattr(Moments, "_centered_blocks")
    assert PenalizedCV(l1_ratio).fit(X, y).score(X, y) > 0.5


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_nothing_varies(l1_ratio):
    model = PenalizedCV(l1_ratio).fit(np.full((20, 2), 0.1), np.full(20, 0.7))
    assert not model.coef_.any()
    assert model.intercept_ == 0.7


@pytest.mark.parametrize("seed", range(60))
def test_random_paths_meet_the_conditions_for_a_minimum(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_inputs = rng.integers(4, 60), rng.integers(2, 30)
    mixing = rng.normal(size=(n_inputs, n_inputs))
    mixing *= np.geomspace(1, 10.0 ** -rng.integers(7), n_inputs)[:, None]
    X = rng.normal(size=(n_rows, n_inputs)) @ mixing
    y = X @ rng.normal(size=n_inputs) + rng.normal(size=n_rows)
    if seed % 4 == 0:  # Counts bring exact ties and repeated columns.
        X, y = rng.integers(2, size=X.shape).astype(float), np.round(y)
        X[:, 0] = X[:, 1]
    l1_ratio = rng.choice([0, 0.05, 0.5, 0.99, 1, 1])
    path = penalized_path(X, y, l1_ratio, 25)

    Z = (X - X.mean(axis=0)) / np.where(path.scale > 0, path.scale, 1)
    for alpha, coef, intercept in zip(*path[:3], strict=True):
        w = coef * path.scale
        residual = y - X @ coef - intercept
        pull = Z.T @ residual / n_rows - alpha * (1 - l1_ratio) * w
        assert abs(residual.mean()) < 1e-9
        assert np.abs(pull).max() <= alpha * l1_ratio + 1e-9
        assert_allclose(pull[w != 0], alpha * l1_ratio * np.sign(w[w != 0]), atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_units_and_column_order_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 5))
    y = X @ rng.normal(size=5) + rng.normal(size=60)
    units, order = 10.0 ** rng.integers(-9, 9, size=5), rng.permutation(5)
    plain = PenalizedCV(seed % 3 / 2, 20).fit(X, y)
    other = PenalizedCV(seed % 3 / 2, 20).fit(((X + 100) * units)[:, order], y)
    assert_allclose(other.mse_path_, plain.mse_path_, rtol=1e-9)
    assert_allclose(other.coef_, (plain.coef_ / units)[order], rtol=1e-8)


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_wide_data_with_offsets_and_near_copies(l1_ratio):
    X = np.random.default_rng(2).normal(size=(6, 6))
    X[:, 1] = X[:, 0] + 1e-4 * X[:, 1]
    y = 2 * X[:, 0] - X[:, 2] + 1e6
    X[:, 2] += 1.7e9
    model = PenalizedCV(l1_ratio, [0.1, 1e-8], 3).fit(X, y)
    with localcontext(prec=60):
        expected = [
            [careful_error(X, y, *rows, alpha, l1_ratio) for rows in KFold(3).split(X)]
            for alpha in model.alphas_
        ]
    assert_allclose(model.mse_path_, expected, rtol=1e-6)


@pytest.mark.parametrize("l1_ratio", [0.1, 0.9, 1])
def test_many_correlated_inputs_meet_the_conditions_for_a_minimum(l1_ratio):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(300, 70)).cumsum(axis=1)
    y = X[:, ::9].sum(axis=1) + 9 * rng.normal(size=300)
    path = penalized_path(X, y, l1_ratio)
    w, alphas = path.coef * path.scale, path.alphas[:, None]
    residuals = y - path.coef @ X.T - path.intercept[:, None]
    pull = residuals @ (X / X.std(axis=0)) / len(y) - alphas * (1 - l1_ratio) * w
    pull /= alphas * l1_ratio
    assert np.count_nonzero(w[-1]) > 50
    assert np.abs(pull).max() < 1 + 1e-6
    assert_allclose(pull[w != 0], np.sign(w[w != 0]), atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [0.02, 0.5, 1])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
def test_one_small_penalty_on_wide_data_gives_the_minimum(unit, l1_ratio):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 300)) + rng.normal(size=(20, 1))
    y, alpha = unit * (X[:, 0] + rng.normal(size=20)), unit * 0.01
    path = penalized_path(X, y, l1_ratio, [alpha])
    weights = path.coef[0] * path.scale
    residuals = y - X @ path.coef[0] - path.intercept[0]
    pull = residuals @ (X / path.scale) / len(y) - alpha * (1 - l1_ratio) * weights
    pull /= alpha * l1_ratio
    used = weights != 0
    assert_allclose(pull[used], np.sign(weights[used]), atol=1e-7)
    assert (np.abs(pull[~used]) <= 1 + 1e-7).all()
