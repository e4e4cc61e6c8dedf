import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import norm


@pytest.fixture
def digester():
    """Gas keeps 0.7 of yesterday's, gains 3 × yesterday's feed, and has noise SD 1."""
    random = np.random.default_rng(0)
    feed = random.uniform(0, 4, 420)
    gas = lfilter([1], [1, -0.7], 3 * np.roll(feed, 1) + random.normal(size=420))
    return pd.DataFrame({"gas": gas, "feed": feed}, pd.date_range("2023", periods=420))


def test_it_finds_the_true_quantiles_across_a_gap(recipe, digester):
    gappy = digester.drop(digester.index[100:120]).iloc[::-1]
    found = recipe(22).daily_forecasts(gappy, "gas", ["feed"])
    center = (0.7 * digester["gas"] + 3 * digester["feed"]).shift(freq="D")
    for q in (0.1, 0.5, 0.9):
        assert (found[q] - center).mean() == pytest.approx(norm.ppf(q), abs=0.3)
    assert (found[0.5] - center).std() < 0.5
    assert found.index[-1] == digester.index[-1] + pd.Timedelta(days=1)


def test_weekdays_without_results_get_no_forecast(recipe, digester):
    weekdays = digester[digester.index.day_of_week < 5]
    found = recipe(22).daily_forecasts(weekdays, "gas", ["feed"], quantiles=[0.5])
    assert set(found.index.day_of_week) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    ("spoil", "ahead", "message"),
    [
        (lambda table: table, 0, "1 or more"),
        (lambda table: table.reset_index(drop=True), 1, "must hold dates"),
        (lambda table: pd.concat([table, table.tail(1)]), 1, "twice"),
        (lambda table: table.head(100), 1, "180 days"),
        (lambda table: table.assign(gas=table["gas"][::3]), 1, "most days"),
    ],
)
def test_an_unfit_table_is_named(recipe, digester, spoil, ahead, message):
    with pytest.raises(ValueError, match=message):
        recipe(22).daily_forecasts(spoil(digester), "gas", ["feed"], ahead)


def test_a_forecast_ignores_what_was_not_yet_known(recipe, digester):
    def forecast(table):
        return recipe(22).daily_forecasts(table, "gas", ["feed"], 7, [0.5])[0.5]

    whole = forecast(digester)
    last_known = 193 + 28 - 4  # So that a refit falls among the unknown days.
    early = forecast(digester.iloc[:last_known])
    np.testing.assert_allclose(early, whole[early.index])
