"""Results known only to lie below or above a reporting limit."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regression_utils.plant.columns import Role
from regression_utils.plant.files.plant_file import PlantFile

_RECENT = 100
_CHUNK = 10_000


def censoring_of(plant: PlantFile, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's reporting limits from below and above, NaN where it has none.

    A removal is above some value where its effluent is below a limit.
    """
    column, table = plant.columns[name], plant.table
    limits = np.full((2, len(table)), np.nan)
    sides = [(plant.below, plant.above), (plant.above, plant.below)]
    for side, (same, other) in zip(limits, sides, strict=True):
        if name in same:
            side[:] = same[name]
        elif column.role is Role.REMOVAL and column.effluent in other:
            influent = np.asarray(table.get(column.influent, np.nan))
            side[:] = 100 * (
                1 - other[column.effluent] / np.where(influent > 0, influent, np.nan)
            )
    return limits[0], limits[1]


def stand_ins(values: np.ndarray, below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Give each censored result the mean of the recent ones on its side of its limit.

    Half the limit would make a diluted sample's ``<0.2`` ten times a plain one's
    ``<0.02``, and whatever goes with dilution would seem to drive the effluent. Only
    earlier results count; where none qualifies, the table's value stays.
    """
    filled, rows = values.copy(), np.flatnonzero(np.isfinite(values))
    for sign, limits in ((1, below), (-1, above)):
        results, limit = sign * values[rows], sign * limits[rows]
        windows, ceilings = (
            sliding_window_view(np.r_[np.full(_RECENT, np.nan), each], _RECENT)
            for each in (results, np.fmax(limit, results))
        )
        censored = np.flatnonzero(np.isfinite(limit))
        for chunk in np.array_split(censored, 1 + len(censored) // _CHUNK):
            beyond = ceilings[chunk] < limit[chunk, None]
            counts, sums = beyond.sum(axis=1), windows[chunk].sum(axis=1, where=beyond)
            some = counts > 0
            filled[rows[chunk[some]]] = sign * sums[some] / counts[some]
    return filled
