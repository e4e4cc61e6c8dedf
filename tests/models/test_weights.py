"""Row weights mean one thing in every estimator, and are never taken for groups."""

from inspect import Parameter, signature

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import ElasticNet
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler
from statsmodels.regression.linear_model import WLS

import regression_utils as ru

ESTIMATORS = [
    name
    for name in ru.__all__
    if ru._MODULES[name].startswith("models.")
    and isinstance(getattr(ru, name), type)
    and issubclass(getattr(ru, name), BaseEstimator)
]
WEIGHTED = [
    ru.LeastSquares(),
    ru.PolynomialRegression(1),
    ru.PenalizedRegression(1e-3),
    ru.PenalizedCV(),
    ru.StepwiseRegression(),
    ru.StepwiseRegression(criterion="cv"),
]


def problem(n_rows=90, n_inputs=5):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_inputs))
    return X, 5 + X[:, :2] @ [2, -1] + rng.normal(size=n_rows), rng


@pytest.mark.parametrize("name", ESTIMATORS)
def test_only_weights_can_follow_the_target_without_a_name(name):
    rest = list(signature(getattr(ru, name).fit).parameters.values())[3:]
    positional = [each.name for each in rest if each.kind != Parameter.KEYWORD_ONLY]
    assert positional in ([], ["sample_weight"])


@pytest.mark.parametrize("model", WEIGHTED, ids=repr)
@pytest.mark.parametrize("slight", [0, 1e-9])
def test_rows_of_little_weight_do_not_move_the_fit(model, slight):
    X, y, rng = problem()
    spoiled = np.arange(90) % 3 == 0
    weights = np.where(spoiled, slight, rng.uniform(1, 2, 90))
    fitted = clone(model).fit(X, y + 70 * spoiled, weights)
    assert fitted.intercept_ == pytest.approx(5, abs=0.4)
    rescaled = clone(model).fit(X, y + 70 * spoiled, sample_weight=1e6 * weights)
    assert_allclose(rescaled.predict(X), fitted.predict(X))


@pytest.mark.parametrize("shape", [(90, 5), (15, 60)])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_whole_weights_repeat_rows_in_every_fold(shape, l1_ratio):
    X, y, rng = problem(*shape)
    counts, folds = rng.integers(4, size=len(y)), np.arange(len(y)) % 3
    rows = np.repeat(np.arange(len(y)), counts)
    weighted = ru.PenalizedCV(l1_ratio, [1, 0.1, 0.01], PredefinedSplit(folds))
    repeated = clone(weighted).set_params(cv=PredefinedSplit(folds[rows]))
    weighted.fit(X, y, counts)
    repeated.fit(X[rows], y[rows])
    assert_allclose(weighted.mse_path_, repeated.mse_path_)
    assert_allclose(weighted.coef_path_, repeated.coef_path_, atol=1e-9)
    assert_allclose(weighted.intercept_path_, repeated.intercept_path_)


def test_a_weighted_elastic_net_agrees_with_scikit_learn():
    X, y, rng = problem()
    weights = rng.exponential(size=90)
    Z = StandardScaler().fit_transform(X, sample_weight=weights)
    expected = ElasticNet(0.2, tol=1e-12).fit(Z, y, weights).predict(Z)
    assert_allclose(ru.PenalizedRegression(0.2).fit(X, y, weights).predict(X), expected)


@pytest.mark.parametrize(
    ("criterion", "name"),
    [("aic", "aic"), ("bic", "bic"), ("adjusted_r2", "rsquared_adj")],
)
def test_weighted_criteria_are_those_of_statsmodels(criterion, name):
    X, y, rng = problem()
    weights = 40 * rng.exponential(size=90)
    model = ru.StepwiseRegression("backward", criterion).fit(X, y, weights)
    design = np.column_stack([np.ones(90), X])
    first = WLS(y, design, weights).fit()
    last = WLS(y, design[:, [True, *model.support_]], weights).fit()
    assert_allclose(
        model.steps_["score"].iloc[[0, -1]], [getattr(first, name), getattr(last, name)]
    )
    assert_allclose(model.predict(X), last.fittedvalues)


def test_weighted_selection_by_folds_repeats_rows():
    X, y, rng = problem()
    counts, sites = rng.integers(4, size=90), np.arange(90) % 3
    rows = np.repeat(np.arange(90), counts)
    weighted = ru.StepwiseRegression(criterion="cv", cv=3)
    repeated = clone(weighted).fit(X[rows], y[rows], groups=sites[rows])
    weighted.fit(X, y, counts, groups=sites)
    assert_allclose(weighted.steps_["score"], repeated.steps_["score"])
    assert_allclose(weighted.coef_, repeated.coef_)


def test_a_fold_without_weight_is_left_out_unless_all_are():
    X, y, _ = problem()
    assert ru.PenalizedCV().fit(X, y, np.arange(90) >= 18).mse_path_.shape == (100, 4)
    with pytest.raises(ValueError, match="In every fold, sample_weight is 0"):
        ru.PenalizedCV().fit(X, y, np.arange(90) < 18)
