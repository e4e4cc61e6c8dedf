"""Censored regression against R's survreg, a published fit and SciPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from regression_utils import CensoredRegression, LeastSquares
from regression_utils.linalg.censored import fit_censored
from regression_utils.models.censored_regression import ExactFitWarning
from regression_utils.models.least_squares import DependentColumnsWarning

SURVREG = Path(__file__).with_name("survreg")
PROBLEMS = pd.read_csv(SURVREG / "problems.csv", index_col="problem")
ANSWERS = pd.read_csv(SURVREG / "answers.csv").groupby(["problem", "quantity"])["value"]
NAMES = list(PROBLEMS.index.unique())


def problem(name="both_sides"):
    rows = PROBLEMS.loc[name].reset_index()
    marks = {"below": rows.side < 0, "above": rows.side > 0}
    return rows[["X1", "X2", "X3"]], rows.y, marks | {"sample_weight": rows.weight}


def survreg(name, quantity):
    return ANSWERS.get_group((name, quantity)).to_numpy()


# The checks' tiny data sets are often wide or noiseless, which rightly warns.
@pytest.mark.filterwarnings("ignore:The data determine only", "ignore:The line passes")
@parametrize_with_checks([CensoredRegression(), CensoredRegression(log=True)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NAMES)
def test_agrees_with_survreg(name):
    X, y, marks = problem(name)
    model = CensoredRegression(log=name == "lognormal").fit(X, y, **marks)
    covariance = survreg(name, "covariance").reshape(5, 5)
    errors = np.sqrt(covariance.diagonal())
    assert_allclose([model.intercept_, *model.coef_], survreg(name, "line"), 1e-7)
    assert_allclose(model.scale_, survreg(name, "scale"), 1e-7)
    assert_allclose(model.log_likelihood_, survreg(name, "log_likelihood"), 1e-7)
    assert_allclose([model.intercept_std_error_, *model.std_errors_], errors[:4], 1e-6)
    assert (
        np.abs((model.covariance_ - covariance) / np.outer(errors, errors)).max() < 1e-6
    )


@pytest.mark.parametrize("name", [name for name in NAMES if name != "lognormal"])
@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_agrees_with_survreg_in_any_units(name, unit):
    X, y, marks = problem(name)
    units = np.array([1e-9, 1, 1e12])
    marks["sample_weight"] = marks["sample_weight"] * unit
    model = CensoredRegression().fit((X + 1e6) * units, (y + 1e4) * unit, **marks)
    errors = np.sqrt(survreg(name, "covariance")[::6])[1:4]
    assert_allclose(model.coef_ * units / unit, survreg(name, "line")[1:], 1e-6)
    assert_allclose(model.scale_ / unit, survreg(name, "scale"), 1e-6)
    assert_allclose(model.std_errors_ * units / unit**0.5, errors, 1e-6)


def test_long_island_wells(measured_table):
    wells = measured_table("TCEReg.rda")
    X, y, below = (
        wells[["PopDensity", "Depth", "PctIndLU"]],
        wells.TCEConc,
        wells.TCECen,
    )
    model = CensoredRegression(log=True).fit(X, y, below=below)
    expected = [-2.880267, 0.250904, -0.004373, 0.040646]
    assert_allclose([model.intercept_, *model.coef_], expected, atol=1e-6)
    assert model.scale_ == pytest.approx(2.8117, abs=1e-4)
    logs, marks = np.log(y.to_numpy(float)), below.to_numpy(bool)
    full, empty = (
        fit_censored(X.to_numpy(float)[:, :width], logs, marks) for width in (3, 0)
    )
    # The likelihood-ratio chi-square that the USGS's smwrQW publishes.
    assert round(2 * (full.log_likelihood - empty.log_likelihood), 2) == 26.95


@pytest.mark.parametrize("seed", range(40))
def test_no_nearby_fit_is_more_likely(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_inputs = rng.integers(60, 200), rng.integers(4)
    X = rng.standard_t(3, (n_rows, n_inputs))
    true = X.sum(axis=1) + 10 ** rng.uniform(-4, 1) * rng.standard_t(2, n_rows)
    limits = np.quantile(true, rng.uniform(0, 0.9, 3))[rng.integers(3, size=n_rows)]
    limits[0] = 1e7  # A limit that says nothing.
    y, below = np.maximum(true, limits), true < limits
    weights = rng.exponential(size=n_rows) ** 3
    fit = fit_censored(X, y, below, None, weights)

    def log_likelihood(point):
        law = point[0] + X @ point[1:-1], np.exp(point[-1])
        each = np.where(below, stats.norm.logcdf(y, *law), stats.norm.logpdf(y, *law))
        return weights @ each

    best = np.array([fit.intercept, *fit.coef, np.log(fit.scale)])
    assert log_likelihood(best) == pytest.approx(fit.log_likelihood)
    steps = 1e-3 * np.linalg.cholesky(fit.covariance).T
    losses = [
        log_likelihood(best) - log_likelihood(best + s) for s in [*steps, *-steps]
    ]
    assert_allclose(losses, 0.5e-6, rtol=0.05)


def test_the_log_model_predicts_the_mean_in_the_original_unit():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(40_000, 1))
    true = np.exp(X[:, 0] + rng.normal(size=len(X)))
    model = CensoredRegression(log=True).fit(X, np.maximum(true, 2), below=true < 2)
    assert_allclose(model.predict([[0], [1]]), np.exp([0.5, 1.5]), rtol=0.03)


def test_dependent_columns_are_named_and_change_no_prediction():
    X, y, marks = problem()
    plain = CensoredRegression().fit(X, y, **marks)
    wider = X.assign(twice=2 * X.X1 + 5, fixed=0.1)
    with pytest.warns(DependentColumnsWarning, match="'fixed'.*'X1', 'twice'"):
        model = CensoredRegression().fit(wider, y, **marks)
    assert_allclose(model.predict(wider), plain.predict(X))
    assert_allclose(model.std_errors_, [np.nan, *plain.std_errors_[1:], np.nan, np.nan])


def test_raw_powers_of_the_year_fit_as_centered_ones_do():
    X, y, marks = problem()
    raw, centered = (np.vander(year + 4 * X.X1, 4)[:, :-1] for year in (2000, 0))
    fits = [CensoredRegression().fit(Z, y, **marks).predict(Z) for Z in (raw, centered)]
    assert_allclose(*fits, atol=1e-6)


def test_an_exact_line_is_least_squares_with_a_warning():
    X, _, _ = problem()
    y = X @ [0.1, 0.2, 0.3] + 7
    with pytest.warns(ExactFitWarning):
        model = CensoredRegression().fit(X, y)
    assert_allclose(model.coef_, LeastSquares().fit(X, y).coef_)
    assert model.scale_ == 0 and np.isnan(model.std_errors_).all()


def test_a_site_with_no_detections_is_named():
    X, y, marks = problem()
    clean_site = marks["below"] & (X.index < 30)
    with pytest.raises(ValueError, match="all censored.*Look at 'site'"):
        CensoredRegression().fit(X.assign(site=clean_site), y, **marks)
    # Limits on both sides hold the site's coefficient in.
    mixed_site = (marks["below"] | marks["above"]) & (X.index < 30)
    model = CensoredRegression().fit(X.assign(site=mixed_site), y, **marks)
    assert model.std_errors_[-1] < 2


@pytest.mark.parametrize(
    ("y", "below", "cause"),
    [
        ([1, 1, 1, 1], [1, 1, 1, 1], "Every value is a limit"),
        ([2, 2, 3, 4], [1, 1, 0, 0], "One line passes through every measured value"),
        ([1, 1, 1, 4], [1, 1, 1, 0], "One line passes through every measured value"),
        ([5, 5, 5, 5], [1, 0, 0, 0], "One line passes through every measured value"),
    ],
)
def test_the_cause_is_named_when_no_fit_is_best(y, below, cause):
    with pytest.raises(ValueError, match=cause):
        CensoredRegression().fit([[1], [2], [3], [4]], y, below=below)


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"below": [0.05, 0, 0, 0]}, "their limits go in y"),
        ({"below": ["<", "", "", ""]}, "True or False"),
        ({"below": [True]}, "each of the 4 rows"),
        ({"above": [1, np.nan, 0, 0]}, "above must be True or False"),
        ({"above": pd.array([True, None, False, False])}, "True or False"),
        ({"below": [0, 1, 0, 0], "above": [0, 1, 0, 0]}, "both.*position 1"),
        ({}, "above 0.*position 2"),
    ],
)
def test_bad_marks_and_values_are_named(marks, message):
    with pytest.raises(ValueError, match=message):
        CensoredRegression(log=True).fit([[1], [2], [3], [4]], [1, 3, 0, 2], **marks)
