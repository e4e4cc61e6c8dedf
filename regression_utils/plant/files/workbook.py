"""The rows of the sheet that holds a workbook's table."""

import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from regression_utils.plant.files.cells import is_data
from regression_utils.plant.files.layout import HEAD_ROWS, NO_TABLE, find_layout
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.wording import listed, quoted

_OPTION = "--sheet NAME (in Python, sheet=)"


def is_workbook(path: Path) -> bool:
    """Return whether a file starts as a workbook does, whatever its extension."""
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Workbook:
    """A sheet whose layout has been found, and whose data can be streamed."""

    separator = ""

    def __init__(self, path: Path, sheet: str | int | None) -> None:
        tables = []
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    size = sum(part.file_size for part in archive.infolist())
                check_size(size=size, subject="Unpacked, the workbook")
            with path.open("rb") as stream:
                book = CalamineWorkbook.from_filelike(stream)
            for name in _candidates(book, sheet):
                cells = book.get_sheet_by_name(name, load_merged_cells=False)
                check_size(rows=cells.height, columns=cells.width)
                rows = islice(cells.iter_rows(), HEAD_ROWS) if cells.height else ()
                layout = find_layout([[str(_plain(c)) for c in row] for row in rows])
                if layout:
                    tables.append((cells, layout))
        except (CalamineError, zipfile.BadZipFile):
            raise ValueError(
                "The file is damaged, protected by a password or not a workbook; "
                "save the table again as .xlsx or CSV."
            ) from None
        if not tables:
            raise ValueError(NO_TABLE)
        # A cover sheet may list a few figures; a table has several columns of them.
        tables = [t for t in tables if _is_substantial(t[1].samples)] or tables
        if len(tables) > 1:
            names = listed(cells.name for cells, _ in tables)
            raise ValueError(
                f"Several sheets hold a table ({names}); choose one with {_OPTION}."
            )
        self._cells, self.layout = tables[0]
        self.width = len(self.layout.headers)
        self.notes = []
        if len(book.sheet_names) > 1:
            self.notes.append(f"Read only the sheet {quoted(self._cells.name)}.")

    def chunks(
        self, size: int, as_text: list[int], decimal: str = "."
    ) -> Iterator[pd.DataFrame]:
        """Yield the data, indexed by row number. Numeric cells come as numbers."""
        start = self.layout.skip + 1
        rows = islice(self._cells.iter_rows(), self.layout.skip, None)
        while block := list(islice(rows, size)):
            cells = [
                [c if type(c) is float else None if c == "" else _plain(c) for c in row]
                for row in block
            ]
            yield pd.DataFrame(cells, index=range(start, start + len(block)))
            start += len(block)


def _candidates(book: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    names = book.sheet_names
    if sheet is None:
        visible = SheetVisibleEnum.Visible
        return [
            entry.name for entry in book.sheets_metadata if entry.visible == visible
        ]
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name.strip().casefold(): name for name in names}
    if (key := str(sheet).strip().casefold()) not in choices:
        raise ValueError(
            f"The workbook has no sheet {quoted(sheet)}; give {_OPTION} one of "
            f"{listed(names, 50)}."
        )
    return [choices[key]]


def _is_substantial(samples: list[list[str]]) -> bool:
    return sum(any(map(is_data, column)) for column in samples) > 1


def _plain(cell: object) -> float | str:
    """Return a number as it is, and anything else as a CSV file would spell it."""
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
