"""Columns from several tables, stacked where they are the same and joined on time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.headers import split_unit
from regression_utils.plant.files.naming import name_with_unit
from regression_utils.plant.files.options import Account, Options
from regression_utils.plant.files.selection import refuse_pooling
from regression_utils.plant.files.series import DAY, SECOND, Series, keys_of, usual
from regression_utils.plant.files.units import conversion
from regression_utils.plant.files.wording import counted, listed, quoted, rename_option


def stacked(columns: list[Series], options: Options, account: Account) -> list[Series]:
    """Return one series for each thing measured, under a name of its own."""
    kinds: dict[str, list[list[Series]]] = {}
    groups: list[list[Series]] = []
    for column in columns:
        name = column.name if column.meaning.name else split_unit(column.name)[0]
        alike = kinds.setdefault(tidy(name), [])
        group = next((g for g in alike if _continues(g, column)), None)
        if group is None:
            alike.append(group := [])
            groups.append(group)
        group.append(column)
    result = [_stack(group, options, account) for group in groups]
    result = [column for column in result if _has_values(column, account)]
    taken: dict[str, Series] = {}
    # A laboratory's results keep the plain name, beside a probe's readings.
    clash = len({column.name for column in result}) < len(result)
    for column in sorted(result, key=lambda column: clash and _is_fine(column.keys)):
        if first := taken.get(column.name):
            if _is_fine(column.keys) and not _is_fine(first.keys):
                column.name = f"online_{column.name}"
            else:
                column.name = name_with_unit(column.name, column.unit, column.header)
        while column.name in taken:
            column.name = f"other_{column.name}"
        taken[column.name] = column
    return result


def _has_values(column: Series, account: Account) -> bool:
    if pd.isna(column.values).all() and not (column.marks < 0).any():
        account.left_out[column.header] = "it has no values"
        return False
    return True


def _step(keys: np.ndarray) -> float:
    steps = np.diff(keys[:5000])
    steps = steps[steps >= SECOND // 2]
    return float(np.median(steps)) if len(steps) else np.inf


def _is_fine(keys: np.ndarray) -> bool:
    """Tell whether there are usually several times a day."""
    return _step(keys) <= DAY / 2


def _is_date_only(keys: np.ndarray) -> bool:
    return bool((keys % DAY < SECOND).all())


def _continues(group: list[Series], column: Series) -> bool:
    first = group[0]
    if conversion(column.unit, first.unit) is None:
        return False
    for other in group:
        overlap = other.keys[0] <= column.keys[-1] and column.keys[0] <= other.keys[-1]
        coarse, fine = sorted((other.keys, column.keys), key=_is_fine)
        is_probe = _is_fine(fine) and _is_date_only(coarse) and len(coarse) > 1
        if other.keys is column.keys or (overlap and is_probe):
            return False
    return True


def _stack(group: list[Series], options: Options, account: Account) -> Series:
    if len(group) > 1:
        filled = [column for column in group if not pd.isna(column.values).all()]
        is_category = bool(filled) and all(column.is_category for column in filled)
        refuse_pooling(filled)
        _refuse_unstated_unit(filled)
        first = next((c for c in filled if c.unit), (filled or group)[0])
        parts = []
        for column in group:
            if column.is_category != is_category:
                parts.append(np.full(len(column.keys), np.nan))
            elif is_category:
                parts.append(column.values)
            else:
                zero, factor = conversion(column.unit, first.unit) or (0, 1)
                parts.append((column.values - zero) * factor)
        keys = np.concatenate([column.keys for column in group])
        order = keys.argsort(kind="stable")
        whole = replace(
            first,
            values=np.concatenate(parts),
            marks=np.concatenate([column.marks for column in group]),
            stated=frozenset().union(*(column.stated for column in group)),
            is_target=any(column.is_target for column in group),
        ).take(order, keys[order])
    else:
        whole, order = group[0], None
    if (whole.keys[1:] > whole.keys[:-1]).all():
        return whole
    sources = np.repeat([c.source for c in group], [len(c.keys) for c in group])
    return _one_each(
        whole, sources if order is None else sources[order], options, account
    )


def _refuse_unstated_unit(group: list[Series]) -> None:
    """Refuse a part without a unit, unless its values fit those of the parts with."""
    stated = [column for column in group if column.stated and not column.is_category]
    for bare in (c for c in group if not c.stated and not c.is_category):
        for column, unit in ((c, unit) for c in stated for unit in c.stated):
            factor = (conversion(unit, column.unit) or (0, 1))[1]
            ours, theirs = usual(bare.values), usual(column.values)
            is_clear = (
                abs(np.log(factor)) > np.log(10) and theirs / 3 < ours < theirs * 3
            )
            if factor != 1 and not is_clear:
                raise InputError(
                    f"{quoted(bare.header)} has no unit, but elsewhere that column is "
                    f"in {unit}; state it in the header, or with "
                    f"{rename_option(bare.header, f'{column.name} ({unit})')}."
                )


def _one_each(
    column: Series, sources: np.ndarray, options: Options, account: Account
) -> Series:
    """Keep one value for each key, asking which where they differ."""
    keys, values = column.keys, column.values
    filled = np.flatnonzero(~pd.isna(values) | (column.marks < 0))
    a, b = filled[:-1], filled[1:]
    differ = keys[a] == keys[b]
    if column.is_category:
        differ[:] = False
    else:
        differ &= ~np.isclose(values[a], values[b], rtol=1e-3, atol=0, equal_nan=True)
    if differ.any():
        one, other = a[differ][0], b[differ][0]
        when = pd.Timestamp(keys[one], unit="us")
        times = counted(len(np.unique(keys[a[differ]])), "time")
        if not options.conflicts:
            places = [f" in {s}" * bool(s) for s in (sources[one], sources[other])]
            raise InputError(
                f"{quoted(column.header)} has conflicting values for {times}, first "
                f"{when:%Y-%m-%d %H:%M}: {values[one]:g}{places[0]} and "
                f"{values[other]:g}{places[1]}. If they are from different places, "
                "read one at a time, with --sheet or --where; otherwise say which "
                "counts with --conflicts first, last or mean (in Python, conflicts=)."
            )
        account.note(
            f"Took the {options.conflicts} of the values of {quoted(column.header)} "
            f"that conflict, for {times}."
        )
    distinct, chosen, place = np.unique(keys, return_index=True, return_inverse=True)
    ranked = filled if options.conflicts == "last" else filled[::-1]
    chosen[place[ranked]] = ranked
    result = column.take(chosen, distinct)
    if options.conflicts == "mean" and differ.any():
        result.values = pd.Series(values).groupby(place).mean().to_numpy(copy=True)
        marks = pd.Series(column.marks[filled]).groupby(place[filled])
        result.marks[marks.nunique().loc[lambda count: count > 1].index] = 0
    return result


def joined(columns: list[Series], account: Account) -> list[Series]:
    """Return the series under the same keys."""
    if all(
        np.array_equal(column.keys, columns[0].keys)
        for column in columns[1:]
        if column.keys is not columns[0].keys
    ):
        return columns
    columns = _paired(columns, account)
    timelines = {id(column.keys): column.keys for column in columns}
    keys = np.unique(np.concatenate(list(timelines.values())))
    result = []
    for column in columns:
        at = keys.searchsorted(column.keys)
        values, marks = np.full(len(keys), np.nan), np.zeros(len(keys), np.int8)
        values[at], marks[at] = column.values, column.marks
        result.append(replace(column, values=values, marks=marks, keys=keys))
    return result


def _paired(columns: list[Series], account: Account) -> list[Series]:
    """Move samples and readings that belong together to the same times."""
    fine = [column for column in columns if _is_fine(column.keys)]
    if not fine:
        times = np.unique(np.concatenate([c.keys // SECOND for c in columns]))
        if len(np.unique(times // (DAY // SECOND))) == len(times):
            return columns
        account.note("Paired samples of the same day, whatever their clock times.")
        return [_by_day(column) for column in columns]
    has_daily_results = any(c.is_outcome and _is_date_only(c.keys) for c in columns)
    if has_daily_results and not any(column.is_target for column in fine):
        account.note(
            "Paired each day's results with that day's mean of "
            f"{listed(column.header for column in fine)}."
        )
        return [_by_day(column) for column in columns]
    grid = min((column.keys for column in fine), key=_step)
    result = [_onto(grid, column) for column in columns]
    if moved := [a.header for a, b in zip(columns, result, strict=True) if a is not b]:
        account.note(
            f"Moved {listed(moved)} to the times of the most frequent readings; a "
            "value with only a date stands at that day's last."
        )
    return result


def _onto(grid: np.ndarray, column: Series) -> Series:
    """Move values to the grid's nearest times at which they tell of no future."""
    keys = column.keys
    if _is_date_only(keys):
        near = grid[np.maximum(grid.searchsorted(keys // DAY * DAY + DAY) - 1, 0)]
        close = near // DAY == keys // DAY
    else:
        # A result meets the readings before it, and a reading the results after it.
        before = grid.searchsorted(keys, "right") - 1
        at = before if column.is_outcome else grid.searchsorted(keys)
        near = grid[np.clip(at, 0, len(grid) - 1)]
        close = (at >= 0) & (at < len(grid)) & (np.abs(near - keys) < _step(grid))
    if not (close & (near != keys)).any():
        return column
    return _moved(column, np.where(close, near, keys))


def _moved(column: Series, times: np.ndarray) -> Series:
    order = times.argsort(kind="stable")
    return column.take(order, keys_of(times[order] // SECOND * SECOND))


def _by_day(column: Series) -> Series:
    """Return samples under their dates, or the daily means of readings."""
    if not _is_fine(column.keys):
        return _moved(column, column.keys // DAY * DAY)
    means = pd.Series(column.values).groupby(column.keys // DAY * DAY).mean()
    values, marks = means.to_numpy(copy=True), np.zeros(len(means), np.int8)
    return replace(column, values=values, marks=marks, keys=means.index.to_numpy())
