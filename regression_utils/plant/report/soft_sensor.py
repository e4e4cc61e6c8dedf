"""The soft sensor, in the units and under the headers of the user's own file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regression_utils.plant.report import words
from regression_utils.plant.report.markup import element, group, paragraph, table
from regression_utils.plant.report.words import Words, number
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.permit.limits import Values
from regression_utils.plant.study.target_study import TargetStudy

_DIGITS = 5


@dataclass(frozen=True)
class FileUnit:
    """A column as the user's file has it: table = (stated − offset) × factor."""

    label: str
    offset: float
    factor: float

    @classmethod
    def of(cls, study: Study, name: str) -> Self:
        """Look up a column, which the table may only imply."""
        spell, plant = Words(study), study.plant
        if name not in plant.table or name not in plant.file_units:
            unit, scale = spell.unit(name), (0.0, 1.0)
        else:
            unit, scale = plant.file_units[name], plant.unit_scale(name)
        return cls(words.labeled(spell.header(name), unit), *scale)

    def stated(self, values: Values) -> Values:
        """Convert from the table's unit."""
        return values / self.factor + self.offset


@dataclass(frozen=True)
class StatedEquation:
    """A target's equation, converted to the file's units.

    ``terms`` has the columns of ``Equation.table``, and each term's ``label``,
    ``kind`` and ``input``.
    """

    result: FileUnit
    intercept: float
    floor: float | None
    ceiling: float | None
    terms: pd.DataFrame

    @classmethod
    def of(cls, study: Study, found: TargetStudy) -> Self:
        """Convert the study's equation."""
        equation = found.equation
        result = FileUnit.of(study, equation.predicts)
        intercept, rows = equation.intercept, []
        for term in equation.terms:
            row = equation.table.loc[term.name]
            unit = FileUnit.of(study, term.input) if term.input else FileUnit("", 0, 1)
            intercept -= row.coefficient * unit.factor * unit.offset
            slopes = (
                row[["coefficient", "lower", "upper"]] * unit.factor / result.factor
            )
            rows.append(
                dict(slopes)
                | dict(unit.stated(row[["low", "high", "mean"]]))
                | {"label": unit.label + term.name.removeprefix(term.input)}
                | {"kind": term.kind, "input": term.input}
            )
        floor, ceiling = (
            None if bound is None else result.stated(bound)
            for bound in (equation.floor, equation.ceiling)
        )
        return cls(result, result.stated(intercept), floor, ceiling, pd.DataFrame(rows))


def section(study: Study) -> Iterator[str]:
    """Yield each target's equation, or the simple rule that does as well."""
    spell = Words(study)
    yield paragraph(
        "A soft sensor: a short sum that needs no recent result, in the units of your "
        "file. It is ready to use in equation.xlsx, with all its digits. Trust it only "
        "inside the range of each term."
    )
    for found in study.targets.values():
        yield element("h3", spell.title(found.name))
        yield paragraph(judgment(study, found))
        stated = StatedEquation.of(study, found)
        if found.equation.beats_baseline:
            yield _formula(study, found, stated)
        else:
            yield _simple_rule(study, found)
        if stated.terms.empty:
            continue
        yield paragraph(
            "" if found.equation.beats_baseline else "For reference, its terms follow.",
            f"Each slope is of {stated.result.label}, and its interval allows for the "
            "likeness of neighboring errors.",
            "The fit allows for the censored results." * found.equation.censored,
            _clock_note(stated),
        )
        columns = ["coefficient", "lower", "upper", "low", "high"]
        yield table(
            "Term",
            ["Slope", "95% from", "to", "Valid from", "to"],
            {
                row.label: [number(row[name]) for name in columns]
                for _, row in stated.terms.iterrows()
            },
        )


def judgment(study: Study, found: TargetStudy) -> str:
    """Say how the equation did in the replay, beside the rule that needs no inputs."""
    spell, equation = Words(study), found.equation
    rule = words.method(str(equation.simple_rule.name))
    rule_error = spell.amount(equation.baseline_rmse, found.name)
    if not equation.terms:
        return f"No input earns a place. Use {rule}, typically off by {rule_error}."
    text = (
        "Replayed through the record, the equation is typically off by "
        f"{spell.amount(equation.rmse, found.name)} (R² {words.r2(equation.r2)}), "
        f"against {rule_error} for {rule}."
    )
    used = {term.input for term in equation.terms}
    if doubtful := [name for name in study.plan.doubtful[found.name] if name in used]:
        text += f" It needs {spell.names(doubtful)}, perhaps from the same sample."
    if equation.beats_baseline:
        is_masked = equation.rmse > 0.95 * equation.baseline_rmse and len(found.wild)
        note = " Those figures count the wild values. On ordinary rows it does better."
        return text + note * bool(is_masked)
    return f"{text} It is not shown to beat that simple rule, so use the rule instead."


def _formula(study: Study, found: TargetStudy, stated: StatedEquation) -> str:
    lines = [f"{stated.result.label} = {number(stated.intercept, _DIGITS)}"]
    lines += [
        f"{'−' if row.coefficient < 0 else '+'} "
        f"{number(abs(row.coefficient), _DIGITS)} × [{row.label}]"
        for row in stated.terms.itertuples()
    ]
    after = [
        f"Take a sum {side} {bound:g} as {bound:g}."
        for side, bound in (("below", stated.floor), ("above", stated.ceiling))
        if bound is not None
    ]
    after.append(_removal_note(study, found, found.equation.predicts))
    return group("formula", *map(paragraph, lines)) + paragraph(*after)


def _simple_rule(study: Study, found: TargetStudy) -> str:
    name = found.equation.simple_rule_predicts
    unit = FileUnit.of(study, name)
    values = unit.stated(found.equation.simple_rule)
    if len(values) == 1:
        lines = [f"{unit.label} = {number(values.iloc[0])}"]
    else:
        hours = (f"{hour}:00→{number(value)}" for hour, value in values.items())
        lines = [f"{unit.label}, by hour:", "; ".join(hours)]
    note = _removal_note(study, found, name)
    return group("formula", *map(paragraph, lines)) + paragraph(note)


def _removal_note(study: Study, found: TargetStudy, predicted: str) -> str:
    if predicted == found.name:
        return ""
    spell = Words(study)
    return (
        f"Then {spell.name(found.name)} is 100 × (1 − {spell.name(predicted)} / "
        f"{spell.name(found.column.influent)}), with both in one unit."
    )


def _clock_note(stated: StatedEquation) -> str:
    waves = stated.terms[np.isin(stated.terms.kind, ["sin", "cos"])]
    if waves.empty:
        return ""
    return (
        "A sine or cosine is of 2π × time / the period that it names, with time "
        "counted from midnight, or from January 1, 1970 for the yearly one."
    )
