"""Intervals, forecasts and alerts, against an effluent whose distribution is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from regression_utils import run_study

WIDTH_PER_SD = 2 * stats.norm.ppf(0.95)
MEMORY = 0.9


def spread_after(steps):
    return 0.5 * np.sqrt((1 - MEMORY ** (2 * steps)) / (1 - MEMORY**2))


def covered(rows, truth):
    return np.mean((rows.lower <= truth.to_numpy()) & (truth.to_numpy() <= rows.upper))


@pytest.fixture(scope="module")
def truth(made_up_plant):
    return made_up_plant(2500, memory=MEMORY)


@pytest.fixture(scope="module")
def study(truth):
    table = truth.copy()
    table.iloc[np.r_[1000:1003, 2470:2500], 3:] = np.nan
    return run_study(table, limits={"tn_out": 12.5, "re_tn": 72})


def test_intervals_have_the_true_width_and_the_reported_coverage(study, truth):
    found = study.targets["re_tn"]
    tested = found.tested
    assert found.coverage == covered(tested, tested.observed)
    assert found.coverage == pytest.approx(0.9, abs=0.015)
    widths = (tested.upper - tested.lower) * truth.tn_in.to_numpy()[tested.index] / 100
    assert widths.median() == pytest.approx(WIDTH_PER_SD * 0.5, rel=0.07)


def test_empty_rows_get_intervals_that_grow_with_age(study):
    rows = study.predictions_of("re_tn").query("kind != 'test'")
    assert rows.kind.tolist() == ["gap"] * 3 + ["new"] * 30
    assert rows.result_age.tolist() == [1, 2, 3, *range(1, 31)]
    assert rows.drop(columns="observed").notna().all(axis=None)
    effluent = study.targets["re_tn"].quantity_predictions.loc[2470:]
    widths = (effluent.upper - effluent.lower).to_numpy()
    for age in (1, 2, 8, 30):
        assert widths[age - 1] == pytest.approx(
            WIDTH_PER_SD * spread_after(age), rel=0.25
        )


@pytest.mark.parametrize("column", ["tn_out", "re_tn"])
def test_chances_match_the_true_ones(study, truth, column):
    found = study.limits[column]
    ceiling = 12.5 if column == "tn_out" else 0.28 * truth.tn_in
    expected = 12 + MEMORY * (truth.tn_out.shift() - 12)
    true_chance = stats.norm.sf(ceiling, expected, 0.5)[found.tested.index]
    assert np.abs(found.tested.probability - true_chance).mean() < 0.03
    broken = (truth.tn_out > ceiling).to_numpy()[found.tested.index]
    assert (found.tested.broken == broken).all()
    bands = found.calibration
    assert bands.rows.sum() == len(found.tested)
    errors = np.sqrt(bands.predicted * (1 - bands.predicted) / bands.rows)
    assert (np.abs(bands.predicted - bands.observed) < 3 * errors).all()
    assert found.brier < found.base_rate_brier


def test_scores_and_intervals_follow_the_horizon(truth):
    found = run_study(truth, targets=["tn_out"], horizon="6h").targets["tn_out"]
    tested, rmse = found.tested, found.verdict.scores.rmse
    change = truth.tn_out.diff(6).to_numpy()[tested.index]
    assert rmse["last value"] == pytest.approx(np.mean(change**2) ** 0.5)
    assert rmse["blend"] == pytest.approx(spread_after(6), rel=0.06)
    assert found.coverage == pytest.approx(0.9, abs=0.03)
    expected = [spread_after(age) for age in (1, 4, 6, 24, np.inf)]
    assert found.by_age.model.tolist() == pytest.approx(expected, rel=0.12)


def test_a_positive_quantity_gets_no_negative_bound():
    rng = np.random.default_rng(0)
    rain = rng.exponential(5, 400) * (rng.random(400) < 0.3)
    table = pd.DataFrame(
        {"rain": rain, "E. coli": np.exp(3 + 0.2 * rain + rng.normal(size=400))}
    )
    found = run_study(table, targets=["E. coli"]).targets["E. coli"]
    assert found.predictions.lower.min() >= 0
    assert found.coverage == pytest.approx(0.9, abs=0.03)
    assert found.verdict.gain_interval[0] > 0


@pytest.mark.parametrize("lost", [["do"], ["do", "tn_out"]])
def test_rows_without_their_main_input_get_wider_intervals(made_up_plant, lost):
    truth = made_up_plant(500, effect=5, memory=0, step="D").drop(columns="re_tn")
    table = truth.copy()
    table.loc[table.index[-60:], lost] = np.nan
    rows = run_study(table, targets=["tn_out"]).predictions()
    out, before = rows[-60:], rows[-120:-60]
    assert covered(out, truth.tn_out[-60:]) > 0.8
    assert (out.upper - out.lower).median() == pytest.approx(
        WIDTH_PER_SD * 2.55, rel=0.3
    )
    assert (before.upper - before.lower).median() < 2.2
    assert set(out.flag) == {"blank: do"} and set(before.flag) == {""}


@pytest.mark.parametrize("oxygen", [7, 20])
def test_an_extreme_input_is_flagged_and_widens_its_row(made_up_plant, oxygen):
    table = made_up_plant(400, effect=2, memory=0, step="D")
    study = run_study(table[:-1], targets=["tn_out"])
    usual, extreme = (
        study.predict(table.iloc[-1:, :3].assign(do=do)).iloc[0] for do in (4, oxygen)
    )
    assert (usual.flag, extreme.flag) == ("", "far outside its past range: do")
    assert extreme.upper - extreme.lower > 1.8 * (usual.upper - usual.lower)


def test_a_forecast_of_a_target_alone_is_scored_at_each_lead(made_up_plant):
    table = made_up_plant(900, memory=MEMORY, step="D")[["tn_out"]]
    study = run_study(table, ahead="7d")
    rows, leads = study.predict(), study.targets["tn_out"].leads
    assert rows.time.tolist() == list(pd.date_range(table.index[-1], periods=8)[1:])
    assert set(rows.kind) == {"forecast"}
    assert (leads.index / 86400).tolist() == list(range(1, 8))
    assert leads.rmse.tolist() == pytest.approx(spread_after(np.arange(1, 8)), rel=0.12)
    assert leads.coverage.between(0.85, 0.95).all()


def test_a_forecast_uses_inputs_only_as_far_as_they_are_known(made_up_plant):
    truth = made_up_plant(500, effect=3, memory=0, lag=2, step="D").drop(
        columns="re_tn"
    )
    unknown = run_study(truth, targets=["tn_out"], ahead="4d").targets["tn_out"]
    assert unknown.leads.rmse.tolist() == pytest.approx(
        [0.5, 0.5, 1.58, 1.58], rel=0.15
    )
    table = truth.copy()
    table.iloc[-4:, [0, 2, 3]] = np.nan
    given = run_study(table, targets=["tn_out"], ahead="4d").targets["tn_out"]
    assert given.given_ahead == ["do"]
    assert given.leads.rmse.tolist() == pytest.approx([0.5] * 4, rel=0.15)


def test_a_forecast_removal_allows_for_the_unknown_influent(made_up_plant):
    table = made_up_plant(500, memory=0, step="D")
    study = run_study(table, ahead="1d")
    row, spread = study.predict().iloc[0], table.re_tn.std()
    assert row.upper - row.lower > 0.9 * WIDTH_PER_SD * spread
    assert study.targets["re_tn"].leads.rmse.item() == pytest.approx(spread, rel=0.07)


def test_errors_that_leave_their_range_are_reported_with_their_start(made_up_plant):
    table = made_up_plant(400, effect=3, memory=0, step="D").drop(columns="re_tn")
    assert run_study(table, targets=["tn_out"]).alerts() == []
    table.loc[table.index[-12:], "do"] += 1
    study = run_study(table, targets=["tn_out"])
    assert abs(study.targets["tn_out"].drift.since - 388) <= 2
    (alert,) = study.alerts()
    assert f"since {table.index[study.targets['tn_out'].drift.since]:%Y-%m-%d}" in alert
