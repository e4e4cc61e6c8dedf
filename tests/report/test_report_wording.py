"""The summary says what was planted in the table."""

import re

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study
from regression_utils.plant.report import forecast, soft_sensor
from regression_utils.plant.report.remarks import remarks
from regression_utils.plant.report.summary import summary_html, summary_lines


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
    assert text.startswith("Effluent TN: use the model, if you know “Color” before")
    assert "from the same sample: without such columns, no gain is shown" in text
    assert "It needs “Color”, perhaps" in " ".join(soft_sensor.section(run_study(days)))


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


def number_after(words, text):
    return float(re.search(f"{words} ([\\d,.]*\\d)", text)[1].replace(",", ""))


def test_one_typo_does_not_become_the_typical_error(days):
    days["Effluent TN"] += 40 - days["Alum dose"]
    days.loc["2023-08-17", "Effluent TN"] = 2100
    study = run_study(days)
    text = " ".join(summary_lines(study))
    assert "Those figures count the wild values" in " ".join(soft_sensor.section(study))
    assert number_after("typically off by", text) == pytest.approx(1, abs=0.2)
    assert number_after("equation: it is off by", text) == pytest.approx(1, abs=0.2)
    assert number_after(r"mg/L \(or", text) == pytest.approx(2080 / 330**0.5, rel=0.05)


def test_non_detects_are_named_and_errors_are_in_the_limits_unit(days):
    results = (100 + 20 * days.pop("Effluent TN")).round()
    days["Eff. TP (µg/L)"] = results.astype(str).mask(results < 80, "<80")
    study = run_study(days, limits={"Eff. TP (µg/L)": 150})
    text = summary_html(study)
    assert number_after("typically off by", text) == pytest.approx(25, abs=8)
    assert "Effluent TP is below the detection limit in" in text


def test_rain_to_come_is_answered_in_the_effluent_that_the_permit_limits(days):
    rng = np.random.default_rng(1)
    days["Influent TN"] = rng.normal(45, 3, 400)
    days["Rain (mm)"] = np.r_[rng.uniform(0, 20, 397), 2, 18, 2]
    days["Effluent TN"] += 8 + 0.5 * days["Rain (mm)"]
    days.iloc[-3:, :-1] = np.nan
    study = run_study(days, limits={"tn_out": 15}, ahead="3d")
    assert list(study.targets) == ["re_tn"]
    told = " ".join(remarks(study, study.predict()))
    page = " ".join(forecast.section(study))
    for text in (told, re.sub("</th><td>", ": effluent TN ", page)):
        wet, dry = (number_after(f"{d}, 2024: effluent TN", text) for d in (27, 28))
        assert (wet, dry) == pytest.approx((17, 9), abs=0.7)
    for text in (told, " ".join(summary_lines(study))):
        assert number_after("highest on January 27, 2024, at", text) > 85
    assert number_after("1 day</th><td>", page.replace("<td>", "<td> ")) < 1.3
    assert "Inputs of 3 rows up to 2024-01-28: blank" in told
