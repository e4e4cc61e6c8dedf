"""Chapter 25's published answers and its recipe."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from regression_utils import Calibration


def test_cadmium_matches_envstats(measured_table):
    cadmium = measured_table("EPA.97.cadmium.111.df.rda")
    line = Calibration(cadmium["Spike"], cadmium["Cadmium"], constant_noise=True)
    found = [*line.concentration(60), line.decision_limit, line.detection_limit]
    published = [59.97301, 53.8301, 66.15422, 7.677842, 12.364670]
    np.testing.assert_allclose(found, published, rtol=1e-6)


def test_halstead_matches_rloadest(measured_table):
    river = measured_table("app5.calib.RData")
    river["load"] = 2.446576 * river["Alkalinity"] * river["FLOW"]
    fit = smf.ols("np.log(load) ~ np.log(FLOW) + np.log(SC)", river).fit()
    np.testing.assert_allclose(fit.params, [2.2770, 0.8874, 0.6198], atol=5e-5)
    np.testing.assert_allclose(fit.scale, 0.02494, atol=5e-6)


def test_the_recipe_reads_a_colorimeter(recipe):
    phosphate = np.repeat([0, 0.1, 0.5, 1, 2], 60)
    noise = np.random.default_rng(0).normal(0, 0.002 + 0.01 * phosphate)
    data = pd.DataFrame(
        {"mg/L": phosphate, "absorbance": 0.01 + 0.6 * phosphate + noise}
    )
    data.loc[7, "absorbance"] = np.nan
    report = recipe(25).report_results(
        data, "mg/L", "absorbance", [0.012, 0.61, 1.81], level=0.95
    )
    assert list(report["verdict"]) == ["not detected", "detected", "dilute"]
    np.testing.assert_allclose(report["result"].iloc[1:], [1, 3], rtol=0.01)
    half_width = (report["high"] - report["low"]).iloc[1] / 2
    np.testing.assert_allclose(half_width, 1.96 * 0.012 / 0.6, rtol=0.15)


@pytest.mark.parametrize(
    ("lowest", "bend", "message"), [(0, 0.06, "curved"), (0.05, 0, "blanks")]
)
def test_the_recipe_refuses_what_its_line_cannot_support(recipe, lowest, bend, message):
    x = np.repeat([lowest, 0.1, 0.5, 1, 2], 3)
    noise = np.random.default_rng(0).normal(0, 0.002 + 0.005 * x)
    data = pd.DataFrame({"x": x, "y": 0.6 * x - bend * x**2 + noise})
    with pytest.raises(ValueError, match=message):
        recipe(25).report_results(data, "x", "y", [0.3])
