"""The first screen: what to use, how far off it will be, and what that rests on."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from regression_utils.plant.columns import CONCENTRATIONS
from regression_utils.plant.files.wording import counted, listed
from regression_utils.plant.report import words
from regression_utils.plant.report.advice import advice
from regression_utils.plant.report.forecast import recent_chart
from regression_utils.plant.report.markup import bullets, element, group, paragraph
from regression_utils.plant.report.words import Words
from regression_utils.plant.study.findings import Study

_MOST_WILD = 6


def summary_html(study: Study) -> str:
    """Return the advice around one chart, and then what the advice rests on."""
    first, others = (
        [paragraph(text, lead=lead) for lead, text in part] for part in advice(study)
    )
    chart = recent_chart(study, words.leading_target(study))
    rest = group("verdict others", *others) if others else ""
    return (
        group("opening", group("verdict first", *first), chart, rest)
        + element("h3", "What this rests on")
        + bullets(_conditions(study))
    )


def summary_lines(study: Study) -> list[str]:
    """Return the advice, and what was left out or looks wrong, as plain text."""
    lines = [f"{lead} {text}" for part in advice(study) for lead, text in part]
    return [*lines, *_left_out(study), *_wild(study)]


def _conditions(study: Study) -> Iterator[str]:
    spell = Words(study)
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
            f"{spell.names(doubtful)}. If you know them in time, name your inputs "
            "with --inputs."
        )
    yield from _wild(study)
    for found in study.targets.values():
        tested = found.tested
        if censored := int((tested.censored != "").sum()):
            yield (
                f"{spell.title(found.quantity)} is {spell.censoring(found.quantity)} "
                f"in {censored:,} of the {len(tested):,} tested rows. Means and charts "
                "take “<x” as half of x, and “>x” as x."
            )
    if not study.dated:
        yield (
            "The table has no times, so row order was taken as time order. If the rows "
            "are sorted by anything else, such as size, the scores mean little."
        )


def _left_out(study: Study) -> Iterator[str]:
    spell = Words(study)
    by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    predicted = {
        n for each in study.targets.values() for n in (each.name, each.quantity)
    }
    for reasons in study.plan.left_out.values():
        for name, reason in reasons.items():
            is_computed = name in CONCENTRATIONS and name not in study.plant.headers
            if name not in predicted and not is_computed:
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
        f"{spell.on(int(each.row))}"
        for each in wild.drop_duplicates(["column", "row"]).itertuples()
    ]
    if values:
        more = ["and more"] * (len(values) > _MOST_WILD)
        yield (
            f"Check {counted(len(values), 'wild value')}, far from all the others: "
            f"{'; '.join(values[:_MOST_WILD] + more)}. Nothing was deleted, since an "
            "upset may be real."
        )
