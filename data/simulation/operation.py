"""Run the plant day by day, as its operator would."""

import warnings
from dataclasses import dataclass

import numpy as np
import tanks
from asm2d import COMPONENTS, INDEX, Model
from influent import Influent
from scipy.integrate import ODEintWarning, odeint
from timeline import DAYS, HOURS, during

NITRATE_RECYCLE = 28000.0  # m³/d
USUAL_WASTING = 115.0  # m³/d
WASTING_RANGE = (90.0, 160.0)
SAMPLES_PER_HOUR = 4
SAMPLES_PER_DAY = 24 * SAMPLES_PER_HOUR
SAMPLE_DAYS = np.arange(DAYS * SAMPLES_PER_DAY + 1) / SAMPLES_PER_DAY

#: A rough mixed liquor in mg/L, from which the warm-up starts.
FIRST_GUESS = {
    **{"S_O2": 1, "S_NH4": 2, "S_NO3": 5, "S_PO4": 2, "S_F": 1, "S_A": 1, "S_I": 30},
    **{"S_ALK": 50, "X_I": 3500, "X_S": 100, "X_H": 1800, "X_PAO": 700},
    **{"X_PP": 170, "X_PHA": 30, "X_AUT": 100, "X_MINERAL": 1600},
}


@dataclass(frozen=True)
class Run:
    """The noise-free plant at every sample: conditions, tanks and N2 made (g/d)."""

    conditions: np.ndarray
    concentrations: np.ndarray
    nitrogen_gas: np.ndarray


def _set_points(rng: np.random.Generator, temperature: np.ndarray) -> np.ndarray:
    """Change the DO set point every 4 to 14 days, with more air in the cold."""
    set_points = np.empty(len(HOURS))
    hour = 9
    set_points[:hour] = 2.0
    while hour < len(HOURS):
        wanted = 2.0 + 0.04 * (19 - temperature[hour]) + rng.normal(0, 0.4)
        set_points[hour:] = np.clip(round(wanted, 1), 1.3, 2.7)
        hour += 24 * int(rng.integers(4, 15))
    return set_points


def _wasting(mlss: float, temperature: float, rng: np.random.Generator) -> float:
    """Choose a week's wasting from a grab sample, holding more sludge in the cold."""
    target = 8300 + 130 * (19 - temperature)
    wanted = USUAL_WASTING + 0.02 * (mlss - target) + rng.normal(0, 15)
    return float(np.clip(5 * round(wanted / 5), *WASTING_RANGE))


def advance(model: Model, states: np.ndarray, hourly: np.ndarray, day: int) -> None:
    """Integrate one day under the `hourly` conditions, and fill in its `states`."""
    first = day * SAMPLES_PER_DAY
    today = slice(first, first + SAMPLES_PER_DAY + 1)
    with warnings.catch_warnings(action="error", category=ODEintWarning):
        solution = odeint(
            tanks.compile_derivative(tanks.compile_reactions(model)),
            states[first].ravel(),
            SAMPLE_DAYS[today],
            args=(hourly,),
            rtol=1e-5,
            atol=1e-5,
            mxstep=20000,
        )
    states[today] = solution.reshape(-1, *tanks.SHAPE)


def operate(model: Model, influent: Influent, rng: np.random.Generator) -> Run:
    """Integrate the tanks through the warm-up and the record."""
    hourly = np.zeros((len(HOURS), tanks.FEED + len(COMPONENTS)))
    hourly[:, tanks.FLOW] = influent.flow
    hourly[:, tanks.TEMPERATURE] = influent.temperature
    hourly[:, tanks.SET_POINT] = _set_points(rng, influent.temperature)
    hourly[:, tanks.WASTING] = USUAL_WASTING
    hourly[:, tanks.RECYCLE] = NITRATE_RECYCLE * during("recycle_failure", 0.4)
    hourly[:, tanks.BLOWERS] = during("blower_failure", 0.25)
    hourly[:, tanks.NITRIFIERS] = during("toxic_discharge", 0.3)
    hourly[:, tanks.FEED :] = influent.concentrations
    excess_wasting = during("excess_wasting", 250.0, otherwise=0.0)

    states = np.zeros((len(SAMPLE_DAYS), *tanks.SHAPE))
    for name, concentration in FIRST_GUESS.items():
        states[0, :, INDEX[name]] = concentration

    for day in range(DAYS):
        hour, first = 24 * day, day * SAMPLES_PER_DAY
        if HOURS[hour].day_name() == "Monday":
            mlss = states[first, tanks.AEROBIC_2] @ model.solids
            wasting = _wasting(mlss, influent.temperature[hour], rng)
            hourly[hour + 9 :, tanks.WASTING] = wasting + excess_wasting[hour + 9 :]
        advance(model, states, hourly, day)

    conditions = np.array([tanks.interpolate(hourly, day) for day in SAMPLE_DAYS])
    reactions = tanks.compile_reactions(model)
    nitrogen_gas = [
        reactions(state, now)[:, INDEX["S_N2"]] @ tanks.VOLUMES
        for state, now in zip(states, conditions, strict=True)
    ]
    return Run(conditions, states, np.array(nitrogen_gas))
