"""Every usable column is an input, unless it gives the target away."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from regression_utils import read_plant
from regression_utils.plant.errors import InputError, NoTargetError
from regression_utils.plant.study.plan.targets import make_plan

UCI = """Date Q-E ZN-E PH-E DBO-E DQO-E SS-E SSV-E SED-E COND-E PH-P DBO-P SS-P SSV-P
SED-P COND-P PH-D DBO-D DQO-D SS-D SSV-D SED-D COND-D PH-S DBO-S DQO-S SS-S SSV-S SED-S
COND-S RD-DBO-P RD-SS-P RD-SED-P RD-DBO-S RD-DQO-S RD-DBO-G RD-DQO-G RD-SS-G RD-SED-G"""


def days(rows=300, seed=0):
    """X is the target. The names give nothing away."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        np.exp(rng.normal(0, 0.25, (rows, 4))) * [45, 9000, 3000, 10],
        pd.date_range("2023-01-13", periods=rows, name="time"),
        ["A", "B", "D", "X"],
    )
    return table.assign(X=table.X + table.A / 10)


def plan_of(table, targets=("X",), inputs=None, limited=()):
    plant = read_plant(table, targets=targets or (), keep=inputs or ())
    return make_plan(plant, targets, inputs, limited)


FORMULAS = {
    "load": lambda t: (t.X * t.B / 1000).round(1),
    "ratio": lambda t: (t.A / t.X).round(2),
    "difference": lambda t: (t.A - t.X).round(1),
    "removal": lambda t: (100 * (1 - t.X / t.A)).round(1),
    "removed load": lambda t: ((t.A - t.X) * t.B * 8.34e-3).round(),
    "load on the sludge": lambda t: (t.X * t.B / t.D).round(2),
    "running total": lambda t: t.X.cumsum().round(1),
    "month's load so far": lambda t: (
        (t.X * t.B / 1000).groupby(t.index.month).cumsum().round()
    ),
    "running mean": lambda t: t.X.rolling(7).mean().round(2),
    "month's mean": lambda t: t.X.groupby(t.index.month).transform("mean").round(3),
    "change": lambda t: t.X.diff().round(2),
    "another unit": lambda t: (32 + 1.8 * t.X).round(2),
    "logarithm": lambda t: np.log10(t.X).round(2),
    "flag": lambda t: (t.X.round(1) > 16).astype(float),
}


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("rounded_first", [True, False])
def test_a_calculated_column_goes_and_its_partners_stay(name, rounded_first):
    exact = days(seed=len(name))
    written = exact.round({"A": 1, "B": 0, "D": 0, "X": 1})
    table = written.assign(C=FORMULAS[name](written if rounded_first else exact))
    plan = plan_of(table)
    assert plan.inputs["X"] == ["A", "B", "D"]
    assert plan.left_out["X"]["C"].startswith('calculated from "X"')


@pytest.mark.parametrize("seed", range(4))
def test_blanks_typos_and_the_order_of_columns_do_not_hide_a_load(seed):
    rng = np.random.default_rng(seed)
    table = days(seed=seed).round(1)
    table["X"] = table.X.mask(rng.random(300) < 0.6)
    table.insert(0, "C", (table.X * table.B / 1000).round())
    table["C"] *= np.where(rng.random(300) < 0.08, 10, 1)
    assert list(plan_of(table).left_out["X"]) == ["C"]


def test_what_is_calculated_from_a_calculated_column_goes_too():
    table = days().round(1)
    table["C"] = (table.X * table.B / 1000).round(1)
    table["E"] = table.C.rolling(30).mean().round(1)
    assert list(plan_of(table).left_out["X"]) == ["C", "E"]


def test_every_class_of_the_target_goes_but_the_weather_stays():
    table = days().round(1)
    table["Grade"] = pd.cut(table.X, [0, 12, 15, 18, 99], labels=list("pqrs")).astype(
        str
    )
    table["Weather"] = np.where(table.A > 45, "wet", "dry")
    *others, weather = plan_of(table).inputs["X"]
    assert others == ["A", "B", "D"] and weather.startswith("Weather=")


def test_a_long_formula_named_after_the_target_is_doubtful():
    table = days().round(1).rename(columns={"X": "Biogas"})
    table["Biogas yield"] = (table.Biogas / (table.A + table.B / table.D) ** 2).round(4)
    assert plan_of(table, ["Biogas"]).doubtful == {"Biogas": ["Biogas yield"]}


def test_the_parts_of_a_total_both_go():
    table = days().round(1)
    table["X"] = table.A + table.B / 100
    table["B"] /= 100
    assert plan_of(table).inputs["X"] == ["D"]


def test_a_load_of_the_effluent_gives_its_removal_away():
    table = days().round(1).set_axis(["tn_in", "flow", "mlss", "tn_out"], axis=1)
    plan = plan_of(table.assign(C=(table.tn_out * table.flow / 1000).round()), None)
    assert plan.inputs == {"re_tn": ["tn_in", "flow", "mlss"]}
    assert set(plan.left_out["re_tn"]) == {"tn_out", "C"}


