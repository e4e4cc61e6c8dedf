"""What each column of a table is: numbers, a category, or nothing to study."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import kind_of
from regression_utils.plant.files.headers import Meaning, header_words
from regression_utils.plant.files.naming import Heading
from regression_utils.plant.files.numbers import parse, to_series
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.qualifiers import apply_qualifiers, find_qualifiers
from regression_utils.plant.files.selection import PLACE
from regression_utils.plant.files.series import Series
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import quoted

MOST_CATEGORIES = 8
_ID = re.compile(
    r"(?:(?:sample|lab|record|row|serial|job|batch|report) ?)?"
    r"(?:id|no|nr|num|number|index|idx)|row|record|sample|序号|编号|\w+ id|"
)
#: Such a label is written once the result is known.
_JUDGMENT = re.compile(r"(?i)complian|exceed|violat|breach|\bpass(ed)?\b|in spec")


def extract(table: Table, headings: list[Heading], account: Account) -> list[Series]:
    """Return a table's columns of numbers and of labels, in its row order."""
    qualifiers = find_qualifiers(table)
    parsed, texts = {}, []
    for c, (heading, cells) in enumerate(zip(headings, table.cells, strict=True)):
        if c in qualifiers:
            continue
        if not heading.header:
            if cells.sample:
                account.left_out[f"column {c + 1}"] = "it has no header"
        elif cells.kind in ("date", "clock") and not heading.meaning.quantity:
            account.left_out[heading.header] = "it holds other dates or times"
        elif _identifies(heading, cells.numbers):
            account.left_out[heading.header] = "it is an ID or a row number"
        else:
            parsed[c] = parse(cells, table.decimal)
    numeric = {c: p for c, p in parsed.items() if table.cells[c].kind == "number"}
    apply_qualifiers(table, qualifiers, numeric, account)
    columns = []
    for c, heading in enumerate(headings):
        if c not in parsed:
            continue
        series = to_series(heading, table.cells[c], parsed[c], table.rows, account)
        if series is not None:
            columns.append(series)
        elif heading.meaning.name and not heading.is_renamed:
            texts.append(heading.header)
        else:
            codes, labels = pd.factorize(table.cells[c].labels())
            labels = np.where(
                [kind_of(x) == "blank" and x.casefold() != "none" for x in labels],
                None,
                labels,
            )
            marks = np.zeros(len(codes), np.int8)
            columns.append(
                Series(heading.name, heading.header, Meaning(), labels[codes], marks)
            )
    account.left_out |= dict.fromkeys(texts, "it holds text")
    return [replace(c, source=table.source, shared=table.shared) for c in columns]


def _identifies(heading: Heading, numbers: np.ndarray) -> bool:
    if heading.matters:
        return False
    words = header_words(heading.header)
    if _ID.fullmatch(words) or PLACE.fullmatch(words):
        return not (np.nan_to_num(numbers) % 1).any()
    return len(numbers) >= 20 and all(
        (np.diff(part) == 1).all() for part in (numbers[:20], numbers)
    )


def indicators(series: Series, keep: Iterable[str], account: Account) -> list[Series]:
    """Return a 0/1 column for each label of a short list but the first.

    One that `keep` names is made in any case, since a few rows cannot show a list.
    """
    codes, labels = pd.factorize(pd.Series(series.values).str.casefold(), sort=True)
    known, prefix = codes >= 0, f"{series.name}="
    named = [name.removeprefix(prefix) for name in keep if name.startswith(prefix)]
    wanted = {label.casefold(): label for label in named}
    if reason := _why_no_list(series.header, list(labels), known):
        account.left_out[series.header] = reason
    else:
        first, *others = (
            series.values[(codes == code).argmax()] for code in range(len(labels))
        )
        wanted = {label.casefold(): label for label in others} | wanted
        account.base_labels[series.name] = first
        account.note(
            f"Read {quoted(series.header)} as categories: a column of 0 and 1 for each "
            f"but {quoted(first)}."
        )
    return [
        replace(
            series,
            name=prefix + spelling,
            values=np.where(known, (labels == label)[codes], np.nan),
            is_indicator=True,
        )
        for label, spelling in wanted.items()
    ]


def _why_no_list(header: str, labels: list[str], known: np.ndarray) -> str:
    if len(labels) < 2:
        return "it holds text that never changes"
    is_sparse = known.sum() < max(2 * len(labels), len(known) / 2)
    if len(labels) > MOST_CATEGORIES or is_sparse:
        return "it holds free text or IDs"
    return "it judges a result" if _JUDGMENT.search(" ".join([header, *labels])) else ""
