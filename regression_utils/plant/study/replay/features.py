"""The columns that the replay's models choose from, in one situation."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from regression_utils.plant.study.replay.scales import Series
from regression_utils.plant.study.replay.terms import YEAR, Inputs, Term, clock_terms
from regression_utils.validation.history import DAY

#: With many inputs, each gets fewer forms. Hourly rows have more delays to try.
_DAILY_COLUMNS, _HOURLY_COLUMNS = 160, 260
_SINCE_RESULT = ("change", "surprise", "log surprise")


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
    cycles : list of ndarray
        The clock's columns for the weekend, for the day and for the year.
    clock, input_columns : ndarray
        The positions of the other columns. The inputs' start at ``first_input``.
    terms : list of Term
        What the input columns are.
    ranks : ndarray
        For each of them, its form's place in `Inputs.forms`.
    """

    def __init__(self, series: Series, inputs: Inputs, situation: Situation) -> None:
        self.series, self.inputs, self.situation = series, inputs, situation
        self.pasts = series.pasts(situation.delay)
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
        if self._clock_terms and situation.with_results:
            # Or an input's change would stand in for the weekend's.
            self._clock_terms += [Term("change"), Term("surprise")]
        self._first_clock = start = len(self._histories(series.rows[:1]))
        self.history = np.split(np.arange(start), len(self.pasts))
        self.first_input = start + len(self._clock_terms)
        self.width = self.first_input + len(self.terms)
        self.clock = np.arange(start, self.first_input)
        cycles = [
            [term.kind in ("weekend", "change") for term in self._clock_terms],
            *(
                [term.span == span for term in self._clock_terms]
                for span in (DAY, YEAR)
            ),
        ]
        self.cycles = [self.clock[cycle] for cycle in cycles if any(cycle)]
        self.input_columns = np.arange(self.first_input, self.width)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Return the columns for some rows, with NaN for what a row lacks."""
        columns, situation = np.empty((self.width, len(rows))), self.situation
        columns[: self._first_clock] = self._histories(rows)
        terms = [*self._clock_terms, *self.terms]
        is_unknown = np.array([term.input in situation.unknown for term in terms], bool)
        earlier = self.inputs.row_before(rows, situation.lead)
        for chosen, at in ((~is_unknown, rows), (is_unknown, earlier)):
            values = self.inputs.values(list(compress(terms, chosen)), at)
            columns[self._first_clock :][chosen] = values.T
        known = self.pasts[0].count(rows)
        for column, term in zip(columns[self._first_clock :], terms, strict=True):
            if term.kind in _SINCE_RESULT:
                column -= self._at_results(term, known)
        return columns.T

    def anchors(self, X: np.ndarray) -> np.ndarray:
        """Return rows × scales of the value from which the models depart."""
        return np.column_stack([X[:, each[:1]].sum(axis=1) for each in self.history])

    def _histories(self, rows: np.ndarray) -> np.ndarray:
        if not self.situation.with_results:
            return np.empty((0, len(rows)))
        cycles = self.pasts[0].cycles
        places = [(c, at) for c in cycles for at in self.pasts[0].cycles_ago(rows, c)]
        histories = []
        for past in self.pasts:
            columns = [past.smoothed(rows), past.last(rows)]
            columns += [past.smoothed(rows, weight) for weight in (0.1, 0.02)]
            columns += [past.last(rows, 1), past.last(rows, 2)]
            columns.append(past.median(rows, 24 if DAY in cycles else 7))
            for cycle, numbers in places:
                earlier = past.result(numbers)
                # A median, or an upset would come back as a ghost a week later.
                columns.append(np.sort(earlier, axis=0)[2])
                columns += [earlier[0]] * (cycle == DAY)
            history = np.array(columns)
            history[1:] -= history[0]
            # With these, a peak and a dip may fade at different rates.
            histories += [history, np.abs(history[1] - history[2:4])]
        return np.vstack(histories)

    def _at_results(self, term: Term, known: np.ndarray) -> np.ndarray:
        """Return a term's input at the last known result, or smoothed over those."""
        rows = self.series.rows
        values = self.inputs.held(term, rows[known - 1])
        if term.kind != "change":
            values -= self.inputs.surprises(term, rows, self.series.fingerprint)[
                known - 1
            ]
        return np.where(known > 0, values, np.nan)
