"""A permit's limits as the user states them, and the results that broke them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from regression_utils.plant.columns import Role
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.headers import split_unit
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.units import spelled
from regression_utils.plant.files.wording import quoted
from regression_utils.plant.study.permit.periods import Periods

Values = TypeVar("Values", float, np.ndarray, pd.Series, pd.DataFrame)


@dataclass(frozen=True)
class Limit:
    """A maximum or a minimum for a column."""

    column: str
    is_minimum: bool
    #: The limit and its unit, as they were given.
    stated_limit: float
    unit: str
    #: A value in the table is (stated − offset) × factor.
    offset: float
    factor: float

    @property
    def limit(self) -> float:
        """The limit in the table's unit."""
        return (self.stated_limit - self.offset) * self.factor

    def in_unit(self, values: Values) -> Values:
        """Convert values from the table's unit to the limit's."""
        return values / self.factor + self.offset

    def is_broken_by(self, values: np.ndarray) -> np.ndarray:
        """Tell which values are beyond the limit by more than rounding error."""
        excess = self.limit - values if self.is_minimum else values - self.limit
        return excess > 1e-12 * abs(self.limit)


def read_limits(
    plant: PlantFile, limits: Mapping[str, float], minimums: Mapping[str, float]
) -> dict[str, Limit]:
    """Return the limits by column; a minimum beside a maximum is "NAME minimum"."""
    found: dict[str, Limit] = {}
    for given, is_minimum in ((limits, False), (minimums, True)):
        for name, value in given.items():
            limit = _read(plant, name, value, is_minimum)
            if any(
                (other.column, other.is_minimum) == (limit.column, limit.is_minimum)
                for other in found.values()
            ):
                raise InputError("Two of the limits are on the same column: give one.")
            found[limit.column + " minimum" * (limit.column in found)] = limit
    return found


def _read(plant: PlantFile, name: str, value: float, is_minimum: bool) -> Limit:
    column, stated = plant.columns[plant.resolve(name)], split_unit(name)[1]
    if not np.isfinite(value):
        raise InputError(f"The limit on {quoted(name)} must be a finite number.")
    unclear = InputError(
        f"The unit of the limit on {quoted(name)} is unclear, since the study takes "
        f'that column in {column.unit}: state it, as in --limit "{column.name} '
        f'({column.unit})=VALUE".'
    )
    if column.name in plant.converted and not spelled(stated):
        raise unclear
    try:
        offset, factor = plant.unit_scale(column.name, stated)
    except ValueError:
        raise unclear from None
    is_removal = column.role is Role.REMOVAL
    if is_removal and 0 < value * factor <= 1 < plant.table[column.name].median():
        raise InputError(
            f"The limit on {quoted(name)} is in percent: write {100 * value:g}, "
            f"not {value:g}."
        )
    unit = column.unit if (offset, factor) == (0, 1) and column.unit else stated
    return Limit(column.name, is_minimum or is_removal, value, unit, offset, factor)


def past_breaches(
    limit: Limit,
    values: np.ndarray,
    censoring: tuple[np.ndarray, np.ndarray],
    ticks: np.ndarray,
    periods: Periods | None,
) -> pd.DataFrame:
    """Judge each result, or the mean of its whole period, by row number.

    A censored result is anywhere on its side of its reporting limit, so a breach is
    ``broken`` only if it is certain, and otherwise may be ``undecided``.
    """
    rows = np.flatnonzero(np.isfinite(values))
    results, below, above = values[rows], censoring[0][rows], censoring[1][rows]
    # Far enough to decide any mean, and near enough to keep its digits.
    far = 1e4 * (np.abs(results).max() + abs(limit.limit))
    hair = 1e-8 * abs(limit.limit)
    floor = 0 if results.min() >= 0 else -far
    least = np.where(
        np.isfinite(below), floor, np.where(np.isfinite(above), above + hair, results)
    )
    most = np.where(
        np.isfinite(above), far, np.where(np.isfinite(below), below - hair, results)
    )
    table = pd.DataFrame({"value": results, "least": least, "most": most}, rows)
    if periods and periods.is_calendar:
        table = table.groupby(periods.starts[rows].round()).transform("mean")
    elif periods:
        length = pd.Timedelta(seconds=periods.ends[0] - periods.starts[0])
        times = pd.to_timedelta(ticks[rows], unit="s")
        table = table.set_axis(times).rolling(length).mean().set_axis(rows)
    certain, possible = (
        limit.is_broken_by(table[end].to_numpy()) for end in ("least", "most")
    )
    return table[["value"]].assign(
        broken=certain & possible, undecided=certain != possible
    )
