"""Nonlinear least squares that checks its answer."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import brentq, leastsq

from regression_utils.linalg.threads import one_thread

Residuals = Callable[[np.ndarray], np.ndarray]

#: Stands in for a residual that overflowed, so that the search steps back from it.
_HUGE = 1e100
#: Below this ratio of singular values, differences cannot tell two effects apart.
_SEPARABLE = 1e-7
#: The step that remains may be this share of a standard error.
_SETTLED = 1e-3
#: Residuals below this share of the target are rounding error.
_ROUNDING = 1e-9


class CurveFitError(RuntimeError):
    """No answer was found that can be trusted. The message says why."""


@dataclass(frozen=True)
class CurveFit:
    """What :func:`fit_curve` found.

    Attributes
    ----------
    coefficients, std_errors : Series
        By name. The errors take the curve as linear in the coefficients.
    correlation : DataFrame
        Between the estimates. Near ±1, the data barely separate the two.
    sse : float
        The sum of squared residuals.
    degrees_of_freedom : int
        Rows less coefficients. A row that every curve meets exactly does not count.
    """

    coefficients: pd.Series
    std_errors: pd.Series
    correlation: pd.DataFrame
    sse: float
    degrees_of_freedom: int
    _residuals: Residuals

    def __repr__(self) -> str:
        terms = (f"{name}={value:.6g}" for name, value in self.coefficients.items())
        return f"CurveFit({', '.join(terms)})"

    def profile_interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Return the values of one coefficient that an F test does not reject.

        The others are refitted at each value. An end is infinite if it lies more
        than a thousand standard errors away.
        """
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level}.")
        rise = stats.f.ppf(level, 1, self.degrees_of_freedom) / self.degrees_of_freedom
        ceiling = self.sse * (1 + rise)
        with np.errstate(all="ignore"):
            low, high = (self._profile_end(name, sign, ceiling) for sign in (-1, 1))
        return low, high

    def _profile_end(self, name: str, sign: int, ceiling: float) -> float:
        held = list(self.coefficients.index).index(name)
        if self.sse == 0:
            return self.coefficients[name]
        inside, error = self.coefficients[name], self.std_errors[name]
        # The others start at 1, in standard errors, since a search sticks near 0.
        free = np.arange(len(self.coefficients)) != held
        units = self.std_errors.to_numpy()[free]
        origin = self.coefficients.to_numpy()[free] - units
        others = np.ones(len(units))

        def refit(value: float) -> tuple[np.ndarray, float]:
            def residuals(rest: np.ndarray) -> np.ndarray:
                point = np.full(len(free), value)
                point[free] = origin + units * rest
                return self._residuals(point)

            return _descend(residuals, others)

        # Short steps, each from the last fit, follow the valley where it bends.
        for distance in np.geomspace(1, 1000, 31):
            value = self.coefficients[name] + sign * distance * error
            moved, sse = refit(value)
            if sse >= ceiling:
                return brentq(
                    lambda one: refit(one)[1] - ceiling,
                    inside,
                    value,
                    xtol=1e-8 * error,
                )
            inside, others = value, moved
        return sign * np.inf

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Return each estimate with its standard error and profile interval."""
        names = self.coefficients.index
        ends = [self.profile_interval(name, level) for name in names]
        table = pd.DataFrame(ends, names, ["low", "high"])
        table.insert(0, "estimate", self.coefficients)
        table.insert(1, "std_error", self.std_errors)
        return table


@one_thread()
def fit_curve(
    curve: Callable[..., Any],
    x: ArrayLike,
    y: ArrayLike,
    start: Mapping[str, float],
    *,
    restarts: int = 30,
) -> CurveFit:
    """Minimize ``Σ (y − curve(x, *coefficients))²``, or say why that failed.

    Levenberg-Marquardt runs from `start`, and from seeded starts scattered up to
    a hundredfold around it. The lowest end point is returned only if the search has
    settled there, every coefficient has an effect of its own there, and another
    start reached it too. No search can prove that there is no lower one.

    Parameters
    ----------
    curve : callable
        Takes `x`, then the coefficients: by the names in `start` if it uses them
        all, and otherwise in that order.
    x, y : array-like
        The inputs, with one row for each value of the target `y`.
    start : mapping
        A name and a first guess for each coefficient.
    restarts : int
        How many further starts to try, at least 1.

    Raises
    ------
    CurveFitError
        If a check fails.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils import fit_curve
    >>> def decay(t, first, rate):
    ...     return first * np.exp(-rate * t)
    >>> fit_curve(decay, [0, 1, 2, 3], [8, 4, 2, 1], {"first": 1, "rate": 1})
    CurveFit(first=8, rate=0.693147)
    """
    inputs, target = np.asarray(x, float), np.asarray(y, float)
    arguments = list(inspect.signature(curve).parameters)[1:]
    names = arguments if set(arguments) == set(start) else list(start)
    first = np.array([start[name] for name in names], float)
    if target.ndim != 1 or inputs.shape[:1] != target.shape:
        raise ValueError("x must have one row for each value of y.")
    if not all(np.isfinite(one).all() for one in (inputs, target, first)):
        raise ValueError("x, y and start must have no missing or infinite values.")
    if not 0 < len(names) < len(target):
        raise ValueError(
            f"{len(names)} coefficients need more than {len(target)} rows."
        )
    if restarts < 1:
        raise ValueError("restarts must be at least 1.")

    def residuals(coefficients: np.ndarray) -> np.ndarray:
        misses = curve(inputs, *coefficients) - target
        return np.fmax(np.fmin(misses, _HUGE), -_HUGE)

    def slopes(coefficients: np.ndarray) -> np.ndarray:
        return _jacobian(residuals, coefficients, first, noise_floor)

    noise_floor = _ROUNDING**2 * (target @ target)
    with np.errstate(all="ignore"):
        rough, found = _search(residuals, first, restarts, noise_floor)
        best, *_ = leastsq(
            residuals, rough, Dfun=slopes, full_output=True, ftol=1e-15, xtol=1e-15
        )
        jacobian, misses = slopes(best), residuals(best)
    sse = float(misses @ misses)
    if sse >= _HUGE**2:
        raise CurveFitError(
            "The curve has no finite value at any start that was tried."
        )

    lengths = np.linalg.norm(jacobian, axis=0)
    lengths[lengths == 0] = 1
    left, singular, right = np.linalg.svd(jacobian / lengths, full_matrices=False)
    if singular[-1] <= _SEPARABLE * singular[0]:
        lost = ", ".join(np.array(names)[np.abs(right[-1]) > 0.1])
        raise CurveFitError(
            f"The data do not determine {lost}: other values fit as well. "
            "Try another start, a simpler curve or a wider range of x."
        )
    # A row that every curve meets exactly, such as 0 on day 0, shows no scatter.
    freedom = int(np.sum(jacobian.any(axis=1) | (misses != 0))) - len(names)
    if freedom < 1:
        raise CurveFitError(
            "No reading is left over to estimate the noise. Rows that every curve "
            "meets, such as zero at time zero, do not count."
        )
    if np.sum((left.T @ misses) ** 2) > _SETTLED**2 * sse / freedom + noise_floor:
        raise CurveFitError(
            "The search did not settle: the error was still falling. "
            "Try another start, a simpler curve or a wider range of x."
        )
    if found < 2:
        raise CurveFitError(
            "Only one start reached the best fit, so a better one may exist. "
            "Read a start from a plot of the data, or raise restarts."
        )
    root = right.T / singular / lengths[:, None]
    spread = np.linalg.norm(root, axis=1)
    return CurveFit(
        pd.Series(best, names),
        pd.Series(spread * np.sqrt(sse / freedom), names),
        pd.DataFrame(root @ root.T / np.outer(spread, spread), names, names),
        sse,
        freedom,
        residuals,
    )


def _search(
    residuals: Residuals, first: np.ndarray, restarts: int, noise_floor: float
) -> tuple[np.ndarray, int]:
    """Return the lowest end point, and how many starts ended as low."""
    decades = np.geomspace(0.1, 2, restarts)[:, None]
    draws = np.random.default_rng(0).uniform(-1, 1, (restarts, len(first)))
    scattered = np.where(first == 0, draws, first) * 10 ** (decades * draws)
    ends = [_descend(residuals, start) for start in (first, *scattered)]
    lowest = min(sse for _, sse in ends)
    ties = [end for end in ends if end[1] <= lowest * (1 + 1e-7) + noise_floor]

    # Swapped terms or signs can give one curve twice: keep the start's meaning.
    def distance(end: tuple[np.ndarray, float]) -> float:
        sizes = np.abs(end[0]) + np.abs(first) + np.finfo(float).tiny
        return float(np.sum(((end[0] - first) / sizes) ** 2))

    nearest, _ = min(ties, key=distance)
    return nearest, len(ties)


def _descend(residuals: Residuals, start: np.ndarray) -> tuple[np.ndarray, float]:
    end = start
    if len(start):
        end = leastsq(residuals, start, full_output=True, ftol=1e-12, xtol=1e-12)[0]
    return end, float(np.sum(residuals(end) ** 2))


def _jacobian(
    residuals: Residuals, point: np.ndarray, first: np.ndarray, noise_floor: float
) -> np.ndarray:
    """Return central differences, with steps in proportion to each coefficient."""
    columns = []
    for unit, value, guess in zip(np.eye(len(point)), point, first, strict=True):
        # Near zero such a step is lost in rounding, and the guess gives the size.
        for size in (abs(value), max(abs(value), abs(guess) or 1.0)):
            step = 1e-5 * size
            rise = residuals(point + step * unit) - residuals(point - step * unit)
            if rise @ rise > noise_floor:
                break
        columns.append(rise / (2 * step))
    return np.column_stack(columns)
