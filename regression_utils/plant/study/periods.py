"""The periods over which a permit averages, and the samples that fall in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regression_utils.validation.history import Clock

#: Weeks run from Sunday to Saturday, as in most permits.
CALENDAR = {"month": "M", "week": "W-SAT"}
_INSTANT = 1e-3


@dataclass(frozen=True)
class Periods:
    """For each row, its period: the ticks after ``starts``, up to and with ``ends``."""

    starts: np.ndarray
    ends: np.ndarray
    is_calendar: bool

    @classmethod
    def trailing(cls, clock: Clock, length: float) -> "Periods":
        """Return the periods of one length that end at each row."""
        return cls(clock.ticks - length, clock.ticks, False)

    @classmethod
    def calendar(cls, times: pd.DatetimeIndex, clock: Clock, name: str) -> "Periods":
        """Return the month or the week of each row."""
        local = times.tz_localize(None)
        periods = local.to_period(CALENDAR[name])
        starts, ends = (
            clock.ticks
            + (edge.start_time - local).total_seconds().to_numpy()
            - _INSTANT
            for edge in (periods, periods + 1)
        )
        return cls(starts, ends, True)

    def stages(self, ticks: np.ndarray, rows: np.ndarray) -> pd.Categorical:
        """Tell in which third of its period each row lies."""
        gone = (ticks[rows] - self.starts[rows]) / (self.ends - self.starts)[rows]
        thirds = np.minimum(3 * gone, 2).astype(int)
        return pd.Categorical.from_codes(thirds, ["start", "middle", "end"])


def samples_due(
    times: np.ndarray, taken: np.ndarray, after: np.ndarray, until: np.ndarray
) -> np.ndarray:
    """Count the samples expected after one time and up to another.

    They go on from the ``taken``-th of ``times``, at the pace of those before it.
    """
    steps = pd.Series(np.diff(times, prepend=np.nan))
    usual = steps.where(steps > 0).rolling(30, 1).median()
    # A weekend belongs to the pace; a shutdown does not.
    pace = steps.where(steps <= 3.5 * usual).rolling(30, 1).mean().ffill()
    newest = np.maximum(taken - 1, 0)
    step = pace.where(pace > 0).fillna(np.inf).to_numpy()[newest]
    first, last = (np.floor((t - times[newest]) / step + 1e-10) for t in (after, until))
    return np.maximum(last - first, 0).astype(int)
