"""What the linear estimators share: input checks, column names and ``predict``."""

from typing import Any

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import (
    check_is_fitted,
    validate_data,
)

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.input_checks import (
    as_floats,
    require_finite,
    validate_target,
)
from regression_utils.linalg.threads import one_thread


class LinearRegressor(RegressorMixin, BaseEstimator):
    """Base of the regressors that predict ``X @ coef_ + intercept_``."""

    coef_: FloatArray
    intercept_: Any

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the target for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The same columns as in ``fit``, in the same units.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_targets)
        """
        return linear_scores(validate_new_rows(self, X), self.coef_, self.intercept_)


def linear_scores(inputs: FloatArray, coef: FloatArray, intercept: Any) -> FloatArray:
    """Return each row's inputs times the coefficients, plus the intercept."""
    with one_thread(inputs.size):
        return inputs @ coef.T + intercept


def validate_training_data(
    estimator: BaseEstimator,
    X: Any,
    y: Any,
    *,
    multi_output: bool = False,
    labels: bool = False,
    reset: bool = True,
) -> tuple[FloatArray, NDArray[Any]]:
    """Return ``X`` and ``y`` as finite arrays, which may share the caller's memory.

    Sets ``n_features_in_`` and ``feature_names_in_`` on the estimator or, without
    ``reset``, checks against them. With ``labels``, ``y`` keeps its type.
    """
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, "
            "but the target y is None."
        )
    inputs = _validate_inputs(estimator, X, reset=reset)
    return inputs, validate_target(y, inputs, multi_output=multi_output, labels=labels)


def validate_new_rows(estimator: BaseEstimator, X: Any) -> FloatArray:
    """Return ``X`` as a finite array with the columns that the estimator learned."""
    if not hasattr(estimator, "coef_"):
        check_is_fitted(estimator, "coef_")
    return _validate_inputs(estimator, X, reset=False)


def column_names(estimator: BaseEstimator) -> list[str]:
    """Return the fitted DataFrame's column names, or x0, x1, ... for an array."""
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    return [f"x{column}" for column in range(estimator.n_features_in_)]


def _validate_inputs(estimator: BaseEstimator, X: Any, *, reset: bool) -> FloatArray:
    inputs = as_floats(X, "X", ensure_2d=True)
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    require_finite(inputs, X, "X")
    return inputs
