"""The handbook's steps, on each row's own inputs and with shuffled folds."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from regression_utils.linalg.censored import NoMaximumError, fit_censored
from regression_utils.models.descent import GradientDescentRegressor
from regression_utils.models.least_squares import DependentColumnsWarning, LeastSquares
from regression_utils.models.penalized import PenalizedCV
from regression_utils.models.polynomial import PolynomialRegression
from regression_utils.plant.study.replay.schedule import sampled
from regression_utils.validation.curves import least_squares_learning_curve
from regression_utils.validation.scores import out_of_fold, score

DEGREES = (1, 2, 10)
EPOCHS = 200
MOST_ROWS = 20_000
_MUCH_CENSORED = 0.05
_PENALTIES = {"ridge": 0.0, "lasso": 1.0, "elastic net": 0.5}


@dataclass(frozen=True)
class HandbookSteps:
    """The results of the handbook's steps for one target.

    Attributes
    ----------
    inputs, observed : DataFrame, Series
        The rows used. A missing input has its last value, or else its first.
    one_input : DataFrame
        For each input alone: ``slope``, ``intercept`` and training ``r2``.
    coefficients : DataFrame
        For each input, the slope under each of the four linear models. Where over
        5% of the results are censored, these and those of ``one_input`` come from
        censored regression instead.
    linear : DataFrame
        For each linear model: ``alpha``, ``inputs kept``, and the R² in
        ``training``, ``shuffled`` and ``forward``. Penalties are tuned in each fold.
    descent : Series
        The mean squared error of batch gradient descent at each epoch.
    least_mse : float
        The least that it can reach.
    curve_input : str
        The input of the polynomials: MLSS, or else the best single input.
    polynomials : DataFrame
        For each degree, the R² in ``training`` and ``shuffled``.
    curves : DataFrame
        Each degree's fit, over a grid of ``curve_input``.
    learning_curve : DataFrame
        For each number of rows, least squares' ``training`` and ``validation`` RMSE.
    dependent : bool
        Whether some inputs repeat others, so that their slopes are arbitrary.
    """

    inputs: pd.DataFrame
    observed: pd.Series
    one_input: pd.DataFrame
    coefficients: pd.DataFrame
    linear: pd.DataFrame
    descent: pd.Series
    least_mse: float
    curve_input: str
    polynomials: pd.DataFrame
    curves: pd.DataFrame
    learning_curve: pd.DataFrame
    dependent: bool


def handbook_steps(
    table: pd.DataFrame,
    target: str,
    names: list[str],
    censoring: tuple[np.ndarray, np.ndarray],
) -> HandbookSteps:
    """Follow the handbook from one input to the elastic net."""
    rows = sampled(np.flatnonzero(table[target].notna()), MOST_ROWS)
    inputs = table[names].ffill().bfill().iloc[rows]
    observed = table[target].iloc[rows]
    X, y = inputs.to_numpy(), observed.to_numpy()
    below, above = (limits[rows] for limits in censoring)
    shuffled = KFold(5, shuffle=True, random_state=0)
    # The report says so in words, through `dependent`.
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        one_input = pd.DataFrame([_line(x, y, below, above) for x in X.T], index=names)
        curve_input = "mlss" if "mlss" in names else str(one_input.r2.idxmax())
        polynomials, curves = _polynomials(inputs[curve_input], y, shuffled)
        coefficients, linear = _linear_models(X, y, names, shuffled)
        if censored := _censored(X, y, below, above):
            coefficients = pd.DataFrame({"censored regression": censored[1]}, names)
        exact = LeastSquares().fit(X, y)
        learning_curve = _learning_curve(X, y, shuffled)
        descent = GradientDescentRegressor(max_epochs=EPOCHS, tol=None).fit(X, y)
    return HandbookSteps(
        inputs,
        observed,
        one_input,
        coefficients,
        linear,
        2 * descent.history_["training_loss"].rename("mse"),
        float(np.mean((y - exact.predict(X)) ** 2)),
        curve_input,
        polynomials,
        curves,
        learning_curve,
        exact.rank_ < len(names),
    )


def _line(
    x: np.ndarray, y: np.ndarray, below: np.ndarray, above: np.ndarray
) -> dict[str, float]:
    line = LeastSquares().fit(x[:, None], y)
    r2 = score(y, line.predict(x[:, None]))["r2"]
    plain = line.intercept_, line.coef_
    intercept, slopes = _censored(x[:, None], y, below, above) or plain
    return {"slope": slopes[0], "intercept": intercept, "r2": r2}


def _censored(
    X: np.ndarray, y: np.ndarray, below: np.ndarray, above: np.ndarray
) -> tuple[float, np.ndarray] | None:
    """Fit by censored likelihood, if stand-ins for results would flatten the slopes."""
    limits = np.fmax(below, above)
    if np.isfinite(limits).mean() < _MUCH_CENSORED:
        return None
    y = np.where(np.isnan(limits), y, limits)
    try:
        fit = fit_censored(X, y, np.isfinite(below), np.isfinite(above))
    except NoMaximumError:
        return None
    return fit.intercept, fit.coef


def _polynomials(
    x: pd.Series, y: np.ndarray, shuffled: KFold
) -> tuple[pd.DataFrame, pd.DataFrame]:
    column, grid = x.to_numpy()[:, None], np.linspace(x.min(), x.max(), 200)
    scores, curves = {}, {}
    for degree in DEGREES:
        if degree < max(2, x.nunique()):
            model = PolynomialRegression(degree).fit(column, y)
            curves[degree] = model.predict(grid[:, None])
            scores[degree] = {
                "training": score(y, model.predict(column))["r2"],
                "shuffled": score(y, out_of_fold(model, column, y, shuffled))["r2"],
            }
    return pd.DataFrame(scores).T.rename_axis("degree"), pd.DataFrame(curves, grid)


def _linear_models(
    X: np.ndarray, y: np.ndarray, names: list[str], shuffled: KFold
) -> tuple[pd.DataFrame, pd.DataFrame]:
    models = {"least squares": LeastSquares()} | {
        name: PenalizedCV(ratio, cv=shuffled) for name, ratio in _PENALTIES.items()
    }
    coefficients, scores = {}, {}
    for name, model in models.items():
        coefficients[name] = model.fit(X, y).coef_
        scores[name] = {
            "alpha": getattr(model, "alpha_", 0.0),
            "inputs kept": int(np.count_nonzero(model.coef_)),
            "training": score(y, model.predict(X))["r2"],
            "shuffled": score(y, out_of_fold(model, X, y, shuffled))["r2"],
            "forward": score(y, out_of_fold(model, X, y))["r2"],
        }
    linear = pd.DataFrame.from_dict(scores, orient="index")
    return pd.DataFrame(coefficients, names), linear


def _learning_curve(X: np.ndarray, y: np.ndarray, shuffled: KFold) -> pd.DataFrame:
    # The curve takes each fold's first rows, which must not be one season's.
    rng = np.random.default_rng(0)
    folds = [(rng.permutation(train), test) for train, test in [*shuffled.split(X)] * 4]
    most = len(y) * 4 // 5
    sizes = np.geomspace(min(3 * X.shape[1] + 10, most // 2), most, 14).round()
    curve = least_squares_learning_curve(
        X, y, train_sizes=sizes.astype(int), cv=folds, scoring="mse"
    )
    errors = {"training": curve.train, "validation": curve.validation}
    return pd.DataFrame(
        {name: np.sqrt(np.abs(mse.mean(axis=1))) for name, mse in errors.items()},
        index=pd.Index(curve.sizes, name="rows"),
    )
