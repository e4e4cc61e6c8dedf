"""The latest predictions, and the forecast with its record at each lead."""

from collections.abc import Iterator

import numpy as np

from regression_utils.plant.report import words
from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import element, paragraph, table
from regression_utils.plant.report.words import Words, number, percent
from regression_utils.plant.study.study import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plots.style import BLACK, BLUE, RED

_RECENT_RESULTS = 90
_MOST_NEW_ROWS = 200
_MOST_LEADS = 8


def section(study: Study) -> Iterator[str]:
    """Yield each target's forecast and its replayed errors; nothing without --ahead."""
    spell = Words(study)
    for found in study.targets.values():
        if found.leads.empty:
            continue
        leads, rows = found.leads, found.predictions
        yield element("h3", spell.label(found.name))
        ahead = rows[rows.kind == "forecast"]
        if len(ahead):
            yield table(
                "Forecast for",
                ["Predicted", "90% from", "to"],
                {
                    spell.moment(row): [number(x) for x in values]
                    for row, *values in ahead[["predicted", "lower", "upper"]]
                    .iloc[_spread(len(ahead))]
                    .itertuples()
                },
            )
        given = (
            f"The file gives future values of {spell.names(found.given_ahead)}. The "
            "replay used their true values, so with forecast ones expect larger errors."
            if found.given_ahead
            else "Its inputs were unknown, as they are now."
        )
        yield paragraph(
            "The same forecast was replayed through the record, and scored at each "
            "lead.",
            given if found.inputs else "",
            "Every forecast row is in predictions.csv.",
        )
        yield table(
            "Lead",
            ["Typical error", "Baseline's error", "Inside 90% interval"],
            {
                spell.duration(each.Index): [
                    number(each.rmse),
                    number(each.baseline_rmse),
                    percent(each.coverage),
                ]
                for each in leads.iloc[_spread(len(leads))].itertuples()
            },
        )


def recent_chart(study: Study, found: TargetStudy) -> str:
    """Draw the last results and any new rows, with their intervals and limits."""
    spell = Words(study)
    limits = [each for each in study.limits.values() if each.target == found.name]
    name = limits[0].column if limits else found.quantity
    rows = found.predictions if name == found.name else found.quantity_predictions
    tested = found.tested.index[-_RECENT_RESULTS:]
    new = found.predictions.index[found.predictions.index > tested[-1]]
    rows = rows.reindex(tested.union(new[_spread(len(new), _MOST_NEW_ROWS)]))
    rows, unit = rows[["observed", "predicted", "lower", "upper"]], spell.unit(name)
    if limits:
        rows, unit = rows.apply(limits[0].in_unit), limits[0].unit or unit

    chart = Chart(spell.label(name, unit), height=2.3)
    times = chart.times(spell.index, rows.index)
    chart.line(times, rows.observed, "Observed", BLACK, "", zorder=3)
    chart.line(times, rows.predicted, "Predicted", BLUE)
    chart.band(times, rows.lower, rows.upper, "90% interval")
    for limit in limits:
        if limit.column == name:
            key = "Limit" if limit.average is None else "Limit on the mean"
            chart.level(limits[0].in_unit(limit.limit), key, RED)
    caption = (
        f"The last {len(tested)} results, from {spell.moment(tested[0])}, each "
        f"predicted before it was known. In all, {percent(found.coverage)} of "
        f"{len(found.tested):,} fell inside their interval."
    )
    if len(new):
        chart.axes.axvline(times[len(tested) - 1], color=BLACK, linestyle=":", lw=1)
        last = rows.iloc[-1]
        caption += (
            " Past the dotted line there are no results yet. For "
            f"{spell.moment(new[-1])}, expect "
            f"{words.with_unit(number(last.predicted), unit)} ({number(last.lower)} to "
            f"{number(last.upper)})."
        )
    alt = f"Predictions whose intervals held {percent(found.coverage)} of the results."
    return chart.html(alt, caption)


def _spread(count: int, most: int = _MOST_LEADS) -> np.ndarray:
    """Pick at most so many of `count` places, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
