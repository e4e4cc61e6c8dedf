import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def export():
    """Shuffled text with question marks. The truth: 5 + 2 × solids, noise of SD 3."""
    random = np.random.default_rng(0)
    solids = random.uniform(5, 40, 900)
    cod = 5 + 2 * solids + random.normal(0, 3, 900)
    days = pd.date_range("2021-01-01", periods=900).strftime("%d.%m.%y")
    table = pd.DataFrame({"day": days, "solids": solids, "cod": cod}).astype(str)
    table.loc[::3, "cod"] = "?"
    return table.sample(frac=1, random_state=0)


@pytest.fixture
def run(recipe):
    function = recipe(21).fit_and_test
    return lambda table: function(table, "cod", ["solids"], "day", "%d.%m.%y")


def test_it_finds_the_truth_and_fills_no_target(run, export):
    fit, report = run(export)
    assert list(fit.params) == pytest.approx([5, 2], abs=0.6)
    assert (fit.nobs, report["test rows"]) == (400, 200)
    assert fit.resid.index.max() == pd.Timestamp("2021-01-01") + pd.Timedelta(days=599)
    assert report["RMSE"] == pytest.approx(3, rel=0.12)
    assert report["share within the range"] == pytest.approx(0.9, abs=0.08)  # 3 SD


def test_it_stops_at_what_needs_a_decision(run, export):
    with pytest.raises(ValueError, match="twice"):
        run(pd.concat([export, export.head(1)]))
    with pytest.raises(ValueError, match="<5"):
        run(export.replace("?", "<5"))


def test_it_refuses_a_table_that_cannot_give_an_equation(run, export):
    with pytest.raises(ValueError, match="too few"):
        run(export.head(12))
    for stuck in ("0", "7.5"):
        with pytest.raises(ValueError, match="constant"):
            run(export.assign(solids=stuck))
