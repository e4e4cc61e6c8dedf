"""Computed prose for notebooks: sentences, tables, and checks of what they claim."""

import re
import string
from collections.abc import Mapping
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display

from regression_utils.conventions import METADATA_KEY

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_MINUS = re.compile(r"(?<![^\s(\[|*])-(?=\d[\d,]*(\.\d+)?(?![-\d]))")
_MATH_OR_CODE = re.compile(r"(\$\$.*?\$\$|(?<!\\)\$.*?\$|(?<!\\)`.*?`)", re.DOTALL)


def say(text: str) -> None:
    """Show Markdown, usually an f-string whose numbers were just computed.

    A hyphen that serves as a number's sign is set as a minus sign. Text that
    comes from a user's file must pass through :func:`literal` first.
    """
    _show_markdown(_with_minus_signs(text.strip()))


def claim(holds: Any, text: str) -> None:
    """Guard a qualitative statement in the prose.

    If `holds` is false, a note appears and the notebook goes on. The tests and a
    strict build fail on that note.
    """
    if not holds:
        note = f"> **Check the text:** it is no longer true that {text}."
        _show_markdown(note, failed_claim=text)


def record(name: str, text: str) -> None:
    """Hand a computed result to the concordance page, without showing it here."""
    _show_markdown(f"<!-- {name}: {text} -->", record={name: _with_minus_signs(text)})


def table(
    frame: pd.DataFrame | pd.Series,
    formats: str | Mapping[str, str] = ".2f",
    *,
    index: bool = True,
) -> None:
    """Show a table, rounded so that it reads the same on every processor.

    Parameters
    ----------
    frame : DataFrame or Series
        Its labels and cells are shown as plain text.
    formats : str or mapping
        A format for all floats, such as ``".2f"``, or one for each column.
    index : bool
        Whether the row labels are shown.
    """
    frame = pd.DataFrame(frame)
    columns = []
    if index:
        for level, name in enumerate(frame.index.names):
            labels = frame.index.get_level_values(level)
            columns.append([_cell(name), ":--", *(_cell(one, "g") for one in labels)])
    for name, values in frame.items():
        spec = formats if isinstance(formats, str) else formats.get(name, ".2f")
        align = "--:" if pd.api.types.is_numeric_dtype(values) else ":--"
        columns.append([_cell(name), align, *(_cell(one, spec) for one in values)])
    rows = zip(*columns, strict=True)
    _show_markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))


def literal(text: object) -> str:
    """Escape text, so that Markdown shows it as it is and on one line.

    Examples
    --------
    >>> from regression_utils.prose import literal
    >>> print(literal("<b>$5"))
    &#60;b&#62;\\$5
    """
    # Entities, since not every Markdown reader honors a backslash before these.
    return _PUNCTUATION.sub(
        lambda mark: f"&#{ord(mark[0])};" if mark[0] in "<>&\\" else "\\" + mark[0],
        " ".join(str(text).split()),
    )


def _cell(value: Any, spec: str = "g") -> str:
    if isinstance(value, tuple):
        return ", ".join(_cell(part, spec) for part in value)
    if pd.isna(value):
        return ""
    if pd.api.types.is_float(value):
        text = format(value, spec)
        # The sign of a rounded zero differs between processors.
        if not re.search("[1-9]|inf", text):
            text = format(0.0, spec)
        return text.replace("-", "−")
    return f"{value:d}".replace("-", "−") if type(value) is int else literal(value)


def _with_minus_signs(text: str) -> str:
    parts = _MATH_OR_CODE.split(text)
    parts[::2] = [_MINUS.sub("−", part) for part in parts[::2]]
    return "".join(parts)


def _show_markdown(text: str, **details: Any) -> None:
    if not get_ipython():  # Code from a page, copied into a script.
        print(text)
        return
    metadata = {METADATA_KEY: details} if details else {}
    display({"text/markdown": text}, metadata=metadata, raw=True)
