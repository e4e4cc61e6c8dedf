"""``report.ipynb``: the study as a short notebook, stored with its outputs."""

import json
from collections.abc import Mapping
from typing import Any

from regression_utils.datasets import SIMULATED_PLANT
from regression_utils.plant.study.findings import Study

_OPTIONS = {
    "targets": 'Such as ["tn_out"]; None for each removal',
    "inputs": 'Such as ["do", "mlss"]; None for every usable column',
    "horizon": 'How old the newest result is, such as "2d"',
    "ahead": 'How far to forecast, such as "7d"',
    "limits": 'Such as {"tn_out": 15}',
    "minimums": 'Such as {"do": 5}',
    "average": 'What the limits apply to, such as "month" or "30d"',
    "reading": 'Options of read_plant, such as {"date_order": "dmy"}',
}
_OPENING = """\
# Your study, to change and rerun

Change the options, then run all cells. That changes only this notebook. Once you have \
edited it, `study` never overwrites it."""
_RUN = """\
study = run_study(
    source,
    targets=targets,
    inputs=inputs,
    horizon=horizon,
    ahead=ahead,
    limits=limits,
    minimums=minimums,
    average=average,
    **reading,
)
study"""
_LAST = """\
rows = study.predictions().set_index("time")
rows.tail(7).loc[:, "observed":"kind"]"""
_CLOSING = """\
`study.predictions()` has every row, `study.results()` the scores, and \
`study.predict(new_rows)` predicts from a table of new inputs. To write the whole \
report with these options, run `study.report("another-folder")`."""


def notebook(study: Study, options: Mapping[str, Any], summary: str) -> str:
    """Return the notebook's text. `options` hold plain values, as JSON does."""
    paths = [path and path.absolute() for path in study.sources]
    names, source = "run_study", f"{[path and str(path) for path in paths]!r}"
    if paths == [SIMULATED_PLANT.absolute()]:
        names, source = "load_simulated_plant, run_study", "load_simulated_plant()"
    elif None in paths:
        source += "  # Put your table in place of None"
    settings = [f"from regression_utils import {names}", "", f"source = {source}"]
    settings += [f"{n} = {options[n]!r}  # {hint}" for n, hint in _OPTIONS.items()]
    # No header is in this table, so a notebook cannot take one for mathematics.
    last = study.predictions_of(list(study.targets)[-1]).tail(7).set_index("time")
    last = last.loc[:, "observed":"kind"]
    shown = {"text/plain": repr(last), "text/html": last.to_html(notebook=True)}
    cells = [
        _prose(_OPENING),
        _code(1, "\n".join(settings)) | {"metadata": {"tags": ["parameters"]}},
        _code(2, _RUN, {"text/plain": repr(study), "text/html": summary}),
        _prose(
            "The last rows of `predictions.csv`, which are those of the last target:"
        ),
        _code(3, _LAST, shown),
        _prose(_CLOSING),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {
        "cells": [cell | {"id": f"cell-{n}"} for n, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(whole, indent=1) + "\n"


def _prose(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(count: int, source: str, shown: Any = None) -> dict[str, Any]:
    common = {"execution_count": count, "metadata": {}}
    result = common | {"output_type": "execute_result", "data": shown}
    outputs = [result] if shown else []
    return common | {"cell_type": "code", "source": source, "outputs": outputs}
