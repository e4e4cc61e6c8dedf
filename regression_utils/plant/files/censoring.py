"""Values that are known only to lie below or above a limit."""

import numpy as np

from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import ABOVE, BELOW, Series
from regression_utils.plant.files.units import conversion
from regression_utils.plant.files.wording import counted, quoted


def settle_limits(column: Series, account: Account) -> tuple[np.ndarray | None, ...]:
    """Put the table's values in place of the limits; return those below and above."""
    header, values, marks = quoted(column.header), column.values, column.marks
    is_concentration = column.meaning.is_substance or (
        not column.meaning.quantity and column.unit and conversion(column.unit, "mg/L")
    )
    zeros = 0
    if column.is_outcome and is_concentration:
        at = (values == 0) & (marks == 0)
        if at.any() and (values > 0).any():
            marks[at], zeros = BELOW, int(at.sum())
    if not marks.any():
        return None, None
    if (countless := (marks == ABOVE) & np.isnan(values)).any() and (values > 0).any():
        # "Too numerous to count" is more than any that was counted.
        values[countless] = np.nanmax(values)
    below, above = marks == BELOW, (marks == ABOVE) & ~np.isnan(values)
    is_trace = column.has_detection_limit
    unknown = below & (~(values > 0) if is_trace else np.isnan(values))
    assumed = ""
    if unknown.any():
        stated = values[below & ~unknown]
        known = stated if len(stated) else values[values > 0]
        count = int(unknown.sum())
        if is_trace and len(known):
            values[unknown] = known.min()
            written = f" ({zeros:,} written as 0)" if zeros else ""
            basis = "detection limit" if len(stated) else "positive value"
            assumed = (
                f" For the {count:,} without one{written}, took {known.min():g}, the "
                f"column's lowest {basis}."
            )
        else:
            values[unknown], below = np.nan, below & ~unknown
            account.note(
                f"Took {counted(count, 'value')} of {header} marked ND as missing."
            )
    limits = [
        np.where(at, values, np.nan) if at.any() else None for at in (below, above)
    ]
    if below.any():
        values[below] /= 2 if is_trace else 1
        account.note(
            f"Kept {counted(int(below.sum()), 'value')} of {header} below a detection "
            f"limit; the table holds {'half ' if is_trace else ''}the limit.{assumed}"
        )
    if above.any():
        account.note(
            f"Kept {counted(int(above.sum()), 'value')} of {header} above a limit; the "
            "table holds the limit."
        )
    return tuple(limits)
