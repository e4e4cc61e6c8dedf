"""The replay's scores, the test of the gain, and the inputs that carry it."""

from collections.abc import Iterator

from regression_utils.plant.report import words
from regression_utils.plant.report.forecast import recent_chart
from regression_utils.plant.report.markup import element, paragraph, table
from regression_utils.plant.report.words import Words, number, percent
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.target_study import TargetStudy

_MOST_INPUTS = 8


def section(study: Study) -> Iterator[str]:
    """Yield the method in brief, and each target's evidence."""
    spell = Words(study)
    yield paragraph(
        "The record was replayed: each result was predicted from what was known "
        "before it. The model blends many small ones, and the simple rules below, by "
        "their past errors. A baseline is any method that does without the inputs. "
        "The typical error is the root mean square (RMSE), and MAE is the mean size "
        "of the errors. R² is 1 for perfect predictions, and below 0 for ones worse "
        "than the tested rows' own mean."
    )
    for found in study.targets.values():
        yield element("h3", spell.label(found.name))
        if found is not words.leading_target(study):
            yield recent_chart(study, found)
        yield paragraph(_gain(spell, found), _without_doubtful(spell, study, found))
        yield table(
            "Method",
            ["RMSE", "MAE", "R²"],
            {
                words.capital(words.method(str(name))): [
                    number(row.rmse),
                    number(row.mae),
                    words.r2(row.r2),
                ]
                for name, row in found.verdict.ranked.iterrows()
            },
        )
        yield paragraph(_intervals(spell, found))
        if found.verdict.beats_baseline and len(found.importance) > 1:
            yield from _importance(spell, found)


def _gain(spell: Words, found: TargetStudy) -> str:
    verdict = found.verdict
    text = (
        f"On {len(found.tested):,} tested rows, the best baseline is "
        f"{words.method(verdict.best_baseline)}."
    )
    if verdict.is_exact or not found.inputs:
        return text
    low, high = (number(end, 2) for end in verdict.gain_interval)
    text += (
        f" The model's gain in RMSE is {spell.amount(verdict.gain, found.name)} "
        f"(90% interval {low} to {high}), or {percent(verdict.share)}."
    )
    p_value = words.p_value(verdict.p_value)
    if not verdict.beats_baseline:
        return f"{text} That is not enough to show that the inputs help ({p_value})."
    text += f" The test shows that the inputs carry information ({p_value})."
    if verdict.gain_interval[0] <= 0:
        text += " The interval includes zero, so how much of it pays off is uncertain."
    return text


def _without_doubtful(spell: Words, study: Study, found: TargetStudy) -> str:
    if not (without := found.verdict_without_doubtful):
        return ""
    return (
        f"Without {spell.names(study.plan.doubtful[found.name])}, the gain is "
        f"{spell.amount(without.gain, found.name)}, or {percent(without.share)} "
        f"({words.p_value(without.p_value)})."
    )


def _intervals(spell: Words, found: TargetStudy) -> str:
    tested = found.tested
    width = spell.amount((tested.upper - tested.lower).median(), found.name)
    text = (
        f"The 90% intervals held {found.coverage:.1%} of the tested rows, and their "
        f"median width is {width}."
    )
    if abs(found.coverage - 0.9) <= 0.05:
        return text
    if abs(found.coverage - 0.9) <= 2 * (0.9 * 0.1 / len(tested)) ** 0.5:
        return f"{text} On so few rows, that is within chance of 90%."
    if found.coverage < 0.9:
        return f"{text} They were too narrow for the errors that came later."
    return f"{text} They were wider than they needed to be."


def _importance(spell: Words, found: TargetStudy) -> Iterator[str]:
    yield paragraph(
        "Each input was blanked in turn, to see how much the error rises. Inputs that "
        "move together can stand in for each other."
    )
    yield table(
        "Input",
        ["Rise in RMSE", "Test"],
        {
            spell.title(str(name)): [number(row.rise, 2), words.p_value(row.p_value)]
            for name, row in found.importance.head(_MOST_INPUTS).iterrows()
        },
    )
