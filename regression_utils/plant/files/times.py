"""Which columns give the time, and each row's time from them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import is_data, tidy
from regression_utils.plant.files.dates import (
    DAYS_OF_A_MONTH,
    PACKED,
    Reading,
    as_duration,
    from_numbers,
    from_texts,
    in_month,
    read_clock,
    split_clock,
)
from regression_utils.plant.files.headers import find_headers, header_words
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.sequence import disorder, unswapped
from regression_utils.plant.files.table import Cells, Table
from regression_utils.plant.files.wording import listed

_OPTION = "--time HEADER (in Python, time=)"
_DATE_HEADER = "date|date ?(?:and )?time|time ?stamp|datum|fecha|日期"
_DAY_HEADER = f"{_DATE_HEADER}|day(?: of month)?"
_CLOCK_HEADER = "time|hour|hr|time of day|zeit|uhrzeit|hora|heure|时间"
#: Among the several dates of a laboratory's export, that of the sample.
_SAMPLED = (
    r"(?:date |time )?(?:sampl\w+|collect\w+|activity start|monitoring period end)"
    r"(?: sample| collection)? ?(?:date|time|date ?time)(?: time)?"
    r"|(?:date|time) (?:sampled|collected)|sampled|collected"
)
_HINT = rf"(?:\w+ )?(?:{_DATE_HEADER}|time|day|month|period|epoch)(?: utc)?|{_SAMPLED}"
_MOST_ROWS_OF_A_MONTH = 31 * 24 * 60 + 100
_HALVES = {"am": 0, "pm": 12, "a.m.": 0, "p.m.": 12, "上午": 0, "下午": 12}


def names_a_time(header: str) -> bool:
    """Return whether a header is one that only dates or clock times have."""
    return bool(re.fullmatch(f"{_DATE_HEADER}|{_CLOCK_HEADER}", header_words(header)))


def find_time_columns(table: Table, time: str | None) -> dict[str, int]:
    """Return the positions of "date", "clock", "year" and the like, where present."""
    found = _date_and_clock(table, time)
    for c, cells in enumerate(table.cells):
        is_text = found and cells.kind == "text"
        if is_text and all(tidy(cell) in _HALVES for cell in cells.sample):
            found["half"] = c
    return found


def _date_and_clock(table: Table, time: str | None) -> dict[str, int]:
    headers, cells = table.headers, table.cells
    plain = {c: header_words(header) for c, header in enumerate(headers)}

    def called(pattern: str) -> list[int]:
        return [c for c in plain if re.fullmatch(pattern, plain[c]) and cells[c].sample]

    def holding(kind: str) -> list[int]:
        return [c for c in plain if cells[c].kind == kind]

    def one(found: list[int], usual: str) -> int:
        usual_ones = [c for c in called(usual) if c in found]
        usual_ones = usual_ones or [c for c in called(_SAMPLED) if c in found]
        if len(found) > 1 and len(usual_ones) != 1:
            raise InputError(
                f"Several columns hold times ({listed(headers[c] for c in found)}); "
                f"choose one with {_OPTION}, or leave others out with --ignore."
            )
        return (usual_ones or found)[0]

    numbered = [c for c in holding("number") if _are_dates(cells[c], plain[c])]
    parts = {p: called(p) for p in ("year", "month", "day", "hour", "minute")}
    chosen = next(iter(find_headers(headers, time)), None) if time else None
    clocks = [c for c in holding("clock") if c == chosen]
    if chosen is None and set(called("date")) & set(holding("date")):
        # Beside "Date", a "Time" column may repeat the day or carry a dummy one.
        clocks = [c for c in called("time") if c in holding("date")]
    if chosen is not None and not clocks:
        date = chosen
    elif dated := [c for c in holding("date") or numbered if c not in clocks]:
        date = one(dated, f"{_DATE_HEADER}|time")
    elif (
        parts["year"] and parts["month"] and (parts["day"] or _is_monthly(table, parts))
    ):
        found = {part: at[0] for part, at in parts.items() if at}
        if clocks := holding("clock"):
            found.pop("hour", None)
            found["clock"] = one(clocks, _CLOCK_HEADER)
        return found
    elif named := [
        c for c in called(f"{_DATE_HEADER}|{_SAMPLED}") if _is_meant_as_dates(cells[c])
    ]:
        date = named[0]
    else:
        return {}
    if not any(re.search(r"(?<!0):|:(?!00)|[1-9]0:", s) for s in cells[date].sample):
        hours = [
            c for c in called(_CLOCK_HEADER) if c != date and cells[c].kind == "number"
        ]
        if clocks := clocks or [c for c in holding("clock") if c != date] or hours:
            return {"date": date, "clock": one(clocks, _CLOCK_HEADER)}
    return {"date": date}


def _is_monthly(table: Table, parts: dict[str, list[int]]) -> bool:
    """Without days, a year and a month date a row only if few others share them."""
    year, month = (table.cells[parts[part][0]].as_text() for part in ("year", "month"))
    return 3 * len(set(zip(year, month, strict=True))) > len(year)


def _are_dates(cells: Cells, header: str) -> bool:
    """The less that a header says so, the more its numbers must look like dates."""
    is_hinted = re.fullmatch(_HINT, header)
    if not is_hinted and not re.fullmatch(r"\d{8,14}", "".join(cells.sample[:1])):
        return False
    found = from_numbers(_as_numbers(np.array(cells.sample, object)))
    if found is None or names_a_time(header):
        return found is not None
    times, form = found
    is_packed = form == PACKED and len(times) > 4 and not np.isnat(times).any()
    # "Flow/day" may run from 20,000 to 80,000, as a spreadsheet's days do.
    return is_packed or (bool(is_hinted) and 8 * disorder(times) < len(times))


def _is_meant_as_dates(cells: Cells) -> bool:
    """Tell dates that cannot be read, such as 240131, from days 1, 2, 3."""
    if cells.kind == "number":
        return all(re.fullmatch(r"\d{5,8}", cell) for cell in cells.sample) and any(
            len(cell) > 5 for cell in cells.sample
        )
    return any(re.search(r"\d", cell) for cell in cells.sample)


def with_month(table: Table) -> Table:
    """Date a column of one month's days from the title that names the month."""
    words = [header_words(header) for header in table.headers]
    for c, cells in enumerate(table.cells):
        if "month" in words or not re.fullmatch(_DAY_HEADER, words[c]):
            continue
        if cells.kind != "number" or len(table.rows) > _MOST_ROWS_OF_A_MONTH:
            continue
        texts = cells.as_text()
        days = list(filter(is_data, texts))
        if (
            set(days) <= DAYS_OF_A_MONTH
            and not disorder(np.array(days, int))
            and (dated := in_month(texts, [table.title, *table.captions]))
        ):
            columns = list(table.cells)
            columns[c] = Cells.of(pd.Series(dated))
            return replace(table, cells=columns)
    return table


