"""``equation.xlsx``: each target's equation as live formulas."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.writer.excel import ExcelWriter

from regression_utils.plant.report.equation import FileUnit, StatedEquation, judgment
from regression_utils.plant.report.words import Words
from regression_utils.plant.study.study import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.validation.history import DAY

_HEADINGS = ["Term", "Value", "Coefficient", "Valid from", "Valid to", "Check"]
_HEADINGS += ["Coefficient: 95% from", "to"]
_ENTRY = PatternFill("solid", fgColor="FFF2CC")
_UNIX_EPOCH = "DATE(1970,1,1)"


class Formula(str):
    """The only text that a sheet may run. Any other stays text."""


class _Sheet:
    """A worksheet that is written row by row."""

    def __init__(self, book: Workbook, title: str) -> None:
        self.cells, self.row = book.create_sheet(title), 0
        self.cells.page_setup.orientation = "landscape"
        self.cells.sheet_properties.pageSetUpPr.fitToPage = True
        for letter, width in zip("ABCDEFGH", [52, 18, *[14] * 6], strict=True):
            self.cells.column_dimensions[letter].width = width

    def add(
        self, values: Sequence[Any], bold: bool = False, entry: bool = False
    ) -> str:
        """Add a row, and return the address of its value, in the second cell."""
        self.row += 1
        for column, value in enumerate(values, start=1):
            cell = self.cells.cell(self.row, column)
            if isinstance(value, str) and not isinstance(value, Formula):
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.quotePrefix = "s", True
                cell.alignment = Alignment(wrap_text=True, vertical="top")
            else:
                cell.value = value
            cell.font = Font(name="Calibri", size=11, bold=bold)
        if entry:
            self.cells.cell(self.row, 2).fill = _ENTRY
        return f"B{self.row}"

    def say(self, text: str, bold: bool = False) -> None:
        """Add a sentence across the sheet."""
        self.add([text], bold)
        self.cells.merge_cells(f"A{self.row}:F{self.row}")
        self.cells.row_dimensions[self.row].height = 16 * (1 + len(text) // 115)


def write_workbook(study: Study, path: Path) -> None:
    """Write one sheet for each target. The same study gives the same bytes."""
    book = Workbook()
    book.remove(book.active)
    for number, found in enumerate(study.targets.values(), start=1):
        name = re.sub(r"\W+", " ", Words(study).title(found.name)).strip()
        title = f"{number} {name}" if len(study.targets) > 1 else name or "Equation"
        _fill(_Sheet(book, title[:31]), study, found)
    book.calculation.fullCalcOnLoad = True
    book.properties.created = book.properties.modified = datetime(1980, 1, 1)
    stream = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(stream, "w")).save()
    with zipfile.ZipFile(stream) as dated, zipfile.ZipFile(path, "w") as undated:
        for name in dated.namelist():
            undated.writestr(zipfile.ZipInfo(name), dated.read(name))


def _fill(sheet: _Sheet, study: Study, found: TargetStudy) -> None:
    equation, stated = found.equation, StatedEquation.of(study, found)
    sheet.say(f"Soft sensor for {Words(study).name(found.name)}", bold=True)
    sheet.say(judgment(study, found))
    sheet.say(
        "Type over the yellow cells, which hold typical values. Save your own copy "
        "under another name, since the study never overwrites an edited file."
    )
    sheet.add([])
    time = influent = ""
    by_hour = not equation.beats_baseline and len(equation.simple_rule) > 1
    if by_hour or any(not term.input for term in equation.terms):
        last = study.plant.table.index[-1].tz_localize(None).to_pydatetime()
        time = sheet.add(["Date and time", last], entry=True)
        sheet.cells[time].number_format = "yyyy-mm-dd hh:mm"
    if {equation.predicts, equation.simple_rule_predicts} != {found.name}:
        name = found.column.influent
        unit = FileUnit.of(study, name)
        usual = _typical(unit.stated(study.plant.table[name].mean()))
        influent = sheet.add([unit.label, usual], entry=True)

    def conclude(label: str, predicted: str, formula: str) -> None:
        unit = FileUnit.of(study, predicted)
        cell = sheet.add([f"{label}: {unit.label}", Formula(f"={formula}")], bold=True)
        if predicted != found.name:
            ratio = unit.factor / FileUnit.of(study, found.column.influent).factor
            share = f"{cell}/{influent}" + f"*{ratio:.15g}" * (ratio != 1)
            removal = f'=IF(COUNT({cell},{influent})<2,"",100*(1-{share}))'
            name = Words(study).label(found.name)
            sheet.add([f"{label}: {name}", Formula(removal)], bold=True)

    if not equation.beats_baseline:
        name = equation.simple_rule_predicts
        rule = FileUnit.of(study, name).stated(equation.simple_rule)
        conclude("Simple rule", name, _rule(sheet, rule, time))
    if not stated.terms.empty:
        if not equation.beats_baseline:
            sheet.add([])
            sheet.say("For reference only: the equation that did not beat the rule.")
        total = _terms(sheet, stated, time, (found.column.influent, influent))
        conclude("Predicted", equation.predicts, total)


def _rule(sheet: _Sheet, rule: pd.Series, time: str) -> str:
    if len(rule) == 1:
        return sheet.add(["Usual value", float(rule.iloc[0])])
    sheet.add(["Hour of the day", "Usual value"], bold=True)
    first = sheet.row + 1
    for hour, value in rule.items():
        sheet.add([int(hour), float(value)])
    return f"VLOOKUP(HOUR({time}),A{first}:B{sheet.row},2,FALSE)"


def _terms(
    sheet: _Sheet, stated: StatedEquation, time: str, influent: tuple[str, str]
) -> str:
    """Add the terms, and return the formula of their sum."""
    sheet.add([])
    sheet.add(_HEADINGS, bold=True)
    sheet.add(["Intercept", 1, stated.intercept])
    first = sheet.row
    for term in stated.terms.itertuples():
        row = sheet.row + 1
        value: Any = _typical(term.mean)
        if not term.input:
            value = Formula(f'=IF(ISNUMBER({time}),{_clock(term, time)},"")')
        elif term.kind == "now" and term.input == influent[0] and influent[1]:
            value = Formula(f'=IF(ISNUMBER({influent[1]}),{influent[1]},"")')
        check = (
            f'=IF(NOT(ISNUMBER(B{row})),"missing",'
            f'IF(OR(B{row}<D{row},B{row}>E{row}),"OUT OF RANGE","ok"))'
        )
        valid = [term.low, term.high, Formula(check)] if term.input else [None] * 3
        cells = [term.label, value, term.coefficient, *valid, term.lower, term.upper]
        sheet.add(cells, entry=not isinstance(value, Formula))
    values, slopes = (f"{letter}{first}:{letter}{sheet.row}" for letter in "BC")
    total = f"SUMPRODUCT({values},{slopes})"
    for function, bound in (("MAX", stated.floor), ("MIN", stated.ceiling)):
        if bound is not None:
            total = f"{function}({bound:.15g},{total})"
    sheet.add([])
    return f'IF(COUNT({values})<ROWS({values}),"Fill in every value",{total})'


def _clock(term: Any, time: str) -> str:
    if term.kind == "weekend":
        return f"IF(WEEKDAY({time},3)>4,1,0)"
    if term.kind == "weekday":
        return f"IF(WEEKDAY({time},3)={term.span:.0f},1,0)"
    return f"{term.kind.upper()}(2*PI()*({time}-{_UNIX_EPOCH})*{DAY}/{term.span:.0f})"


def _typical(value: float) -> float:
    return float(f"{value:.4g}")
