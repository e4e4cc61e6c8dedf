"""The pieces of work that speed.py times, and their data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import speed_peers
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import (
    ElasticNetCV,
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeCV,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler, scale

import regression_utils as ru
from regression_utils.linalg.arrays import FloatArray
from regression_utils.plant.columns import INPUTS
from regression_utils.validation.curves import least_squares_learning_curve

FOLDS = {
    "": KFold(10),
    "forward folds": TimeSeriesSplit(10),
    "shuffled folds": KFold(10, shuffle=True, random_state=0),
}


@dataclass
class Contest:
    """Our call and the peers' calls, and the relative gap between their answers.

    Peers run at their default tolerances, so they need only come within
    ``tolerance``. ``exact_gap`` compares us with a tightly converged, untimed run.
    """

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    gap: Callable[[Any, Any], float]
    tolerance: float = 1e-6
    exact_gap: Callable[[Any], float] | None = None
    exact_tolerance: float = 1e-4
    # The share of its work that a very slow peer is given; its time is scaled up.
    peer_share: float = 1.0


@dataclass
class Case:
    work: str
    contest: Callable[..., Contest]
    shape: tuple[int, int]
    target: float | None = None
    variant: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    most_copies: float | None = None
    # Peers that are timed, but against which the target is not set.
    bystanders: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        rows, inputs = self.shape
        return f"{self.work}, {rows:,} × {inputs:,}, {self.variant}".rstrip(", ")

    def prepare(self) -> tuple[Contest, int]:
        """Return the contest, and the size of X in bytes."""
        X, y = make_data(*self.shape, raw=self.variant == "raw powers")
        data = (pd.DataFrame(X).add_prefix("x"), pd.Series(y))
        cv = FOLDS.get(self.variant, FOLDS[""])
        given = data if self.variant == "DataFrame" else (X, y)
        return self.contest(*given, cv, **self.options), X.nbytes


@cache
def make_data(n_rows: int, n_inputs: int, raw: bool) -> tuple[FloatArray, FloatArray]:
    """Return the simulated plant for 7, 9 or 54 inputs, else correlated normal draws.

    The 54 are the degree-2 terms of the nine inputs, standardized first unless
    ``raw``. Beyond the plant's length, its rows repeat with a little noise.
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
        expand = PolynomialFeatures(2, include_bias=False).fit_transform
        X = expand(X if raw else scale(X))
    return np.ascontiguousarray(X), y.copy()


def relative_gap(ours: Any, theirs: Any) -> float:
    return float(np.abs(np.asarray(theirs) / ours - 1).max())


