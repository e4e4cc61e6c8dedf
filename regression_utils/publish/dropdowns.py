"""Grouping a notebook's cells into those in the open and those that are folded."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from regression_utils.conventions import FOLD_END, FOLD_KINDS

_OPENING = re.compile(rf"#### (({'|'.join(FOLD_KINDS)})\b.*)")
_EMPTY_HEADING = "<h4></h4>"


@dataclass
class Passage:
    """Cells that follow each other. A fold has a `title`, which begins with `kind`."""

    cells: list[NotebookNode] = field(default_factory=list)
    title: str = ""
    kind: str = ""


def passages(notebook: NotebookNode) -> list[Passage]:
    """Split the cells at each heading and at each mark that ends a fold."""
    found = [Passage()]
    for cell in notebook.cells:
        line = _first_line(cell)
        if opening := _OPENING.fullmatch(line):
            found.append(Passage(title=opening[1], kind=opening[2]))
        elif line.startswith("#") or line == FOLD_END:
            found.append(Passage())
        found[-1].cells.append(cell)
    return found


def words(cell: NotebookNode) -> str:
    """Return a cell's text without the line that opens or ends a fold."""
    line = _first_line(cell)
    if line == FOLD_END or _OPENING.fullmatch(line):
        return cell.source.partition("\n")[2].removeprefix(_EMPTY_HEADING).strip("\n")
    return cell.source


def collapsed(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells, arranged so that JupyterLab hides just what the site folds.

    It hides the cells after a collapsed heading, and stops only at another heading.
    """
    cells = []
    for cell in notebook.cells:
        line, text = _first_line(cell), words(cell)
        if _OPENING.fullmatch(line):
            closed = {"jp-MarkdownHeadingCollapsed": True}
            cells.append(new_markdown_cell(line, metadata=closed))
            cells += [new_markdown_cell(text)] if text else []
        elif line == FOLD_END:
            end = f"{FOLD_END}\n{_EMPTY_HEADING}\n\n{text}"
            cells.append(new_markdown_cell(end.rstrip()))
        else:
            cells.append(cell)
    return cells


def _first_line(cell: NotebookNode) -> str:
    line = cell.source.partition("\n")[0].rstrip()
    return line if cell.cell_type == "markdown" else ""
