"""The short soft sensor, against the line that made the data."""

import numpy as np
import pandas as pd
import pytest

from regression_utils import load_simulated_plant, run_study


def equation_of(table, name="tn_out"):
    return run_study(table, targets=[name]).targets[name].equation


@pytest.mark.parametrize("name", ["tn_out", "re_tn"])
def test_it_is_the_true_line_in_the_plants_units(made_up_plant, name):
    table = made_up_plant(365, effect=-2, memory=0, step="D")
    found = equation_of(table, name)
    slope, intercept = np.polyfit(table.do, table.tn_out, 1)
    assert (found.predicts, list(found.table.index)) == ("tn_out", ["do"])
    row = found.table.loc["do"]
    assert (row.coefficient, found.intercept) == pytest.approx((slope, intercept))
    assert row.upper - row.lower == pytest.approx(2 * 1.96 / 365**0.5, rel=0.35)
    assert (row.low, row.high) == (table.do.min(), table.do.max())
    assert found.beats_baseline and found.rmse < 0.55 * found.baseline_rmse


def test_its_intervals_allow_for_autocorrelation(made_up_plant):
    slow, noise = (made_up_plant(1500, memory=0.9, seed=s).tn_out for s in (1, 2))
    table = pd.DataFrame({"dose": slow, "y": 2 * slow + noise})
    row = equation_of(table, "y").table.loc["dose"]
    true_error = np.sqrt((1 + 0.81) / (1 - 0.81) / 1500)
    assert row.upper - row.lower == pytest.approx(2 * 1.96 * true_error, rel=0.35)


def test_without_a_signal_it_gives_the_simple_rule(made_up_plant):
    table = made_up_plant(365, step="D")
    found = equation_of(table)
    assert not found.beats_baseline
    assert found.simple_rule["always"] == pytest.approx(table.tn_out.mean())


def test_non_detects_do_not_flatten_a_slope(made_up_plant):
    table = made_up_plant(500, effect=2, memory=0, step="D")[["do", "mlss", "tn_out"]]
    table["tn_out"] -= 9
    cells = ["<3.3" if value < 3.3 else f"{value:.2f}" for value in table.tn_out]
    found = run_study(table.assign(tn_out=cells)).targets["tn_out"]
    row = found.equation.table.loc["do"]
    assert found.equation.censored and row.lower < 2 < row.upper < row.lower + 0.6
    assert found.handbook.one_input.slope["do"] == pytest.approx(2, rel=0.1)


def test_on_the_simulated_plant_it_matches_the_books_soft_sensor():
    found = equation_of(load_simulated_plant(), "re_tn")
    assert found.r2 >= 0.745 and len(found.terms) <= 12
