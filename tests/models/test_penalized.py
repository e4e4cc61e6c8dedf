"""Ridge, lasso and elastic net against scikit-learn, and their interface."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from regression_utils.models.least_squares import DependentColumnsWarning
from regression_utils.models.penalized import (
    PenalizedCV,
    PenalizedRegression,
    penalized_path,
)

RATIOS = [0, 0.5, 1]


def plant_like(n_rows=120, n_inputs=6, seed=0):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n_rows, n_inputs)) + rng.normal(size=(n_rows, 1))
    y = 70 + Z[:, :3] @ [3, -2, 0.5] + rng.normal(size=n_rows)
    return (Z + 5) * np.geomspace(0.03, 6e4, n_inputs), y


def pipeline(alpha, l1_ratio, n_rows):
    if l1_ratio == 0:
        return make_pipeline(StandardScaler(), Ridge(n_rows * alpha, solver="svd"))
    model = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-12, max_iter=10**6)
    return make_pipeline(StandardScaler(), model)


def pipeline_errors(X, y, alphas, l1_ratio, splits):
    def error(alpha, train, test):
        model = pipeline(alpha, l1_ratio, len(train)).fit(X[train], y[train])
        return np.mean((model.predict(X[test]) - y[test]) ** 2)

    return [[error(alpha, *split) for split in splits] for alpha in alphas]


@parametrize_with_checks([PenalizedCV(alphas=10), PenalizedRegression()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("l1_ratio", RATIOS)
@pytest.mark.parametrize(
    "cv",
    [
        KFold(4),
        KFold(3, shuffle=True, random_state=0),
        TimeSeriesSplit(3, gap=5, max_train_size=50),
        ShuffleSplit(4, random_state=0),
        RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_errors_agree_with_a_converged_pipeline(l1_ratio, cv):
    X, y = plant_like()
    model = PenalizedCV(l1_ratio, 6, cv).fit(X, y)
    expected = pipeline_errors(X, y, model.alphas_, l1_ratio, list(cv.split(X)))
    assert_allclose(model.mse_path_, expected, rtol=1e-7)
    refit = pipeline(model.alpha_, l1_ratio, len(y)).fit(X, y)
    assert_allclose(model.predict(X), refit.predict(X), rtol=1e-8)
    assert_allclose(model.coef_ * model.scale_, refit[-1].coef_, atol=1e-7)


@pytest.mark.parametrize("l1_ratio", RATIOS)
@pytest.mark.parametrize("shape", [(30, 200), (24, 22), (30, 600), (300, 120)])
def test_wide_data_agree_with_a_converged_pipeline(l1_ratio, shape):
    X, y = plant_like(*shape)
    model = PenalizedCV(l1_ratio, [1, 0.2, 0.02], 3).fit(X, y)
    expected = pipeline_errors(X, y, model.alphas_, l1_ratio, list(KFold(3).split(X)))
    assert_allclose(model.mse_path_, expected, rtol=1e-6)


def test_leave_one_out_spans_several_batches_of_folds():
    X, y = plant_like(40)
    model = PenalizedCV(0, [0.1], LeaveOneOut()).fit(X, y)
    expected = pipeline_errors(X, y, [0.1], 0, list(LeaveOneOut().split(X)))
    assert_allclose(model.mse_path_, expected, rtol=1e-7)


def test_alpha_has_one_meaning_and_converts_as_documented():
    X, y = plant_like()
    Z = StandardScaler().fit_transform(X)
    ridge = PenalizedRegression(0.3, 0).fit(Z, y).coef_
    assert_allclose(ridge, Ridge(0.3 * len(y)).fit(Z, y).coef_)
    assert_allclose(ridge, PenalizedRegression(0.3, 1e-9).fit(Z, y).coef_, atol=1e-8)
    assert np.abs(ridge - Ridge(0.3).fit(Z, y).coef_).max() > 0.5
    lasso = PenalizedRegression(0.3, 1).fit(Z, y).coef_
    assert_allclose(lasso, Lasso(0.3, tol=1e-12).fit(Z, y).coef_, atol=1e-9)


@pytest.mark.parametrize("l1_ratio", RATIOS)
def test_the_three_interfaces_agree(l1_ratio):
    X, y = plant_like()
    model = PenalizedCV(l1_ratio, 12).fit(X, y)
    path = penalized_path(X, y, l1_ratio, 12)
    single = PenalizedRegression(model.alpha_, l1_ratio).fit(X, y)
    assert (np.diff(model.alphas_) < 0).all()
    assert_allclose(path.coef, model.coef_path_, rtol=1e-8)
    assert_allclose(path.intercept, model.intercept_path_)
    assert_allclose(single.coef_, model.coef_, rtol=1e-8)


@pytest.mark.parametrize("l1_ratio", [0.01, 0.5, 1])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_default_grid_runs_from_no_inputs_to_no_penalty_in_any_unit(l1_ratio, unit):
    X, y = plant_like()
    path = penalized_path(X, y * unit, l1_ratio)
    assert not path.coef[0].any()
    assert path.coef[1].any()
    unpenalized = penalized_path(X, y * unit, alphas=[0]).coef[0]
    assert_allclose(
        path.coef[-1] * path.scale, unpenalized * path.scale, atol=0.01 * unit
    )


def test_one_standard_error_rule():
    X, y = plant_like()
    model = PenalizedCV(1, rule="1se").fit(X, y)
    mean = model.mse_path_.mean(axis=1)
    limit = mean.min() + model.mse_path_[mean.argmin()].std(ddof=1) / np.sqrt(5)
    assert model.alpha_ == model.alphas_[mean <= limit].max() > model.alpha_min_
    assert model.alpha_min_ == PenalizedCV(1).fit(X, y).alpha_


def test_folds_can_be_given_in_many_ways():
    X, y = plant_like(103)
    splits = list(KFold(5).split(X))
    masks = [[np.isin(np.arange(103), rows) for rows in split] for split in splits]
    default = PenalizedCV(alphas=4).fit(X, y).mse_path_
    for cv in (KFold(5), splits, iter(splits), masks):
        assert_allclose(PenalizedCV(alphas=4, cv=cv).fit(X, y).mse_path_, default)


def test_groups_are_kept_whole():
    X, y = plant_like()
    groups = np.arange(len(y)) % 7
    splits = list(GroupKFold(3).split(X, y, groups))
    expected = PenalizedCV(alphas=4, cv=splits).fit(X, y).mse_path_
    for cv in (3, GroupKFold(3)):
        model = PenalizedCV(alphas=4, cv=cv).fit(X, y, groups=groups)
        assert_allclose(model.mse_path_, expected)


def test_dataframes_keep_their_names_and_values():
    X, y = plant_like()
    table = pd.DataFrame(X, columns=list("abcdef"))
    model = PenalizedCV().fit(table, pd.Series(y))
    assert list(model.feature_names_in_) == list("abcdef")
    assert_allclose(model.coef_, PenalizedCV().fit(X, y).coef_)
    assert (table.to_numpy() == X).all()


def test_no_penalty_warns_of_dependent_columns():
    X, y = plant_like()
    with pytest.warns(DependentColumnsWarning, match="x0"):
        PenalizedRegression(0).fit(np.column_stack([X, 2 * X[:, 0]]), y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"l1_ratio": 1.5}, "l1_ratio"),
        ({"l1_ratio": [0.1, 0.9]}, "one number"),
        ({"alphas": 1}, r"pass \[1\]"),
        ({"alphas": 0.1}, "alphas"),
        ({"alphas": [1, -1]}, "alphas"),
        ({"alphas": [np.nan]}, "alphas"),
        ({"rule": "best"}, "rule"),
        ({"cv": 500}, "number of rows"),
        ({"cv": iter([])}, "no folds"),
        ({"cv": [([0, 1, 2], [])]}, "no validation rows"),
        ({"cv": [([0, 1, 2], [120])]}, "beyond"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        PenalizedCV(**options).fit(*plant_like())


@pytest.mark.parametrize("l1_ratio", RATIOS)
@pytest.mark.parametrize("gap", [1e-2, 1e-3, 1e-4, 1e-6])
@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_default_grid_reaches_a_difference_of_nearly_equal_inputs(l1_ratio, gap, unit):
    level, difference, other, noise = np.random.default_rng(0).normal(size=(4, 400))
    X = np.column_stack([level, level + gap * difference, other])
    y = unit * (level + difference + 0.1 * noise)
    model = PenalizedCV(l1_ratio, cv=KFold(5).split(X[:200])).fit(X[:200], y[:200])
    exhaustive = PenalizedCV(l1_ratio, np.geomspace(1e5, 1e-22, 300))
    least = exhaustive.fit(X[:200], y[:200]).mse_mean_.min()
    assert model.mse_mean_.min() < 1.01 * least
    assert model.score(X[200:], y[200:]) > 0.99
    assert model.mse_path_.shape == (100, 5)


@pytest.mark.parametrize("l1_ratio", RATIOS)
def test_default_grid_seldom_moves_where_a_smaller_penalty_only_fits_noise(l1_ratio):
    rng = np.random.default_rng(0)
    moves = 0
    for _ in range(12):
        X = rng.normal(size=(60, 1)) + 1e-5 * rng.normal(size=(60, 8))
        y = X[:, 0] + rng.normal(size=60)
        usual = penalized_path(X, y, l1_ratio, 30).alphas
        moves += PenalizedCV(l1_ratio, 30).fit(X, y).alphas_[-1] < usual[-1] / 2
    assert moves <= 3
