"""What a model may see of the inputs and the clock, by name."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.extremes import Range
from regression_utils.validation.history import DAY, HOUR, WEEK, Clock

YEAR = 365.25 * DAY
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]

#: "change" and "surprise" compare an input with its value at the last result, and
#: with its smoothed value at recent ones. "above" is its excess over its median.
#: With no input, the first two are those of the weekend.
InputKind = Literal[
    "now", "lag", "mean", "change", "surprise", "log", "log surprise", "above"
]
ClockKind = Literal["sin", "cos", "weekend", "weekday"]


@dataclass(frozen=True)
class Term:
    """A column made from one input, or from the clock.

    ``span`` is a lag, the length of a mean or the period of a wave, in seconds or,
    without dates, in rows. For a weekday it is the day's number, from Monday as 0.
    """

    kind: InputKind | ClockKind
    span: float = 0
    input: str = ""
    dated: bool = True

    @property
    def name(self) -> str:
        """The term in words; a plain input keeps its own name."""
        length = duration(self.span, self.dated)
        return {
            "now": self.input,
            "lag": f"{self.input}, {length} earlier",
            "mean": f"{self.input}, mean of {length}",
            "sin": f"sin {length}",
            "cos": f"cos {length}",
            "weekday": _DAYS[int(self.span) % 7],
        }.get(self.kind, self.kind)


def duration(ticks: float, dated: bool) -> str:
    """Write a length of time in its most natural unit.

    >>> duration(12 * HOUR, True), duration(WEEK, True), duration(1, False)
    ('12 h', '7 d', '1 row')
    """
    if not dated:
        return f"{ticks:g} row{'s' * (ticks != 1)}"
    if ticks >= 2 * DAY:
        return f"{ticks / DAY:.5g} d"
    return f"{ticks / HOUR:.3g} h" if ticks >= HOUR else f"{ticks / 60:.3g} min"


def clock_terms(clock: Clock) -> list[Term]:
    """Return the waves of the day, the week and the year, and the days of the week."""
    if not clock.dated:
        return []
    periods = (DAY, DAY / 2, DAY / 3, WEEK, YEAR)
    waves = [Term(wave, span) for span in periods for wave in ("sin", "cos")]
    return [*waves, Term("weekend"), *(Term("weekday", day) for day in range(7))]


def _clock_value(term: Term, seconds: np.ndarray) -> np.ndarray:
    if term.kind in ("sin", "cos"):
        angle = 2 * np.pi * (seconds % term.span) / term.span
        return getattr(np, term.kind)(angle).round(9)
    weekday = (seconds.astype(np.int64) // DAY + 3) % 7  # 1970 began on a Thursday.
    return (weekday == term.span if term.kind == "weekday" else weekday >= 5) * 1.0


class Input:
    """One input column, as it stood at each row.

    Attributes
    ----------
    values : ndarray
        The newest reading that was not wild, however old.
    blank : ndarray of bool
        Whether the row lacks the input: its reading is wild, or overdue. A weekly
        analysis is not overdue until a week has passed.
    far : ndarray of bool
        Whether its reading is far outside the earlier ones.
    """

    def __init__(self, column: pd.Series, clock: Clock) -> None:
        raw = column.to_numpy(float)
        rows = np.flatnonzero(np.isfinite(raw))
        readings, usual = raw[rows], Range.before_each(raw[rows])
        # Each array has a first entry for the rows before any reading.
        newest = np.isfinite(raw).cumsum()
        wild = usual.wild_side(readings) != 0
        self.given = np.isfinite(raw)
        self.far = np.r_[False, usual.is_far(readings)][newest]
        ticks = clock.ticks[rows]
        gaps = pd.Series(np.diff(ticks, prepend=np.nan)).rolling(15, 1).median()
        due = np.r_[-np.inf, ticks + gaps.fillna(0).to_numpy()][newest]
        self.blank = (~self.given & (clock.ticks >= due)) | np.r_[False, wild][newest]
        self.far &= ~self.blank | self.given
        kept = pd.Series(np.where(wild, np.nan, readings)).ffill().to_numpy()
        self.values = np.r_[np.nan, kept][newest]
        median, knee = usual.median, (usual.high - usual.low) / 20
        self._median = np.r_[np.nan, median].astype(np.float32)[newest]
        knee = np.where(median > 4 * knee, 0, knee)
        self._knee = np.r_[np.nan, knee].astype(np.float32)[newest]
        self._first = int(np.isfinite(self.values).argmax())
        # Sums about the first value stay exactly zero while an input is constant.
        self._origin = self.values[self._first]
        self._sums = np.r_[0, np.nan_to_num(self.values - self._origin).cumsum()]

    def mean(self, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the means from each of ``starts`` to each of ``rows``, inclusive."""
        counts = rows + 1 - np.maximum(starts, self._first)
        sums = self._sums[rows + 1] - self._sums[starts]
        return self._origin + sums / np.where(counts > 0, counts, np.nan)

    def above(self, rows: np.ndarray) -> np.ndarray:
        """Return the excess over the median so far, which lets a slope bend."""
        return np.maximum(self.values[rows] - self._median[rows], 0)

    def log(self, rows: np.ndarray) -> np.ndarray:
        """Return something like a logarithm, which also takes zero and less."""
        knee = np.maximum(
            self._knee[rows], abs(self._origin) / 20 + 1e-300, dtype=float
        )
        return np.log(np.maximum(self.values[rows], 0) + knee)


