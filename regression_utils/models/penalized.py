"""Ridge, lasso and elastic net, with one meaning of alpha."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.folds import Sample, in_batches
from regression_utils.linalg.input_checks import validate_weights
from regression_utils.linalg.moments import Moments
from regression_utils.linalg.paths import fit_paths
from regression_utils.linalg.penalties import (
    deeper_grid,
    is_better_beyond,
    penalty_grid,
)
from regression_utils.linalg.threads import one_thread
from regression_utils.models.base import LinearRegressor, validate_training_data
from regression_utils.models.least_squares import LeastSquares


class PenalizedRegression(LinearRegressor):
    """Ridge, lasso or elastic net at one given penalty.

    Minimizes ``SSE/(2n) + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²)``, where ``w`` holds the
    coefficients of the standardized inputs. The intercept is not penalized, and the
    target is not scaled. The minimum is exact: there is no tolerance to choose.

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty α. On standardized inputs it equals the ``alpha`` of
        scikit-learn's ``Lasso`` and ``ElasticNet``; ``Ridge`` needs ``n·α``.
        At 0 the fit is that of :class:`LeastSquares`.
    l1_ratio : float, default=0.5
        The mix r: 0 is ridge and 1 is lasso.

    Attributes
    ----------
    coef_ : ndarray of shape (n_inputs,)
        Change in the target per unit of each input. A constant input gets 0.
    intercept_ : float
        The prediction where every input is 0.
    scale_ : ndarray of shape (n_inputs,)
        Standard deviation of each input, so ``w = coef_ * scale_``.

    Examples
    --------
    >>> from regression_utils import PenalizedRegression
    >>> X, y = [[10.0], [30.0]], [1.0, 5.0]
    >>> PenalizedRegression(alpha=1, l1_ratio=0).fit(X, y).coef_
    array([0.1])
    """

    def __init__(self, alpha: float = 1.0, l1_ratio: float = 0.5) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find the coefficients.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The inputs, in any units.
        y : array-like of shape (n_rows,)
            The target.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts, in the scaling of the inputs and in the
            squared errors. Only the ratios matter: a weight of 2 among weights of 1
            counts a row twice.

        Returns
        -------
        self
        """
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        path = _path(_sample(self, X, y, sample_weight), self.l1_ratio, [self.alpha])
        self.coef_, self.intercept_ = path.coef[0], float(path.intercept[0])
        self.scale_ = path.scale
        if self.alpha == 0:
            # Nothing now settles dependent columns, and this fit warns of them.
            self.coef_ = LeastSquares().fit(X, y, sample_weight).coef_
        return self


