"""Mass balances of six stirred tanks in series, with three recycles."""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from asm2d import (
    COMPONENTS,
    INDEX,
    NITRIFICATION,
    PARTICULATE,
    PROCESSES,
    RATE_AT_10_DEGREES,
    Model,
)

ANAEROBIC, ANOXIC_1, ANOXIC_2, AEROBIC_1, AEROBIC_2, MEMBRANE = range(6)
VOLUMES = np.array([1400.0, 500.0, 500.0, 900.0, 900.0, 450.0])  # m³
SHAPE = (len(VOLUMES), len(COMPONENTS))

# Pumped flows in m³/d. Sludge returns one zone at a time, so that neither the
# membrane tank's oxygen nor the aerobic tanks' nitrate reaches the anaerobic tank.
MEMBRANE_RECYCLE = 40000.0
ANOXIC_RECYCLE = 15000.0

# Oxygen transfer coefficients in 1/d. Control is proportional, so DO sags under load.
BASE_AERATION = np.array([0.0, 0.0, 0.0, 220.0, 120.0, 0.0])
AERATION_GAIN = 250.0  # per mg/L below the set point
MIN_AERATION = 15.0
MAX_AERATION = 480.0
MEMBRANE_SCOUR = 240.0

#: The columns of a table of conditions. The influent's concentrations follow them.
FLOW, TEMPERATURE, SET_POINT, WASTING, RECYCLE, BLOWERS, NITRIFIERS, FEED = range(8)

OXYGEN = INDEX["S_O2"]


@numba.njit
def interpolate(hourly: np.ndarray, day: float) -> np.ndarray:
    """Return the conditions at a time between two rows."""
    hour = min(int(24 * day), len(hourly) - 2)
    return hourly[hour] + (24 * day - hour) * (hourly[hour + 1] - hourly[hour])


@numba.njit
def _transport(tanks: np.ndarray, now: np.ndarray) -> np.ndarray:
    """Return the change in every concentration, per day, that the flows cause."""
    pipes = (
        (ANAEROBIC, ANOXIC_1, now[FLOW] + ANOXIC_RECYCLE),
        (ANOXIC_1, ANOXIC_2, now[FLOW] + ANOXIC_RECYCLE + now[RECYCLE]),
        (ANOXIC_2, AEROBIC_1, now[FLOW] + now[RECYCLE]),
        (AEROBIC_1, AEROBIC_2, now[FLOW] + now[RECYCLE] + MEMBRANE_RECYCLE),
        (AEROBIC_2, MEMBRANE, now[FLOW] + MEMBRANE_RECYCLE),
        (ANOXIC_2, ANAEROBIC, ANOXIC_RECYCLE),
        (AEROBIC_2, ANOXIC_1, now[RECYCLE]),
        (MEMBRANE, AEROBIC_1, MEMBRANE_RECYCLE),
    )
    change = np.zeros(SHAPE)
    for c in range(SHAPE[1]):
        for source, target, flow in pipes:
            change[source, c] -= flow * tanks[source, c] / VOLUMES[source]
            change[target, c] += flow * tanks[source, c] / VOLUMES[target]
        leaving = now[WASTING] if PARTICULATE[c] else now[FLOW]
        change[ANAEROBIC, c] += now[FLOW] * now[FEED + c] / VOLUMES[ANAEROBIC]
        change[MEMBRANE, c] -= leaving * tanks[MEMBRANE, c] / VOLUMES[MEMBRANE]
    return change


@numba.njit
def _aeration(tank: int, oxygen: float, now: np.ndarray) -> float:
    """Return the oxygen that the air adds to a tank, in mg/L per day."""
    if tank < AEROBIC_1:
        return 0.0
    transfer = MEMBRANE_SCOUR
    if tank != MEMBRANE:
        wanted = BASE_AERATION[tank] + AERATION_GAIN * (now[SET_POINT] - oxygen)
        transfer = min(max(wanted, MIN_AERATION), MAX_AERATION * now[BLOWERS])
    saturation = 468 / (31.6 + now[TEMPERATURE])
    return transfer * 1.024 ** (now[TEMPERATURE] - 20) * (saturation - oxygen)


@cache
def compile_reactions(model: Model) -> Callable[..., np.ndarray]:
    """Return the function for what the sludge makes in each tank, in mg/L per day."""
    rates_at_20_degrees = model.compile_rates()
    stoichiometry = np.ascontiguousarray(model.stoichiometry)

    @numba.njit
    def reactions(tanks: np.ndarray, now: np.ndarray) -> np.ndarray:
        speed = RATE_AT_10_DEGREES ** ((20 - now[TEMPERATURE]) / 10)
        speed[NITRIFICATION] *= now[NITRIFIERS]
        # The solver may try a concentration a hair below zero.
        positive = np.maximum(tanks, 1e-12)
        made = np.zeros(SHAPE)
        for tank in range(SHAPE[0]):
            rates = rates_at_20_degrees(positive[tank])
            for process in range(PROCESSES):
                rate = speed[process] * rates[process]
                for c in range(SHAPE[1]):
                    made[tank, c] += rate * stoichiometry[process, c]
        return made

    return reactions


@cache
def compile_derivative(
    reactions: Callable[..., np.ndarray],
) -> Callable[..., np.ndarray]:
    """Return the right-hand side of the plant's differential equations."""

    @numba.njit
    def derivative(state: np.ndarray, day: float, hourly: np.ndarray) -> np.ndarray:
        tanks, now = state.reshape(SHAPE), interpolate(hourly, day)
        change = _transport(tanks, now) + reactions(tanks, now)
        for tank in range(SHAPE[0]):
            change[tank, OXYGEN] += _aeration(tank, tanks[tank, OXYGEN], now)
        return change.ravel()

    return derivative
