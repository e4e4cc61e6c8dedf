"""The pieces of a page. Each takes plain text, so no header can become markup."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence

_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")


def text(plain: object) -> str:
    """Escape text, and keep a notebook from reading any of it as mathematics.

    Examples
    --------
    >>> text("<b>($/d)")
    '&lt;b&gt;(<span>$</span>/d)'
    """
    printable = "".join(c if c.isprintable() else " " for c in str(plain))
    escaped = html.escape(_MINUS.sub("−", printable))
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escaped)


def element(name: str, plain: object) -> str:
    """Return text inside a tag."""
    return f"<{name}>{text(plain)}</{name}>"


def paragraph(*sentences: str, lead: str = "") -> str:
    """Return the sentences that are not empty, after a `lead` in bold."""
    parts = [element("strong", lead)] * bool(lead) + [text(s) for s in sentences if s]
    return f"<p>{' '.join(parts)}</p>" if parts else ""


def bullets(items: Iterable[str]) -> str:
    """Return a list, or nothing if there are no items."""
    listed = "".join(element("li", item) for item in items)
    return f"<ul>{listed}</ul>" if listed else ""


def table(
    corner: str, columns: Sequence[str], rows: Mapping[str, Sequence[str]]
) -> str:
    """Return a table. On a phone, a wide one gives each row's label its own line."""
    head = "".join(element("th", name) for name in (corner, *columns))
    body = "".join(
        f'<tr><th scope="row">{text(label)}</th>'
        f"{''.join(element('td', cell) for cell in cells)}</tr>"
        for label, cells in rows.items()
    )
    kind = ' class="wide"' * (len(columns) > 3)
    return f"<table{kind}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def group(kind: str, *pieces: str) -> str:
    """Return pieces in a box of a class that the style sheet knows."""
    return f'<div class="{kind}">{"".join(pieces)}</div>'
