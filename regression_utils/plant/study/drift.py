"""Have the newest errors left their usual range?"""

from dataclasses import dataclass

import numpy as np

#: Errors are ranked among earlier ones, so a skewed effluent raises no false alarm.
_RANKS = np.array([0.8, 0.95, 0.99])
#: The shares of errors up to each rank, up to twice the last, and beyond.
_USUALLY = np.array([0.8, 0.15, 0.04, 0.009, 0.001])
_IN_TROUBLE = np.array([0.3, 0.22, 0.18, 0.15, 0.15])
#: Trouble must be some thousand times likelier than chance.
_LEAST_EVIDENCE = 8.0
_FEWEST_USUAL = 30


@dataclass(frozen=True)
class Drift:
    """A run of unusual errors that lasts until the newest result."""

    #: The row at which it began.
    since: int
    #: The number of results in it.
    results: int
    #: Their RMSE over that of the results before.
    ratio: float


def find_drift(rows: np.ndarray, errors: np.ndarray, overlap: float) -> Drift | None:
    """Return the likeliest such run, if chance is unlikely to explain it.

    About ``overlap`` neighboring errors may be alike.
    """
    sizes, most, found = np.abs(errors), _LEAST_EVIDENCE, None
    log_odds = np.log(_IN_TROUBLE / _USUALLY)
    # A long run must not set its own standard, so try several ends to the usual.
    for end in {len(sizes) - len(sizes) // share for share in (2, 4, 8, 16)}:
        usual = sizes[max(0, end - 5000) : end]
        if len(usual) < _FEWEST_USUAL or not usual.any():
            continue
        edges = np.quantile(usual, _RANKS) * (1 + 1e-9)
        edges = np.r_[edges, 2 * edges[-1]]
        before, since = (log_odds[edges.searchsorted(x)] for x in (usual, sizes[end:]))
        evidence = since[::-1].cumsum() / _clustering(before, int(2 * overlap) + 1)
        count = int(evidence.argmax()) + 1
        # A run is over once its newest errors are usual again.
        is_current = evidence[min(count, int(10 * overlap)) - 1] > 0
        if evidence[count - 1] > most and count >= 3 and is_current:
            ratio = np.sqrt(np.mean(sizes[-count:] ** 2) / np.mean(usual**2))
            most, found = (
                evidence[count - 1],
                Drift(int(rows[-count]), count, float(ratio)),
            )
    return found


def _clustering(values: np.ndarray, lags: int) -> float:
    """Return how many neighboring values count as one."""
    centered = values - values.mean()
    shared = sum(centered[lag:] @ centered[:-lag] for lag in range(1, lags + 1))
    return max(1.0, 1 + 2 * shared / (centered @ centered + 1e-300))
