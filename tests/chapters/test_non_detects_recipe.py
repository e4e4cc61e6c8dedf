import numpy as np
import pandas as pd
import pytest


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
