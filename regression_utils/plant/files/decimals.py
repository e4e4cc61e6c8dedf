"""Whether a source's decimal mark is a point or a comma."""

from collections.abc import Iterable
from dataclasses import replace

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import read_number, tidy
from regression_utils.plant.files.options import Options, matching
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.times import names_a_time
from regression_utils.plant.files.wording import quoted

DECIMAL_OPTION = (
    '--decimal point or --decimal comma (in Python, decimal="point" or "comma")'
)


class UnsettledDecimal(InputError):
    """The numbers can be read with either decimal mark."""


def with_decimal(table: Table, options: Options, separator: str = "") -> Table:
    """Return a table with the decimal mark that its texts show."""
    return replace(table, decimal=find_decimal([table], options, separator))


def find_decimal(chunks: Iterable[Table], options: Options, separator: str) -> str:
    """Return the decimal mark, from the first chunk of rows that shows it, or ""."""
    if options.decimal:
        return options.decimal
    shown: set[str] = set()
    doubtful: dict[str, str] = {}
    for chunk in chunks:
        ignored = {
            h for name in options.ignore for h in matching([chunk.headers], name)
        }
        for header, cells in zip(chunk.headers, chunk.cells, strict=True):
            if cells.texts is None or header in ignored or names_a_time(header):
                continue
            codes, texts = cells.distinct
            for code, cell in enumerate(texts):
                if cell.isdigit() or (
                    "." in shown and cell.replace(".", "", 1).isdigit()
                ):
                    continue
                number = read_number(tidy(cell))
                if number and len(number.values) == 1:
                    shown.update(number.values)
                elif number and number.values["."] != number.values[","]:
                    mark = "," if "," in cell else "."
                    if mark not in doubtful:
                        row = chunk.rows[(codes == code).argmax()]
                        where = f"{quoted(cell)} in row {row} of {quoted(header)}"
                        doubtful[mark] = where
        if shown:
            break
    if len(shown) == 1:
        return shown.pop()
    if separator == ",":
        # Nobody groups thousands with points between commas.
        doubtful.pop(".", None)
    if doubtful:
        raise UnsettledDecimal(
            f"The mark in {doubtful.popitem()[1]} may be a decimal mark or a "
            f"thousands separator; name the decimal mark with {DECIMAL_OPTION}."
        )
    return ""
