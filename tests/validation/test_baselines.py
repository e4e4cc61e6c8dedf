import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit

from regression_utils.validation.baselines import baseline_predictions
from regression_utils.validation.history import Clock
from regression_utils.validation.scores import pooled_scores


def hourly_plant(seed=0, rows=600):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"tn_in": rng.uniform(30, 50, rows), "tn_out": rng.uniform(5, 15, rows)},
        index=pd.date_range("2024-01-01", periods=rows, freq="h"),
    )
    return table.assign(re_tn=100 * (1 - table.tn_out / table.tn_in))


@pytest.mark.parametrize(
    ("target", "last", "smoothed"),
    [("re_tn", 0.69, 0.76), ("re_nh4", -0.78, -0.18), ("re_tp", 0.53, 0.60)],
)
def test_reference_values_of_the_measured_plant(henan_plant, target, last, smoothed):
    predictions = baseline_predictions(henan_plant, target)
    r2 = pooled_scores(henan_plant[target], predictions)["r2"]
    assert r2["last effluent"] == pytest.approx(last, abs=0.005)
    assert r2["smoothed effluent"] == pytest.approx(smoothed, abs=0.005)


@pytest.mark.parametrize(
    ("horizon", "shift", "day"), [(None, 1, 24), ("5h", 5, 24), ("2d", 48, 48)]
)
def test_baselines_equal_shifted_columns(horizon, shift, day):
    table = hourly_plant()
    past = table.tn_out.shift(shift)
    expected = pd.DataFrame(
        {
            "last value": table.re_tn.shift(shift),
            "same time yesterday": table.re_tn.shift(day),
            "last effluent": 100 * (1 - past / table.tn_in),
            "smoothed effluent": 100 * (1 - past.ewm(alpha=0.5).mean() / table.tn_in),
        }
    )
    found = baseline_predictions(table, "re_tn", horizon=horizon)
    assert found.iloc[:100].isna().all(axis=None)
    np.testing.assert_allclose(found[expected.columns][100:], expected[100:])
    known = table.iloc[: 101 - shift]
    assert found["training mean"].iloc[100] == pytest.approx(known.re_tn.mean())
    assert found["typical effluent"].iloc[100] == pytest.approx(
        100 * (1 - known.tn_out.median() / table.tn_in.iloc[100])
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("horizon", "unknown"), [(None, 0), ("30h", 29)])
def test_results_that_have_not_arrived_change_nothing(seed, horizon, unknown):
    rng = np.random.default_rng(seed)
    table = hourly_plant(seed)
    table.loc[rng.random(len(table)) < 0.2, ["tn_out", "re_tn"]] = np.nan
    row = rng.integers(150, 590)
    changed = table.copy()
    changed.iloc[row - unknown :, 1:] *= 3
    before, after = (
        baseline_predictions(each, "re_tn", horizon=horizon)
        for each in (table, changed)
    )
    pd.testing.assert_frame_equal(before.iloc[: row + 1], after.iloc[: row + 1])
    assert not before.equals(after)


def test_a_repeated_time_is_not_its_own_past():
    table = hourly_plant(rows=300).iloc[np.repeat(np.arange(300), 2)]
    found = baseline_predictions(table, "re_tn")["last value"]
    np.testing.assert_allclose(found[100:], table.re_tn.shift(2)[100:])


def test_effluent_is_recovered_from_removal_and_influent():
    table = hourly_plant()
    pd.testing.assert_frame_equal(
        baseline_predictions(table.drop(columns="tn_out"), "re_tn"),
        baseline_predictions(table, "re_tn"),
    )


def test_autoregression_reaches_the_noise_of_a_known_process():
    noise = np.random.default_rng(0).normal(size=3000)
    level = np.zeros(3000)
    for row in range(2, 3000):
        level[row] = 1.2 * level[row - 1] - 0.6 * level[row - 2] + noise[row]
    table = pd.DataFrame({"level": 1e6 + level})
    found = baseline_predictions(table, "level", TimeSeriesSplit(5))
    rmse = pooled_scores(table.level, found)["rmse"]
    assert rmse["autoregression"] == pytest.approx(noise[500:].std(), rel=0.01)


@pytest.mark.parametrize("horizon", ["2", "soon", "-1d", "1m", "", "nat"])
def test_a_horizon_needs_a_clear_unit(horizon):
    with pytest.raises(ValueError, match="with a unit"):
        Clock.of(hourly_plant().index).span(horizon)


def test_unsorted_rows_are_refused():
    with pytest.raises(ValueError, match="time order"):
        baseline_predictions(hourly_plant()[::-1], "re_tn")


@pytest.mark.parametrize("cv", [None, 5, LeaveOneGroupOut()])
def test_groups_are_kept_whole(cv):
    table = pd.DataFrame({"level": np.tile([0.0, 4.0, 8.0, 12.0, 16.0], 6)})
    found = baseline_predictions(table, "level", cv, groups=table["level"])
    np.testing.assert_allclose(found["training mean"], (40 - table["level"]) / 4)
