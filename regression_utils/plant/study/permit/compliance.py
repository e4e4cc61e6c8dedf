"""Where a permit stands: past breaches, the chance of the next, and its calibration."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regression_utils.plant.study.permit.limits import Limit, Values, past_breaches
from regression_utils.plant.study.permit.periods import Periods, samples_due
from regression_utils.plant.study.permit.prospects import prospects
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.validation.history import Horizon

_BANDS = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1]


@dataclass(frozen=True)
class Standing:
    """The period that the next sample falls in. Values are in the limit's unit."""

    #: Its first and last moment: times, or row numbers.
    start: Any
    end: Any
    #: The results in hand, and their mean.
    known: int
    mean: float
    #: The samples still to come, and the mean at which they would reach the limit.
    remaining: int
    required: float
    probability: float


class Permit:
    """One limit, judged on each result or on the means of periods.

    Attributes
    ----------
    column, target : str
        What is limited, and the target whose predictions serve for it.
    limit, stated_limit : float
        In the table's unit, and in ``unit``.
    is_minimum : bool
    average : str, int or None
        The averaging period, as it was given.
    """

    def __init__(
        self,
        key: str,
        limit: Limit,
        found: TargetStudy,
        periods: Periods | None,
        average: Horizon,
    ) -> None:
        self.column, self.target, self.average = limit.column, found.name, average
        self.limit, self.stated_limit = limit.limit, limit.stated_limit
        self.is_minimum, self.unit = limit.is_minimum, limit.unit
        self._key, self._limit, self._found, self._periods = key, limit, found, periods
        self._record, self._clock = found.record, found.record.clock
        self._values = self._record.table[self.column].to_numpy()
        self._sampled = np.flatnonzero(np.isfinite(self._values))

    def in_unit(self, values: Values) -> Values:
        """Convert values from the table's unit to the limit's."""
        return self._limit.in_unit(values)

    @cached_property
    def history(self) -> pd.DataFrame:
        """Each result, trailing mean or calendar period of the whole file.

        The columns are ``value``, ``broken`` and ``undecided``; the index is the row
        of the last result. A period counts once no more of its samples are due.
        """
        judged, periods = self._outcomes, self._periods
        if periods and periods.is_calendar:
            starts = pd.Index(periods.starts[judged.index].round())
            return judged[~starts.duplicated("last")]
        return judged

    @property
    def breaches(self) -> int:
        """How many of `history` certainly broke the limit."""
        return int(self.history.broken.sum())

    @property
    def undecided(self) -> int:
        """How many could have broken it or not, for their censored results."""
        return int(self.history.undecided.sum())

    @property
    def judged(self) -> int:
        """How many results or periods there are."""
        return len(self.history)

    def chances(self, rows: np.ndarray) -> pd.Series:
        """Return the chance of a breach, as it could be told at each of some rows."""
        if self._periods is None:
            return self._found.estimates.chances(self._key, rows)
        return prospects(
            self._limit, self._found.estimates, self._periods, rows
        ).probability

    @cached_property
    def rows(self) -> pd.DataFrame:
        """By row: ``probability``, ``broken`` or NaN, ``base_rate`` and ``stage``."""
        rows, periods = self._found.predicted_rows, self._periods
        outcomes, history = self._outcomes, self.history[~self.history.undecided]
        known = self._clock.known(history.index.to_numpy(), rows, self._record.delay)
        found = pd.DataFrame(
            {
                "probability": self.chances(rows),
                "broken": outcomes.broken[~outcomes.undecided]
                .astype(float)
                .reindex(rows),
                "base_rate": (np.r_[0, history.broken.cumsum()][known] + 0.5)
                / (known + 1),
            }
        )
        if periods and periods.is_calendar:
            found["stage"] = periods.stages(self._clock.ticks, rows)
        return found

    @property
    def tested(self) -> pd.DataFrame:
        """The rows that have both a probability and an outcome."""
        return self.rows.dropna()

    @property
    def brier(self) -> float:
        """The mean squared difference between probability and outcome."""
        return float(((self.tested.probability - self.tested.broken) ** 2).mean())

    @property
    def base_rate_brier(self) -> float:
        """The same score for always quoting the share of earlier breaches."""
        return float(((self.tested.base_rate - self.tested.broken) ** 2).mean())

    @property
    def calibration(self) -> pd.DataFrame:
        """By band of probability: the ``rows``, ``predicted`` and ``observed``."""
        names = [
            f"{a:.0%} to {b:.0%}" for a, b in zip(_BANDS, _BANDS[1:], strict=False)
        ]
        chances = self.tested.probability.round(12)
        bands = pd.cut(chances, _BANDS, labels=names, include_lowest=True)
        return self._compared(bands).drop(columns="brier")

    @property
    def by_stage(self) -> pd.DataFrame:
        """The same, and ``brier``, for each third of a calendar period; else empty."""
        tested = self.tested
        return self._compared(tested.get("stage", pd.Series(index=tested.index)))

    @cached_property
    def standing(self) -> Standing:
        """Where the permit stands after the last result."""
        row, periods = self._record.next_sample(self.column), self._periods
        moment = self._record.moment
        if periods is None:
            now, chance = moment(self._clock.ticks[row]), self.chances(np.array([row]))
            return Standing(now, now, 0, np.nan, 1, self.stated_limit, chance.item())
        if periods.is_calendar:  # Later rows of the period bring more inputs.
            last = self._clock.ticks.searchsorted(periods.ends[row], "right") - 1
            row = max(row, min(int(last), self._record.shown - 1))
        found = prospects(
            self._limit, self._found.estimates, periods, np.array([row])
        ).iloc[0]
        mean, required = self.in_unit(found[["mean", "required"]]).tolist()
        return Standing(
            moment(np.ceil(periods.starts[row])),
            moment(np.floor(periods.ends[row])),
            int(found.known),
            mean,
            int(found.remaining),
            required,
            float(found.probability),
        )

    @cached_property
    def _outcomes(self) -> pd.DataFrame:
        """The judgment on each result, or on its period if that is whole."""
        ticks, periods, sampled = self._clock.ticks, self._periods, self._sampled
        censoring = self._record.censoring(self.column)
        judged = past_breaches(self._limit, self._values, censoring, ticks, periods)
        if periods is None:
            return judged
        times, taken = ticks[sampled], np.full(len(sampled), len(sampled))
        after = times[taken - 1] + self._clock.first_step / 2
        due = samples_due(self._clock, times, taken, after, periods.ends[sampled])
        step = self._found.estimates.target.history.step
        has_begun = periods.is_calendar | (periods.starts[sampled] + step >= times[0])
        return judged[(due == 0) & has_begun]

    def _compared(self, groups: pd.Series) -> pd.DataFrame:
        tested = self.tested
        tested = tested.assign(loss=(tested.probability - tested.broken) ** 2)
        return tested.groupby(groups, observed=True).agg(
            rows=("broken", "size"),
            predicted=("probability", "mean"),
            observed=("broken", "mean"),
            brier=("loss", "mean"),
        )
