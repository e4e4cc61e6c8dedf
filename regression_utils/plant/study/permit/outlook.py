"""The chance that the mean of the results still to come is above some value."""

import numpy as np
from scipy import special

from regression_utils.plant.study.replay.extremes import tame
from regression_utils.plant.study.replay.scales import log_offset

_FEWEST_ERRORS = 5
_LONG_RUN = 365
#: The slopes start from a guess that counts for this many periods.
_IMAGINED = 3


class Outlook:
    """Forecasts of the mean of the next results, judged by replay.

    A forecast starts from the long-run level, and moves toward the blend's predictions
    and toward the recent mean as far as would have been right in the past.
    """

    def __init__(self, results: np.ndarray) -> None:
        tamed = tame(results)[0]
        self._sums, self._offset = np.r_[0, tamed.cumsum()], log_offset(tamed)
        #: Whether no result is negative, by the number known.
        self.is_positive = np.r_[True, np.minimum.accumulate(tamed) >= 0]

    def chance_above(
        self,
        thresholds: np.ndarray,
        known: np.ndarray,
        predicted: np.ndarray,
        replayed: np.ndarray,
        pending: int,
        remaining: int,
    ) -> np.ndarray:
        """Return the chance for the next ``remaining`` results, after ``known`` ones.

        ``predicted`` is the blend's mean for the first ``pending`` of them, and
        ``replayed`` is what it predicted, in the same situation, for each past result.
        """
        stride, count = 1 + remaining // 32, len(self._sums) - 1
        first = max(int(np.isnan(replayed).sum()), 5)
        origins = np.arange(first, count - remaining + 1, stride)
        totals = np.r_[0, np.nancumsum(replayed)]
        foreseen = (totals[origins + pending] - totals[origins]) / pending
        level, pulls = self._describe(origins, foreseen, remaining)
        actual = (self._sums[origins + remaining] - self._sums[origins]) / remaining

        # Least squares on the periods that had ended, starting from a guess.
        weight = stride / remaining
        among = _running(weight * pulls[:, :, None] * pulls[:, None])
        toward = _running(weight * pulls * (actual - level)[:, None])
        ended = np.maximum(np.arange(len(among)) * weight, weight)
        doubt = _IMAGINED * np.einsum("oii->o", among) / ended + 1e-300
        share = pending / remaining
        start = np.array([share, (1 - share) / 3])
        slopes = np.linalg.solve(
            among + doubt[:, None, None] * np.eye(2),
            (toward + doubt[:, None] * start)[:, :, None],
        )[:, :, 0]

        def forecast(at: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            done = (origins + remaining).searchsorted(at, "right")
            level, pulls = self._describe(at, mean, remaining)
            return level + np.sum(slopes[done] * pulls, axis=1), done

        past, (coming, done) = (
            forecast(origins, foreseen)[0],
            forecast(known, predicted),
        )
        distances = []
        for scale in (np.asarray, self._log):
            squares = _running((scale(actual) - scale(past)) ** 2)
            # The earliest errors were made while the blend was still learning.
            mean_square = (squares[done] - squares[done // 5]) / np.maximum(
                done - done // 5, 1
            )
            distances.append(
                (scale(thresholds) - scale(coming)) / np.sqrt(mean_square + 1e-300)
            )
        distance = np.where(self.is_positive[known], distances[1], distances[0])
        freedom = np.clip(1 + done * weight, 2, 8)
        # Few periods leave the spread unsure; many still have heavy tails.
        heavy = np.sqrt(np.clip(1 - 2 / freedom + 2 / (1 + done * weight), 0.75, 1))
        chances = special.stdtr(freedom, -distance / heavy).clip(1e-4, 1 - 1e-4)
        return np.where(done >= _FEWEST_ERRORS, chances, np.nan)

    def _describe(
        self, known: np.ndarray, predicted: np.ndarray, remaining: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the long-run level, and the way to the blend and the recent mean."""
        level, recent = (
            (self._sums[known] - self._sums[np.maximum(known - span, 0)])
            / np.clip(known, 1, span)
            for span in (max(_LONG_RUN, 12 * remaining), max(remaining, 3))
        )
        return level, np.column_stack([predicted - level, recent - level])

    def _log(self, values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values + self._offset, self._offset / 2))


def _running(values: np.ndarray) -> np.ndarray:
    """Return the sums of the first none, one, two and so on."""
    return np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])
