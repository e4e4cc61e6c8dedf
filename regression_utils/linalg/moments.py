"""Sums of squares and products of many sets of rows, from one pass over the data.

Least squares sees a set of rows only through its count, its means and its centered
sums of products. Those of a union follow from those of its pieces, so all folds of
a cross-validation cost one reading. Pieces are only ever added: subtracting a fold
from the total would lose digits.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from regression_utils.linalg.arrays import EPSILON, FloatArray, Rows, compress_rows
from regression_utils.linalg.pieces import Piece, shared_pieces

_BLOCK_VALUES = 2**17
# A result from sums of products is kept if it has lost at most 9 of its 16 digits.
SMALLEST_TRUSTED_SHARE = 1e-9


class Moments:
    """Summaries of the columns of ``X``, then ``y``, over several sets of rows.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_inputs)
    y : ndarray of shape (n_rows,)
    sets : sequence of integer arrays
        Row positions. Sets may overlap, and may repeat a row.
    weights : ndarray of shape (n_rows,), optional
        Above zero. Every mean, covariance and error is then a weighted one.

    Attributes
    ----------
    counts : ndarray of shape (n_sets,)
    origin : ndarray of shape (n_inputs + 1,)
        The first row. Means are kept relative to it, which spares their digits.
    offsets : ndarray of shape (n_sets, n_inputs + 1)
        Each set's means, less ``origin``.
    covariances : ndarray of shape (n_sets, n_inputs + 1, n_inputs + 1) or None
        Centered sums of products over the count. None for data with no more rows
        than inputs, whose rows are the shorter summary.
    scales : ndarray of shape (n_sets, n_inputs + 1)
        Standard deviations, or infinity for a constant column: dividing by them
        standardizes, and leaves a constant column at zero.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils.linalg.moments import Moments
    >>> X, y = np.array([[1.0], [3.0], [8.0]]), np.array([2.0, 6.0, 1.0])
    >>> Moments(X, y, [np.array([0, 1])]).covariances[0].tolist()
    [[1.0, 2.0], [2.0, 4.0]]
    """

    def __init__(
        self,
        X: FloatArray,
        y: FloatArray,
        sets: Sequence[Rows],
        weights: FloatArray | None = None,
    ) -> None:
        self.X, self.y, self.sets, self.weights = X, y, sets, weights
        self.counts = np.array([len(rows) for rows in sets])
        self._totals = self._total_weights(sets)
        self.origin = np.append(X[0], y[0])
        self.covariances: FloatArray | None = None
        with np.errstate(over="ignore", invalid="ignore"):
            self.offsets, variances = self._summarize()
        if not np.isfinite(variances).all():
            raise ValueError("X or y is too large to square. Use a larger unit.")
        spreads = np.sqrt(np.maximum(variances, 0))
        rounding = 2 * EPSILON * np.abs(self.origin + self.offsets)
        self.scales = np.where(spreads > rounding, spreads, np.inf)

    @cached_property
    def noise(self) -> FloatArray:
        """How far rounding alone may move each standardized input, in each set."""
        offsets = np.abs(self.origin + self.offsets) / self.scales
        return EPSILON * (1000 + offsets[:, :-1])

    def standardized(self, sets: slice) -> tuple[FloatArray, FloatArray]:
        """Return the inputs' correlations, and their covariances with ``y``."""
        assert self.covariances is not None
        factors = 1 / self.scales[sets, :-1]
        products = self.covariances[sets, :-1] * factors[:, :, None]
        return products[:, :, :-1] * factors[:, None, :], products[:, :, -1]

    def root(self, which: int) -> FloatArray:
        """Return a short matrix whose products are the covariances of one set.

        It stands in for the centered rows in any least-squares problem, without
        squaring the condition number: where sums of products have lost digits, it
        comes from the rows by QR.
        """
        width = len(self.origin)
        if self.covariances is not None and self.counts[which] > width:
            scales = self.scales[which]
            varies = np.isfinite(scales)
            correlations = self.covariances[which] / scales / scales[:, None]
            factor = trusted_cholesky(correlations + np.diag(~varies))
            if factor is not None:
                return factor * np.where(varies, scales, 0)
        root = compress_rows(self._centered_blocks(which))
        return root / np.sqrt(self._totals[which])

    def shares(self, which: int) -> FloatArray:
        """Return each row's share of the weight of one set."""
        rows = self.sets[which]
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        return weights / self._totals[which]

    def intercepts(self, coef: FloatArray, which: int) -> FloatArray:
        """Return the intercepts that put fits through the means of one set."""
        means = self.origin + self.offsets[which]
        return means[-1] - coef @ means[:-1]

    def mean_squared_errors(
        self, coef: FloatArray, fitted: Rows, scored: Rows
    ) -> FloatArray:
        """Score slopes (pairs × fits × inputs) from one set of each pair on the other.

        Errors too small for the sums of products to resolve come from the rows.
        """
        weights = np.concatenate([coef, np.full((*coef.shape[:2], 1), -1.0)], axis=2)
        bias = weights @ (self.offsets[scored] - self.offsets[fitted])[:, :, None]
        errors = bias[:, :, 0] ** 2
        doubtful = np.ones(len(scored), dtype=bool)
        if self.covariances is not None:
            covariances = self.covariances[scored]
            quick = errors + np.einsum("sfi,sfi->sf", weights @ covariances, weights)
            terms = weights**2 @ covariances.diagonal(axis1=1, axis2=2)[:, :, None]
            doubtful = (quick < 10 * SMALLEST_TRUSTED_SHARE * terms[:, :, 0]).any(1)
            errors = np.where(doubtful[:, None], errors, quick)
        for pair in doubtful.nonzero()[0]:
            for block in self._centered_blocks(scored[pair]):
                squares = np.square(block @ weights[pair].T).sum(axis=0)
                errors[pair] += squares / self._totals[scored[pair]]
        return errors

    def _total_weights(self, sets: Sequence[Piece]) -> FloatArray:
        if self.weights is None:
            return np.array([len(rows) for rows in sets], dtype=np.float64)
        return np.array([self.weights[_index(rows)].sum() for rows in sets])

    def _summarize(self) -> tuple[FloatArray, FloatArray]:
        """Return each set's offsets and variances, and keep its covariances."""
        if len(self.X) <= self.X.shape[1]:
            table = np.column_stack([self.X, self.y])
            offsets, variances = [], []
            for which, rows in enumerate(self.sets):
                shifted = table[rows] - table[rows[0]]
                shares = self.shares(which)
                means = shares @ shifted
                shifted -= means
                offsets.append(table[rows[0]] - self.origin + means)
                variances.append(shares @ shifted**2)
            return np.array(offsets), np.array(variances)

        pieces, holds = shared_pieces(self.sets, len(self.X))
        sizes = self._total_weights(pieces)
        means, within = self._read(pieces, sizes)
        shares = holds * sizes / self._totals[:, None]
        # Measured from one of its own pieces, a constant column is exactly zero.
        anchors = means[shares.argmax(axis=1)]
        gaps = means - anchors[:, None]
        shifts = shares[:, None] @ gaps
        gaps -= shifts
        between = (gaps * shares[:, :, None]).transpose(0, 2, 1) @ gaps
        pooled = shares @ within.reshape(len(pieces), -1)
        covariances = self.covariances = between + pooled.reshape(between.shape)
        return anchors + shifts[:, 0], covariances.diagonal(axis1=1, axis2=2)

    def _read(
        self, pieces: Sequence[Piece], sizes: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return each piece's offsets and covariances."""
        firsts = [piece[0] for piece in pieces]
        anchors = np.column_stack([self.X[firsts], self.y[firsts]])
        width = len(self.origin) + 1
        products = np.zeros((len(pieces), width, width))
        with np.errstate(over="ignore", invalid="ignore"):  # It is reported later.
            for total, piece, anchor in zip(products, pieces, anchors, strict=True):
                for block in self._blocks(piece, anchor):
                    total += block.T @ block
        products /= sizes[:, None, None]
        means = products[:, -1, :-1]
        covariances = products[:, :-1, :-1] - means[:, :, None] * means[:, None, :]
        return anchors - self.origin + means, covariances

    @cached_property
    def _block_rows(self) -> int:
        return max(_BLOCK_VALUES // len(self.origin), 4 * len(self.origin))

    def _blocks(self, piece: Piece, anchor: FloatArray) -> Iterator[FloatArray]:
        """Yield the rows less ``anchor``, in blocks that fit the processor's cache.

        A last column of ones makes the plain sums a part of the products. Each row
        is multiplied by the root of its weight.
        """
        shift = np.concatenate([anchor, [0]])
        order: Any = "F" if self.X.strides[0] < self.X.strides[1] else "C"
        for start in range(0, len(piece), self._block_rows):
            part = piece[start : start + self._block_rows]
            rows = _index(part)
            block = np.empty((len(part), len(shift)), order=order)
            block[:, :-2], block[:, -2], block[:, -1] = self.X[rows], self.y[rows], 1
            block -= shift
            if self.weights is not None:
                block *= np.sqrt(self.weights[rows, None])
            yield block

    def _centered_blocks(self, which: int) -> Iterator[FloatArray]:
        for block in self._blocks(self.sets[which], self.origin):
            yield block[:, :-1] - block[:, -1:] * self.offsets[which]


def _index(piece: Piece) -> Rows | slice:
    return slice(piece.start, piece.stop) if isinstance(piece, range) else piece


def trusted_cholesky(gram: FloatArray) -> FloatArray | None:
    """Return the upper Cholesky factor, or None if solving by it would lose digits."""
    factor, failed = lapack.dpotrf(gram)
    if failed:
        return None
    reciprocal_condition, _ = lapack.dpocon(factor, lapack.dlange("1", gram))
    return factor if reciprocal_condition > SMALLEST_TRUSTED_SHARE else None
