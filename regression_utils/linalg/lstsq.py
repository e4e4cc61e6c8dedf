"""Least squares: quick where that is safe, careful elsewhere."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from regression_utils.linalg.arrays import (
    EPSILON,
    FloatArray,
    column_means,
    column_spreads,
    compress_columns,
    row_blocks,
)
from regression_utils.linalg.threads import one_thread

# Sums of products square the condition number. Up to the first limit on that square,
# plain refinement wins back the lost digits. Up to the second, refinement in extended
# precision does. Beyond it, the solver turns to QR.
_PLAIN_LIMIT = 1e5
_PRODUCTS_LIMIT = 1e10
# With so many rows and so many inputs, a few long products are nearly all the work.
_BROAD_ENOUGH_FOR_THREADS = 1000


@dataclass(frozen=True)
class Solution:
    """Coefficients (targets × inputs) and what the data could not determine."""

    coef: FloatArray
    intercept: FloatArray
    rank: int
    constant: NDArray[np.bool_]
    dependent: NDArray[np.bool_]


def solve_least_squares(
    X: FloatArray,
    Y: FloatArray,
    weights: FloatArray | None = None,
    *,
    fit_intercept: bool = True,
) -> Solution:
    """Minimize the weighted squared error of each column of ``Y``.

    Among equally good fits, return the one with the smallest standardized
    coefficients, which is the same in any units.
    """
    broad = min(X.shape) >= _BROAD_ENOUGH_FOR_THREADS
    with nullcontext() if broad else one_thread(X.size):
        return _solve(X, Y, weights, fit_intercept)


def _solve(
    X: FloatArray, Y: FloatArray, weights: FloatArray | None, fit_intercept: bool
) -> Solution:
    n_rows, n_inputs = X.shape
    x_means = column_means(X, weights) if fit_intercept else np.zeros(n_inputs)
    y_means = column_means(Y, weights) if fit_intercept else np.zeros(Y.shape[1])

    # A column of ones absorbs the rounding of the means.
    design = np.empty((n_rows, n_inputs + 1), order="F" if np.isfortran(X) else "C")
    design[:, 0] = fit_intercept
    np.subtract(X, x_means, out=design[:, 1:])
    targets = Y - y_means
    if weights is not None:
        weights = weights / weights.mean()
        design *= np.sqrt(weights)[:, None]
        targets *= np.sqrt(weights)[:, None]

    offsets = np.append(0.0, x_means)
    norms = column_spreads(design, offsets)
    varies = norms > 0
    if not varies.all():
        design = design[:, varies]
    design /= norms[varies]

    coef = np.zeros((n_inputs + 1, Y.shape[1]))
    dependent = np.zeros(n_inputs + 1, dtype=bool)
    rank = 0
    if varies.any():
        scales = norms[varies, None]
        # An offset leaves fewer of a column's digits to describe its variation.
        noise = EPSILON * (1 + np.abs(offsets[varies]) / norms[varies] * n_rows**0.5)
        fit = _solve_by_products(design, targets, noise) or _solve_by_svd(
            design, targets, noise
        )
        coef[varies] = fit.solution / scales
        rank, dependent[varies] = fit.rank, fit.dependent
        if fit.inverse_root is not None:
            sizes = np.append(norms, column_spreads(targets, y_means))
            gradient = _precise_gradient(
                X, Y, weights, np.append(offsets, y_means), sizes, coef
            )[varies]
            coef[varies] += fit.inverse_root @ (fit.inverse_root.T @ gradient) / scales
    intercept = y_means - x_means @ coef[1:] + coef[0]
    rank -= fit_intercept
    return Solution(coef[1:].T, intercept, rank, ~varies[1:], dependent[1:])


class _ScaledFit(NamedTuple):
    solution: FloatArray
    rank: int
    dependent: NDArray[np.bool_]
    # W such that W·Wᵀ inverts designᵀ·design, if the solution still needs refining.
    inverse_root: FloatArray | None


def _solve_by_products(
    design: FloatArray, targets: FloatArray, noise: FloatArray
) -> _ScaledFit | None:
    """Solve by Cholesky's method, or return None if that would lose digits."""
    wide = design.shape[1] > design.shape[0]
    gram = design @ design.T if wide else design.T @ design
    factor, failed = lapack.dpotrf(gram)
    if failed:
        return None
    gram_norm = np.abs(gram).sum(axis=0).max()
    reciprocal_condition, _ = lapack.dpocon(factor, gram_norm)
    if reciprocal_condition < max(1 / _PRODUCTS_LIMIT, 16 * noise.max() ** 2):
        return None

    def solve(residuals: FloatArray) -> FloatArray:
        if wide:
            return design.T @ lapack.dpotrs(factor, residuals)[0]
        return lapack.dpotrs(factor, design.T @ residuals)[0]

    solution = solve(targets)
    inverse_root = None
    if wide or reciprocal_condition > 1 / _PLAIN_LIMIT:
        solution += solve(targets - design @ solution)
    else:
        inverse_root = lapack.dtrtri(factor)[0]
    return _ScaledFit(solution, len(gram), np.full(len(noise), wide), inverse_root)


