"""Rows in time order, with their repeated times and their gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.files.options import Account, Options
from regression_utils.plant.files.series import SECOND, Series, keys_of
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import counted
from regression_utils.validation.history import Clock


def in_time_order(
    table: Table, columns: list[Series], options: Options, account: Account
) -> list[Series]:
    """Sort a table's columns by time and give them their keys.

    Rows of one time share a key, and so must agree, unless they can be replicates or
    the hour that repeats when the clocks go back.
    """
    if table.times is None:
        keys = table.rows * SECOND
        return [replace(column, keys=keys) for column in columns]
    times = table.times.view(np.int64)
    if (times[1:] > times[:-1]).all():
        return [replace(column, keys=times) for column in columns]
    steps, order = np.diff(times), np.arange(len(times))
    if (steps < 0).sum() > (steps > 0).sum():
        # Reversed first, so that rows with one time end up oldest first too.
        order = order[::-1]
        account.note("The rows run newest first; put them in time order.")
    elif (steps < 0).any():
        account.note("Sorted the rows into time order.")
    order = order[times[order].argsort(kind="stable")]
    stamps = pd.DatetimeIndex(table.times[order])
    at_clock_change = (
        stamps.month.isin([3, 4, 9, 10, 11])
        & stamps.hour.isin([23, 0, 1, 2, 3])
        & (stamps != stamps.normalize()).any()
    )
    repeated = stamps.duplicated()
    # A record that starts over is a second export, or a second plant.
    starts_over = repeated.sum() - (steps == 0).sum() > max(4, len(times) / 20)
    at_clock_change &= not starts_over
    shared = np.flatnonzero(stamps.duplicated(keep=False) & ~at_clock_change)
    rows = pd.DataFrame(dict(enumerate(c.values[order[shared]] for c in columns)))
    kept = np.ones(len(order), bool)
    kept[shared] = ~rows.assign(time=stamps[shared]).duplicated()
    if not kept.all():
        account.note(
            f"Dropped {counted(int((~kept).sum()), 'row')} that repeated another row's "
            "time and every one of its values."
        )
    must_agree = table.is_long or starts_over or bool(options.conflicts)
    distinct = at_clock_change | (not must_agree)
    if (again := repeated & kept & distinct).any():
        account.note(
            f"Kept {counted(int(again.sum()), 'row')} with a repeated time, first at "
            f"{stamps[again][0]:%Y-%m-%d %H:%M}."
        )
    keys = keys_of(times[order[kept]], distinct[kept])
    return [column.take(order[kept], keys) for column in columns]


def note_gaps(times: pd.DatetimeIndex, account: Account) -> None:
    """Count the pauses of over 1.5 usual steps, and name the longest."""
    if len(times) < 3 or not np.ptp(np.diff(times.to_numpy())):
        return
    clock = Clock.of(times)
    steps = np.diff(clock.ticks)
    if count := int((steps > 1.5 * clock.step).sum()):
        hours = steps.max() / 3600
        longest = f"{hours / 24:.4g} days" if hours >= 48 else f"{hours:.3g} h"
        account.note(
            f"Left {counted(count, 'gap')} in the times unfilled; the longest, "
            f"{longest}, follows {times[steps.argmax()]:%Y-%m-%d %H:%M}."
        )
