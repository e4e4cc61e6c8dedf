"""A chapter's recipe, taken from its notebook as a reader would copy it."""

from itertools import dropwhile, takewhile
from types import SimpleNamespace

import pytest

from regression_utils.locations import BOOK
from regression_utils.publish.chapter import Chapter

HEADING = "## A recipe for your own table"


@pytest.fixture(scope="session")
def recipe():
    """Run the section's first visible cell alone, and give the names it defines."""

    def copy_from(number):
        (path,) = (BOOK / "notebooks").glob(f"{number}-*.ipynb")
        cells = Chapter.read(path).stored.cells
        _, *later = dropwhile(lambda cell: not cell.source.startswith(HEADING), cells)
        section = takewhile(lambda cell: not cell.source.startswith("## "), later)
        source = next(
            cell.source
            for cell in section
            if cell.cell_type == "code"
            and not {"prose", "plot"} & set(cell.metadata.get("tags", []))
        )
        names = {}
        exec(compile(source, f"the recipe of {path.name}", "exec"), names)
        return SimpleNamespace(**names)

    return copy_from
