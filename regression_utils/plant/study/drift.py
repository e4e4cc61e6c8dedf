"""Have the newest errors left their usual range?"""

from dataclasses import dataclass

import numpy as np

#: Errors are ranked among earlier ones, so a skewed effluent raises no false alarm.
_RANKS = np.array([0.8, 0.95, 0.995])
_SHARES_IN_TROUBLE = np.array([0.3, 0.25, 0.25, 0.2])
#: Trouble must be about a thousand times likelier than chance.
_LEAST_EVIDENCE = 7.0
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

    ``overlap`` neighboring errors count as one.
    """
    sizes, most, found = np.abs(errors), _LEAST_EVIDENCE, None
    log_odds = np.log(_SHARES_IN_TROUBLE / np.diff([0, *_RANKS, 1]))
    # A long run must not set its own standard, so try several ends to the usual.
    for end in {len(sizes) - len(sizes) // share for share in (2, 4, 8, 16)}:
        usual = sizes[max(0, end - 5000) : end]
        if len(usual) < _FEWEST_USUAL or not usual.any():
            continue
        ranks = np.quantile(usual, _RANKS).searchsorted(sizes[end:] * (1 - 1e-9))
        evidence = log_odds[ranks][::-1].cumsum() / overlap
        count = int(evidence.argmax()) + 1
        # A run is over once its newest errors are usual again.
        is_current = evidence[min(count, int(10 * overlap)) - 1] > 0
        if evidence[count - 1] > most and count >= 3 and is_current:
            ratio = np.sqrt(np.mean(sizes[-count:] ** 2) / np.mean(usual**2))
            most, found = evidence[count - 1], Drift(int(rows[-count]), count, ratio)
    return found
