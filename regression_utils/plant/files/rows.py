"""Which rows are data, and their order in time."""

import re

import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import SUMMARY, kind_of, tidy
from regression_utils.plant.files.wording import counted, quoted
from regression_utils.validation.history import Clock


def gaps(table: pd.DataFrame) -> pd.Series:
    """Return each pause of over 1.5 usual steps, in seconds, under its start."""
    clock = Clock.of(table.index)
    steps = np.diff(clock.ticks)
    long = np.flatnonzero(steps > 1.5 * clock.step)
    return pd.Series(steps[long], index=table.index[long])


def timed_rows(
    times: np.ndarray, cells: list[np.ndarray], filled: np.ndarray, first_row: int
) -> tuple[np.ndarray, list[str]]:
    """Return a mask of the rows with a time, refusing data under a faulty time."""
    kept = ~np.isnat(times)
    summaries, undated, remarks = [], [], []
    last = len(kept) - kept[::-1].argmax() if kept.any() else len(kept)
    for at in np.flatnonzero(~kept):
        text = " ".join(column[at] for column in cells).strip()
        if not filled[at]:
            if text:
                remarks.append(at)
        elif SUMMARY.search(tidy(text)) or (at >= last and not re.search(r"\d", text)):
            summaries.append(at)
        elif kind_of(text) == "blank":
            undated.append(at)
        else:
            raise ValueError(
                f"{quoted(text)} in row {at + first_row} is not a date that can be "
                "read; correct it (2024-01-31 08:00 always works), or check --time "
                "and --date-order (in Python, time= and date_order=)."
            )
    return kept, [
        f"Dropped {counted(len(rows), 'row')} {what}, first row {rows[0] + first_row}."
        for rows, what in (
            (summaries, "of totals, averages or other figures that have no time"),
            (undated, "with values but no time"),
            (remarks, "of text"),
        )
        if rows
    ]


def untimed_rows(
    filled: np.ndarray, first_row: int, labels: set[int]
) -> tuple[np.ndarray, list[str]]:
    """Return a mask of the rows with numbers, but for a footer of totals."""
    kept, notes = filled.copy(), []
    footer = []
    for at in np.flatnonzero(filled)[::-1]:
        if at + first_row not in labels:
            break
        footer.append(at)
    if footer and 2 * len(footer) <= filled.sum():
        kept[footer] = False
        notes.append(f"Dropped {counted(len(footer), 'row')} of totals or averages.")
    if empty := int((~filled[: len(filled) - filled[::-1].argmax()]).sum()):
        notes.append(f"Dropped {counted(empty, 'row')} with no numbers.")
    notes.append("The file has no dates, so row order was taken as time order.")
    return kept, notes


def summary_labels(chunk: pd.DataFrame) -> set[int]:
    """Return the numbers of a chunk's last rows that are labeled as totals."""
    return {
        row
        for row, *cells in chunk.dropna(how="all").tail(30).itertuples()
        for cell in cells
        if isinstance(cell, str) and len(cell) < 25 and SUMMARY.search(tidy(cell))
    }


def in_time_order(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Sort a table by its times, and say what is repeated or absent."""
    notes = []
    if not table.index.is_monotonic_increasing:
        steps = np.diff(table.index.to_numpy()).astype(float)
        order = np.arange(len(table))
        if (steps < 0).sum() > (steps > 0).sum():
            # Reversed first, so that rows with one time end up oldest first too.
            order = order[::-1]
            notes.append("The file runs newest first; put the rows in time order.")
        else:
            notes.append("Sorted the rows into time order.")
        table = table.take(order[table.index[order].argsort(kind="stable")])
    if table.index.has_duplicates:
        table, repeats = _without_copies(table)
        notes += repeats
    steps = np.diff(table.index.to_numpy()) / np.timedelta64(1, "h")
    if steps.any() and (gaps := int((steps > 1.5 * np.median(steps[steps > 0])).sum())):
        hours = steps.max()
        longest = f"{hours / 24:.4g} days" if hours >= 48 else f"{hours:.3g} h"
        notes.append(
            f"Left {counted(gaps, 'gap')} in the times unfilled; the longest, "
            f"{longest}, follows {table.index[steps.argmax()]:%Y-%m-%d %H:%M}."
        )
    return table, notes


def _without_copies(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop rows that overlapping exports repeat, but none that a clock change may."""
    shared = np.flatnonzero(table.index.duplicated(keep=False))
    rows = table.iloc[shared]
    copies = rows.set_axis(range(rows.shape[1]), axis=1).reset_index().duplicated()
    times = rows.index
    may_be_clock_change = (
        times.month.isin([3, 4, 9, 10, 11])
        & times.hour.isin([23, 0, 1, 2, 3])
        & (table.index != table.index.normalize()).any()
    )
    dropped = shared[copies.to_numpy() & ~may_be_clock_change]
    notes = []
    if len(dropped):
        table = table.take(np.delete(np.arange(len(table)), dropped))
        notes.append(
            f"Dropped {counted(len(dropped), 'row')} that repeated another row's time "
            "and every one of its values."
        )
    repeated = table.index[table.index.duplicated()]
    if len(repeated):
        notes.append(
            f"Kept {counted(len(repeated), 'row')} with a repeated time, as when "
            f"clocks go back, first at {repeated[0]:%Y-%m-%d %H:%M}."
        )
    return table, notes
