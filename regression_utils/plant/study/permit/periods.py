"""The periods over which a permit averages, and the samples that fall in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regression_utils.validation.history import WEEK, Clock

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
    clock: Clock,
    times: np.ndarray,
    taken: np.ndarray,
    after: np.ndarray,
    until: np.ndarray,
) -> np.ndarray:
    """Count the samples expected after one time and up to another.

    It is the median count in the same stretch of five earlier weeks, before the
    ``taken``-th of ``times``, so a laboratory that rests at weekends is not waited for.
    """
    newest = times[np.maximum(taken - 1, 0)]
    steps = pd.Series(np.diff(times, prepend=np.nan))
    usual = steps.where(steps > 0).rolling(30, 1).median().fillna(clock.first_step)
    step = usual.to_numpy()[np.maximum(taken - 1, 0)]
    weeks = np.maximum(np.round(step / WEEK), 1) * WEEK
    has_weeks = clock.dated & (newest - times[0] >= until - after + 4 * weeks)
    cycle = np.where(has_weeks, weeks, step)
    first = np.ceil((until - newest - clock.first_step / 2) / cycle).clip(1)
    counts = [
        times.searchsorted(until - shift, "right")
        - times.searchsorted(after - shift, "right")
        for shift in ((first + back) * cycle for back in range(5))
    ]
    return np.sort(counts, axis=0)[2].clip(0)
