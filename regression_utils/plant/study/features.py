"""The columns that the replay's models choose from, in one situation."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from regression_utils.plant.study.series import Series
from regression_utils.plant.study.terms import Inputs, Term, clock_terms
from regression_utils.validation.history import DAY, History

#: With many inputs, each gets fewer forms. Hourly rows have more delays to try.
_DAILY_COLUMNS, _HOURLY_COLUMNS = 160, 260
_SINCE_RESULT = ("change", "surprise", "log surprise")
_WEEKEND = Term("weekend")


@dataclass(frozen=True)
class Situation:
    """What is known when a row is predicted. Times are in the clock's ticks."""

    #: The inputs that may be used.
    inputs: tuple[str, ...]
    #: How long a result takes to arrive.
    delay: float = 0.0
    #: Whether recent results may be used, and not only learned from.
    with_results: bool = True
    #: The inputs that are known only until ``lead`` before the row, as in a forecast.
    unknown: frozenset[str] = frozenset()
    lead: float = 0.0


class Features:
    """Each scale's history, then the clock, then the inputs' terms, as columns.

    Attributes
    ----------
    history : list of ndarray
        For each scale, the positions of its history columns: the smoothed result,
        from which models predict the departure, and then the others' distance from it.
    clock, input_columns : ndarray
        The positions of the other columns. The inputs' start at ``first_input``.
    terms : list of Term
        What the input columns are.
    ranks : ndarray
        For each of them, its form's place in `Inputs.forms`.
    """

    def __init__(self, series: Series, inputs: Inputs, situation: Situation) -> None:
        self.series, self.inputs, self.situation = series, inputs, situation
        self.pasts = [
            History(scale.values, series.clock, situation.delay)
            for scale in series.scales
        ]
        forms = [
            form
            for form in inputs.forms()
            if situation.with_results or form[0] not in _SINCE_RESULT
        ]
        columns = _HOURLY_COLUMNS if inputs.is_hourly else _DAILY_COLUMNS
        forms = forms[: max(3, columns // max(len(situation.inputs), 1))]
        self.terms = [Term(*form, name) for name in situation.inputs for form in forms]
        self.ranks = np.tile(np.arange(len(forms)), len(situation.inputs))
        self._clock_terms = clock_terms(series.clock)
        width = self._history(self.pasts[0], series.rows[:1]).shape[1]
        start = width * len(self.pasts)
        self.history = np.split(np.arange(start), len(self.pasts))
        self._weekend = self._weekend_at_results()
        self.first_input = start + len(self._clock_terms) + len(self._weekend)
        self.width = self.first_input + len(self.terms)
        self.clock = np.arange(start, self.first_input)
        self.input_columns = np.arange(self.first_input, self.width)
        self._at_results: dict[tuple[str, str], np.ndarray] = {}

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Return the columns for some rows, with NaN for what a row lacks."""
        columns = np.empty((self.width, len(rows)))
        for positions, past in zip(self.history, self.pasts, strict=True):
            columns[positions] = self._history(past, rows).T
        situation, known = self.situation, self.pasts[0].count(rows)
        clock = self.inputs.values(
            self._clock_terms + [_WEEKEND] * len(self._weekend), rows
        )
        for column, earlier in enumerate(self._weekend, len(self._clock_terms)):
            clock[:, column] -= earlier[known]
        columns[self.clock] = clock.T
        is_unknown = np.array([t.input in situation.unknown for t in self.terms], bool)
        earlier = self.inputs.row_before(rows, situation.lead)
        for chosen, at in ((~is_unknown, rows), (is_unknown, earlier)):
            terms = list(compress(self.terms, chosen))
            columns[self.input_columns[chosen]] = self.inputs.values(terms, at).T
        for position, term in zip(self.input_columns, self.terms, strict=True):
            if term.kind in _SINCE_RESULT:
                columns[position] -= self._reference(term)[known]
        return columns.T

    def anchors(self, X: np.ndarray) -> np.ndarray:
        """Return rows × scales of the value from which the models depart."""
        return np.column_stack([X[:, each[:1]].sum(axis=1) for each in self.history])

    def _history(self, past: History, rows: np.ndarray) -> np.ndarray:
        if not self.situation.with_results:
            return np.empty((len(rows), 0))
        columns = [past.smoothed(rows, weight) for weight in (0.5, 1, 0.1, 0.02)]
        columns += [past.last(rows, 1), past.last(rows, 2)]
        columns.append(past.median(rows, 24 if DAY in past.cycles else 7))
        for cycle in past.cycles:
            for earlier in past.cycles_ago(rows, cycle):
                # A median, or an upset would come back as a ghost a week later.
                columns.append(np.sort(earlier, axis=0)[2])
                columns += [earlier[0]] * (cycle == DAY)
        history = np.column_stack(columns)
        history[:, 1:] -= history[:, :1]
        # With these, a peak and a dip may fade at different rates.
        return np.hstack([history, np.abs(history[:, [1]] - history[:, 2:4])])

    def _weekend_at_results(self) -> list[np.ndarray]:
        """Give the weekend a change and a surprise, or an input's would stand in."""
        if not (self._clock_terms and self.situation.with_results):
            return []
        values = self.inputs.values([_WEEKEND], self.series.rows)[:, 0]
        return [_by_results_known(values, kind) for kind in ("change", "surprise")]

    def _reference(self, term: Term) -> np.ndarray:
        """Return the input at the last result, or smoothed, by the results known."""
        if (key := (term.kind, term.input)) not in self._at_results:
            source, rows = self.inputs[term.input], self.series.rows
            is_log = term.kind == "log surprise"
            values = source.log(rows) if is_log else source.values[rows]
            self._at_results[key] = _by_results_known(values, term.kind)
        return self._at_results[key]


def _by_results_known(values: np.ndarray, kind: str) -> np.ndarray:
    if kind != "change":
        values = pd.Series(values).ewm(alpha=0.5, adjust=False).mean().to_numpy()
    return np.r_[np.nan, values]
