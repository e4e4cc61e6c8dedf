"""Losses for gradient descent, as functions of the linear scores (rows × outputs)."""

from typing import Protocol

import numpy as np
from scipy.special import expit

from regression_utils.linalg.arrays import FloatArray

_FEW_SCORES = 1000


class Loss(Protocol):
    """A mean loss and each row's derivatives with respect to its scores."""

    max_curvature: float

    def mean(self, scores: FloatArray, targets: FloatArray) -> float:
        """Return the loss per row."""

    def predict(self, scores: FloatArray) -> FloatArray:
        """Return the expected targets. The first derivative is this minus targets."""

    def curvature(self, predictions: FloatArray, change: FloatArray) -> FloatArray:
        """Return each row's second derivative times a change in its scores."""


class SquaredLoss:
    """Half the squared error."""

    max_curvature = 1.0

    def mean(self, scores: FloatArray, targets: FloatArray) -> float:
        errors = scores - targets
        return float(np.vdot(errors, errors)) / (2 * len(errors))

    def predict(self, scores: FloatArray) -> FloatArray:
        return scores

    def curvature(self, predictions: FloatArray, change: FloatArray) -> FloatArray:
        return change


class LogisticLoss:
    """Log loss of two classes, with one score and a target of 0 or 1."""

    max_curvature = 0.25

    def mean(self, scores: FloatArray, targets: FloatArray) -> float:
        against = (1 - 2 * targets) * scores
        losses = np.copysign(against, -1)
        np.log1p(np.exp(losses, out=losses), out=losses)
        losses += np.maximum(against, 0, out=against)
        return float(losses.sum()) / losses.size

    def predict(self, scores: FloatArray) -> FloatArray:
        if scores.size < _FEW_SCORES:
            return expit(scores)
        # The same formula, but NumPy's exp takes several values at a time.
        odds = -scores
        with np.errstate(over="ignore"):
            np.exp(odds, out=odds)
        odds += 1
        return np.reciprocal(odds, out=odds)

    def curvature(self, predictions: FloatArray, change: FloatArray) -> FloatArray:
        return predictions * (1 - predictions) * change


class SoftmaxLoss:
    """Log loss of several classes, with one score and one 0/1 target for each."""

    max_curvature = 0.5

    def mean(self, scores: FloatArray, targets: FloatArray) -> float:
        shifted = scores - scores.max(axis=1, keepdims=True)
        total = np.log(np.exp(shifted).sum(axis=1)).sum() - (shifted * targets).sum()
        return float(total) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def curvature(self, predictions: FloatArray, change: FloatArray) -> FloatArray:
        average = (predictions * change).sum(axis=1, keepdims=True)
        return predictions * (change - average)
