"""The largest files that are read. Ten years of minutes are 5.3 million rows."""

from regression_utils.plant.errors import InputError

MAX_ROWS = 6_000_000
MAX_COLUMNS = 500
MAX_CELLS = 200_000_000
#: For a workbook, this is the size once unpacked.
MAX_BYTES = 2_000_000_000


def check_size(
    *,
    rows: int = 0,
    columns: int = 0,
    cells: int = 0,
    size: int = 0,
    subject: str = "The file",
) -> None:
    """Raise a ValueError if any of the given measures is past its limit."""
    for amount, limit, what in (
        (size, MAX_BYTES, "bytes"),
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (cells or rows * columns, MAX_CELLS, "cells"),
    ):
        if amount > limit:
            raise InputError(
                f"{subject} is past the limit of {limit:,} {what}; export fewer "
                "columns, a shorter period or averages over longer steps."
            )
