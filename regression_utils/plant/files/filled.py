"""Results that nobody measured: repeated, interpolated, or a formula on a blank."""

import numpy as np

from regression_utils.plant.columns import Role
from regression_utils.plant.files.options import Account
from regression_utils.plant.files.series import Series
from regression_utils.plant.files.wording import counted, quoted

_FEWEST_SAMPLES = 8
#: How many results of a long record are searched for straight lines at first.
_WINDOW = 10_000
#: A week of hours.
_LONGEST_PERIOD = 168


def void_filled_in(column: Series, is_dated: bool, account: Account) -> None:
    """Take out what a historian wrote between the samples of a laboratory's column.

    A dose or a set point truly stays level or ramps, so inputs are left alone.
    """
    if not (column.is_outcome or column.meaning.is_substance):
        return
    known = ~np.isnan(column.values)
    rows = slice(None) if known.all() else known
    values, times = column.values[rows], column.keys[rows]
    if len(values) < 2 * _FEWEST_SAMPLES:
        return
    filled, how = _repeated(values, column.marks[rows] != 0), "repeat the one before"
    if not filled.any():
        filled, how = _interpolated(values, times), "lie on straight lines"
    # Undated rows may be neighboring sites, some of which share a value.
    if filled.any() and (is_dated or filled.mean() >= 0.45):
        column.void(np.flatnonzero(known)[filled])
        account.note(
            f"Took {counted(int(filled.sum()), 'value')} of {quoted(column.header)} as "
            f"filled in, and so as missing: they {how}, between "
            f"{counted(int((~filled).sum()), 'true result')}."
        )


def _schedule(events: np.ndarray, count: int) -> np.ndarray | None:
    """Return a mask of every nth row, if events keep to those rows."""
    if len(events) < 1.5 * _FEWEST_SAMPLES:
        return None
    gaps = np.bincount(np.diff(events))
    period = int(gaps.argmax())
    phases = np.bincount(events % period)
    if (
        period < 2
        or gaps.max() < 0.3 * len(events)
        or phases.max() < 0.95 * len(events)
    ):
        return None
    return np.arange(count) % period == phases.argmax()


