"""Array types, and the summaries of columns and rows that every fit starts from."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.linalg import lapack

FloatArray = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

EPSILON = float(np.finfo(np.float64).eps)

_BLOCK_ROWS = 2048


def row_blocks(n_rows: int, n_columns: int = 0) -> Iterator[slice]:
    """Cut rows into blocks that stay in the processor's cache."""
    step = max(_BLOCK_ROWS, 8 * n_columns)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def column_spreads(centered: FloatArray, means: FloatArray) -> FloatArray:
    """Return each column's Euclidean norm, or 0 if it is only rounding of its mean."""
    norms = np.sqrt(np.einsum("ij,ij->j", centered, centered))
    # Squares overflow or vanish in extreme units; BLAS's norm rescales as it goes.
    for column in ((norms < 1e-140) | (norms > 1e140)).nonzero()[0]:
        norms[column] = linalg.norm(centered[:, column])
    rounding = 2 * EPSILON * len(centered) ** 0.5 * np.abs(means)
    return np.where(norms > rounding, norms, 0.0)


def column_means(X: FloatArray, weights: FloatArray | None = None) -> FloatArray:
    """Return column means that keep their last digits under a large offset."""
    shares = np.ones(len(X)) if weights is None else weights
    shares = shares / shares.sum()
    means = shares @ X
    correction = np.zeros_like(means)
    for rows in row_blocks(len(X)):
        correction += shares[rows] @ (X[rows] - means)
    return means + correction


def compress_rows(blocks: Iterable[FloatArray]) -> FloatArray:
    """Return the triangle of the blocks' QR, which has their sums of products.

    Blocks with no more rows than columns are as short already, and are only stacked.
    """
    stack = None
    for block in blocks:
        stack = block if stack is None else np.concatenate([stack, block])
        n_rows, width = stack.shape
        if n_rows > width:
            factored = lapack.dgeqrf(stack, lwork=64 * width)[0]
            order = np.arange(width)
            stack = factored[:width] * (order[:, None] <= order)
    assert stack is not None
    return stack


def compress_columns(*parts: FloatArray) -> FloatArray:
    """Compress matrices that stand side by side, without a second copy of them."""
    return compress_rows(
        np.hstack([part[rows] for part in parts])
        for rows in row_blocks(*parts[0].shape)
    )
