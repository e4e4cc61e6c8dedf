"""read_plant on measured files, against pandas with each file's layout spelled out."""

import os
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regression_utils.plant.reading import read_plant


@pytest.fixture
def oosterhorn(absent):
    folder = os.environ.get("REGRESSION_UTILS_OOSTERHORN", "")
    names = ("INF_lab", "EFF_lab", "Online_data")
    paths = [Path(folder, f"ZAWZI_{name}.xlsx") for name in names]
    if not all(path.is_file() for path in paths):
        absent("oosterhorn", "REGRESSION_UTILS_OOSTERHORN names no folder of workbooks")
    return paths


def test_henan_runs_across_the_top(henan_path, henan_plant):
    table = read_plant(henan_path, year=2020).table
    assert list(table.index) == list(henan_plant.index)
    shared = table.columns.intersection(henan_plant.columns)
    assert len(shared) >= 14
    assert_allclose(table[shared], henan_plant[shared])


def test_muscatine_passes_untouched(measured):
    path = measured("muscatine_labs.csv")
    raw = pd.read_csv(path).iloc[:, 3:]
    raw["Q-influent_MGD"] *= 3785.411784
    assert_allclose(read_plant(path, targets=["Biogas"]).table, raw)


def test_uci_passes_untouched_with_every_column_a_target(measured):
    path = measured("water-treatment.data")
    raw = pd.read_csv(path, header=None, na_values="?", index_col=0)
    raw.index = pd.to_datetime(raw.index, format="D-%d/%m/%y")
    names = [f"x{c}" for c in raw]
    table = read_plant(path, header=["Date", *names], targets=names).table
    assert list(table.index) == sorted(raw.index)
    assert_allclose(table, raw.sort_index())


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_oosterhorns_three_workbooks(oosterhorn):
    paths = oosterhorn
    with pytest.raises(ValueError, match="swaps day and month.*--date-order"):
        read_plant(paths[:2])
    plant = read_plant(paths, date_order="dmy")
    table = plant.table
    effluent, sensors = (pd.read_excel(path, engine="calamine") for path in paths[1:])
    assert table["tn_out"].count() == effluent["EFF_N_mg_N_per_l"].count()
    # The workbooks give 6 October 2014 as 10 June.
    day = table.loc["2014-10-06"]
    assert day["tn_out"] == effluent["EFF_N_mg_N_per_l"][4]
    assert day["flow"] == pytest.approx(24 * sensors["Inf_Flow_m3_per_h"][4:28].mean())
    assert (plant.below["nh4_out"] > 0).sum() == effluent["EFF_NH4_mg_N_per_l"].eq(
        0
    ).sum()
    assert not any("filled in" in note for note in plant.notes)
    assert list(plant.left_out) == ["ID"]
