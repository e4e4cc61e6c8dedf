"""Estimators, data and the plant study of *Regression for Water Engineers*."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regression_utils.datasets import load_henan_plant, load_simulated_plant
    from regression_utils.models.autocorrelated import autocorrelated_effect
    from regression_utils.models.calibration import Calibration
    from regression_utils.models.censored_regression import CensoredRegression
    from regression_utils.models.descent import (
        GradientDescentClassifier,
        GradientDescentRegressor,
    )
    from regression_utils.models.least_squares import LeastSquares
    from regression_utils.models.nonlinear import CurveFitError, fit_curve
    from regression_utils.models.penalized import PenalizedCV, PenalizedRegression
    from regression_utils.models.polynomial import PolynomialRegression
    from regression_utils.models.stepwise import StepwiseRegression
    from regression_utils.models.wrtds import Wrtds
    from regression_utils.plant.reading import read_plant
    from regression_utils.plant.study.findings import Study
    from regression_utils.plant.study.run import run_study

__version__ = "2.0.0"

__all__ = [
    "autocorrelated_effect",
    "Wrtds",
    "fit_curve",
    "CurveFitError",
    "Calibration",
    "CensoredRegression",
    "GradientDescentClassifier",
    "GradientDescentRegressor",
    "LeastSquares",
    "PenalizedCV",
    "PenalizedRegression",
    "PolynomialRegression",
    "StepwiseRegression",
    "Study",
    "load_henan_plant",
    "load_simulated_plant",
    "read_plant",
    "run_study",
]

# Each name loads on first use, so that the command line starts at once.
_MODULES = {
    "Calibration": "models.calibration",
    "CensoredRegression": "models.censored_regression",
    "CurveFitError": "models.nonlinear",
    "GradientDescentClassifier": "models.descent",
    "GradientDescentRegressor": "models.descent",
    "LeastSquares": "models.least_squares",
    "PenalizedCV": "models.penalized",
    "PenalizedRegression": "models.penalized",
    "PolynomialRegression": "models.polynomial",
    "StepwiseRegression": "models.stepwise",
    "Study": "plant.study.findings",
    "Wrtds": "models.wrtds",
    "autocorrelated_effect": "models.autocorrelated",
    "fit_curve": "models.nonlinear",
    "load_henan_plant": "datasets",
    "load_simulated_plant": "datasets",
    "read_plant": "plant.reading",
    "run_study": "plant.study.run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
