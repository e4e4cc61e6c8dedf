"""Side experiments on each row's own inputs: shuffled against forward folds."""

import warnings

import pandas as pd
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regression_utils.models.least_squares import DependentColumnsWarning, LeastSquares
from regression_utils.validation.scores import out_of_fold, pooled_scores, score

HANDBOOK_MODEL = "least squares, same row"
FLEXIBLE_MODEL = "five most similar rows"


def shuffled_scores(inputs: pd.DataFrame, observed: pd.Series) -> pd.DataFrame:
    """Score two models on the same rows under shuffled and under forward folds."""
    neighbors = make_pipeline(StandardScaler(), KNeighborsRegressor(algorithm="brute"))
    folds = {"shuffled": KFold(5, shuffle=True, random_state=0), "forward": None}
    X, scores = inputs.to_numpy(), {}
    for name, model in ((HANDBOOK_MODEL, LeastSquares()), (FLEXIBLE_MODEL, neighbors)):
        with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
            predicted = {
                k: out_of_fold(model, X, observed, cv) for k, cv in folds.items()
            }
        scores[name] = pooled_scores(observed, pd.DataFrame(predicted)).r2
    return pd.DataFrame(scores).T


def same_row_r2(inputs: pd.DataFrame, observed: pd.Series) -> float:
    """Return the forward R² of least squares on each row's own inputs."""
    rows = observed.notna().to_numpy()
    X, y = inputs.ffill().bfill().to_numpy()[rows], observed.to_numpy()[rows]
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        return score(y, out_of_fold(LeastSquares(), X, y))["r2"]
