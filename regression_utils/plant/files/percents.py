"""Cells that a workbook shows as 86% and stores as 0.86, among plain numbers."""

import re
import zipfile

import numpy as np

from regression_utils.plant.files.headers import interpret
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.units import is_unit
from regression_utils.plant.files.wording import counted, quoted

_ODS_PERCENT = re.compile(rb'value-type="percentage" office:value="([^"]+)"')
#: A quoted or escaped percent sign is only a label.
_PERCENT_FORMAT = re.compile(rb'<numFmt numFmtId="(\d+)" formatCode="[^"&\\]*%')


def typed_percents(archive: zipfile.ZipFile) -> list[float]:
    """Return the values typed in a format of percent, which calamine does not tell."""
    names = archive.namelist()
    if "content.xml" in names:
        return list(map(float, set(_ODS_PERCENT.findall(archive.read("content.xml")))))
    styles = archive.read("xl/styles.xml") if "xl/styles.xml" in names else b""
    formats = {b"9", b"10", *_PERCENT_FORMAT.findall(styles)}
    used = re.findall(rb'<xf [^>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
    marked = b"|".join(b"%d" % at for at, each in enumerate(used) if each in formats)
    cell = re.compile(rb' s="(?:%b)"(?: t="n")?><v>([^<]+)' % marked)
    sheets = [name for name in names if marked and name.startswith("xl/worksheets/")]
    return list({float(v) for name in sheets for v in cell.findall(archive.read(name))})


def show_percents(table: Table, percents: list[float]) -> None:
    """Scale those that are far below the rest of a column, and in percent among it."""
    for header, below, cells in zip(
        table.headers, table.units, table.cells, strict=True
    ):
        meaning, values = interpret(header), cells.numbers
        unit = meaning.our_unit or meaning.unit or below
        if not percents or (is_unit(unit) and "%" not in unit):
            continue
        typed = np.isin(values, percents) & (values > 0) & (values <= 1.05)
        if len(others := values[~typed & (values > 0)]) and others.min() > 1.05:
            typed &= (10 * values < np.median(others)) & (50 * values < others.max())
            if count := int(typed.sum()):
                values[typed] *= 100
                table.notes.append(
                    f"Took {counted(count, 'value')} of {quoted(header)} in percent, "
                    "as the workbook shows."
                )
