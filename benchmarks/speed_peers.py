"""Cross-validated elastic-net paths by other libraries, each driven at its best.

Their own cross-validation classes either standardize outside the folds or draw
their own folds, so one loop hands each library's path solver the same problems.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.linear_model import enet_path, lars_path, lars_path_gram

from regression_utils.linalg.arrays import FloatArray

_OPTIONAL = {
    name: import_module(name) for name in ("glmnet", "adelie") if find_spec(name)
}
ABSENT = [name for name in ("glmnet", "adelie") if name not in _OPTIONAL]

# Standardized inputs, centered target, alphas and l1_ratio give inputs × alphas.
PathSolver = Callable[[FloatArray, FloatArray, FloatArray, float], FloatArray]


def cross_validate(
    solver: PathSolver, X: Any, y: Any, cv: Any, alphas: FloatArray, l1_ratio: float
) -> FloatArray:
    """Return errors (alphas × folds), and refit on all rows as we do."""
    X, y = np.asarray(X), np.asarray(y)
    errors = []
    for train, test in cv.split(X):
        errors.append(fold_errors(solver, X, y, train, test, alphas, l1_ratio))
    best = np.mean(errors, axis=0).argmin()
    solver(standardize(X.copy())[0], y - y.mean(), alphas[: best + 2], l1_ratio)
    return np.transpose(errors)


def fold_errors(
    solver: PathSolver,
    X: FloatArray,
    y: FloatArray,
    train: Any,
    test: Any,
    alphas: FloatArray,
    l1_ratio: float,
) -> FloatArray:
    inputs, means, scales = standardize(X[train])
    level = y[train].mean()
    coef = solver(inputs, y[train] - level, alphas, l1_ratio)
    residuals = (X[test] - means) @ (coef / scales[:, None])
    residuals -= y[test, None] - level
    return np.einsum("ij,ij->j", residuals, residuals) / len(test)


def standardize(X: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    means = np.ones(len(X)) @ X / len(X)
    X -= means
    scales = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
    X /= scales
    return X, means, scales


def coordinate_descent(
    X: FloatArray, y: FloatArray, alphas: FloatArray, l1_ratio: float, **options: Any
) -> FloatArray:
    if len(X) > X.shape[1]:
        options |= {"precompute": X.T @ X, "Xy": y @ X}
    else:
        X, options = np.asfortranarray(X), options | {"precompute": False}
    return enet_path(
        X, y, l1_ratio=l1_ratio, alphas=alphas, check_input=False, **options
    )[1]


def lars(X: FloatArray, y: FloatArray, alphas: FloatArray, _: float) -> FloatArray:
    options = {"method": "lasso", "alpha_min": alphas[-1], "max_iter": 10_000}
    if len(X) > X.shape[1]:
        knots, _, coef = lars_path_gram(y @ X, X.T @ X, n_samples=len(X), **options)
    else:
        knots, _, coef = lars_path(X, y, **options)
    path = np.zeros((len(coef), len(alphas)))
    for used in np.flatnonzero(coef.any(axis=1)):
        path[used] = np.interp(-alphas, -knots, coef[used])
    return path


def glmnet(
    X: FloatArray, y: FloatArray, alphas: FloatArray, l1_ratio: float
) -> FloatArray:
    # glmnet scales y, which divides the ridge part of its penalty by that scale.
    stretch = l1_ratio + (1 - l1_ratio) * y.std()
    model = _OPTIONAL["glmnet"].ElasticNet(
        alpha=l1_ratio / stretch,
        lambda_path=alphas * stretch,
        standardize=False,
        n_splits=0,
    )
    return model.fit(X, y).coef_path_


def adelie(
    X: FloatArray, y: FloatArray, alphas: FloatArray, l1_ratio: float
) -> FloatArray:
    adelie = _OPTIONAL["adelie"]
    options = {
        "alpha": l1_ratio,
        "lmda_path": alphas,
        "early_exit": False,
        "progress_bar": False,
    }
    if len(X) > X.shape[1]:
        gram = np.asfortranarray(X.T @ X / len(X))
        state = adelie.gaussian_cov(gram, y @ X / len(X), **options)
    else:
        state = adelie.grpnet(np.asfortranarray(X), adelie.glm.gaussian(y), **options)
    return state.betas.toarray().T


def solvers(l1_ratio: float) -> dict[str, PathSolver]:
    """Return the installed solvers that can fit this mix of penalties."""
    found: dict[str, PathSolver] = {"enet_path": coordinate_descent}
    if l1_ratio == 1:
        found["lars_path"] = lars
    found |= {"glmnet": glmnet, "adelie": adelie}
    return {name: solver for name, solver in found.items() if name not in ABSENT}
