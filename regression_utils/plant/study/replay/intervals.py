"""Intervals and chances for a replay's predictions, from its own earlier errors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.blend import Blend, Replay
from regression_utils.plant.study.replay.schedule import growing

LEVEL = 0.9
_FEWEST_ERRORS = 3
_MOST_ERRORS = 2000
#: With this many errors, their shape is half their own and half a logistic curve's.
_ASSUMED_ERRORS = 60


@dataclass(frozen=True)
class _Power:
    """A scale on which errors are pooled: the plain one, the root or the logarithm."""

    power: float
    offset: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self.power == 1:
            return values
        shifted = np.maximum(values + self.offset, self.offset / 2)
        return 2 * np.sqrt(shifted) if self.power else np.log(shifted)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        if self.power == 1:
            return scaled
        root = np.maximum(scaled, 0) / 2
        return (root**2 if self.power else np.exp(scaled.clip(max=300))) - self.offset

    def log_slope(self, values: np.ndarray) -> np.ndarray:
        return (self.power - 1) * np.log(np.maximum(values, 0) + self.offset)


@dataclass(frozen=True)
class _Shape:
    """The distribution of errors, as multiples of their spread."""

    multiples: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, multiples: np.ndarray) -> "_Shape":
        multiples = np.sort(multiples[np.isfinite(multiples)])
        count = len(multiples)
        # The next of exchangeable errors falls in each gap with equal chance.
        seen, shares = (np.arange(1, n + 1) / (n + 1) for n in (count, max(count, 99)))
        assumed = np.log(shares / (1 - shares)) / np.log(4)
        if not count:
            return cls(assumed, shares)
        trust = count**2 / (count**2 + _ASSUMED_ERRORS**2)
        found = np.interp(shares, seen, multiples)
        return cls(trust * found + (1 - trust) * assumed, shares)

    def ends(self, missed: float) -> np.ndarray:
        ends = np.interp([missed / 2, 1 - missed / 2], self.shares, self.multiples)
        return np.array([min(ends[0], 0), max(ends[1], 0)])

    def above(self, multiples: np.ndarray) -> np.ndarray:
        """Beyond the errors seen, the chance falls away but never reaches 0 or 1."""
        low, high, edge = self.multiples[0], self.multiples[-1], self.shares[0]
        beyond = np.maximum(np.maximum(low - multiples, multiples - high), 0)
        tail = edge * np.maximum((1 + beyond / 2) ** -3.0, 1e-3)
        inside = 1 - np.interp(multiples, self.multiples, self.shares)
        return np.where(
            multiples > high, tail, np.where(multiples < low, 1 - tail, inside)
        )


class Intervals:
    """Rolling conformal prediction for one replay.

    Errors are pooled on the scale that has suited them best, as multiples of their
    recent size. If the intervals have missed too often, or too seldom, the next aim
    a little wider or narrower. ``blank`` says which inputs the replay's rows lack.
    """

    def __init__(self, replay: Replay, blank: np.ndarray) -> None:
        self.replay, series = replay, replay.series
        self._observed = observed = series.values[replay.rows]
        self._scales = [_Power(power, series.offset) for power in (1, 0.5, 0)]
        self._known = replay.known(replay.rows)
        predicted, lone = replay.learned.predicted, series.lone[replay.rows]
        # A row that lacked an input that matters says nothing of the others' errors.
        harm = (replay.learned.effects**2).cumsum(axis=0)
        usual = np.where(lone, 0, (observed - predicted) ** 2).cumsum()
        self._is_whole = (harm * blank).sum(axis=1) <= usual / 4
        self._spreads, self._multiples, misfits = [], [], []
        for scale in self._scales:
            errors = scale(observed) - scale(predicted)
            least = 1e-12 * np.abs(scale(observed)) + 1e-100
            sizes = np.where(self._is_whole & ~lone, np.abs(errors) + least, np.nan)
            spreads = _spreads(sizes, replay.overlap)
            multiples = errors / spreads[self._known]
            self._spreads.append(spreads)
            self._multiples.append(multiples)
            # Laplace's likelihood, which an upset does not dominate.
            misfit = np.log(spreads[self._known]) + np.abs(multiples).clip(max=6)
            misfit -= scale.log_slope(observed)
            misfits.append(np.r_[0, np.nancumsum(np.where(lone, 0, misfit))])

        self._counts = counts = growing(_FEWEST_ERRORS, len(observed), 1.03)
        self._choices = np.array(misfits)[:, counts].round(6).argmin(axis=0)
        self._choices[
            series.floor(series.rows.searchsorted(replay.rows[counts - 1]) + 1) < 0
        ] = 0
        self._shapes, self._aims = self._steer()

    def _window(self, count: int) -> slice:
        """The errors that count: not the first, which models made while learning."""
        return slice(max(count // 5, count - _MOST_ERRORS), count)

    def _steer(self) -> tuple[list[_Shape], list[float]]:
        """Return for each count the errors' shape, and the share to aim to miss."""
        surplus = np.zeros(len(self._known))
        edges = np.r_[self._known.searchsorted(self._counts), len(self._known)]
        shapes, aims = [], []
        for step, count in enumerate(self._counts):
            multiples, window = (
                self._multiples[self._choices[step]],
                self._window(count),
            )
            patience = max(40 * self.replay.overlap, count / 6)
            owed = surplus[count // 6 : count].sum() / patience
            aims.append(float(np.clip(1 - LEVEL - owed, 0.03, 0.2)))
            shapes.append(_Shape.of(multiples[window][self._is_whole[window]]))
            low, high = shapes[-1].ends(aims[-1])
            rows = slice(edges[step], edges[step + 1])
            missed = (multiples[rows] < low) | (multiples[rows] > high)
            surplus[rows] = (missed - (1 - LEVEL)) * self._is_whole[rows]
        return shapes, aims

    def estimate(
        self,
        rows: np.ndarray,
        blend: Blend,
        blank: np.ndarray,
        thresholds: Mapping[str, np.ndarray],
        stretch: np.ndarray,
    ) -> pd.DataFrame:
        """Return ``predicted``, ``lower``, ``upper`` and each threshold's chance.

        ``blank`` is rows × inputs, and ``stretch`` widens each row's errors.
        A row with too few earlier errors gets no interval.
        """
        series, known = self.replay.series, self.replay.known(rows)
        found = np.full((len(rows), 3 + len(thresholds)), np.nan)
        found[:, 0] = blend.predicted
        arrived = series.clock.known(series.rows, rows, self.replay.situation.delay)
        floor, ceiling = series.floor(arrived), series.reach(arrived)[1]
        for step, pattern, at in self._groups(known, blank):
            choice, center = self._choices[step], blend.predicted[at]
            scale, shape = self._scales[choice], self._shapes[step]
            spread = self._spreads[choice][known[at]]
            if pattern.any():
                share, extra, shape = self._without(step, pattern)
                center = center + share * (blend.without_inputs[at] - center)
                spread = np.hypot(spread, extra)
            middle, spread = scale(center), spread * stretch[at]
            ends = middle[:, None] + spread[:, None] * shape.ends(self._aims[step])
            found[at, 0], found[at, 1:3] = center, scale.undo(ends)
            for column, threshold in enumerate(thresholds.values(), start=3):
                distance = scale(threshold[rows[at]]) - middle
                found[at, column] = shape.above(distance / spread)
        found[:, :3] = np.maximum(found[:, :3], floor[:, None])
        found[:, 1] = np.minimum(found[:, 1], found[:, 0])
        found[:, 2] = np.maximum(np.minimum(found[:, 2], ceiling), found[:, 0])
        return pd.DataFrame(found, rows, ["predicted", "lower", "upper", *thresholds])

    def _groups(
        self, known: np.ndarray, blank: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Group the rows by the errors that they know, and by what they lack."""
        steps = self._counts.searchsorted(known, "right") - 1
        keys = pd.DataFrame(np.column_stack([steps, np.packbits(blank, axis=1)]))
        for at in keys.groupby(list(keys)).indices.values():
            if steps[at[0]] >= 0:
                yield steps[at[0]], blank[at[0]], at

    def _without(self, step: int, pattern: np.ndarray) -> tuple[float, float, _Shape]:
        """Replay the recent rows with some inputs blank.

        Returns how far to lean toward the blend without inputs, the spread that the
        blanks add, and the errors' shape.
        """
        window, choice = self._window(self._counts[step]), self._choices[step]
        learned, scale = self.replay.learned, self._scales[choice]
        observed, whole = self._observed[window], learned.predicted[window]
        blanked = whole - learned.effects[window] @ pattern
        toward = learned.without_inputs[window] - blanked
        counts = ~self.replay.series.lone[self.replay.rows[window]]
        if not counts.any():
            return 1.0, 0.0, self._shapes[step]
        pull = (toward * (observed - blanked))[counts].sum()
        share = float(np.clip(pull / (toward[counts] @ toward[counts] + 1e-300), 0, 1))
        errors = scale(observed) - scale(blanked + share * toward)
        complete = counts & self._is_whole[window]
        sizes = np.abs(scale(observed) - scale(whole))[complete]
        usual = sizes.mean() if len(sizes) else 0
        extra = np.sqrt(max(np.abs(errors[counts]).mean() ** 2 - usual**2, 0))
        spreads = np.hypot(self._spreads[choice][self._known[window]], extra)
        return share, extra, _Shape.of(errors / spreads)


def _spreads(sizes: np.ndarray, overlap: float) -> np.ndarray:
    """Return the size to expect of the next error, by the number that are known.

    It is midway between that of the last few errors and that of the newer half,
    unless the very last have been far larger.
    """
    counted = np.isfinite(sizes)
    sizes = sizes[counted]
    quick = pd.Series(sizes).ewm(alpha=1 / (20 * overlap)).mean().to_numpy()
    ends, sums = np.arange(1, len(sizes) + 1), np.r_[0, sizes.cumsum()]
    starts = np.maximum(ends // 2, ends - _MOST_ERRORS)
    slow = (sums[ends] - sums[starts]) / (ends - starts)
    burst = pd.Series(sizes).ewm(alpha=1 / (3 * overlap)).mean().to_numpy()
    expected = np.maximum((quick + slow) / 2, burst / 1.7)
    return np.r_[np.nan, expected][np.r_[0, counted.cumsum()]]


def is_covered(rows: pd.DataFrame) -> pd.Series:
    """Tell which observations lie inside their interval, up to rounding."""
    slack = 1e-9 * rows.observed.abs()
    return rows.observed.between(rows.lower - slack, rows.upper + slack)
