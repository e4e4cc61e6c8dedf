"""Storing fresh outputs in the notebooks, in a form that a rerun repeats exactly."""

import base64
import copy
import io

import nbformat
from nbformat import NotebookNode
from PIL import Image, ImageChops

from regression_utils.conventions import METADATA_KEY, PLOT_TAG, PROSE_TAG
from regression_utils.publish.book import Book
from regression_utils.publish.chapter import Chapter, code_cells, details, outputs
from regression_utils.publish.checks import faults
from regression_utils.publish.dropdowns import collapsed
from regression_utils.publish.errors import BuildError
from regression_utils.publish.execution import run_chapters

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
# Reducing a picture to a palette may shift a color by this much, of 255.
_PALETTE_STEP = 16


def refresh(book: Book, prefixes: list[str]) -> None:
    """Rerun and store the notebooks whose names begin with `prefixes`, or all."""
    paths = book.notebooks()
    for prefix in prefixes:
        if not any(path.name.startswith(prefix) for path in paths):
            raise BuildError(f"No notebook's name begins with {prefix}.")
    wanted = tuple(prefixes or [""])
    chapters = [Chapter.read(path) for path in paths if path.name.startswith(wanted)]
    run_chapters(book, chapters)
    problems = []
    for chapter in chapters:
        found = list(faults(chapter))
        if Chapter.read(chapter.path).stored != chapter.stored:
            found.append(f"{chapter.name} was edited while it ran.")
        if not found:
            store(chapter)
        problems += found
    if problems:
        raise BuildError(
            "\n".join(["These notebooks are left as they were:", *problems])
        )


def store(chapter: Chapter) -> None:
    """Write a chapter's run over its notebook, without sliders or timings."""
    notebook = tidy(chapter.executed)
    earlier = {
        details(output).get("figure"): output.get("data", {}).get("image/png")
        for _, output in outputs(chapter.stored)
    }
    for _, output in outputs(notebook):
        output.get("data", {}).pop("text/html", None)
        name = details(output).get("figure")
        if (
            name
            and earlier.get(name)
            and _alike(earlier[name], output.data["image/png"])
        ):
            output.data["image/png"] = earlier[name]
    draft = chapter.path.with_name(f".{chapter.path.name}")
    draft.write_bytes(nbformat.writes(notebook).encode() + b"\n")
    draft.replace(chapter.path)


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Return a copy that is numbered afresh and opens folded in JupyterLab."""
    notebook = copy.deepcopy(notebook)
    kept = {key: one for key, one in notebook.metadata.items() if key == METADATA_KEY}
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": _KERNEL, "language_info": {"name": "python"}, **kept}
    )
    notebook.nbformat_minor = 5
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        if PROSE_TAG in tags or PLOT_TAG in tags:
            cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.cells = collapsed(notebook)
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
    for count, cell in enumerate(code_cells(notebook), start=1):
        cell.execution_count = count
        cell.outputs = _joined_streams(cell.outputs)
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    return notebook


def _alike(*pictures: str) -> bool:
    old, new = (
        Image.open(io.BytesIO(base64.b64decode(one))).convert("RGB") for one in pictures
    )
    difference = ImageChops.difference(old, new)
    return old.size == new.size and max(difference.tobytes()) <= _PALETTE_STEP


def _joined_streams(pieces: list[NotebookNode]) -> list[NotebookNode]:
    # The kernel sends printed text in pieces whose sizes depend on timing.
    joined: list[NotebookNode] = []
    for piece in pieces:
        if joined and "name" in piece and joined[-1].get("name") == piece.name:
            joined[-1].text += piece.text
        else:
            joined.append(piece)
    return joined
