"""Which penalties to try."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from regression_utils.linalg.arrays import EPSILON, FloatArray, Mask
from regression_utils.linalg.moments import Moments
from regression_utils.linalg.paths import fit_paths

# A change of the squared error by less than this share is not worth a search.
_SLIGHT = 1e-3
_MOST_DECADES = 10


def penalty_grid(alphas: Any, l1_ratio: Any, moments: Moments) -> FloatArray:
    """Check the penalties, or lay them out for the first set of ``moments``."""
    if not (isinstance(l1_ratio, Real) and 0 <= float(l1_ratio) <= 1):
        raise ValueError(
            f"l1_ratio must be one number, 0 (ridge) to 1 (lasso), not {l1_ratio!r}."
        )
    l1_ratio = float(l1_ratio)
    if not isinstance(alphas, Integral):
        grid = np.asarray(alphas, dtype=np.float64)
        if grid.ndim != 1 or not grid.size or not (grid >= 0).all() or np.inf in grid:
            raise ValueError(
                "alphas must be a count, or a list of finite penalties of 0 or more."
            )
        return np.sort(grid)[::-1].copy()
    if alphas < 2:
        raise ValueError(
            f"alphas={alphas} asks for a grid of that many penalties, and a grid needs "
            f"two. For the single penalty {alphas}, pass [{alphas}]."
        )
    steps = np.arange(int(alphas)) / (int(alphas) - 1)
    if l1_ratio == 0:
        return 10 ** (3 - 9 * steps)
    if moments.covariances is None:
        root = moments.root(0)
        xy, depth = root[:, -1] @ root[:, :-1], 1e-3
    else:
        xy, depth = moments.covariances[0, -1, :-1], 1e-4
    # A hair above the first knot, so that rounding lets no input in.
    top = (1 + 1e-12) * np.abs(xy / moments.scales[0, :-1]).max() / l1_ratio or 1.0
    # The ridge part does not scale with y, so it must fade in any unit of y as well.
    return top * (depth / max(1, top * (1 - l1_ratio))) ** steps


def deeper_grid(
    moments: Moments,
    alphas: FloatArray,
    l1_ratio: float,
    last_coef: FloatArray,
    least_error: float,
) -> FloatArray | None:
    """Stretch a grid down to where the fit is that of least squares, if it is not yet.

    Nearly equal inputs whose difference matters need a tiny penalty, and the error
    can be flat, or even rise, on the way there. So the test is how much the last fit
    leaves unexplained, beside ``least_error``, the best that validation has found.
    """
    first = np.zeros(1, dtype=np.intp)

    def training_errors(coef: FloatArray) -> FloatArray:
        return moments.mean_squared_errors(coef, first, first)[0]

    last = training_errors(last_coef[None, None])[0]
    if np.isinf(moments.scales[0, -1]) or (
        last - _lowest_error(moments) <= _SLIGHT * least_error
    ):
        return None
    floor = training_errors(fit_paths(moments, 1, np.zeros(1), l1_ratio))[0]
    ladder = alphas[-1] * 0.1 ** np.arange(1, _MOST_DECADES)
    left = training_errors(fit_paths(moments, 1, ladder, l1_ratio)) - floor
    short = np.count_nonzero(left > _SLIGHT * max(floor, _SLIGHT * least_error))
    return np.geomspace(alphas[0], alphas[-1] * 0.1 ** (short + 2), len(alphas))


def is_better_beyond(errors: FloatArray, beyond: Mask) -> bool:
    """Say whether the marked, smallest penalties win, by errors (alphas × folds).

    Unless the error is still falling where they start, they must win by a standard
    error: among so many penalties, some win by chance.
    """
    within, outside = errors[~beyond], errors[beyond]
    best = within.mean(axis=1).argmin()
    gains = within[best] - outside[outside.mean(axis=1).argmin()]
    falling = best == len(within) - 1
    chance = 0 if falling else gains.std() / np.sqrt(max(len(gains) - 1, 1))
    return bool(gains.mean() > max(chance, _SLIGHT * within[best].mean()))


def _lowest_error(moments: Moments) -> float:
    """Estimate the training error of least squares, without reading the rows again."""
    if moments.covariances is None:
        return 0.0
    gram, xy = moments.standardized(slice(1))
    values, vectors = np.linalg.eigh(gram[0])
    # Where inputs are dependent, both a product and its divisor are only rounding.
    explained = (xy[0] @ vectors) ** 2 / np.maximum(values, 100 * EPSILON)
    return float(moments.covariances[0, -1, -1] - explained.sum())
