"""Read a plant's CSV, TSV or Excel file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from regression_utils.plant import columns as known
from regression_utils.plant.files.delimited import Delimited
from regression_utils.plant.files.frames import Frame
from regression_utils.plant.files.layout import NO_TABLE
from regression_utils.plant.files.naming import Column, find_header, name_columns
from regression_utils.plant.files.numbers import (
    DECIMAL_OPTION,
    NumberColumn,
    find_decimal,
)
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.removal import complete_removals
from regression_utils.plant.files.rows import (
    in_time_order,
    summary_labels,
    timed_rows,
    untimed_rows,
)
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.times import find_time_columns, read_times
from regression_utils.plant.files.units import conversion, spelled
from regression_utils.plant.files.wording import listed, quoted
from regression_utils.plant.files.workbook import Workbook, is_workbook

_CHUNK_CELLS = 1_000_000
Source = str | os.PathLike[str] | pd.DataFrame


def read_plant(
    source: Source | Sequence[Source] | None = None,
    *,
    path: Source | None = None,
    where: Mapping[str, object] | None = None,
    targets: Iterable[str] = (),
    sheet: str | int | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    time: str | None = None,
    rename: Mapping[str, str] | None = None,
    keep: Iterable[str] = (),
    ignore: Iterable[str] = (),
) -> PlantFile:
    """Read a CSV, TSV or Excel file as a plant or a laboratory saved it.

    Known quantities get the book's names and units. Every effluent column ends in
    ``_out`` and every removal starts with ``re_``; other numeric columns keep their
    headers. Absent removals are computed as 100·(1 − out/in). Values below a
    detection limit become half the limit. Nothing is interpolated, and the file is
    never changed. Each option is needed only when an error asks for it.

    Parameters
    ----------
    path : str or path
        The file: at most 6,000,000 rows, 500 columns, 200,000,000 cells and 2 GB.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1.
    date_order : {"dmy", "mdy"}, optional
        Whether 01/02/2024 has the day or the month first. Dates that start with a
        four-digit year are never affected.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        A text file's encoding, such as ``"gb18030"``. UTF-8, UTF-16 and Western
        Windows text are detected.
    time : str, optional
        The header of the column of dates.
    rename : mapping of str to str, optional
        New names by header. A name may state a unit, as ``"mlss (g/L)"`` does.
    keep : iterable of str
        The study's target and inputs. If one of them is a header that is not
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
        If the file is unreadable, ambiguous or too large. The message names the
        cause and the remedy.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> text = "Date;Influent TP (mg/L);Eff. TP\\n31.01.2024;5,0;<0,1"
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "plant.csv")
    ...     _ = path.write_text(text, encoding="utf-8")
    ...     plant = read_plant(path)
    >>> plant.table.loc["2024-01-31"].to_dict()
    {'tp_in': 5.0, 'tp_out': 0.05, 're_tp': 99.0}
    """
    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise ValueError("--date-order (in Python, date_order=) must be dmy or mdy.")
    decimal = {"comma": ",", "point": "."}.get(decimal or "", decimal)
    if decimal not in (None, ".", ","):
        raise ValueError(f"Name the decimal mark with {DECIMAL_OPTION}.")
    keep, ignore = ([x] if isinstance(x, str) else list(x) for x in (keep, ignore))
    keep = [*targets, *keep]
    source = path if source is None else source
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if where or isinstance(source, list | tuple):
        raise NotImplementedError("several sources, and where=")
    is_frame = isinstance(source, pd.DataFrame)
    source = Frame(source) if is_frame else _open(Path(source), sheet, encoding)
    layout = source.layout
    notes = source.notes + layout.notes

    option = "--ignore (in Python, ignore=)"
    ignored = {find_header(layout.headers, name, option) for name in ignore}
    time_columns = find_time_columns(layout, ignored, time)
    skipped = ignored | set(time_columns.values())
    columns = name_columns(layout, skipped, rename or {}, keep)
    if decimal is None:
        as_text = source.chunks(200, list(range(source.width)))
        decimal = find_decimal(as_text, columns, source.separator)
    if decimal == ",":
        notes.append("Read commas as decimal marks and points as thousands separators.")
    if ignored:
        notes.append(f"Left out {listed(layout.headers[c] for c in sorted(ignored))}.")
    for c, header in enumerate(layout.headers):
        if not header and layout.samples[c] and c not in skipped:
            notes.append(f"Left out column {c + 1}, which has no header.")

    readers = [NumberColumn(column, decimal) for column in columns]
    raw, rows, index, row_notes = _read_rows(source, readers, time_columns, date_order)
    values, value_notes = _clean(readers, raw, rows)
    read = [reader for reader in readers if reader.column.name in values]
    notes += _describe([reader.column for reader in read], values)
    in_percent = [
        reader.column.name
        for reader in read
        if reader.marked("unit") or spelled(reader.column.meaning.unit) == "fraction"
    ]
    notes += row_notes + value_notes + complete_removals(values, in_percent, keep)
    table = pd.DataFrame(values, index=index, copy=False)
    for r in read:
        for side, times in (("<", 2), (">", 1)):
            for at in r.marked(side).values():
                limit = times * table[r.column.name]
                table[side + r.column.name] = limit.where(np.isin(rows, at))
    if index is not None:
        table, order_notes = in_time_order(table)
        notes += order_notes
    below, above = (
        {n[1:]: table.pop(n).to_numpy() for n in list(table) if n[0] == side}
        for side in "<>"
    )
    headers = {r.column.name: r.column.header for r in read}
    units = {r.column.name: u for r in read if (u := r.column.meaning.unit)}
    described = {n: known.Column.named(n) for n in table}
    described = {
        n: replace(c, unit=c.unit or units.get(n, "")) for n, c in described.items()
    }
    converted = {r.column.name for r in read if _is_converted(r)}
    return PlantFile(table, notes, headers, described, units, converted, below, above)


def _is_converted(reader: NumberColumn) -> bool:
    meaning = reader.column.meaning
    units = [meaning.unit, *reader.marked("unit")]
    return any(conversion(unit, meaning.our_unit) != (0, 1) for unit in units)


def _open(
    path: Path, sheet: str | int | None, encoding: str | None
) -> Delimited | Workbook:
    if not path.is_file():
        raise ValueError(f"There is no file {quoted(path.name)} at that path.")
    try:
        check_size(size=path.stat().st_size)
        if is_workbook(path):
            return Workbook(path, sheet)
        if sheet is not None:
            raise ValueError(
                "The file is not a workbook; leave out --sheet (in Python, sheet=)."
            )
        return Delimited(path, encoding)
    except OSError as error:
        raise ValueError(
            f"The file cannot be opened ({error.strerror}); close it in other "
            "programs and check its permissions."
        ) from None


def _read_rows(
    source: Delimited | Workbook,
    readers: list[NumberColumn],
    time_columns: dict[str, int],
    date_order: str | None,
) -> tuple[list[np.ndarray], np.ndarray, pd.DatetimeIndex | None, list[str]]:
    """Return the data rows' raw values, row numbers and times, with notes."""
    if not readers:
        raise ValueError(NO_TABLE)
    texts: dict[str, list[np.ndarray]] = {part: [] for part in time_columns}
    labels: set[int] = set()
    size, as_text = _CHUNK_CELLS // source.width, list(time_columns.values())
    for chunk in source.chunks(size, as_text, readers[0].decimal):
        for reader in readers:
            reader.add(chunk[reader.column.position])
        for part, position in time_columns.items():
            texts[part].append(_as_text(chunk[position]))
        if not time_columns:
            labels |= summary_labels(chunk)
    raw = [reader.take_values() for reader in readers]
    filled = np.zeros(len(raw[0]), bool)
    first_row = source.layout.skip + 1
    for reader, column in zip(readers, raw, strict=True):
        filled |= ~np.isnan(column)
        for rows in reader.marked("undetected").values():
            filled[rows - first_row] = True

    index = None
    if time_columns:
        cells = {part: np.concatenate(texts.pop(part)) for part in time_columns}
        times, notes = read_times(cells, date_order)
        kept, dropped = timed_rows(times, list(cells.values()), filled, first_row)
        notes += dropped
        index = pd.DatetimeIndex(times[kept], name="time")
        names = [source.layout.headers[c] or f"column {c + 1}" for c in as_text]
        if names != ["time"]:
            notes.insert(0, f"Took the time from {listed(names)}.")
    else:
        kept, notes = untimed_rows(filled, first_row, labels)
    if not (kept & filled).any():
        raise ValueError(NO_TABLE)
    if not kept.all():
        for c, column in enumerate(raw):
            raw[c] = column[kept]
    return raw, np.flatnonzero(kept) + first_row, index, notes


