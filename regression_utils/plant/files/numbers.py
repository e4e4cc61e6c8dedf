"""A column of cells to a column of numbers in our unit."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import bound_of, kind_of, read_number, tidy
from regression_utils.plant.files.naming import Heading
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import ABOVE, BELOW, Series
from regression_utils.plant.files.table import Cells
from regression_utils.plant.files.units import conversion, spelled
from regression_utils.plant.files.wording import counted, ignore_option, listed, quoted

MARKS = {"<": BELOW, ">": ABOVE, "": 0}
_CODES = [999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 32767, 32768]
_SENTINELS = np.array([-99, -99.9, -99.99, 65535, *_CODES, *(-c for c in _CODES)])
_SHORT_DECIMAL = {
    mark: re.compile(rf"-?(?:\d+[{mark}](?:\d\d?|\d{{4,}})|0[{mark}]\d+)|-?\d+")
    for mark in ".,"
}


@dataclass
class Parsed:
    """What a column's cells say."""

    values: np.ndarray
    marks: np.ndarray
    #: A mask of the cells in each unit that stands beside a number.
    units: dict[str, np.ndarray] = field(default_factory=dict)
    #: A mask of the cells that are a "word", "unreadable" or of the "other mark".
    oddities: dict[str, np.ndarray] = field(default_factory=dict)


def parse(cells: Cells, decimal: str) -> Parsed:
    """Read each different text once."""
    if cells.texts is None:
        return Parsed(cells.numbers, np.zeros(len(cells.numbers), np.int8))
    decimal = decimal or "."
    codes, texts = cells.distinct
    values, marks = np.full(len(texts), np.nan), np.zeros(len(texts), np.int8)
    units, oddities = defaultdict(list), defaultdict(list)
    plain = _SHORT_DECIMAL[decimal].fullmatch
    for code, cell in enumerate(texts):
        if plain(cell):
            values[code] = float(cell.replace(",", "."))
        elif number := read_number(text := tidy(cell)):
            values[code] = number.values.get(decimal, min(number.values.values()))
            marks[code] = MARKS[number.bound]
            if number.unit:
                units[number.unit].append(code)
            if decimal not in number.values:
                oddities["other mark"].append(code)
        elif text in ("true", "false"):
            values[code] = text == "true"
        elif (kind := kind_of(cell)) == "undetected":
            marks[code] = MARKS[bound_of(text) or "<"]
        elif text:
            has_digits = kind != "blank" and re.search(r"\d", text)
            oddities["unreadable" if has_digits else "word"].append(code)
    return Parsed(
        np.where(np.isnan(cells.numbers), values[codes], cells.numbers),
        marks[codes],
        {unit: np.isin(codes, found) for unit, found in units.items()},
        {kind: np.isin(codes, found) for kind, found in oddities.items()},
    )


def to_series(
    heading: Heading, cells: Cells, parsed: Parsed, rows: np.ndarray, account: Account
) -> Series | None:
    """Return a column's numbers in our unit, or None if it is a column of text."""
    header, none = quoted(heading.header), np.zeros(0, bool)
    words, unreadable, other_mark = (
        np.flatnonzero(parsed.oddities.get(kind, none))
        for kind in ("word", "unreadable", "other mark")
    )
    if len(words) or len(unreadable):
        numbers = np.count_nonzero(np.isfinite(parsed.values))
        if heading.matters and len(unreadable) and (numbers or heading.meaning.name):
            raise InputError(
                f"{quoted(cells.as_text()[unreadable[0]].strip())} in row "
                f"{rows[unreadable[0]]} of {header} is not a number; correct or empty "
                "the cell, or leave the column out with "
                f"{ignore_option(heading.header)}."
            )
        if not numbers or len(unreadable) > numbers:
            return None
        texts = cells.take(np.r_[words, unreadable]).labels()
        account.note(
            f"Took {counted(len(texts), 'cell')} of {header} as missing: "
            f"{listed(dict.fromkeys(texts), 5)}."
        )
    if len(other_mark):
        account.note(
            f"Read {counted(len(other_mark), 'value')} of {header} with the other "
            f"decimal mark, first in row {rows[other_mark[0]]}."
        )
    series = Series(
        heading.name,
        heading.header,
        heading.meaning,
        parsed.values,
        parsed.marks,
        is_target=heading.is_target,
    )
    _blank_sentinels(series, account)
    _convert(series, parsed.units, account)
    return series


def _convert(series: Series, in_cells: dict[str, np.ndarray], account: Account) -> None:
    header, meaning, values = quoted(series.header), series.meaning, series.values
    places: list[tuple[str, np.ndarray | slice]] = [(meaning.unit, slice(None))]
    if in_cells:
        bare = ~np.any(list(in_cells.values()), axis=0) & ~np.isnan(values)
        places = [*in_cells.items(), *[(meaning.unit, bare)] * bool(bare.any())]
    series.stated = frozenset(unit for unit, _ in places if spelled(unit))
    commonest = max(in_cells, key=lambda unit: in_cells[unit].sum(), default="")
    ours = meaning.our_unit or meaning.unit or commonest
    # Unlike a concentration, a flow or a temperature has no unit that all plants use.
    is_open = meaning.quantity in ("flow", "temperature") and not series.stated
    series.unit = "" if is_open or ours == "pH" or not spelled(ours) else ours
    for unit, at in places:
        scale = conversion(unit, ours)
        if scale is None:
            raise InputError(
                f"The unit {quoted(unit)} in the cells of {header} cannot be converted "
                f"to {ours}; convert them, or leave the column out with "
                f"{ignore_option(series.header)}."
            )
        if scale != (0, 1):
            values[at] = (values[at] - scale[0]) * scale[1]
            account.note(f"Converted {header} from {unit} to {ours}.")
    series.is_in_percent = "%" in in_cells or spelled(meaning.unit) == "fraction"


def _blank_sentinels(series: Series, account: Account) -> None:
    """Blank codes such as -9999, unless the column's real values come near them."""
    values = series.values
    large = np.flatnonzero((values >= 999) | (values <= -99))
    at = large[np.isin(values[large], _SENTINELS) | (np.abs(values[large]) >= 1e30)]
    if not len(at):
        return
    real = np.delete(values, at)
    low, high = (1.5 * limit(real, initial=0) for limit in (np.nanmin, np.nanmax))
    at = at[(values[at] < low) | (values[at] > high)]
    if len(at):
        codes = ", ".join(f"{code:g}" for code in np.unique(values[at])[:5])
        series.void(at)
        account.note(
            f"Took {counted(len(at), 'value')} of {quoted(series.header)} as a code "
            f"for missing: {codes}."
        )
