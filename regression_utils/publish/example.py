"""The study's report on the simulated plant, which runs and is kept like a chapter."""

import copy

from nbformat.v4 import new_code_cell, new_notebook

from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter, outputs

EXAMPLE_NAME = "example-report"

_CODE = """\
import pathlib, tempfile
from IPython.display import HTML, display
from regression_utils.plant.report.writing import write_example
with tempfile.TemporaryDirectory() as scratch:
    folder = pathlib.Path(scratch, "report")
    write_example(folder)
    display(HTML((folder / "report.html").read_text("utf-8")))"""


def example_run(book: Book) -> Chapter:
    """Return a notebook that is stored nowhere, and whose output is the report."""
    notebook = new_notebook(cells=[new_code_cell(_CODE)])
    return Chapter(book.root / EXAMPLE_NAME, notebook, copy.deepcopy(notebook))


def example_page(run: Chapter) -> bytes:
    """Return the report's HTML, once `example_run`'s notebook has run."""
    *_, (_, last) = (one for one in outputs(run.executed) if "data" in one[1])
    return last.data["text/html"].encode()
