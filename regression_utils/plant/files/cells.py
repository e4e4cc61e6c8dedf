"""What one cell's text says: a number, a detection limit, a date or a word."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from regression_utils.plant.files.units import is_unit


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    indian = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    whole = rf"(?:\d+|{grouped}|{indian})"
    return re.compile(rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?")


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}
_PLAIN = re.compile(r"-?\d+(?:[.,]\d+)?")
_LIMIT = (
    r"[mrl]?dl|lo[dqr]|l[dq]|lloq|m?rl|[pme]?ql|[bn]g|(?:the )?(?:det|rep|quant|lim)\D*"
)
_ABSENT = (
    r"n\.? ?[dn]\.?|b[dqr]l|bl[dq]|blo[dq]|bm[dr]l|dnq|nq|u|trace|未检出"
    rf"|(?:<|below|less than|under) ?(?:{_LIMIT})"
    r"|(?:not?n?e?|un)[- ]?(?:detect(?:ed|able|s)?|quantifi(?:ed|able))"
    r"|detected,? (?:but )?not quantified"
)
_UNDETECTED = re.compile(_ABSENT)
#: What laboratories write beside a number, or in a column of their own.
_QUALIFIERS = {
    "<": re.compile(rf"<=?|≤|lt|less than|below|uj|{_ABSENT}"),
    ">": re.compile(r">=?|≥|gt|(?:greater|more) than|above|over|tntc"),
    # An estimate is still the best value there is.
    "": re.compile(r"[=~≈*]|[jeb]|j[-+b]|est\.?|estimated"),
}
_PARTS = re.compile(
    r"(?P<before>[^\d(]*?) *(?P<open>\(? *<?) *(?P<sign>[-+]?) *"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:e[-+]?\d+)?) *(?P<rest>.*)"
)
_MISSING = re.compile(r"[-?*/. ]*|#.*|n[./]?a\.?|nan|null|none|missing|no data")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th|\.)?"
#: A weekday, or the D of D-1/3/90.
DAY_PREFIX = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? +|d-)"
#: A day without its year.
YEARLESS = (
    r"\d\d?月\d\d?日?|\d\d?/\d\d?|\d\d\.\d\d\."
    rf"|{_ORDINAL}[- ]?{MONTH}|{MONTH}[- ]?{_ORDINAL}"
)
_DAY = (
    r"\d{1,4}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?(?:\d{4}|\d\d?)\.?|\d{4}年\d\d?月\d\d?日"
    r"|(?:19|20)\d\d[-/][01]\d|[01]?\d/(?:19|20)\d\d|\d{8}(?=[t ]\d\d:?\d\d)"
    rf"|(?:\d{{1,4}}(?:st|nd|rd|th|\.)?[-/ ]?)?{MONTH}"
    rf"[-/ ]?(?:{_ORDINAL},?[-/ ])?\d{{1,4}}"
)
_CLOCK = r"\d\d?(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)"
_DATE_CELL = re.compile(
    rf"{DAY_PREFIX}?(?:{_DAY}|{YEARLESS})"
    rf"(?:(?:,? +|[t_:])(?:{_CLOCK}|[\d.]{{4,8}})[-+ a-z\d:]*)?"
)
_CLOCK_CELL = re.compile(_CLOCK)
#: The label of a row of totals or averages.
SUMMARY = re.compile(
    r"\b(?:(?:sub)?totals?|sum|summe|averages?|avg|mean|median|min|minimum|max|maximum"
    r"|percentile|std|stdev|sd|count|limits?|mittelwert|moyenne|promedio)\b|合计|平均"
)


class Number(NamedTuple):
    """A numeric cell."""

    #: Its value under each decimal mark by which it can be read.
    values: dict[str, float]
    #: "<" or ">" if the value is a limit.
    bound: str
    unit: str


def tidy(text: str) -> str:
    """Return a text in lower case, with plain digits, spaces and minus signs."""
    if not text.isascii():
        text = re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text))
    return " ".join(text.split()).casefold()


def bound_of(word: str) -> str | None:
    """Return "<", ">" or "" for a tidied qualifier, and None for any other word."""
    found = (bound for bound, words in _QUALIFIERS.items() if words.fullmatch(word))
    return next(found, None) if word else ""


def read_number(text: str) -> Number | None:
    """Read a tidied cell as a number, or return None.

    Examples
    --------
    >>> read_number("12.500").values
    {'.': 12.5, ',': 12500.0}
    >>> read_number("<0,05 mg/l")
    Number(values={',': 0.05}, bound='<', unit='mg/l')
    """
    if _PLAIN.fullmatch(text):
        return _number(text.removeprefix("-"), -1 if text[0] == "-" else 1, "", "")
    if re.fullmatch(r"\([\d.,]+\)", text):
        text = "-" + text[1:-1]
    parts = _PARTS.fullmatch(text) if len(text) < 60 else None
    if not parts:
        return None
    digits, rest = parts["digits"], parts["rest"]
    if "(" in parts["open"]:
        rest = rest.removesuffix(")")
    sign = -1 if "-" in (parts["sign"], rest) else 1
    unit, flag = "", rest.removeprefix("-").strip("() ")
    if is_unit(rest):
        unit, flag = rest, ""
    elif is_unit(rest.rpartition(" ")[0]):
        unit, _, flag = rest.rpartition(" ")
    before = parts["before"].strip(" ,:")
    bounds = [bound_of(word) for word in (before, parts["open"].strip("( "), flag)]
    # A letter against the digits, as in B12, makes a name.
    if None in bounds or re.match(r"[a-z]-?\d", text):
        return None
    return _number(digits, sign, max(bound or "" for bound in bounds), unit)


def _number(digits: str, sign: int, bound: str, unit: str) -> Number | None:
    values = {
        mark: sign * float(digits.translate(_TO_PYTHON[mark]))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(digits)
    }
    return Number(values, bound, unit) if values else None


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> str:
    """Return "blank", "number", "undetected", "date", "clock" or "text"."""
    if _PLAIN.fullmatch(cell):
        return "number"
    text = tidy(cell)
    if _MISSING.fullmatch(text):
        return "blank"
    if read_number(text):
        return "number"
    if _UNDETECTED.fullmatch(text) or text == "tntc":
        return "undetected"
    if _CLOCK_CELL.fullmatch(text):
        return "clock"
    return "date" if _DATE_CELL.fullmatch(text) else "text"


def is_data(cell: str) -> bool:
    """Return whether a cell holds a number or a time."""
    return kind_of(cell) in ("number", "date", "clock")
