"""A calibration line, read backward."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.optimize import brentq, minimize_scalar


class Calibration:
    """A straight calibration line whose noise may grow with the concentration.

    The model is ``reading = intercept + slope·C + ε``, where ``ε`` is normal with the
    standard deviation ``a + b·C``. The line is weighted least squares, and ``b/a``
    maximizes the restricted likelihood. Bands allow for the error in ``a`` and ``b``
    through Satterthwaite's degrees of freedom.

    Parameters
    ----------
    standards, readings : array-like
        The known concentrations, and what the instrument read for each.
    constant_noise : bool
        Hold ``b`` at zero, which gives ordinary least squares.
    level : float
        The share of new readings that the two-sided band should hold.

    Attributes
    ----------
    intercept, slope : float
        The line.

    Examples
    --------
    >>> from regression_utils import Calibration
    >>> line = Calibration([0, 0, 5, 5, 10, 10], [0.9, 1.1, 10.8, 11.2, 20.6, 21.4])
    >>> round(line.concentration(7)[0], 2)
    3.0
    """

    def __init__(
        self,
        standards: ArrayLike,
        readings: ArrayLike,
        *,
        constant_noise: bool = False,
        level: float = 0.99,
    ) -> None:
        x, y = np.asarray(standards, float), np.asarray(readings, float)
        if x.ndim != 1 or x.shape != y.shape or not np.isfinite([x, y]).all():
            raise ValueError("Give one reading for each standard, with none missing.")
        if len(x) < 6 or len(np.unique(x)) < 3 or x.min() < 0:
            raise ValueError(
                "A calibration needs six readings of at least three standards, "
                "none of them negative."
            )
        lowest = y[x == x.min()]
        if not constant_noise and len(lowest) > 1 and np.ptp(lowest) == 0:
            raise ValueError(
                "The lowest standard's readings have no scatter, so its noise is "
                "unknown. Give readings that were not rounded or set to zero."
            )
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level}.")
        self.level, self._lowest, self._highest = level, x.min(), x.max()
        design = np.column_stack([np.ones(len(x)), x / self._highest])

        def fit(growth: float) -> float:
            """Fit for one b/a, and return −2 times the restricted log likelihood."""
            shape = design @ [1, growth]
            rows, target = design / shape[:, None], y / shape
            self._inverse = np.linalg.inv(rows.T @ rows)
            self._line = self._inverse @ (rows.T @ target)
            variance = np.sum((target - rows @ self._line) ** 2) / (len(x) - 2)
            if variance <= 1e-24 * np.mean(target**2):
                raise ValueError("The readings have no scatter to estimate noise from.")
            self._growth, self._scale = growth, np.sqrt(variance)
            spread = (len(x) - 2) * np.log(variance) + 2 * np.log(shape).sum()
            return float(spread - np.linalg.slogdet(self._inverse)[1])

        if constant_noise:
            fit(0.0)
        else:
            best = minimize_scalar(lambda one: fit(np.expm1(one)), bounds=(0, 12))
            fit(np.expm1(best.x))
        self.intercept = float(self._line[0])
        self.slope = float(self._line[1] / self._highest)

        rows = design / (design @ [1, self._growth])[:, None]
        unused = 1 - np.sum(rows @ self._inverse * rows, axis=1)
        terms = rows[:, : 1 if constant_noise else 2]
        self._noise_inverse = np.linalg.inv(terms.T * unused @ terms)

    def __repr__(self) -> str:
        return f"Calibration(intercept={self.intercept:.4g}, slope={self.slope:.4g})"

    def noise(self, concentration: ArrayLike) -> np.ndarray:
        """Return the standard deviation of one reading at each concentration."""
        share = np.maximum(concentration, 0) / self._highest
        return self._scale * (1 + self._growth * share)

    def band(self, concentration: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and highest reading to expect at each concentration."""
        share = np.asarray(concentration, float) / self._highest
        rows = np.stack([np.ones_like(share), share], axis=-1)
        noise = self.noise(concentration)
        line_variance = self._scale**2 * np.sum(rows @ self._inverse * rows, axis=-1)
        terms = np.maximum(rows, 0)[..., : len(self._noise_inverse)]
        doubt = np.sum(terms @ self._noise_inverse * terms, axis=-1)
        freedom = (noise / self._scale) ** 2 / doubt
        factor = special.stdtrit(freedom, (1 + self.level) / 2)
        half_width = factor * np.sqrt(noise**2 + line_variance)
        return rows @ self._line - half_width, rows @ self._line + half_width

    def concentration(self, reading: float) -> tuple[float, float, float]:
        """Return the concentration for one reading, and its lower and upper limits.

        The limits are where the band first meets the reading. The lower one is
        negative when a blank could have given that reading.
        """
        if not np.isfinite(reading):
            raise ValueError("The reading is missing.")
        estimate = (reading - self.intercept) / self.slope
        distances = (self._highest + abs(estimate)) * np.geomspace(1e-6, 10, 60)

        def outside(concentration: ArrayLike) -> np.ndarray:
            low, high = self.band(concentration)
            return np.maximum(low - reading, reading - high)

        def limit(side: int) -> float:
            ruled_out = distances[outside(estimate + side * distances) > 0]
            if not len(ruled_out):
                raise ValueError(
                    "The line is too flat for its noise, or has too few readings, "
                    "to put limits on this concentration."
                )
            beyond = estimate + side * ruled_out[0]
            return brentq(outside, estimate, beyond, xtol=1e-12 * self._highest)

        return float(estimate), limit(-1), limit(1)

    @property
    def decision_limit(self) -> float:
        """The reading that a blank passes with the chance ``(1 − level)/2``."""
        if self._lowest > 0:
            raise ValueError("Decision and detection limits need readings of blanks.")
        low, high = self.band(0.0)
        return float(high if self.slope > 0 else low)

    @property
    def detection_limit(self) -> float:
        """The concentration that misses the decision limit with that same chance."""
        return self.concentration(self.decision_limit)[2]