def _solve_by_svd(
    design: FloatArray, targets: FloatArray, noise: FloatArray
) -> _ScaledFit:
    """Solve by QR and SVD, dropping only directions that rounding alone explains."""
    n_rows, n_columns = design.shape
    triangle = compress_columns(design, targets)
    left, singular, right = np.linalg.svd(
        triangle[:n_columns, :n_columns], full_matrices=False
    )
    arithmetic = EPSILON * singular[0] * (8 + np.sqrt(max(n_rows, n_columns)))
    kept = singular > arithmetic + np.linalg.norm(right * noise, axis=1)
    inverse_root = right[kept].T / singular[kept]
    solution = inverse_root @ (left[:, kept].T @ triangle[:n_columns, n_columns:])
    dependent = np.square(right[kept]).sum(axis=0) < 1 - 1e-12
    return _ScaledFit(solution, int(kept.sum()), dependent, inverse_root)


def _precise_gradient(
    X: FloatArray,
    Y: FloatArray,
    weights: FloatArray | None,
    means: FloatArray,
    norms: FloatArray,
    coef: FloatArray,
) -> FloatArray:
    """Return designᵀ·residuals from the raw data, with about six extra digits.

    ``means`` and ``norms`` describe the columns of [1, X, Y]. Each factor is split
    into a whole number of grid steps and a small rest. Products of the whole numbers
    add up without rounding, so only the rests carry any error.
    """
    n_columns, n_targets = coef.shape
    norms = np.where(norms > 0, norms, np.maximum(np.abs(means), 1.0))
    grid = _grid(norms)
    whole_means, rest_means = _split(means / grid)
    # residuals = [1, X, Y]·factors, with the columns and residuals in grid steps.
    factors = np.vstack([-coef, np.eye(n_targets)]) * grid[:, None] / grid[n_columns:]
    factor_grid = _grid(np.abs(factors).sum(axis=0))
    whole_factors, rest_factors = _split(factors / factor_grid) * factor_grid
    exact, small = np.zeros((2, len(grid), n_targets))
    for rows in row_blocks(len(X)):
        rest = np.column_stack([np.ones(len(X[rows])), X[rows], Y[rows]])
        rest /= grid
        whole = np.rint(rest)
        rest -= whole
        rest -= rest_means
        whole -= whole_means
        residuals = whole @ whole_factors + (whole @ rest_factors + rest @ factors)
        if weights is not None:
            residuals *= weights[rows, None]
        whole_residuals, rest_residuals = _split(residuals)
        exact += whole.T @ whole_residuals
        small += whole.T @ rest_residuals + rest.T @ residuals
    return ((exact + small) * (grid / norms)[:, None] * grid[n_columns:])[:n_columns]


def _grid(sizes: FloatArray) -> FloatArray:
    """Return powers of two that divide each size into at most 2²⁶ steps."""
    return np.ldexp(1.0, np.frexp(sizes)[1] - 26)


def _split(values: FloatArray) -> FloatArray:
    whole = np.rint(values)
    return np.stack([whole, values - whole])
