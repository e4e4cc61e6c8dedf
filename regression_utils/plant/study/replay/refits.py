"""Every small model, refitted from running sums as the results arrive."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regression_utils.plant.study.replay.experts import fit_experts
from regression_utils.plant.study.replay.features import Features
from regression_utils.plant.study.replay.sums import Sums

#: Each model is fitted twice, with the k-th row weighted by k to these powers. The
#: second forgets, at a pace that suits a record of any length.
_MEMORIES = np.array([0, 5])
_STACKED_VALUES = 4_000_000


class Refits:
    """The models as fitted on the first ``counts`` of some rows.

    Attributes
    ----------
    centers : ndarray
        Refits × columns: the mean so far, which also stands in for a blank.
    intercepts, variances : ndarray
        Refits × models. An intercept is the prediction at the centers.
    scale, uses_inputs : ndarray
        For each model.
    """

    def __init__(
        self,
        features: Features,
        X: np.ndarray,
        responses: np.ndarray,
        teaches: np.ndarray,
        counts: np.ndarray,
        overlap: float,
    ) -> None:
        table = np.column_stack([X, responses, np.ones(len(X))])
        blank = np.isnan(table)
        # Sums about each column's first value lose no digits to a large mean.
        origin = np.nan_to_num(table[blank.argmin(axis=0), np.arange(table.shape[1])])
        origin[-1] = 0
        table -= origin
        np.copyto(table, 0, where=blank)
        blocks = [slice(*ends) for ends in pairwise([0, *counts])]
        totals = np.cumsum([table[block].sum(axis=0) for block in blocks], axis=0)
        absent = np.cumsum([blank[block].sum(axis=0) for block in blocks], axis=0)
        means = totals / np.maximum(counts[:, None] - absent, 1)
        for block, mean in zip(blocks, means, strict=True):
            np.copyto(table[block], mean, where=blank[block])
        table[~teaches] = 0

        width, done = features.width, 0
        self.centers = (origin + means)[:, :width]
        for sums in _running_sums(table, blocks, overlap):
            experts = list(fit_experts(sums, features))
            if not done:
                shape = len(counts) * len(_MEMORIES), len(experts)
                slopes, fitted = (
                    np.zeros((*shape, width), np.float32),
                    np.empty((2, *shape)),
                )
            sets = np.arange(len(sums.counts))[:, None]
            # A memory's own means differ from the centers.
            away = means[(done + sets[:, 0]) // len(_MEMORIES)] - sums.means
            for model, expert in enumerate(experts):
                fit, response = expert.fit, width + expert.scale
                # A spent column may come twice; its first place has its slope.
                slopes[done + sets, model, fit.columns[:, ::-1]] = fit.slopes[:, ::-1]
                level = origin[response] + sums.means[:, response]
                level += np.sum(fit.slopes * away[sets, fit.columns], axis=1)
                fitted[:, done : done + len(sets), model] = level, fit.variance
            done += len(sets)
        # Most slopes are zero, and a study keeps many replays.
        self._shape = len(_MEMORIES) * len(experts), width
        self._nonzero = [
            (np.flatnonzero(each).astype(np.int32), each[each != 0])
            for each in slopes.reshape(len(counts), -1)
        ]
        self.intercepts, self.variances = fitted.reshape(2, len(counts), -1)
        self.scale = np.tile([e.scale for e in experts], len(_MEMORIES))
        self.uses_inputs = np.tile([e.uses_inputs for e in experts], len(_MEMORIES))

    def slopes(self, refit: int) -> np.ndarray:
        """Return one refit's models × columns, on each model's scale."""
        slopes, (places, values) = np.zeros(self._shape), self._nonzero[refit]
        slopes.put(places, values)
        return slopes


def _running_sums(
    table: np.ndarray, blocks: list[slice], overlap: float
) -> Iterator[Sums]:
    """Yield the sums after each block, for each memory, as many at once as fit."""
    width = table.shape[1]
    running = np.zeros((len(_MEMORIES), width, width))
    weights = np.array([block.stop for block in blocks], float)[:, None] ** _MEMORIES
    rows = np.array([table[block, -1].sum() for block in blocks])[:, None]
    effective = (weights * rows).cumsum(0) ** 2 / (weights**2 * rows).cumsum(0)
    size = max(1, _STACKED_VALUES // running.size)
    scratch = np.empty_like(running)
    buffer = np.empty((min(size, len(blocks)), *running.shape))
    for start in range(0, len(blocks), size):
        batch = slice(start, start + size)
        stack = buffer[: len(blocks[batch])]
        for sums, block, weight in zip(
            stack, blocks[batch], weights[batch], strict=True
        ):
            products = table[block].T @ table[block].copy()
            added = np.multiply(weight[:, None, None], products, out=scratch)
            running = np.add(running, added, out=sums)
        yield Sums(stack.reshape(-1, width, width), effective[batch].ravel() / overlap)
