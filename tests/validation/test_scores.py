import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)

from regression_utils.validation.scores import (
    compare_models,
    compare_predictions,
    fold_scores,
    out_of_fold,
    score,
)


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(120, 3))
    return inputs, inputs @ [1.0, -2.0, 0.5] + rng.normal(size=120)


def test_scores_match_scikit_learn(problem):
    inputs, target = problem
    assert score(target, inputs[:, 0]) == pytest.approx(
        {
            "r2": metrics.r2_score(target, inputs[:, 0]),
            "rmse": metrics.root_mean_squared_error(target, inputs[:, 0]),
            "mae": metrics.mean_absolute_error(target, inputs[:, 0]),
        }
    )


def test_partitions_match_cross_val_predict(problem):
    folds = KFold(4, shuffle=True, random_state=1)
    np.testing.assert_allclose(
        out_of_fold(Ridge(), *problem, folds),
        cross_val_predict(Ridge(), *problem, cv=folds),
    )


def test_forward_folds_match_cross_val_score(problem):
    predictions = out_of_fold(Ridge(), *problem)
    assert predictions.isna().tolist() == [True] * 20 + [False] * 100
    np.testing.assert_allclose(
        fold_scores(problem[1], predictions.to_frame("ridge"))["ridge"],
        cross_val_score(Ridge(), *problem, cv=TimeSeriesSplit(5)),
    )


def test_a_splitter_that_tests_rows_twice_is_refused(problem):
    with pytest.raises(ValueError, match="twice"):
        out_of_fold(Ridge(), *problem, RepeatedKFold(random_state=0))


@pytest.mark.parametrize("seed", range(3))
def test_a_forest_on_unrelated_random_walks_only_looks_skilled_shuffled(seed):
    walks = np.random.default_rng(seed).normal(size=(500, 4)).cumsum(axis=0)
    table = pd.DataFrame(walks, columns=list("abcy"))
    forest = {"forest": RandomForestRegressor(15, random_state=0)}
    shuffled = KFold(5, shuffle=True, random_state=0)
    assert compare_models(forest, table, list("abc"), "y", shuffled).r2["forest"] > 0.6
    forward = compare_models(forest, table, list("abc"), "y")
    assert forward.rmse["forest"] > 3 * forward.rmse["last value"]
    assert forward.kind[["forest", "last value"]].tolist() == ["model", "baseline"]


@pytest.mark.parametrize("cv", [GroupKFold(5), 5, None], ids=repr)
def test_groups_are_kept_whole(problem, cv):
    inputs, target = problem
    sites = np.random.default_rng(1).choice(list("abcdefg"), len(target))
    options = {"cv": GroupKFold(5), "groups": sites}
    expected = cross_val_predict(Ridge(), *problem, **options)
    alone = out_of_fold(Ridge(), *problem, cv, groups=sites)
    np.testing.assert_allclose(alone, expected)
    np.testing.assert_allclose(
        fold_scores(target, alone.to_frame("ridge"), cv, groups=sites)["ridge"],
        cross_val_score(Ridge(), *problem, **options),
    )
    table = pd.DataFrame(inputs, columns=list("abc")).assign(y=target)
    task = {"ridge": Ridge()}, table, list("abc"), "y", cv
    together = compare_predictions(*task, groups=sites)
    np.testing.assert_allclose(together["ridge"], expected)
    scored = together.notna().all(axis=1)
    assert compare_models(*task, groups=sites).r2["ridge"] == pytest.approx(
        metrics.r2_score(target[scored], expected[scored])
    )
