"""Phrases that the reader's notes and errors share."""

from collections.abc import Iterable


def quoted(text: object) -> str:
    """Return a user's text in quotes, on one line and of a readable length."""
    line = "".join(c if c.isprintable() else " " for c in str(text)[:81])
    return f'"{line[:77]}..."' if len(line) > 80 else f'"{line}"'


def listed(texts: Iterable[object], most: int = 12, *, quote: bool = True) -> str:
    """Return texts as a list in a sentence, in quotes unless they are our own words.

    Examples
    --------
    >>> listed("abc", quote=False), listed("abc", 1)
    ('a, b and c', '"a" and 2 more')
    """
    items = [quoted(text) if quote else str(text) for text in texts]
    if len(items) > most:
        items[most:] = [f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    """Return a count with its noun in the singular or the plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rename_option(header: str, name: str) -> str:
    """Return the option that renames a column, in both of its spellings."""
    old = quoted(header)
    return f'--rename {old[:-1]}={name}" (in Python, rename={{{old}: "{name}"}})'


def ignore_option(header: str) -> str:
    """Return the option that leaves a column out, in both of its spellings."""
    return f"--ignore {quoted(header)} (in Python, ignore=[{quoted(header)}])"
