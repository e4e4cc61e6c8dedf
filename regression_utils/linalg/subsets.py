"""Least-squares errors of a set of inputs and of all sets one step away from it."""

from collections.abc import Iterable

import numpy as np

from regression_utils.linalg.arrays import FloatArray, Mask
from regression_utils.linalg.folds import Split, in_batches
from regression_utils.linalg.moments import Moments

_NULL_SHARE = 1e-12


class SubsetErrors:
    """Mean squared errors over folds, from short stand-ins for each fold's rows.

    Where a training fold cannot tell its inputs apart, the fit is that of
    ``LeastSquares``: the one with the smallest standardized coefficients.
    """

    def __init__(
        self,
        X: FloatArray,
        y: FloatArray,
        splits: Iterable[Split],
        weights: FloatArray | None = None,
    ) -> None:
        train, test, noise = [], [], []
        for batch in in_batches(splits, X.shape):
            moments = Moments(
                X, y, [rows for split in batch for rows in split], weights
            )
            for fitted in range(0, 2 * len(batch), 2):
                scales = np.append(moments.scales[fitted, :-1], 1)
                bias = moments.offsets[fitted + 1] - moments.offsets[fitted]
                train.append(moments.root(fitted) / scales)
                test.append(np.vstack([moments.root(fitted + 1), bias]) / scales)
                noise.append(moments.noise[fitted])
        self.train, self.test, self.noise = _stack(train), _stack(test), np.array(noise)

    def around(self, support: Mask) -> tuple[float, FloatArray, Mask, int]:
        """Score ``support``, and ``support`` with each input in turn added or removed.

        Also marks the inputs whose change leaves every training fit as it is,
        and gives the rank of ``support``.
        """
        inside = support.nonzero()[0]
        chosen, noise = self.train[:, :, inside], self.noise[:, inside]
        left, singular, right = np.linalg.svd(chosen, full_matrices=False)
        kept = singular > np.linalg.norm(right * noise[:, None], axis=2)
        inverse = right.mT * (kept / np.where(kept, singular, 1))[:, None]

        # Regress every column, the target too, on the chosen inputs.
        projections = left.mT @ self.train * kept[:, :, None]
        slopes = inverse @ projections
        train_left = self.train - left @ projections
        test_left = self.test - self.test[:, :, inside] @ slopes
        coef, residual = slopes[:, :, -1:], test_left[:, :, -1:]
        slopes = slopes[:, :, :-1]

        # An added input contributes what the chosen inputs leave of it.
        norms = np.square(train_left[:, :, :-1]).sum(axis=1)
        rounding = self.noise**2 + (noise[:, None] ** 2 @ slopes**2)[:, 0]
        redundant = norms <= rounding
        gain = (train_left[:, :, -1:].mT @ train_left[:, :, :-1])[:, 0]
        sharing = (coef.mT @ slopes)[:, 0] / (1 + np.square(slopes).sum(axis=1))
        added = np.where(redundant, sharing, gain / np.where(redundant, 1, norms))
        changes = -test_left[:, :, :-1] * added[:, None]

        # A removed input's coefficient goes to zero along the cheapest direction.
        null = np.eye(len(inside)) - right.mT @ (right * kept[:, :, None])
        redundant[:, inside] = null.diagonal(axis1=1, axis2=2) > _NULL_SHARE
        directions = np.where(redundant[:, None, inside], null, inverse @ inverse.mT)
        lengths = coef.mT / directions.diagonal(axis1=1, axis2=2)[:, None]
        changes[:, :, inside] = self.test[:, :, inside] @ directions * lengths

        here = float(np.square(residual).sum(axis=1).mean())
        nearby = np.square(residual + changes).sum(axis=1).mean(axis=0)
        return here, nearby, redundant.all(axis=0), int(kept.sum(axis=1).max())


def _stack(matrices: list[FloatArray]) -> FloatArray:
    """Stack matrices, padding with rows of zeros, which change no sum of products."""
    stacked = np.zeros((len(matrices), max(map(len, matrices)), matrices[0].shape[1]))
    for layer, matrix in zip(stacked, matrices, strict=True):
        layer[: len(matrix)] = matrix
    return stacked
