"""Tables from rows of cells, with the days down the side or across the top."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice, pairwise, takewhile, zip_longest

import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import is_data, kind_of
from regression_utils.plant.files.dates import DAYS_OF_A_MONTH, in_month
from regression_utils.plant.files.layout import HEAD_ROWS, find_layout
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import CHUNK_CELLS, Table

Row = Sequence[object]
_FEWEST_DAYS = 5


def tables_from_rows(rows: Iterable[Row], title: str, options: Options) -> list[Table]:
    """Return the tables in a sheet's rows: none, one, or one for each row of days."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not runs_across([_spelled(row) for row in head]):
        return _table(head, rows, options)
    grid = [*head, *rows]
    texts = [_spelled(row) for row in grid]
    starts = [r for r, row in enumerate(texts) if _first_day(row)]
    tables = []
    for start, end in pairwise([*starts, len(grid)]):
        above = [cell for row in texts[: start + 1] for cell in row]
        days = _days(texts[start], [title, *above])
        filled = [r for r in range(start + 1, end) if any(map(is_data, texts[r]))]
        check_size(columns=len(filled))
        turned: list[Row] = list(
            zip_longest(days, *(grid[r] for r in filled), fillvalue="")
        )
        for table in _table(turned[:HEAD_ROWS], iter(turned[HEAD_ROWS:]), options):
            table.headers[0], table.units[0] = "Date", ""
            table.notes = [
                "The days run across the top, so each column was read as a row; row "
                "numbers below count the file's columns."
            ]
            tables.append(table)
    return tables


def runs_across(head: list[list[str]]) -> bool:
    """Return whether a row of days stands over rows of named numbers."""
    for r, row in enumerate(head[:20]):
        if first := _first_day(row):
            below = [row for row in head[r + 1 :] if any(map(is_data, row[first:]))]
            named = sum(
                {kind_of(cell) for cell in row[:first]} & {"text", "date"} == {"text"}
                and "date" not in map(kind_of, row[first : first + 5])
                for row in below
            )
            return 2 * named > len(below)
    return False


def _first_day(row: list[str]) -> int:
    """Return where a row's days start, or 0 if it is no row of days."""
    for c in range(1, min(len(row) - 1, 8)):
        if _counts_days(row[c : c + 31]):
            return c
        if kind_of(row[c]) == "date":
            kinds = [kind_of(cell) for cell in row[c : c + 40] if cell]
            return c if kinds.count("date") > max(1, 0.6 * len(kinds)) else 0
    return 0


def _counts_days(cells: list[str]) -> bool:
    """Return whether cells count the days of a month, or a spreadsheet's days."""
    days = [int(cell) for cell in takewhile(str.isdecimal, cells)]
    return (
        len(days) >= _FEWEST_DAYS
        and days == list(range(days[0], days[0] + len(days)))
        and (1 <= days[0] <= days[-1] <= 31 or 30_000 <= days[0] < 60_000)
    )


def _days(row: list[str], titles: list[str]) -> list[str]:
    """Return a row of days, with the nearest title's month if they are 1, 2, 3..."""
    first = _first_day(row)
    days = in_month(row, titles) if row[first] in DAYS_OF_A_MONTH else row
    if days is None:
        raise InputError(
            "The days across the top have no month; name it in the sheet's name "
            "or in a title above them, as in January 2024."
        )
    return [""] * first + days[first:]


def _table(head: list[Row], rest: Iterator[Row], options: Options) -> list[Table]:
    texts = [_spelled(row) for row in head]
    width = max(map(len, texts), default=0)
    check_size(columns=width)
    layout = find_layout([row + [""] * (width - len(row)) for row in texts], options)
    if layout is None:
        return []
    body = chain(head[layout.skip :], rest)

    def chunks() -> Iterator[pd.DataFrame]:
        while block := list(islice(body, CHUNK_CELLS // width)):
            plain = [
                [c if type(c) is float else None if c == "" else _plain(c) for c in row]
                for row in (row[:width] for row in block)
            ]
            yield pd.DataFrame(plain).reindex(columns=range(width))

    return [layout.table(chunks(), layout.skip + 1)]


def _spelled(row: Row) -> list[str]:
    """Return a row as text, without its empty end."""
    texts = ["" if c == "" else str(_plain(c)).strip() for c in row]
    while texts and not texts[-1]:
        texts.pop()
    return [text.removesuffix(".0") for text in texts]


def _plain(cell: object) -> float | str:
    """Return a number as it is, and anything else as a CSV file would spell it."""
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # That is how an .ods file gives 24:00.
    return re.sub(r"^PT(\d+)H(\d\d)M(\d\d)S$", r"\1:\2:\3", str(cell))
