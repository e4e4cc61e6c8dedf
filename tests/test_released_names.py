"""What version 1.0.0 documented is still where its users look for it."""

from importlib import import_module

import pytest

from regression_utils import __version__
from regression_utils.locations import PACKAGE

API_PAGE_OF_1_0 = {
    "": "GradientDescentClassifier GradientDescentRegressor LeastSquares PenalizedCV "
    "PenalizedRegression PolynomialRegression StepwiseRegression load_henan_plant "
    "load_simulated_plant read_plant",
    ".datasets": "load_bod load_galton load_puromycin",
    ".models.penalized": "penalized_path",
    ".plant.columns": "label",
    ".plant.reading": "PlantFile",
    ".plant.study.run": "run_study",
    ".plots": "cloud show slider subplots",
    ".prose": "claim literal record say table",
    ".validation.baselines": "baseline_predictions",
    ".validation.curves": "least_squares_learning_curve newest_first",
    ".validation.scores": "compare_models compare_predictions out_of_fold score",
    ".validation.significance": "loss_test",
}


@pytest.mark.parametrize(("path", "names"), API_PAGE_OF_1_0.items())
def test_names_import_from_the_same_path(path, names):
    module = import_module(f"regression_utils{path}")
    missing = [one for one in names.split() if not callable(getattr(module, one, None))]
    assert not missing


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("CITATION.cff", f"\nversion: {__version__}\n"),
        ("CHANGELOG.md", f"\n## {__version__}\n"),
        ("book/running.md", f"regression_utils-{__version__}-"),
    ],
)
def test_the_docs_name_this_version(file, text):
    assert text in (PACKAGE.parent / file).read_text("utf-8")
