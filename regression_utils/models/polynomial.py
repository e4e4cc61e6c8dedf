"""Polynomial regression in a basis that is orthogonal on the training data."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from math import comb, prod
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from regression_utils.linalg.arrays import (
    EPSILON,
    FloatArray,
    column_means,
    column_spreads,
)
from regression_utils.linalg.input_checks import validate_weights
from regression_utils.linalg.lstsq import solve_least_squares
from regression_utils.linalg.threads import one_thread
from regression_utils.models.base import (
    column_names,
    linear_scores,
    validate_new_rows,
    validate_training_data,
)
from regression_utils.models.least_squares import warn_undetermined

MAX_DEGREE = 100
MAX_TERMS = 5000

# The (input, power) pairs of one product: ((0, 2), (3, 1)) is x0²·x3.
_Term = tuple[tuple[int, int], ...]


class PolynomialRegression(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Least squares on all powers and products of the inputs up to a degree.

    Minimizes ``Σ vᵢ·(yᵢ − p(xᵢ))²`` over the polynomials ``p`` of total degree at
    most ``degree``, where the row weights ``vᵢ`` are 1 unless given.

    Parameters
    ----------
    degree : int, default=2
        From 0 (the mean) to 100. A model may have up to 5,000 terms.

    Attributes
    ----------
    coef_ : ndarray of shape (n_terms,) or (n_targets, n_terms)
        Coefficients of the raw powers, in the order of scikit-learn's
        ``PolynomialFeatures(degree, include_bias=False)``.
    intercept_ : float or ndarray of shape (n_targets,)
        The prediction where every input is 0.
    powers_ : ndarray of shape (n_terms, n_inputs)
        The power of each input in each term.
    term_names_ : list of str
        Such as ``"mlss^2"`` and ``"do mlss"``.
    rank_ : int
        Number of independent terms, not counting the intercept.
    n_features_in_ : int
        Number of inputs.
    feature_names_in_ : ndarray of str
        Present when ``X`` is a DataFrame with named columns.

    Warns
    -----
    DependentColumnsWarning
        Names the terms that the data cannot determine. An input with k distinct
        values gets no power above k − 1.

    Notes
    -----
    Both ``fit`` and ``predict`` use products of polynomials that are orthogonal on
    each input's training values. Use ``predict`` to evaluate the curve: at a high
    degree, a sum of raw powers times ``coef_`` loses its digits to cancellation.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils import PolynomialRegression
    >>> x = np.arange(6.0)
    >>> model = PolynomialRegression(2).fit(x[:, None], 5 + 3 * x - 0.5 * x**2)
    >>> round(model.intercept_, 6), model.coef_.round(6).tolist()
    (5.0, [3.0, -0.5])
    """

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find the polynomial.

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
        inputs, target = validate_training_data(self, X, y, multi_output=True)
        weights = validate_weights(sample_weight, len(target))
        if weights is not None:
            used = weights > 0
            inputs, target, weights = inputs[used], target[used], weights[used]
        self._terms = _list_terms(inputs.shape[1], self.degree)
        with one_thread(inputs.size):
            self._bases = [_Basis.build(x, weights, self.degree) for x in inputs.T]
        self._solution = solve_least_squares(
            self._design(inputs), target.reshape(len(target), -1), weights
        )

        intercept, coef = self._raw_coefficients()
        self.coef_ = coef[0] if target.ndim == 1 else coef
        self.intercept_ = float(intercept[0]) if target.ndim == 1 else intercept
        self.rank_ = self._solution.rank
        self.powers_ = np.zeros((len(self._terms), inputs.shape[1]), dtype=int)
        for row, term in zip(self.powers_, self._terms, strict=True):
            for column, power in term:
                row[column] = power
        names = column_names(self)
        self.term_names_ = [
            " ".join(names[j] + (f"^{power}" if power > 1 else "") for j, power in term)
            for term in self._terms
        ]
        if self.rank_ < len(self._terms):
            warn_undetermined(self._solution, self.term_names_, len(target))
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Evaluate the polynomial at each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_targets)
        """
        design = self._design(validate_new_rows(self, X))
        predictions = linear_scores(
            design, self._solution.coef, self._solution.intercept
        )
        return predictions[:, 0] if self.coef_.ndim == 1 else predictions

    def _design(self, inputs: FloatArray) -> FloatArray:
        with one_thread(inputs.size):
            values = [b.evaluate(x) for b, x in zip(self._bases, inputs.T, strict=True)]
        design = np.ones((len(self._terms), len(inputs)))
        for row, term in zip(design, self._terms, strict=True):
            for column, power in term:
                row *= values[column][power]
        return design.T

    def _raw_coefficients(self) -> tuple[FloatArray, FloatArray]:
        """Multiply out each product of basis polynomials, and collect like powers."""
        expansions = [basis.raw_powers().tolist() for basis in self._bases]
        n_targets = len(self._solution.intercept)
        raw = np.empty((n_targets, len(self._terms) + 1))
        for target, coefficients in enumerate(self._solution.coef.tolist()):
            sums: dict[_Term, float] = defaultdict(float)
            for term, coefficient in zip(self._terms, coefficients, strict=True):
                lower = [[(j, k) for k in range(power + 1)] for j, power in term]
                for factors in product(*lower):
                    sums[tuple(pair for pair in factors if pair[1])] += prod(
                        (
                            expansions[j][power][k]
                            for (j, power), (_, k) in zip(term, factors, strict=True)
                        ),
                        start=coefficient,
                    )
            raw[target] = [sums[term] for term in [(), *self._terms]]
        return raw[:, 0] + self._solution.intercept, raw[:, 1:]


def _list_terms(n_inputs: int, degree: int) -> list[_Term]:
    if not isinstance(degree, Integral) or not 0 <= degree <= MAX_DEGREE:
        raise ValueError(
            f"degree must be a whole number from 0 to {MAX_DEGREE}, not {degree!r}."
        )
    n_terms = comb(n_inputs + degree, degree) - 1
    if n_terms > MAX_TERMS:
        raise ValueError(
            f"Degree {degree} in {n_inputs} inputs has {n_terms:,} terms, and the "
            f"limit is {MAX_TERMS:,}. Lower the degree or use fewer inputs."
        )
    return [
        tuple(Counter(columns).items())
        for total in range(1, degree + 1)
        for columns in combinations_with_replacement(range(n_inputs), total)
    ]


@dataclass(frozen=True)
class _Basis:
    """Polynomials q₀ = 1, q₁, ... in z = (x − center)/scale, by Arnoldi's method.

    ``z·q[k] = Σⱼ recurrence[k, j]·q[j]``. Those of a degree that the data cannot
    determine are zero.
    """

    center: float
    scale: float
    recurrence: FloatArray

    @classmethod
    def build(cls, x: FloatArray, weights: FloatArray | None, degree: int) -> Self:
        center = column_means(x[:, None], weights)
        spread = column_spreads(x[:, None] - center, center)[0] / np.sqrt(len(x))
        recurrence = np.zeros((degree, degree + 1))
        if spread == 0:
            return cls(center[0], 1.0, recurrence)
        z = (x - center) / spread
        noise = 4 * EPSILON * np.abs(x).max() / spread
        n_distinct = 1 + int(np.count_nonzero(np.diff(np.sort(z)) > noise))
        vectors = np.empty((degree + 1, len(x)))
        shares = np.ones(len(x)) if weights is None else weights
        vectors[0] = np.sqrt(shares / shares.sum())
        for k in range(min(degree, n_distinct - 1)):
            vector = z * vectors[k]
            for _ in range(2):  # Once is not enough to stay orthogonal.
                overlap = vectors[: k + 1] @ vector
                vector -= overlap @ vectors[: k + 1]
                recurrence[k, : k + 1] += overlap
            recurrence[k, k + 1] = np.sqrt(vector @ vector)
            vectors[k + 1] = vector / recurrence[k, k + 1]
        return cls(center[0], spread, recurrence)

    def evaluate(self, x: FloatArray) -> FloatArray:
        """Return the value of each polynomial (rows) at each x (columns)."""
        z = (x - self.center) / self.scale
        return self._recur(np.ones(len(x)), lambda q: z * q)

    def raw_powers(self) -> FloatArray:
        """Return each polynomial's (rows) coefficients of 1, x, x², ... (columns)."""
        one = np.zeros(len(self.recurrence) + 1)
        one[0] = 1
        with np.errstate(over="ignore", invalid="ignore"):
            return self._recur(
                one, lambda q: (np.append(0, q[:-1]) - self.center * q) / self.scale
            )

    def _recur(
        self, one: FloatArray, times_z: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        q = np.zeros((len(self.recurrence) + 1, len(one)))
        q[0] = one
        for k, row in enumerate(self.recurrence):
            if row[k + 1] == 0:
                break
            q[k + 1] = (times_z(q[k]) - row[: k + 1] @ q[: k + 1]) / row[k + 1]
        return q
