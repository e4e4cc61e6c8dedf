"""Simulated tables whose truth is known, for the study's benchmark and its tests.

A case draws a table whose last column is the target. Where the best possible
prediction is known, ``attrs["spread"]`` is its error, in the effluent's unit.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.signal import lfilter

INPUTS = ["tn_in", "cod_in", "do", "mlss"]
Draw = np.random.Generator
Case = Callable[[Draw, int], pd.DataFrame]


def persistent(shocks: np.ndarray, memory: float) -> np.ndarray:
    """Turn unit shocks into an AR(1) series of unit variance."""
    return np.sqrt(1 - memory**2) * lfilter([1], [1, -memory], shocks, axis=0)


def plant(
    inputs: np.ndarray, effluent: np.ndarray, spread: float = np.nan, step: str = "D"
) -> pd.DataFrame:
    """Put standardized inputs into plant units, and compute the TN removal."""
    times = pd.date_range("2024-01-01", periods=len(inputs), freq=step)
    values = [45, 400, 2, 4000] * np.exp(0.15 * inputs)
    table = pd.DataFrame(values, times, INPUTS).assign(tn_out=effluent)
    table["re_tn"] = 100 * (1 - table.tn_out / table.tn_in)
    table.attrs["spread"] = spread
    return table


def noise(rng: Draw, rows: int) -> pd.DataFrame:
    table = pd.DataFrame(rng.normal(size=(rows, 5)), columns=[*"abcd", "y"])
    table.attrs["spread"] = 1.0
    return table


def random_walks(rng: Draw, rows: int) -> pd.DataFrame:
    return noise(rng, rows).cumsum()


def unrelated_effluent(rng: Draw, rows: int) -> pd.DataFrame:
    series = persistent(rng.normal(size=(rows, 5)), 0.9)
    return plant(series[:, :4], 10 + 1.5 * series[:, 4], 1.5 * np.sqrt(0.19))


def shared_daily_cycle(rng: Draw, rows: int) -> pd.DataFrame:
    """Hourly inputs and a skewed effluent share a daily cycle and nothing else."""
    cycle = np.sin(2 * np.pi * np.arange(rows) / 24)[:, None]
    series = persistent(rng.normal(size=(rows, 5)), 0.9) + cycle
    return plant(series[:, :4], 4 * np.exp(0.6 * series[:, 4]), step="h")


def shared_season(rng: Draw, rows: int) -> pd.DataFrame:
    angle = 2 * np.pi * (np.arange(rows)[:, None] / 365.25 + rng.random())
    series = persistent(rng.normal(size=(rows, 5)), 0.5) * [1, 1, 0.2, 0.5, 1]
    series += 2 * np.sin(angle)
    return plant(series[:, :4], 12 + 1.5 * series[:, 4], 1.5 * np.sqrt(0.75))


def shared_weekend(rng: Draw, rows: int) -> pd.DataFrame:
    series = persistent(rng.normal(size=(rows, 5)), 0.5) * [1, 1, 0.2, 0.5, 1]
    series -= 2 * (np.arange(rows)[:, None] % 7 >= 5)
    return plant(series[:, :4], 12 + 1.5 * series[:, 4], 1.5 * np.sqrt(0.75))


def unrelated_removal(rng: Draw, rows: int) -> pd.DataFrame:
    """The removal, not the effluent, has a memory and is unrelated to the inputs."""
    inputs = rng.normal(size=(rows, 4))
    passing = 0.25 + 0.03 * persistent(rng.normal(size=rows), 0.5)
    return plant(inputs, passing * plant(inputs, passing).tn_in.to_numpy())


def quarter_of_each_shock(rng: Draw, rows: int) -> pd.DataFrame:
    """Two inputs make a quarter of the variance of what the history cannot foresee."""
    inputs = rng.normal(size=(rows, 4))
    signal = (inputs[:, 1] - inputs[:, 2]) / np.sqrt(2)
    shocks = 0.5 * signal + np.sqrt(0.75) * rng.normal(size=rows)
    return plant(inputs, 10 + 1.5 * persistent(shocks, 0.8), 0.9 * np.sqrt(0.75))


def quarter_through_slow_inputs(rng: Draw, rows: int) -> pd.DataFrame:
    """As above, but the effluent follows the level of an input that drifts."""
    series = persistent(rng.normal(size=(rows, 5)), 0.9)
    effluent = 0.5 * series[:, 2] + np.sqrt(0.75) * series[:, 4]
    return plant(series[:, :4], 10 + 1.5 * effluent, 1.5 * np.sqrt(0.75 * 0.19))


def strong_input(rng: Draw, rows: int) -> pd.DataFrame:
    """The effluent is a line in DO, with little noise."""
    inputs = rng.normal(size=(rows, 4))
    oxygen = 2 * np.exp(0.15 * inputs[:, 2])
    return plant(inputs, 25 - 6 * oxygen + 0.3 * rng.normal(size=rows), 0.3)


def delayed_rain(rng: Draw, rows: int) -> pd.DataFrame:
    """Rain on one day in four raises the effluent two days later."""
    inputs = persistent(rng.normal(size=(rows, 4)), 0.7)
    rain = rng.exponential(6, rows) * (rng.random(rows) < 0.25)
    shocks = 0.2 * np.r_[0, 0, rain[:-2]] + 0.6 * rng.normal(size=rows)
    table = plant(inputs, 9 + lfilter([1], [1, -0.6], shocks), 0.6)
    table.insert(0, "rain", rain)
    return table


NULL_CASES: list[Case] = [
    noise,
    random_walks,
    unrelated_effluent,
    unrelated_removal,
    shared_daily_cycle,
    shared_season,
    shared_weekend,
]
SIGNAL_CASES: list[Case] = [
    quarter_of_each_shock,
    quarter_through_slow_inputs,
    strong_input,
    delayed_rain,
]
