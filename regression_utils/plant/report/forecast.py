"""The latest predictions, and the forecast with its record at each lead."""

from collections.abc import Iterator

import numpy as np

from regression_utils.plant.report import words
from regression_utils.plant.report.charts import Chart, broken_at_gaps
from regression_utils.plant.report.markup import element, paragraph, table
from regression_utils.plant.report.shown import Shown, spread
from regression_utils.plant.report.standing import stated_limit
from regression_utils.plant.report.words import Words, number, percent
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plots.style import BLACK, BLUE, PURPLE, RED

_RECENT_RESULTS = 90
_MOST_NEW_ROWS = 200
_MOST_LEADS = 14


def section(study: Study) -> Iterator[str]:
    """Yield each target's forecast and its replayed errors; nothing without --ahead."""
    spell = Words(study)
    for found in study.targets.values():
        if not len(found.forecast_rows):
            continue
        shown = Shown(study, found)
        leads = found.leads if shown.name == found.name else found.quantity_leads
        yield element("h3", spell.label(shown.name, shown.unit))
        yield _forecast(spell, shown, found.new_rows)
        given = (
            f"The file gives future values of {spell.names(found.given_ahead)}. The "
            "replay used their true values, so with forecast ones expect larger errors."
            if found.given_ahead
            else "Its inputs were unknown, as they are now."
        )
        yield paragraph(
            "This forecast was replayed through the record, and scored at each lead.",
            given if found.inputs else "",
            f"Every row of {spell.name(found.name)} is in predictions.csv.",
        )
        yield table(
            "Lead",
            [
                words.labeled("Typical error", shown.error_unit),
                "Baseline's error",
                "Inside 90% interval",
            ],
            {
                spell.duration(each.Index): [
                    number(shown.size(each.rmse)),
                    number(shown.size(each.baseline_rmse)),
                    percent(each.coverage),
                ]
                for each in leads.iloc[spread(len(leads), _MOST_LEADS)].itertuples()
            },
        )


def _forecast(spell: Words, shown: Shown, rows: np.ndarray) -> str:
    rows = rows[spread(len(rows), _MOST_LEADS)]
    cells = shown.at(rows).map(number).set_axis(["Predicted", "90% from", "to"], axis=1)
    for limit in shown.limits:
        if limit.average is None:
            side = "below" if limit.is_minimum else "above"
            heading = f"Chance {side} {stated_limit(limit)}"
            cells[heading] = limit.chances(rows).map(words.chance)
    by_time = {spell.moment(row): values for row, *values in cells.itertuples()}
    return table("Forecast for", list(cells), by_time)


def recent_chart(study: Study, found: TargetStudy) -> str:
    """Draw the last results and any new rows, with their intervals and limits."""
    spell, shown = Words(study), Shown(study, found)
    tested, new = found.tested, found.new_rows
    recent = tested.index[-_RECENT_RESULTS:].to_numpy()
    rows = shown.at(np.r_[recent, new[spread(len(new), _MOST_NEW_ROWS)]])
    results = (
        found.predictions if shown.name == found.name else found.quantity_predictions
    )
    observed = shown.in_unit(results.observed.reindex(rows.index))
    is_censored = rows.index.isin(tested.index[tested.censored != ""])

    chart = Chart(spell.label(shown.name, shown.unit), height=2.3)
    times = chart.times(spell.index, rows.index)
    chart.line(times, observed.mask(is_censored), "Observed", BLACK, "", zorder=3)
    if is_censored.any():
        key = words.capital(spell.censoring(found.quantity))
        chart.line(times, observed.where(is_censored), key, PURPLE, "", zorder=3)
    x, predicted, lower, upper = broken_at_gaps(times, *rows.to_numpy().T)
    chart.line(x, predicted, "Predicted", BLUE)
    chart.band(x, lower, upper, "90% interval")
    for limit in shown.limits:
        key = "Limit" if limit.average is None else "Limit on the mean"
        chart.level(shown.in_unit(limit.limit), key, RED)
    caption = (
        f"The last {len(recent)} results, from {spell.moment(recent[0])}, each "
        f"predicted before it was known. In all, {percent(found.coverage)} of "
        f"{len(tested):,} fell inside their interval."
    )
    if len(new):
        chart.axes.axvline(times[len(recent) - 1], color=BLACK, linestyle=":", lw=1)
        caption += (
            " Past the dotted line there are no results yet. For "
            f"{spell.moment(new[-1])}, expect {shown.expected(new[-1])}."
        )
    alt = f"Predictions whose intervals held {percent(found.coverage)} of the results."
    return chart.html(alt, caption)
