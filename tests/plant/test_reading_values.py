"""read_plant on values that are not what they seem, and on those that are."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from regression_utils.plant.reading import read_plant

NAN = np.nan


def read(columns, step="D", **options):
    frame = pd.DataFrame(columns)
    frame.index = pd.date_range("2024-01-13", periods=len(frame), freq=step)
    return read_plant(frame, **options)


def effluent(seed, rows=365, memory=0.6, spread=1.5):
    shocks = np.random.default_rng(seed).normal(size=rows)
    return pd.Series(
        9 + spread * lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks)
    )


@pytest.mark.parametrize(
    "cell",
    [
        "<0.02",
        "0.02 U",
        "0.02 UJ",
        "0.02U",
        "U 0.02",
        "ND (0.02)",
        "ND(<0.02)",
        "ND<0.02",
        "less than 0.02",
        "LT 0.02",
        "≤ 0.02",
        "<20 ug/L",
        "20 ug/L U",
        "0.02 (U)",
    ],
)
def test_stated_limits(cell):
    plant = read({"tp_out": [cell, "0.3", "0.01"]})
    assert_allclose(plant.below["tp_out"], [0.02, NAN, NAN])
    assert_allclose(plant.table["tp_out"], [0.01, 0.3, 0.01])


@pytest.mark.parametrize(
    "cell", ["Non Detect", "BRL", "DNQ", "<LQ", "<LOD", "Not Detected", "N.D.", "0"]
)
def test_unstated_limits(cell):
    plant = read({"tp_out": [cell, "0.3", "<0.04"], "tp_in": [4, 3, 2]})
    assert_allclose(plant.below["tp_out"], [0.04, NAN, 0.04])
    assert plant.table["re_tp"].iloc[0] == 99.5


@pytest.mark.parametrize("cell", ["E 12", "12 J", "12 E", "~12", "=12", "est. 12"])
def test_estimates_are_values(cell):
    plant = read({"tn_out": [cell, "3"]})
    assert list(plant.table["tn_out"]) == [12, 3]
    assert not plant.below and not plant.above


def test_limits_follow_their_rows_and_units():
    frame = pd.DataFrame(
        {"Date": ["2024-01-02", "2024-01-01"], "TN out (ug/L)": [">12000", "5"]}
    )
    assert_allclose(read_plant(frame).above["tn_out"], [NAN, 12])


def test_real_zeros_stay():
    zeros = [0, 2, 0, 3, 0]
    columns = dict.fromkeys(["Rain", "Alum (mg/L)", "do", "Effluent flow"], zeros)
    plant = read(columns, targets=["Rain"])
    assert (zeros == plant.table.T).all(axis=None)
    assert not plant.below


@pytest.mark.parametrize(
    ("columns", "values", "below"),
    [
        ({"Remark": ["<", "", "U"], "tp_out": [0.1, 3, 0.2]}, [0.05, 3, 0.1], 2),
        (
            {"tp_out": [0.1, 3, 4], "x": ["<", "=", "="], "do": [2, 1, 3]},
            [0.05, 3, 4],
            1,
        ),
        (
            {"do": [2, 1, 3], "Flag": ["<", "", ""], "tp_out": [0.1, 3, 4]},
            [0.05, 3, 4],
            1,
        ),
        ({"tp_out": [5, 3], "do": [1, 2], "tp_out flag": ["<", "J"]}, [2.5, 3], 1),
        ({"tp_out": [NAN, 3], "Flag": ["ND", ""], "MDL": [0.2, 0.1]}, [0.1, 3], 1),
        ({"tp_out": [1, 3], "Detected": ["N", "Y"]}, [0.5, 3], 1),
        ({"tp_out": [1, 3], "Censored": [True, False]}, [0.5, 3], 1),
        (
            {"tp_out": [500, 3] * 3, "do": range(6), "Unit": ["ug/L", "mg/L"] * 3},
            [0.5, 3] * 3,
            0,
        ),
        ({"do": [1, 2], "tp_out": [500, 3], "Unit": ["ug/L", "mg/L"]}, [0.5, 3], 0),
        ({"tp_out": [0, 3], "Quality": ["Bad", "Good"]}, [NAN, 3], 0),
        ({"tp_out": [0, 3], "Quality": [0, 192]}, [NAN, 3], 0),
        (
            {"tp_out": [0, 3, 2], "do": [2, 1, 3], "Quality": ["Bad", "", ""]},
            [NAN, 3, 2],
            0,
        ),
    ],
)
def test_a_column_qualifies_its_value(columns, values, below):
    plant = read(columns)
    assert_allclose(plant.table["tp_out"], values)
    assert np.isfinite(plant.below.get("tp_out", [])).sum() == below
    assert set(plant.table) <= {"tp_out", "do"}
    if "do" in columns:
        assert_allclose(plant.table["do"], columns["do"])


@pytest.mark.parametrize("order", [1, -1])
def test_each_value_has_its_own_flag_on_either_side(order):
    cells = [[40, "", 9, "<"], [41, "", 5, ""]]
    frame = pd.DataFrame(cells, columns=["tn_in", "Flag", "tn_out", "Flag"])
    assert list(read_plant(frame.iloc[:, ::order]).below) == ["tn_out"]


@pytest.mark.parametrize("header", ["Status", "Remarks", "Flag"])
def test_a_word_about_the_plant_deletes_no_result(header):
    plant = read({"tn_out": [30, 31, 32, 3], header: ["Fail", "fault", "over", "L"]})
    assert list(plant.table["tn_out"]) == [30, 31, 32, 3]
    assert not plant.below and not plant.above


def test_too_numerous_to_count():
    plant = read({"Effluent E. coli": ["TNTC", ">2400", "30"]})
    assert_allclose(plant.above["e_coli_out"], [2400, 2400, NAN])


SAMPLED = {
    "weekly": lambda day: day % 7 == 3,
    "weekdays": lambda day: day % 7 < 5,
    "three a week": lambda day: np.isin(day % 7, [0, 2, 4]),
    "irregular": lambda day: np.random.default_rng(1).random(len(day)) < 0.2,
}


@pytest.mark.parametrize("decimals", [2, 12])
@pytest.mark.parametrize("fill", ["interpolate", "ffill"])
@pytest.mark.parametrize("schedule", SAMPLED)
def test_filled_in_results_are_no_results(schedule, fill, decimals):
    samples = effluent(0).round(2).where(SAMPLED[schedule](np.arange(365)))
    filled = getattr(samples, fill)(limit_area="inside").round(decimals)
    columns = {"tn_in": 4 * effluent(1), "tn_out": filled, "Dose": filled}
    table = read(columns | {"re_tn": 100 * (1 - filled / columns["tn_in"])}).table
    kept, true = table["tn_out"].notna().to_numpy(), samples.notna().to_numpy()
    assert not (kept & ~true).any()
    # A sample that happens to be in line with its neighbors cannot be told from them.
    assert kept[true].mean() >= (1 if schedule == "weekly" else 0.9)
    assert (table["re_tn"].notna() == kept).all()
    assert_allclose(table["Dose"], filled)


@pytest.mark.parametrize("fill", ["interpolate", "ffill"])
def test_weekly_results_are_found_under_coarse_rounding(fill):
    samples = effluent(2, 729).round(1).where(np.arange(729) % 7 == 0)
    plant = read({"Yield": getattr(samples, fill)().round(1)}, targets=["yield"])
    assert_allclose(plant.table["Yield"], samples)


def honest_results(seed):
    """Yield results that repeat or run straight by rounding, floors and smoothness."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([60, 150, 365, 2000]))
    for memory in (0, 0.9, 0.995):
        level = effluent(seed, rows, memory)
        upsets = lfilter([1], [1, -0.6], 20 * (random.random(rows) < 0.02))
        cycle = 9 + 3 * np.sin(np.arange(rows) * np.pi / 12) + 0.01 * level
        skewed = np.exp(level - 11) + 0.01
        for values in (
            level,
            level + upsets,
            cycle,
            skewed,
            level.rolling(24, 1).mean(),
        ):
            values = values.clip(0.01)
            for step in (1, 0.5, 0.1, 0.01):
                yield ((values / step).round() * step).clip(step).round(2)
            yield values.clip(values.quantile(0.6)).round(2)
            yield values.clip(upper=values.quantile(0.7)).round(2)
            yield values.map(lambda value: float(f"{value:.2g}"))


