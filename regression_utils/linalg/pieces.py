"""Cut overlapping sets of rows into shared pieces, so that each row is read once."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from regression_utils.linalg.arrays import FloatArray, Rows

Piece = Rows | range
Pieces = tuple[Sequence[Piece], FloatArray]

_MOST_PIECES_PER_SET = 4


def shared_pieces(sets: Sequence[Rows], n_rows: int) -> Pieces:
    """Return the pieces, and how often each set holds each (sets × pieces).

    Sets that overlap at random share no large pieces. Each is then its own piece.
    """
    limit = _MOST_PIECES_PER_SET * len(sets)
    return (
        _by_runs(sets, limit)
        or _by_membership(sets, n_rows, limit)
        or (sets, np.eye(len(sets)))
    )


def _by_runs(sets: Sequence[Rows], limit: int) -> Pieces | None:
    """Cut wherever a run of consecutive rows starts or stops."""
    runs: list[tuple[int, int, int]] = []
    for owner, rows in enumerate(sets):
        jumps = (rows[1:] - rows[:-1] != 1).nonzero()[0]
        if len(runs) + len(jumps) > limit:
            return None
        for before, last in pairwise([-1, *jumps.tolist(), len(rows) - 1]):
            runs.append((owner, rows.item(before + 1), rows.item(last) + 1))
    edges = sorted({edge for run in runs for edge in run[1:]})
    place = {edge: position for position, edge in enumerate(edges)}
    holds = np.zeros((len(sets), len(edges) - 1))
    for owner, start, stop in runs:
        holds[owner, place[start] : place[stop]] += 1
    return [range(*ends) for ends in pairwise(edges)], holds


def _by_membership(sets: Sequence[Rows], n_rows: int, limit: int) -> Pieces | None:
    """Put rows together that belong to the same sets, wherever they lie."""
    labels = np.zeros(n_rows, dtype=np.intp)
    holds = np.empty((0, 1))
    for rows in sets:
        repeats = np.bincount(rows, minlength=n_rows)
        base = repeats.max() + 1
        labels = labels * base + repeats
        seen = np.bincount(labels) > 0
        parents, own_repeats = np.divmod(seen.nonzero()[0], base)
        if len(parents) > limit:
            return None
        holds = np.vstack([holds[:, parents], own_repeats])
        labels = (seen.cumsum() - 1)[labels]
    return [np.flatnonzero(labels == label) for label in range(holds.shape[1])], holds
