"""Values far outside those before them: mistyped, a logger's code, or a real upset."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.schedule import growing
from regression_utils.validation.history import FIRST_ROWS

_MOST_SORTED = 4000
_MOST_SKEW = 10


@dataclass(frozen=True)
class Range:
    """Where values usually lie: all but the outermost half percent, or one, a side."""

    low: np.ndarray
    median: np.ndarray
    high: np.ndarray
    #: How many values it rests on; the dry days of a rain gauge count as one.
    count: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """Return the range of all the values."""
        return cls(*map(np.asarray, _summary(values)))

    @classmethod
    def before_each(cls, values: np.ndarray) -> Self:
        """Return the range of the values before each; the first ten share one."""
        counts = growing(min(FIRST_ROWS, len(values)), len(values), 1.05)
        summaries = np.array([_summary(values[:count]) for count in counts])
        newest = counts.searchsorted(np.arange(len(values)), "right") - 1
        return cls(*summaries[np.maximum(newest, 0)].T)

    @property
    def _width(self) -> np.ndarray:
        # A few values say little of the next; equal ones, as of a dry spell, nothing.
        width = (self.high - self.low) * (1 + 30 / self.count)
        return np.where(width > 0, width, np.inf)

    def is_far(self, values: np.ndarray) -> np.ndarray:
        """Tell which values are over half the range's width beyond it, or wild."""
        beyond = np.maximum(self.low - values, values - self.high)
        return (beyond > self._width / 2) | (self.wild_side(values) != 0)

    def wild_side(self, values: np.ndarray) -> np.ndarray:
        """Return 1 or −1 for values a whole width above or below the range, else 0.

        A long tail, as of rain, lengthens the width on its side. A positive quantity
        is also wild at a small fraction of its lowest values.
        """
        below, above = self.median - self.low, self.high - self.median
        with np.errstate(divide="ignore", invalid="ignore"):
            skew = np.nan_to_num(above / below, nan=1.0)
            floor = self.low - self._width * np.clip(1 / skew, 1, _MOST_SKEW)
            fraction = self.low * np.minimum(self.low / self.high, 0.5) ** 2
        # A zero is a pump that is off, and no slip of the decimal point.
        is_positive = (self.low > 0) & np.isfinite(floor) & (values != 0)
        floor = np.where(is_positive, np.maximum(floor, fraction), floor)
        ceiling = self.high + self._width * np.clip(skew, 1, _MOST_SKEW)
        return (values > ceiling).astype(np.int8) - (values < floor)


def tame(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bring each lone wild value back to the usual range, and say which they were.

    The range takes in the value just before, so an upset is followed from its second
    result on. NaN stays NaN.
    """
    rows = np.flatnonzero(np.isfinite(values))
    known = values[rows]
    usual = Range.before_each(known)
    before = np.r_[usual.median[0], known[:-1]]
    usual = replace(
        usual, low=np.minimum(usual.low, before), high=np.maximum(usual.high, before)
    )
    lone = usual.wild_side(known) != 0
    tamed, is_lone = values.copy(), np.zeros(len(values), bool)
    tamed[rows[lone]] = np.clip(known, usual.low, usual.high)[lone]
    is_lone[rows[lone]] = True
    return tamed, is_lone


def wild_values(table: pd.DataFrame) -> pd.DataFrame:
    """Return the ``column``, ``row``, ``time`` and ``value`` of each wild value.

    They are judged against the whole record, so a lasting change is not among them.
    """
    found = []
    for name, column in table.items():
        values = column.to_numpy()
        rows = np.flatnonzero(Range.of(values[np.isfinite(values)]).wild_side(values))
        found += [(name, row, table.index[row], values[row]) for row in rows.tolist()]
    return pd.DataFrame(found, columns=["column", "row", "time", "value"])


def _summary(values: np.ndarray) -> tuple[float, float, float, float]:
    ordered = np.sort(values[:: 1 + len(values) // _MOST_SORTED])
    outer = min(1 + len(ordered) // 200, (len(ordered) - 1) // 2)
    median = ordered[len(ordered) // 2]
    return ordered[outer], median, ordered[-1 - outer], 1 + np.sum(ordered != median)
