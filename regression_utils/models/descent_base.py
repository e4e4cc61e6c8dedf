"""What the two descent estimators share: their settings, scaling and fitted record."""

import warnings
from math import ceil
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from regression_utils.linalg.arrays import FloatArray, column_means, column_spreads
from regression_utils.models import descent_steps as steps
from regression_utils.models.base import validate_training_data
from regression_utils.models.descent_loop import descend
from regression_utils.models.descent_losses import Loss, SquaredLoss
from regression_utils.models.descent_objective import Objective, Point

Rows = tuple[FloatArray, NDArray[Any]]

_METHODS = ("batch", "minibatch", "stochastic")
_BATCH_SCHEDULES = ("accelerated", "line_search", "tenfold")
_SCHEDULES = ("auto", "constant", "decay", "adaptive", *_BATCH_SCHEDULES)


class DivergenceError(ValueError):
    """The objective grew. The attributes show the run up to that point."""

    history: pd.DataFrame
    coef_path: FloatArray
    intercept_path: FloatArray


class GradientDescent(BaseEstimator):
    """Base of the descent estimators; the regressor documents the parameters."""

    def __init__(
        self,
        method: str = "batch",
        *,
        schedule: str = "auto",
        learning_rate: float | None = None,
        decay: float = 0.1,
        batch_size: int = 32,
        alpha: float = 0.0,
        l1_ratio: float = 0.0,
        standardize: bool = True,
        max_epochs: int | None = None,
        tol: float | str | None = "auto",
        early_stopping: bool = False,
        validation_fraction: float = 0.2,
        patience: int | None = 10,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.schedule = schedule
        self.learning_rate = learning_rate
        self.decay = decay
        self.batch_size = batch_size
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.standardize = standardize
        self.max_epochs = max_epochs
        self.tol = tol
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.shuffle = shuffle
        self.random_state = random_state

    def _check_settings(self) -> None:
        def require(name: str, valid: bool, expected: str) -> None:
            if not valid:
                value = getattr(self, name)
                raise ValueError(f"{name} must be {expected}, not {value!r}.")

        def within(value: Any, low: float, high: float = np.finfo(float).max) -> bool:
            return isinstance(value, Real) and low <= float(value) <= high

        require("method", self.method in _METHODS, f"one of {_METHODS}")
        require("schedule", self.schedule in _SCHEDULES, f"one of {_SCHEDULES}")
        if self.schedule in _BATCH_SCHEDULES:
            reason = f"'batch' for the schedule '{self.schedule}'"
            require("method", self.method == "batch", reason)
        rate, tol = self.learning_rate, self.tol
        require("learning_rate", rate is None or within(rate, 1e-300), "above 0")
        require("tol", tol in ("auto", None) or within(tol, 1e-300), "above 0, or None")
        require("alpha", within(self.alpha, 0), "0 or more")
        require("decay", within(self.decay, 0), "0 or more")
        require("l1_ratio", within(self.l1_ratio, 0, 1), "from 0 to 1")
        share = within(self.validation_fraction, 1e-9, 1 - 1e-9)
        require("validation_fraction", share, "between 0 and 1")
        for name in ("batch_size", "max_epochs", "patience"):
            value = getattr(self, name)
            if value is not None or name == "batch_size":
                whole = isinstance(value, Integral) and within(value, 1)
                require(name, whole, "a whole number above 0")
        for name in ("standardize", "early_stopping", "shuffle"):
            require(name, getattr(self, name) in (True, False), "True or False")

    def _split_rows(
        self, X: Any, y: Any, X_val: Any, y_val: Any, *, labels: bool = False
    ) -> tuple[Rows, Rows | None]:
        """Check the settings and data; return the training and validation rows."""
        self._check_settings()
        X, y = validate_training_data(self, X, y, labels=labels)
        if (X_val is None) != (y_val is None):
            raise ValueError("Give both X_val and y_val, or neither.")
        if X_val is not None:
            return (X, y), validate_training_data(
                self, X_val, y_val, labels=labels, reset=False
            )
        if not self.early_stopping:
            return (X, y), None
        cut = len(y) - ceil(round(self.validation_fraction * len(y), 9))
        if cut < 1:
            raise ValueError(
                f"With n_samples={len(y)}, early stopping leaves no rows to train on. "
                "Lower validation_fraction, or pass X_val and y_val."
            )
        return (X[:cut], y[:cut]), (X[cut:], y[cut:])

    def _descend(
        self,
        loss: Loss,
        training: Rows,
        validation: Rows | None,
        coef_init: ArrayLike | None,
        intercept_init: ArrayLike | None,
        *,
        regression: bool = False,
        has_minimum: bool = True,
    ) -> None:
        """Run the descent on targets of shape (rows, outputs), and store the result."""
        X, targets = training
        n_inputs, n_outputs = X.shape[1], targets.shape[1]
        means, factors = np.zeros(n_inputs), np.ones(n_inputs)
        level = np.zeros(n_outputs)
        if self.standardize:
            means = column_means(X)
            spreads = column_spreads(X - means, means)
            factors = np.sqrt(len(X)) / np.where(spreads > 0, spreads, np.inf)
            level = column_means(targets) if regression else level

        batch = self.method == "batch"

        def objective_on(rows: Rows) -> Objective:
            # A step on all rows runs down whole columns, and the others pick rows.
            design = np.ones((len(rows[0]), n_inputs + 1), order="F" if batch else "C")
            np.subtract(rows[0], means, out=design[:, 1:])
            design[:, 1:] *= factors
            l1 = self.alpha * self.l1_ratio
            centered = np.asfortranarray(rows[1] - level)
            return Objective(design, centered, loss, l1, self.alpha - l1)

        parameters = np.zeros((n_inputs + 1, n_outputs))
        coef = _starting_values("coef_init", coef_init, (n_outputs, n_inputs))
        np.divide(coef.T, factors[:, None], parameters[1:], where=factors[:, None] > 0)
        if intercept_init is not None:
            intercept = _starting_values("intercept_init", intercept_init, (n_outputs,))
            parameters[0] = intercept + coef @ means - level

        objective = objective_on(training)
        start = Point(objective.compressed(), parameters)
        tol = (1e-10 if batch else 1e-3) if self.tol == "auto" else self.tol
        run = descend(
            start,
            self._epochs(start, objective),
            None if validation is None else objective_on(validation).compressed(),
            max_epochs=self.max_epochs or (10_000 if batch and has_minimum else 1000),
            tol=None if tol is None else float(tol),
            patience=self.patience if self.early_stopping else None,
            noisy=not batch,
        )

        path = np.array(run.parameters).transpose(0, 2, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            coef_path = path[:, :, 1:] * factors
            intercept_path = path[:, :, 0] + level - coef_path @ means
        if regression:
            coef_path, intercept_path = coef_path[:, 0], intercept_path[:, 0]
        n_epochs = len(path) - 1
        if run.stop_reason == "diverged":
            error = DivergenceError(
                f"Gradient descent diverged: the objective rose from {start.value:.3g} "
                f"to {run.rows[-1][2]:.3g} by epoch {n_epochs}. Lower learning_rate to "
                f"{steps.safe_rate(objective, self._batch_rows(len(X))):.2g} or leave "
                f"it unset{'' if self.standardize else ', or set standardize=True'}."
            )
            error.history = run.history()
            error.coef_path, error.intercept_path = coef_path, intercept_path
            raise error

        self.history_ = run.history()
        self.coef_path_, self.intercept_path_ = coef_path, intercept_path
        self.n_epochs_, self.stop_reason_ = n_epochs, run.stop_reason
        self.best_epoch_ = run.best_epoch if self.early_stopping else n_epochs
        self.coef_ = coef_path[self.best_epoch_].copy()
        self.intercept_ = intercept_path[self.best_epoch_].copy()
        past_best = self.best_epoch_ < n_epochs
        if run.stop_reason == "max_epochs" and tol and has_minimum and not past_best:
            warnings.warn(
                f"Gradient descent has not converged after {n_epochs} epochs. Raise "
                "max_epochs, use the default method, schedule and standardization, or "
                "add a penalty if the inputs are nearly collinear. To run a fixed "
                "number of epochs on purpose, set tol=None.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _batch_rows(self, n_rows: int) -> int | None:
        sizes = {"stochastic": 1, "minibatch": min(self.batch_size, n_rows)}
        return sizes.get(self.method)

    def _epochs(self, start: Point, objective: Objective) -> steps.Epochs:
        size = self._batch_rows(len(objective.design))
        rate = self.learning_rate or steps.safe_rate(objective, size)
        # Log loss flattens as the classes part, so the starting rate becomes timid.
        fixed = self.learning_rate or isinstance(objective.loss, SquaredLoss)
        ceiling = rate if fixed else 1000 * rate
        schedule = self.schedule
        if schedule == "auto":
            automatic = "accelerated" if size is None else "adaptive"
            schedule = "constant" if self.learning_rate else automatic
        if schedule == "accelerated":
            return steps.accelerated(start, rate, ceiling)
        if schedule == "line_search":
            return steps.line_search(start)
        if schedule == "tenfold":
            return steps.tenfold(start, rate)
        move: steps.Move = Point.downhill
        if size is not None:
            rng = check_random_state(self.random_state) if self.shuffle else None
            move = steps.sweep(objective, size, rng)
        if schedule == "adaptive":
            return steps.adaptive(start, move, rate, ceiling)
        return steps.decaying(start, move, rate, self.decay * (schedule == "decay"))


def _starting_values(
    name: str, values: ArrayLike | None, shape: tuple[int, ...]
) -> FloatArray:
    start = np.zeros(shape) if values is None else np.asarray(values, dtype=np.float64)
    if start.size != np.prod(shape) or not np.isfinite(start).all():
        raise ValueError(f"{name} must hold {np.prod(shape)} finite values.")
    return start.reshape(shape)
