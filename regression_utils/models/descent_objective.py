"""The objective that gradient descent minimizes, and its distance from the minimum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from scipy.linalg import blas, eigvalsh, lapack

from regression_utils.linalg.arrays import FloatArray, compress_columns
from regression_utils.models.descent_losses import Loss, SquaredLoss

T = TypeVar("T")


class _Lazy(Generic[T]):
    """``cached_property`` without Python 3.11's lock, which outweighs a small step."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


@dataclass
class Objective:
    """Mean loss + l1·‖w‖₁ + l2/2·‖w‖².

    The design's first column belongs to the intercept, which is not penalized.
    Parameters have one row for each design column and one column for each output.
    """

    design: FloatArray
    targets: FloatArray
    loss: Loss
    l1: float = 0.0
    l2: float = 0.0

    def compressed(self) -> "Objective":
        """Return the same function on fewer rows, where the loss allows it."""
        if not isinstance(self.loss, SquaredLoss):
            return self
        rows = compress_columns(self.design, self.targets)
        rows *= np.sqrt(len(rows) / len(self.design))
        return replace(self, design=rows[:, :-1].copy(), targets=rows[:, -1:].copy())

    def scores(self, parameters: FloatArray) -> FloatArray:
        # Column-major scores make sums over a few classes several times quicker.
        return parameters.T.dot(self.design.T).T

    def shrink(self, parameters: FloatArray, step: float) -> FloatArray:
        """Apply the ℓ₁ penalty in place by soft thresholding, to give exact zeros."""
        if self.l1:
            slopes, threshold = parameters[1:], step * self.l1
            slopes -= np.minimum(np.maximum(slopes, -threshold), threshold)
        return parameters

    @_Lazy
    def max_curvature(self) -> float:
        """A bound on the second derivative in any direction."""
        tall = self.design if len(self.design) > self.design.shape[1] else self.design.T
        largest = eigvalsh(tall.T @ tall)[-1] / len(self.design)
        return self.loss.max_curvature * float(largest) + self.l2


class Point:
    """The objective at one set of parameters."""

    def __init__(self, objective: Objective, parameters: FloatArray) -> None:
        self.objective = objective
        self.parameters = parameters
        self.scores = objective.scores(parameters)

    @_Lazy
    def loss(self) -> float:
        return self.objective.loss.mean(self.scores, self.objective.targets)

    @_Lazy
    def value(self) -> float:
        l1, l2, slopes = self.objective.l1, self.objective.l2, self.parameters[1:]
        if not (l1 or l2):
            return self.loss
        return self.loss + l1 * np.abs(slopes).sum() + l2 / 2 * np.vdot(slopes, slopes)

    @_Lazy
    def predictions(self) -> FloatArray:
        return self.objective.loss.predict(self.scores)

    @_Lazy
    def gradient(self) -> FloatArray:
        """The gradient of everything but the ℓ₁ penalty."""
        errors = self.predictions - self.objective.targets
        gradient = self.objective.design.T.dot(errors) / len(errors)
        if self.objective.l2:
            gradient[1:] += self.objective.l2 * self.parameters[1:]
        return gradient

    @_Lazy
    def steepest(self) -> FloatArray:
        """The smallest subgradient of the whole objective; zero at the minimum."""
        l1 = self.objective.l1
        if not l1:
            return self.gradient
        steepest = self.gradient.copy()
        slopes = self.parameters[1:]
        at_zero = -np.clip(steepest[1:], -l1, l1)
        steepest[1:] += np.where(slopes == 0, at_zero, l1 * np.sign(slopes))
        return steepest

    def downhill(self, step: float) -> "Point":
        """Return the point one gradient step away."""
        moved = self.parameters - step * self.gradient
        return Point(self.objective, self.objective.shrink(moved, step))


class GapEstimate:
    """How far the objective lies above its minimum: ½·gᵀH⁻¹g.

    A small gradient g, or slow progress, proves nothing in a long narrow valley.
    The curvature H serves only this test and never steers the descent.
    """

    def __init__(self, point: Point) -> None:
        self._measure_curvature(point)

    def is_below(self, point: Point, limit: float) -> bool:
        if self._gap(point) > limit:
            return False
        if not isinstance(point.objective.loss, SquaredLoss):
            self._measure_curvature(point)
        return self._gap(point) <= limit

    def _measure_curvature(self, point: Point) -> None:
        objective = point.objective
        ones, inputs = objective.design[:, 0], objective.design[:, 1:]
        self._outputs = []
        for output, unit in enumerate(np.eye(point.scores.shape[1])):
            change = np.broadcast_to(unit, point.scores.shape)
            curvature = objective.loss.curvature(point.predictions, change)[:, output]
            weights = np.maximum(curvature, 1e-12) / len(ones)
            # Eliminating the intercept first keeps large offsets out of the matrix.
            total = float(weights @ ones**2)
            means = (weights * ones) @ inputs / total
            centered = (inputs - np.outer(ones, means)) * np.sqrt(weights)[:, None]
            hessian = centered.T @ centered
            diagonal = hessian.diagonal() + 1e-16 * total * means**2
            floor = np.where(diagonal > 0, 1e-10 * diagonal, 1.0)
            hessian[np.diag_indices_from(hessian)] += objective.l2 + floor
            self._outputs.append((total, means, lapack.dpotrf(hessian)[0]))

    def _gap(self, point: Point) -> float:
        gap = intercept_gap = largest = 0.0
        l1, steepest = point.objective.l1, point.steepest
        for output, (total, means, factor) in enumerate(self._outputs):
            level = steepest.item(0, output)
            slopes = steepest[1:, output] - means * level
            whitened = blas.dtrsv(factor, slopes, trans=1)
            intercept_gap += level * level / (2 * total)
            gap += blas.ddot(whitened, whitened) / 2
            if l1:
                largest = max(largest, np.abs(slopes).max())
        if l1:
            # Neither ‖w‖₁ nor the minimizer's exceeds value/l1, even if H is singular.
            gap = min(gap, 2 * largest * point.value / l1)
        return gap + intercept_gap