def _as_numbers(cells: np.ndarray) -> np.ndarray:
    texts = [cell.replace(",", ".") for cell in cells]
    return np.array(pd.to_numeric(texts, errors="coerce"), float)


def read_times(cells: dict[str, Cells], options: Options) -> Reading:
    """Return each row's time, to the second, and NaT where it has none."""
    if "date" in cells:
        times, notes, order, offset = _read_dates(cells["date"], options)
    else:
        fields = [part for part in cells if part not in ("clock", "half")]
        parts = {part: _as_numbers(cells[part].as_text()) for part in fields}
        if cells["month"].kind == "text":
            names = pd.Series(cells["month"].labels()).str[:3]
            parts["month"] = pd.to_datetime(
                names, format="%b", errors="coerce"
            ).dt.month
        stamps = pd.to_datetime(pd.DataFrame({"day": 1} | parts), errors="coerce")
        times, notes, order, offset = stamps.to_numpy("M8[us]"), [], None, None
    if "clock" in cells:
        clocks = cells["clock"].as_text()
        seconds = _read_clocks(clocks)
        if ((untimed := clocks == "") & ~np.isnat(times)).any():
            seconds[untimed] = 0
            notes.append("Put rows with a date but no clock time at midnight.")
        times = times + as_duration(seconds)
    if "half" in cells:
        hours = pd.DatetimeIndex(times).hour.to_numpy(float)
        half = pd.Series(cells["half"].labels()).map(tidy).map(_HALVES).to_numpy(float)
        shift = np.where(hours <= 12, hours % 12 + half - hours, 0)
        times = times + as_duration(3600 * np.nan_to_num(shift))
    # A spreadsheet's 23:00 may be a rounding error short of it.
    times = pd.DatetimeIndex(times).round("s").to_numpy("M8[us]")
    return Reading(times, notes, order, offset)


def _read_dates(cells: Cells, options: Options) -> Reading:
    if cells.stamps is not None:
        return Reading(*unswapped(cells.stamps, options.date_order), None, cells.offset)
    if cells.kind != "number":
        return from_texts(cells.as_text(), options)
    if found := from_numbers(_as_numbers(cells.as_text())):
        times, notes = unswapped(found[0], options.date_order)
        return Reading(times, [f"Read the times as {found[1]}.", *notes])
    raise InputError(
        f"The time column holds numbers such as {listed(cells.sample[:1])}, which are "
        "no dates; write them as 2024-01-31, name another column with --time, or leave "
        "this one out with --ignore to take row order as time order."
    )


def _read_clocks(cells: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    numbers = _as_numbers(distinct)
    known = numbers[~np.isnan(numbers)]
    seconds = np.array([read_clock(split_clock(cell)[-1])[0] for cell in distinct])
    # A spreadsheet keeps 24:00 as the midnight that starts its calendar.
    next_day = r"(1900-01-01|1899-12-31)([ T]00:00(:00)?)?"
    midnights = [bool(re.fullmatch(next_day, cell)) for cell in distinct]
    if sum(cell.startswith(("1900", "1899-12-31")) for cell in distinct) == 1:
        seconds[midnights] = 86400
    if len(known) and known.max() <= 1 and (known % 1).any():
        # A spreadsheet keeps a clock time as a fraction of a day.
        seconds = np.where(np.isnan(numbers), seconds, (numbers * 86400).round())
    elif len(known) and known.max() > 24:
        hours, minutes = np.divmod(np.where(numbers <= 2400, numbers, np.nan), 100)
        military = np.where(minutes < 60, 3600 * hours + 60 * minutes, np.nan)
        seconds = np.where(np.isnan(numbers), seconds, military)
    return seconds[codes]
