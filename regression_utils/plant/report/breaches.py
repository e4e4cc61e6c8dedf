"""Where each limit stands, how often it was broken, and how good its chances were."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regression_utils.plant.files.wording import counted
from regression_utils.plant.report import words
from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import element, paragraph, table
from regression_utils.plant.report.standing import (
    calendar_of,
    standing,
    stated_limit,
    subject,
)
from regression_utils.plant.report.words import Words, number, percent
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.permit.compliance import Permit
from regression_utils.plots.style import RED

_FEW_EVENTS = 10


def section(study: Study) -> Iterator[str]:
    """Yield each limit's record and the test of its chances; nothing without limits."""
    spell = Words(study)
    for limit in study.limits.values():
        yield element("h3", f"{spell.title(limit.column)}: {_bound(limit)}")
        yield paragraph(standing(study, limit))
        if limit.judged:
            yield _chart(study, limit)
        if limit.tested.empty:
            yield paragraph("There are too few results to test the chances.")
            continue
        yield paragraph(_skill(limit))
        yield _calibration("Chance given", limit.calibration)
        if calendar := calendar_of(limit):
            yield _calibration(f"Part of the {calendar}", limit.by_stage)


def _bound(limit: Permit) -> str:
    return f"{'at least' if limit.is_minimum else 'at most'} {stated_limit(limit)}"


def _chart(study: Study, limit: Permit) -> str:
    title = words.capital(subject(study, limit))
    chart = Chart(words.labeled(title, limit.unit))
    values = np.full(len(study.plant.table), np.nan)
    values[limit.history.index] = limit.in_unit(limit.history.value.to_numpy())
    chart.record(study.plant.table.index, values, "Observed")
    chart.level(limit.stated_limit, "Limit", RED)
    alt = f"The limit was broken {counted(limit.breaches, 'time')} in {limit.judged:,}."
    return chart.html(alt, "The whole record against the limit.")


def _skill(limit: Permit) -> str:
    text = (
        "Each chance was replayed from what was known at the time. Their Brier score "
        f"is {number(limit.brier, 2)}, against {number(limit.base_rate_brier, 2)} for "
        "always quoting the share of earlier breaches; lower is better."
    )
    if limit.brier >= limit.base_rate_brier:
        text += " So they were no help here."
    elif limit.brier > 0.95 * limit.base_rate_brier:
        text += " So they were of little help here."
    if min(limit.breaches, limit.judged - limit.breaches) < _FEW_EVENTS:
        text += " One outcome is too rare here to show that they are calibrated."
    return text


def _calibration(corner: str, bands: pd.DataFrame) -> str:
    return table(
        corner,
        ["Rows", "Mean chance", "Share broken"],
        {
            str(name): [
                f"{row.rows:,.0f}",
                percent(row.predicted),
                percent(row.observed),
            ]
            for name, row in bands.iterrows()
        },
    )
