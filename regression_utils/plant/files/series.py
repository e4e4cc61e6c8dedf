"""One column's values at their own times."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from regression_utils.plant.columns import Column, Role
from regression_utils.plant.files.headers import Meaning, split_unit

#: What is known of a value: it is a limit, or was taken out as no result.
BELOW, ABOVE, VOID = -1, 1, 2
SECOND = 1_000_000
DAY = 86_400 * SECOND


@dataclass
class Series:
    """A column that has been read, but not yet joined to those of other tables."""

    name: str
    header: str
    meaning: Meaning
    #: Floats, in which a censored value is its limit; or a category's labels.
    values: np.ndarray
    marks: np.ndarray
    #: Microseconds, ascending. The rows of one time are told apart by 1, 2, 3 more.
    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    unit: str = ""
    #: The units that the source states.
    stated: frozenset[str] = frozenset()
    #: Whether its cells carry a percent sign, or its unit says that they do not.
    is_in_percent: bool = False
    source: str = ""
    #: Its place or statistic, by the header that gave it.
    shared: dict[str, str] = field(default_factory=dict)
    is_target: bool = False
    #: Whether it is the 0 or 1 of a category.
    is_indicator: bool = False

    def take(self, at: np.ndarray | slice, keys: np.ndarray) -> Self:
        """Return some of the values, under new keys."""
        return replace(self, values=self.values[at], marks=self.marks[at], keys=keys)

    def void(self, at: np.ndarray) -> None:
        """Take out values that are no results."""
        self.values[at], self.marks[at] = np.nan, VOID

    @property
    def is_category(self) -> bool:
        """Whether it holds labels."""
        return self.values.dtype == object

    @property
    def column(self) -> Column:
        """Its meaning, unit and role in the table."""
        if self.is_indicator:
            return Column(self.name, self.name, "", Role.UNKNOWN)
        column = replace(Column.named(self.name), unit=self.unit)
        if column.meaning == self.name and self.unit:
            column = replace(column, meaning=split_unit(self.header)[0].strip(" _"))
        if column.role is Role.UNKNOWN and self.meaning.side == "in":
            return replace(column, role=Role.INFLUENT)
        return column

    @property
    def is_outcome(self) -> bool:
        """Whether a study may predict it."""
        return self.is_target or self.column.is_result

    @property
    def has_detection_limit(self) -> bool:
        """False for a flow or a removal, where ND means "no data"."""
        meaning = self.meaning
        return meaning.our_unit in ("", "mg/L") and "ml" not in meaning.quantity


def keys_of(times: np.ndarray, distinct: np.ndarray | bool = True) -> np.ndarray:
    """Return keys for ascending times, which differ in the rows that are distinct."""
    repeats = np.r_[False, times[1:] == times[:-1]]
    if not repeats.any():
        return times
    rows = np.arange(len(times))
    return times + distinct * (rows - np.maximum.accumulate(rows * ~repeats))


def usual(values: np.ndarray) -> float:
    """Return roughly the median of the values that are known."""
    spread = values[:: len(values) // 5000 + 1]
    known = spread if np.isfinite(spread).all() else values[~np.isnan(values)]
    return float(np.median(known[:: len(known) // 5000 + 1])) if len(known) else np.nan
