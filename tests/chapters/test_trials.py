"""Chapter 28's published answers for Bear Brook, and its recipe."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from regression_utils.datasets import measured_file


def test_bear_brook_has_the_published_means(measured):
    measured("bear_brook_annual.csv")
    annual = pd.read_csv(measured_file("bear_brook_annual.csv"), index_col="WY")
    west = annual.query("Watershed == 'WB'")["SO4_vol_ueq_L"]
    means = [west.loc[2010:2016].mean(), west.loc[2017:].mean()]
    np.testing.assert_allclose(means, [146.58, 125.9], atol=0.005)


def test_the_recipe_finds_an_effect_planted_in_a_measured_plant(recipe, henan_plant):
    random, effect, found = np.random.default_rng(0), recipe(28).trial_effect, []
    for _ in range(60):
        heads = random.random(26) < 0.5
        on = np.column_stack([heads, ~heads]).ravel().repeat(7)[: len(henan_plant)]
        data = henan_plant.assign(dosed=on, tn_out=henan_plant["tn_out"] - 1.5 * on)
        found.append(effect(data, "tn_out", "dosed", ["tn_in", "flow"], settling=0))
    found = pd.DataFrame(found)
    assert found["estimate"].mean() == pytest.approx(-1.5, abs=0.1)
    assert ((found["low"] < -1.5) & (found["high"] > -1.5)).mean() > 0.85
    assert (found["high"] < 0).all()


@pytest.mark.parametrize("on", [[1] * 10, ["yes", "no"] * 5, [1, 2] * 5])
def test_the_recipe_needs_days_with_and_without_the_change(recipe, on):
    data = pd.DataFrame({"y": range(10), "on": on}, pd.date_range("2024", periods=10))
    with pytest.raises(ValueError, match="1 with the change and 0 without"):
        recipe(28).trial_effect(data, "y", "on", settling=0)


def test_the_recipe_does_not_take_row_numbers_for_dates(recipe):
    data = pd.DataFrame({"y": np.sin(np.arange(10)), "on": [0, 1] * 5})
    with pytest.raises(ValueError, match="dates"):
        recipe(28).trial_effect(data, "y", "on", settling=0)


def test_the_recipe_covers_an_effect_that_builds_up(recipe):
    random, effect = np.random.default_rng(0), recipe(28).trial_effect
    on, days = np.repeat([0, 1], 28), pd.date_range("2024", periods=56)
    building = lfilter([0.3], [1, -0.7], on)
    held = {0: [], 10: []}
    for noise in lfilter([1], [1, -0.8], random.normal(0, 0.2, (50, 106)))[:, 50:]:
        data = pd.DataFrame({"y": building + noise, "on": on}, days).iloc[::-1]
        for settling, hits in held.items():
            found = effect(data, "y", "on", settling=settling)
            hits.append(found["low"] < 1 < found["high"])
    assert np.mean(held[0]) < 0.6 < 0.85 < np.mean(held[10])
