"""What was already known of a measured series when each row was predicted."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY

#: A record's rhythm is read from this many rows, which are never scored.
FIRST_ROWS = 10

#: How old the newest usable result is: a duration, or rows in a table without times.
Horizon: TypeAlias = str | int | pd.Timedelta | None


def usual_step(ticks: np.ndarray) -> float:
    """Return the median step between distinct times, or 1 if there is none."""
    steps = np.diff(ticks)
    return float(np.median(steps[steps > 0])) if steps.any() else 1.0


@dataclass(frozen=True)
class Clock:
    """The time of each row: seconds if ``dated``, otherwise row numbers.

    ``origin`` is the first row's midnight, in seconds since 1970.
    """

    ticks: np.ndarray
    dated: bool
    origin: float = 0.0

    @classmethod
    def of(cls, index: pd.Index) -> "Clock":
        """Read the clock of a table whose rows are in time order."""
        if not isinstance(index, pd.DatetimeIndex):
            return cls(np.arange(len(index), dtype=float), False)
        if not index.is_monotonic_increasing:
            raise ValueError("The rows are not in time order: sort the table first.")
        midnight = index[0].normalize()
        ticks = (index - midnight).total_seconds().to_numpy()
        return cls(ticks, True, midnight.tz_localize(None).timestamp())

    @cached_property
    def step(self) -> float:
        """The usual time between rows."""
        return usual_step(self.ticks)

    @cached_property
    def first_step(self) -> float:
        """The same among the first rows, which no later row can change."""
        return usual_step(self.ticks[:FIRST_ROWS])

    def span(self, duration: Horizon) -> float:
        """Convert a duration such as ``"2d"``, or a number of rows, to ticks."""
        if duration is None:
            return 0.0
        text = str(duration).strip().lower()
        if not self.dated:
            if not text.isdecimal():
                raise ValueError(
                    f"The table has no times, so {duration!r} cannot be used: "
                    "give a whole number of rows, such as 3."
                )
            return float(text)
        try:
            # pandas reads a bare number as nanoseconds, and wants capital D and W.
            spelled = text.upper() if text.endswith(("d", "w")) else text
            seconds = pd.Timedelta(spelled).total_seconds()
            # It also drops a comma, and would read 1,5d as 15 days.
            usable = seconds >= 1 and not text.endswith("m") and "," not in text
        except (ValueError, OverflowError):
            usable = False
        if not usable:
            raise ValueError(
                f"{duration!r} is not a length of time: "
                "write it with a unit, as in 30min, 12h, 1.5d or 1w."
            )
        return seconds

    def known(self, among: np.ndarray, rows: np.ndarray, delay: float) -> np.ndarray:
        """Count, for each of ``rows``, the rows of ``among`` at least ``delay`` older.

        A row that shares its time with another never counts as earlier than it.
        """
        side = "right" if delay > 0 else "left"
        return self.ticks[among].searchsorted(self.ticks[rows] - delay, side)


class History:
    """The earlier results of one series, as seen from any row.

    Parameters
    ----------
    values : ndarray
        One value a row, NaN where there is no result.
    clock : Clock
        The times of the rows.
    delay : float
        How long a result takes to arrive, in the clock's ticks. With 0, every
        result before the row's own time is known.

    Notes
    -----
    Each method returns NaN for a row from which no result is known yet.
    """

    def __init__(self, values: np.ndarray, clock: Clock, delay: float = 0.0) -> None:
        self.clock, self.delay = clock, delay
        self.measured = np.flatnonzero(np.isfinite(values))
        # A leading NaN lets "the number of results known" index the newest of them.
        self._results = np.r_[np.nan, values[self.measured]]
        self._times = np.r_[np.nan, clock.ticks[self.measured]]
        self._count = self._counted(delay)
        self._summaries: dict[tuple[str, float], np.ndarray] = {}
        #: The usual time between the first results.
        self.step = step = usual_step(self._times[1 : FIRST_ROWS + 1])
        #: The daily and weekly cycles that the results are frequent enough to show.
        self.cycles = [c for c in (DAY, WEEK) if clock.dated and step <= c / 2]

    def delayed(self, delay: float, like: "History | None" = None) -> "History":
        """Return the same results with another delay, which ``like`` has already."""
        if delay == self.delay:
            return self
        other = copy.copy(self)
        other.delay = delay
        other._count = like._count if like else self._counted(delay)
        return other

    def of_values(self, values: np.ndarray) -> "History":
        """Return the history of other values in the same rows."""
        other = copy.copy(self)
        other._results, other._summaries = np.r_[np.nan, values[self.measured]], {}
        return other

    def forget(self) -> None:
        """Free the running means and medians, which are made again when needed."""
        self._summaries.clear()

    def result(self, counts: np.ndarray) -> np.ndarray:
        """Return results by their number, from 1."""
        return self._results[counts]

    def mean(self, rows: np.ndarray) -> np.ndarray:
        """Return the mean of all the known results."""
        return self._summary(("mean", 0), lambda each: each.expanding().mean(), rows)

    def count(self, rows: np.ndarray) -> np.ndarray:
        """Return the number of results known."""
        return self._count[rows]

    def last(self, rows: np.ndarray, back: int = 0) -> np.ndarray:
        """Return the newest known result, or the one ``back`` results before it."""
        count = self._count[rows]
        return self._results[np.maximum(count - back, np.minimum(count, 1))]

    def age(self, rows: np.ndarray) -> np.ndarray:
        """Return the age of the newest known result, in ticks."""
        return self.clock.ticks[rows] - self._times[self._count[rows]]

    def smoothed(self, rows: np.ndarray, weight: float = 0.5) -> np.ndarray:
        """Return the exponentially weighted mean, with ``weight`` on the newest."""
        return self._summary(
            ("smoothed", weight),
            lambda each: each.ewm(alpha=weight, adjust=False).mean(),
            rows,
        )

    def median(self, rows: np.ndarray, results: int) -> np.ndarray:
        """Return the median of so many of the newest known results."""
        return self._summary(
            ("median", results), lambda each: each.rolling(results, 1).median(), rows
        )

    def same_time(self, rows: np.ndarray, cycle: float = DAY) -> np.ndarray:
        """Return the newest known result from the same time of day, or of week."""
        return self.result(self._as_of(self._cycle_start(rows, cycle), rows))

    def features(self, rows: np.ndarray) -> np.ndarray:
        """Summarize the history in columns, the most generally useful first."""
        columns = [self.last(rows), self.smoothed(rows), self.smoothed(rows, 0.1)]
        columns += [self.last(rows, 1), self.last(rows, 2), self.smoothed(rows, 0.02)]
        for cycle in self.cycles:
            for earlier in map(self.result, self.cycles_ago(rows, cycle)):
                columns += [earlier.mean(axis=0), earlier[0]]
        return np.column_stack(columns)

    def cycles_ago(self, rows: np.ndarray, cycle: float) -> list[np.ndarray]:
        """Number the results at one point of the last five cycles, as 5 × rows.

        The first array is for the row's own time, the second for its newest result's.
        """
        start = self._cycle_start(rows, cycle)
        return [
            np.array([self._as_of(moment - k * cycle, rows) for k in range(5)])
            for moment in (start, start - np.nan_to_num(self.age(rows)))
        ]

    def _counted(self, delay: float) -> np.ndarray:
        rows = np.arange(len(self.clock.ticks))
        return self.clock.known(self.measured, rows, delay).astype(np.int32)

    def _summary(
        self,
        key: tuple[str, float],
        make: Callable[[pd.Series], pd.Series],
        rows: np.ndarray,
    ) -> np.ndarray:
        if key not in self._summaries:
            self._summaries[key] = make(pd.Series(self._results)).to_numpy()
        return self._summaries[key][self._count[rows]]

    def _cycle_start(self, rows: np.ndarray, cycle: float) -> np.ndarray:
        cycles = np.ceil(np.nan_to_num(self.age(rows), nan=cycle) / cycle)
        return self.clock.ticks[rows] - cycles * cycle

    def _as_of(self, moments: np.ndarray, rows: np.ndarray) -> np.ndarray:
        count = self._times[1:].searchsorted(moments, "right")
        count = np.where(count > 0, count, self._count[rows])
        return np.minimum(count, self._count[rows])
