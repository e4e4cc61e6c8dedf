"""The pieces of work that speed.py times, and their data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import speed_peers
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import (
    ElasticNet,
    ElasticNetCV,
    LassoCV,
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeCV,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    TimeSeriesSplit,
    cross_val_predict,
    learning_curve,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler, scale

import regression_utils as ru
from regression_utils.linalg.arrays import FloatArray
from regression_utils.plant.columns import INPUTS
from regression_utils.validation.curves import least_squares_learning_curve
from regression_utils.validation.scores import out_of_fold

FOLDS = {
    "": KFold(10),
    "forward folds": TimeSeriesSplit(10),
    "shuffled folds": KFold(10, shuffle=True, random_state=0),
}


@dataclass
class Contest:
    """Our call and the peers' calls, and the relative gap between their answers.

    ``counterparts`` are scikit-learn's ways to do the same work by the same kind of
    method. Peers run at their default tolerances, so they need only come within
    ``tolerance``. ``exact_gap`` compares us with a tightly converged, untimed run.
    """

    ours: Callable[[], Any]
    counterparts: dict[str, Callable[[], Any]]
    gap: Callable[[Any, Any], float]
    tolerance: float = 1e-6
    exact_gap: Callable[[Any], float] | None = None
    exact_tolerance: float = 1e-4
    # The share of its work that a slow counterpart is given; its time is scaled up.
    peer_share: float = 1.0
    others: dict[str, Callable[[], Any]] = field(default_factory=dict)
    # Peers whose answer is to a different question, and so is not compared.
    unlike: tuple[str, ...] = ()


@dataclass
class Case:
    work: str
    contest: Callable[..., Contest]
    shape: tuple[int, int]
    variant: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    least_ratio: float = 1

    @property
    def name(self) -> str:
        rows, inputs = self.shape
        return f"{self.work}, {rows:,} × {inputs:,}, {self.variant}".rstrip(", ")

    def prepare(self) -> tuple[Contest, int]:
        """Return the contest, and the size of X in bytes."""
        X, y = make_data(*self.shape)
        data = (pd.DataFrame(X).add_prefix("x"), pd.Series(y))
        cv = FOLDS.get(self.variant, FOLDS[""])
        given = data if self.variant == "DataFrame" else (X, y)
        return self.contest(*given, cv, **self.options), X.nbytes


@lru_cache(maxsize=1)
def make_data(n_rows: int, n_inputs: int) -> tuple[FloatArray, FloatArray]:
    """Return the simulated plant for 7, 9 or 54 inputs, else correlated normal draws.

    The 54 are the degree-2 terms of the nine standardized inputs. Beyond the
    plant's length, its rows repeat with a little noise.
    """
    rng = np.random.default_rng(0)
    if n_inputs not in (7, 9, 54):
        X = rng.normal(size=(n_rows, n_inputs)) + rng.normal(size=(n_rows, 1))
        return X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=n_rows)
    plant = ru.load_simulated_plant()[[*INPUTS[:n_inputs], "re_tn"]].to_numpy()
    table = plant[np.arange(n_rows) * len(plant) // n_rows]
    if n_rows > len(plant):
        table = table + 0.05 * plant.std(axis=0) * rng.normal(size=table.shape)
    X, y = table[:, :-1], table[:, -1]
    if n_inputs == 54:
        X = PolynomialFeatures(2, include_bias=False).fit_transform(scale(X))
    return np.ascontiguousarray(X), y.copy()


def relative_gap(ours: Any, theirs: Any) -> float:
    return float(np.abs(np.asarray(theirs) / ours - 1).max())


def sparse_paths(X: Any, y: Any, cv: Any, l1_ratio: float) -> Contest:
    alphas = ru.PenalizedCV(l1_ratio, cv=2).fit(X, y).alphas_

    def exact_gap(model: Any) -> float:
        tight = partial(speed_peers.coordinate_descent, tol=1e-7, max_iter=10**6)
        train, test = list(cv.split(X))[-1]
        errors = speed_peers.fold_errors(
            tight, np.asarray(X), np.asarray(y), train, test, alphas[::11], l1_ratio
        )
        return relative_gap(model.mse_path_[::11, -1], errors)

    stock = LassoCV() if l1_ratio == 1 else ElasticNetCV(l1_ratio=l1_ratio)
    stock.set_params(alphas=alphas, cv=cv)
    stock_name, standardize = type(stock).__name__, StandardScaler().fit_transform
    # The stock classes cannot standardize inside folds, which matters for short ones.
    alike = len(X) > X.shape[1] and isinstance(cv, KFold)
    return Contest(
        lambda: ru.PenalizedCV(l1_ratio, alphas, cv).fit(X, y),
        {stock_name: lambda: stock.fit(standardize(X), y).mse_path_},
        lambda model, errors: relative_gap(model.mse_mean_, errors.mean(axis=1)),
        # Near an exact fit to wide data, the peers' default tolerances are loosest.
        tolerance=0.05 if len(X) > X.shape[1] else 0.1,
        exact_gap=exact_gap,
        others={
            name: partial(speed_peers.cross_validate, run, X, y, cv, alphas, l1_ratio)
            for name, run in speed_peers.solvers(l1_ratio).items()
        },
        unlike=() if alike else (stock_name,),
    )


def one_penalty(X: Any, y: Any, _: Any, l1_ratio: float) -> Contest:
    alpha = 0.05
    stock = ElasticNet(alpha, l1_ratio=l1_ratio) if l1_ratio else Ridge(alpha * len(X))
    peer = make_pipeline(StandardScaler(), stock)
    return Contest(
        lambda: ru.PenalizedRegression(alpha, l1_ratio).fit(X, y),
        {type(stock).__name__: lambda: peer.fit(X, y)},
        lambda ours, theirs: abs(ours.score(X, y) - theirs.score(X, y)),
        tolerance=1e-3,
    )


RIDGE_ALPHAS = np.geomspace(1e3, 1e-6, 100)


def ridge_grid(X: Any, y: Any, cv: Any, every: int) -> Contest:
    tried = slice(every // 2, None, every)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), Ridge()),
        {"ridge__alpha": RIDGE_ALPHAS[tried] * len(X) * (1 - 1 / cv.n_splits)},
        scoring="neg_mean_squared_error",
        cv=cv,
        refit=False,
    )
    return Contest(
        lambda: ru.PenalizedCV(0, RIDGE_ALPHAS, cv).fit(X, y),
        {"GridSearchCV": lambda: -search.fit(X, y).cv_results_["mean_test_score"]},
        lambda model, errors: relative_gap(model.mse_mean_[tried], errors),
        # Ridge takes n·alpha, and the folds differ in length by a row.
        tolerance=1e-4,
        peer_share=1 / every,
    )


def ridge_cv(X: Any, y: Any, cv: Any) -> Contest:
    def gap(model: Any, peer: Any) -> float:
        same = np.abs(RIDGE_ALPHAS * len(X) - peer[-1].alpha_).argmin()
        ours = model.coef_path_[same] * model.scale_
        return float(np.linalg.norm(ours - peer[-1].coef_) / np.linalg.norm(ours))

    peer = make_pipeline(StandardScaler(), RidgeCV(RIDGE_ALPHAS * len(X)))
    return Contest(
        lambda: ru.PenalizedCV(0, RIDGE_ALPHAS, cv).fit(X, y),
        {"RidgeCV": lambda: peer.fit(X, y)},
        gap,
    )


def curve(X: Any, y: Any, cv: Any) -> Contest:
    options: dict[str, Any] = {"train_sizes": np.linspace(0.1, 1, 10), "cv": cv}
    # Of the many exact fits to wide data, ours is the smallest once standardized.
    wide = len(X) < X.shape[1]
    peer = make_pipeline(StandardScaler(), _linear()) if wide else _linear()
    return Contest(
        lambda: least_squares_learning_curve(X, y, **options),
        {"learning_curve": lambda: learning_curve(peer, X, y, **options)},
        lambda ours, theirs: relative_gap(1 - ours.validation, 1 - theirs[2]),
    )


def held_out(X: Any, y: Any, cv: Any) -> Contest:
    model = ru.LeastSquares()
    return Contest(
        lambda: out_of_fold(model, X, y, cv),
        {"cross_val_predict": lambda: cross_val_predict(model, X, y, cv=cv)},
        relative_gap,
    )


def stepwise(X: Any, y: Any, cv: Any, most: int) -> Contest:
    model = ru.StepwiseRegression("forward", "cv", cv, most)
    peer = SequentialFeatureSelector(
        _linear(),
        n_features_to_select=int(model.fit(X, y).support_.sum()),
        scoring="neg_mean_squared_error",
        cv=cv,
    )
    return Contest(
        lambda: model.fit(X, y),
        {"SequentialFeatureSelector": lambda: peer.fit(X, y)},
        lambda ours, theirs: float((ours.support_ != theirs.support_).mean()),
    )


def least_squares(X: Any, y: Any, _: Any) -> Contest:
    return Contest(
        lambda: ru.LeastSquares().fit(X, y),
        {"LinearRegression": lambda: _linear().fit(X, y)},
        lambda ours, theirs: relative_gap(ours.predict(X), theirs.predict(X)),
    )


def prediction(X: Any, y: Any, _: Any) -> Contest:
    ours, theirs = ru.LeastSquares().fit(X, y), _linear().fit(X, y)
    return Contest(
        lambda: ours.predict(X),
        {"LinearRegression": lambda: theirs.predict(X)},
        relative_gap,
    )


def polynomial(X: Any, y: Any, _: Any) -> Contest:
    peer = make_pipeline(StandardScaler(), PolynomialFeatures(2), _linear())
    return Contest(
        lambda: ru.PolynomialRegression(2).fit(X, y),
        {"LinearRegression": lambda: peer.fit(X, y)},
        lambda ours, theirs: relative_gap(ours.predict(X), theirs.predict(X)),
    )


def descent(X: Any, y: Any, _: Any, **options: Any) -> Contest:
    def error(model: Any) -> float:
        return 1 - model.score(X, y)

    peer = make_pipeline(StandardScaler(), SGDRegressor(random_state=0))
    return Contest(
        lambda: ru.GradientDescentRegressor(**options).fit(X, y),
        {"SGDRegressor": lambda: peer.fit(X, y)},
        lambda ours, theirs: relative_gap(error(ours), error(theirs)),
        tolerance=0.1,
        exact_gap=lambda ours: relative_gap(error(_linear().fit(X, y)), error(ours)),
        exact_tolerance=2 * options.get("tol", 1e-8),
    )


def classifier(X: Any, y: Any, _: Any) -> Contest:
    low = y < np.quantile(y, 0.2)

    def fit(model: Any) -> Any:
        return make_pipeline(StandardScaler(), model).fit(X, low)

    def gap(*models: Any) -> float:
        return relative_gap(*(log_loss(low, each.predict_proba(X)) for each in models))

    logistic = partial(LogisticRegression, C=np.inf, random_state=0)
    newton = partial(logistic, solver="newton-cholesky")
    return Contest(
        lambda: ru.GradientDescentClassifier().fit(X, low),
        {
            "SAG": lambda: fit(logistic(solver="sag")),
            "SGDClassifier": lambda: fit(SGDClassifier("log_loss", random_state=0)),
        },
        gap,
        tolerance=0.25,
        exact_gap=lambda ours: gap(fit(newton(tol=1e-10)), ours),
        exact_tolerance=2e-8,
        others={"Newton": lambda: fit(newton()), "L-BFGS": lambda: fit(logistic())},
    )


def _linear() -> LinearRegression:
    """At its default tolerance it drops directions of data in raw units."""
    return LinearRegression(tol=1e-12)


SMALL, PLANT, SQUARES = (353, 7), (7_876, 9), (7_876, 54)
TENFOLD, LARGE, WIDE = (78_760, 9), (500_000, 54), (100, 2_000)

lasso = partial(Case, "Lasso", sparse_paths, options={"l1_ratio": 1.0})
net = partial(Case, "Elastic net", sparse_paths, options={"l1_ratio": 0.5})
LOOSE: dict[str, Any] = {"tol": 1e-3}

# A variant marked "untuned" has a size that is never used while tuning.
CASES = [
    *(
        row
        for case in (lasso, net)
        for row in (
            case(SMALL),
            case(PLANT, "DataFrame"),
            case(SQUARES),
            case(LARGE, least_ratio=30),
            case(WIDE),
            case((900, 120), "untuned"),
        )
    ),
    lasso(PLANT, "forward folds"),
    lasso((60, 700), "untuned"),
    Case("Ridge", ridge_grid, PLANT, options={"every": 20}),
    Case("Ridge", ridge_grid, WIDE, options={"every": 20}),
    Case("Ridge", ridge_cv, PLANT),
    Case("Ridge", ridge_cv, TENFOLD, "DataFrame"),
    Case("Ridge", ridge_cv, WIDE),
    *(
        Case(f"One {name}", one_penalty, shape, options={"l1_ratio": l1_ratio})
        for name, l1_ratio in (("lasso", 1), ("elastic net", 0.5), ("ridge", 0))
        for shape in (SQUARES, WIDE)
    ),
    Case("Least squares", least_squares, PLANT, "DataFrame"),
    Case("Least squares", least_squares, LARGE),
    Case("Least squares", least_squares, WIDE),
    Case("Least squares", least_squares, (5_000, 1_200), "untuned"),
    Case("Predict", prediction, TENFOLD, "DataFrame"),
    Case("Degree 2", polynomial, PLANT, "DataFrame"),
    Case("Stepwise", stepwise, PLANT, options={"most": 8}),
    Case("Stepwise", stepwise, (1_200, 14), "untuned", {"most": 8}),
    Case("Learning curve", curve, PLANT),
    Case("Learning curve", curve, PLANT, "shuffled folds"),
    Case("Learning curve", curve, WIDE),
    Case("Out of fold", held_out, PLANT, "DataFrame"),
    Case("Descent", descent, PLANT),
    Case("Descent", descent, TENFOLD, "DataFrame"),
    Case("Descent", descent, PLANT, "minibatch", LOOSE | {"method": "minibatch"}),
    # Descent by single rows is there to be watched, and has no target.
    Case("Descent", descent, PLANT, "stochastic", LOOSE | {"method": "stochastic"}, 0),
    Case("Classifier", classifier, PLANT),
    Case("Classifier", classifier, TENFOLD),
]
