"""A limit is judged on the column, the periods and the unit that the user meant."""

import numpy as np
import pandas as pd
import pytest

from regression_utils import run_study


@pytest.fixture(scope="module")
def bad_january(made_up_plant):
    """Results of 18 mg/L on 28 days of January 2025, then three rows without."""
    table = made_up_plant(385, step="D").drop(columns="re_tn")
    table.loc["2025-01", "tn_out"] += (
        18 - table.tn_out["2025-01-01":"2025-01-28"].mean()
    )
    table.loc["2025-01-29":, "tn_out"] = np.nan
    return table


@pytest.mark.parametrize("average", ["30d", "month"])
def test_results_in_hand_make_a_breach_certain(bad_january, average):
    study = run_study(bad_january, limits={"tn_out": 13}, average=average)
    assert study.predict().p_tn_out_above_limit.tolist() == [1, 1, 1]
    assert study.limits["tn_out"].standing.probability == 1


def test_the_standing_says_what_the_rest_must_average(bad_january):
    permit = run_study(bad_january, limits={"tn_out": 17.9}, average="month").limits[
        "tn_out"
    ]
    standing = permit.standing
    assert (standing.start, standing.end.day) == (pd.Timestamp("2025-01-01"), 31)
    assert (standing.known, standing.remaining) == (28, 3)
    assert standing.mean == pytest.approx(18)
    assert standing.required == pytest.approx((31 * 17.9 - 28 * 18) / 3)
    assert 0 < standing.probability < 1
    assert (permit.judged, permit.breaches) == (12, 0)


@pytest.mark.parametrize(("average", "rule"), [("month", "ME"), ("week", "W-SAT")])
def test_past_periods_are_counted_over_the_whole_file(made_up_plant, average, rule):
    table = made_up_plant(750, step="D")[:"2026-01-31"]
    means = table.tn_out.resample(rule).mean()
    permit = run_study(table, limits={"tn_out": 12.1}, average=average).limits["tn_out"]
    assert permit.history.value.to_numpy() == pytest.approx(means.to_numpy())
    assert permit.breaches == (means > 12.1).sum() > 0
    assert (permit.standing.known, permit.standing.start) == (
        0,
        pd.Timestamp("2026-02-01"),
    )


def test_chances_sharpen_and_stay_calibrated_through_a_period(made_up_plant):
    table = made_up_plant(2400, step="D")[["tn_out"]]
    permit = run_study(table, limits={"tn_out": 12.1}, average="week").limits["tn_out"]
    stages, bands = permit.by_stage, permit.calibration
    assert stages.index.tolist() == ["start", "middle", "end"]
    assert stages.brier.is_monotonic_decreasing
    assert np.abs(stages.predicted - stages.observed).max() < 0.04
    assert np.abs(bands.predicted - bands.observed).max() < 0.08


def test_a_trailing_mean_takes_in_effluents_without_an_influent(made_up_plant):
    table = made_up_plant(180, step="D")
    table.loc[table.index[1::2], ["tn_in", "re_tn"]] = np.nan
    permit = run_study(table, limits={"tn_out": 12}, average="7d").limits["tn_out"]
    broken = (table.tn_out.rolling(7).mean() > 12).to_numpy()
    assert (permit.judged, permit.breaches) == (174, broken.sum())
    assert permit.tested.broken.tolist() == broken[permit.tested.index].tolist()


def test_weekly_samples_leave_only_their_own_days_to_come(made_up_plant):
    table = made_up_plant(740, step="D")[:"2026-01-15"]
    table.loc[table.index.day_of_week != 1, ["tn_out", "re_tn"]] = np.nan
    study = run_study(table, limits={"tn_out": 12}, average="month")
    standing = study.limits["tn_out"].standing
    assert (standing.known, standing.remaining) == (2, 2)


def test_a_weekday_laboratory_is_not_waited_for_at_the_weekend(made_up_plant):
    table = made_up_plant(400, step="D")[:"2025-01-19"]
    table.loc[table.index.day_of_week >= 5, ["tn_out", "re_tn"]] = np.nan
    week, month = (
        run_study(table, limits={"tn_out": 20}, average=average)
        .limits["tn_out"]
        .standing
        for average in ("week", "month")
    )
    assert (week.known, week.remaining, week.probability) == (5, 0, 0)
    assert (month.known, month.remaining) == (13, 10)


@pytest.mark.parametrize("average", [None, "week"])
def test_a_minimum_and_a_maximum_on_one_column(made_up_plant, average):
    table = made_up_plant(300, step="D")[["do", "mlss"]]
    options = {"limits": {"do": 4.1}, "minimums": {"do": 4.1}, "average": average}
    study = run_study(table, targets=["do"], **options)
    rows = study.predictions().dropna()
    assert (rows.p_do_above_limit + rows.p_do_below_limit).to_numpy() == pytest.approx(
        1
    )
    assert rows.p_do_below_limit.mean() > 0.5
    assert sum(p.breaches for p in study.limits.values()) == study.limits["do"].judged


def test_a_result_above_its_reporting_limit_breaks_that_limit(made_up_plant):
    table = made_up_plant(200, step="D")[["do", "tn_out"]]
    cells = [">12" if value > 12 else f"{value:.2f}" for value in table.tn_out]
    permit = run_study(table.assign(tn_out=cells), limits={"tn_out": 12}).limits[
        "tn_out"
    ]
    assert (permit.breaches, permit.undecided) == (cells.count(">12"), 0)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"do": 2}, "name it with --target"),
        ({"re_tn": 0.7}, "write 70, not 0.7"),
        ({"tn_out": np.inf}, "finite"),
        ({"tn_out": 12, "TN_OUT": 13}, "same column"),
    ],
)
def test_a_limit_that_would_mislead_is_refused(made_up_plant, limits, message):
    with pytest.raises(ValueError, match=message):
        run_study(made_up_plant(80), limits=limits)


def test_a_limit_keeps_its_own_unit(made_up_plant):
    table, header = made_up_plant(100, step="D"), "Eff. TN (µg/L)"
    frame = table[["do"]].assign(**{header: 1000 * table.tn_out})
    permit = run_study(frame, limits={header: 12_000}, average="month").limits["tn_out"]
    assert (permit.limit, permit.stated_limit) == (pytest.approx(12), 12_000)
    assert permit.standing.mean == pytest.approx(frame.loc["2024-04", header].mean())
    for name in ("Eff. TN", "tn_out", "tn_out (mmol/L)"):
        with pytest.raises(ValueError, match="unit of the limit"):
            run_study(frame, limits={name: 12})
