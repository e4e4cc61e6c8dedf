"""Filling a Markdown page with results and places from the executed chapters.

``{{ value 10 slope }}`` becomes what chapter 10 passed to ``record("slope", ...)``.
``{{ place 02 eq-5 }}`` becomes a link to chapter 2's ``<!-- handbook: eq-5 -->``.
``<!-- offer: archives -->`` becomes links to files that only a built site has.
"""

import re

from regression_utils.publish.chapter import details, outputs
from regression_utils.publish.errors import BuildError
from regression_utils.publish.page import Page

_PLACEHOLDER = re.compile(r"\{\{ (value|place) (\S+) (\S+) \}\}")
_OFFER = re.compile(r"<!-- offer: (\S+) -->|\{\{ (pdf) \}\}")
_NEXT_NUMBER = {
    "eq": (r"\\tag\{([\w.]+)\}", "Equation"),
    "fig": (r"\*\*Figure ([\d.]+)\.\*\*", "Figure"),
}


def fill(text: str, name: str, pages: list[Page]) -> str:
    """Replace the placeholders in the `text` of the page called `name`."""
    by_key = {page.chapter.key: page for page in pages}

    def replacement(match: re.Match[str]) -> str:
        kind, key, item = match.groups()
        if key not in by_key:
            raise BuildError(f"{name} refers to chapter {key}, which is not listed.")
        page = by_key[key]
        found = _value(page, item) if kind == "value" else _place(page, item)
        if found is None:
            raise BuildError(
                f"{name} needs the {kind} {item} from {page.chapter.name}, "
                "which does not give it."
            )
        return found

    return _PLACEHOLDER.sub(replacement, text)


def fill_offers(text: str, offers: dict[str, str]) -> str:
    """Put in each offer that this build can make, and drop the others."""
    return _OFFER.sub(lambda match: offers.get(match[1] or match[2], ""), text)


def _value(page: Page, item: str) -> str | None:
    for _, output in outputs(page.chapter.executed):
        if item in details(output).get("record", {}):
            return details(output)["record"][item]
    return None


def _place(page: Page, item: str) -> str | None:
    _, target, after = page.text.partition(f"(handbook-{item})=")
    if not target:
        return None
    text = f"Chapter {int(page.chapter.key)}"
    if kind := _NEXT_NUMBER.get(item.partition("-")[0]):
        pattern, word = kind
        if not (number := re.search(pattern, after)):
            return None
        text = f"{word} {number[1]}"
    return f"[{text}](#handbook-{item})"
