"""Penalized fits of several sets of rows, each by the quickest route that is safe."""

import numpy as np
from numpy.typing import NDArray

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.elastic_net_by_products import paths_from_products
from regression_utils.linalg.lasso_by_products import lasso_paths
from regression_utils.linalg.moments import SMALLEST_TRUSTED_SHARE, Moments
from regression_utils.linalg.sparse_by_rows import paths_from_rows

# A lasso fit must be exact for a penalty within this share of the one asked for.
_OPTIMALITY_TOLERANCE = 1e-7


def fit_paths(
    moments: Moments, n_sets: int, alphas: FloatArray, l1_ratio: float
) -> FloatArray:
    """Return slopes (sets × alphas × inputs) for the first sets, in the user's units.

    Each set is standardized by its own rows. ``alphas`` must descend.
    """
    l1, l2 = alphas * l1_ratio, alphas * (1 - l1_ratio)
    n_sparse = np.count_nonzero(l1)
    parts = []
    if n_sparse:
        parts.append(_sparse_paths(moments, n_sets, l1[:n_sparse], l2[:n_sparse]))
    if n_sparse < len(alphas):
        parts.append(_ridge_paths(moments, n_sets, l2[n_sparse:]))
    paths = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
    paths /= moments.scales[:n_sets, None, :-1]
    return paths


def standardized_root(moments: Moments, which: int) -> tuple[FloatArray, FloatArray]:
    """Return a short ``(A, b)`` that stands in for one set's standardized rows."""
    root = moments.root(which)
    return root[:, :-1] / moments.scales[which, :-1], root[:, -1]


def _ridge_paths(moments: Moments, n_sets: int, l2: FloatArray) -> FloatArray:
    paths = np.empty((n_sets, len(l2), moments.X.shape[1]))
    trusted = np.zeros(n_sets, dtype=bool)
    if moments.covariances is not None:
        gram, xy = moments.standardized(slice(n_sets))
        values, vectors = np.linalg.eigh(gram)
        trusted = _is_well_conditioned(values, l2[-1])
        values[~trusted] = 1
        rotated = xy[:, None] @ vectors / (values[:, None] + l2[:, None])
        paths = rotated @ vectors.transpose(0, 2, 1)
    for which in (~trusted).nonzero()[0].tolist():
        paths[which] = _ridge_from_rows(moments, which, l2)
    return paths


def _ridge_from_rows(moments: Moments, which: int, l2: FloatArray) -> FloatArray:
    A, b = standardized_root(moments, which)
    if len(A) < A.shape[1]:
        # Centering leaves the rows one direction short. Adding that to their
        # products fills it, and moves no fit.
        missing = np.sqrt(moments.shares(which))
        values, vectors = np.linalg.eigh(A @ A.T + np.outer(missing, missing))
        if _is_well_conditioned(values, l2[-1]):
            return (b @ vectors / (values + l2[:, None])) @ vectors.T @ A
    left, singular, right = np.linalg.svd(A, full_matrices=False)
    kept = singular > np.linalg.norm(right * moments.noise[which], axis=1)
    shrinkage = singular[kept] / (singular[kept] ** 2 + l2[:, None])
    return (shrinkage * (b @ left[:, kept])) @ right[kept]


def _sparse_paths(
    moments: Moments, n_sets: int, l1: FloatArray, l2: FloatArray
) -> FloatArray:
    n_inputs = moments.X.shape[1]
    paths = np.empty((n_sets, len(l1), n_inputs))
    trusted = np.zeros(n_sets, dtype=bool)
    if moments.covariances is not None:
        gram, xy = moments.standardized(slice(n_sets))
        if l2[0] == 0:
            paths = lasso_paths(gram, xy, l1)
            trusted = _is_lasso_optimum(paths, gram, xy, l1)
        else:
            spectrum = np.linalg.eigh(gram)
            if _is_well_conditioned(spectrum[0], l2[-1]).all():
                return paths_from_products(gram, spectrum, xy, l1, l2)
    if not trusted.all():
        doubtful = (~trusted).nonzero()[0].tolist()
        problems = [standardized_root(moments, which) for which in doubtful]
        paths[doubtful] = paths_from_rows(problems, l1, l2)
    return paths


def _is_well_conditioned(eigenvalues: FloatArray, l2: float) -> NDArray[np.bool_]:
    return eigenvalues[..., 0] + l2 > SMALLEST_TRUSTED_SHARE * eigenvalues[..., -1]


def _is_lasso_optimum(
    paths: FloatArray, gram: FloatArray, xy: FloatArray, l1: FloatArray
) -> NDArray[np.bool_]:
    """Check the conditions that hold at the minimum and nowhere else, fold by fold."""
    signs = np.sign(paths)
    pull = xy[:, None] - paths @ gram
    faults = np.abs(pull / l1[:, None] - signs) - (signs == 0)
    return faults.max(axis=(1, 2)) <= _OPTIMALITY_TOLERANCE
