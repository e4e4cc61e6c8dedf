"""Regression on a target that is partly below or above its reporting limits."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from regression_utils.linalg.arrays import FloatArray, Mask
from regression_utils.linalg.censored import NoMaximumError, fit_censored
from regression_utils.linalg.input_checks import quote_names, validate_weights
from regression_utils.models.base import (
    LinearRegressor,
    column_names,
    validate_training_data,
)
from regression_utils.models.least_squares import warn_undetermined


class ExactFitWarning(UserWarning):
    """The fit passes through every value, so the scatter is unknown."""


class CensoredRegression(LinearRegressor):
    """Linear regression by maximum likelihood, where some results are only limits.

    The model is ``y = b + x·w + σ·ε`` with standard normal ``ε``, also called the
    Tobit model. A measured row counts by its density. A row reported as "<0.05"
    counts by the probability of lying below 0.05, so no value is put in its place.
    Each row may have its own limit, on either side.

    Parameters
    ----------
    log : bool, default=False
        Model ``ln(y)``, as suits most concentrations. Give ``y`` and its limits in
        the original unit. The coefficients and ``scale_`` then describe ``ln(y)``.

    Attributes
    ----------
    coef_ : ndarray of shape (n_inputs,)
        Change in the target, or in its logarithm, per unit of each input.
    intercept_ : float
        The fitted target, or its logarithm, where every input is 0.
    scale_ : float
        The standard deviation σ about the line. As the most likely value, it is not
        corrected for the number of coefficients.
    std_errors_ : ndarray of shape (n_inputs,)
        Standard errors of ``coef_``. They assume independent rows and a large sample,
        and are NaN for a coefficient that the data do not determine.
    intercept_std_error_ : float
        Standard error of ``intercept_``.
    covariance_ : ndarray of shape (n_inputs + 2, n_inputs + 2)
        Covariance of the intercept, the coefficients and ``ln(scale_)``, in that
        order, as R's ``survreg`` gives it.
    log_likelihood_ : float
        Of ``y`` in its original unit, so fits with and without ``log`` compare.

    Warns
    -----
    DependentColumnsWarning
        Names the columns that are constant or linearly dependent.
    ExactFitWarning
        If nothing is censored and the line passes through every value.

    Notes
    -----
    ``score`` takes every ``y`` as measured, so it is no guide where many are limits.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils import CensoredRegression
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(2000, 1))
    >>> true = np.exp(0.5 * X[:, 0] + rng.normal(0, 0.3, 2000))
    >>> reported, below = np.maximum(true, 1.2), true < 1.2
    >>> model = CensoredRegression(log=True).fit(X, reported, below=below)
    >>> print(f"{below.mean():.1f} {model.coef_[0]:.1f} {model.scale_:.1f}")
    0.6 0.5 0.3
    """

    def __init__(self, log: bool = False) -> None:
        self.log = log

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        below: ArrayLike | None = None,
        above: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Find the most likely coefficients and scatter.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The inputs, in any units.
        y : array-like of shape (n_rows,)
            The measured value or, in a censored row, the limit.
        below : array-like of bool, of shape (n_rows,), optional
            True where the value is known only to lie below ``y``.
        above : array-like of bool, of shape (n_rows,), optional
            True where the value is known only to lie above ``y``.
        sample_weight : array-like of shape (n_rows,), optional
            A weight of 2 counts a row twice, in the standard errors too.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            Names the cause if no fit is the most likely: every value is a limit, an
            input sets apart rows that are all censored, or a line passes through all
            the measured values and agrees with all the limits.
        """
        if self.log not in (True, False):
            raise ValueError(f"log must be True or False, not {self.log!r}.")
        inputs, target = validate_training_data(self, X, y)
        weights = validate_weights(sample_weight, len(target))
        low, high = _mask(below, "below", target), _mask(above, "above", target)
        _refuse_rows(low & high, "A row cannot be both below and above its limit")
        if self.log:
            _refuse_rows(
                target <= 0,
                "With log=True, y must be above 0. Give a non-detect as its limit, "
                "and mark it in below",
            )
            target = np.log(target)
        try:
            fit = fit_censored(inputs, target, low, high, weights)
        except NoMaximumError as error:
            if not error.inputs:
                raise
            blamed = quote_names(column_names(self)[at] for at in error.inputs)
            raise NoMaximumError(f"{error} Look at {blamed}.", error.inputs) from None

        self.coef_, self.intercept_, self.scale_ = fit.coef, fit.intercept, fit.scale
        self.covariance_, self.log_likelihood_ = fit.covariance, fit.log_likelihood
        if self.log:
            logs = target if weights is None else weights * target
            self.log_likelihood_ -= float(logs[~(low | high)].sum())
        errors = np.sqrt(fit.covariance.diagonal())
        if fit.rank < inputs.shape[1]:
            warn_undetermined(fit, column_names(self), len(target))
            errors[1:-1][fit.constant | fit.dependent] = np.nan
        if fit.scale == 0:
            warnings.warn(
                "The line passes through every value, so the scatter and the standard "
                "errors cannot be estimated.",
                ExactFitWarning,
                stacklevel=2,
            )
            errors[:] = np.nan
        self.intercept_std_error_, self.std_errors_ = float(errors[0]), errors[1:-1]
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the mean of the true value, which may lie beyond a limit.

        With ``log=True`` that is ``exp(b + x·w + σ²/2)``, in the original unit. The
        median is ``exp(b + x·w)``.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The same columns as in ``fit``, in the same units.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        line = super().predict(X)
        return np.exp(line + self.scale_**2 / 2) if self.log else line

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = bool(self.log)
        return tags


def _mask(marks: Any, role: str, target: FloatArray) -> Mask:
    if marks is None:
        return np.zeros(len(target), dtype=bool)
    values = np.asarray(marks)
    if values.shape != target.shape or (
        values.dtype != bool and not set(values.tolist()) <= {0, 1}
    ):
        raise ValueError(
            f"{role} must be True or False for each of the {len(target)} rows. It "
            "marks the censored rows; their limits go in y."
        )
    return values.astype(bool, copy=False)


def _refuse_rows(faulty: Mask, rule: str) -> None:
    if faulty.any():
        raise ValueError(
            f"{rule}: {faulty.sum()} of {len(faulty)} rows, the first at position "
            f"{faulty.argmax()}."
        )