def sparse_paths(X: Any, y: Any, cv: Any, l1_ratio: float) -> Contest:
    # ElasticNetCV cannot standardize inside folds, which matters for short ones.
    stock_too = len(X) > X.shape[1] and isinstance(cv, KFold)
    alphas = ru.PenalizedCV(l1_ratio, cv=2).fit(X, y).alphas_

    def exact_gap(model: Any) -> float:
        tight = partial(speed_peers.coordinate_descent, tol=1e-7, max_iter=10**6)
        train, test = list(cv.split(X))[-1]
        errors = speed_peers.fold_errors(
            tight, np.asarray(X), np.asarray(y), train, test, alphas[::11], l1_ratio
        )
        return relative_gap(model.mse_path_[::11, -1], errors)

    peers: dict[str, Callable[[], Any]] = {
        name: partial(speed_peers.cross_validate, run, X, y, cv, alphas, l1_ratio)
        for name, run in speed_peers.solvers(l1_ratio).items()
    }
    stock = ElasticNetCV(l1_ratio=l1_ratio, alphas=alphas, cv=cv)
    standardize = StandardScaler().fit_transform
    if stock_too:
        peers["ElasticNetCV"] = lambda: stock.fit(standardize(X), y).mse_path_
    return Contest(
        lambda: ru.PenalizedCV(l1_ratio, alphas, cv).fit(X, y),
        peers,
        lambda model, errors: relative_gap(model.mse_mean_, errors.mean(axis=1)),
        # Near an exact fit to wide data, the peers' default tolerances are loosest.
        tolerance=0.05 if len(X) > X.shape[1] else 0.1,
        exact_gap=exact_gap,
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


def classifier(X: Any, y: Any, _: Any, **options: Any) -> Contest:
    low = y < np.quantile(y, 0.2)

    def fit(model: Any) -> Any:
        return make_pipeline(StandardScaler(), model).fit(X, low)

    def gap(*models: Any) -> float:
        return relative_gap(*(log_loss(low, each.predict_proba(X)) for each in models))

    newton = partial(LogisticRegression, C=np.inf, solver="newton-cholesky")
    return Contest(
        lambda: ru.GradientDescentClassifier(**options).fit(X, low),
        {
            "Newton": lambda: fit(newton()),
            "L-BFGS": lambda: fit(LogisticRegression(C=np.inf)),
            "SGDClassifier": lambda: fit(SGDClassifier("log_loss", random_state=0)),
        },
        gap,
        tolerance=0.25,
        exact_gap=lambda ours: gap(fit(newton(tol=1e-10)), ours),
        exact_tolerance=2 * options.get("tol", 1e-8),
    )


def _linear() -> LinearRegression:
    """At its default tolerance it drops directions of data in raw units."""
    return LinearRegression(tol=1e-12)


SMALL, PLANT, SQUARES = (353, 7), (7_876, 9), (7_876, 54)
TENFOLD, LARGE, WIDE = (78_760, 9), (500_000, 54), (100, 2_000)
NO_SLOWER = 1 / 1.1

lasso = partial(Case, "Lasso", sparse_paths, options={"l1_ratio": 1.0})
net = partial(Case, "Elastic net", sparse_paths, options={"l1_ratio": 0.5})
LOOSE: dict[str, Any] = {"tol": 1e-3}

TARGETS = [
    *(
        row
        for case in (lasso, net)
        for row in (
            case(SMALL, 15),
            case(PLANT, 15),
            case(SQUARES, 5),
            case(LARGE, 30, most_copies=1),
            case(WIDE, NO_SLOWER, bystanders=("glmnet", "adelie")),
        )
    ),
    Case("Ridge", ridge_grid, PLANT, 100, options={"every": 1}),
    Case("Ridge", ridge_grid, LARGE, 100, options={"every": 100}),
    Case("Ridge", ridge_grid, WIDE, NO_SLOWER, options={"every": 10}),
    Case("Ridge", ridge_cv, PLANT, 10),
    Case("Ridge", ridge_cv, LARGE, 10),
    Case("Ridge", ridge_cv, WIDE, NO_SLOWER),
    Case("Learning curve", curve, PLANT, 50),
    Case("Learning curve", curve, SQUARES, 50),
    Case("Learning curve", curve, WIDE, NO_SLOWER),
    Case("Stepwise", stepwise, PLANT, 50, options={"most": 8}),
    Case("Stepwise", stepwise, SQUARES, 50, "5 steps", {"most": 5}),
    Case("Least squares", least_squares, LARGE, 2),
    Case("Least squares", least_squares, WIDE, NO_SLOWER),
]

# A variant marked "untuned" has a size that is never used while tuning.
OTHERS = [
    *(lasso(PLANT, variant=variant) for variant in ("DataFrame", *list(FOLDS)[1:])),
    lasso(TENFOLD),
    lasso((900, 120), variant="untuned"),
    lasso((60, 700), variant="untuned"),
    net(PLANT, variant="forward folds"),
    net(SQUARES, variant="raw powers"),
    net((3_000, 200)),
    net((900, 120), variant="untuned"),
    net((40_000, 16), variant="untuned"),
    Case("Ridge", ridge_cv, TENFOLD, variant="DataFrame"),
    Case("Learning curve", curve, TENFOLD, variant="DataFrame"),
    Case("Learning curve", curve, PLANT, variant="shuffled folds"),
    Case("Stepwise", stepwise, PLANT, None, "forward folds", {"most": 8}),
    Case("Stepwise", stepwise, (1_200, 14), None, "untuned", {"most": 8}),
    Case("Least squares", least_squares, PLANT, variant="DataFrame"),
    Case("Degree 2", polynomial, PLANT, variant="DataFrame"),
    Case("Descent", descent, PLANT),
    Case("Descent", descent, TENFOLD, variant="DataFrame"),
    Case("Descent", descent, PLANT, None, "tol=1e-3", LOOSE),
    *(
        Case("Descent", descent, PLANT, None, method, LOOSE | {"method": method})
        for method in ("minibatch", "stochastic")
    ),
    Case("Classifier", classifier, PLANT),
    Case("Classifier", classifier, TENFOLD),
    Case("Classifier", classifier, PLANT, None, "tol=1e-3", LOOSE),
]
