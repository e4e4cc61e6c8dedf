"""Out-of-fold predictions and their scores, for any splitter."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from regression_utils.linalg.folds import prediction_folds
from regression_utils.validation.baselines import baseline_predictions

METRICS = ["r2", "rmse", "mae"]


def score(observed: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Return R², RMSE and MAE over the rows that have both values.

    R² is 1 − SSE/SST about the mean of those rows, and NaN if they are constant.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils.validation.scores import score
    >>> score([1.0, 3.0, 9.0], [2.0, 2.0, np.nan])
    {'r2': 0.0, 'rmse': 1.0, 'mae': 1.0}
    """
    truth, guess = np.asarray(observed, float), np.asarray(predicted, float)
    both = ~np.isnan(truth) & ~np.isnan(guess)
    if not both.any():
        return dict.fromkeys(METRICS, np.nan)
    truth, errors = truth[both], truth[both] - guess[both]
    squared = float(np.mean(errors**2))
    return {
        "r2": 1 - squared / float(truth.var()) if np.ptp(truth) > 0 else np.nan,
        "rmse": squared**0.5,
        "mae": float(np.mean(np.abs(errors))),
    }


def out_of_fold(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    cv: Any = None,
    *,
    groups: ArrayLike | None = None,
) -> pd.Series:
    """Predict each test row with a copy of ``model`` fitted on that fold's training.

    Unlike ``cross_val_predict``, this accepts splitters that leave rows untested,
    as forward-chained ones do.

    Parameters
    ----------
    model : estimator
        Any scikit-learn regressor or pipeline.
    X : array-like of shape (n_rows, n_inputs)
        The inputs.
    y : array-like of shape (n_rows,)
        The target. Rows whose target is NaN are left out of training.
    cv : splitter or int, default ``TimeSeriesSplit(5)``
        It must test each row at most once.
    groups : array-like of shape (n_rows,), optional
        Passed to the splitter, such as ``GroupKFold``. If ``cv`` is a number or is
        not given, the folds keep each group whole.

    Returns
    -------
    Series
        The predictions under the index of ``y``; NaN on rows never tested.

    Examples
    --------
    >>> from regression_utils import LeastSquares
    >>> from regression_utils.validation.scores import out_of_fold
    >>> X, y = [[0], [1], [0], [1]], [1.0, 2.0, 5.0, 6.0]
    >>> sites = ["north", "north", "south", "south"]
    >>> out_of_fold(LeastSquares(), X, y, cv=2, groups=sites).round(6).tolist()
    [5.0, 6.0, 1.0, 2.0]
    """
    inputs = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    target = pd.Series(y)
    values, predictions = target.to_numpy(float), np.full(len(target), np.nan)
    for train, test in prediction_folds(cv, len(target), groups):
        train = train[~np.isnan(values[train])]
        fitted = clone(model).fit(inputs.take(train, axis=0), values[train])
        predictions[test] = fitted.predict(inputs.take(test, axis=0))
    return pd.Series(predictions, index=target.index, name=target.name)


def pooled_scores(observed: ArrayLike, predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each column of ``predictions`` on the rows that all of them predict.

    Returns one row a column, with ``r2``, ``rmse`` and ``mae``.
    """
    truth = np.where(predictions.notna().all(axis=1), observed, np.nan)
    scores = {name: score(truth, column) for name, column in predictions.items()}
    return pd.DataFrame.from_dict(scores, orient="index")


def fold_scores(
    observed: ArrayLike,
    predictions: pd.DataFrame,
    cv: Any = None,
    metric: str = "r2",
    *,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Score each column of ``predictions`` in each fold of the ``cv`` that made them.

    Give the same ``groups`` too. ``metric`` is ``"r2"``, ``"rmse"`` or ``"mae"``.
    Returns one row a fold, numbered from 1. A fold's R² is about that fold's own
    mean, so it is usually lower than the pooled R².
    """
    truth = np.asarray(observed, float)
    folds = [
        pooled_scores(truth[test], predictions.iloc[test])[metric]
        for _, test in prediction_folds(cv, len(truth), groups)
    ]
    return pd.DataFrame(folds, index=pd.RangeIndex(1, len(folds) + 1, name="fold"))


def compare_predictions(
    models: Mapping[str, Any],
    table: pd.DataFrame,
    inputs: Sequence[str],
    target: str,
    cv: Any = None,
    *,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Return out-of-fold predictions of each model, then of each baseline.

    The parameters are those of `compare_models`.
    """
    # Drawn once, so that an unseeded splitter gives every method the same folds.
    folds = prediction_folds(cv, len(table), groups)
    baselines = baseline_predictions(table, target, folds)
    if shared := set(models) & set(baselines):
        raise ValueError(f"{shared.pop()!r} names a baseline: rename that model.")
    columns = {
        name: out_of_fold(model, table[list(inputs)], table[target], folds).to_numpy()
        for name, model in models.items()
    }
    return baselines.assign(**columns)[[*models, *baselines]]


def compare_models(
    models: Mapping[str, Any],
    table: pd.DataFrame,
    inputs: Sequence[str],
    target: str,
    cv: Any = None,
    *,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Score models beside the baselines, pooled over the same test rows.

    Parameters
    ----------
    models : mapping
        Names and unfitted scikit-learn regressors.
    table : DataFrame
        Rows in time order.
    inputs : sequence of str
        The columns that the models see.
    target : str
        The column to predict.
    cv : splitter or int, default ``TimeSeriesSplit(5)``
        It must test each row at most once.
    groups : array-like of shape (n_rows,), optional
        Passed to the splitter, such as ``GroupKFold``. If ``cv`` is a number or is
        not given, the folds keep each group whole.

    Returns
    -------
    DataFrame
        One row a method, with ``r2``, ``rmse``, ``mae`` and ``kind``, which is
        ``"model"`` or ``"baseline"``.
    """
    predictions = compare_predictions(models, table, inputs, target, cv, groups=groups)
    scores = pooled_scores(table[target], predictions)
    return scores.assign(kind=np.where(scores.index.isin(models), "model", "baseline"))
