"""``equation.xlsx``: each target's equation as live formulas."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from regression_utils.plant.report.soft_sensor import FileUnit, StatedEquation, judgment
from regression_utils.plant.report.words import Words, number
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.replay.terms import Term
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.validation.history import DAY

_HEADINGS = ["Term", "Value", "Coefficient", "Valid from", "Valid to", "Check"]
_HEADINGS += ["Coef. 95% from", "to"]
_UNIX_EPOCH = "DATE(1970,1,1)"


class Formula(NamedTuple):
    """The only text that a sheet may run, with its value for viewers that do not."""

    text: str
    value: Any


class _Sheet:
    """A worksheet that is written row by row."""

    def __init__(self, book: Workbook, title: str) -> None:
        self._book, self._cells, self.row = book, book.add_worksheet(title), 0
        self._cells.set_landscape()
        self._cells.fit_to_pages(1, 0)
        for first, last, width in [(0, 0, 52), (1, 1, 18), (2, 7, 17)]:
            self._cells.set_column(first, last, width)

    def add(
        self, values: Sequence[Any], bold: bool = False, entry: bool = False
    ) -> Formula:
        """Add a row, and return a reference to its value, in the second cell."""
        for column, value in enumerate(values):
            style = self._book.add_format({"bold": bold, "align": "right"})
            stored = value.value if isinstance(value, Formula) else value
            if isinstance(stored, float) and not (entry and column == 1):
                style.set_num_format(_five_digits(stored))
            if entry and column == 1:
                style.set_bg_color("#FFF2CC")
            if isinstance(value, Formula):
                self._cells.write_formula(self.row, column, value.text, style, stored)
            elif isinstance(value, str):
                self._write_text(column, value, bold)
            else:
                if isinstance(value, datetime):
                    style.set_num_format("yyyy-mm-dd hh:mm")
                self._cells.write(self.row, column, value, style)
        self.row += 1
        value = values[1] if values[1:] else None
        return Formula(f"B{self.row}", getattr(value, "value", value))

    def say(self, text: str, bold: bool = False) -> None:
        """Add a sentence across the sheet."""
        self._cells.merge_range(self.row, 0, self.row, 5, "")
        self._cells.set_row(self.row, 16 * (1 + len(text) // 115))
        self.add([text], bold)

    def _write_text(self, column: int, text: str, bold: bool) -> None:
        style = {"bold": bold, "quote_prefix": True, "text_wrap": True, "valign": "top"}
        style["align"] = "right" if column else "left"
        # XlsxWriter passes text between these tags into the file as markup.
        text += " " * (text.startswith("<r>") and text.endswith("</r>"))
        self._cells.write_string(self.row, column, text, self._book.add_format(style))


def write_workbook(study: Study, path: Path) -> None:
    """Write one sheet for each target. The same study gives the same bytes."""
    with Workbook(path, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        for place, found in enumerate(study.targets.values(), start=1):
            name = re.sub(r"\W+", " ", Words(study).title(found.name)).strip()
            title = f"{place} {name}" if len(study.targets) > 1 else name or "Equation"
            _fill(_Sheet(book, title[:31]), study, found)


def _fill(sheet: _Sheet, study: Study, found: TargetStudy) -> None:
    equation, stated = found.equation, StatedEquation.of(study, found)
    sheet.say(f"Soft sensor for {Words(study).name(found.name)}", bold=True)
    sheet.say(judgment(study, found))
    sheet.say(
        "Type over the yellow cells, which hold typical values. Save your own copy "
        "under another name, since the study never overwrites an edited file."
    )
    sheet.add([])
    time = influent = Formula("", None)
    # The terms whose value comes from a cell above them.
    derived: dict[Term, Formula] = {}
    by_hour = not equation.beats_baseline and len(equation.simple_rule) > 1
    waves = [term for term in equation.terms if not term.input]
    if by_hour or waves:
        last = study.plant.table.index[-1].tz_localize(None).to_pydatetime()
        time = sheet.add(["Date and time", last], entry=True)
        row = np.array([len(study.plant.table) - 1])
        for term in waves:
            text = f'IF(ISNUMBER({time.text}),{_clock(term, time.text)},"")'
            derived[term] = Formula(text, found.record.inputs.held(term, row)[0])
    if {equation.predicts, equation.simple_rule_predicts} != {found.name}:
        name = found.column.influent
        unit = FileUnit.of(study, name)
        usual = _typical(unit.stated(study.plant.table[name].mean()))
        influent = sheet.add([unit.label, usual], entry=True)
        text = f'IF(ISNUMBER({influent.text}),{influent.text},"")'
        for term in equation.terms:
            if (term.kind, term.input) == ("now", name):
                derived[term] = Formula(text, usual)

    def conclude(label: str, predicted: str, formula: Formula) -> None:
        unit = FileUnit.of(study, predicted)
        cell = sheet.add([f"{label}: {unit.label}", formula], bold=True)
        if predicted != found.name:
            ratio = unit.factor / FileUnit.of(study, found.column.influent).factor
            share = f"{cell.text}/{influent.text}" + f"*{ratio:.15g}" * (ratio != 1)
            removal = Formula(
                f'IF(COUNT({cell.text},{influent.text})<2,"",100*(1-{share}))',
                100 * (1 - cell.value / influent.value * ratio),
            )
            name = Words(study).label(found.name)
            sheet.add([f"{label}: {name}", removal], bold=True)

    if not equation.beats_baseline:
        name = equation.simple_rule_predicts
        rule = FileUnit.of(study, name).stated(equation.simple_rule)
        conclude("Simple rule", name, _rule(sheet, rule, time))
    if not stated.terms.empty:
        if not equation.beats_baseline:
            sheet.add([])
            sheet.say("For reference only: the equation that did not beat the rule.")
        given = [derived.get(term) for term in equation.terms]
        conclude("Predicted", equation.predicts, _terms(sheet, stated, given))


def _rule(sheet: _Sheet, rule: pd.Series, time: Formula) -> Formula:
    if len(rule) == 1:
        return sheet.add(["Usual value", float(rule.iloc[0])])
    sheet.add(["Hour of the day", "Usual value"], bold=True)
    first = sheet.row + 1
    for hour, value in rule.items():
        sheet.add([int(hour), float(value)])
    return Formula(
        f"VLOOKUP(HOUR({time.text}),A{first}:B{sheet.row},2,FALSE)",
        rule.get(time.value.hour, np.nan),
    )


def _terms(
    sheet: _Sheet, stated: StatedEquation, given: Sequence[Formula | None]
) -> Formula:
    """Add the terms, and return their sum. Those not `given` are to be typed."""
    sheet.add([])
    sheet.add(_HEADINGS, bold=True)
    sheet.add(["Intercept", 1, stated.intercept])
    first, result = sheet.row, stated.intercept
    for term, formula in zip(stated.terms.itertuples(), given, strict=True):
        row = sheet.row + 1
        value = formula.value if formula else _typical(term.mean)
        result += term.coefficient * value
        check = Formula(
            f'IF(NOT(ISNUMBER(B{row})),"missing",'
            f'IF(OR(B{row}<D{row},B{row}>E{row}),"OUT OF RANGE","ok"))',
            "ok" if term.low <= value <= term.high else "OUT OF RANGE",
        )
        valid = [term.low, term.high, check] if term.input else [None] * 3
        cells = [term.label, formula or value, term.coefficient, *valid]
        sheet.add([*cells, term.lower, term.upper], entry=not formula)
    values, slopes = (f"{letter}{first}:{letter}{sheet.row}" for letter in "BC")
    total = f"SUMPRODUCT({values},{slopes})"
    for pick, bound in ((max, stated.floor), (min, stated.ceiling)):
        if bound is not None:
            total = f"{pick.__name__.upper()}({bound:.15g},{total})"
            result = pick(bound, result)
    sheet.add([])
    text = f'IF(COUNT({values})<ROWS({values}),"Fill in every value",{total})'
    return Formula(text, result)


def _clock(term: Term, time: str) -> str:
    if term.kind == "weekend":
        return f"IF(WEEKDAY({time},3)>4,1,0)"
    if term.kind == "weekday":
        return f"IF(WEEKDAY({time},3)={term.span:.0f},1,0)"
    return f"{term.kind.upper()}(2*PI()*({time}-{_UNIX_EPOCH})*{DAY}/{term.span:.0f})"


def _five_digits(value: float) -> str:
    """Return a format that shows five digits. The cell keeps them all."""
    shown = number(value, 5)
    if "e" in shown:
        return "0.0000E+00"
    return "0." + "0" * max(len(shown.partition(".")[2]), 1)


def _typical(value: float) -> float:
    return float(f"{value:.4g}")
