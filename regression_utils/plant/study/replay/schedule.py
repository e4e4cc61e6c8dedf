"""When a replay refits, and which rows of a long record it learns from."""

import numpy as np


def growing(first: int, last: int, growth: float) -> np.ndarray:
    """Return counts from ``first`` to at most ``last``, each ``growth`` times the last.

    A longer record only adds counts, so it changes no earlier prediction.
    """
    counts, count = [], first
    while count <= last:
        counts.append(count)
        count = max(count + 2, int(count * growth))
    return np.array(counts, dtype=int)


def thinned(rows: np.ndarray, whole: int) -> np.ndarray:
    """Keep the first ``whole`` rows, and the k-th after that with chance whole/k.

    The draw is fixed and ignores later rows. Every n-th row could fall in step with
    the daily cycle.
    """
    if len(rows) <= whole:
        return rows
    draws = np.random.default_rng(0).random(len(rows))
    return rows[draws * np.arange(len(rows)) < whole]


def sampled(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most ``most`` of the rows, in order: a fixed, even random sample."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, False))]
