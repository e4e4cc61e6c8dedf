"""The first screen: what to use, how far off it will be, and what that rests on."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from regression_utils.plant.files.wording import counted, listed
from regression_utils.plant.report import permit, words
from regression_utils.plant.report.forecast import recent_chart
from regression_utils.plant.report.laboratory import ageless_error
from regression_utils.plant.report.markup import bullets, element, group, paragraph
from regression_utils.plant.report.words import Words, percent
from regression_utils.plant.study.study import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plant.study.verdict import LEAST_SHARE

_MOST_WILD = 6
_USEFUL_GAIN = 0.05


def summary_html(study: Study) -> str:
    """Return the advice beside one chart, and then what the advice rests on."""
    advice = [paragraph(text, lead=lead) for lead, text in _advice(study)]
    chart = recent_chart(study, words.leading_target(study))
    return (
        group("opening", group("verdict", *advice), chart)
        + element("h3", "What this rests on")
        + bullets(_conditions(study))
    )


def summary_lines(study: Study) -> list[str]:
    """Return the advice, and what was left out or looks wrong, as plain text."""
    advice = [f"{lead} {text}" for lead, text in _advice(study)]
    return [*advice, *_left_out(study), *_wild(study), *study.alerts()]


def _advice(study: Study) -> Iterator[tuple[str, str]]:
    spell, first = Words(study), words.leading_target(study)
    for found in sorted(study.targets.values(), key=lambda each: each is not first):
        what, sentences = (_win if found.verdict.beats_baseline else _no_win)(
            spell, found
        )
        if found.equation.beats_baseline and not found.rests_on_doubtful:
            error = spell.amount(found.equation.rmse, found.name)
            sentences.append(
                "With no recent result, use the equation: it is off by "
                f"{error.replace('percentage ', '')}."
            )
        yield f"{spell.title(found.name)}: {what}.", " ".join(sentences)
        for limit in study.limits.values():
            if limit.target == found.name:
                yield "Permit.", permit.standing(study, limit)


def _win(spell: Words, found: TargetStudy) -> tuple[str, list[str]]:
    verdict = found.verdict
    share, ordinary = verdict.share, verdict.ordinary_share
    what = "use the model"
    if max(share, ordinary) < _USEFUL_GAIN:
        what = "the model helps, but only a little"
    elif share < LEAST_SHARE and found.wild.empty:
        what = "the model helps, but not in upsets"
    gain = f"{percent(share)} less than the best rule without the inputs"
    is_masked = ordinary - share > _USEFUL_GAIN and len(found.wild)
    if share < LEAST_SHARE or share < _USEFUL_GAIN <= ordinary or is_masked:
        gain = (
            f"{percent(ordinary)} less than the best rule without the inputs on "
            f"ordinary rows, {f'and {percent(share)}' if share > 0 else 'but no'} less "
            "with the largest errors counted in full"
        )
    sentences = [f"It is typically off by {_error(spell, found)}, which is {gain}."]
    if found.rests_on_doubtful and (without := found.verdict_without_doubtful):
        names = spell.names(found.rests_on_doubtful, 4)
        what = f"the model's win rests on {names}, which may be from the same sample"
        sentences.append(
            f"Without such columns, the gain is {percent(without.share)}."
            if without.beats_baseline
            else f"Without such columns, no gain is shown ({percent(without.share)})."
        )
        sentences.append("Name the columns that you know in time with --inputs.")
    elif found.carriers:
        sentences.append(f"It relies most on {spell.names(found.carriers)}.")
    else:
        sentences.append("No one input carries the gain.")
    return what, sentences


def _no_win(spell: Words, found: TargetStudy) -> tuple[str, list[str]]:
    verdict = found.verdict
    if verdict.is_exact:
        return "there is nothing left to predict", [
            f"{words.capital(words.method(verdict.best_baseline))} is exact. Check "
            "whether the results are stuck, calculated or below a detection limit."
        ]
    error = f"The predictions are typically off by {_error(spell, found)}."
    if verdict.scores.rmse[verdict.chosen] > (1 - _USEFUL_GAIN) * ageless_error(found):
        what = "go by its usual level"
        error += " They do little better than a plain average."
    else:
        what = "go by recent results"
    if verdict.share < -_USEFUL_GAIN:
        best = spell.amount(verdict.scores.rmse[verdict.best_baseline], found.name)
        error += (
            f" In hindsight, {words.method(verdict.best_baseline)} did better: {best}."
        )
    if not found.inputs:
        return what, ["There are no inputs to predict from.", error]
    shown = "The inputs were not shown to help"
    if verdict.detectable_share < 1:
        shown += (
            "; this record could have shown a cut in the error of about "
            f"{percent(verdict.detectable_share)} or more"
        )
    return what, [error, f"{shown}."]


def _error(spell: Words, found: TargetStudy) -> str:
    own = spell.amount(found.verdict.scores.rmse[found.verdict.chosen], found.name)
    if found.quantity == found.name:
        return own
    effluent = spell.amount(found.quantity_rmse, found.quantity)
    return f"{effluent} in the effluent ({own.replace('percentage ', '')} of removal)"


def _conditions(study: Study) -> Iterator[str]:
    spell = Words(study)
    yield from study.alerts()
    delay = spell.clock.span(study.horizon)
    known = (
        f"results at least {spell.duration(delay)} old."
        if delay
        else "results up to the previous row. If yours arrive later, run the study "
        "with --horizon."
    )
    inputs = dict.fromkeys(n for each in study.targets.values() for n in each.inputs)
    if inputs:
        yield (
            f"Each row was predicted from its own and earlier values of "
            f"{spell.names(inputs)}, and from {known} An input that predicts need "
            "not be a cause."
        )
    else:
        yield f"Each row was predicted from {known}"
    yield from _left_out(study)
    doubtful = dict.fromkeys(
        name
        for target, names in study.plan.doubtful.items()
        if study.targets[target].verdict.beats_baseline
        for name in names
    )
    if doubtful:
        yield (
            "Not recognized, and so perhaps results of the same sample: "
            f"{spell.names(doubtful)}. The statistics give the gain without them too."
        )
    yield from _wild(study)
    for found in study.targets.values():
        tested = found.tested
        if censored := int((tested.censored != "").sum()):
            yield (
                f"{spell.title(found.name)} is known only as below or above a limit in "
                f"{censored:,} of the {len(tested):,} tested rows."
            )
    if not study.dated:
        yield (
            "The table has no times, so row order was taken as time order. If the rows "
            "are sorted by anything else, such as size, the scores mean little."
        )


def _left_out(study: Study) -> Iterator[str]:
    spell = Words(study)
    by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    for reasons in study.plan.left_out.values():
        for name, reason in reasons.items():
            if name not in study.targets:
                by_reason[reason][spell.name(name)] = None
    for header, reason in study.plant.left_out.items():
        by_reason[reason][f"“{header}”"] = None
    for reason, names in by_reason.items():
        yield f"Left out {listed(names, quote=False)}: {reason}."


def _wild(study: Study) -> Iterator[str]:
    spell = Words(study)
    wild = pd.concat([found.wild for found in study.targets.values()])
    values = [
        f"{spell.name(each.column)} of "
        f"{words.with_unit(f'{each.value:,.8g}', spell.unit(each.column))} "
        f"{'on' if study.dated else 'in'} {spell.moment(int(each.row))}"
        for each in wild.drop_duplicates(["column", "row"]).itertuples()
    ]
    if values:
        more = ["and more"] * (len(values) > _MOST_WILD)
        yield (
            f"Check {counted(len(values), 'wild value')}, far from all the others: "
            f"{'; '.join(values[:_MOST_WILD] + more)}. Nothing was deleted, since an "
            "upset may be real."
        )
