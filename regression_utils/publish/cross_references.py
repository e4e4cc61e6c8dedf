"""A Sphinx extension that links "Equation 7.5" and anchors the glossary's terms."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_NUMBER = r"\d+\.\d+(?![.]?\d)"
_MENTION = re.compile(
    rf"\b(equation|figure|exercise)(?:\s{_NUMBER}"
    rf"|s\s{_NUMBER}(?:(?:,|,?\sand|\sor|\sto)\s{_NUMBER})*)",
    re.IGNORECASE,
)
_NEVER_LINKED = (
    nodes.title,
    nodes.literal,
    nodes.math,
    nodes.FixedTextElement,
    nodes.reference,
    addnodes.pending_xref,
)
_OWN_NUMBER = re.compile(r"Figure \d+\.\d+\.")
_GLOSSARY = "book/glossary"
_SYNONYMS = "Also:"


def label(kind: str, number: str) -> str:
    """Return the anchor of an equation, a figure or an exercise."""
    # In LaTeX, Sphinx drops each anchor that begins with "equation-".
    return f"{kind}.{number}".lower().replace("equation", "eq").replace(".", "-")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", _link_mentions)
    app.connect("doctree-read", _anchor_terms)
    app.set_html_assets_policy("always")  # The search page typesets its snippets.
    return {"parallel_read_safe": True}


def _link_mentions(app: Sphinx, page: nodes.document) -> None:
    for text in list(page.findall(nodes.Text)):
        if _MENTION.search(text) and _may_link(text):
            text.parent.replace(text, list(_linked(str(text), app.env.docname)))


def _may_link(text: nodes.Text) -> bool:
    node = text.parent
    if isinstance(node, nodes.strong) and _OWN_NUMBER.fullmatch(text):
        return False
    while node is not None and not isinstance(node, _NEVER_LINKED):
        node = node.parent
    return node is None


def _linked(text: str, page: str) -> Iterator[nodes.Node]:
    done = 0
    for mention in _MENTION.finditer(text):
        numbers = re.compile(_NUMBER).finditer(text, *mention.span())
        for position, number in enumerate(numbers):
            start = number.start() if position else mention.start()
            yield nodes.Text(text[done:start])
            done = number.end()
            # A number that the book lacks is another book's, and stays plain.
            yield addnodes.pending_xref(
                "",
                nodes.inline("", text[start:done]),
                refdoc=page,
                refdomain="std",
                reftype="ref",
                reftarget=label(mention[1], number[0]),
                refexplicit=True,
            )
    yield nodes.Text(text[done:])


def _anchor_terms(app: Sphinx, page: nodes.document) -> None:
    """Let a link or a search for a term, or for one of its synonyms, land on it."""
    if app.env.docname != _GLOSSARY:
        return
    for entry in list(page.findall(nodes.definition_list_item)):
        term, *definitions = entry.children
        anchor = nodes.make_id(f"term {term.astext()}")
        term["ids"].append(anchor)
        names = [term.astext(), *re.split(r"[,()]| and ", term.astext())]
        for definition in definitions:
            names += definition.astext().partition(_SYNONYMS)[2].rstrip(".").split(",")
        entries = [
            ("single", name, anchor, "main", None)
            for name in dict.fromkeys(map(str.strip, names))
            if name
        ]
        definitions[0].insert(0, addnodes.index(entries=entries))
