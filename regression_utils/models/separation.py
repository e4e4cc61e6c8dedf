"""Detect classes that a linear rule separates, so that no best log loss exists."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from regression_utils.linalg.arrays import FloatArray

_TOLERANCE = 1e-7


class SeparationWarning(UserWarning):
    """The classes are separated, so the size of the coefficients is arbitrary."""


def is_separated(X: FloatArray, classes: NDArray[np.intp]) -> bool:
    """Say whether some change of coefficients helps a row and harms none.

    That covers complete separation, and separation up to ties on the boundary. A
    linear program looks for the change. It starts from a sample of the rows and
    takes in others only when its answer harms them.
    """
    ranges = np.ptp(X, axis=0)
    scaled = (X - X[0]) / np.where(ranges > 0, ranges, 1)
    design = np.column_stack([np.ones(len(X)), scaled])
    n_classes = classes.max() + 1
    identity = np.eye(n_classes)
    total_gain = (design.T @ (n_classes * identity[classes] - 1))[:, 1:].ravel()
    batch = 10 * design.shape[1]
    rows = np.unique(np.linspace(0, len(X) - 1, batch).astype(int))
    while True:
        # A row's margin over each class; the first class's scores stay at zero.
        contrasts = (identity[classes[rows], None] - identity)[:, :, 1:]
        margins = np.einsum("ij,ikc->ikjc", design[rows], contrasts)
        margins = margins.reshape(-1, len(total_gain))
        best = linprog(
            -total_gain / len(X), -margins, np.zeros(len(margins)), bounds=(-1, 1)
        )
        if not best.success:
            return False
        scores = design @ np.insert(best.x.reshape(-1, n_classes - 1), 0, 0, axis=1)
        gains = scores[np.arange(len(X)), classes, None] - scores
        if gains.sum() <= 100 * _TOLERANCE:
            return False
        worst = gains.min(axis=1)
        worst[rows] = 0
        harmed = np.flatnonzero(worst < -_TOLERANCE)
        if not harmed.size:
            return True
        rows = np.append(rows, harmed[np.argsort(worst[harmed])[:batch]])


def separating_columns(X: FloatArray, classes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Mark each column in which one threshold parts a class from the others."""
    parts = np.zeros(X.shape[1], dtype=bool)
    for label in range(classes.max() + 1):
        inside, outside = X[classes == label], X[classes != label]
        parts |= inside.max(axis=0) <= outside.min(axis=0)
        parts |= inside.min(axis=0) >= outside.max(axis=0)
    return parts & (np.ptp(X, axis=0) > 0)
