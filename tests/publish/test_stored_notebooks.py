"""The book's notebooks as stored, which is how GitHub and JupyterLab show them."""

import ast
import re
from urllib.parse import urlsplit

import pytest

from regression_utils.locations import BOOK
from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter, code_cells, details, outputs
from regression_utils.publish.refresh import tidy

pytestmark = pytest.mark.parametrize(
    "path", Book(BOOK).notebooks(), ids=lambda path: path.stem
)


def test_it_has_its_pictures_and_opens_folded(path):
    notebook = Chapter.read(path).stored
    figures = [output for _, output in outputs(notebook) if "figure" in details(output)]
    assert all("image/png" in output.data for output in figures)
    assert tidy(notebook) == notebook


def test_its_links_lead_to_files_that_read_without_a_build(path):
    notebook = Chapter.read(path).stored
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    texts += [
        one.get("data", {}).get("text/markdown", "") for _, one in outputs(notebook)
    ]
    for link in map(urlsplit, re.findall(r"\]\(([^)\s]+)\)", "\n".join(texts))):
        if link.path and not link.scheme:
            target = path.parent / link.path
            assert target.is_file(), link.path
            if target.suffix == ".md":
                assert not re.search(r"\{\{ |```\{", target.read_text("utf-8")), (
                    link.path
                )


def test_each_claim_can_end_the_sentence_of_its_note(path):
    """The note reads "it is no longer true that ...", and adds the full stop."""
    code = "\n".join(cell.source for cell in code_cells(Chapter.read(path).stored))
    texts = [
        node.args[1].value
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) == "claim"
        and isinstance(node.args[1], ast.Constant)
    ]
    fragment = re.compile(r"^\S+$|^(and|but|yet|so|or|that|The|A) |[.:;]$")
    assert not list(filter(fragment.search, texts))
