"""Where each limit stands, how often it was broken, and how good its chances were."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regression_utils.plant.files.wording import counted
from regression_utils.plant.report import words
from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import element, paragraph, table
from regression_utils.plant.report.words import Words, number, percent, with_unit
from regression_utils.plant.study.periods import CALENDAR
from regression_utils.plant.study.permit import Permit
from regression_utils.plant.study.study import Study
from regression_utils.plots.style import RED
from regression_utils.validation.history import DAY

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
        if calendar := _calendar(limit):
            yield _calibration(f"Part of the {calendar}", limit.by_stage)


def standing(study: Study, limit: Permit) -> str:
    """Say how often the limit was broken, and what the coming results must do."""
    unit = (
        "result" if limit.average is None else _calendar(limit) or "overlapping period"
    )
    side = "below" if limit.is_minimum else "above"
    text = (
        f"{words.capital(_subject(study, limit))} was {side} its limit of "
        f"{_stated(limit)} in {limit.breaches:,} of {counted(limit.judged, unit)}"
    )
    if limit.undecided:
        text += f"; {limit.undecided:,} more cannot be told from censored results"
    return f"{text}. {_outlook(study, limit)}".strip()


def _outlook(study: Study, limit: Permit) -> str:
    now = limit.standing
    chance = words.chance(now.probability)
    if limit.average is None:
        return f"The chance that the next result breaks it is {chance}."
    if _calendar(limit) == "month":
        period = f"{now.start:%B %Y}"
    elif _calendar(limit) == "week":
        period = f"the week from {words.date(now.start)}"
    elif study.dated:
        period = (
            f"the period to {words.date(now.end, time=Words(study).clock.step < DAY)}"
        )
    else:
        period = f"the period to row {now.end + 1:,}"
    if not now.known:
        return f"For {period}, with no result yet, the chance of a breach is {chance}."
    mean = with_unit(number(now.mean), limit.unit)
    text = f"For {period}, the mean of {counted(now.known, 'result')} is {mean}"
    if not now.remaining:
        outcome = "broken" if now.probability > 0.5 else "met"
        return f"{text}, and no more are due: the limit is {outcome}."
    rest = f"the remaining {now.remaining:,}" if now.remaining > 1 else "the last one"
    if now.required < 0 and now.probability == 1 and not limit.is_minimum:
        return f"{text}. A breach is certain, even if {rest} should be zero."
    if now.required < 0 and now.probability == 0 and limit.is_minimum:
        return f"{text}. The limit is met, even if {rest} should be zero."
    return (
        f"{text}. {words.capital(rest)} must "
        f"{'average' if now.remaining > 1 else 'be'} "
        f"{'at least' if limit.is_minimum else 'at most'} "
        f"{with_unit(number(now.required), limit.unit)}; the chance of a breach is "
        f"{chance}."
    )


def _calendar(limit: Permit) -> str:
    name = str(limit.average).strip().lower()
    return name if name in CALENDAR else ""


def _stated(limit: Permit) -> str:
    return with_unit(f"{limit.stated_limit:,.10g}", limit.unit)


def _bound(limit: Permit) -> str:
    return f"{'at least' if limit.is_minimum else 'at most'} {_stated(limit)}"


def _subject(study: Study, limit: Permit) -> str:
    spell = Words(study)
    name = spell.name(limit.column)
    if limit.average is None:
        return name
    if calendar := _calendar(limit):
        return f"the {calendar}ly mean of {name}"
    span = spell.clock.span(limit.average)
    return f"the mean of {name} over {spell.duration(span)}"


def _chart(study: Study, limit: Permit) -> str:
    title = words.capital(_subject(study, limit))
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
