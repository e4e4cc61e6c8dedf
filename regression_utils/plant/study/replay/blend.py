"""The replay: each row is predicted from what was known by then, by a blend."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regression_utils.linalg.threads import one_thread
from regression_utils.plant.study.replay.features import Features, Situation
from regression_utils.plant.study.replay.refits import Refits
from regression_utils.plant.study.replay.scales import Series
from regression_utils.plant.study.replay.schedule import growing, thinned
from regression_utils.plant.study.replay.terms import Inputs
from regression_utils.plant.study.replay.weights import Weights
from regression_utils.validation.history import DAY

FIRST_FIT = 6
_CHUNK_ROWS = 4000


class Pace(NamedTuple):
    """How closely a replay follows its record."""

    #: The models are refitted whenever the results have grown by this factor.
    growth: float
    #: They learn from every result up to this many, and from ever fewer after.
    whole: int


CLOSE, QUICK = Pace(1.02, 10_000), Pace(1.25, 2500)


class Blend(NamedTuple):
    """Predictions of the quantity; NaN in a row that knew no result."""

    predicted: np.ndarray
    without_inputs: np.ndarray
    #: Rows × inputs: by how much each prediction would fall if that input were blank.
    effects: np.ndarray


class Replay:
    """A series, replayed in one situation.

    Attributes
    ----------
    rows : ndarray
        The rows with a result from which the models learn.
    learned : Blend
        Their predictions, each made before its result was known.
    overlap : float
        How many neighboring errors count as one. Those made while a result is awaited
        are alike, though less than fully.
    """

    def __init__(
        self, series: Series, inputs: Inputs, situation: Situation, pace: Pace
    ) -> None:
        self.series, self.situation = series, situation
        self.features = features = Features(series, inputs, situation)
        self._past = past = features.pasts[0]
        self.overlap = max(1.0, situation.delay / past.step) ** 0.7
        self.rows = rows = thinned(series.rows[past.count(series.rows) > 0], pace.whole)
        self._counts = growing(FIRST_FIT, len(rows), pace.growth)

        X, teaches = features(rows), ~series.lone[rows]
        results = np.column_stack([scale.values[rows] for scale in series.scales])
        departures = results - features.anchors(X)
        with one_thread(X.size):
            self._fits = Refits(
                features, X, departures, teaches, self._counts, self.overlap**0.7
            )
            opinions = self._opinions(rows, X)
            rules = opinions.shape[1] - len(self._fits.scale)
            self._uses_inputs = np.r_[self._fits.uses_inputs, np.zeros(rules, bool)]
            kinds = np.r_[self._fits.uses_inputs, np.full(rules, 2)]
            errors = series.values[rows, None] - opinions
            self._weights = Weights(errors, teaches, kinds, self.overlap)
            self.learned = self._blend(rows, X, opinions)

    def known(self, rows: np.ndarray) -> np.ndarray:
        """Count, for each of some rows, the results of `rows` that had arrived."""
        return self.series.clock.known(self.rows, rows, self.situation.delay)

    def predict(self, rows: np.ndarray) -> Blend:
        """Predict any rows, given in order."""
        places = np.minimum(self.rows.searchsorted(rows), len(self.rows) - 1)
        blend = Blend(*(part[places] for part in self.learned))
        others = np.flatnonzero(self.rows[places] != rows)
        for start in range(0, len(others), _CHUNK_ROWS):
            chunk = others[start : start + _CHUNK_ROWS]
            X = self.features(rows[chunk])
            with one_thread(X.size):
                found = self._blend(rows[chunk], X, self._opinions(rows[chunk], X))
            for whole, part in zip(blend, found, strict=True):
                whole[chunk] = part
        return blend

    def _by_refit(
        self, rows: np.ndarray, X: np.ndarray
    ) -> Iterator[tuple[int, slice, np.ndarray]]:
        """Yield each refit, the rows for which it is the newest, and their columns."""
        edges = [*self.known(rows).searchsorted(self._counts), len(rows)]
        for refit, (start, stop) in enumerate(pairwise(edges)):
            if start < stop:
                centered = X[start:stop] - self._fits.centers[refit]
                np.copyto(centered, 0, where=np.isnan(centered))
                yield refit, slice(start, stop), centered

    def _opinions(self, rows: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Return rows × (models, then simple rules), as predictions of the quantity."""
        fits, series = self._fits, self.series
        values, variances = np.zeros((2, len(rows), len(fits.scale)))
        for refit, part, centered in self._by_refit(rows, X):
            values[part] = centered @ fits.slopes(refit).T + fits.intercepts[refit]
            variances[part] = fits.variances[refit]
        values += self.features.anchors(X)[:, fits.scale]
        rules = []
        if self.situation.with_results and DAY in self._past.cycles:
            days_ago = self._past.cycles_ago(rows, DAY)[0]
        for number, scale in enumerate(series.scales):
            own, past = fits.scale == number, self.features.pasts[number]
            values[:, own] = scale.undo(values[:, own], rows, variances[:, own])
            if scale.has_rules:
                simple = [past.mean(rows)]
                if self.situation.with_results:
                    simple += [
                        past.last(rows),
                        *(past.smoothed(rows, w) for w in (0.5, 0.1)),
                    ]
                    if DAY in past.cycles:
                        simple.append(np.median(past.result(days_ago), axis=0))
                rules.append(scale.undo(np.column_stack(simple), rows, np.zeros(1)))
        low, high = series.reach(self._past.count(rows))
        np.clip(values, low[:, None], high[:, None], out=values)
        unfitted = (self.known(rows) < FIRST_FIT).nonzero()[0]
        values[unfitted] = self._past.smoothed(rows[unfitted])[:, None]
        return np.hstack([values, *rules])

    def _blend(self, rows: np.ndarray, X: np.ndarray, opinions: np.ndarray) -> Blend:
        fits, known, blind = self._fits, self.known(rows), ~self._uses_inputs
        weights = self._weights.after(known, slice(None))
        predicted = np.einsum("rm,rm->r", weights, opinions)
        blind_weights = self._weights.after(known, blind)
        without_inputs = np.einsum("rm,rm->r", blind_weights, opinions[:, blind])

        models, first = np.flatnonzero(fits.uses_inputs), self.features.first_input
        slopes = [scale.slope(predicted, rows) for scale in self.series.scales]
        pull = weights[:, models] * np.column_stack(slopes)[:, fits.scale[models]]
        effects = np.zeros((len(rows), len(self.situation.inputs)))
        for refit, part, centered in self._by_refit(rows, X) if len(models) else ():
            terms = (
                pull[part] @ fits.slopes(refit)[models, first:] * centered[:, first:]
            )
            effects[part] = terms.reshape(*effects[part].shape, -1).sum(axis=2)
        return Blend(predicted, without_inputs, effects)