@pytest.mark.parametrize("decimals", [0, 1, 3])
@pytest.mark.parametrize("rows", [70, 2000])
def test_a_truly_strong_predictor_stays(rows, decimals):
    table, rng = days(rows), np.random.default_rng(1)
    table["switch"] = rng.integers(0, 2, rows)
    table["steady"] = rng.normal(20, 0.4, rows).round()
    noise = rng.normal(0, 0.3, rows)
    for truth in (table.A / 3, table.A * table.B / 27000, 10 + 20 * table.switch):
        noisy = table.assign(X=truth + noise).round(decimals)
        assert plan_of(noisy).left_out == {"X": {}}


def test_rain_doses_air_and_probes_are_inputs_beyond_doubt():
    rng = np.random.default_rng(0)
    names = ["Rain (mm)", "Alum dose", "AirFlow2", "DO 1", "acc_precip", "Turbidity"]
    table = days().rename(columns={"X": "Effluent TN"})[["Effluent TN"]]
    table[names] = rng.gamma(2, size=(300, 6)).round(2)
    table["Count"], table["Valve"] = np.arange(300) * 11 // 10, 1.0
    plan = plan_of(table, None)
    assert len(plan.inputs["tn_out"]) == len(names)
    assert plan.doubtful == {"tn_out": ["Turbidity"]}
    assert plan.left_out["tn_out"] == {
        "Count": "it only counts the rows",
        "Valve": "it never changes",
    }


def test_an_effluent_probe_is_an_input_only_when_named():
    table = days().set_axis(["tn_in", "flow", "nh4_out", "tn_out"], axis=1)
    assert "nh4_out" in plan_of(table, ["re_tn"]).left_out["re_tn"]
    plan = plan_of(table, ["re_tn"], ["nh4_out", "tn_out"])
    assert plan.inputs == {"re_tn": ["nh4_out"]} and not plan.doubtful["re_tn"]


def test_any_number_of_inputs_will_do():
    assert plan_of(days()[["X"]], None).inputs == {"X": []}
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.gamma(9, size=(300, 200)).round(2)).add_prefix("tag ")
    table["X"] = rng.gamma(9, size=300).round(1)
    table["C"] = (table.X * table["tag 150"]).round(2)
    assert list(plan_of(table).left_out["X"]) == ["C"]


def test_with_no_known_target_the_columns_are_listed():
    with pytest.raises(NoTargetError, match='"A", "B", "D" and "X"') as raised:
        plan_of(days(), None)
    assert raised.value.example == "X"


@pytest.mark.parametrize("header", ["Turbidity", "二沉池出口浊度"])
def test_the_example_of_a_target_sounds_like_a_result(header):
    with pytest.raises(NoTargetError) as raised:
        plan_of(days().rename(columns={"B": header}), None)
    assert raised.value.example == header


def test_a_removal_serves_its_effluents_limit_only_if_it_has_every_result():
    table = days().set_axis(["tn_in", "flow", "mlss", "tn_out"], axis=1)
    assert plan_of(table, None, limited=["tn_out"]).served_by == {"tn_out": "re_tn"}
    table.iloc[::3, 0] = np.nan
    assert plan_of(table, None, limited=["tn_out"]).targets == ["re_tn", "tn_out"]
    with pytest.raises(InputError, match="name it with --target too"):
        plan_of(table, None, limited=["mlss"])


def test_the_removals_of_a_measured_plant_are_found(measured):
    path = measured("water-treatment.data")
    table = pd.read_csv(path, names=UCI.split(), na_values="?").drop(columns="Date")
    plan = plan_of(table, ["DQO-S"])
    assert list(plan.left_out["DQO-S"]) == ["RD-DQO-S", "RD-DQO-G"]
    assert list(plan_of(table, ["DBO-S"]).left_out["DBO-S"]) == ["RD-DBO-S", "RD-DBO-G"]
    doubtful = set(plan.doubtful["DQO-S"])
    assert doubtful >= {"DBO-S", "SS-S", "COND-S", "RD-DBO-G", "RD-SS-G"}
    assert not [name for name in doubtful if name[-2:] in ("-E", "-P", "-D")]


def test_a_measured_digester_raises_no_false_alarm(measured):
    plant = read_plant(measured("muscatine_labs.csv"), targets=["Biogas"])
    plan = make_plan(plant, ["Biogas"], None)
    assert plan.left_out == {"Biogas": {}} and plan.doubtful == {"Biogas": []}
    acids = plant.resolve("Dig1-VFA_mgL")
    assert list(make_plan(plant, [acids], None).left_out[acids]) == ["Dig1-FOS-TAC"]


def test_planning_loads_no_slow_library():
    code = (
        "import sys, regression_utils.plant.study.plan.targets;"
        "sys.exit('sklearn' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