@pytest.mark.parametrize("seed", range(4))
def test_honest_results_pass_untouched(seed):
    columns = {f"x{n}_out": v for n, v in enumerate(honest_results(seed))}
    assert read(columns).table.notna().all(axis=None)


def test_a_formula_on_a_blank_is_missing():
    tn_in, tn_out = 4 * effluent(0), effluent(1).where(np.arange(365) % 4 > 0)
    removal = 100 * (1 - tn_out.fillna(0) / tn_in)
    columns = {"tn_in": tn_in, "TN removal (%)": removal}
    load = {"Load": 3 * tn_out.fillna(0), "tn_out": tn_out}
    for given in (columns, columns | {"tn_out": tn_out}):
        assert_allclose(read(given).table["re_tn"], removal.where(tn_out.notna()))
    assert_allclose(read(load, targets=["Load"]).table["Load"], 3 * tn_out)


def test_one_percent_cell_among_plain_numbers():
    assert_allclose(read({"re_tn": [85, 0.86, 84]}).table["re_tn"], [85, 86, 84])
    upset = {"tn_in": [100] * 3, "tn_out": [15, 99.14, 16], "re_tn": [85, 0.86, 84]}
    assert_allclose(read(upset).table["re_tn"], [85, 0.86, 84])
    assert_allclose(read({"VS (%)": [3, 0.9, 4]}).table["VS (%)"], [3, 0.9, 4])


