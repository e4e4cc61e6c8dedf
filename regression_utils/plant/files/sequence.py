"""Faults in dates that only the order of the rows shows."""

from itertools import pairwise

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError

_DAY = np.timedelta64(1, "D")


def disorder(times: np.ndarray) -> int:
    """Count the steps that go against the usual direction."""
    back, on = times[1:] < times[:-1], times[1:] > times[:-1]
    return min(int(back.sum()), int(on.sum()))


def unswapped(
    times: np.ndarray, order: str | None, written: np.ndarray | None = None
) -> tuple[np.ndarray, list[str]]:
    """Repair dates that a spreadsheet read with day and month swapped, with notes.

    It can have done so only up to the 12th, and not in the cells that are still
    `written` as text.
    """
    known = ~np.isnat(times)
    if order == "ymd" or not disorder(times[known]):
        return times, []
    days = times.astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    day = (days - months).astype(int)
    month = months.astype(int) % 12
    swappable = known & (day < 12) & (day != month)
    if written is not None:
        swappable &= ~written
    other = (months + np.where(swappable, day - month, 0)).astype("datetime64[D]")
    other = np.where(swappable, other + month, days)
    # A list of parameters may run through the same days again and again.
    before, after = (pd.unique(each[known]) for each in (days, other))
    faults, left = disorder(before), disorder(after)
    is_tighter = 2 * np.ptp(after) < np.ptp(before)
    if 2 * left >= faults or not (order or is_tighter or faults > 1):
        return times, []
    first = int(swappable.argmax())
    example = f"{days[first]} for {other[first]}"
    if order is None:
        raise InputError(
            "The dates up to the 12th of each month are out of order, as when a "
            f"spreadsheet swaps day and month ({example}). To swap them back, give the "
            "order in which they were first written, --date-order dmy or --date-order "
            "mdy; to keep them, --date-order ymd (in Python, date_order=)."
        )
    note = f"Swapped back the day and month of dates up to the 12th, such as {example}."
    return times + np.where(swappable, other - days, 0 * _DAY), [note]


def with_closing_midnights(times: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Move a 0:00 that ends its day, under that day's date, to the next midnight."""
    steps = np.diff(times)
    back, on = steps < 0 * _DAY, steps > 0 * _DAY
    if not back.any() or not on.any():
        return times, []
    if back.sum() > on.sum():
        moved, notes = with_closing_midnights(times[::-1])
        return moved[::-1], notes
    at = np.flatnonzero(back) + 1
    midnight = times[at] + _DAY
    following = np.append(times[1:], times[-1] + 2 * _DAY)[at]
    closes = (
        (times[at] == times[at - 1].astype("datetime64[D]"))
        & (midnight - times[at - 1] <= 3 * np.median(steps[on]))
        & (following > midnight)
    )
    if times[-1] in times[:-1] and not closes[at < len(times) - 1].any():
        # That day has had its 0:00, so its last row is one without a clock time.
        closes[:] = False
    if not closes.any():
        return times, []
    times = times.copy()
    times[at[closes]] += _DAY
    return times, ["Took 0:00 after a day's last hour as the midnight that ends it."]


def refuse_mistyped_years(times: np.ndarray, rows: np.ndarray) -> None:
    """Refuse days that are far from their neighbors, but in line with another year."""
    if len(times) < 5 or not (np.abs(np.diff(times)) > 200 * _DAY).any():
        return
    days = times.astype("datetime64[D]")
    starts = np.flatnonzero(np.r_[True, days[1:] != days[:-1]])
    days = days[starts]
    steps = np.abs(np.diff(days))
    usual = np.median(steps)
    far = np.r_[True, steps > max(200 * _DAY, 8 * usual), True]
    if len(days) < 5 or 10 * disorder(days) > len(days) + 10:
        return
    for start, end in pairwise(np.flatnonzero(far)):
        # Each end of the stretch, and the day that stands next to it.
        pairs = [(start, start - 1), (end - 1, end)]
        pairs = [(own, other) for own, other in pairs if 0 <= other < len(days)]
        near = days[[other for _, other in pairs]]
        is_inside = len(near) == 2
        # A record may begin or end with a stretch from another year, or pause.
        if near.min() < days[start] < near.max() if is_inside else end - start > 1:
            continue
        typed = pd.DatetimeIndex(days[[own for own, _ in pairs]])
        for year in pd.DatetimeIndex(near).year:
            off = year - typed[0].year
            meant = (typed + pd.DateOffset(years=off)).to_numpy()
            is_decades_off = abs(off) >= 10 and np.ptp(near) < 8 * usual
            if np.abs(meant - near).max() <= 5 * usual or is_decades_off:
                raise InputError(
                    f"The date {days[start]} in row {rows[starts[start]]} stands among "
                    f"dates of {year}; correct its year, or delete the row."
                )


def refuse_mistyped_months(times: np.ndarray, rows: np.ndarray) -> None:
    """Refuse a day that is out of order, but fills its place in another month."""
    if not disorder(times):
        return
    days = times.astype("datetime64[D]")
    starts = np.flatnonzero(np.r_[True, days[1:] != days[:-1]])
    if len(starts) < 5 or 10 * disorder(days[starts]) > len(starts) + 10:
        return
    steps = np.abs(np.diff(days[starts]))
    usual = np.median(steps)
    is_near = np.r_[True, steps <= 5 * usual, True]
    # The first and last days may be late entries, which nothing tells from slips.
    inner = starts[1:-1]
    low, high = np.sort([times[inner - 1], times[starts[2:]]], axis=0)
    is_outside = (times[inner] < low) | (times[inner] > high)
    is_regular = is_near[:-3] & (high - low <= 5 * usual) & is_near[3:]
    for at in np.flatnonzero(is_outside & is_regular):
        typed, middle = times[inner[at]], low[at] + (high[at] - low[at]) / 2
        months = round((middle - typed) / _DAY / 30.44)
        meant = pd.Timestamp(typed) + pd.DateOffset(months=months)
        shares_a_day = low[at] == meant == high[at] and usual < 28 * _DAY
        if low[at] < meant < high[at] or shares_a_day:
            raise InputError(
                f"The date {days[inner[at]]} in row {rows[inner[at]]} stands where "
                f"{meant:%Y-%m-%d} would; correct its month, or move the row to its "
                "place."
            )
