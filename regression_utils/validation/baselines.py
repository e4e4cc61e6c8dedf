"""Predictions that use no model of the plant, which any model has to beat."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regression_utils.linalg.folds import prediction_folds
from regression_utils.linalg.threads import one_thread
from regression_utils.validation.history import DAY, HOUR, Clock, Horizon
from regression_utils.validation.target import Target

#: A fitted method: row positions in, predictions of the target out.
Predictor = Callable[[np.ndarray], np.ndarray]


class Autoregression:
    """Least squares on the leading history columns, as many as AIC asks for.

    AIC counts ``overlap`` rows as one, or it would overfit at a long horizon.
    """

    def __init__(self, history: np.ndarray, values: np.ndarray, overlap: float) -> None:
        usable = np.isfinite(history).all(axis=1) & np.isfinite(values)
        self.level = float(np.nanmean(values))
        design, centered = self._design(history[usable]), values[usable] - self.level
        count, self.weights, best = len(centered), np.zeros(1), np.inf
        if count < 5:
            return
        triangle = np.asarray(np.linalg.qr(np.column_stack([design, centered]), "r"))
        for width in range(1, min(design.shape[1], count // 5) + 1):
            left, right = triangle[:, :width], triangle[:, -1]
            scale = np.linalg.norm(left, axis=0) + np.finfo(float).tiny
            weights = np.linalg.lstsq(left / scale, right, rcond=1e-9)[0] / scale
            # The floor keeps rounding error from choosing among exact fits.
            error = np.sum((right - left @ weights) ** 2) + 1e-18 * right @ right
            criterion = error * np.exp(2 * width * min(overlap / count, 1))
            if criterion < best:
                self.weights, best = weights, criterion

    def predict(self, history: np.ndarray) -> np.ndarray:
        """Predict from history columns; a row with no history gets the mean."""
        design = self._design(history[:, : len(self.weights) - 1])
        return self.level + design @ self.weights

    def _design(self, history: np.ndarray) -> np.ndarray:
        centered = np.nan_to_num(history - self.level)
        return np.column_stack([np.ones(len(history)), centered])


def baselines(
    target: Target, aged: Target | None = None
) -> dict[str, Callable[[np.ndarray], Predictor]]:
    """Return the baselines that apply to a target, each to be fitted on rows.

    If given, ``aged`` is the same target with a longer delay, to learn from.
    """
    past = target.history
    is_removal = target.influent is not None
    own = target.unsplit.history if is_removal else past

    def converted(predict: Predictor) -> Predictor:
        return lambda rows: target.from_quantity(predict(rows), rows)

    def typical(train: np.ndarray) -> Predictor:
        median = np.median(target.quantity[train])
        return converted(lambda rows: np.full(len(rows), median))

    def by_hour(values: np.ndarray, train: np.ndarray) -> Predictor:
        hours = target.clock.ticks % DAY // HOUR
        means = pd.Series(values[train]).groupby(hours[train]).mean()
        return lambda rows: means.reindex(hours[rows]).to_numpy()

    def autoregression(train: np.ndarray) -> Predictor:
        teacher = aged or target
        history = teacher.history.features(train)
        fit = Autoregression(history, target.quantity[train], teacher.overlap(train))
        return converted(lambda rows: fit.predict(past.features(rows)))

    fits: dict[str, Callable[[np.ndarray], Predictor]] = {
        "training mean": lambda _: lambda rows: np.full(len(rows), np.nan),
        "last value": lambda _: own.last,
    }
    if DAY in own.cycles:
        fits["hour-of-day mean"] = partial(by_hour, target.observed)
        fits["same time yesterday"] = lambda _: own.same_time
    if is_removal:
        fits["last effluent"] = lambda _: converted(past.last)
        fits["typical effluent"] = typical
        if DAY in own.cycles:
            fits["hour-of-day effluent"] = lambda train: converted(
                by_hour(target.quantity, train)
            )
        fits["smoothed effluent"] = lambda _: converted(past.smoothed)
    else:
        fits["smoothed value"] = lambda _: own.smoothed
    fits["autoregression"] = autoregression

    def or_mean(fit: Callable[[np.ndarray], Predictor], train: np.ndarray) -> Predictor:
        predict, mean = fit(train), target.observed[train].mean()
        return lambda rows: np.nan_to_num(predict(rows), nan=mean)

    return {name: partial(or_mean, fit) for name, fit in fits.items()}


@one_thread()
def baseline_predictions(
    table: pd.DataFrame,
    target: str,
    cv: Any = None,
    *,
    horizon: Horizon = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Predict each test row by every baseline that applies.

    ========================= ======================================================
    ``training mean``         The mean of the target in the training rows.
    ``last value``            The newest known value of the target.
    ``hour-of-day mean``      The training mean at the row's hour of the day. Only
                              where there are several results a day.
    ``same time yesterday``   Likewise only there.
    ``last effluent``         The newest known effluent over the row's own influent.
    ``typical effluent``      The median training effluent, likewise.
    ``hour-of-day effluent``  The mean training effluent at that hour, likewise.
    ``smoothed effluent``     The exponentially weighted past effluent (weight 0.5
                              on the newest), likewise.
    ``smoothed value``        In place of those four if the target is no removal.
    ``autoregression``        Least squares on the history of the effluent (or of
                              the target) alone.
    ========================= ======================================================

    Parameters
    ----------
    table : DataFrame
        Rows in time order, under a ``DatetimeIndex`` if they have times.
    target : str
        The column to predict. ``re_x`` is a removal if the table has ``x_in``.
    cv : splitter or int, default ``TimeSeriesSplit(5)``
        It must test each row at most once.
    horizon : str or int, optional
        How old the newest known result is, such as ``"2d"``, or a number of rows
        in a table without times. By default, the previous row's result is known.
    groups : array-like of shape (n_rows,), optional
        Passed to the splitter, such as ``GroupKFold``. If ``cv`` is a number or is
        not given, the folds keep each group whole.

    Returns
    -------
    DataFrame
        One column a baseline under the table's index; NaN on rows never tested.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from regression_utils.validation.baselines import baseline_predictions
    >>> table = pd.DataFrame({"level": np.arange(12.0)})
    >>> baseline_predictions(table, "level")["last value"].tolist()[-3:]
    [8.0, 9.0, 10.0]
    """
    series = Target(table, target, Clock.of(table.index).span(horizon))
    fits = baselines(series)
    predictions = np.full((len(table), len(fits)), np.nan)
    for train, test in prediction_folds(cv, len(table), groups):
        train = train[np.isfinite(series.observed[train])]
        if len(train) and train.max() < test.min():
            train = series.known_before(train, test.min())
        if not len(train):
            raise ValueError(f"A fold has no known value of {target} to train on.")
        for column, fit in enumerate(fits.values()):
            predictions[test, column] = fit(train)(test)
    return pd.DataFrame(predictions, index=table.index, columns=list(fits))
