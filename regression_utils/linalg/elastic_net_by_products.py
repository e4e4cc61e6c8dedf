"""The elastic net at all folds and penalties at once, from sums of products."""

import numpy as np
from scipy.linalg import lapack

from regression_utils.linalg.active_set import search_signs
from regression_utils.linalg.arrays import FloatArray, Rows

_BATCH_VALUES = 2**16


def paths_from_products(
    gram: FloatArray,
    spectrum: tuple[FloatArray, FloatArray],
    xy: FloatArray,
    l1: FloatArray,
    l2: FloatArray,
) -> FloatArray:
    """Minimize ``½·wᵀGw − xyᵀw + l1·‖w‖₁ + l2/2·‖w‖²``, with ``l2`` above zero.

    ``spectrum`` is ``eigh(gram)``. The result is folds × penalties × inputs.
    """
    n_folds, n_inputs = xy.shape
    fold, penalty = np.divmod(np.arange(n_folds * len(l1)), len(l1))
    # A spare input of zeros pads the smaller systems of a batch to one size.
    width = n_inputs + 1
    padded = np.zeros((n_folds, width, width))
    padded[:, :-1, :-1] = gram

    def solve(fits: Rows, signs: FloatArray) -> FloatArray:
        active = np.where(signs != 0, np.arange(n_inputs), n_inputs)
        active.sort(axis=1)
        sizes = np.count_nonzero(signs, axis=1)
        values = np.zeros((len(fits), width))
        values[:, :-1] = xy[fold[fits]] - l1[penalty[fits], None] * signs
        solutions = np.zeros_like(values)
        waiting = np.argsort(-sizes)
        while len(waiting) and (size := sizes[waiting[0]]):
            count = max(_BATCH_VALUES // size**2, 1)
            batch, waiting = waiting[:count], waiting[count:]
            columns, here = active[batch, :size], fits[batch, None]
            starts = (fold[here] * width + columns) * width
            system = padded.take(starts[:, :, None] + columns[:, None])
            system.reshape(len(batch), -1)[:, :: size + 1] += l2[penalty[here]]
            places = batch[:, None] * width + columns
            right = values.take(places)[:, :, None]
            for matrix, side in zip(system, right, strict=True):
                side[:] = lapack.dposv(matrix.T, side, lower=1, overwrite_a=1)[1]
            solutions.put(places, right)
        return solutions[:, :-1]

    def correlate(fits: Rows, _: FloatArray) -> FloatArray:
        return (xy[:, None] - paths @ gram).reshape(-1, n_inputs)[fits]

    paths = _guess(spectrum, xy, l1, l2)
    coef = paths.reshape(-1, n_inputs)
    search_signs(coef, l1[penalty], solve, correlate, one_at_a_time=False)
    return paths


def _guess(
    spectrum: tuple[FloatArray, FloatArray],
    xy: FloatArray,
    l1: FloatArray,
    l2: FloatArray,
) -> FloatArray:
    """Guess most signs right by Douglas-Rachford splitting, in single precision.

    Each step alternates a ridge fit with soft thresholding. The constants affect
    only how much is left for the exact search to do.
    """
    values, vectors = spectrum
    unit = np.abs(xy).max() or 1.0
    strength = np.minimum(l1 / unit, 2)[:, None]
    stiffness = 4 * np.maximum(strength, 1e-6) ** (2 / 3) + values[:, :1, None]
    inverse = 1 / (values[:, None] + (l2[:, None] + stiffness))
    relaxation = 0.9
    drive, gain, upper, forward, back = (
        np.ascontiguousarray(array, dtype=np.float32)
        for array in (
            2 * relaxation * inverse * (xy[:, None] @ vectors / unit),
            relaxation * (2 * stiffness * inverse - 1),
            np.broadcast_to(strength / stiffness, inverse.shape),
            vectors,
            vectors.mT,
        )
    )
    state, lower = drive @ back, -upper
    # With more inputs, an exact solve costs more of these steps.
    for _ in range(12 + xy.shape[1] // 6):
        reflected = np.minimum(np.maximum(state, lower), upper)
        reflected *= -2
        reflected += state
        rotated = reflected @ forward
        rotated *= gain
        rotated += drive
        state *= 1 - relaxation
        state += rotated @ back
    return unit * (state - state.clip(lower, upper)).astype(np.float64)
