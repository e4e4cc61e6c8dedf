import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from regression_utils import Wrtds


@pytest.fixture(scope="module")
def choptank(measured_table):
    samples = measured_table("Choptank_eList.RData", "Sample").set_index("Date")
    daily = measured_table("Choptank_eList.RData", "Daily").set_index("Date")
    ours = samples[["ConcHigh", "Q"]].set_axis(["concentration", "flow"], axis=1)
    return Wrtds(ours.assign(below=samples["Uncen"] == 0)), samples, daily["Q"]


def test_leave_one_out_matches_egret(choptank):
    model, egret, _ = choptank
    assert len(egret) == 606
    expected = egret[["yHat", "SE", "ConcHat"]]
    np.testing.assert_allclose(model.leave_one_out(), expected, atol=1e-5, rtol=0)


def test_water_years_match_the_published_table(choptank, absent):
    path = Path(os.environ.get("REGRESSION_UTILS_ANSWERS", ""), "choptank_annual.csv")
    if not path.is_file():
        absent("measured", f"REGRESSION_UTILS_ANSWERS has no {path.name}")
    published = pd.read_csv(path, index_col="water_year")
    model, _, flow = choptank
    found = model.annual(flow)
    assert list(found.index) == list(published.index)
    columns = ["conc_mg_l", "flux_t_yr", "fn_conc_mg_l", "fn_flux_t_yr"]
    np.testing.assert_allclose(found, published[columns], rtol=0.01)


@pytest.fixture
def river():
    """A river whose concentration rises 5% a year and is diluted by flow."""
    random = np.random.default_rng(0)
    days = pd.date_range("2000-07-01", "2005-12-31")
    flow = pd.Series(random.lognormal(1, 0.5, len(days)), days)
    years = (days - days[0]).days / 365.25
    truth = np.exp(0.05 * years.to_numpy()) * flow**-0.3
    samples = pd.DataFrame({"concentration": truth, "flow": flow}).iloc[::10]
    samples["concentration"] *= random.lognormal(0, 0.01, len(samples))
    return samples, flow, truth


def test_a_known_surface_is_recovered_through_non_detects(river):
    samples, flow, truth = river
    limit = samples["concentration"].quantile(0.3)
    samples["below"] = samples["concentration"] < limit
    samples["concentration"] = samples["concentration"].clip(lower=limit)
    years = Wrtds(samples).annual(flow)
    assert list(years.index) == [2001, 2002, 2003, 2004, 2005]
    days = slice("2002-10-01", "2003-09-30")
    expected = [truth[days].mean(), 31.5576 * (truth * flow)[days].mean()]
    np.testing.assert_allclose(years.loc[2003].iloc[:2], expected, rtol=0.01)
    rises = np.diff(np.log(years["normalized_concentration"]))
    np.testing.assert_allclose(rises, 0.05, atol=0.003)


def test_bad_records_are_named(river):
    samples, flow, _ = river
    with pytest.raises(ValueError, match="more than 100 samples"):
        Wrtds(samples.iloc[:60])
    with pytest.raises(ValueError, match="concentration must be above zero"):
        Wrtds(samples.assign(concentration=0.0))
    with pytest.raises(ValueError, match="needs a date"):
        Wrtds(samples.reset_index(drop=True))
    with pytest.raises(ValueError, match="ISO8601"):
        Wrtds(samples.set_axis(samples.index.strftime("%d/%m/%Y")))
    with pytest.raises(ValueError, match="True or False"):
        Wrtds(samples.assign(below="<"))
    with pytest.raises(ValueError, match="no whole water year"):
        Wrtds(samples).annual(flow.iloc[:300])
    with pytest.raises(ValueError, match="a day twice"):
        Wrtds(samples).annual(pd.concat([flow, flow]))
    with pytest.raises(ValueError, match="from 2001 to 2005"):
        Wrtds(samples).change(flow, 2000, 2005)


def test_the_error_of_a_change_matches_its_spread_over_new_samples(river):
    samples, flow, truth = river
    random = np.random.default_rng(1)

    def change(resamples):
        noisy = truth[samples.index] * random.lognormal(0, 0.2, len(samples))
        model = Wrtds(samples.assign(concentration=noisy))
        return model.change(flow, 2001, 2005, resamples=resamples).iloc[0]

    changes = [change(2)["change"] for _ in range(12)]
    first_year = truth["2000-10-01":"2001-09-30"].mean() * np.exp(0.2**2 / 2)
    assert np.mean(changes) == pytest.approx(first_year * np.expm1(0.2), rel=0.2)
    assert 0.5 < change(30)["std_error"] / np.std(changes, ddof=1) < 2
