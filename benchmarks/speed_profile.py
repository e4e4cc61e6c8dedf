"""Say where `PenalizedCV` spends its time, at the sizes where it misses a target."""

from typing import Any

import numpy as np
from speed import best_times, rounded
from speed_cases import LARGE, PLANT, RIDGE_ALPHAS, SMALL, WIDE, make_data
from threadpoolctl import threadpool_limits

from regression_utils import PenalizedCV
from regression_utils.linalg.folds import make_splits
from regression_utils.linalg.moments import Moments
from regression_utils.linalg.paths import fit_paths
from regression_utils.models.base import validate_training_data

FOLDS = 10
PENALTIES = {"Lasso": 1.0, "Elastic net": 0.5, "Ridge": 0.0}
CASES = [
    *((name, shape) for name in list(PENALTIES)[:2] for shape in (SMALL, PLANT, LARGE)),
    ("Ridge", WIDE),
]


def stages(l1_ratio: float, shape: tuple[int, int]) -> dict[str, Any]:
    X, y = make_data(*shape, raw=False)
    model = PenalizedCV(l1_ratio, 100 if l1_ratio else RIDGE_ALPHAS, FOLDS).fit(X, y)
    trains, tests = zip(*make_splits(FOLDS, X), strict=True)
    sets = [np.arange(len(y)), *trains, *tests]
    moments, fitted = Moments(X, y, sets), np.arange(1, FOLDS + 1)
    coef = fit_paths(moments, FOLDS + 1, model.alphas_, l1_ratio)
    return {
        "Checks": lambda: validate_training_data(model, X, y),
        "Folds": lambda: list(make_splits(FOLDS, X)),
        "Sums": lambda: Moments(X, y, sets),
        "Paths": lambda: fit_paths(moments, FOLDS + 1, model.alphas_, l1_ratio),
        "Scores": lambda: moments.mean_squared_errors(coef[1:], fitted, fitted + FOLDS),
        "XᵀX alone": lambda: X.T @ X,
    }


def main() -> None:
    with threadpool_limits(1):
        for number, (name, shape) in enumerate(CASES):
            times = best_times(stages(PENALTIES[name], shape))[0]
            if not number:
                print(f"| Work | {' | '.join(times)} |\n{'|---' * (len(times) + 1)}|")
            cells = " | ".join(map(rounded, times.values()))
            print(f"| {name}, {shape[0]:,} × {shape[1]:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
