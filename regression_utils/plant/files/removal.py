"""Removals in percent, as given or from concentrations."""

from collections.abc import Collection

import numpy as np

from regression_utils.plant.columns import REMOVALS, Column, Role
from regression_utils.plant.files.headers import interpret
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import BELOW, VOID, Series
from regression_utils.plant.files.units import spelled
from regression_utils.plant.files.wording import counted, quoted


def to_percent(columns: dict[str, Series], account: Account) -> None:
    """Undo a spreadsheet's way of storing the 85% that it shows as 0.85."""
    for column in columns.values():
        is_removal = column.column.role is Role.REMOVAL and column.unit == "%"
        if not is_removal and spelled(column.unit) != "%":
            continue
        given = column.values
        small = (given > 0) & (given <= 1.05)
        if not small.any():
            continue
        others = given[given > 1.05]
        computed = _computed(column.column, columns) if is_removal else None
        if computed is not None and np.isfinite(computed[small]).any():
            nearer = np.abs(given - computed) < np.abs(100 * given - computed)
            if 2 * nearer[small].sum() > np.isfinite(computed[small]).sum():
                continue
            small &= ~nearer | (not len(others))
        elif len(others):
            # A fraction is far below every other value, and in percent among them.
            lowest = 100 * given[small].min()
            if len(others) + small.sum() < 3 or min(lowest, others.min()) < 30:
                continue
        elif not is_removal or column.is_in_percent:
            continue
        given[small if len(others) else slice(None)] *= 100
        account.note(
            f"Took {counted(int(small.sum()), 'value')} of {quoted(column.header)} as "
            "a fraction, and converted to percent."
        )


def _computed(removal: Column, columns: dict[str, Series]) -> np.ndarray | None:
    if removal.influent not in columns or removal.effluent not in columns:
        return None
    influent = columns[removal.influent].values
    entering = np.where(influent > 0, influent, np.nan)
    return 100 * (1 - columns[removal.effluent].values / entering)


def complete_removals(
    columns: dict[str, Series], keep: Collection[str], account: Account
) -> None:
    """Add absent removals, and bring given ones in line with the concentrations."""
    asked = [interpret(name) for name in [*columns, *keep]]
    others = [meaning.name for meaning in asked if meaning.our_unit == "%"]
    for name in dict.fromkeys(REMOVALS + others):
        removal = Column.named(name)
        computed = _computed(removal, columns)
        inlet, outlet = columns.get(removal.influent), columns.get(removal.effluent)
        if name not in columns:
            if outlet and computed is not None:
                marks = np.zeros(len(computed), np.int8)
                columns[name] = Series(
                    name, "", interpret(name), computed, marks, outlet.keys, "%"
                )
                account.note(
                    f"Computed {name} as 100 × (1 − {outlet.name}/{removal.influent})."
                )
            continue
        given = columns[name].values
        for side in filter(None, (inlet, outlet)):
            given[side.marks == VOID] = np.nan
        if outlet and computed is not None:
            # A formula took the non-detect as zero, as its limit or as text.
            given[outlet.marks == BELOW] = computed[outlet.marks == BELOW]
            if count := int((np.abs(given - computed) > 1).sum()):
                account.note(
                    f"Kept {name} as given, though in {counted(count, 'row')} it is "
                    "more than 1 point from what the concentrations give."
                )
        if inlet and (empty := (inlet.values <= 0) & ~np.isnan(given)).any():
            given[empty] = np.nan
            account.note(
                f"Left {name} missing in {counted(int(empty.sum()), 'row')} where "
                f"{inlet.name} is zero or negative."
            )
