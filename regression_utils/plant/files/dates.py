"""Dates and clock times, in any usual spelling, to timestamps."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import DAY_PREFIX, MONTH, YEARLESS, tidy
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.sequence import disorder, unswapped
from regression_utils.plant.files.wording import quoted

ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?"
PACKED = "year, month and day"
DAYS_OF_A_MONTH = {f"{day:0{width}}" for day in range(1, 32) for width in (1, 2)}
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_FIELDS = re.compile(r"(\d{1,4})[-/.年] ?(\d\d?)[-/.月] ?(\d{4}|\d\d?)[.日]?")
_CLOCK_START = re.compile(
    r"(?:,? +|(?<=\d)[t_]|(?<=\d{4}):)(?=\d\d?(?:[:h]\d\d| ?[ap]\.?m))"
    r"|(?<=\d{4}) (?=\d\d?\.\d\d)|(?<=\d)t(?=\d)|(?<=[-/.]\d\d) (?=\d{4}$)"
    r"|(?<=[-/.]\d{4}) (?=\d{4}$)",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(\d\d?)(?:[:h.]?(\d\d)(?:[:.]?(\d\d(?:[.,]\d+)?))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?P<zone>z|utc|gmt|[a-z]{1,3}t)? ?(?:(?P<sign>[-+])(\d\d?):?(\d\d)?)?"
)
_MONTH_AND_YEAR = re.compile(r"([a-z]{3,9})[- ](\d\d)")
_MONTH_ALONE = re.compile(
    rf"{MONTH}[-/ ,]*(?:\d\d|\d{{4}})|\d{{4}}[-/]\d\d?|\d\d?/\d{{4}}"
)
#: A month in a title: not the word "may", nor part of the day on which it was printed.
_TITLE_MONTH = re.compile(
    rf"(?<![a-z])(?<!\d[- ])(?!may [a-z]){MONTH}"
    r"(?:[-_ ,]*\d{4}|(?![a-z]| \d\d?,? +\d{4}))|(?<!\d)\d{4}-\d\d(?![-\d])"
)
_NAT = np.datetime64("NaT", "us")


class Reading(NamedTuple):
    """Times, with notes on how they were read."""

    times: np.ndarray
    notes: list[str]
    #: The order of day, month and year, if the dates did not start with the year.
    order: str | None = None
    #: The seconds by which the times are ahead of UTC, if the cells say.
    offset: float | None = None


class UnsettledOrder(InputError):
    """The dates can be read in more than one order."""


def from_numbers(numbers: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Return the times that numbers stand for and the name of their form, if any."""
    if np.isnan(numbers).all():
        return None
    middle = np.nanmedian(numbers)
    for digits in (6, 8, 12, 14):
        if 1900 <= middle / 10 ** (digits - 4) < 2100:
            texts = [f"{number:.0f}" for number in numbers]
            form = "%Y%m%d%H%M%S"[: digits - 2]
            stamps = pd.to_datetime(texts, format=form, errors="coerce")
            return stamps.to_numpy("datetime64[us]"), PACKED
    for low, high, seconds, origin, name in (
        (20_000, 80_000, 86400, "1899-12-30", "Excel's day numbers"),
        (5e8, 4e9, 1, "1970-01-01", "Unix times in seconds (UTC)"),
        (5e11, 4e12, 1e-3, "1970-01-01", "Unix times in milliseconds (UTC)"),
    ):
        if low <= middle < high:
            inside = np.where((numbers >= low) & (numbers < high), numbers, np.nan)
            elapsed = inside * seconds
            elapsed = elapsed.round() if seconds > 1 else elapsed
            return np.datetime64(origin, "us") + as_duration(elapsed), name
    return None


def as_duration(seconds: np.ndarray) -> np.ndarray:
    """Return seconds as durations, with NaT for NaN."""
    return (seconds * 1e6).round().astype("timedelta64[us]")


def split_clock(cell: str) -> list[str]:
    """Return a cell's day and clock time, or the cell alone if it has not both."""
    return _CLOCK_START.split(cell, maxsplit=1)


