"""From the user's files and frames to tables of one record each."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.blocks import split_blocks, split_untimed
from regression_utils.plant.files.dates import UnsettledOrder
from regression_utils.plant.files.delimited import read_delimited
from regression_utils.plant.files.frames import read_frame
from regression_utils.plant.files.layout import NO_TABLE
from regression_utils.plant.files.options import Account, Options, matching
from regression_utils.plant.files.pivot import pivoted
from regression_utils.plant.files.rows import data_rows
from regression_utils.plant.files.selection import one_record, select_rows
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.wording import listed, quoted
from regression_utils.plant.files.workbook import (
    SHEET_OPTION,
    is_workbook,
    read_workbook,
)

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Say in a refusal which of several sources it is about."""
    try:
        yield
    except InputError as error:
        if source:
            error.args = (f"In {source}: {error}",)
        raise


def read_tables(
    sources: Sequence[Source], options: Options, account: Account
) -> list[Table]:
    """Return tables with a column for each measurement, and their rows' times."""
    tables = [t for at in range(len(sources)) for t in _open(sources, at, options)]
    if options.sheets and not any(table.is_sheet for table in tables):
        raise InputError(
            "The file is not a workbook; leave out --sheet (in Python, sheet=)."
        )
    for table in tables:
        account.about(table.source).note(*table.notes)
    if options.time:
        matching([table.headers for table in tables], options.time, "time")
    tables = select_rows(tables, options, account)
    headers = [table.headers for table in tables]
    later = [name for name in options.ignore if not matching(headers, name)]
    tables = _without(tables, set(options.ignore) - set(later), account)
    records = []
    for table in _joinable(_with_times(tables, options, account), account):
        with naming(table.source):
            for record in pivoted(table, options, account.about(table.source)):
                records += split_untimed(_measured(one_record(record), account))
    return _without(records, set(later), account)


def _measured(record: Table, account: Account) -> Table:
    read = len(record.cells) - record.unread
    for header in filter(None, record.headers[read:]):
        account.left_out[header] = "it describes the measurements"
    return record.select(range(read))


def _open(sources: Sequence[Source], at: int, options: Options) -> list[Table]:
    source = sources[at]
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise TypeError(
            f"A source is a path or a DataFrame, not a {type(source).__name__}."
        )
    is_frame = isinstance(source, pd.DataFrame)
    name = f"table {at + 1}" if is_frame else quoted(Path(source).name)
    name *= len(sources) > 1
    with naming(name):
        tables = (
            read_frame(source, options) if is_frame else _read(Path(source), options)
        )
        if not tables:
            raise InputError(NO_TABLE)
    for table in tables:
        table.source = " of ".join(filter(None, [table.source, name]))
        table.title = table.title or ("" if is_frame else Path(source).stem)
    return [block for table in tables for block in split_blocks(table)]


def _read(path: Path, options: Options) -> list[Table]:
    if not path.is_file():
        raise InputError(f"There is no file {quoted(path.name)} at that path.")
    try:
        check_size(size=path.stat().st_size)
        return (read_workbook if is_workbook(path) else read_delimited)(path, options)
    except OSError as error:
        raise InputError(
            f"The file cannot be opened ({error.strerror}); close it in other "
            "programs and check its permissions."
        ) from None


def _without(tables: list[Table], names: set[str], account: Account) -> list[Table]:
    headers = [table.headers for table in tables]
    ignored = {h for name in sorted(names) for h in matching(headers, name, "ignore")}
    account.left_out |= dict.fromkeys(sorted(ignored), "it is named by --ignore")
    return [
        table.select(c for c, h in enumerate(table.headers) if h not in ignored)
        for table in tables
    ]


def _with_times(tables: list[Table], options: Options, account: Account) -> list[Table]:
    """Read the times, letting one table settle another's order of day and month."""
    timed: dict[int, Table] = {}
    for is_retry in (False, True):
        for at, table in enumerate(tables):
            if at in timed:
                continue
            try:
                with naming(table.source):
                    timed[at] = data_rows(table, options, account.about(table.source))
            except UnsettledOrder:
                if is_retry:
                    raise
        if len(orders := {table.date_order for table in timed.values()} - {None}) == 1:
            options = replace(options, date_order=orders.pop())
    tables = [timed[at] for at in sorted(timed) if len(timed[at].rows)]
    offsets = [table.offset for table in tables if table.offset is not None]
    for table in tables:
        if table.times is not None and table.offset is not None:
            # The lowest offset is standard time, in which days stay the plant's own.
            ahead = np.timedelta64(round(table.offset - min(offsets)), "s")
            table.times = table.times - ahead
            account.note(f"Gave all times at UTC{min(offsets) / 3600:+g}.")
    return tables


def _joinable(tables: list[Table], account: Account) -> list[Table]:
    """Leave out sheets without dates beside those with them; refuse other mixtures."""
    if not tables:
        raise InputError(NO_TABLE)
    undated = [table for table in tables if table.times is None]
    sources = list(dict.fromkeys(table.source for table in undated))
    are_sheets = all(table.is_sheet and table.source for table in undated)
    if len(undated) < len(tables):
        if undated and not are_sheets:
            raise InputError(
                f"There are no dates in {sources[0] or 'a part of the file'}, so it "
                "cannot be joined to the rest; add them, or name them with --time."
            )
        for source in sources:
            account.note(f"Did not read {source}, which has no dates.")
        return [table for table in tables if table.times is not None]
    if are_sheets and len({table.title for table in undated}) > 1:
        raise InputError(
            f"Several sheets hold a table without dates "
            f"({listed(table.title for table in undated)}); choose one with "
            f"{SHEET_OPTION}."
        )
    if len(sources) > 1 and len({frozenset(t.headers) for t in undated}) > 1:
        raise InputError(
            "The tables have different columns and no dates, so they can be neither "
            "stacked nor joined; add dates, or name their column with --time."
        )
    account.note("There are no dates, so row order was taken as time order.")
    return tables
