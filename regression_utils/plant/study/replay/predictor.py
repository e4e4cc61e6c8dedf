"""Predict any row of a series by the replay of that row's own situation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.blend import (
    CLOSE,
    FIRST_FIT,
    QUICK,
    Blend,
    Replay,
)
from regression_utils.plant.study.replay.features import Situation
from regression_utils.plant.study.replay.intervals import Intervals
from regression_utils.plant.study.replay.scales import Series
from regression_utils.plant.study.replay.terms import Inputs
from regression_utils.validation.history import History
from regression_utils.validation.target import Target

#: Ages and leads are rounded up to these multiples of the inputs' unit of time.
_LADDER = np.r_[
    1 / 12, 1 / 4, 1 / 2, 1:8, 10, 14, 18, 24, 28, 36, 48, 72, 96 * 2.0 ** np.arange(9)
]
#: An age is replayed only where the record holds it this many times.
_FEWEST_AGES = 5


class Predictor:
    """A target's quantity, predicted from some inputs.

    Parameters
    ----------
    target : Target
    inputs : Inputs
    names : list of str
        The inputs to use.
    origin : float
        The time from which later rows are forecast, if any are.
    """

    def __init__(
        self, target: Target, inputs: Inputs, names: list[str], origin: float = np.inf
    ) -> None:
        self.target, self.inputs, self.origin = target, inputs, origin
        self.usual = Situation(tuple(names), target.delay)
        ladder = _LADDER * inputs.unit
        self._ladder = ladder[ladder > target.clock.first_step / 2]
        self._replays: dict[Situation, Replay] = {}
        self._intervals: dict[Situation, Intervals] = {}

    @cached_property
    def series(self) -> Series:
        """The results that are learned from."""
        return Series(self.target)

    def replay(self, situation: Situation, keep: bool = True) -> Replay:
        """Return the replay of a situation. One that is kept is made only once."""
        pace = CLOSE if situation == self.usual else QUICK
        found = self._replays.get(situation)
        found = found or Replay(self.series, self.inputs, situation, pace)
        return self._replays.setdefault(situation, found) if keep else found

    def aged(self, age: float) -> Situation:
        """Return the situation in which the last result is at least so old."""
        # Samples are not taken on the minute.
        return replace(self.usual, delay=age - self.target.clock.first_step / 2)

    def situations(self, rows: np.ndarray) -> Iterator[tuple[Situation, np.ndarray]]:
        """Group rows by what is known when they are predicted."""
        ages, ticks = self._ages(rows)[0], self.target.clock.ticks[rows]
        leads = np.where(ticks > self.origin, self._rung(ticks - self.origin), 0)
        leads = np.where(ages > 0, np.minimum(leads, ages), leads)
        unknown = self.blank(rows) & (leads > 0)[:, None]
        leads[~unknown.any(axis=1)] = 0
        keys = pd.DataFrame(np.column_stack([ages, leads, np.packbits(unknown, 1)]))
        for at in keys.groupby(list(keys)).indices.values():
            age, lead = ages[at[0]], leads[at[0]]
            names = frozenset(compress(self.usual.inputs, unknown[at[0]]))
            situation = self.aged(age) if age else self.usual
            yield replace(situation, unknown=names, lead=lead), rows[at]

    def blank(self, rows: np.ndarray, situation: Situation | None = None) -> np.ndarray:
        """Return rows × inputs: which inputs each row lacks."""
        return self._marks("blank", rows, situation or self.usual)

    def far(self, rows: np.ndarray, situation: Situation | None = None) -> np.ndarray:
        """Return rows × inputs: which inputs are far outside their past range."""
        return self._marks("far", rows, situation or self.usual)

    def estimate(
        self, rows: np.ndarray, thresholds: Mapping[str, np.ndarray]
    ) -> pd.DataFrame:
        """Return the rows' predictions, intervals and chances above the thresholds."""
        parts = [
            self.estimate_in(situation, own, thresholds, self._ages(own)[1])
            for situation, own in self.situations(rows)
        ]
        if not parts:
            columns = ["predicted", "lower", "upper", "without_inputs", *thresholds]
            return pd.DataFrame(index=rows, columns=columns, dtype=float)
        return pd.concat(parts).sort_index()

    def estimate_in(
        self,
        situation: Situation,
        rows: np.ndarray,
        thresholds: Mapping[str, np.ndarray],
        stretch: np.ndarray,
    ) -> pd.DataFrame:
        """Do the same as if all the rows were in one situation."""
        replay = self.replay(situation)
        if situation not in self._intervals:
            lacking = self.blank(replay.rows, situation)
            self._intervals[situation] = Intervals(replay, lacking)
        intervals, blend = self._intervals[situation], replay.predict(rows)
        blank = self.blank(rows, situation)
        found = intervals.estimate(rows, blend, blank, thresholds, stretch)
        # An extreme reading may be true or false, so its interval spans both.
        far = self.far(rows, situation) & ~blank
        if len(at := np.flatnonzero(far.any(axis=1))):
            doubted = blend.predicted[at] - (blend.effects[at] * far[at]).sum(axis=1)
            other = Blend(doubted, blend.without_inputs[at], blend.effects[at])
            other_way = intervals.estimate(
                rows[at], other, (blank | far)[at], thresholds, stretch[at]
            )
            both = pd.concat([found.iloc[at], other_way]).groupby(level=0)
            found.loc[rows[at], "lower"] = both.lower.min()
            found.loc[rows[at], "upper"] = both.upper.max()
            for name in thresholds:
                found.loc[rows[at], name] = both[name].mean()
        return found.assign(without_inputs=blend.without_inputs)

    def _ages(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the age to replay for each row, 0 if the usual, and a stretch.

        An age too great for the record to try widens the interval as for a random walk.
        """
        past, ticks = self.target.history, self.target.clock.ticks
        age, step = past.age(rows), _recent_step(past)[past.count(rows)]
        usual = np.ceil(self.target.delay / step).clip(1) * step
        is_old = (age > usual + step / 2) & np.isnan(self.series.values[rows])
        tried = ticks[rows] - age - ticks[self.series.rows[0]]
        longest = np.r_[0, self._ladder][
            self._ladder.searchsorted(tried / _FEWEST_AGES, "right")
        ]
        longest[past.count(rows) < 4 * FIRST_FIT] = 0
        ages = np.minimum(self._rung(age), longest)
        ages[~is_old | (ages <= usual)] = 0
        stretch = np.where(is_old, age / np.maximum(ages, usual), 1)
        return ages, np.sqrt(stretch.clip(1))

    def _rung(self, ticks: np.ndarray) -> np.ndarray:
        slack = self.target.clock.first_step / 2
        return self._ladder[self._ladder[:-1].searchsorted(ticks - slack)]

    def _marks(self, kind: str, rows: np.ndarray, situation: Situation) -> np.ndarray:
        earlier = self.inputs.row_before(rows, situation.lead)
        marks = np.empty((len(rows), len(situation.inputs)), bool)
        for column, name in zip(marks.T, situation.inputs, strict=True):
            at = earlier if name in situation.unknown else rows
            column[:] = getattr(self.inputs[name], kind)[at]
        return marks


def _recent_step(past: History) -> np.ndarray:
    """Return the usual time between recent results, by the number known."""
    steps = pd.Series(np.diff(past.clock.ticks[past.measured]))
    recent = steps.where(steps > 0).rolling(15, 1).median().fillna(past.step)
    return np.r_[past.step, past.step, recent]
