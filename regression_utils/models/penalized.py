"""Ridge, lasso and elastic net, with one meaning of alpha."""

from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.folds import in_batches, make_splits
from regression_utils.linalg.moments import Moments
from regression_utils.linalg.paths import fit_paths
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
    scale_ : ndarray of shape (n_inputs,)
        Standard deviation of each input, so ``w = coef_ * scale_``.

    Examples
    --------
    >>> X, y = [[10.0], [30.0]], [1.0, 5.0]
    >>> PenalizedRegression(alpha=1, l1_ratio=0).fit(X, y).coef_
    array([0.1])
    """

    def __init__(self, alpha: float = 1.0, l1_ratio: float = 0.5) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the coefficients from inputs (rows × inputs) and one target."""
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        path = _path(self, X, y, self.l1_ratio, [self.alpha])
        self.coef_, self.intercept_ = path.coef[0], float(path.intercept[0])
        self.scale_ = path.scale
        if self.alpha == 0:
            # Nothing now settles dependent columns, and this fit warns of them.
            self.coef_ = LeastSquares().fit(X, y).coef_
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
        ridge, from 1e3 to 1e-6.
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
    mse_mean_, mse_se_ : ndarray of shape (n_alphas,)
        Its mean over the folds, and that mean's standard error (0 for one fold).
    alpha_, alpha_min_, alpha_1se_ : float
        The chosen penalty, and the choice of each rule.
    coef_ : ndarray of shape (n_inputs,)
        Change in the target per unit of each input, at ``alpha_`` on all rows.
    intercept_ : float
    coef_path_ : ndarray of shape (n_alphas, n_inputs)
    intercept_path_ : ndarray of shape (n_alphas,)
        The fits on all rows at every penalty.
    scale_ : ndarray of shape (n_inputs,)
        Standard deviation of each input, so ``w = coef_ * scale_``.

    Examples
    --------
    >>> import numpy as np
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

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the penalty and find the coefficients.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
        y : array-like of shape (n_rows,)
        groups : array-like of shape (n_rows,), optional
            Passed to the splitter. If ``cv`` is a number, no group is split.

        Returns
        -------
        self
        """
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}.")
        inputs, target = validate_training_data(self, X, y)
        path = None
        errors = []
        splits = make_splits(self.cv, inputs, target, groups)
        for batch in in_batches(splits, inputs.shape):
            trains, tests = zip(*batch, strict=True)
            moments = Moments(inputs, target, [np.arange(len(target)), *trains, *tests])
            alphas = path.alphas if path else _grid(self.alphas, self.l1_ratio, moments)
            coef = fit_paths(moments, 1 + len(batch), alphas, self.l1_ratio)
            path = path or _describe(moments, alphas, coef[0])
            folds = np.arange(1, 1 + len(batch))
            errors.append(
                moments.mean_squared_errors(coef[1:], folds, folds + len(batch))
            )
        assert path is not None
        self.alphas_, self.coef_path_, self.intercept_path_, self.scale_ = path
        self.mse_path_ = np.concatenate(errors).T
        self._choose()
        return self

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
    """Fits at descending penalties; ``coef`` is alphas × inputs, in the user's units.

    ``scale`` holds the inputs' standard deviations, so ``coef * scale`` gives the
    standardized coefficients on which the penalty acts.
    """

    alphas: FloatArray
    coef: FloatArray
    intercept: FloatArray
    scale: FloatArray


def penalized_path(
    X: ArrayLike, y: ArrayLike, l1_ratio: float = 0.5, alphas: int | ArrayLike = 100
) -> PenalizedPath:
    """Fit :class:`PenalizedRegression` on all rows at many penalties.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_inputs)
    y : array-like of shape (n_rows,)
    l1_ratio, alphas
        As in :class:`PenalizedCV`.

    Returns
    -------
    PenalizedPath

    Examples
    --------
    >>> path = penalized_path([[10.0], [30.0]], [1.0, 5.0], 1, alphas=[2, 1, 0])
    >>> path.coef.ravel()
    array([0. , 0.1, 0.2])
    """
    return _path(PenalizedRegression(), X, y, l1_ratio, alphas)


def _path(
    estimator: LinearRegressor, X: Any, y: Any, l1_ratio: float, alphas: Any
) -> PenalizedPath:
    inputs, target = validate_training_data(estimator, X, y)
    moments = Moments(inputs, target, [np.arange(len(target))])
    grid = _grid(alphas, l1_ratio, moments)
    return _describe(moments, grid, fit_paths(moments, 1, grid, l1_ratio)[0])


def _describe(moments: Moments, alphas: FloatArray, coef: FloatArray) -> PenalizedPath:
    scales = moments.scales[0, :-1]
    scales = np.where(np.isfinite(scales), scales, 0)
    # Adding zero turns -0.0, which prints oddly, into 0.0.
    return PenalizedPath(alphas, coef + 0.0, moments.intercepts(coef, 0), scales)


def _grid(alphas: Any, l1_ratio: Any, moments: Moments) -> FloatArray:
    """Check the penalties, or lay them out for the first set of ``moments``."""
    if not (isinstance(l1_ratio, Real) and 0 <= float(l1_ratio) <= 1):
        raise ValueError(
            f"l1_ratio must be one number, 0 (ridge) to 1 (lasso), not {l1_ratio!r}."
        )
    l1_ratio = float(l1_ratio)
    if not isinstance(alphas, Integral):
        grid = np.asarray(alphas, dtype=np.float64)
        if grid.ndim != 1 or not grid.size or not (grid >= 0).all() or np.inf in grid:
            raise ValueError(
                "alphas must be a count, or a list of finite penalties of 0 or more."
            )
        return np.sort(grid)[::-1].copy()
    if alphas < 2:
        raise ValueError(
            f"alphas={alphas} asks for a grid of that many penalties, and a grid needs "
            f"two. For the single penalty {alphas}, pass [{alphas}]."
        )
    steps = np.arange(int(alphas)) / (int(alphas) - 1)
    if l1_ratio == 0:
        return 10 ** (3 - 9 * steps)
    if moments.covariances is None:
        root = moments.root(0)
        xy, depth = root[:, -1] @ root[:, :-1], 1e-3
    else:
        xy, depth = moments.covariances[0, -1, :-1], 1e-4
    # A hair above the first knot, so that rounding lets no input in.
    top = (1 + 1e-12) * np.abs(xy / moments.scales[0, :-1]).max() / l1_ratio or 1.0
    # The ridge part does not scale with y, so it must fade in any unit of y as well.
    return top * (depth / max(1, top * (1 - l1_ratio))) ** steps