class Inputs:
    """A table's inputs, and the terms that can be made from them."""

    def __init__(self, table: pd.DataFrame, clock: Clock) -> None:
        self.clock, self._table = clock, table
        #: Lags count hours, or rows where those are further apart.
        self.unit = max(clock.first_step, HOUR) if clock.dated else 1.0
        self.is_hourly = clock.dated and self.unit < DAY / 2
        self._surprises: dict[tuple[Term, int], np.ndarray] = {}
        self._read: dict[str, Input] = {}

    def __getitem__(self, name: str) -> Input:
        if name not in self._read:
            self._read[name] = Input(self._table[name], self.clock)
        return self._read[name]

    def forms(self) -> list[tuple[InputKind, float]]:
        """Return the forms that an input may take, the likeliest to matter first."""
        short, middle, long = (4, 12, 48) if self.is_hourly else (3, 7, 28)
        forms: list[tuple[InputKind, float]] = [
            *(("now", 0), ("surprise", 0), ("mean", short), ("change", 0), ("lag", 1)),
            *(("mean", middle), ("lag", 2), ("log", 0), ("log surprise", 0)),
            *(("lag", 3), ("above", 0), ("mean", long)),
        ]
        lags = [4, 6, 5, 7, 8, 12, 10, 9, 11, 14, 13]
        if self.is_hourly:
            forms += [("mean", 8), ("mean", 24)]
            lags += [24, 18, 16, 20, 22, 15, 17, 19, 21, 23]
        forms += [("lag", lag) for lag in lags]
        return [(kind, count * self.unit) for kind, count in forms]

    def row_before(self, rows: np.ndarray, ticks: float) -> np.ndarray:
        """Return the last row that is ``ticks`` older, give or take half a step."""
        if not ticks:
            return rows
        moments = self.clock.ticks[rows] - ticks + self.clock.first_step / 2
        return np.clip(self.clock.ticks.searchsorted(moments, "left") - 1, 0, rows)

    def values(self, terms: list[Term], rows: np.ndarray) -> np.ndarray:
        """Return the terms that need no result, as columns; NaN where one is blank."""
        columns = np.empty((len(terms), len(rows)))
        spans = {term.span for term in terms if term.input}
        before = {span: self.row_before(rows, span) for span in spans}
        for column, term in zip(columns, terms, strict=True):
            earlier = before.get(term.span, rows) if term.input else rows
            if term.kind == "mean":
                column[:] = self[term.input].mean(np.minimum(earlier + 1, rows), rows)
            else:
                column[:] = self.held(term, earlier)
            if term.input:
                column[self[term.input].blank[rows]] = np.nan
        return columns.T

    def held(self, term: Term, rows: np.ndarray) -> np.ndarray:
        """Return what a term is made of at some rows, however old its reading."""
        if not term.input:
            return _clock_value(term, self.clock.ticks[rows] + self.clock.origin)
        source = self[term.input]
        if term.kind in ("log", "log surprise"):
            return source.log(rows)
        return source.above(rows) if term.kind == "above" else source.values[rows]

    def surprises(self, term: Term, rows: np.ndarray, key: int) -> np.ndarray:
        """Return the same less its smoothed value along the rows, named by ``key``."""
        if (term, key) not in self._surprises:
            values = pd.Series(self.held(term, rows))
            values -= values.ewm(alpha=0.5, adjust=False).mean()
            self._surprises[term, key] = values.to_numpy(np.float32)
        return self._surprises[term, key]
