"""Tables that stand below or beside each other, each under its own header."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.headers import interpret, side_only, split_unit
from regression_utils.plant.files.layout import find_layout
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.units import may_be_unit

_DATA = ("number", "undetected", "date", "clock")


def split_blocks(table: Table) -> list[Table]:
    """Cut a table at each new header, and at each column of dates of its own."""
    return [side for block in _stacked(table) for side in _side_by_side(block)]


def _stacked(table: Table) -> list[Table]:
    numeric = [c for c, cells in enumerate(table.cells) if cells.kind == "number"]
    worded = table.select(c for c in numeric if table.cells[c].texts is not None)
    candidates = np.flatnonzero(worded.holding("text"))
    if not len(candidates):
        return [table]
    candidates = candidates[~table.take(candidates).holding(*_DATA)]
    blocks, start, current = [], 0, table
    for at, row in zip(candidates, table.text_rows(candidates), strict=True):
        words = [row[c].strip() for c in numeric if row[c].strip()]
        are_units = all(map(may_be_unit, words))
        if at < start or not (are_units or _are_names(words, current.headers)):
            continue
        above = [[split_unit(h)[0] for h in current.headers]] if are_units else []
        rows = table.text_rows(slice(at, at + 8))
        layout = find_layout(above + rows, Options(), expect_header=False)
        if layout is None:
            continue
        if are_units and not at:
            layout.headers = current.headers
        known = dict(zip(current.headers, current.units, strict=True))
        units = layout.units
        units = units if any(units) else [known.get(h, "") for h in layout.headers]
        if (layout.headers, units) == (current.headers, current.units):
            continue
        if at > start:
            blocks.append(current.take(slice(start, at)))
        start = at + layout.skip - len(above)
        note = f"Read the rows below row {table.rows[at]} by the header there."
        notes = [note] if at else [*table.notes, "Read the first row as a header."]
        current = replace(table, headers=layout.headers, units=units, notes=notes)
    return [*blocks, current.take(slice(start, None)) if start else current]


def _are_names(words: list[str], headers: list[str]) -> bool:
    """Tell a header from a remark, or from a row that says "offline" throughout."""
    known = {tidy(split_unit(header)[0]) for header in headers}
    return len(set(words)) == len(words) >= max(2, len(headers) - 2) or any(
        tidy(split_unit(word)[0]) in known or interpret(word).name or side_only(word)
        for word in words
    )


def _side_by_side(table: Table) -> list[Table]:
    dates = [c for c, cells in enumerate(table.cells) if cells.kind == "date"]
    edges = [0, *dates[1:], len(table.cells)]
    groups = [range(*pair) for pair in pairwise(edges)]
    # "Sampled" and "Reported" date the same results; "Date" and "Date" do not.
    if (
        len({_date_word(table.headers[c]) for c in dates}) != 1
        or len(dates) < 2
        or not all(any(table.cells[c].kind == "number" for c in g) for g in groups)
    ):
        return [table]
    blocks = [replace(table.select(group), notes=[]) for group in groups]
    for block, date in zip(blocks, dates, strict=True):
        at = block.headers.index(table.headers[date])
        block.headers[at] = re.sub(r" \[\d+\]$|\.\d+$", "", block.headers[at])
    blocks[0].notes = [*table.notes, "Read each column under the dates to its left."]
    return blocks


def split_untimed(table: Table) -> list[Table]:
    """Part the rows of daily results from the rows of timed readings around them."""
    if table.times is None or (table.times[1:] > table.times[:-1]).all():
        return [table]
    timed = table.times != table.times.astype("datetime64[D]")
    filled = [cells.holding("number", "undetected") for cells in table.cells]
    readings = [c for c, rows in enumerate(filled) if rows[timed].any()]
    results = [c for c, rows in enumerate(filled) if c not in readings and rows.any()]
    rows = table.select(results).holding("number", "undetected")
    if not readings or not results or any(filled[c][rows].any() for c in readings):
        return [table]
    others = [c for c in range(len(filled)) if c not in results]
    labels = [c for c in others if c not in readings]
    return [
        table.select(others).take(~rows),
        table.select(sorted(results + labels)).take(rows),
    ]


def _date_word(header: str) -> str:
    """Return a date's header without what says whose date it is."""
    words = re.findall(r"[^\W\d_]+", tidy(header))
    own = [w for w in words if not side_only(w) and not interpret(w).quantity]
    return " ".join(word for word in own if word not in ("lab", "sample", "sensor"))
