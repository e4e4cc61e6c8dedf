"""A column to predict, and the effluent behind it if it is a removal."""

import copy
from functools import cached_property

import numpy as np
import pandas as pd

from regression_utils.validation.history import Clock, History, usual_step


class Target:
    """A column to predict, with what is known of its past at each row.

    A removal ``re_x`` with an influent column ``x_in`` is split in two: the
    influent, which is known, and the effluent, which is not. For any other target
    ``quantity`` is the target itself and the two conversions change nothing.

    Parameters
    ----------
    table : DataFrame
        Rows in time order.
    name : str
        The column to predict.
    delay : float
        How long a result takes to arrive, in the ticks of the table's `Clock`.
    """

    def __init__(self, table: pd.DataFrame, name: str, delay: float = 0.0) -> None:
        self.name, self.delay = name, delay
        self.clock = Clock.of(table.index)
        self.observed = table[name].to_numpy(dtype=float)
        self.measured = np.flatnonzero(np.isfinite(self.observed))
        self.quantity_name, self.quantity = name, self.observed
        self.influent: np.ndarray | None = None
        substance = str(name).removeprefix("re_")
        if substance != str(name) and f"{substance}_in" in table:
            self._split(table, substance)
        self.history = History(self.quantity, self.clock, delay)

    def _split(self, table: pd.DataFrame, substance: str) -> None:
        influent = table[f"{substance}_in"]
        influent = influent.where(influent > 0).ffill()
        # Filling backward is harmless only in the first rows, which no fold tests.
        if influent.iloc[self.measured[len(self.measured) // 12 :]].isna().any():
            return
        self.influent = influent.bfill().to_numpy(dtype=float)
        self.quantity_name = f"{substance}_out"
        implied = self.influent * (1 - self.observed / 100)
        given = np.asarray(table.get(self.quantity_name, implied), dtype=float)
        # A removal that the file reckons in another way must still convert back.
        differs = np.abs(given - implied) > self.influent / 100
        self.quantity = np.where(np.isnan(given) | differs, implied, given)

    @cached_property
    def unsplit(self) -> "Target":
        """The same target, with a history of its own values and not of an effluent."""
        whole = copy.copy(self)
        whole.influent, whole.quantity_name = None, self.name
        whole.quantity = self.observed
        whole.history = History(self.observed, self.clock, self.delay)
        return whole

    @cached_property
    def passing(self) -> "Target":
        """The same removal with no need of an influent: the percent that is left."""
        left = copy.copy(self)
        left.influent = np.full(len(self.observed), 100.0)
        left.quantity_name, left.quantity = self.name, 100 - self.observed
        left.history = History(left.quantity, self.clock, self.delay)
        return left

    def from_quantity(self, quantity: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Convert effluents to removals, over the rows' own influent."""
        if self.influent is None:
            return quantity
        return 100 * (1 - quantity / self.influent[rows])

    def to_quantity(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Convert removals to effluents."""
        if self.influent is None:
            return values
        return self.influent[rows] * (1 - values / 100)

    def overlap(self, rows: np.ndarray) -> float:
        """Count the rows predicted during one delay, whose errors are much alike."""
        return max(1.0, self.delay / usual_step(self.clock.ticks[rows]))

    def known_before(self, train: np.ndarray, row: int) -> np.ndarray:
        """Keep the measured rows of ``train`` whose result had arrived by ``row``."""
        train = train[np.isfinite(self.observed[train])]
        return train[: self.clock.known(train, np.array([row]), self.delay)[0]]
