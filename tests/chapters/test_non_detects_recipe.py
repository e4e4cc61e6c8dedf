import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf


@pytest.fixture
def report():
    """Each meter multiplies the count by 0.8. Most results are one of three limits."""
    random = np.random.default_rng(0)
    depth = random.uniform(0, 20, 3000)
    true = 50 * 0.8**depth * np.exp(random.normal(size=3000))
    limits = random.choice([2, 10], 3000)
    count = [
        f" < {limit}" if value < limit else ">40" if value > 40 else value
        for value, limit in zip(true, limits, strict=True)
    ]
    return pd.DataFrame({"depth": depth, "count": [None, *count[1:]]})


def test_it_finds_the_true_factor(recipe, report):
    model, factors = recipe(24).censored_factors(report, "count", ["depth"])
    low, high = factors.loc["depth", ["from", "to"]]
    assert 0.78 < low < 0.8 < high < 0.82
    assert model.scale_ == pytest.approx(1, abs=0.06)


def test_a_non_detect_without_its_limit_is_refused(recipe, report):
    with pytest.raises(ValueError, match="ND"):
        recipe(24).censored_factors(report.replace(" < 2", "ND"), "count", ["depth"])


def test_a_small_uncensored_table_gets_the_interval_of_least_squares(recipe):
    counts = [9, 7, 8, 3, 4, 1, " ", 2]
    rows = pd.DataFrame({"depth": range(8), "count": counts})
    _, factors = recipe(24).censored_factors(rows, "count", ["depth"])
    fit = smf.ols("np.log(count) ~ depth", rows.drop(6).astype(float)).fit()
    expected = np.exp(fit.conf_int().loc["depth"])
    np.testing.assert_allclose(factors.loc["depth", ["from", "to"]], expected)


def test_zeros_and_too_few_measurements_are_refused(recipe, report):
    with pytest.raises(ValueError, match="as its limit"):
        recipe(24).censored_factors(report.replace(" < 2", "0"), "count", ["depth"])
    with pytest.raises(ValueError, match="Too few"):
        recipe(24).censored_factors(report.head(6), "count", ["depth"])
