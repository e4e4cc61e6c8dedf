"""Maximum likelihood for a linear model whose target is partly known only as limits.

A row ``[1, x, y]`` times the parameters ``[-b, -w, 1]/σ`` is its standardized
residual. In those parameters (Olsen, 1978) the log likelihood is concave, so Newton's
method finds the one maximum, and the measured rows enter only through their sums of
products.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, lapack
from scipy.special import erfcx

from regression_utils.linalg.arrays import (
    EPSILON,
    FloatArray,
    Mask,
    column_spreads,
    compress_rows,
    row_blocks,
)
from regression_utils.linalg.threads import one_thread

_MOST_STEPS = 200
# Newton's method ends when the squared step, in standard errors, is below this.
_SETTLED = 1e-15
# A step this short is safe, and its gain may be lost in rounding.
_SHORT = 1e-6
_NEGLIGIBLE = 1e-9


class NoMaximumError(ValueError):
    """The data have no most likely fit. ``inputs`` holds the columns to blame."""

    def __init__(self, cause: str, inputs: tuple[int, ...] = ()) -> None:
        super().__init__(cause)
        self.inputs = inputs


class CensoredFit(NamedTuple):
    """The most likely fit, and which inputs the data could not tell apart.

    ``covariance`` is that of the intercept, the coefficients and ``ln(scale)``.
    """

    intercept: float
    coef: FloatArray
    scale: float
    log_likelihood: float
    covariance: FloatArray
    rank: int
    constant: Mask
    dependent: Mask


def fit_censored(
    X: FloatArray,
    y: FloatArray,
    below: Mask | None = None,
    above: Mask | None = None,
    weights: FloatArray | None = None,
) -> CensoredFit:
    """Fit ``y = b + X·w + σ·ε`` with normal ``ε``, where the masks mark limits.

    The arrays are taken as checked: finite, with no row in both masks and no negative
    weight. ``X`` may have no columns. Of equally likely fits, the one with the smallest
    standardized coefficients is returned.

    Raises
    ------
    NoMaximumError
        If no value is measured, or the likelihood rises without end.
    """
    sides = np.zeros(len(y)) if below is None else below.astype(np.float64)
    if above is not None:
        sides -= above
    weights = np.ones(len(y)) if weights is None else weights
    with one_thread(len(y) * (X.shape[1] + 2)):
        return _fit(X, y, sides, weights)


def _fit(
    X: FloatArray, y: FloatArray, sides: FloatArray, weights: FloatArray
) -> CensoredFit:
    """``sides`` is 1 below a limit, -1 above one, and 0 for a measured value."""
    used, censored = weights > 0, sides != 0
    measured, limits = (used & ~censored).nonzero()[0], (used & censored).nonzero()[0]
    if not len(measured):
        raise NoMaximumError(
            "Every value is a limit, and the fit needs some measured values."
        )
    order = np.concatenate([measured, limits])
    split, weights = len(measured), weights[order]
    unit_weight = float(weights.sum()) / len(order)
    weights = weights / unit_weight
    n_measured = float(weights[:split].sum())

    table = np.empty((len(order), X.shape[1] + 2), order="F")
    table[:, 0], table[:, 1:-1], table[:, -1] = 1, X.take(order, axis=0), y[order]
    # Measured from one of its own values, a constant column is exactly zero.
    origin = table[weights[:split].argmax()].copy()
    origin[0] = 0
    table -= origin
    root_weights = np.sqrt(weights)[:, None]
    measured_root = _root(table[:split], root_weights[:split])
    root = np.concatenate([measured_root, _root(table[split:], root_weights[split:])])

    frame = _Frame(root, len(measured_root), origin, len(order))
    limit_rows = (frame.basis.T @ table[split:].T) * sides[limits]
    if len(limits) and (frame.exact or len(frame.unfelt)):
        _require_maximum(frame, limit_rows)
    if frame.exact and not len(limits):
        size = frame.basis.shape[1]
        best, spread, value = np.eye(size)[-1], np.zeros((size, size)), np.inf
    else:
        best, spread, value = _maximize(
            measured_root @ frame.basis, n_measured, limit_rows, weights[split:]
        )

    to_raw = frame.basis.copy()
    to_raw[0] -= origin @ frame.basis
    raw = to_raw @ best
    scale = 1 / float(raw[-1])
    line = -scale * raw
    # How the line and ln(scale) change with the parameters.
    jacobian = -scale * to_raw
    jacobian[:-1] += line[:-1, None] * jacobian[-1]
    spread = jacobian @ spread
    value += n_measured * (math.log(to_raw[-1, -1]) - math.log(2 * math.pi) / 2)
    return CensoredFit(
        float(line[0]),
        line[1:-1] + 0.0,
        scale if value < np.inf else 0.0,
        value * unit_weight,
        spread @ spread.T / unit_weight,
        len(best) - 2,
        frame.constant[1:],
        frame.dependent[1:],
    )


def _root(rows: FloatArray, root_weights: FloatArray) -> FloatArray:
    if not len(rows):
        return rows
    return compress_rows(rows[at] * root_weights[at] for at in row_blocks(*rows.shape))


class _Frame:
    """Parameters that are of one size in any units, however alike the inputs are.

    The columns of ``basis`` combine ``[1, X, y]`` into orthonormal inputs and, last,
    the residual of least squares on the measured rows. The rows of ``unfelt`` are
    changes of the inputs' parameters that no measured row feels. ``exact`` says that
    the measured rows lie on one line.
    """

    def __init__(
        self, root: FloatArray, split: int, origin: FloatArray, n_rows: int
    ) -> None:
        # Centered, the inputs share dependent coefficients as least squares does.
        centering = np.eye(len(origin), len(origin) - 1)
        centering[0, 1:] = root[:, 0] @ root[:, 1:-1] / -n_rows
        centered = root @ centering
        offsets = np.abs(origin) * n_rows**0.5
        spreads = self.spreads = column_spreads(
            centered, offsets[:-1] / len(root) ** 0.5
        )
        self.constant = spreads == 0
        spreads = np.where(self.constant, np.inf, spreads)
        noise = EPSILON * (8 + n_rows**0.5 + offsets[:-1] / spreads)
        _, singular, right, _ = lapack.dgesdd(centered / spreads, full_matrices=0)
        rounding = np.abs(right) @ noise
        kept = singular > rounding
        self.dependent = np.zeros(len(spreads), dtype=bool)
        if np.count_nonzero(kept) < len(spreads):
            right, singular, rounding = right[kept], singular[kept], rounding[kept]
            self.dependent = ((right**2).sum(axis=0) < 1 - 1e-12) & ~self.constant
        inputs = (centering / spreads) @ (right.T / singular)

        measured = root[:split]
        left, shares, turn, _ = lapack.dgesdd(measured @ inputs)
        rank = np.count_nonzero(shares > (rounding / singular).max())
        slopes = (measured[:, -1] @ left[:, :rank] / shares[:rank]) @ turn[:rank]
        residual = inputs @ -slopes
        residual[-1] = 1
        misfit = math.hypot(*(measured @ residual).tolist())
        sizes = np.abs(measured).max(axis=0) + offsets
        self.exact = misfit <= 32 * EPSILON * (sizes @ np.abs(residual))
        if self.exact:
            misfit = math.hypot(*(root @ residual).tolist()) + sizes[-1] or 1.0
        self.basis = np.concatenate([inputs, residual[:, None] / misfit], axis=1)
        self.unfelt = turn[rank:]


def _require_maximum(frame: _Frame, limit_rows: FloatArray) -> None:
    """Raise if some change that no measured row feels makes no limit less likely."""
    # Few fits come here, and this import takes longer than a thousand of them.
    from scipy.optimize import linprog

    free = block_diag(frame.unfelt.T, np.ones((1, int(frame.exact))))
    gains = limit_rows.T @ free
    lengths = np.linalg.norm(limit_rows, axis=0)[:, None]
    gains = np.where(np.abs(gains) > _NEGLIGIBLE * lengths, gains / lengths, 0)
    # The last parameter is 1/σ, which may grow without end but not fall.
    gains = np.vstack([gains, free[-1]])
    if frame.exact:
        best = linprog(-gains[-1], -gains, np.zeros(len(gains)), bounds=(-1, 1))
        if best.success and -best.fun > 100 * _NEGLIGIBLE:
            raise NoMaximumError(
                "One line passes through every measured value and agrees with every "
                "limit, so the scatter cannot be estimated. Use fewer inputs, or "
                "more measured values that differ."
            )
    best = linprog(-gains.sum(axis=0), -gains, np.zeros(len(gains)), bounds=(-1, 1))
    if best.success and -best.fun > 100 * _NEGLIGIBLE:
        change = np.abs(frame.basis @ free @ best.x)[1:-1]
        change *= frame.spreads[1:]
        raise NoMaximumError(
            "The inputs set apart some rows that are all censored, as a site with no "
            "detections does, so an ever larger coefficient fits ever better. Leave "
            "out those rows or that input.",
            tuple((change > 1e-6 * change.max()).nonzero()[0].tolist()),
        )


def _maximize(
    measured: FloatArray, n_measured: float, limits: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray, float]:
    """Return the best parameters, a root of their covariance and the log likelihood.

    ``limits`` is parameters × rows, signed so that a row's probability is ``Φ(z)``.
    """
    # On small arrays, dot takes half the time of @.
    gram = measured.T.dot(measured)
    scaled, halving = limits * -(0.5**0.5), math.log(0.5) * float(weights.sum())

    def evaluate(point: FloatArray) -> tuple[float, FloatArray, FloatArray]:
        # In units of −z/√2. Beyond the bound, Φ is 1 to the last digit.
        depth = np.maximum(point.dot(scaled), -8.0)
        ratio = erfcx(depth)
        value = (
            weights.dot(np.log(ratio) - depth * depth) - point.dot(gram).dot(point) / 2
        )
        return float(value) + halving + n_measured * math.log(point[-1]), depth, ratio

    point = np.zeros(len(gram))
    breaches = weights @ np.minimum(limits[-1], 0) ** 2
    point[-1] = math.sqrt(n_measured / (gram[-1, -1] + breaches or 1.0))
    value, depth, ratio = evaluate(point)
    for _ in range(_MOST_STEPS):
        hazard = (2 / math.pi) ** 0.5 / ratio
        pulls = weights * hazard
        curvature = np.abs(pulls * (hazard - 2**0.5 * depth))
        gradient = limits.dot(pulls) - gram.dot(point)
        information = (limits * np.minimum(curvature, weights)).dot(limits.T) + gram
        gradient[-1] += n_measured / point[-1]
        information[-1, -1] += n_measured / point[-1] ** 2
        factor, failed = lapack.dpotrf(information)
        if failed:
            break
        step = lapack.dpotrs(factor, gradient)[0]
        gain = float(gradient.dot(step))
        if gain < _SETTLED:
            return point + step, lapack.dtrtri(factor)[0], value
        while True:
            trial = point + step
            if trial[-1] > 0:
                reached, depth, ratio = evaluate(trial)
                if reached >= value or gain < _SHORT:
                    break
            step, gain = step / 2, gain / 2
        point, value = trial, reached
    raise NoMaximumError(
        "The likelihood is too flat to have one maximum: the measured values are too "
        "few for these inputs, and the limits say almost nothing. Use fewer inputs."
    )
