"""What the reader returns."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from regression_utils.plant.columns import Column
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.headers import find_headers
from regression_utils.plant.files.units import conversion
from regression_utils.plant.files.wording import listed, quoted


@dataclass(repr=False)
class PlantFile:
    """A plant's data and the account of how it was read.

    Attributes
    ----------
    table : pandas.DataFrame
        Float columns in time order, under a ``DatetimeIndex`` if the source has
        dates and a ``RangeIndex`` if not.
    notes : list of str
        Plain sentences on what was changed, dropped or assumed. They quote the
        source, so escape them before putting them in a page.
    headers : dict of str to str
        The source's header for each column that was read from it.
    columns : dict of str to Column
        The meaning, unit and role of every column of ``table``.
    file_units : dict of str to str
        The unit that the source states for a column, where it states just one.
    converted : set of str
        The columns that have another unit in the source.
    below, above : dict of str to ndarray
        For each column with values such as ``<0.05`` or ``>12``: the limit in those
        rows, and NaN in the others. ``table`` holds half the limit for a
        concentration below it, and otherwise the limit.
    left_out : dict of str to str
        Each header that was not read, and why.
    spelling : dict of str to str
        The ``date_order`` and the ``decimal`` mark, where the sources agree on one.
    base_labels : dict of str to str
        For each category, the label for which all its columns are 0.
    """

    table: pd.DataFrame
    notes: list[str]
    headers: dict[str, str] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    file_units: dict[str, str] = field(default_factory=dict)
    converted: set[str] = field(default_factory=set)
    below: dict[str, np.ndarray] = field(default_factory=dict)
    above: dict[str, np.ndarray] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    spelling: dict[str, str] = field(default_factory=dict)
    base_labels: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<PlantFile: {len(self.table):,} rows of {listed(self.table.columns)}>"

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column of ``table`` that has one."""
        return {name: c.unit for name, c in self.columns.items() if c.unit}

    def resolve(self, name: str) -> str:
        """Return the table's column for our name or the file's header, in any case.

        Parameters
        ----------
        name : str
            A name or a header, with or without its unit.

        Returns
        -------
        str
            A column of ``table``.

        Raises
        ------
        ValueError
            If no column has that name. The message lists those that there are.
        """
        names = [str(column) for column in self.table.columns]
        if name in names:
            return name
        found = find_headers([self.headers.get(n, n) for n in names], name, names)
        if len(found) == 1:
            return names[found[0]]
        headers = list(self.left_out)
        for at in find_headers(headers, name):
            raise InputError(
                f"The column {quoted(headers[at])} was left out: "
                f"{self.left_out[headers[at]]}."
            )
        raise InputError(
            f"No column of numbers is called {quoted(name)}; choose from "
            f"{listed(names, 60)}."
        )

    def resolve_all(self, name: str) -> list[str]:
        """Return what `resolve` does, or all the 0/1 columns of a category.

        Parameters
        ----------
        name : str
            A name or a header.

        Returns
        -------
        list of str
            Columns of ``table``.
        """
        categories: dict[str, list[str]] = {}
        for column, header in self.headers.items():
            if "=" in column and column != header:
                categories.setdefault(header, []).append(column)
        for at in find_headers(list(categories), name):
            return list(categories.values())[at]
        return [self.resolve(name)]

    def unit_scale(self, name: str, unit: str | None = None) -> tuple[float, float]:
        """Return how to convert a number to a column's unit in the table.

        Parameters
        ----------
        name : str
            A name or a header.
        unit : str, optional
            The number's unit. By default, that of the column in the file.

        Returns
        -------
        offset, factor : float
            Such that table = (number − offset) × factor.

        Raises
        ------
        ValueError
            If that unit cannot be converted to the table's.
        """
        name = self.resolve(name)
        stated = self.file_units.get(name, "") if unit is None else unit
        ours = self.columns[name].unit
        if (scale := conversion(stated, ours)) is None:
            raise InputError(
                f"{quoted(stated)} cannot be converted to {ours}, the unit of {name}."
            )
        return scale
