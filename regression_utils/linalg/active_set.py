"""Exact elastic-net fits, found by searching for the signs of the coefficients.

Once the signs are known, the fit solves a linear system. The search lowers the
objective at every step, so it ends, however ill-conditioned the inputs are.
"""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from regression_utils.linalg.arrays import FloatArray, Rows

_Step = Callable[[Rows, FloatArray], FloatArray]

_ROUNDING = 1e-14


def search_signs(
    coef: FloatArray,
    l1: FloatArray,
    solve: _Step,
    correlate: _Step,
    *,
    one_at_a_time: bool,
) -> None:
    """Move each row of ``coef``, in place, to the minimum of its own problem.

    ``solve`` gives the minimum for fixed signs, and ``correlate`` each input's
    covariance with the residual.
    """
    signs = np.sign(coef)
    last_optimal = np.full_like(signs, np.nan)
    pending = np.arange(len(coef))
    for _ in range(100 + 50 * coef.shape[1]):
        goal = solve(pending, signs[pending])
        crossed = goal * signs[pending] < 0
        blocked = crossed.any(axis=1)

        # Go toward the goal until a coefficient reaches zero, and drop that input.
        retreating = pending[blocked]
        if len(retreating):
            start = coef[retreating]
            move = goal[blocked] - start
            reach = np.full_like(start, np.inf)
            np.divide(-start, move, out=reach, where=crossed[blocked])
            step = reach.min(axis=1, keepdims=True)
            coef[retreating] = (start + step * move) * (reach > step)
            signs[retreating] *= reach > step

        # At the goal, admit inputs that pull on the residual harder than the penalty.
        growing = pending[~blocked]
        if len(growing):
            goal, pattern = goal[~blocked], signs[growing]
            coef[growing] = goal
            pull = correlate(growing, goal)
            excess = excess_pull(pull, goal, l1[growing])
            admitted = excess > 0
            if one_at_a_time:
                admitted &= np.arange(excess.shape[1]) == excess.argmax(axis=1)[:, None]
            # Coming back to the same signs means that only rounding was pulling.
            progress = (pattern != last_optimal[growing]).any(axis=1)
            last_optimal[growing] = pattern
            signs[growing] = np.where(admitted, np.sign(pull), pattern)
            growing = growing[admitted.any(axis=1) & progress]

        pending = np.concatenate([retreating, growing])
        if not len(pending):
            return
    warnings.warn(
        "The penalized fit did not settle. Use a larger alpha, or drop inputs that "
        "nearly repeat others.",
        ConvergenceWarning,
        stacklevel=2,
    )


def excess_pull(pull: FloatArray, coef: FloatArray, l1: FloatArray) -> FloatArray:
    """Return a measure that is positive for each unused input that should enter."""
    limit = l1 + _ROUNDING * np.abs(coef).sum(axis=1)
    return np.abs(pull) * (coef == 0) - limit[:, None]
