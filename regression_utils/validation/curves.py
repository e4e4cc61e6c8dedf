"""Learning curves: scores against the number of training rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from regression_utils.linalg.arrays import FloatArray, Rows
from regression_utils.linalg.folds import Split, in_batches, make_splits
from regression_utils.linalg.input_checks import (
    as_floats,
    require_finite,
    validate_target,
)
from regression_utils.linalg.lstsq import solve_least_squares
from regression_utils.linalg.moments import Moments, trusted_cholesky
from regression_utils.linalg.threads import one_thread


class LearningCurve(NamedTuple):
    """Numbers of training rows, and the scores at each.

    Attributes
    ----------
    sizes : ndarray of shape (n_sizes,)
        Numbers of training rows, in ascending order.
    train : ndarray of shape (n_sizes, n_folds)
        Scores on the rows that each fit was given.
    validation : ndarray of shape (n_sizes, n_folds)
        Scores on each fold's validation rows.
    """

    sizes: Rows
    train: FloatArray
    validation: FloatArray


def least_squares_learning_curve(
    X: ArrayLike,
    y: ArrayLike,
    *,
    train_sizes: ArrayLike = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = 5,
    groups: ArrayLike | None = None,
    scoring: str = "r2",
    recent: bool = False,
) -> LearningCurve:
    """Score least squares on ever more training rows.

    Gives the result of scikit-learn's ``learning_curve(LeastSquares(), X, y)`` from
    sums of products, without refitting on the rows for every fold and size.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_inputs)
    y : array-like of shape (n_rows,)
    train_sizes : array-like of int or float
        Numbers of rows, or fractions of the smallest training fold.
    cv : int, splitter or iterable of (train, test) positions, default=5
        A number means blocks of neighboring rows.
    groups : array-like of shape (n_rows,), optional
        Passed to the splitter. If ``cv`` is a number, no group is split.
    scoring : {"r2", "mse", "rmse"}, default="r2"
        Errors are positive. R² is about the mean of the scored rows, and NaN
        where their target is constant.
    recent : bool, default=False
        Train on the last rows of each training fold instead of the first. With
        forward-chained folds, that asks how much history is worth keeping.

    Returns
    -------
    LearningCurve

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils.validation.curves import least_squares_learning_curve
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 8))
    >>> y = X.sum(axis=1) + rng.normal(size=500)
    >>> curve = least_squares_learning_curve(X, y, train_sizes=[12, 400])
    >>> gap = (curve.train - curve.validation).mean(axis=1)
    >>> bool(gap[0] > 10 * gap[1])
    True
    """
    if scoring not in ("r2", "mse", "rmse"):
        raise ValueError(f"scoring must be 'r2', 'mse' or 'rmse', not {scoring!r}.")
    inputs = as_floats(X, "X", ensure_2d=True)
    require_finite(inputs, X, "X")
    target = validate_target(y, inputs)
    splits = list(make_splits(cv, inputs, target, groups))
    sizes = _row_counts(train_sizes, min(len(train) for train, _ in splits))
    with one_thread(inputs.size):
        scores = [
            _score_folds(inputs, target, batch, sizes, scoring, recent=recent)
            for batch in in_batches(splits, inputs.shape, len(sizes))
        ]
    train_scores, validation_scores = np.concatenate(scores, axis=1)
    return LearningCurve(sizes, train_scores.T, validation_scores.T)


def newest_first(cv: Any, X: Any, groups: ArrayLike | None = None) -> list[Split]:
    """Return the folds of ``cv`` with each training fold in reverse order.

    scikit-learn's ``learning_curve`` trains on the first rows of each fold. Given
    these folds, it trains any estimator on the most recent rows instead.

    Examples
    --------
    >>> from sklearn.model_selection import TimeSeriesSplit
    >>> from regression_utils.validation.curves import newest_first
    >>> newest_first(TimeSeriesSplit(2), range(6))[1]
    (array([3, 2, 1, 0]), array([4, 5]))
    """
    return [(train[::-1], test) for train, test in make_splits(cv, X, None, groups)]


def _row_counts(train_sizes: ArrayLike, most: int) -> Rows:
    asked = np.atleast_1d(train_sizes)
    fractions = asked.dtype.kind == "f"
    if (
        not asked.size
        or not ((asked > 0) & (asked <= (1 if fractions else most))).all()
    ):
        raise ValueError(
            "train_sizes must be fractions above 0 and up to 1, or integers from 1 to "
            f"{most}, the rows of the smallest training fold."
        )
    counts = np.maximum(asked * most, 1) if fractions else asked
    return np.unique(counts.astype(np.intp))


def _score_folds(
    X: FloatArray,
    y: FloatArray,
    folds: list[Split],
    sizes: Rows,
    scoring: str,
    *,
    recent: bool,
) -> list[FloatArray]:
    """Return the training and the validation scores, each as folds × sizes."""
    trains = [
        train[-size:] if recent else train[:size]
        for train, _ in folds
        for size in sizes
    ]
    moments = Moments(X, y, trains + [test for _, test in folds])
    fitted = np.arange(len(trains))
    coef = _slopes(moments, len(trains))
    return [
        _score(moments, coef, fitted, scored, scoring).reshape(-1, len(sizes))
        for scored in (fitted, len(trains) + fitted // len(sizes))
    ]


def _slopes(moments: Moments, n_sets: int) -> FloatArray:
    coef = np.full((n_sets, moments.X.shape[1]), np.nan)
    if moments.covariances is not None:
        scales = moments.scales[:n_sets, :-1]
        gram, xy = moments.standardized(slice(n_sets))
        # A constant input then solves to zero.
        np.einsum("sii->si", gram)[np.isinf(scales)] = 1
        for which in range(n_sets):
            factor = trusted_cholesky(gram[which].T)
            if factor is not None:
                coef[which] = lapack.dpotrs(factor, xy[which])[0]
        coef /= scales
    for which in np.isnan(coef[:, 0]).nonzero()[0]:
        rows = moments.sets[which]
        coef[which] = solve_least_squares(moments.X[rows], moments.y[rows, None]).coef
    return coef


def _score(
    moments: Moments, coef: FloatArray, fitted: Rows, scored: Rows, scoring: str
) -> FloatArray:
    errors = moments.mean_squared_errors(coef[:, None], fitted, scored)[:, 0]
    if scoring == "r2":
        spreads = moments.scales[scored, -1]
        return np.where(np.isfinite(spreads), 1 - errors / spreads**2, np.nan)
    return np.sqrt(errors) if scoring == "rmse" else errors
