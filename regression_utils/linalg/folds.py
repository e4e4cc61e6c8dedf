"""Turn any description of cross-validation folds into row positions."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, check_cv

from regression_utils.linalg.arrays import FloatArray, Rows

Split = tuple[Rows, Rows]

_MOST_FOLDS, _MOST_FITS, _MOST_VALUES = 32, 128, 2**23


def make_splits(cv: Any, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
    """Yield the training and validation positions of each fold.

    A number of folds means blocks of neighboring rows or, with ``groups``, folds
    that keep each group whole. Nothing is shuffled unless ``cv`` does so itself.
    """
    n_rows = len(X)
    if type(cv) is KFold and not cv.shuffle and groups is None:
        cv = cv.n_splits
    if isinstance(cv, Integral) and groups is not None:
        cv = GroupKFold(int(cv))
    elif isinstance(cv, Integral):
        yield from _blocks(n_rows, int(cv))
        return
    splits = cv if isinstance(cv, Iterator) else check_cv(cv).split(X, y, groups)
    empty = True
    for train, test in splits:
        empty = False
        yield _positions(train, n_rows), _positions(test, n_rows)
    if empty:
        raise ValueError(
            "cv gave no folds. A generator is empty after one use: pass the "
            "splitter itself, or a list of its splits."
        )


def prediction_folds(cv: Any, n_rows: int, groups: Any = None) -> list[Split]:
    """Return folds that test no row twice: by default five, forward or by group."""
    if cv is None:
        cv = TimeSeriesSplit(5) if groups is None else 5
    folds = list(make_splits(cv, np.arange(n_rows), groups=groups))
    if np.bincount(np.concatenate([test for _, test in folds])).max() > 1:
        raise ValueError("The splitter tests a row twice, so it has no one prediction.")
    return folds


class Sample:
    """The rows that have any weight, and their folds.

    Folds are laid out over all the rows given, so a weight of 0 moves no other row.
    ``weights`` is scaled to a mean of 1, or is None.
    """

    def __init__(
        self, X: FloatArray, y: FloatArray, weights: FloatArray | None
    ) -> None:
        self._given = self.X, self.y = X, y
        self._used = None if weights is None or weights.all() else weights > 0
        if weights is not None and self._used is not None:
            self.X, self.y, weights = X[self._used], y[self._used], weights[self._used]
        self.weights = None if weights is None else weights / weights.mean()

    def splits(self, cv: Any, groups: Any) -> Iterator[Split]:
        """Yield each fold that has weight in both its training and validation rows."""
        splits = make_splits(cv, *self._given, groups)
        if self._used is None:
            yield from splits
            return
        positions = self._used.cumsum() - 1
        empty = True
        for split in splits:
            train, test = (positions[rows[self._used[rows]]] for rows in split)
            if len(train) and len(test):
                empty = False
                yield train, test
        if empty:
            raise ValueError(
                "In every fold, sample_weight is 0 for all the training rows or for "
                "all the validation rows. Drop the rows without weight first."
            )


def in_batches(
    splits: Iterable[Split], shape: tuple[int, ...], fits_per_fold: int = 1
) -> Iterator[list[Split]]:
    """Group folds, so that thousands of them need no more memory than a few."""
    fits = min(_MOST_FITS, _MOST_VALUES // (min(shape) * shape[1]))
    size = max(1, min(_MOST_FOLDS, fits // fits_per_fold))
    remaining = iter(splits)
    while batch := list(islice(remaining, size)):
        yield batch


def _blocks(n_rows: int, n_folds: int) -> Iterator[Split]:
    """The folds of ``KFold``, whose masks would add a sixth to a long fit."""
    if not 2 <= n_folds <= n_rows:
        raise ValueError(
            f"cv={n_folds} must lie between 2 and the number of rows "
            f"(n_samples={n_rows})."
        )
    rows = np.arange(n_rows)
    size, longer = divmod(n_rows, n_folds)
    edges = [fold * size + min(fold, longer) for fold in range(n_folds + 1)]
    for start, stop in pairwise(edges):
        yield np.concatenate([rows[:start], rows[stop:]]), rows[start:stop]


def _positions(rows: Any, n_rows: int) -> Rows:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    if rows.size == 0:
        raise ValueError("cv gave a fold with no training or no validation rows.")
    if rows.ndim != 1 or rows.dtype.kind not in "iu":
        raise ValueError("cv must give row positions (integers) or Boolean masks.")
    lowest = rows.min()
    if lowest < -n_rows or rows.max() >= n_rows:
        raise ValueError(
            f"cv refers to rows beyond the {n_rows} given. Use positions, not labels."
        )
    return (rows % n_rows if lowest < 0 else rows).astype(np.intp, copy=False)
