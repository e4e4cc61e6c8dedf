"""Summaries of sets of rows against NumPy on the rows themselves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold, TimeSeriesSplit

from regression_utils.linalg.moments import Moments
from regression_utils.linalg.pieces import shared_pieces


def random_sets(kind, n_rows, rng):
    if kind == "bootstrap":
        return list(rng.integers(n_rows, size=(6, n_rows)))
    if kind == "repeated runs":
        return [np.r_[2:9, 5:12], np.r_[15:20], np.r_[19:3:-1]]
    cv = {
        "blocks": KFold(4),
        "shuffled": KFold(4, shuffle=True, random_state=0),
        "forward": TimeSeriesSplit(3, gap=2),
    }[kind]
    return [rows for split in cv.split(range(n_rows)) for rows in split]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(50, 3), (20, 30), (9000, 40)])
@pytest.mark.parametrize(
    "kind", ["blocks", "shuffled", "forward", "bootstrap", "repeated runs"]
)
def test_summaries_match_the_rows(kind, shape, order):
    rng = np.random.default_rng(0)
    table = np.round(rng.normal(size=(shape[0], shape[1] + 1)) * 1024) / 1024
    shifted = np.asarray(table + 2.0**33, order=order)
    sets = random_sets(kind, shape[0], rng)
    moments = Moments(shifted[:, :-1], shifted[:, -1], sets)
    for which, rows in enumerate(sets):
        root = moments.root(which)
        assert_allclose(root.T @ root, np.cov(table[rows].T, bias=True), atol=1e-12)
        assert_allclose(moments.scales[which], table[rows].std(axis=0))
        expected = table[rows].mean(axis=0) - table[0]
        assert_allclose(moments.offsets[which], expected, atol=1e-12)


@pytest.mark.parametrize("kind", ["blocks", "shuffled", "forward"])
def test_each_row_is_read_once(kind):
    pieces, _ = shared_pieces(random_sets(kind, 500, None), 500)
    assert sorted(row for piece in pieces for row in piece) == list(range(500))


def test_a_column_that_varies_only_by_rounding_is_constant():
    X = np.array([[0.3], [0.1 + 0.2], [0.3]])
    assert Moments(X, np.arange(3.0), [np.arange(3)]).scales[0, 0] == np.inf


def test_values_too_large_to_square_are_refused():
    with pytest.raises(ValueError, match="too large"):
        Moments(np.array([[1e200], [0], [1]]), np.arange(3.0), [np.arange(3)])
