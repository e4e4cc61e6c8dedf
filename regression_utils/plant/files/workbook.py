"""The tables on a workbook's sheets."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import SUMMARY, tidy
from regression_utils.plant.files.decimals import with_decimal
from regression_utils.plant.files.grid import tables_from_rows
from regression_utils.plant.files.layout import MissingHeader
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.percents import show_percents, typed_percents
from regression_utils.plant.files.size import MAX_COLUMNS, check_size
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import counted, listed, quoted

SHEET_OPTION = "--sheet NAME (in Python, sheet=)"
_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</c>', re.DOTALL)
_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_REPEATS = re.compile(rb'table:number-(?:rows|columns)-repeated="\d{4,}"')
_SUMMARY_SHEET = re.compile(rf"summary|{SUMMARY.pattern}")
#: A few cells beyond this many empty rows or columns are no part of a table.
_MOST_STRAYS, _FAR_ROWS, _FAR_COLUMNS = 5, 1000, 100


def is_workbook(path: Path) -> bool:
    """Return whether a file starts as a workbook does, whatever its extension."""
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(path: Path, options: Options) -> list[Table]:
    """Return the tables of the chosen sheets, or else of all that are visible."""
    tables, percents, headless = [], [], None
    notes: list[str] = []
    try:
        content = io.BytesIO(path.read_bytes())
        if zipfile.is_zipfile(content):
            content, notes = _without_strays(content)
            percents = typed_percents(zipfile.ZipFile(content))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        for name in _chosen(book, options):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_size(rows=sheet.height)
            rows = sheet.iter_rows() if sheet.height else ()
            try:
                found = tables_from_rows(rows, name, options)
            except MissingHeader as error:
                found, headless = [], error
            tables += [replace(table, title=name, is_sheet=True) for table in found]
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "The file is damaged, protected by a password or not a workbook; "
            "save the table again as .xlsx or CSV."
        ) from None
    if headless and not tables:
        raise headless
    # A cover sheet may list a few figures; a table has several columns of them.
    tables = [table for table in tables if _is_substantial(table)] or tables
    tables = [t for t in tables if options.sheets or not _sums_up(t, tables)]
    read = dict.fromkeys(table.title for table in tables)
    if tables and (others := [name for name in book.sheet_names if name not in read]):
        notes.append(f"Did not read {counted(len(others), 'sheet')}: {listed(others)}.")
    for table in tables:
        table.source = f"the sheet {quoted(table.title)}" if len(read) > 1 else ""
        table.notes, notes = notes + table.notes, []
        show_percents(table, percents)
    return [with_decimal(table, options) for table in tables]


def _chosen(book: CalamineWorkbook, options: Options) -> list[str]:
    names = book.sheet_names
    if not options.sheets:
        visible = SheetVisibleEnum.Visible
        return [each.name for each in book.sheets_metadata if each.visible == visible]
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name.strip().casefold(): name for name in names}
    keys = [sheet.strip().casefold() for sheet in options.sheets]
    for sheet, key in zip(options.sheets, keys, strict=True):
        if key not in choices:
            raise InputError(
                f"The workbook has no sheet {quoted(sheet)}; give {SHEET_OPTION} one "
                f"of {listed(names, 50)}."
            )
    return list(dict.fromkeys(choices[key] for key in keys))


def _is_substantial(table: Table) -> bool:
    return sum(c.kind != "text" and bool(c.sample) for c in table.cells) > 1


def _sums_up(table: Table, tables: list[Table]) -> bool:
    """Tell whether a sheet is called a summary, and other sheets hold its details."""
    details = [t for t in tables if not _SUMMARY_SHEET.search(tidy(t.title))]
    rows = sum(len(t.rows) for t in details if t.headers[1:] == table.headers[1:])
    return bool(_SUMMARY_SHEET.search(tidy(table.title))) and 5 * len(table.rows) < rows


def _without_strays(content: io.BytesIO) -> tuple[io.BytesIO, list[str]]:
    """Remove far-off cells, up to which calamine would fill the sheet in memory."""
    with zipfile.ZipFile(content) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        check_size(size=size, subject="Unpacked, the workbook")
        pruned, strays = {}, []
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                with archive.open(part) as stream:
                    extent = _EXTENT.search(stream.read(4096))
                width = _column_number(extent[1]) if extent else MAX_COLUMNS
                height = int(extent[2]) if extent else 0
                # A filled cell takes over ten bytes.
                if width >= MAX_COLUMNS or 10 * width * height > part.file_size:
                    pruned[part.filename], cells = _pruned(archive.read(part))
                    strays += cells
        if "content.xml" in archive.namelist():
            # An .ods file reaches a far cell by repeating an empty row or cell.
            pruned["content.xml"] = _REPEATS.sub(b"", archive.read("content.xml"))
        elif not strays:
            return content, []
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as smaller:
            for name in archive.namelist():
                smaller.writestr(name, pruned.get(name) or archive.read(name))
    note = f"Ignored cells far from any table: {listed(strays, quote=False)}."
    return copy, [note] * bool(strays)


def _pruned(sheet: bytes) -> tuple[bytes, list[str]]:
    places = _CELL.findall(sheet)
    if not places:
        return sheet, []
    numbers = {letters: _column_number(letters) for letters in {p[0] for p in places}}
    columns = np.array([numbers[letters] for letters, _ in places])
    rows = np.array([int(row) for _, row in places])
    far = _beyond_a_gap(rows, _FAR_ROWS) | _beyond_a_gap(columns, _FAR_COLUMNS)
    height, width = rows[~far].max(initial=0), columns[~far].max(initial=0)
    check_size(rows=height, columns=min(height, width), cells=height * width)
    strays = {places[at] for at in np.flatnonzero(far)}
    sheet = _CELL.sub(lambda cell: b"" if cell.groups() in strays else cell[0], sheet)
    return sheet, sorted(b"".join(place).decode() for place in strays)


def _beyond_a_gap(positions: np.ndarray, gap: int) -> np.ndarray:
    last = np.r_[0, np.sort(positions)][-_MOST_STRAYS - 1 :]
    before = last[:-1][np.diff(last) > gap]
    return positions > (before[0] if len(before) else last[-1])


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))
