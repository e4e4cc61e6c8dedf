"""Stepwise selection of the inputs of a least-squares fit."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from regression_utils.linalg.arrays import EPSILON, Mask
from regression_utils.linalg.folds import Sample
from regression_utils.linalg.input_checks import validate_weights
from regression_utils.linalg.lstsq import solve_least_squares
from regression_utils.linalg.subsets import SubsetErrors
from regression_utils.linalg.threads import one_thread
from regression_utils.models.base import (
    LinearRegressor,
    column_names,
    validate_training_data,
)
from regression_utils.models.least_squares import warn_undetermined

_CHOICES = {
    "direction": ("forward", "backward", "both"),
    "criterion": ("aic", "bic", "adjusted_r2", "cv"),
}
# Errors this close are a tie, which rounding must not decide.
_TIE = 1e-10


class StepwiseRegression(LinearRegressor):
    """Least squares on inputs chosen one at a time.

    Each step makes the one change that improves the criterion most, and the search
    ends when none does. With ``n`` rows and ``k`` coefficients, the intercept
    among them, the criteria are those of statsmodels:

    - ``"aic"``: ``n·ln(2π·SSE/n) + n + 2k``
    - ``"bic"``: ``n·ln(2π·SSE/n) + n + k·ln n``
    - ``"adjusted_r2"``: ``1 − (SSE/(n − k))/(SST/(n − 1))``, which is maximized
    - ``"cv"``: the mean over the folds of the validation mean squared error

    Parameters
    ----------
    direction : {"forward", "backward", "both"}, default="forward"
        ``"backward"`` starts from all inputs, the others from none. ``"both"``
        weighs every addition and every removal at each step.
    criterion : {"aic", "bic", "adjusted_r2", "cv"}, default="aic"
    cv : int, splitter or iterable of (train, test) positions, default=5
        Folds for ``criterion="cv"``. A number means blocks of neighboring rows.
    max_features : int, optional
        The most inputs to keep.

    Attributes
    ----------
    support_ : ndarray of bool, of shape (n_inputs,)
        True for the chosen inputs.
    selected_ : list of str
        Their names, in the order of the columns.
    steps_ : DataFrame
        One row for the start and one for each step, with the columns ``action``
        ("start", "add" or "remove"), ``input``, ``n_inputs`` and ``score``, the
        criterion after the step.
    coef_ : ndarray of shape (n_inputs,)
        Change in the target per unit of each input; 0 for those left out.
    intercept_ : float
        The prediction where every input is 0.

    Notes
    -----
    A constant input, or one that the chosen inputs determine, is never added, and
    a backward search removes such inputs first. Ties keep the earlier column. The
    final score is optimistic, since it guided the search: judge the result on
    other rows.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils import StepwiseRegression
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 4))
    >>> y = X[:, 0] + 3 * X[:, 2] + rng.normal(size=200)
    >>> StepwiseRegression(criterion="bic").fit(X, y).steps_["input"].tolist()
    ['', 'x2', 'x0']
    """

    def __init__(
        self,
        direction: str = "forward",
        criterion: str = "aic",
        cv: Any = 5,
        max_features: int | None = None,
    ) -> None:
        self.direction = direction
        self.criterion = criterion
        self.cv = cv
        self.max_features = max_features

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose the inputs and find their coefficients.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The inputs, in any units.
        y : array-like of shape (n_rows,)
            The target.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts, in the fits and in the criterion. Only the ratios
            of the weights matter: as in statsmodels' ``WLS``, ``n`` is the number of
            rows with any weight, not the sum of the weights.
        groups : array-like of shape (n_rows,), optional
            Passed to the splitter. If ``cv`` is a number, no group is split.

        Returns
        -------
        self
        """
        inputs, target = validate_training_data(self, X, y)
        sample = Sample(inputs, target, validate_weights(sample_weight, len(target)))
        inputs, target, weights = sample.X, sample.y, sample.weights
        n_rows, n_inputs = inputs.shape
        self._check_parameters(n_rows, n_inputs)
        rows = np.arange(n_rows)
        crossed = self.criterion == "cv"
        splits = sample.splits(self.cv, groups) if crossed else [(rows, rows)]
        names = column_names(self)
        support = np.full(n_inputs, self.direction == "backward")
        steps = []
        with one_thread(inputs.size):
            errors = SubsetErrors(inputs, target, splits, weights)
            for column, score in self._search(errors, support, sample):
                if column is None:
                    action, name = "start", ""
                else:
                    action, name = "add" if support[column] else "remove", names[column]
                steps.append((action, name, int(support.sum()), score))
        self.steps_ = pd.DataFrame(
            steps, columns=["action", "input", "n_inputs", "score"]
        ).rename_axis("step")
        self.support_ = support
        self.selected_ = [names[column] for column in support.nonzero()[0]]

        solution = solve_least_squares(inputs[:, support], target[:, None], weights)
        if solution.rank < support.sum():
            warn_undetermined(solution, self.selected_, n_rows)
        self.coef_ = np.zeros(n_inputs)
        self.coef_[support] = solution.coef[0]
        self.intercept_ = float(solution.intercept[0])
        return self

    def _check_parameters(self, n_rows: int, n_inputs: int) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(
                    f"{name} must be one of {choices}, not {getattr(self, name)!r}."
                )
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", Integral, min_val=0)
        if n_rows < 2:
            raise ValueError("Selection needs at least two rows, but n_samples=1.")
        if self.direction == "backward" and n_inputs > n_rows - 2:
            raise ValueError(
                f"A backward search from {n_inputs} inputs needs at least "
                f"{n_inputs + 2} rows, not {n_rows}. Use direction='forward'."
            )

    def _search(
        self, errors: SubsetErrors, support: Mask, sample: Sample
    ) -> Iterator[tuple[int | None, float]]:
        """Change ``support`` in place, yielding each changed column and the score."""
        n_rows, weights = len(sample.y), sample.weights
        mean = np.average(sample.y, weights=weights)
        variance = float(np.average((sample.y - mean) ** 2, weights=weights))
        most = n_rows - 2
        if self.max_features is not None:
            most = min(most, self.max_features)
        # Below this, a perfect fit would go on to explain its own rounding.
        floor = max(
            EPSILON**2 * (1e6 * variance + 4 * mean**2),
            np.finfo(np.float64).tiny,
        )
        column = None
        visited = set()
        while True:
            here, nearby, redundant, rank = errors.around(support)
            here, nearby = max(here, floor), np.maximum(nearby, floor)
            size = int(support.sum())
            current = here * self._inflation(rank, n_rows)
            yield column, self._score(current, sample, max(variance, floor))
            visited.add(support.tobytes())

            allowed = support & (self.direction != "forward")
            if self.direction != "backward" and size < most:
                allowed |= ~support & ~redundant
            sizes = np.minimum(np.where(support, size - 1, size + 1), n_rows - 2)
            costs = np.where(allowed, nearby * self._inflation(sizes, n_rows), np.inf)
            if (allowed & support & redundant).any():
                column = int((support & redundant).nonzero()[0][-1])
            else:
                ties = costs <= costs.min() * (1 + _TIE)
                removals = (ties & support).nonzero()[0]
                column = int(removals[-1] if len(removals) else ties.argmax())
                margin = 1 + _TIE if support[column] else 1 - _TIE
                if costs[column] >= current * margin and size <= most:
                    return
            support[column] ^= True
            if support.tobytes() in visited:
                support[column] ^= True
                return

    def _inflation(self, n_inputs: Any, n_rows: int) -> Any:
        """Return the factor on the mean squared error that each criterion implies."""
        if self.criterion == "cv":
            return 1.0
        if self.criterion == "adjusted_r2":
            return (n_rows - 1) / (n_rows - 1 - n_inputs)
        price = 2 if self.criterion == "aic" else np.log(n_rows)
        return np.exp(price * (n_inputs + 1) / n_rows)

    def _score(self, inflated_error: float, sample: Sample, variance: float) -> float:
        if self.criterion == "cv":
            return float(inflated_error)
        if self.criterion == "adjusted_r2":
            return float(1 - inflated_error / variance)
        # In the likelihood, a row's variance is σ² over its weight.
        shift = 0 if sample.weights is None else np.log(sample.weights).sum()
        return float(len(sample.y) * (np.log(2 * np.pi * inflated_error) + 1) - shift)
