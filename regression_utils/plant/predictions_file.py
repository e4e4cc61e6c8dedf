"""Predictions as CSV, for ``predictions.csv`` and for the ``predict`` command."""

from collections.abc import Iterable
from typing import TextIO

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def encoding_for(names: Iterable[str]) -> str:
    """Return UTF-8, with the mark that Excel needs if a name is not ASCII."""
    return "utf-8" if all(name.isascii() for name in names) else "utf-8-sig"


def write_predictions(rows: pd.DataFrame, stream: TextIO, header: bool = True) -> None:
    """Write rows of `Study.predictions`, with no text that a spreadsheet would run."""
    texts = {
        name: rows[name].astype("category").cat.rename_categories(_as_text)
        for name in ("target", "flag")
    }
    rows.assign(**texts).to_csv(
        stream, header=header, index=False, float_format="%.10g", lineterminator="\n"
    )


def _as_text(text: str) -> str:
    return "'" * text.startswith(_FORMULA_STARTS) + text
