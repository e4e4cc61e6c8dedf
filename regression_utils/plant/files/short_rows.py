"""Rows of a text file that have fewer cells than its header."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.numbers import parse
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import counted


def check_short_rows(table: Table, count_cells: Callable[[], np.ndarray]) -> None:
    """Refuse a row that lost a cell, but not one whose empty end is left off."""
    numeric = [c for c, x in enumerate(table.cells) if x.kind == "number" and x.sample]
    # A lost cell leaves the last column of numbers without its number.
    if not numeric or (whole := table.cells[numeric[-1]].holding("number")).all():
        return
    lengths = count_cells()
    if len(lengths) != len(table.rows) or lengths.min() >= len(table.headers):
        return
    has_numbers = table.select(numeric).holding("number")
    # A later header may have fewer names or more.
    is_header = table.select(numeric).holding("text") & ~has_numbers & (lengths > 1)
    first = max(c + 1 for c, header in enumerate(table.headers) if header)
    names = pd.Series(lengths).where(is_header).ffill().fillna(first).to_numpy()
    is_short = has_numbers & ~whole & (lengths < names)
    for dates in [cells for cells in table.cells if cells.kind == "date"][:1]:
        is_short &= dates.holding("date")
    if not len(short := np.flatnonzero(is_short)) or not whole.any():
        return
    values = {c: parse(table.cells[c], table.decimal).values for c in numeric}
    is_rare = len(short) <= max(2, 0.02 * has_numbers.sum())
    shifted, doubtful = np.zeros(len(short), int), np.zeros(len(short), bool)
    for c in numeric:
        if c + 1 in values:
            one_along = _fits(values[c][short], values[c + 1][~is_short])
            shifted += one_along & ~_fits(values[c][short], values[c][~is_short])
            doubtful |= one_along
    is_inside = short < np.flatnonzero(whole)[-1]
    wrong = (shifted > 0) | (doubtful & is_inside) if is_rare else shifted > 1
    if wrong.any():
        raise InputError(
            f"Row {table.rows[short[wrong][0]]} has fewer cells than the header has "
            "names, so its values may stand under the wrong ones; put in the separator "
            "that is missing."
        )
    table.notes.append(
        f"Took the cells that {counted(len(short), 'short row')} left off as the last "
        f"ones, first in row {table.rows[short[0]]}."
    )


def _fits(values: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Return a mask of the values that would not stand out in a column."""
    if np.isnan(column).all():
        return np.zeros(len(values), bool)
    low, high = np.nanmin(column), np.nanmax(column)
    margin = max(high - low, 0.2 * abs(high)) / 2
    return (values >= low - margin) & (values <= high + margin)
