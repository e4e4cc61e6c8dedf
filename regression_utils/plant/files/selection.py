"""Rows of different plants, trains or statistics, which are never pooled."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.headers import header_words, interpret
from regression_utils.plant.files.options import Account, Options, matching
from regression_utils.plant.files.series import Series
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import listed, quoted

_ID = r"(?: (?:id|identifier|no|nr|number|name|code|label|desc|description|notation))*"
PLACE = re.compile(
    r"(?:sample )?(?:sampl\w+ |monitoring |treatment |process )?"
    r"(?:train|plant|site|station|location|point|line|lane|outfall|facility|works|wwtp"
    rf"|stp|reactor|basin|tank|stream|river|watershed|catchment|well|perm feature"
    rf"|anlage|messstelle|厂|站点){_ID}"
)
STATISTIC = re.compile(
    rf"(?:result )?(?:stat|statistic|statistical base|aggregat\w+|(?:sample )?fraction)"
    rf"(?: type| short| text)?{_ID}"
)
#: A laboratory's checks on itself, which are no samples of the water.
_CONTROL = re.compile(r"(?:\w+ )?blank|(?:matrix )?spike|lcs|qc|quality control.*")
_MOST_GROUPS = 100


def select_rows(tables: list[Table], options: Options, account: Account) -> list[Table]:
    """Keep the rows that `where` asks for, in each table that has its column."""
    for name, wanted in options.where.items():
        headers = matching([table.headers for table in tables], name, "where")
        values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
        texts = [part for v in values for part in (str(v), *str(v).split(","))]
        kept, is_found = [], False
        seen: dict[str, None] = {}
        for table in tables:
            for header in headers & set(table.headers):
                codes, labels = pd.factorize(
                    table.cells[table.headers.index(header)].labels()
                )
                seen |= dict.fromkeys(filter(None, labels))
                rows = np.isin(list(map(_plain, labels)), list(map(_plain, texts)))[
                    codes
                ]
                table = table.take(rows)
                is_found |= rows.any()
            kept += [table] * bool(len(table.rows))
        if not is_found:
            raise InputError(
                f"No row has {listed(values)} under {quoted(name)}; give --where (in "
                f"Python, where=) one of {listed(seen, 30)}."
            )
        account.note(f"Read only the rows with {listed(values)} under {quoted(name)}.")
        tables = kept
    return tables


def _plain(label: str) -> str:
    """Spell outfall 001 as a spreadsheet does, which takes it for 1."""
    return re.sub(r"^0+(?=\d+$)|(?<=\d)\.0$", "", tidy(label))


def one_record(table: Table) -> Table:
    """Note the table's one place and statistic, refusing a table that has several."""
    repeats, rows, shared = 0, len(table.rows), dict(table.shared)
    if table.times is not None and not (table.times[1:] > table.times[:-1]).all():
        repeats = int(pd.Index(table.times).duplicated().sum())
    for header, cells in zip(table.headers, table.cells, strict=True):
        words = header_words(header)
        is_named = (
            PLACE.fullmatch(words)
            or STATISTIC.fullmatch(words)
            or (
                table.is_long
                and cells.where(lambda x: _CONTROL.fullmatch(tidy(x))).any()
            )
        )
        if not is_named and (10 * repeats < rows or interpret(header).quantity):
            continue
        if cells.kind == "number" and (np.nan_to_num(cells.numbers) % 1).any():
            continue
        column = cells.labels()
        labels = [label for label in pd.unique(column) if label]
        if is_named and len(labels) == 1:
            shared[header] = labels[0]
        if not 1 < len(labels) <= min(_MOST_GROUPS, rows / 2):
            continue
        if not is_named:
            pairs = pd.DataFrame({"time": table.times, "label": column})
            most = pairs["time"].value_counts().max()
            if 10 * pairs.duplicated().sum() > repeats or len(labels) > most + 1:
                continue
        raise InputError(pooling_message(header, labels, labels[:1]))
    return replace(table, shared=shared)


def refuse_pooling(parts: list[Series]) -> None:
    """Refuse to stack the results of different places or statistics."""
    seen: dict[str, str] = {}
    for part in parts:
        is_result = part.is_outcome or part.meaning.is_substance
        for header, label in part.shared.items() if is_result else ():
            if label and _plain(label) != _plain(
                first := seen.setdefault(header_words(header), label)
            ):
                raise InputError(pooling_message(header, [first, label], [first]))


def pooling_message(header: str, labels: Iterable[str], example: Iterable[str]) -> str:
    """Return the question of which record to study."""
    choice = ",".join(example)
    return (
        f"The column {quoted(header)} tells several records apart ({listed(labels)}), "
        f"which must not be pooled; choose with --where {quoted(f'{header}={choice}')} "
        f"(in Python, where={{{quoted(header)}: {quoted(choice)}}})."
    )
