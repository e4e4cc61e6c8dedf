"""Where the table lies in a file: its title, header, row of units and data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import is_data, kind_of
from regression_utils.plant.files.headers import interpret, side_only
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.table import Table, gather
from regression_utils.plant.files.units import may_be_unit, spelled
from regression_utils.plant.files.wording import counted

#: How many rows at the top of a file are searched for the table.
HEAD_ROWS = 200
NO_TABLE = (
    "The file is not a table of numbers under a row of column names; save the data "
    "as CSV, TSV or an Excel workbook, with one column per quantity."
)


class MissingHeader(InputError):
    """The rows hold numbers, but none holds their names."""


@dataclass
class Layout:
    """The table's place in a file. Lists have one item per column."""

    headers: list[str]
    units: list[str]
    #: The number of rows above the data.
    skip: int
    #: The words for "missing", such as n/a, that the first rows use.
    missing_words: list[str]
    notes: list[str]
    #: The rows above the header, as text.
    captions: list[str]

    def table(
        self, chunks: Iterable[pd.DataFrame], first: int, expected: int = 0
    ) -> Table:
        """Return the table of these chunks of data, which start at row `first`."""
        cells = gather(chunks, len(self.headers), expected)
        rows = np.arange(len(cells[0].numbers)) + first
        table = Table(self.headers, self.units[: len(cells)], cells, rows)
        return replace(table, notes=self.notes, captions=self.captions)


def find_layout(
    head: list[list[str]], options: Options, *, expect_header: bool = True
) -> Layout | None:
    """Return the layout that a file's first rows show, or None if it is no table."""
    width = max(map(len, head), default=0)
    rows = [[" ".join(cell.split()) for cell in row] for row in head]
    rows = [row + [""] * (width - len(row)) for row in rows]
    data = [{c for c, cell in enumerate(row) if is_data(cell)} for row in rows]
    numeric = set().union(*data)
    words = [
        {row[c] for c in numeric - found if _is_name(row[c])}
        for row, found in zip(rows, data, strict=True)
    ]
    holds_data = [
        bool(found) and len(found) >= len(names)
        for found, names in zip(data, words, strict=True)
    ]
    if not any(holds_data):
        return None
    first = holds_data.index(True)
    blanks = {cell for row in rows[first:] for cell in row if kind_of(cell) == "blank"}
    missing_words = sorted(blanks - {""})
    if not any(words[:first]) and len(data[first]) > 1 and options.header:
        names = _given_header(options, rows[first:])
        return Layout(names, [""] * width, first, missing_words, [], [])
    last = len(rows) - holds_data[::-1].index(True)
    # A header below rows of dated numbers is that of a second block.
    dated = [
        r
        for r in range(1, last)
        if len(data[r]) > 1
        and not words[r]
        and {"date", "number"} <= set(map(kind_of, rows[r][:9]))
    ]
    later = []
    if dated and any(len(names) > 1 for names in words[: dated[0]]):
        later = [r for r in range(dated[0], last) if len(words[r]) > 1 and not data[r]]
        last = min([last, *later])
    fullest = max(range(last), key=lambda r: len(words[r]))
    skip = next((r for r in range(fullest + 1, last) if holds_data[r]), 0)
    if not skip or not words[fullest] or sum(holds_data[:fullest]) > 20:
        if expect_header and sum(len(found) > 1 for found in data) > 1:
            raise MissingHeader(
                "The file is missing a row of column names above its numbers; add one, "
                f'or give the {len(head[first])} names in order with --header "Date,'
                'Flow,..." (in Python, header=).'
            )
        return None
    top = max(
        (r for r in range(skip) if words[r]),
        key=lambda r: (sum(map(_is_known, rows[r])), len(words[r]), r),
    )
    skip = next(r for r in range(top + 1, last) if holds_data[r])
    if any(map(side_only, rows[top])) and any(
        interpret(cell).is_ambiguous for cell in rows[top + 1] if top + 1 < skip
    ):
        # That was the row of groups, and the names are below it.
        top += 1

    headers = _with_groups(rows[top - 1], rows[top]) if top else rows[top]
    notes = []
    if headers != rows[top]:
        notes.append(f"Joined rows {top} and {top + 1} into one header.")
    titles = sum(map(any, rows[: top - len(notes)]))
    if titles:
        notes.append(f"Skipped {counted(titles, 'row')} above the header.")
    units = [""] * width
    for r in range(top + 1, skip):
        if not any(units) and any(may_be_unit(c) or "/" in c[1:] for c in rows[r]):
            units = [cell if spelled(cell) else "" for cell in rows[r]]
            notes.append(f"Read row {r + 1} as units.")
        elif any(rows[r]):
            notes.append(f"Skipped row {r + 1}, which holds no numbers.")
    headers = numbered(headers[: max(len(head[r]) for r in [top, *later])])
    captions = [" ".join(row) for row in rows[:top]]
    return Layout(headers, units, skip, missing_words, notes, captions)


def _given_header(options: Options, rows: list[list[str]]) -> list[str]:
    filled = max(c + 1 for row in rows for c, cell in enumerate(row) if cell)
    names, width = list(options.header), len(rows[0])
    if not filled <= len(names) <= width:
        raise InputError(
            f"--header (in Python, header=) gives {counted(len(names), 'name')}, but "
            f"the file has {counted(filled, 'column')}."
        )
    return numbered(names + [""] * (width - len(names)))


def _is_name(cell: str) -> bool:
    short = len(cell) < 3
    return kind_of(cell) == "text" and (short or not may_be_unit(cell))


def _is_known(cell: str) -> bool:
    return bool(cell) and bool(interpret(cell).quantity or side_only(cell))


def _with_groups(above: list[str], headers: list[str]) -> list[str]:
    """Join "Influent" to each header that it spans, or "TN" to "in" and "out"."""
    group, joined = "", []
    for over, header in zip(above, headers, strict=True):
        group = over or group
        meaning = interpret(header)
        placed = meaning.name not in ("", meaning.quantity)
        if side_only(header):
            spans = bool(interpret(group).quantity)
        elif meaning.quantity:
            spans = bool(side_only(group)) and not placed
        else:
            spans = side_only(group) in ("out", "re") and bool(header) and not placed
        joined.append(f"{group} {header}" if spans else header)
    if joined == headers:
        return headers
    # A header merged across both rows, as "Date" often is, stands in the upper one.
    return [header or over for header, over in zip(joined, above, strict=True)]


def numbered(headers: list[str]) -> list[str]:
    """Number repeated headers, so that an option can name each."""
    folded = [header.casefold() for header in headers]
    return [
        f"{header} [{folded[:c].count(folded[c]) + 1}]"
        if header and folded[c] in folded[:c]
        else header
        for c, header in enumerate(headers)
    ]
