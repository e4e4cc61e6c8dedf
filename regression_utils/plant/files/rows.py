"""Which rows are data, and which are totals or remarks."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import MONTH, SUMMARY, kind_of, tidy
from regression_utils.plant.files.dates import names_a_month
from regression_utils.plant.files.headers import header_words, split_unit
from regression_utils.plant.files.options import Account, Options
from regression_utils.plant.files.selection import STATISTIC
from regression_utils.plant.files.sequence import (
    refuse_mistyped_months,
    refuse_mistyped_years,
    with_closing_midnights,
)
from regression_utils.plant.files.table import Cells, Table
from regression_utils.plant.files.times import find_time_columns, read_times, with_month
from regression_utils.plant.files.wording import counted, listed, quoted

_PERIOD = (
    rf"{MONTH}|(?:week|month|quarter|year)(?:ly)?|annual|daily|grand|period|q[1-4]"
    r"|for|of|the|\d+|\W"
)


def data_rows(table: Table, options: Options, account: Account) -> Table:
    """Return the rows of data, with their times and without the columns of time."""
    if not any(cells.kind == "date" for cells in table.cells):
        table = with_month(table)
    found = find_time_columns(table, options.time)
    rest = table.select(c for c in range(len(table.cells)) if c not in found.values())
    if not found:
        return _untimed(rest, account)
    cells = {part: table.cells[c] for part, c in found.items()}
    if "date" in cells:
        cells["date"] = _filled_down(cells["date"], cells.get("clock"), rest, account)
    times, notes, order, offset = read_times(cells, options)
    names = [table.headers[c] or f"column {c + 1}" for c in found.values()]
    if names != ["time"]:
        account.note(f"Took the time from {listed(names)}.")
    account.note(*notes)
    kept = ~np.isnat(times)
    if not kept.all():
        _explain_untimed(table.select(found.values()), rest, kept, account)
    if (marked := _marked_as_summary(rest, times) & kept).any():
        kept &= ~marked
        account.note(_dropped(table.rows[marked], "marked as totals or averages"))
    if not kept.all():
        rest, times = rest.take(kept), times[kept]
    times, notes = with_closing_midnights(times)
    account.note(*notes)
    refuse_mistyped_years(times, rest.rows)
    refuse_mistyped_months(times, rest.rows)
    return replace(rest, times=times, date_order=order, offset=offset)


def _filled_down(
    dates: Cells, clocks: Cells | None, rest: Table, account: Account
) -> Cells:
    """Repeat a date that is written once for all the rows of its day."""
    if not (blank := dates.empty()).any():
        return dates
    rows = np.arange(len(blank))
    above = np.maximum.accumulate(rows * ~blank)
    if clocks is not None:
        blank &= clocks.holding("clock", "number", "date")
    else:
        filled = rest.holding("number", "undetected")
        # A few such rows are totals.
        blank &= filled & (3 * (blank & filled).sum() >= filled.sum())
    if not blank.any():
        return dates
    account.note("Gave rows without a date the date above.")
    return dates.take(np.where(blank, above, rows))


def _dropped(rows: np.ndarray | list[int], what: str) -> str:
    return f"Dropped {counted(len(rows), 'row')} {what}, first row {rows[0]}."


def _is_summary(text: str) -> bool:
    """Tell "Monthly total" from a remark such as "max flow reached"."""
    text = tidy(split_unit(text)[0]) if "(" in text else tidy(text)
    if len(text) > 40 or not SUMMARY.search(text) or "limit" in text:
        return False
    return not re.sub(_PERIOD, "", SUMMARY.sub("", text))


def _marked_as_summary(table: Table, times: np.ndarray | None = None) -> np.ndarray:
    marked = np.zeros(len(table.rows), bool)
    for header, cells in zip(table.headers, table.cells, strict=True):
        if cells.kind != "text" or STATISTIC.fullmatch(header_words(header)):
            continue
        found = cells.where(_is_summary)
        # Where many rows are so marked, the column names each row's statistic.
        if not 0 < 4 * found.sum() <= len(found) + 1:
            continue
        if times is not None and cells.holding("text").mean() > 0.5:
            # Among settings, "max" is one more, unless another row has its time.
            is_bare = cells.where(lambda text: SUMMARY.fullmatch(tidy(text)))
            found &= ~is_bare | pd.Index(times).duplicated(keep=False)
        marked |= found
    return marked


def _explain_untimed(
    when: Table, rest: Table, kept: np.ndarray, account: Account
) -> None:
    """Note the rows without a time, refusing data under a faulty one."""
    untimed = np.flatnonzero(~kept)
    filled = rest.take(untimed).holding("number", "undetected")
    written = when.take(untimed).holding("number", "date", "clock", "text")
    untimed, filled = untimed[filled | written], filled[filled | written]
    summaries, undated, remarks = [], [], []
    last = len(kept) - kept[::-1].argmax() if kept.any() else len(kept)
    for at, has_values, cells in zip(
        untimed, filled, when.text_rows(untimed), strict=True
    ):
        text, row = " ".join(cells).strip(), when.rows[at]
        is_period = kept.any() and (
            names_a_month(text)
            or re.fullmatch(rf"{MONTH}|(?:week|q) ?\d\d?( \d{{4}})?|20\d\d", tidy(text))
        )
        is_footer = at >= last and not re.search(r"\d", text)
        if not has_values:
            remarks.append(row)
        elif kind_of(text) == "blank" and at < last:
            undated.append(row)
        elif is_period or is_footer or SUMMARY.search(tidy(text)):
            summaries.append(row)
        else:
            raise InputError(
                f"{quoted(text)} in row {row} is not a date that can be read; correct "
                "it (2024-01-31 08:00 always works), or check --time, --date-order "
                "and --encoding (in Python, time=, date_order= and encoding=)."
            )
    for rows, what in (
        (summaries, "of totals, averages or other figures that have no time"),
        (undated, "with values but no time"),
        (remarks, "of text"),
    ):
        if rows:
            account.note(_dropped(rows, what))


def _untimed(table: Table, account: Account) -> Table:
    """Return the rows with numbers, but for those of totals."""
    filled = table.holding("number", "undetected")
    labeled = _marked_as_summary(table)
    last = np.flatnonzero(filled)[-30:]
    for at, row in zip(last[::-1], table.text_rows(last)[::-1], strict=True):
        if not any(len(cell) < 25 and SUMMARY.search(tidy(cell)) for cell in row):
            break
        labeled[at] = True
    labeled &= filled & (2 * labeled.sum() <= filled.sum())
    if labeled.any():
        account.note(_dropped(table.rows[labeled], "of totals or averages"))
    inside = np.arange(len(filled)) < len(filled) - filled[::-1].argmax()
    if (empty := ~filled & inside).any():
        account.note(_dropped(table.rows[empty], "with no numbers"))
    kept = filled & ~labeled
    return table if kept.all() else table.take(kept)
