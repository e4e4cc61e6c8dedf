"""Every small model, refitted from running sums as the results arrive."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regression_utils.plant.study.experts import fit_experts
from regression_utils.plant.study.features import Features
from regression_utils.plant.study.sums import Sums

#: Each model is fitted twice, with the k-th row weighted by k to these powers. The
#: second forgets, at a pace that suits a record of any length.
_MEMORIES = np.array([0, 5])
_STACKED_VALUES = 4_000_000


class Refits:
    """The models as fitted on the first ``counts`` of some rows.

    Attributes
    ----------
    slopes : ndarray
        Refits × models × columns, on each model's scale.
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

        batches = [
            list(fit_experts(sums, features))
            for sums in _running_sums(table, blocks, overlap)
        ]

        def gathered(field: str) -> np.ndarray:
            parts = [np.stack([getattr(e, field) for e in b], 1) for b in batches]
            whole = np.concatenate(parts)
            return whole.reshape(len(counts), -1, *whole.shape[2:])

        self.scale = np.tile([e.scale for e in batches[0]], len(_MEMORIES))
        self.uses_inputs = np.tile([e.uses_inputs for e in batches[0]], len(_MEMORIES))
        slopes, width = gathered("slopes"), features.width
        self.variances = gathered("variance")
        self.slopes = np.ascontiguousarray(slopes[:, :, :width])
        self.centers = (origin + means)[:, :width]
        self.intercepts = (slopes @ means[:, :, None])[:, :, 0]
        self.intercepts += origin[width:][self.scale]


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
    buffer = np.empty((min(size, len(blocks)), *running.shape))
    for start in range(0, len(blocks), size):
        batch = slice(start, start + size)
        stack = buffer[: len(blocks[batch])]
        for sums, block, weight in zip(
            stack, blocks[batch], weights[batch], strict=True
        ):
            products = table[block].T @ table[block]
            running = np.add(running, weight[:, None, None] * products, out=sums)
        yield Sums(stack.reshape(-1, width, width), effective[batch].ravel() / overlap)