def from_texts(cells: np.ndarray, options: Options) -> Reading:
    """Return each cell's time, NaT where it has none."""
    # Even ten years of minutes have few different days and clock times.
    days: dict[str, int] = defaultdict(count().__next__)
    clocks: dict[str, int] = defaultdict(count().__next__)
    day_codes, clock_codes = [], []
    for cell in cells:
        day, _, clock = cell.partition(" ")
        if day not in days or clock not in clocks:
            day, clock = [*split_clock(cell), "0:00"][:2]
        day_codes.append(days[day])
        clock_codes.append(clocks[clock])
    midnights, notes, order, _ = _read_days(list(days), day_codes, options)
    seconds, offsets = np.array([read_clock(clock) for clock in clocks]).T
    lowest = None if np.isnan(offsets).all() else float(np.nanmin(offsets))
    seconds -= np.nan_to_num(offsets - (lowest or 0))
    times = midnights[day_codes] + as_duration(seconds)[clock_codes]
    return Reading(times, notes, order, lowest)


def read_clock(cell: str) -> tuple[float, float]:
    """Return a clock time's seconds since midnight and its offset from UTC.

    Either is NaN if the cell does not give it.

    Examples
    --------
    >>> read_clock("12:30 AM -01:00"), read_clock("24:00")
    ((1800.0, -3600.0), (86400.0, nan))
    """
    found = _CLOCK.fullmatch(tidy(cell))
    if not found:
        return np.nan, np.nan
    hour, minute, second, half, zone, sign, zone_hour, zone_minute = found.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    minutes, seconds = int(minute or 0), float(second.replace(",", ".") or 0)
    total = 3600 * hours + 60 * minutes + seconds
    if total > 86400 or minutes > 59 or seconds > 60:
        return np.nan, np.nan
    if sign:
        offset = 3600.0 * int(zone_hour) + 60 * int(zone_minute or 0)
        return total, -offset if sign == "-" else offset
    return total, 0.0 if zone in ("z", "utc", "gmt") else np.nan


def names_a_month(cell: str) -> bool:
    """Return whether a cell is a month of some year, with no day."""
    return bool(_MONTH_ALONE.fullmatch(tidy(cell)))


def in_month(cells: Iterable[str], titles: list[str]) -> list[str] | None:
    """Return days 1, 2, 3... with the month of the last title that names one."""
    months = [found[0] for t in titles if (found := _TITLE_MONTH.search(tidy(t)))]
    if not months:
        return None
    month = re.sub(r"(?<=[a-z])[-_ ,.]*(?=\d)", " ", months[-1])
    form = "{1}-{0:0>2}" if month[0].isdigit() else "{0} {1}"
    return [form.format(day, month) if day.isdigit() else day for day in cells]


def _read_days(cells: list[str], codes: list[int], options: Options) -> Reading:
    """Read the different days; `codes` says which of them each row has."""
    texts = [re.sub(f"^{DAY_PREFIX}", "", tidy(cell)) for cell in cells]
    with_digits = sum(bool(re.search(r"\d", text)) for text in texts)
    yearless = [text for text in texts if re.fullmatch(YEARLESS, text)]
    # "Jan-24, Feb-24" are months, but "Jan-24, Jan-25" are days that lack a year.
    months = [found[1] for t in yearless if (found := _MONTH_AND_YEAR.fullmatch(t))]
    changes = sum(a != b for a, b in pairwise(months))
    if 2 * len(yearless) > with_digits and 2 * changes < len(yearless):
        return _read_yearless(cells, texts, codes, options)
    days = np.full(len(texts), _NAT)
    unsettled: dict[int, tuple[str, ...]] = {}
    for at, text in enumerate(texts):
        fields = _FIELDS.fullmatch(text)
        if not fields:
            days[at] = _worded_day(text)
        elif len(fields[1]) == 4:
            days[at] = _day(fields.groups(), "ymd")
        else:
            unsettled[at] = fields.groups()
    # Among days, a month labels a row of totals.
    whole_months = [at for at, text in enumerate(texts) if names_a_month(text)]
    if 2 * len(whole_months) < with_digits:
        days[whole_months] = _NAT
    notes, order, written = [], None, np.zeros(len(days), bool)
    if unsettled:
        readings = {
            name: np.array([_day(fields, name) for fields in unsettled.values()])
            for name in _ORDERS
        }
        order = options.date_order
        if order is None or (order == "ymd" and np.isnat(readings[order]).all()):
            order = _settle(readings, [cells[at] for at in unsettled])
        days[list(unsettled)], written[list(unsettled)] = readings[order], True
        example = quoted(cells[min(unsettled)])
        notes.append(f"Read dates such as {example} {_ORDERS[order]}.")
    days, repairs = unswapped(days, options.date_order, written)
    return Reading(days, notes + repairs, order)


