"""The small models that are blended: which columns each sees, and its penalty.

A penalty is in rows: one of 50 halves a slope that rests on 50 rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regression_utils.plant.study.replay.features import Features
from regression_utils.plant.study.replay.sums import SPENT, Fit, Sums

#: The smoothed result, the last one and a slower mean lead the history columns.
_CORE = 3
_ON_CORE, _ON_HISTORY, _ON_CLOCK, _ON_INPUTS = 3.0, 30.0, 50.0, 50.0
_LEFT_OUT = 1e12

#: Each of these sets of forms, of all inputs, makes a ridge model beside the core.
_NARROW_FORMS = [("now", "change"), ("surprise",), ("log", "log surprise")]
_BROAD_FORMS = ("now", "surprise", "mean", "above")

_SIZES_WITHOUT_INPUTS = (1, 2, 3, 5)
_SIZES_WITH_INPUTS = (1, 2, 3, 4, 6, 10, 16)
#: Head starts and handicaps in forward selection, in squared t statistics.
_CORE_HEAD_START, _COST_OF_RANK = 4.0, 1.5


@dataclass(frozen=True)
class Expert:
    """One model's fits, and what kind of model it is."""

    fit: Fit
    scale: int
    uses_inputs: bool


def fit_experts(sums: Sums, features: Features) -> Iterator[Expert]:
    """Fit every model on every scale. The responses follow the features in ``sums``."""
    for scale in range(len(features.history)):
        for columns, penalties, uses_inputs in _designs(sums, features, scale):
            for fit in sums.ridge(columns, features.width + scale, penalties):
                yield Expert(fit, scale, uses_inputs)


def _designs(
    sums: Sums, features: Features, scale: int
) -> Iterator[tuple[np.ndarray, list[np.ndarray], bool]]:
    core, rest = np.split(features.history[scale], [_CORE])
    base, response = np.r_[core, rest, features.clock], features.width + scale
    parts = [len(core), len(rest), len(features.clock)]
    on_base = np.repeat([_ON_CORE, _ON_HISTORY, _ON_CLOCK], parts)
    on_core = on_base[: len(core)]
    yield base, [on_core, on_base[: sum(parts[:2])], on_base, on_base / 16], False

    for cycle in features.cycles:  # Many inputs show it, and must not get the credit.
        columns = np.r_[core[:2], cycle]
        yield columns, [np.full(len(columns), 0.3)], False

    given, free = np.split(base, [min(1, len(core))])
    costs = np.where(np.isin(free, core), -_CORE_HEAD_START, 0)
    if len(free):
        yield *_sparse(sums, given, free, costs, response, _SIZES_WITHOUT_INPUTS), False
    if not features.terms:
        return

    kinds = [term.kind for term in features.terms]
    for forms in (*_NARROW_FORMS, _BROAD_FORMS):
        beside = base if forms is _BROAD_FORMS else core
        if len(columns := features.input_columns[np.isin(kinds, forms)]):
            penalty = np.r_[on_base[: len(beside)], np.full(len(columns), _ON_INPUTS)]
            yield np.r_[beside, columns], [penalty], True
    free = np.r_[free, features.input_columns]
    costs = np.r_[costs, _COST_OF_RANK * np.log(np.maximum(features.ranks - 2, 1))]
    yield *_sparse(sums, given, free, costs, response, _SIZES_WITH_INPUTS), True


def _sparse(
    sums: Sums,
    given: np.ndarray,
    candidates: np.ndarray,
    costs: np.ndarray,
    response: int,
    sizes: tuple[int, ...],
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the columns of forward selection, and penalties for the first few."""
    steps = min(max(sizes), len(candidates))
    places, squared_t, left = sums.forward(given, candidates, costs, response, steps)
    # James and Stein's rule: a slope keeps 1 − 1/t² of itself.
    shrinking = sums.counts[:, None] * left / np.maximum(squared_t - 1, 1e-9)
    shrinking[left < SPENT] = _LEFT_OUT
    on_given = np.ones((len(places), len(given)))
    penalties = [np.hstack([on_given, shrinking[:, :size]]) for size in sizes]
    return np.hstack([np.tile(given, (len(places), 1)), candidates[places]]), penalties
