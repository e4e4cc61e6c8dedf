"""Stepwise selection against refitting every candidate."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks
from statsmodels.regression.linear_model import OLS

from regression_utils.linalg.subsets import SubsetErrors
from regression_utils.models.least_squares import DependentColumnsWarning, LeastSquares
from regression_utils.models.stepwise import StepwiseRegression

DIRECTIONS = ["forward", "backward", "both"]
CRITERIA = ["aic", "bic", "adjusted_r2", "cv"]
FOLDS = TimeSeriesSplit(3)


def proxy_problem(seed=0, n_rows=80):
    """Column 0 is a noisy sum of the two real causes: first in, later useless."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6))
    X[:, 0] = X[:, 1] + X[:, 2] + 0.5 * X[:, 0]
    return X, X[:, 1] + X[:, 2] + 0.15 * X[:, 3] + 0.4 * rng.normal(size=n_rows)


def refit(X, y, columns, criterion):
    design = np.column_stack([np.ones(len(y)), X[:, sorted(columns)]])
    if criterion != "cv":
        fit = OLS(y, design).fit()
        scores = {"aic": fit.aic, "bic": fit.bic, "adjusted_r2": -fit.rsquared_adj}
        return scores[criterion]
    errors = [
        OLS(y[train], design[train]).fit().predict(design[test]) - y[test]
        for train, test in FOLDS.split(X)
    ]
    return np.mean(np.square(errors))


def search_by_refitting(X, y, direction, criterion):
    everything = set(range(X.shape[1]))
    chosen = everything if direction == "backward" else set()
    steps = [("", refit(X, y, chosen, criterion))]
    while True:
        moves = {"forward": everything - chosen, "backward": chosen, "both": everything}
        scores = {j: refit(X, y, chosen ^ {j}, criterion) for j in moves[direction]}
        if not scores or min(scores.values()) >= steps[-1][1]:
            return sorted(chosen), *zip(*steps, strict=True)
        best = min(scores, key=scores.get)
        chosen = chosen ^ {best}
        steps.append((f"x{best}", scores[best]))


@parametrize_with_checks([StepwiseRegression(), StepwiseRegression("both", "cv", 3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_steps_match_statsmodels(direction, criterion, seed):
    X, y = proxy_problem(seed)
    model = StepwiseRegression(direction, criterion, FOLDS).fit(X, y)
    chosen, names, scores = search_by_refitting(X, y, direction, criterion)
    sign = -1 if criterion == "adjusted_r2" else 1
    assert np.flatnonzero(model.support_).tolist() == chosen
    assert tuple(model.steps_["input"]) == names
    assert_allclose(sign * model.steps_["score"], scores, rtol=1e-9, atol=1e-12)
    fit = OLS(y, np.column_stack([np.ones(len(y)), X[:, chosen]])).fit()
    assert_allclose(model.predict(X), fit.fittedvalues, atol=1e-10)


def test_two_way_search_takes_back_a_proxy():
    X, y = proxy_problem(n_rows=400)
    table = pd.DataFrame(X, columns=["proxy", "a", "b", "weak", "junk", "more junk"])
    model = StepwiseRegression("both", "bic").fit(table, y)
    assert model.steps_.query("input == 'proxy'")["action"].tolist() == [
        "add",
        "remove",
    ]
    assert model.selected_ == ["a", "b", "weak"]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_constant_and_repeated_columns_change_nothing(direction, criterion):
    X, y = proxy_problem()
    padded = np.column_stack([X, np.full(len(y), 0.1), 1.8 * X[:, 1] + 273.15])
    plain = StepwiseRegression(direction, criterion).fit(X, y)
    model = StepwiseRegression(direction, criterion).fit(padded, y)
    assert model.selected_ == plain.selected_
    scores = [fit.steps_["score"].iloc[[0, -1]] for fit in (model, plain)]
    assert_allclose(*scores, atol=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_neighbors_match_refits_when_a_fold_cannot_tell_columns_apart(seed):
    rng = np.random.default_rng(seed)
    X, y = proxy_problem(seed, 30)
    X[10:, 4], X[10:, 5] = 0.3, X[10:, 1] - X[10:, 3]
    splits = list(KFold(3).split(X))
    support = (rng.random(6) < 0.7) | (np.arange(6) < 2)

    def refit_error(mask):
        errors = []
        for train, test in splits:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DependentColumnsWarning)
                model = LeastSquares().fit(X[train][:, mask], y[train])
            errors.append(model.predict(X[test][:, mask]) - y[test])
        return np.mean(np.square(errors))

    here, nearby, *_ = SubsetErrors(X, y, splits).around(support)
    assert here == pytest.approx(refit_error(support))
    assert_allclose(nearby, [refit_error(support ^ one) for one in np.eye(6) > 0])


@pytest.mark.parametrize("criterion", ["aic", "cv"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_perfect_fit_does_not_chase_rounding(direction, criterion):
    X, _ = proxy_problem()
    model = StepwiseRegression(direction, criterion).fit(X, 7 + X[:, 3] - 2 * X[:, 5])
    assert model.selected_ == ["x3", "x5"]


def test_offsets_and_a_nearly_perfect_fit_keep_their_digits():
    X, y = proxy_problem()
    X = np.round(X * 1024) / 1024
    plain = StepwiseRegression().fit(X, y)
    assert_allclose(
        StepwiseRegression().fit(X + 2.0**31, y).steps_["score"], plain.steps_["score"]
    )
    y = X[:, 1] + 1e-8 * y
    scores = search_by_refitting(X, y, "forward", "aic")[2]
    assert_allclose(StepwiseRegression().fit(X, y).steps_["score"], scores, rtol=1e-7)


def test_a_signal_in_the_gap_between_near_copies_is_found():
    X, y = proxy_problem()
    pair = np.column_stack([X[:, 4], X[:, 4] + 1e-8 * X[:, 1]])
    model = StepwiseRegression("backward").fit(pair, y)
    assert model.support_.all()
    expected = refit(X, y, {1, 4}, "aic")
    assert model.steps_["score"].iloc[-1] == pytest.approx(expected, rel=1e-6)


def test_wide_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 200))
    y = 3 * X[:, 7] - 2 * X[:, 90] + 0.1 * rng.normal(size=30)
    model = StepwiseRegression(max_features=2).fit(X, y)
    assert model.selected_ == ["x7", "x90"]
    assert model.steps_["score"].iloc[-1] == pytest.approx(refit(X, y, {7, 90}, "aic"))
    assert StepwiseRegression().fit(X, y).support_.sum() <= 28
    with pytest.raises(ValueError, match="direction='forward'"):
        StepwiseRegression("backward").fit(X, y)


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("most", [0, 1])
def test_max_features(direction, most):
    model = StepwiseRegression(direction, max_features=most).fit(*proxy_problem())
    assert model.support_.sum() == most


@pytest.mark.parametrize("level", [0, 0.7])
def test_a_constant_target_needs_no_inputs(level):
    X, _ = proxy_problem()
    model = StepwiseRegression("backward").fit(X, np.full(len(X), level))
    assert model.selected_ == []
    assert_allclose(model.predict(X), level)


@pytest.mark.parametrize("option", ["direction", "criterion"])
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=option):
        StepwiseRegression(**{option: "sideways"}).fit(*proxy_problem())