def _read_yearless(
    cells: list[str], texts: list[str], codes: list[int], options: Options
) -> Reading:
    """Read days from the given year on, starting a new year after each December."""
    example = next(
        c for c, t in zip(cells, texts, strict=True) if re.match(YEARLESS, t)
    )
    if options.year is None:
        raise InputError(
            f"Dates such as {quoted(example)} have no year; give the year of the first "
            "row with --year, as in --year 2024 (in Python, year=)."
        )
    # A leap year has every day that there is.
    dated = [
        text
        if not re.fullmatch(YEARLESS, text)
        else f"2000年{text}"
        if "月" in text
        else f"{text.rstrip('.')}{' ' if re.search('[a-z]', text) else '/'}2000"
        for text in texts
    ]
    days, _, order, _ = _read_days(dated, codes, options)
    known = np.flatnonzero(~np.isnat(days))
    stamps = pd.DatetimeIndex(days[known])
    years = options.year + _new_years(stamps)
    rows = np.array(codes)[~np.isnat(days[codes])]
    by_row = options.year + _new_years(pd.DatetimeIndex(days[rows]))
    if (by_row != years[known.searchsorted(rows)]).any():
        raise InputError(
            f"Dates such as {quoted(example)} have no year, and the same days come "
            "round again; add the year to each date."
        )
    parts = {"year": years, "month": stamps.month, "day": stamps.day}
    days[known] = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return Reading(days, [f"Took {quoted(example)} to be in {options.year}."], order)


def _new_years(days: pd.DatetimeIndex) -> np.ndarray:
    """Return how many times each day has passed from one year into the next."""
    steps = np.diff(days.month, prepend=days.month[:1])
    return np.cumsum((steps < -9).astype(int) - (steps > 9))


def _settle(readings: dict[str, np.ndarray], cells: list[str]) -> str:
    """Return the one order of fields that gives real days, in order."""
    valid = {name: ~np.isnat(days) for name, days in readings.items()}
    faults = {
        name: int((~valid[name]).sum()) + disorder(days[valid[name]])
        for name, days in readings.items()
    }
    only_dmy, only_mdy = valid["dmy"] & ~valid["mdy"], valid["mdy"] & ~valid["dmy"]
    order = "mdy" if only_mdy.sum() > only_dmy.sum() else "dmy"
    if not only_dmy.any() and not only_mdy.any():
        order = min(order, "mdy", key=faults.__getitem__)
    if 3 * faults["ymd"] < faults[order]:
        return "ymd"
    # With two-digit years, the wrong end scatters a month over thirty years.
    if (
        valid["ymd"].all()
        and valid[order].any()
        and faults["ymd"] <= faults[order]
        and 5 * np.ptp(readings["ymd"]) < np.ptp(readings[order][valid[order]])
    ):
        return "ymd"
    if only_dmy.any() and only_mdy.any():
        raise InputError(
            f"The dates mix day first ({quoted(cells[only_dmy.argmax()])}) and month "
            f"first ({quoted(cells[only_mdy.argmax()])}); write them all one way."
        )
    differ = valid["dmy"] & (readings["dmy"] != readings["mdy"])
    rival = faults["mdy" if order == "dmy" else "dmy"]
    is_clear = only_dmy.any() or only_mdy.any() or rival > 3 * faults[order] + 1
    if differ.any() and not is_clear:
        raise UnsettledOrder(
            f"Dates such as {quoted(cells[differ.argmax()])} may have the day or the "
            "month first; say which with --date-order dmy or --date-order mdy, or ymd "
            "if the year is first (in Python, date_order=)."
        )
    return order


def _day(fields: tuple[str, ...], order: str) -> np.datetime64:
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    if len(year) not in (2, 4):
        return _NAT
    century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
    try:
        return np.datetime64(datetime(century + int(year), int(month), int(day)), "us")
    except ValueError:
        return _NAT


def _worded_day(text: str) -> np.datetime64:
    """Read a day with a month's name, or a month alone, but never invent a year."""
    if month := _MONTH_AND_YEAR.fullmatch(text):
        text = f"1 {month[1]} {month[2]}"
    if len(text) > 40 or not re.search(r"[a-z]{3}|\d{4}[-/]\d|\d/\d{4}|\d{8}", text):
        return _NAT
    try:
        first, second = (
            parser.parse(text, default=datetime(year, month, 1), ignoretz=True)
            for year, month in ((2000, 1), (2004, 2))
        )
    except (ValueError, OverflowError):
        return _NAT
    return np.datetime64(first, "us") if first == second else _NAT
