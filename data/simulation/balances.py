"""Daily nitrogen, phosphorus and solids accounts of the noise-free run.

Every stream is integrated on its own from the samples, and what the tanks hold is
read from their state. No term is found by difference, so the sums can fail to close.
"""

import numpy as np
import pandas as pd
import tanks
from asm2d import PARTICULATE, Model
from numpy.lib.stride_tricks import sliding_window_view
from operation import SAMPLES_PER_DAY, Run
from scipy.integrate import simpson
from timeline import FIRST_RECORD, HOURS, RECORDS


def _daily_kilograms(grams_per_day: np.ndarray) -> np.ndarray:
    days = sliding_window_view(grams_per_day, SAMPLES_PER_DAY + 1)[::SAMPLES_PER_DAY]
    return simpson(days, dx=1 / SAMPLES_PER_DAY) / 1000


def daily_balances(model: Model, run: Run) -> pd.DataFrame:
    """Return the kilograms that came, left and stayed on each whole recorded day."""
    flow, wasting = run.conditions[:, [tanks.FLOW, tanks.WASTING]].T
    feed = run.conditions[:, tanks.FEED :]
    last_tank = run.concentrations[:, tanks.MEMBRANE]
    held = tanks.VOLUMES @ run.concentrations[::SAMPLES_PER_DAY] / 1000

    accounts = {}
    for symbol, content in (("n", model.nitrogen), ("p", model.phosphorus)):
        streams = {
            "influent": flow * (feed @ content),
            "effluent": (flow - wasting) * (last_tank @ (content * ~PARTICULATE)),
            "wasted": wasting * (last_tank @ content),
        }
        if symbol == "n":
            streams["gas"] = run.nitrogen_gas
        for name, stream in streams.items():
            accounts[f"{symbol}_{name}"] = _daily_kilograms(stream)
        accounts[f"{symbol}_held_start"] = held[:-1] @ content
        accounts[f"{symbol}_held_end"] = held[1:] @ content
    accounts["solids_wasted"] = _daily_kilograms(wasting * (last_tank @ model.solids))
    accounts["solids_held_start"] = held[:-1] @ model.solids
    table = pd.DataFrame(accounts, index=HOURS[:-1:24].rename("day"))
    return table.loc[FIRST_RECORD:].head(RECORDS // 24).round(2)