def _repeated(values: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """Return a mask of repeats that neither rounding nor a detection limit explains."""
    same = np.r_[False, values[1:] == values[:-1]]
    none = np.zeros(len(values), bool)
    if same.mean() < 0.1:
        return none
    starts = np.flatnonzero(~same)
    if (sampled := _schedule(starts[1:], len(values))) is not None:
        return same & ~sampled
    # Results keep coming back to a floor or a ceiling, or stay longest there.
    _, ranks, visits = np.unique(
        values[starts], return_inverse=True, return_counts=True
    )
    lengths = np.diff(starts, append=len(values))
    is_extreme = np.isin(ranks, [0, ranks.max()])
    is_longest = lengths > lengths[~is_extreme].max(initial=0)
    is_floor = visits[ranks] >= max(3, len(starts) / 10)
    is_floor |= is_extreme & (is_longest | (visits[ranks] > 1))
    repeats = same & ~censored & ~np.repeat(is_floor, lengths)
    # Rounding makes a step of one about twice as common as no step.
    small_steps = int((np.abs(np.diff(ranks)) == 1).sum())
    runs = int((repeats[1:] & ~same[:-1]).sum())
    if (
        runs < _FEWEST_SAMPLES
        or repeats.mean() < 0.1
        or 2 * small_steps > len(starts)
        or runs < small_steps
        or repeats.sum() < 3 * small_steps + 10
    ):
        return none
    # Where every sample is held, those at a floor are too.
    return same if repeats.sum() > len(starts) else repeats


def _rounding(values: np.ndarray) -> np.ndarray:
    """Return the most by which rounding can move each point off its neighbors' line."""
    size = np.abs(values).max()
    steps = np.diff(np.unique(values))
    # Results may be rounded to halves, or in another unit.
    finest = steps[steps > 1e-9 * size].min(initial=size)
    rounding = np.full(len(values), max(finest, 1e-6 * size))
    # Those with two or three significant digits are coarser in each decade.
    decades = np.floor(np.log10(np.abs(values).clip(1e-12)))
    for decade in np.unique(decades):
        part = values[at := decades == decade]
        for decimals in range(-3, 7) if len(np.unique(part)) > 1 else ():
            if np.abs(part - part.round(decimals)).max() <= 1e-12 * size:
                rounding[at] = np.maximum(rounding[at], 10.0**-decimals)
                break
    widest = np.maximum(
        rounding, np.maximum(np.roll(rounding, 1), np.roll(rounding, -1))
    )
    return widest + 1e-9 * size


def _bends(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return how far each inner point is from the line between its neighbors."""
    share = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
    return np.abs(values[1:-1] - values[:-2] - share * (values[2:] - values[:-2]))


def _knots(
    values: np.ndarray, times: np.ndarray, bends: np.ndarray, rounding: np.ndarray
) -> np.ndarray | None:
    """Return a mask of every nth row, if lines between just those give the others."""
    rows = np.arange(len(values))

    def missed(period: int, phase: int) -> float:
        knots = rows[phase % period :: period]
        inside = slice(knots[0], knots[-1])
        lines = np.interp(times[inside], times[knots], values[knots])
        return float((np.abs(values[inside] - lines) > rounding[inside]).mean())

    inner = rows[1:-1][:_WINDOW]
    for period in range(min(len(rows) // _FEWEST_SAMPLES, _LONGEST_PERIOD), 1, -1):
        by_phase = np.bincount(inner % period, bends[inner])
        phase = int(by_phase.argmax())
        if (
            by_phase[phase] > 2 * np.delete(by_phase, phase).mean()
            and missed(period, phase) < 0.02
            # Lines between any rows at all fit a smooth curve.
            and missed(period, phase + period // 2) > 0.25
        ):
            return rows % period == phase
    return None


def _interpolated(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return a mask of the points on straight lines that meet at sharp corners."""
    none = np.zeros(len(values), bool)
    middle = slice(max(0, len(values) - _WINDOW) // 2, (len(values) + _WINDOW) // 2)
    # This spares a noisy record the rest.
    slight = np.abs(np.diff(values[middle])).mean() / 10
    if (_bends(values[middle], times[middle]) <= slight).mean() < 0.15:
        return none
    if len(values) > _WINDOW and not _interpolated(values[middle], times[middle]).any():
        return none
    bends, rounding = _bends(values, times), _rounding(values)
    bends = np.r_[np.inf, bends / rounding[1:-1], np.inf]
    corners = np.flatnonzero(bends > 1)[1:-1]
    if (sampled := _knots(values, times, bends, rounding)) is not None:
        return ~sampled
    # Only on a slope is a straight line more than rounding would give anyway.
    steps = np.abs(np.diff(values)) > 2.5 * rounding[1:]
    steep = bends[1:-1][steps[1:] & steps[:-1]]
    straight, nearly = int((steep <= 1).sum()), int(((steep > 1) & (steep <= 3)).sum())
    if (
        len(corners) < _FEWEST_SAMPLES
        or straight < max(2 * _FEWEST_SAMPLES, 0.15 * len(steep), 4 * nearly)
        or np.median(bends[corners]) < 4
    ):
        return none
    is_level = np.r_[False, values[:-2] == values[2:], False]
    return (bends <= 1) & ~(is_level & (values == values.min()))


def void_formulas_on_blanks(columns: list[Series], account: Account) -> None:
    """Take out a 0 or a 100 that stands wherever another column is blank."""
    blanks = None
    for column in columns:
        if not column.is_outcome or column.meaning.quantity == "flow":
            continue
        is_removal = column.column.role is Role.REMOVAL
        for constant in (0, 100) if is_removal else (0,):
            found = column.values == constant
            if not found.any():
                continue
            blanks = blanks or {
                c.name: np.isnan(c.values) & (c.marks >= 0) for c in columns
            }
            known = ~blanks[column.name]
            own = column.column.effluent if is_removal and constant else None
            for name, blank in blanks.items():
                rows = blank & (found if name == own else known)
                by_chance = (found.sum() / known.sum()) ** rows.sum()
                if (
                    rows.any()
                    and found[rows].all()
                    and (name == own or by_chance < 1e-5)
                ):
                    column.void(rows)
                    found &= ~rows
                    account.note(
                        f"Took {counted(int(rows.sum()), 'value')} of "
                        f"{quoted(column.header)} as missing: it reads {constant} "
                        f"where {name} is blank, as a formula would."
                    )
            # Without the effluent, only a gap below 100 shows that it was blank.
            is_alone = own and own not in blanks and found.sum() >= 3
            if is_alone and 0 < np.nanmax(np.where(found, 0, column.values)) < 99:
                column.void(found)
                account.note(
                    f"Took {counted(int(found.sum()), 'value')} of "
                    f"{quoted(column.header)} as missing: it reads exactly 100, as a "
                    "formula on a blank would, and no other comes near."
                )
