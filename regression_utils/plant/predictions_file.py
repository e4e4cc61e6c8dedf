"""Predictions as CSV, for ``predictions.csv`` and for the ``predict`` command."""

from collections.abc import Iterable
from typing import TextIO

import numpy as np
import pandas as pd

_CHUNK_ROWS = 50_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def encoding_for(names: Iterable[str]) -> str:
    """Return UTF-8, with the mark that Excel needs if a name is not ASCII."""
    return "utf-8" if all(name.isascii() for name in names) else "utf-8-sig"


def write_predictions(rows: pd.DataFrame, stream: TextIO, header: bool = True) -> None:
    """Write rows of `Study.predictions`, with no text that a spreadsheet would run."""
    if header:
        stream.write(",".join(map(_as_text, rows.columns)) + "\n")
    # pandas formats each cell in Python, which takes minutes on a million rows.
    is_number = [pd.api.types.is_numeric_dtype(kind) for kind in rows.dtypes]
    rows = rows if is_number[0] else rows.assign(time=rows.time.astype(str))
    for start in range(0, len(rows), _CHUNK_ROWS):
        chunk = rows.iloc[start : start + _CHUNK_ROWS]
        columns = [
            _numbers(column) if numeric else _texts(column)
            for numeric, (_, column) in zip(is_number, chunk.items(), strict=True)
        ]
        stream.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _numbers(column: pd.Series) -> list[str]:
    text = "%.10g," * len(column) % tuple(column.tolist())
    return text.replace("nan", "").split(",")[:-1]


def _texts(column: pd.Series) -> list[str]:
    if column.name == "time":
        return column.tolist()
    codes, distinct = pd.factorize(column)
    return np.array([_as_text(text) for text in distinct], object)[codes].tolist()


def _as_text(text: str) -> str:
    text = "'" * text.startswith(_FORMULA_STARTS) + text
    if any(mark in text for mark in ',"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text
