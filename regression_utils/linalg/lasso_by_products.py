"""The exact lasso path of many folds at once, from their sums of products."""

import numpy as np
from scipy.linalg.blas import dger

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.moments import SMALLEST_TRUSTED_SHARE


def lasso_paths(gram: FloatArray, xy: FloatArray, alphas: FloatArray) -> FloatArray:
    """Minimize ``½·wᵀGw − xyᵀw + α·‖w‖₁`` for each fold and descending ``α``.

    Between the penalties at which an input enters or leaves, the solution is linear
    in ``α``. Sweeping the active inputs out of ``[G | xy]`` gives that line for the
    active coefficients and for the other inputs' correlations with the residual.
    An input that depends on the active ones is kept out, so the caller must check
    the result (folds × alphas × inputs).
    """
    n_folds, n_inputs = xy.shape
    folds = np.arange(n_folds)
    # BLAS updates each fold's table in place only if it is contiguous.
    table = np.ascontiguousarray(np.concatenate([gram, xy[:, None]], axis=1))
    pivots, level = table[:, :-1].diagonal(axis1=1, axis2=2), table[:, -1]
    signs = np.zeros((n_folds, n_inputs))
    knots, levels, slopes, patterns = [], [], [], []
    with np.errstate(divide="ignore", invalid="ignore"):
        for _ in range(20 * n_inputs):
            slope = (signs[:, None] @ table[:, :-1])[:, 0]
            side = np.sign(level)
            entering = pivots > SMALLEST_TRUSTED_SHARE
            leaving = signs * side < 0
            # Swept pivots are negative, so an active input never counts as entering.
            events = level / (side * entering - slope)
            events = np.where((entering | leaving) & (events < np.inf), events, 0)
            chosen = events.argmax(axis=1)
            knot = events[folds, chosen]
            knots.append(knot)
            levels.append(level.copy())
            slopes.append(slope)
            patterns.append(signs.copy())
            moving = knot > alphas[-1]
            if not moving.any():
                break
            fold, chosen = folds[moving], chosen[moving]
            column = table[fold, :, chosen]
            pivot = pivots[fold, chosen]
            signs[fold, chosen] = side[fold, chosen] * (pivot > 0)
            for at, weight, line in zip(fold, -1 / pivot, column, strict=True):
                dger(weight, line[:-1], line, a=table[at].T, overwrite_a=True)
            column /= np.abs(pivot)[:, None]
            table[fold, :, chosen] = column
            table[fold, chosen] = column[:, :-1]
            table[fold, chosen, chosen] = -1 / pivot

    passed = np.minimum.accumulate(knots)[:-1, :, None] > alphas
    segment = passed.sum(axis=0) * n_folds + folds[:, None]
    active = np.array(patterns) != 0
    intercepts, gradients = (
        (active * lines).reshape(-1, n_inputs).take(segment, axis=0)
        for lines in (levels, slopes)
    )
    return intercepts + alphas[:, None] * gradients
