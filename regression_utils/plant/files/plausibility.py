"""Values that cannot be what their header says."""

import numpy as np

from regression_utils.plant.columns import MEANINGS, Role
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import Series, usual
from regression_utils.plant.files.wording import counted, quoted, rename_option

_POSSIBLE = {
    "do": (0, 25),
    "orp": (-1500, 1500),
    "mlss": (0, 50_000),
    "ph": (0, 14),
    # The air's, too, in °C or °F.
    "temperature": (-70, 130),
}
#: So many values out of range point to another unit or meaning, not to faults.
_MOST_FAULTS = 0.2
#: What a plant removes, and so cannot usually leave it at several times its influent.
_REMOVED = ("tn", "tp", "nh4", "tkn", "cod", "bod", "cbod", "toc", "ss", "vss", "po4")


def void_impossible(column: Series, account: Account) -> None:
    """Take out the physically impossible values of a known quantity."""
    if not column.meaning.our_unit:
        return
    is_removal = column.column.role is Role.REMOVAL
    possible = _POSSIBLE.get(column.meaning.quantity, (0, np.inf))
    low, high = (-np.inf, 100) if is_removal else possible
    under, over = column.values < low, column.values > high + 1e-9
    if not (count := int(np.count_nonzero(under | over))):
        return
    sides = [f"below {low:,}"] * bool(under.any()) + [f"above {high:,}"] * bool(
        over.any()
    )
    found = f"{column.name} is {' or '.join(sides)} in {counted(count, 'row')}"
    known = np.isfinite(column.values).sum()
    # One value again and again, such as -1, is a code for "no sample".
    is_code = 1 < count < known and not np.ptp(column.values[under | over])
    if count > _MOST_FAULTS * known and not is_code:
        account.note(f"{found}: too many for faults, so they stay. Check its unit.")
    else:
        account.note(f"{found}, which is impossible; took those values as missing.")
        column.void(under | over)


def void_zeros_for_blanks(columns: dict[str, Series], account: Account) -> None:
    """Take out an effluent of 0 beside an influent of 0: no sewage is that clean."""
    for substance in _REMOVED:
        influent, effluent = (columns.get(f"{substance}_{s}") for s in ("in", "out"))
        if not influent or not effluent:
            continue
        if (rows := (influent.values == 0) & (effluent.values == 0)).any():
            influent.void(rows)
            effluent.void(rows)
            account.note(
                f"Took {quoted(influent.header)} and {quoted(effluent.header)} as "
                f"missing in {counted(int(rows.sum()), 'row')} where both read 0."
            )


def check_units(columns: dict[str, Series], account: Account) -> None:
    """Question the units that the values contradict."""
    for substance in _REMOVED:
        pair = [columns.get(f"{substance}_{side}") for side in ("in", "out")]
        influent, effluent = pair
        if not influent or not effluent or (influent.stated and effluent.stated):
            continue
        entering, leaving = usual(influent.values), usual(effluent.values)
        if leaving > 3 * entering > 0:
            bare = influent if effluent.stated else effluent
            guess = f"{bare.name} ({'g/L' if bare is influent else 'ug/L'})"
            raise InputError(
                f"{quoted(effluent.header)} is usually {leaving / entering:,.0f} times "
                f"{quoted(influent.header)}, and {quoted(bare.header)} has no unit; "
                f"state it, as in {rename_option(bare.header, guess)}."
            )
    for name, low, high, unit in (
        ("mlss", 0, 30, "g/L"),
        ("temperature", 45, 110, "°F"),
    ):
        column = columns.get(name)
        if column and column.unit and low < usual(column.values) < high:
            account.note(
                f"The values of {quoted(column.header)} look like {unit} but were not "
                f'converted; if they are, give --rename "HEADER={name} ({unit})".'
            )
    for side in ("in", "out"):
        part, whole = columns.get(f"nh4_{side}"), columns.get(f"tn_{side}")
        if part and whole and (count := int((part.values > whole.values).sum())):
            account.note(
                f"{MEANINGS[part.name][0]} exceeds TN, of which it is a part, in "
                f"{counted(count, 'row')}; kept both, since either may be wrong."
            )
