"""A notebook as it is stored, beside the same notebook as it ran."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from regression_utils.conventions import METADATA_KEY
from regression_utils.publish.errors import BuildError


@dataclass
class Chapter:
    """A notebook of the book. Until it has run, `executed` is a copy of `stored`."""

    path: Path
    stored: NotebookNode
    executed: NotebookNode
    #: Why the stored outputs stand in for a run, if they do.
    not_rerun: str = ""

    @classmethod
    def read(cls, path: Path) -> "Chapter":
        try:
            stored = nbformat.read(path, as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise BuildError(f"{path.name} is not a notebook: {error}") from error
        return cls(path, stored, copy.deepcopy(stored))

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def key(self) -> str:
        """The two digits that begin a chapter's name, or a page's whole name."""
        digits = self.name.partition("-")[0]
        return digits if digits.isdigit() else self.name

    @property
    def needs_download(self) -> list[str]:
        """The measured files that the chapter reads."""
        names = self.stored.metadata.get(METADATA_KEY, {}).get("needs_download", [])
        # In a copy of the book that version 1.0 wrote, true stands for its one file.
        return ["henan_aao_2020.csv"] if names is True else names


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook: NotebookNode) -> Iterator[tuple[int, NotebookNode]]:
    """Yield every output with the number of its cell, counted from one."""
    for number, cell in enumerate(notebook.cells, start=1):
        for output in cell.get("outputs", []):
            yield number, output


def details(output: NotebookNode) -> dict[str, Any]:
    """Return what `prose` and `plots` attached to an output for the build."""
    return output.get("metadata", {}).get(METADATA_KEY, {})
