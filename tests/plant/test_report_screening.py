"""The report's first look at a table."""

import numpy as np
import pandas as pd
import pytest

from regression_utils.plant.report import screening


def hourly(**columns):
    table = pd.DataFrame(columns, dtype=float)
    return table.set_axis(pd.date_range("2024-01-13", periods=len(table), freq="h"))


def test_daily_removal_is_weighted_by_flow():
    table = hourly(tn_in=[40, 20], tn_out=[10, 10], re_tn=[75, 50], flow=[1, 3])
    assert screening.daily_removal(table).re_tn.item() == pytest.approx(60)
    unweighted = screening.daily_removal(table.drop(columns="flow"))
    assert unweighted.re_tn.item() == pytest.approx(100 * (1 - 20 / 60))


def test_one_sample_a_day_gives_no_daily_removal(made_up_plant):
    table = made_up_plant(96)
    assert len(screening.daily_removal(table)) == 4
    table.iloc[np.arange(96) % 24 != 8, 3:] = np.nan
    assert screening.daily_removal(table).empty


def test_a_stuck_sensor_is_found():
    do = np.r_[np.arange(10), np.full(14, 2.5), np.arange(10)]
    table = hourly(do=do, mlss=np.arange(34))
    stuck = screening.stuck_sensors(table)
    assert stuck.index.tolist() == ["do"]
    assert stuck.loc["do"].tolist() == [1, 14, 14, 2.5, table.index[10]]
