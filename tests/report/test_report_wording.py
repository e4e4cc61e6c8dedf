"""The summary says what was planted in the table."""

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study
from regression_utils.plant.report import summary_html, summary_lines


@pytest.fixture
def days():
    rng = np.random.default_rng(0)
    times = pd.date_range(end="2024-01-28", periods=400, name="time")
    draws = rng.normal([20, 9000, 0], [4, 1500, 1], (400, 3)).round(1)
    return pd.DataFrame(draws, times, ["Alum dose", "Flow (m3/d)", "Effluent TN"])


def said(table, **options):
    return " ".join(summary_lines(run_study(table, **options)))


def test_a_win_names_its_error_its_driver_a_wild_value_and_what_was_left_out(days):
    days["Effluent TN"] += 30 - days["Alum dose"]
    days["Mass"] = (days["Effluent TN"] * days["Flow (m3/d)"] / 1000).round(1)
    days.loc["2023-01-03", "Flow (m3/d)"] = 9e6
    text = said(days)
    assert text.startswith("Effluent TN: use the model. It is typically off by")
    assert "relies most on “Alum dose”" in text
    assert "Left out “Mass”: calculated from" in text
    assert "flow of 9,000,000 m³/d on January 3, 2023" in text


def test_no_win_says_what_the_record_could_have_shown(days):
    days["Effluent TN"] += 10
    text = said(days)
    assert "use the model" not in text and "could have shown a cut" in text


def test_a_win_on_another_result_says_so_in_the_headline(days):
    days["Effluent TN"] += 10
    days["Color"] = days["Effluent TN"] + np.random.default_rng(1).normal(0, 0.4, 400)
    text = said(days)
    assert text.startswith("Effluent TN: the model's win rests on “Color”")
    assert "Without such columns, no gain is shown" in text


@pytest.mark.parametrize("limit", [13, 18])
def test_the_permit_counts_the_results_in_hand_in_its_own_unit(days, limit):
    days["Effluent TN"] += 18
    limits = {"Effluent TN (ug/L)": 1000 * limit}
    text, january = (
        said(days, limits=limits, average="month"),
        days["Effluent TN"][-28:],
    )
    assert f"the mean of 28 results is {1000 * january.mean():,.0f} ug/L" in text
    required = 1000 * (31 * limit - january.sum()) / 3
    assert (
        f"must average at most {required:,.0f} ug/L" if required > 0 else "is certain"
    ) in text


def test_a_study_shows_its_summary_in_a_notebook(days):
    days["Effluent TN"] += 10
    study = run_study(days[["Effluent TN"]], ahead="3d")
    assert study._repr_html_() == summary_html(study)
    assert "For January 31, 2024, expect" in study._repr_html_()