def _as_text(cells: pd.Series) -> np.ndarray:
    texts = cells.to_numpy(object, na_value="")
    if pd.api.types.infer_dtype(texts) == "string":
        return texts
    return np.array([str(cell).removesuffix(".0") for cell in texts], object)


def _clean(
    readers: list[NumberColumn], raw: list[np.ndarray], rows: np.ndarray
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Return the columns that hold numbers, by name, with notes."""
    values, notes, empty = {}, [], []
    for reader, column in zip(readers, raw, strict=True):
        notes += reader.finish(column, rows)
        if reader.is_text or np.isnan(column).all():
            empty.append(reader.column.header)
        else:
            values[reader.column.name] = column
    if not values:
        raise ValueError(NO_TABLE)
    if empty:
        notes.append(f"Left out for holding text or no values: {listed(empty)}.")
    return values, notes


def _describe(columns: list[Column], values: dict[str, np.ndarray]) -> list[str]:
    """Return notes on the names and units that the columns were given."""
    renamed = [c for c in columns if c.name != c.header]
    notes = []
    if renamed:
        pairs = ", ".join(f"{quoted(c.header)} as {c.name}" for c in renamed)
        notes.append(f"Read {pairs}.")
    if unknown := [c.header for c in columns if not c.meaning.name and not c.matters]:
        notes.append(
            f"Did not recognize {listed(unknown)}. Such a column keeps its header and "
            "its unit, unless --rename gives it a known name."
        )
    bare = [c for c in renamed if c.meaning.our_unit and not c.meaning.unit]
    if pairs := ", ".join(
        f"{c.name} in {c.meaning.our_unit}" for c in bare if c.meaning.our_unit != "pH"
    ):
        notes.append(f"Where no unit was stated, assumed {pairs}.")
    for name, low, high, unit in (
        ("mlss", 0, 30, "g/L"),
        ("temperature", 45, 110, "°F"),
    ):
        for column in columns:
            if column.name == name and low < np.nanmedian(values[name]) < high:
                notes.append(
                    f"The values of {quoted(column.header)} look like {unit} but were "
                    f"not converted; if they are, give "
                    f'--rename "HEADER={name} ({unit})".'
                )
    return notes
