"""Regressions from stacked sums, against fits to the rows themselves."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from regression_utils.plant.study.replay.sums import Sums

COUNTS = (30, 55, 80)


def stacked(seed):
    rng = np.random.default_rng(seed)
    X = (
        rng.normal(size=(80, 6))
        @ rng.normal(size=(6, 6))
        * 10.0 ** rng.integers(-3, 4, 6)
    )
    y = X @ (rng.normal(size=6) / X.std(axis=0)) + rng.normal(size=80)
    table = np.column_stack([X, y, np.ones(80)])
    products = np.array([table[:n].T @ table[:n] for n in COUNTS])
    return X, y, Sums(products, np.array(COUNTS, float))


@pytest.mark.parametrize("seed", range(5))
def test_a_penalty_in_rows_is_scikit_learns_on_standardized_columns(seed):
    X, y, sums = stacked(seed)
    (fit,) = sums.ridge(np.arange(6), 6, [np.full(4, 7.0)])
    for n, slopes, variance in zip(COUNTS, fit.slopes, fit.variance, strict=True):
        scaled = X[:n, :4] / X[:n, :4].std(axis=0)
        model = Ridge(7.0).fit(scaled, y[:n])
        assert slopes == pytest.approx(model.coef_ / X[:n, :4].std(axis=0), rel=1e-6)
        assert variance == pytest.approx(np.var(y[:n] - model.predict(scaled)))


@pytest.mark.parametrize("seed", range(5))
def test_forward_selection_adds_the_column_that_leaves_least(seed):
    X, y, sums = stacked(seed)
    places, _, _ = sums.forward(np.array([0]), np.arange(1, 6), np.zeros(5), 6, 3)
    for n, found in zip(COUNTS, places + 1, strict=True):

        def left(columns, n=n):
            design = np.column_stack(
                [np.ones(n), X[:n, columns] / X[:n, columns].std(0)]
            )
            return np.linalg.lstsq(design, y[:n])[1].item()

        chosen = [0]
        for _ in range(3):
            others = set(range(6)) - set(chosen)
            chosen.append(min(others, key=lambda column: left([*chosen, column])))
        assert found.tolist() == chosen[1:]
