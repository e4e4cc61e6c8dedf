"""Prediction intervals and probabilities from a method's own recent errors."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_MOST_ERRORS = 4000
_UPDATES_PER_WINDOW = 200


class RecentErrors:
    """Rolling conformal prediction: each row is judged by the errors before it.

    Parameters
    ----------
    errors : array-like
        Observed minus predicted, out of sample and in time order.
    known : array-like of int
        For each row to be predicted, how many of those errors are known by then.
    window : int
        How many of the newest known errors count. A long window is moved on in
        steps of 1/200 of its length, and thinned evenly to 4,000 errors.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils.validation.intervals import RecentErrors
    >>> recent = RecentErrors(np.arange(-49.0, 50.0), known=[99], window=99)
    >>> recent.bounds(0.9).tolist()
    [[-45.0, 45.0]]
    >>> recent.chance_above([0.0]).tolist()
    [0.495]
    """

    def __init__(self, errors: ArrayLike, known: ArrayLike, window: int) -> None:
        self.errors, self.window = np.asarray(errors, float), window
        counts, stride = np.asarray(known), max(1, window // _UPDATES_PER_WINDOW)
        self.known = np.where(counts > stride, counts - counts % stride, counts)

    def bounds(self, level: float = 0.9) -> np.ndarray:
        """Return each row's lower and upper error, or NaN if none is known yet.

        Of n errors, they are the k-th from each end, with k = ⌊(n + 1)(1 − level)/2⌋.
        If errors are exchangeable, the next falls between with probability at least
        ``level``. With too few for k ≥ 1, they are ± a Student's t multiple of the
        root mean square.
        """
        bounds = np.full((len(self.known), 2), np.nan)
        for rows, errors, _ in self._windows():
            rank = int((len(errors) + 1) * (1 - level) / 2 + 1e-9)
            if rank:
                bounds[rows] = errors[rank - 1], errors[-rank]
            else:
                multiple = stats.t.ppf((1 + level) / 2, len(errors))
                bounds[rows] = np.array([-1, 1]) * multiple * np.mean(errors**2) ** 0.5
        return bounds

    def chance_above(self, thresholds: ArrayLike, overlap: float = 1) -> np.ndarray:
        """Return the chance that each row's error is above its threshold.

        It is (s·m + ½)/(m + 1), where s is the share of known errors above the
        threshold, and so never 0 or 1. The number of independent errors m is their
        count divided by ``overlap``, the rows that each error averages.
        """
        limits = np.asarray(thresholds, float)
        chances = np.full(len(self.known), np.nan)
        for rows, errors, count in self._windows():
            share = 1 - errors.searchsorted(limits[rows], "right") / len(errors)
            independent = min(count / overlap, len(errors))
            chances[rows] = (share * independent + 0.5) / (independent + 1)
        return np.where(np.isnan(limits), np.nan, chances)

    def _windows(self) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        order = np.argsort(self.known, kind="stable")
        counts, starts = np.unique(self.known[order], return_index=True)
        for count, rows in zip(counts, np.split(order, starts[1:]), strict=False):
            if count:
                errors = self.errors[max(0, count - self.window) : count]
                thinned = errors[:: -(-len(errors) // _MOST_ERRORS)]
                yield rows, np.sort(thinned), len(errors)
