"""Lasso and elastic net from rows, for wide data and where products lose digits."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from regression_utils.linalg.active_set import excess_pull, search_signs
from regression_utils.linalg.arrays import FloatArray, Rows

# Keeps a system of dependent inputs solvable, and is too small to move a fit.
_LEAST_RIDGE = 1e-26
_PENALTIES_PER_SHORTLIST = 5
_SPARE_CANDIDATES = 100
# Cholesky is trusted while no pivot is this small and no solution this much enlarged.
_MOST_MAGNIFICATION = 1e3
# Refinement squares an error, so one this small leaves only rounding.
_MOST_REFINEMENT = 1e-7
_LEAD_IN = 0.7 ** np.arange(1, 25)


def paths_from_rows(
    pairs: Sequence[tuple[FloatArray, FloatArray]], l1: FloatArray, l2: FloatArray
) -> FloatArray:
    """Minimize ``½·‖Aw − b‖² + l1·‖w‖₁ + l2/2·‖w‖²`` for each ``(A, b)`` and penalty.

    A few penalties at a time are fitted on a shortlist of likely inputs, and then
    checked against all inputs. The result is pairs × penalties × inputs.
    """
    problems = [_Problem(np.ascontiguousarray(A.T), b) for A, b in pairs]
    each = np.arange(len(problems))[:, None]
    pull = np.array([b @ A for A, b in pairs])
    coef = np.zeros_like(pull)
    # On wide data, a leap to a small penalty would admit nearly every input at once.
    wide = any(len(A) < A.shape[1] for A, _ in pairs)
    lead_in = np.abs(pull).max() * _LEAD_IN
    lead_in = lead_in[(lead_in > l1[0]) & wide]
    l1, l2 = np.append(lead_in, l1), np.append(np.full_like(lead_in, l2[0]), l2)
    paths = np.zeros((len(problems), len(l1), coef.shape[1]))
    for start in range(0, len(l1), _PENALTIES_PER_SHORTLIST):
        stop = min(start + _PENALTIES_PER_SHORTLIST, len(l1))
        length = np.count_nonzero(coef, axis=1).max() + _SPARE_CANDIDATES
        length = min(length, coef.shape[1])
        promise = np.where(coef != 0, np.inf, np.abs(pull))
        shortlist = np.sort(promise.argpartition(-length)[:, -length:])
        reduced = [
            _Problem(problem.columns[kept], problem.target)
            for problem, kept in zip(problems, shortlist, strict=True)
        ]
        few_coef = coef[each, shortlist]
        for at in range(start, stop):
            _settle(reduced, few_coef, l1[at], l2[at])
            paths[each, at, shortlist] = few_coef

        for which, problem in enumerate(problems):
            fits = paths[which, start:stop]
            residuals = reduced[which].residuals(fits[:, shortlist[which]])
            pulls = residuals @ problem.columns.T
            missed = excess_pull(pulls, fits, l1[start:stop]).max(axis=1) > 0
            for at in (start + np.flatnonzero(missed)).tolist():
                _settle([problem], paths[which, at : at + 1], l1[at], l2[at])
            coef[which], pull[which] = fits[-1], pulls[-1]
    return paths[:, len(lead_in) :]


class _Problem:
    """One fold's inputs (inputs × rows) and target, with its last factorization."""

    def __init__(self, columns: FloatArray, target: FloatArray) -> None:
        self.columns, self.target = columns, target
        self._xy = columns @ target
        self._largest_square = _MOST_MAGNIFICATION**2 * (target @ target)
        self._factored: tuple[bytes, float] | None = None
        self._factor: FloatArray | None = None

    def residuals(self, coef: FloatArray) -> FloatArray:
        return self.target - coef @ self.columns

    def solve(self, active: Rows, push: FloatArray, l2: float) -> FloatArray:
        """Solve ``(AᵀA + l2·I)·w = Aᵀb − push``, by QR if Cholesky is not safe."""
        size = len(active)
        if l2 and size > 1.5 * len(self.target):
            solution = self._solve_by_rows(active, push, l2)
            if solution is not None:
                return solution
        if self._factored != (key := (active.tobytes(), l2)):
            chosen = self.columns.take(active, axis=0)
            gram = chosen @ chosen.T
            gram.ravel()[:: size + 1] += l2
            factor, failed = lapack.dpotrf(gram.T, lower=1, clean=0, overwrite_a=1)
            safe = not failed and factor.diagonal().min() * _MOST_MAGNIFICATION > 1
            self._factored, self._factor = key, factor if safe else None
        if self._factor is not None:
            solution = lapack.dpotrs(self._factor, self._xy[active] - push, lower=1)[0]
            if solution @ solution <= self._largest_square:
                return solution

        table = np.column_stack([self.columns[active].T, self.target])
        ridge = np.sqrt(max(l2, _LEAST_RIDGE)) * np.eye(size, size + 1)
        triangle = qr(np.vstack([table, ridge]), mode="r")[0]
        factor, right = triangle[:size, :size], triangle[:size, size]
        return solve_triangular(factor, right - solve_triangular(factor, push, "T"))

    def _solve_by_rows(
        self, active: Rows, push: FloatArray, l2: float
    ) -> FloatArray | None:
        """Solve through ``AAᵀ + l2·I``, which is smaller, unless that loses digits."""
        chosen = self.columns.take(active, axis=0)
        products = chosen.T @ chosen
        products.ravel()[:: len(products) + 1] += l2
        factor, failed = lapack.dpotrf(products.T, lower=1, clean=0, overwrite_a=1)
        if failed:
            return None

        def invert(side: FloatArray) -> FloatArray:
            return (
                side - chosen @ lapack.dpotrs(factor, side @ chosen, lower=1)[0]
            ) / l2

        rough = invert(self._xy[active] - push)
        change = invert(chosen @ (self.target - rough @ chosen) - push - l2 * rough)
        settled = np.abs(change).max() <= _MOST_REFINEMENT * np.abs(rough).max()
        return rough + change if settled else None


def _settle(
    problems: Sequence[_Problem], coef: FloatArray, l1: float, l2: float
) -> None:
    """Move each problem's row of ``coef`` to its minimum at one penalty."""

    def solve(fits: Rows, signs: FloatArray) -> FloatArray:
        solutions, pushes, used = np.zeros(signs.shape), l1 * signs, signs != 0
        for row, fit in enumerate(fits.tolist()):
            active = used[row].nonzero()[0]
            if len(active):
                push = pushes[row][active]
                solutions[row][active] = problems[fit].solve(active, push, l2)
        return solutions

    def correlate(fits: Rows, coef: FloatArray) -> FloatArray:
        return np.array(
            [
                problems[fit].columns @ problems[fit].residuals(weights)
                for fit, weights in zip(fits.tolist(), coef, strict=True)
            ]
        )

    search_signs(coef, np.full(len(coef), l1), solve, correlate, one_at_a_time=l2 == 0)