def test_an_effluent_far_above_its_influent_needs_a_unit():
    columns = {"Influent TP (mg/L)": [5, 6], "Effluent TP": [450, 500]}
    with pytest.raises(ValueError, match=r'--rename "Effluent TP=tp_out \(ug/L\)"'):
        read(columns)
    table = read(columns, rename={"Effluent TP": "tp_out (ug/L)"}).table
    assert_allclose(table["tp_out"], [0.45, 0.5])
    assert len(read({"no3_in": [1, 1], "no3_out": [9, 8]}).table) == 2


def test_impossible_values_are_missing_and_future_rows_stay():
    table = read(
        {
            "do": [2, 40, 3, 2, 1, 2, NAN],
            "tn_in": [40] * 6 + [NAN],
            "tn_out": [-1, 4, 5, 6, 7, 8, NAN],
        }
    ).table
    assert_allclose(table["do"], [2, NAN, 3, 2, 1, 2, NAN])
    assert_allclose(table["re_tn"], [NAN, 90, 87.5, 85, 82.5, 80, NAN])


@pytest.mark.parametrize(
    ("header", "word", "value"),
    [
        *[("Status", word, 0) for word in ("Fault", "Failed", "Offline")],
        *[("Status", word, 7) for word in ("Error", "Invalid", "Comm Fail")],
        *[(h, "Fault", 7) for h in ("Quality", "Sensor status", "tn_out status")],
    ],
)
def test_an_instruments_complaint_discards_its_value(header, word, value):
    rain, status = [0, 0, 4, 0], ["OK", word, "OK", "OK"]
    table = read({"Rain": rain, "tn_out": [8, value, 9, 6], header: status}).table
    assert_allclose(table["tn_out"], [8, NAN, 9, 6])
    assert_allclose(table["Rain"], rain)


def test_a_fault_among_an_instruments_complaints_is_one():
    columns = {"do": [2, 5, 4, 3], "Status": ["Comm OK", "Fault", "Comm Fail", "OK"]}
    assert_allclose(read(columns).table["do"], [2, NAN, NAN, 3])


@pytest.mark.parametrize("header", ["Blower status", "tn_out status"])
def test_a_machines_fault_and_a_failed_permit_are_real(header):
    word = "Fault" if header == "Blower status" else "Fail"
    columns = {"tn_out": [8, 30, 9, 7], "Blower (kW)": [50, 0, 52, 51]}
    table = read(columns | {header: ["OK", word, "OK", "OK"]}).table
    assert table[list(columns)].to_dict("list") == columns
