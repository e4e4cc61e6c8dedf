"""A plant's memory and clock, as extra inputs for any regression."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regression_utils.plant.columns import INPUTS

#: The names of the two daily harmonics: waves of 24 and of 12 hours.
CLOCK = ["sin_24h", "cos_24h", "sin_12h", "cos_12h"]


def with_memory(
    plant: pd.DataFrame,
    inputs: Sequence[str] = tuple(INPUTS),
    *,
    hours: int = 12,
    clock: bool = True,
) -> pd.DataFrame:
    """Return inputs beside their running means and the time of day.

    No value depends on a later row, so the columns are safe in forward folds.

    Parameters
    ----------
    plant : DataFrame
        Rows in time order, under a ``DatetimeIndex``.
    inputs : sequence of str
        The columns to keep. By default, the handbook's nine.
    hours : int
        The length of each running mean, which ends with the row itself.
    clock : bool
        Whether to add the sine and cosine of a 24-hour and a 12-hour wave.

    Returns
    -------
    DataFrame
        The inputs, their means under names such as ``do_12h``, and the four waves.

    Examples
    --------
    >>> from regression_utils import load_simulated_plant
    >>> from regression_utils.plant.memory import with_memory
    >>> list(with_memory(load_simulated_plant(), ["do"]))
    ['do', 'do_12h', 'sin_24h', 'cos_24h', 'sin_12h', 'cos_12h']
    """
    if not isinstance(plant.index, pd.DatetimeIndex):
        raise ValueError("Running means need times: index the table by its dates.")
    now = plant[list(inputs)]
    means = now.rolling(pd.Timedelta(hours=hours)).mean().add_suffix(f"_{hours}h")
    table = pd.concat([now, means], axis=1)
    if clock:
        angle = 2 * np.pi * (plant.index.hour + plant.index.minute / 60) / 24
        waves = [wave(k * angle) for k in (1, 2) for wave in (np.sin, np.cos)]
        table[CLOCK] = np.column_stack(waves)
    return table
