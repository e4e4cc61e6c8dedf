"""Columns that say something of another's values: a bound, a unit or a quality."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import bound_of, tidy
from regression_utils.plant.files.headers import find_headers, header_words, interpret
from regression_utils.plant.files.numbers import MARKS, Parsed, parse
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import BELOW, VOID
from regression_utils.plant.files.table import Cells, Table
from regression_utils.plant.files.units import conversion, may_be_unit
from regression_utils.plant.files.wording import counted, quoted

_HEADERS = {
    "unit": r"units?(?: of measure\w*)?|uom|einheit|单位",
    "limit": r"(?:method )?(?:detection|reporting|quantitation)[a-z ]* limit"
    r"(?: measure)*(?: value)?|[mr]?dl|m?rl|lo[dqr]|pql",
    "flag": r"remarks?|rmk|qualifiers?|qual|flags?|quality|status|qc|qa|validity|valid"
    r"|sign|operator|censor\w*|detect(?:ed|ion)?(?: condition)?|comments?|notes?",
}
_FILLER = (
    r"\b(?:result|value|measure|data|lab|dmr|code|cd|text|label|notation|desc|\d"
    r"|sensor|probe|signal|instrument|analy[sz]er|meter|tag)\b"
)
#: What discards a value, by the words of the header. A "fault" in a remark may be the
#: plant's, and an upset is a result.
_BAD = {
    "": r"bad|invalid|rejected|not valid|void",
    "qual|flag": "r",
    "status|qual|flag": r"err(or)?( ?\d+)?|bad (input|value|data)|no (data|signal)"
    r"|(comm\w*\.?|i/o|sensor|probe|signal)[ _]?(fail|fault|err|los[st]|time ?out).*",
    r"[a-z].*status|status.*[a-z]": "faulty?",
    "quality|q[ac]": r"(bad|fault|error|fail|comm|offline|no data|missing|i/o).*",
}
#: Under a bare "Status" these may be about the plant, so they discard only a zero.
_TROUBLE = re.compile(r"(?i)\s*(faulty?|fail(ed|ure)?|off-?line)\s*")
_MACHINE = re.compile("pump|blower|aerator|mixer|motor|valve")
_YES, _NO = ("y", "yes", "true", "1"), ("n", "no", "false", "0")


class Qualifier(NamedTuple):
    """A column of the kind "unit", "limit" or "flag"."""

    kind: str
    #: The column that its header names, if any.
    owner: int | None


def find_qualifiers(table: Table) -> dict[int, Qualifier]:
    """Return the qualifying columns by position, from their headers or their cells."""
    found = {}
    for c, (header, cells) in enumerate(zip(table.headers, table.cells, strict=True)):
        words = header_words(header)
        for kind, pattern in _HEADERS.items():
            if not (word := re.search(rf"\b(?:{pattern})\b", words)):
                continue
            rest = words.replace(word[0], " ", 1)
            others = [header_words(h) * (h != header) for h in table.headers]
            owners = (
                find_headers(others, " ".join(rest.split())) if rest.strip() else []
            )
            rest = re.sub(rf"{_FILLER}|\b(?:{pattern})\b", "", rest).strip()
            is_generic = not rest or rest == "determinand"
            if (owners or is_generic) and _can_be(kind, word[0], words, cells):
                found[c] = Qualifier(kind, owners[0] if len(owners) == 1 else None)
                break
        # A regulator gives the permit's limit a sign and a unit of its own.
        is_open = c not in found and not re.search("limit|permit|standard", words)
        if is_open and cells.texts is not None and cells.sample:
            texts = {tidy(cell) for cell in cells.sample}
            bounds = set(map(bound_of, texts))
            # Under a substance's name, a column of ND is one of results.
            is_nameless = re.fullmatch(r"(code|mark|note)? ?\d*", words)
            is_marked = any(bounds) if is_nameless else texts & {"<", ">", "<=", ">="}
            if is_marked and None not in bounds:
                found[c] = Qualifier("flag", None)
            elif all(may_be_unit(text) and len(text) > 2 for text in texts):
                found[c] = Qualifier("unit", None)
    return found


def _can_be(kind: str, word: str, header: str, cells: Cells) -> bool:
    if not cells.sample:
        return True
    if kind == "unit":
        return cells.kind == "text" and any(
            may_be_unit(c) or "/" in c for c in cells.sample
        )
    if kind == "limit":
        return cells.kind == "number"
    texts = {tidy(cell) for cell in cells.sample}
    if word == "status" and cells.kind == "text":
        marks = (_mark(text, header, np.array([])) for text in cells.distinct[1])
        return not _MACHINE.search(header) and any(marks)
    if word == "operator":
        return None not in map(bound_of, texts)
    if cells.kind == "number" and any(re.search(r"\d", text) for text in texts):
        return "192" in texts or (texts <= {"0", "1"} and _answer(word) is not None)
    return True


def _answer(header: str) -> tuple[tuple[str, ...], int] | None:
    """Return the answers that mark a value, if the header is a question."""
    for pattern, answers, mark in (
        ("censor|non ?detect", _YES, BELOW),
        ("detect", _NO, BELOW),
        ("valid", _NO, VOID),
    ):
        if re.search(pattern, header):
            return answers, mark
    return None


def apply_qualifiers(
    table: Table,
    qualifiers: dict[int, Qualifier],
    parsed: dict[int, Parsed],
    account: Account,
) -> None:
    """Change the parsed columns as their qualifiers say."""
    _void_dead_zeros(table, parsed, account)
    # A limit matters only once the flags have said which values lie below it. Of a
    # detection and a reporting limit, a non-detect is sure to lie below the higher.
    heights = {
        c: np.nansum(parse(table.cells[c], table.decimal).values)
        for c in qualifiers
        if qualifiers[c].kind == "limit"
    }
    for c in sorted(qualifiers, key=lambda c: -heights.get(c, np.inf)):
        kind, owner = qualifiers[c]
        cells, header = table.cells[c], table.headers[c]
        account.left_out[header or f"column {c + 1}"] = "it qualifies another column"
        alike = [at for at, each in qualifiers.items() if each == (kind, None)]
        if owner is None and len(alike) > 1 and parsed:
            # Each value has its own, and all stand on the same side.
            step = 1 if all(at + 1 in parsed for at in alike) else -1
            is_either = all(at - 1 in parsed for at in alike) and step == 1
            owner = None if is_either else c + step
        columns = {owner: parsed[owner]} if owner in parsed else parsed
        if not columns:
            continue
        if kind == "limit":
            limits = parse(cells, table.decimal).values
            column = columns[_owners(c, columns, np.zeros(len(limits), bool))[0]]
            unknown = (column.marks == BELOW) & ~(column.values > 0)
            column.values[unknown] = limits[unknown]
            continue
        codes, labels = pd.factorize(cells.labels())
        if kind == "unit":
            masks = {u: codes == at for at, u in enumerate(labels) if u.strip("-")}
            fitting = {
                at: column
                for at, column in columns.items()
                if conversion(
                    next(iter(masks), ""), interpret(table.headers[at]).our_unit
                )
            }
            rarest = min(masks.values(), key=np.count_nonzero, default=codes < 0)
            column = columns[_owners(c, fitting or columns, rarest)[0]]
            column.units = masks | column.units
            continue
        marks = np.array([_mark(label, header, labels) for label in labels])[codes]
        for mark in set(np.unique(marks)) - {0}:
            rows = marks == mark
            owners = _owners(c, columns, rows)
            for at in owners if mark == VOID else owners[:1]:
                columns[at].marks[rows] = mark
                if mark == VOID:
                    account.note(_void(table, c, at, columns[at], rows))


def _void_dead_zeros(table: Table, parsed: dict[int, Parsed], account: Account) -> None:
    """Take out a zero beside a word of trouble, where zeros are otherwise rare."""
    for c, header in enumerate(table.headers):
        if header_words(header) not in ("status", "state", "flag"):
            continue
        rows = table.cells[c].where(_TROUBLE.fullmatch)
        for at, column in parsed.items():
            zero = column.values == 0
            if (rows & zero).any() and 20 * zero[~rows].sum() < (~rows).sum():
                account.note(_void(table, c, at, column, rows & zero))


def _void(table: Table, c: int, at: int, column: Parsed, rows: np.ndarray) -> str:
    column.values[rows], column.marks[rows] = np.nan, VOID
    return (
        f"Took {counted(int(rows.sum()), 'value')} of {quoted(table.headers[at])} as "
        f"missing, since {quoted(table.headers[c])} says "
        f"{quoted(table.cells[c].take(rows).labels()[0])}."
    )


def _mark(label: str, header: str, labels: np.ndarray) -> int:
    text = tidy(label)
    if (answer := _answer(header_words(header))) and text in _YES + _NO:
        return answer[1] * (text in answer[0])
    # Historians give a good reading the OPC quality 192, and a bad one under 64.
    is_bad_code = text.isdecimal() and int(text) < 64 and "192" in labels
    # Among an instrument's complaints, a fault is one more.
    words = map(tidy, labels) if text == "fault" and "status" in tidy(header) else ()
    if is_bad_code or any(
        re.search(under, tidy(header)) and re.fullmatch(bad, word)
        for word in (text, *words)
        for under, bad in _BAD.items()
    ):
        return VOID
    # Alone, these compare a result with its permit, or tell of rain.
    is_remark = text in ("above", "over", "below", "trace")
    return 0 if is_remark else MARKS[bound_of(text) or ""]


def _owners(c: int, columns: dict[int, Parsed], rows: np.ndarray) -> list[int]:
    """Return the columns that a qualifier is about, the likeliest first.

    That is its neighbor, unless the marked rows stand apart in other columns.
    """
    if len(columns) == 1:
        return list(columns)
    left = max((at for at in columns if at < c), default=None)
    right = min((at for at in columns if at > c), default=None)
    apart, scores = {}, {}
    for at, column in columns.items():
        ranks = pd.Series(column.values).rank(pct=True).fillna(0).to_numpy()
        share = rows.mean()
        # 1 if the marked values are all the lowest or all the highest.
        gap = abs(ranks[rows].mean() - ranks[~rows].mean()) if 0 < share < 1 else 0
        is_sure = rows.sum() >= 3 or (column.values[rows] == 0).all()
        apart[at] = min(2 * gap, 1) if is_sure or at in (left, right) else 0
        scores[at] = apart[at] + 0.4 * (at == left) + 0.3 * (at == right)
    best = max(scores, key=scores.__getitem__)
    return [best, *(at for at in columns if at != best and apart[at] > 0.95)]
