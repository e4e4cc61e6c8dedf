"""Writing a study's files."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from regression_utils.datasets import SIMULATED_PLANT
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.size import check_size
from regression_utils.plant.predictions_file import encoding_for, write_predictions
from regression_utils.plant.report.document import page
from regression_utils.plant.report.folder import staging
from regression_utils.plant.report.notebook import notebook
from regression_utils.plant.report.provenance import describe
from regression_utils.plant.report.spreadsheet import write_workbook
from regression_utils.plant.report.summary import summary_html
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.run import run_study


def write_report(study: Study, folder: str | os.PathLike[str]) -> None:
    """Write the report's files. If anything fails, `folder` is left as it was."""
    study_and_report(lambda: study, study.sources, Path(folder))


def write_example(folder: str | os.PathLike[str]) -> None:
    """Write the report on the simulated plant's nitrogen, under a monthly limit."""
    study = run_study(
        SIMULATED_PLANT,
        targets=["re_tn"],
        horizon="1d",
        ahead="2d",
        limits={"tn_out": 15},
        average="month",
    )
    write_report(study, folder)


def study_and_report(
    run: Callable[[], Study], paths: Sequence[Path | None], folder: Path
) -> Study:
    """Make sure that `folder` can be written, then `run` the study and report it."""
    files = [path for path in paths if path and path.is_file()]
    for path in files:
        check_size(size=path.stat().st_size)
    with staging(folder, files) as scratch:
        source = describe(paths)
        stamps = [path.stat().st_mtime_ns for path in files]
        study = run()
        if stamps != [path.stat().st_mtime_ns for path in files]:
            raise InputError(f"{source['name']} changed while it was read: try again.")
        results = study.results() | {"input": source}
        summary = summary_html(study)
        texts = {
            "results.json": json.dumps(results, indent=2, allow_nan=False) + "\n",
            "report.html": page(study, summary, results),
            "report.ipynb": notebook(study, results["options"], summary),
        }
        for name, text in texts.items():
            (scratch / name).write_text(text, encoding="utf-8", newline="\n")
        write_workbook(study, scratch / "equation.xlsx")
        _write_predictions(study, scratch / "predictions.csv")
    return study


def _write_predictions(study: Study, path: Path) -> None:
    names = [*study.targets, *study.limits]
    names += [name for found in study.targets.values() for name in found.inputs]
    with path.open("w", encoding=encoding_for(names), newline="") as stream:
        for number, name in enumerate(study.targets):
            write_predictions(study.predictions_of(name), stream, header=not number)
