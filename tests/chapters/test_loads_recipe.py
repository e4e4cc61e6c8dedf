import numpy as np
import pandas as pd
import pytest


def made_up_river(seed):
    """A year with 30 samples, and its true mean load in kg a day."""
    random = np.random.default_rng(seed)
    days = pd.date_range("2023", periods=365)
    flow = np.exp(random.normal(2, 0.8, 365))
    wave = 0.4 * np.sin(2 * np.pi * np.arange(365) / 365)
    nitrate = flow**0.3 * np.exp(wave + random.normal(0, 0.7, 365))
    table = pd.DataFrame({"flow": flow, "nitrate": nitrate}, days)
    table.loc[random.permutation(days)[30:], "nitrate"] = np.nan
    return table, np.mean(nitrate * 1e-6 * flow * 1000 * 86_400)


def test_the_load_is_unbiased_and_its_interval_holds(recipe):
    river_load, ratios, held = recipe(23).river_load, [], []
    for seed in range(150):
        table, truth = made_up_river(seed)
        found = river_load(table, "flow", "nitrate", draws=200)
        ratios.append(found["kg a day"] / truth)
        held.append(found["90% interval, from"] < truth < found["90% interval, to"])
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)  # Uncorrected, about 0.8.
    assert np.mean(held) == pytest.approx(0.9, abs=0.07)


def test_the_choptank_load_is_near_that_of_egret(recipe, measured_table):
    daily, samples = (
        measured_table("Choptank_eList.RData", name).set_index("Date")
        for name in ("Daily", "Sample")
    )
    days = daily.join(samples["ConcAve"].groupby("Date").mean()).loc["2000":"2004"]
    found = recipe(23).river_load(days, "Q", "ConcAve", draws=200)
    assert found["kg a day"] == pytest.approx(days["FluxDay"].mean(), rel=0.05)


@pytest.mark.parametrize(("column", "value"), [("flow", np.nan), ("nitrate", 0)])
def test_a_missing_flow_or_a_zero_is_refused(recipe, column, value):
    table, _ = made_up_river(0)
    table.loc["2023-06-01", column] = value
    with pytest.raises(ValueError, match="above zero"):
        recipe(23).river_load(table, "flow", "nitrate")


def test_samples_from_one_month_cannot_speak_for_a_year(recipe):
    table, _ = made_up_river(0)
    table["nitrate"] = np.exp(np.sin(table["flow"]["2023-06":"2023-06"]))
    with pytest.raises(ValueError, match="miss most"):
        recipe(23).river_load(table, "flow", "nitrate")


def test_the_order_of_the_days_does_not_matter(recipe):
    table, _ = made_up_river(0)
    first, second = (
        recipe(23).river_load(days, "flow", "nitrate", draws=20)
        for days in (table, table.sample(frac=1, random_state=0))
    )
    assert first == second


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.dropna(), "every date once"),
        (lambda table: pd.concat([table, table.tail(1)]), "every date once"),
        (lambda table: table.reset_index(drop=True), "every date once"),
        (lambda table: table.head(40), "12 samples"),
        (lambda table: table.assign(nitrate="<0.1"), "<0.1"),
    ],
)
def test_an_unfit_table_is_named(recipe, spoil, message):
    with pytest.raises(ValueError, match=message):
        recipe(23).river_load(spoil(made_up_river(0)[0]), "flow", "nitrate")
