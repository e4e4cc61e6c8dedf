"""Read a plant's files and DataFrames into one checked table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.censoring import settle_limits
from regression_utils.plant.files.decimals import DECIMAL_OPTION
from regression_utils.plant.files.extraction import extract, indicators
from regression_utils.plant.files.filled import void_filled_in, void_formulas_on_blanks
from regression_utils.plant.files.joining import joined, stacked
from regression_utils.plant.files.layout import NO_TABLE
from regression_utils.plant.files.naming import name_columns
from regression_utils.plant.files.opening import Source, naming, read_tables
from regression_utils.plant.files.options import Account, Options
from regression_utils.plant.files.ordering import in_time_order, note_gaps
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.plausibility import (
    check_units,
    void_impossible,
    void_zeros_for_blanks,
)
from regression_utils.plant.files.removal import complete_removals, to_percent
from regression_utils.plant.files.series import SECOND, Series
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.units import conversion
from regression_utils.plant.files.wording import listed, quoted

__all__ = ["PlantFile", "Source", "read_plant"]

_DECIMALS = {None: None, ".": ".", "point": ".", ",": ",", "comma": ","}


def read_plant(
    path: Source | Sequence[Source],
    *,
    sheet: str | int | Iterable[str | int] | None = None,
    where: Mapping[str, object] | None = None,
    date_order: str | None = None,
    year: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: str | Iterable[str] | None = None,
    time: str | None = None,
    conflicts: str | None = None,
    rename: Mapping[str, str] | None = None,
    targets: Iterable[str] | None = (),
    keep: Iterable[str] | None = (),
    ignore: Iterable[str] | None = (),
) -> PlantFile:
    """Read CSV, TSV or spreadsheet files, or DataFrames, as a plant saved them.

    Tables with the same columns are stacked, and others are joined on time. Known
    quantities get the book's names and units; other columns keep their headers.
    Absent removals are computed as 100·(1 − out/in). Impossible and filled-in values
    become missing, nothing is interpolated, and the source is never changed. Each
    option is needed only when an error asks for it.

    Parameters
    ----------
    path : path, DataFrame or list of them
        Each at most 6,000,000 rows, 500 columns, 200,000,000 cells and 2 GB.
    sheet : str, int or list of them, optional
        The sheets to read, by name or by number from 1. By default, all with a table.
    where : mapping, optional
        Keep only the rows with this value, or these values, under each header.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in 01/02/03. Dates that start with a
        four-digit year are affected only if a spreadsheet has plainly swapped them.
    year : int, optional
        The year of the first row, if the dates have none.
    decimal : {"point", "comma", ".", ","}, optional
        The decimal mark.
    encoding : str, optional
        A text file's encoding, if not UTF-8, UTF-16, Windows-1252 or GBK.
    header : str or list of str, optional
        The names of the columns, for a file that has none; in a str, between commas.
    time : str, optional
        The header of the column of dates.
    conflicts : {"first", "last", "mean"}, optional
        What counts where a column has several values for one time.
    rename : mapping of str to str, optional
        New names by header. A name may state a unit, as ``"mlss (g/L)"`` does.
    targets : iterable of str
        The columns to be predicted. They are checked as effluents are.
    keep : iterable of str
        Other columns that the study needs. If one of these or of the targets is not
        recognized, ambiguous headers are kept as they are instead of refused.
    ignore : iterable of str
        Headers of columns to leave out.

    Returns
    -------
    PlantFile
        The table, with notes on what was changed, dropped or assumed.

    Raises
    ------
    ValueError
        If a source is unreadable, ambiguous or too large. The message names the
        cause and the remedy.

    Examples
    --------
    >>> import pandas as pd
    >>> from regression_utils import read_plant
    >>> days = ["2024-01-30", "2024-01-31"]
    >>> influent = pd.DataFrame({"Date": days, "Influent TP (mg/L)": [4.0, 5.0]})
    >>> effluent = pd.DataFrame({"Date": days, "Eff. TP": ["0.4", "<0.1"]})
    >>> plant = read_plant([influent, effluent])
    >>> plant.table.loc["2024-01-31"].to_dict()
    {'tp_in': 5.0, 'tp_out': 0.05, 're_tp': 99.0}
    >>> plant.below["tp_out"]
    array([nan, 0.1])
    """
    sources = list(path) if isinstance(path, list | tuple) else [path]
    if not sources:
        raise InputError("Give a file or a DataFrame to read.")
    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise InputError("--date-order (in Python, date_order=) is dmy, mdy or ymd.")
    if conflicts not in (None, "first", "last", "mean"):
        raise InputError("--conflicts (in Python, conflicts=) is first, last or mean.")
    if year is not None and not 1800 <= year <= 2200:
        raise InputError("--year (in Python, year=) has four digits, as 2024 does.")
    if decimal not in _DECIMALS:
        raise InputError(f"Name the decimal mark with {DECIMAL_OPTION}.")
    targets = _texts(targets)
    options = Options(
        sheets=_texts(sheet),
        date_order=date_order,
        decimal=_DECIMALS[decimal],
        encoding=encoding,
        time=time,
        year=year,
        header=_texts(header.split(",") if isinstance(header, str) else header),
        conflicts=conflicts,
        where=where or {},
        rename=rename or {},
        targets=targets,
        keep=targets + _texts(keep),
        ignore=_texts(ignore),
    )
    account = Account()
    tables = read_tables(sources, options, account)
    series = _series_of(tables, options, account)
    plant = _checked(series, tables[0].times is not None, options, account)
    for option in ("date_order", "decimal"):
        if len(found := {getattr(table, option) for table in tables} - {None, ""}) == 1:
            plant.spelling[option] = found.pop()
    return plant


def _texts(given: str | int | Iterable[str | int] | None) -> list[str]:
    items = [given] if isinstance(given, str | int) else () if given is None else given
    return [str(item).strip() for item in items]


def _series_of(tables: list[Table], options: Options, account: Account) -> list[Series]:
    """Return each thing measured, at its own times."""
    pieces, rows_before = [], 0
    for table, headings in zip(tables, name_columns(tables, options), strict=True):
        about = account.about(table.source)
        with naming(table.source):
            columns = extract(table, headings, about)
        placed = replace(table, rows=table.rows + rows_before)
        pieces += in_time_order(placed, columns, options, about)
        rows_before = placed.rows[-1]
    series = []
    for column in stacked(pieces, options, account):
        series += (
            indicators(column, options.keep, account)
            if column.is_category
            else [column]
        )
    if not series:
        raise InputError(NO_TABLE)
    return series


def _checked(
    series: list[Series], is_dated: bool, options: Options, account: Account
) -> PlantFile:
    account.notes[:0] = _describe(series)
    for column in series:
        void_impossible(column, account)
        void_filled_in(column, is_dated, account)
    check_size(rows=max(len(column.keys) for column in series), columns=len(series))
    columns = {column.name: column for column in joined(series, account)}
    to_percent(columns, account)
    void_zeros_for_blanks(columns, account)
    void_formulas_on_blanks(list(columns.values()), account)
    limits = {name: settle_limits(column, account) for name, column in columns.items()}
    check_units(columns, account)
    complete_removals(columns, options.keep, account)

    index = None
    if is_dated:
        keys = next(iter(columns.values())).keys
        index = pd.DatetimeIndex((keys // SECOND * SECOND).view("M8[us]"), name="time")
        note_gaps(index, account)
    table = pd.DataFrame({n: c.values for n, c in columns.items()}, index, copy=False)
    headers = {name: c.header for name, c in columns.items() if c.header}
    left_out = {
        h: why for h, why in account.left_out.items() if h not in headers.values()
    }
    for reason in dict.fromkeys(left_out.values()):
        those = [header for header in left_out if left_out[header] == reason]
        account.note(
            f"Left out {listed(those)}: {'for each, ' * (len(those) > 1)}{reason}."
        )
    below, above = (
        {name: x for name, pair in limits.items() if (x := pair[side]) is not None}
        for side in (0, 1)
    )
    return PlantFile(
        table,
        list(dict.fromkeys(account.notes)),
        headers,
        {name: column.column for name, column in columns.items()},
        {n: next(iter(c.stated)) for n, c in columns.items() if len(c.stated) == 1},
        {
            name
            for name, column in columns.items()
            if any(conversion(unit, column.unit) != (0, 1) for unit in column.stated)
        },
        below,
        above,
        left_out,
        base_labels=account.base_labels,
    )


def _describe(series: list[Series]) -> list[str]:
    """Return notes on the names and units that the columns were given."""
    series = [column for column in series if not column.is_indicator]
    renamed = [column for column in series if column.name != column.header]
    notes = []
    if renamed:
        pairs = ", ".join(f"{quoted(c.header)} as {c.name}" for c in renamed)
        notes.append(f"Read {pairs}.")
    if unknown := [c.header for c in series if not c.meaning.name and not c.is_target]:
        notes.append(
            f"Did not recognize {listed(unknown)}. Such a column keeps its header and "
            "its unit, unless --rename gives it a known name."
        )
    if bare := [f"{c.name} in {c.unit}" for c in renamed if c.unit and not c.stated]:
        notes.append(f"Where no unit was stated, assumed {', '.join(bare)}.")
    return notes
