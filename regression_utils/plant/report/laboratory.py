"""Whether a model is worth having, by how old the last result is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import element, paragraph
from regression_utils.plant.report.words import Words, number, percent
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plots.style import BLUE, RED

_USEFUL_GAIN = 0.1


def section(study: Study) -> Iterator[str]:
    """Yield the errors of the model and the baseline against the last result's age."""
    spell = Words(study)
    if not study.inputs:
        return
    yield paragraph(
        "A fresh result is hard to beat, and an old one is not. Find how late your own "
        "results arrive: the gap between the lines is what the inputs add there. Only "
        "the gain in the summary has been tested against chance."
    )
    for found in study.targets.values():
        yield element("h3", spell.title(found.name))
        errors = found.by_age.dropna()
        finding = _finding(spell, found, errors)
        yield paragraph(finding)
        yield _chart(spell, found, errors, finding)


def _finding(spell: Words, found: TargetStudy, errors: pd.DataFrame) -> str:
    first, last = errors.iloc[0], errors.iloc[-1]
    text = (
        f"With a result {spell.duration(errors.index[0])} old, the model is typically "
        f"off by {spell.amount(first.model, found.name)} and the baseline by "
        f"{number(first.baseline, 2)}. With no recent result, that is "
        f"{number(last.model, 2)} against "
        f"{number(last.baseline, 2)}."
    )
    useful = (errors.model < (1 - _USEFUL_GAIN) * errors.baseline).to_numpy()
    gain = f"cuts the error by {percent(_USEFUL_GAIN)} or more"
    if useful.all():
        return f"{text} The model {gain} at every age."
    if not useful.any():
        return f"{text} At no age does the model cut the error by a tenth."
    if not useful[useful.argmax() :].all():
        return f"{text} The model {gain} only at some ages."
    if np.isinf(age := errors.index[useful.argmax()]):
        return f"{text} The model {gain} only when there is no recent result."
    return f"{text} The model {gain} once results are {spell.duration(age)} old."


def _chart(spell: Words, found: TargetStudy, errors: pd.DataFrame, finding: str) -> str:
    unit = spell.error_unit(found.name)
    title = f"Typical error ({unit})" if unit else "Typical error"
    across = "Age of the last result" + ("" if spell.clock.dated else " (rows)")
    chart = Chart(title, across, height=1.7)
    places = np.arange(len(errors))
    chart.line(
        places, errors.baseline, "Baseline, without the inputs", RED, "--", marker="s"
    )
    chart.line(places, errors.model, "Model", BLUE, marker="o")
    labels = [
        "never" if np.isinf(age) else spell.duration(age, short=True)
        for age in errors.index
    ]
    chart.axes.set_xticks(places, labels)
    chart.axes.set_ylim(0, 1.1 * errors.max(axis=None) or 1)
    return chart.html(finding)