class PenalizedCV(LinearRegressor):
    """Ridge, lasso or elastic net, with the penalty chosen by cross-validation.

    Minimizes ``SSE/(2n) + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²)`` on inputs standardized
    inside each training fold, as :class:`PenalizedRegression` does, then refits on
    all rows. One reading of the rows serves all folds and penalties.

    Parameters
    ----------
    l1_ratio : float, default=0.5
        The mix r: 0 is ridge and 1 is lasso.
    alphas : int or array-like, default=100
        The penalties to try, or how many. A number gives a logarithmic grid from
        the smallest α that removes every input down to nearly no penalty; for
        ridge, from 1e3 to 1e-6. If a still smaller penalty validates clearly better,
        as with nearly equal inputs whose difference matters, the grid is stretched to
        reach it.
    cv : int, splitter or iterable of (train, test) positions, default=5
        A number means blocks of neighboring rows, never shuffled. To judge
        forecasts, pass a ``TimeSeriesSplit``.
    rule : {"min", "1se"}, default="min"
        Take the α with the least mean error, or the largest α within one standard
        error of that.

    Attributes
    ----------
    alphas_ : ndarray of shape (n_alphas,)
        In descending order.
    mse_path_ : ndarray of shape (n_alphas, n_folds)
        Mean squared error on each validation fold.
    mse_mean_ : ndarray of shape (n_alphas,)
        The mean of ``mse_path_`` over the folds.
    mse_se_ : ndarray of shape (n_alphas,)
        The standard error of that mean, or 0 for one fold.
    alpha_ : float
        The chosen penalty: ``alpha_min_`` or ``alpha_1se_``, as ``rule`` says.
    alpha_min_ : float
        The penalty with the least mean error.
    alpha_1se_ : float
        The largest penalty whose mean error is within one standard error of the least.
    coef_ : ndarray of shape (n_inputs,)
        Change in the target per unit of each input, at ``alpha_`` on all rows.
    intercept_ : float
        The prediction where every input is 0.
    coef_path_ : ndarray of shape (n_alphas, n_inputs)
        The coefficients on all rows at every penalty.
    intercept_path_ : ndarray of shape (n_alphas,)
        The intercept on all rows at every penalty.
    scale_ : ndarray of shape (n_inputs,)
        Standard deviation of each input, so ``w = coef_ * scale_``.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils import PenalizedCV
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 4))
    >>> y = 3 * X[:, 0] + rng.normal(size=200)
    >>> model = PenalizedCV(l1_ratio=1, rule="1se").fit(X, y)
    >>> np.flatnonzero(model.coef_), model.mse_path_.shape
    (array([0]), (100, 5))
    """

    def __init__(
        self,
        l1_ratio: float = 0.5,
        alphas: int | ArrayLike = 100,
        cv: Any = 5,
        rule: str = "min",
    ) -> None:
        self.l1_ratio = l1_ratio
        self.alphas = alphas
        self.cv = cv
        self.rule = rule

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose the penalty and find the coefficients.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
            The inputs, in any units.
        y : array-like of shape (n_rows,)
            The target.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts, in the scaling of the inputs, in the fits and in
            each fold's validation error. Only the ratios of the weights matter.
        groups : array-like of shape (n_rows,), optional
            Passed to the splitter. If ``cv`` is a number, no group is split.

        Returns
        -------
        self
        """
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}.")
        sample = _sample(self, X, y, sample_weight)
        # The folds may be needed twice.
        cv = list(self.cv) if isinstance(self.cv, Iterator) else self.cv
        with one_thread(sample.X.size):
            path, errors, moments = self._search(sample, cv, groups, self.alphas)
            if isinstance(self.alphas, Integral):
                least = errors.mean(axis=1).min()
                grid = deeper_grid(
                    moments, path.alphas, self.l1_ratio, path.coef[-1], least
                )
                if grid is not None:
                    deep_path, deep_errors, _ = self._search(sample, cv, groups, grid)
                    if is_better_beyond(deep_errors, grid < path.alphas[-1]):
                        path, errors = deep_path, deep_errors
        self.alphas_, self.coef_path_, self.intercept_path_, self.scale_ = path
        self.mse_path_ = errors
        self._choose()
        return self

    def _search(
        self, sample: Sample, cv: Any, groups: Any, alphas: Any
    ) -> tuple["PenalizedPath", FloatArray, Moments]:
        """Return the path on all rows, the folds' errors, and all rows' moments."""
        path = None
        errors = []
        for batch in in_batches(sample.splits(cv, groups), sample.X.shape):
            trains, tests = zip(*batch, strict=True)
            sets = [np.arange(len(sample.y)), *trains, *tests]
            moments = Moments(sample.X, sample.y, sets, sample.weights)
            grid = path.alphas if path else penalty_grid(alphas, self.l1_ratio, moments)
            coef = fit_paths(moments, 1 + len(batch), grid, self.l1_ratio)
            path = path or _describe(moments, grid, coef[0])
            folds = np.arange(1, 1 + len(batch))
            errors.append(
                moments.mean_squared_errors(coef[1:], folds, folds + len(batch))
            )
        assert path is not None
        return path, np.concatenate(errors).T, moments

    def _choose(self) -> None:
        n_folds = self.mse_path_.shape[1]
        self.mse_mean_ = self.mse_path_.mean(axis=1)
        self.mse_se_ = self.mse_path_.std(axis=1) / np.sqrt(max(n_folds - 1, 1))
        best = self.mse_mean_.argmin()
        simplest = np.argmax(self.mse_mean_ <= (self.mse_mean_ + self.mse_se_)[best])
        self.alpha_min_, self.alpha_1se_ = self.alphas_[[best, simplest]].tolist()
        chosen = best if self.rule == "min" else simplest
        self.alpha_ = float(self.alphas_[chosen])
        self.coef_ = self.coef_path_[chosen].copy()
        self.intercept_ = float(self.intercept_path_[chosen])


class PenalizedPath(NamedTuple):
    """Fits on all rows at many penalties.

    Attributes
    ----------
    alphas : ndarray of shape (n_alphas,)
        The penalties, in descending order.
    coef : ndarray of shape (n_alphas, n_inputs)
        Change in the target per unit of each input.
    intercept : ndarray of shape (n_alphas,)
        The prediction where every input is 0.
    scale : ndarray of shape (n_inputs,)
        The inputs' standard deviations. The penalty acts on ``coef * scale``.
    """

    alphas: FloatArray
    coef: FloatArray
    intercept: FloatArray
    scale: FloatArray


def penalized_path(
    X: ArrayLike,
    y: ArrayLike,
    l1_ratio: float = 0.5,
    alphas: int | ArrayLike = 100,
    *,
    sample_weight: ArrayLike | None = None,
) -> PenalizedPath:
    """Fit :class:`PenalizedRegression` on all rows at many penalties.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_inputs)
    y : array-like of shape (n_rows,)
    l1_ratio : float, default=0.5
        The mix r: 0 is ridge and 1 is lasso.
    alphas : int or array-like, default=100
        The penalties, or how many to take on the grid that :class:`PenalizedCV`
        starts from.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts. Only the ratios of the weights matter.

    Returns
    -------
    PenalizedPath

    Examples
    --------
    >>> from regression_utils.models.penalized import penalized_path
    >>> path = penalized_path([[10.0], [30.0]], [1.0, 5.0], 1, alphas=[2, 1, 0])
    >>> path.coef.ravel()
    array([0. , 0.1, 0.2])
    """
    return _path(_sample(PenalizedRegression(), X, y, sample_weight), l1_ratio, alphas)


def _sample(estimator: LinearRegressor, X: Any, y: Any, sample_weight: Any) -> Sample:
    inputs, target = validate_training_data(estimator, X, y)
    return Sample(inputs, target, validate_weights(sample_weight, len(target)))


def _path(sample: Sample, l1_ratio: float, alphas: Any) -> PenalizedPath:
    with one_thread(sample.X.size):
        moments = Moments(
            sample.X, sample.y, [np.arange(len(sample.y))], sample.weights
        )
        grid = penalty_grid(alphas, l1_ratio, moments)
        return _describe(moments, grid, fit_paths(moments, 1, grid, l1_ratio)[0])


def _describe(moments: Moments, alphas: FloatArray, coef: FloatArray) -> PenalizedPath:
    scales = moments.scales[0, :-1]
    scales = np.where(np.isfinite(scales), scales, 0)
    # Adding zero turns -0.0, which prints oddly, into 0.0.
    return PenalizedPath(alphas, coef + 0.0, moments.intercepts(coef, 0), scales)
