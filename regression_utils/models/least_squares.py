"""Ordinary and weighted least squares."""

import warnings
from collections.abc import Sequence
from itertools import compress
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin

from regression_utils.linalg.censored import CensoredFit
from regression_utils.linalg.input_checks import quote_names, validate_weights
from regression_utils.linalg.lstsq import Solution, solve_least_squares
from regression_utils.models.base import (
    LinearRegressor,
    column_names,
    validate_training_data,
)


class DependentColumnsWarning(UserWarning):
    """The data do not determine every coefficient."""


class LeastSquares(MultiOutputMixin, LinearRegressor):
    """Linear least squares, accurate in any units.

    Minimizes ``Σ vᵢ·(yᵢ − b − xᵢ·w)²`` over the coefficients ``w`` and the
    intercept ``b``, where the row weights ``vᵢ`` are 1 unless given.

    Parameters
    ----------
    fit_intercept : bool, default=True
        If False, the fit passes through the origin. ``score`` measures R² about
        the mean of ``y`` either way.

    Attributes
    ----------
    coef_ : ndarray of shape (n_inputs,) or (n_targets, n_inputs)
        Change in the target per unit of each input.
    intercept_ : float or ndarray of shape (n_targets,)
        The prediction where every input is 0.
    rank_ : int
        Number of independent inputs, not counting the intercept.
    n_features_in_ : int
        Number of inputs.
    feature_names_in_ : ndarray of str
        Present when ``X`` is a DataFrame with named columns.

    Warns
    -----
    DependentColumnsWarning
        Names the columns that are constant or linearly dependent. A constant
        column gets the coefficient 0. Of the fits that are then equally good, the
        one with the smallest standardized coefficients is returned.

    Notes
    -----
    The columns are centered and scaled. Well-conditioned problems are solved from
    their sums of products, the others by QR and the singular value decomposition,
    each with a step of refinement. Columns count as dependent only if rounding
    alone could explain their difference.

    Examples
    --------
    >>> from regression_utils import LeastSquares
    >>> flow_and_load = [[150e3, 0.12], [210e3, 0.18], [260e3, 0.13], [190e3, 0.16]]
    >>> model = LeastSquares().fit(flow_and_load, [10.1, 12.5, 11.5, 11.7])
    >>> print(f"{model.intercept_:.1f} {model.coef_[0]:.5f} {model.coef_[1]:.1f}")
    5.0 0.00001 30.0
    """

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find the coefficients.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
        y : array-like of shape (n_rows,) or (n_rows, n_targets)
        sample_weight : array-like of shape (n_rows,), optional
            A weight of 2 counts a row twice.

        Returns
        -------
        self
        """
        if self.fit_intercept not in (True, False):
            raise ValueError(
                f"fit_intercept must be True or False, not {self.fit_intercept!r}."
            )
        inputs, target = validate_training_data(self, X, y, multi_output=True)
        solution = solve_least_squares(
            inputs,
            target.reshape(len(target), -1),
            validate_weights(sample_weight, len(target)),
            fit_intercept=bool(self.fit_intercept),
        )
        single = target.ndim == 1
        self.coef_ = solution.coef[0] if single else solution.coef
        self.intercept_ = float(solution.intercept[0]) if single else solution.intercept
        self.rank_ = solution.rank
        if self.rank_ < inputs.shape[1]:
            warn_undetermined(solution, column_names(self), len(target))
        return self


def warn_undetermined(
    solution: Solution | CensoredFit, names: Sequence[str], n_rows: int
) -> None:
    """Tell the caller of ``fit`` which coefficients the data leave open."""
    findings = [f"The data determine only {solution.rank} of {len(names)} slopes."]
    if len(names) >= n_rows:
        findings.append(f"There are too few rows ({n_rows}) for so many columns.")
    if solution.constant.any():
        constant = quote_names(compress(names, solution.constant))
        findings.append(f"Constant or redundant, and so left out: {constant}.")
    if solution.dependent.any():
        dependent = quote_names(compress(names, solution.dependent))
        findings.append(
            f"Linearly dependent: {dependent}. Other coefficients for these fit "
            "equally well, so do not interpret them. Drop columns or use a penalty."
        )
    warnings.warn(" ".join(findings), DependentColumnsWarning, stacklevel=3)
