import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from regression_utils import CurveFitError, fit_curve
from regression_utils.datasets import load_bod, load_box_bod


def bod(days, ultimate, rate):
    return ultimate * (1 - np.exp(-rate * days))


@pytest.mark.parametrize("seed", range(4))
def test_a_straight_line_gets_the_textbook_answers(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 9)
    y = 3 - 2 * x + random.normal(size=9)
    found = fit_curve(lambda x, a, b: a + b * x, x, y, {"a": 0, "b": 1}).summary(0.9)
    line = sm.OLS(y, sm.add_constant(x)).fit()
    expected = np.column_stack([line.params, line.bse, line.conf_int(0.1)])
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_a_coefficient_of_zero_is_found():
    x = np.arange(7.0)
    y = (x - 3) ** 2
    fit = fit_curve(lambda x, a, b: a + b * x, x, y, {"a": 1, "b": 1})
    line = sm.OLS(y, sm.add_constant(x)).fit()
    np.testing.assert_allclose(fit.profile_interval("a"), line.conf_int()[0], rtol=1e-5)
    np.testing.assert_allclose(fit.coefficients, [4, 0], atol=1e-6)
    np.testing.assert_allclose(fit.std_errors, line.bse, rtol=1e-5)


@pytest.mark.parametrize(("time", "mass"), [(1, 1), (86400, 1e-6), (1 / 365, 1e6)])
def test_box_bod_is_certified_in_any_units(time, mass):
    days, demand = load_box_bod().to_numpy().T
    fit = fit_curve(bod, days * time, demand * mass, {"L": mass, "k": 1 / time})
    expected = [213.80940889 * mass, 0.54723748542 / time]
    np.testing.assert_allclose(fit.coefficients, expected, rtol=1e-6)


def test_a_profile_interval_matches_a_dense_grid():
    days, demand = load_bod().to_numpy().T
    fit = fit_curve(bod, days, demand, {"L": 20, "k": 0.5})
    rates = np.linspace(0.01, 3, 30000)
    shapes = bod(days, 1, rates[:, None])
    sse = demand @ demand - (shapes @ demand) ** 2 / np.sum(shapes**2, axis=1)
    kept = rates[sse <= sse.min() * (1 + stats.t.ppf(0.975, 4) ** 2 / 4)]
    np.testing.assert_allclose(fit.profile_interval("k"), kept[[0, -1]], atol=2e-4)
    assert fit.profile_interval("L", 0.99)[1] == np.inf


@pytest.mark.parametrize(
    ("curve", "y", "message"),
    [
        (lambda x, a, b: a * b * x, [1, 2.1, 2.9, 4.2, 5], "do not determine a, b"),
        (lambda x, a, b: a * x, [1, 2.1, 2.9, 4.2, 5], "do not determine b"),
        (lambda x, a, b: np.log(-a * a - b * b) * x, [1, 2, 3, 4, 5], "no finite"),
        (bod, [5.2, 5.1, 5, 4.9, 4.8], "Try another start"),
        (bod, [1, 2.2, 3.5, 5, 7], "start"),
    ],
)
def test_no_answer_is_an_error(curve, y, message):
    with pytest.raises(CurveFitError, match=message):
        fit_curve(curve, [1, 2, 3, 4, 5], y, {"a": 5, "b": 1})


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2, 3], [1, 2], "one row for each"),
        ([1, 2, 3], [1, np.nan, 3], "missing"),
        ([1, 2], [1, 2], "need more than 2 rows"),
    ],
)
def test_bad_input_is_named(x, y, message):
    with pytest.raises(ValueError, match=message):
        fit_curve(bod, x, y, {"L": 1, "k": 1})


def saturation(t, top, rate):
    return top * (1 - np.exp(-rate * t))


def test_a_zero_on_day_zero_adds_no_certainty():
    days, demand, start = [1, 2, 4, 7], [60, 105, 150, 180], {"top": 200, "rate": 1}
    plain = fit_curve(saturation, days, demand, start)
    padded = fit_curve(saturation, [0, 0, *days], [0, 0, *demand], start)
    np.testing.assert_allclose(padded.summary(), plain.summary(), rtol=1e-5)
    with pytest.raises(CurveFitError, match="left over"):
        fit_curve(saturation, [0, 1, 2], [0, 60, 105], start)


def test_a_start_in_another_order_keeps_its_names():
    days = np.arange(1.0, 6)
    fit = fit_curve(saturation, days, saturation(days, 3, 0.5), {"rate": 1, "top": 1})
    assert fit.coefficients.to_dict() == pytest.approx({"top": 3, "rate": 0.5})
