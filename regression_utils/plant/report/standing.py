"""Where a limit stands, in words."""

from regression_utils.plant.files.wording import counted
from regression_utils.plant.report import words
from regression_utils.plant.report.words import Words, number, with_unit
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.permit.compliance import Permit
from regression_utils.plant.study.permit.periods import CALENDAR
from regression_utils.validation.history import DAY


def standing(study: Study, limit: Permit) -> str:
    """Say how often the limit was broken, and what the coming results must do."""
    unit = (
        "result"
        if limit.average is None
        else calendar_of(limit) or "overlapping period"
    )
    side = "below" if limit.is_minimum else "above"
    text = (
        f"{words.capital(subject(study, limit))} was {side} its limit of "
        f"{stated_limit(limit)} in {limit.breaches:,} of {counted(limit.judged, unit)}"
    )
    if limit.undecided:
        censored = Words(study).censoring(limit.column)
        text += f"; {limit.undecided:,} more depend on results {censored}"
    return f"{text}. {outlook(study, limit)}".strip()


def outlook(study: Study, limit: Permit) -> str:
    """Say what the coming results must do, and the chance that they will not."""
    now = limit.standing
    chance = words.chance(now.probability)
    if limit.average is None:
        return _single_results(study, limit)
    if calendar_of(limit) == "month":
        period = f"{now.start:%B %Y}"
    elif calendar_of(limit) == "week":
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


def _single_results(study: Study, limit: Permit) -> str:
    spell, rows = Words(study), study.targets[limit.target].new_rows
    if not len(rows):
        chance = words.chance(limit.standing.probability)
        return f"The chance that the next result breaks it is {chance}."
    chances = limit.chances(rows)
    worst, last = int(chances.idxmax()), int(rows[-1])
    text = f"The chance of a breach {spell.on(last)} is {words.chance(chances[last])}"
    if words.chance(chances[worst]) == words.chance(chances[last]):
        return text + ", and no higher before that" * (len(rows) > 1) + "."
    return (
        f"{text}; it is highest {spell.on(worst)}, at {words.chance(chances[worst])}."
    )


def calendar_of(limit: Permit) -> str:
    """Return "month" or "week" for a limit on calendar means, and else nothing."""
    name = str(limit.average).strip().lower()
    return name if name in CALENDAR else ""


def stated_limit(limit: Permit) -> str:
    """Return the limit as it was given, with its unit."""
    return with_unit(f"{limit.stated_limit:,.10g}", limit.unit)


def subject(study: Study, limit: Permit) -> str:
    """Name what is limited, for the middle of a sentence."""
    spell = Words(study)
    name = spell.name(limit.column)
    if limit.average is None:
        return name
    if calendar := calendar_of(limit):
        return f"the {calendar}ly mean of {name}"
    span = spell.clock.span(limit.average)
    return f"the mean of {name} over {spell.duration(span)}"
