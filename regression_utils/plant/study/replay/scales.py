"""A target's results, as the replay learns from them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regression_utils.plant.study.replay.extremes import tame
from regression_utils.validation.history import FIRST_ROWS, History
from regression_utils.validation.target import Target


@dataclass(frozen=True)
class Scale:
    """One way to look at the results: ``values`` by row, and the way back."""

    values: np.ndarray
    #: Takes rows × models, their rows, and each model's variance on this scale.
    undo: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    #: The rise in the quantity for one unit on this scale, given the quantity.
    slope: Callable[[np.ndarray, np.ndarray], np.ndarray]
    #: Whether simple rules, such as the last result, on this scale join the blend.
    has_rules: bool = True


class Series:
    """The results of a target's quantity: the effluent, if the target is a removal.

    Attributes
    ----------
    rows : ndarray
        The rows that have a result.
    lone : ndarray of bool
        The rows with a lone wild result. They are scored, but teach nothing.
    offset : float
        What is added before a logarithm, so that zero has one.
    """

    def __init__(self, target: Target) -> None:
        self.target, self.clock, self.values = target, target.clock, target.quantity
        self.rows = np.flatnonzero(np.isfinite(self.values))
        #: The same for series with the same rows, which share work on the inputs.
        self.fingerprint = hash(self.rows.tobytes())
        tamed, self.lone = tame(self.values)
        self.offset = log_offset(tamed[self.rows])
        self.scales = [_plain(tamed), self._logarithm(tamed)]
        if target.influent is not None and target.quantity_name != target.name:
            self.scales.append(self._share(target.influent))
        self._pasts = [target.history.of_values(scale.values) for scale in self.scales]
        results = tamed[self.rows]
        self._least = np.r_[0, np.minimum.accumulate(results)]
        self._most = np.r_[0, np.maximum.accumulate(results)]

    def pasts(self, delay: float) -> list[History]:
        """Return each scale's history, with results that take so long to arrive."""
        first = self._pasts[0].delayed(delay)
        return [first, *(past.delayed(delay, first) for past in self._pasts[1:])]

    def forget(self) -> None:
        """Free what only speeds up further replays."""
        for past in (*self._pasts, self.target.history, self.target.unsplit.history):
            past.forget()

    def floor(self, known: np.ndarray) -> np.ndarray:
        """Return 0 where none of the first ``known`` results is negative, else −∞."""
        return np.where(self._least[known] >= 0, 0, -np.inf)

    def reach(self, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return bounds on any model: a range beyond the first ``known`` results."""
        least, most = self._least[known], self._most[known]
        width = most - least
        return np.maximum(least - width, self.floor(known)), most + width

    def _logarithm(self, tamed: np.ndarray) -> Scale:
        def undo(values: np.ndarray, _: np.ndarray, variance: np.ndarray) -> np.ndarray:
            # The mean of a logarithm is not the logarithm of the mean.
            shifted = values + np.minimum(variance, 2) / 2
            return np.exp(np.minimum(shifted, 300)) - self.offset

        values = np.log(np.maximum(tamed, 0) + self.offset)
        return Scale(values, undo, lambda quantity, _: quantity + self.offset, False)

    def _share(self, influent: np.ndarray) -> Scale:
        """The removal's own scale, on which it may be steadier than the effluent."""
        shares, lone = tame(self.values / influent)
        self.lone |= lone
        return Scale(
            shares,
            lambda values, rows, _: values * influent[rows, None],
            lambda _, rows: influent[rows],
        )


def log_offset(results: np.ndarray) -> float:
    """Return a small size beside the first results, to add before a logarithm."""
    first = np.abs(results[:FIRST_ROWS])
    return float(np.quantile(first[first > 0], 0.25)) / 5 if first.any() else 1.0


def _plain(values: np.ndarray) -> Scale:
    return Scale(
        values, lambda values, _, __: values, lambda _, rows: np.ones(len(rows))
    )
