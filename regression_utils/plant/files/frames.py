"""The table in a DataFrame."""

import re

import numpy as np
import pandas as pd

from regression_utils.plant.files.cells import kind_of
from regression_utils.plant.files.decimals import with_decimal
from regression_utils.plant.files.grid import tables_from_rows
from regression_utils.plant.files.layout import numbered
from regression_utils.plant.files.options import Options
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import Cells, Table


def read_frame(frame: pd.DataFrame, options: Options) -> list[Table]:
    """Return what the frame's file would give. The frame is not changed."""
    columns = [column for _, column in frame.items()]
    headers = [_header(name) for name in frame.columns]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        is_time = isinstance(index, pd.DatetimeIndex)
        is_copy = index.name is not None and _header(index.name) in headers
        if not is_copy and (index.name is not None or index.dtype.kind not in "iu"):
            columns.insert(0, pd.Series(index))
            headers.insert(0, _header(index.name) or ("time" if is_time else ""))
    if not len(frame) or not columns:
        return []
    cells = [Cells.of(column) for column in columns]
    rows = np.arange(1, len(frame) + 1)
    tables = [Table(numbered(headers), [""] * len(cells), cells, rows)]
    # pandas may have taken a title, or a row of days, for the header.
    names = sum(kind_of(header) == "text" for header in headers)
    if 2 * names < len(headers) and any(c.texts is not None for c in cells):
        values = zip(
            *(c.astype(object).to_numpy(na_value="") for c in columns), strict=True
        )
        top = [] if isinstance(frame.columns, pd.RangeIndex) else [headers]
        tables = tables_from_rows([*top, *values], "", options) or tables
    for table in tables:
        check_size(rows=len(table.rows), columns=len(table.cells), subject="The table")
    return [with_decimal(table, options) for table in tables]


def _header(name: object) -> str:
    parts = name if isinstance(name, tuple) else [name]
    text = " ".join(str(part) for part in parts if part is not None)
    return " ".join(re.sub(r"Unnamed: \d+\w*", "", text).split())
