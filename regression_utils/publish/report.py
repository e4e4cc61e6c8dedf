"""Run the report notebook on a plant's file, and write the study's four files."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from regression_utils.datasets import SIMULATED_PLANT
from regression_utils.plant.files.size import check_size
from regression_utils.publish.errors import BuildError
from regression_utils.publish.kernel import run_notebook
from regression_utils.publish.report_export import PROGRESS_VARIABLE
from regression_utils.publish.report_folder import checksum, staging
from regression_utils.publish.report_page import page

TEMPLATE = Path(__file__).with_name("report.ipynb")
_EXPORT = """from regression_utils.publish.report_export import export
export(study, ".")"""
_USERS_ERRORS = ("ValueError", "OSError", "PermissionError", "FileNotFoundError")


def write_report(
    file: Path | None, folder: Path, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Study ``file``, or the simulated plant, and return what ``results.json`` holds.

    ``options`` are the notebook's parameters, which `study_file` describes. If
    anything fails, ``folder`` is left as it was.
    """
    source = file or SIMULATED_PLANT
    if not source.is_file():
        raise ValueError(f"There is no file {str(source)!r}.")
    check_size(size=source.stat().st_size)
    name = source.name.encode(errors="replace").decode()
    with staging(folder, source) as scratch:
        digest = checksum(source)
        parameters = {"file": file and str(file.absolute()), **options}
        notebook = _run(parameters, scratch)
        if checksum(source) != digest:
            raise ValueError(f"{name!r} changed during the study: run it again.")
        results = json.loads((scratch / "results.json").read_text(encoding="utf-8"))
        results["input"] = {"name": name, "sha256": digest, "simulated": file is None}
        results["options"] = dict(options)
        texts = {
            "results.json": json.dumps(results, indent=2) + "\n",
            "report.html": page(notebook, f"Regression study: {name}"),
            "report.ipynb": nbformat.writes(notebook) + "\n",
        }
        for each, text in texts.items():
            (scratch / each).write_text(text, encoding="utf-8", newline="\n")
    return results


def _run(parameters: dict[str, Any], scratch: Path) -> NotebookNode:
    template = nbformat.read(TEMPLATE, as_version=4)
    # The user's copy lacks this cell, so that rerunning it overwrites nothing.
    template.cells.append(nbformat.v4.new_code_cell(_EXPORT))
    refusals: list[str] = []

    def note_refusal(cell: NotebookNode) -> None:
        errors = [each for each in cell.outputs if each.output_type == "error"]
        refusals.extend(each.evalue for each in errors if each.ename in _USERS_ERRORS)

    log = scratch / "progress"
    try:
        with _showing(log):
            notebook = run_notebook(
                template,
                name="The report",
                cwd=scratch,
                parameters=parameters,
                environment={PROGRESS_VARIABLE: str(log)},
                on_cell=note_refusal,
            )
    except BuildError:
        if refusals:
            raise ValueError(refusals[0]) from None
        raise
    notebook.cells.pop()
    notebook.metadata = template.metadata
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if "outputs" in cell:
            cell.outputs = [out for out in cell.outputs if out.output_type != "stream"]
    return nbformat.from_dict(notebook)


@contextlib.contextmanager
def _showing(log: Path) -> Iterator[None]:
    """Print the steps that the kernel adds to ``log``, as they come."""
    log.touch()
    done, start = threading.Event(), time.monotonic()

    def follow() -> None:
        shown = 0
        while not done.wait(0.2):
            for line in log.read_text(encoding="ascii").split("\n")[shown:-1]:
                shown += 1
                print(f"{time.monotonic() - start:4.0f} s  {line[1:-1]}", flush=True)

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        done.set()
        follower.join()
