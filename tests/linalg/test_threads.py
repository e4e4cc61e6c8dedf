import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from regression_utils import (
    CensoredRegression,
    GradientDescentClassifier,
    GradientDescentRegressor,
    LeastSquares,
    PenalizedCV,
    PenalizedRegression,
    PolynomialRegression,
    StepwiseRegression,
)
from regression_utils.linalg.threads import _pools, one_thread

LONG = 2**21


def thread_counts():
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {pool["num_threads"] for pool in pools}


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2):
        if thread_counts() != {2}:
            pytest.skip("This BLAS library's threads cannot be set.")
        yield


def test_the_threads_come_back_after_an_error():
    with pytest.raises(ZeroDivisionError), one_thread(LONG):
        assert thread_counts() == {1}
        raise ZeroDivisionError
    assert thread_counts() == {2}


def test_the_threads_come_back_after_fits_that_overlap():
    entered, release = threading.Event(), threading.Event()

    def later_fit():
        with one_thread(LONG):
            entered.set()
            release.wait(30)

    thread = threading.Thread(target=later_fit)
    with one_thread(LONG):
        thread.start()
        entered.wait(30)
    release.set()
    thread.join()
    assert thread_counts() == {2}


def test_long_data_give_the_same_digits_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(LONG // 16, 16))
    y = X[:, 0] + rng.normal(size=len(X))
    shared = PenalizedCV().fit(X, y)
    with threadpool_limits(1):
        alone = PenalizedCV().fit(X, y)
    np.testing.assert_array_equal(shared.mse_path_, alone.mse_path_)
    with pytest.raises(ValueError, match="too large to square"):
        PenalizedCV().fit(X * 1e200, y)


@pytest.mark.parametrize(
    "estimator",
    [
        CensoredRegression,
        GradientDescentClassifier,
        GradientDescentRegressor,
        LeastSquares,
        PenalizedCV,
        PenalizedRegression,
        PolynomialRegression,
        StepwiseRegression,
    ],
)
def test_each_fit_limits_the_threads_and_restores_them(estimator, monkeypatch):
    pool, counts = _pools()[0], []
    setter = pool.set_num_threads
    monkeypatch.setattr(
        pool, "set_num_threads", lambda count: (counts.append(count), setter(count))
    )
    rng = np.random.default_rng(0)
    estimator().fit(rng.normal(size=(2000, 3)), rng.integers(2, size=2000))
    assert counts[:2] == [1, 2]
    assert thread_counts() == {2}
