import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter

from regression_utils import autocorrelated_effect


def trial(random, correlation, days=56):
    errors = lfilter([1], [1, -correlation], random.normal(size=days + 100))[100:]
    on, load = np.arange(days) >= days // 2, random.normal(size=days)
    columns = {"y": 10 - 2 * on + load + errors, "on": on, "load": load}
    return pd.DataFrame(columns, pd.date_range("2024-01-01", periods=days))


@pytest.mark.parametrize("correlation", [0.3, 0.8])
def test_a_short_trial_is_covered(correlation):
    random = np.random.default_rng(0)
    found = [
        autocorrelated_effect(trial(random, correlation), "y", "on", level=0.9)
        for _ in range(250)
    ]
    assert 0.85 < np.mean([one["low"] < -2 < one["high"] for one in found]) < 0.96


def test_a_long_record_with_gaps_agrees_with_a_kalman_filter():
    random = np.random.default_rng(1)
    table = trial(random, 0.6, days=900)
    table.loc[random.random(900) < 0.3, "y"] = np.nan
    inputs = table[["on", "load"]].astype(float)
    fit = sm.tsa.ARIMA(table["y"], inputs, order=(1, 0, 0)).fit(cov_type="approx")
    found = autocorrelated_effect(table, "y", "on")
    expected = [fit.params["on"], *fit.conf_int().loc["on"], fit.params["ar.L1"]]
    np.testing.assert_allclose(found, expected, atol=0.015)


def test_order_units_and_the_kind_of_index_do_not_matter():
    table = trial(np.random.default_rng(2), 0.5)
    other = table.set_axis(7 * np.arange(56)).sample(frac=1, random_state=0)
    other["load"] = 1e9 + 1e6 * other["load"]
    np.testing.assert_allclose(
        autocorrelated_effect(other, "y", "on"), autocorrelated_effect(table, "y", "on")
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(on=True), "on is constant"),
        (
            lambda table: table.assign(dose=3 * table["on"]),
            "on is constant, or follows",
        ),
        (lambda table: table.iloc[26:30], "too few"),
        (lambda table: table.assign(load=np.inf), "infinite"),
        (lambda table: pd.concat([table, table]), "each of them once"),
        (lambda table: table.rename(index=str), "dates or numbers"),
    ],
)
def test_bad_tables_are_named(spoil, message):
    with pytest.raises(ValueError, match=message):
        autocorrelated_effect(spoil(trial(np.random.default_rng(3), 0.5)), "y", "on")
