"""Trials on the simulated plant, each beside the same days untreated.

A trial starts from the tanks of the untreated run. It has that run's influent,
wasting and instrument errors, so the treatment is the only difference.
"""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import tanks
from asm2d import INDEX, Model
from influent import Influent
from instruments import CARBON_PER_COD, measure, true_values
from operation import SAMPLES_PER_HOUR, Run, advance, operate
from timeline import HOURS, RECORDS, WARM_UP_DAYS

#: The condition that each treatment changes, and by how much. The dose is acetate
#: worth 10 mg/L of TOC, added after the influent is sampled.
TREATMENTS = {
    "carbon": (tanks.FEED + INDEX["S_A"], 10 / CARBON_PER_COD["S_A"]),
    "oxygen": (tanks.SET_POINT, -0.5),
}
TRIAL_DAYS = 28
BLOCK_DAYS = 4
RECORDED_DAYS = RECORDS // 24
REPORTED = ["do", "nh4_out", "tn_out"]


def _daily(hourly: pd.DataFrame) -> pd.DataFrame:
    return hourly[REPORTED].resample("D").mean().rename_axis("day")


def _trial(
    model: Model,
    untreated: Run,
    instruments: np.random.Generator,
    treatment: str,
    first_day: int,
    treated: np.ndarray,
) -> pd.DataFrame:
    """Treat the days marked in `treated`, counted from the record's `first_day`."""
    days = WARM_UP_DAYS + first_day + np.arange(len(treated))
    column, change = TREATMENTS[treatment]
    hourly = untreated.conditions[::SAMPLES_PER_HOUR].copy()
    hourly[np.isin(np.arange(len(HOURS)) // 24, days[treated]), column] += change
    states = untreated.concentrations.copy()
    for day in days.tolist():
        advance(model, states, hourly, day)

    truth = true_values(model, replace(untreated, concentrations=states))
    effect = _daily(truth - true_values(model, untreated)).add_prefix("effect_")
    table = _daily(measure(truth, deepcopy(instruments))).join(effect)
    table = table.loc[HOURS[24 * days]].rename_axis("day").round(3) + 0.0
    table.insert(0, "treated", treated.astype(int))
    return table


def run_trials(
    model: Model,
    untreated: Run,
    instruments: np.random.Generator,
    coin: np.random.Generator,
) -> pd.DataFrame:
    """Return the daily means of every trial, with the true effect on each day.

    Each treatment is switched on for four weeks, from ten dates in turn. In one more
    trial a coin picks which block of each pair gets the carbon.
    """
    starts = range(TRIAL_DAYS, RECORDED_DAYS - TRIAL_DAYS, TRIAL_DAYS)
    plans = {
        (treatment, number): (treatment, start, np.ones(TRIAL_DAYS, bool))
        for treatment in TREATMENTS
        for number, start in enumerate(starts, 1)
    }
    heads = coin.random(RECORDED_DAYS // (2 * BLOCK_DAYS)) < 0.5
    blocks = np.column_stack([heads, ~heads]).ravel()
    plans["carbon on and off", 1] = ("carbon", 0, blocks.repeat(BLOCK_DAYS))
    trials = {
        name: _trial(model, untreated, instruments, *plan)
        for name, plan in plans.items()
    }
    return pd.concat(trials, names=["treatment", "trial"])


def control_lane(
    model: Model, influent: Influent, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the daily means of a second lane that shares the influent and upsets.

    It has set points, wasting and instruments of its own.
    """
    operator, instruments = rng.spawn(2)
    truth = true_values(model, operate(model, influent, operator))
    return _daily(measure(truth, instruments)).head(RECORDED_DAYS).round(3)
