"""The chance that a period's mean breaks a limit, given the results in hand."""

import numpy as np
import pandas as pd

from regression_utils.plant.columns import Role
from regression_utils.plant.study.estimates import Estimates
from regression_utils.plant.study.permit.limits import Limit
from regression_utils.plant.study.permit.outlook import Outlook
from regression_utils.plant.study.permit.periods import Periods, samples_due


def prospects(
    limit: Limit, found: Estimates, periods: Periods, rows: np.ndarray
) -> pd.DataFrame:
    """Count, for each row's period, the results known there, and forecast the rest.

    Returns ``known``, their ``mean``, the ``remaining`` samples, the mean ``required``
    of those to reach the limit, and the ``probability`` of a breach.
    """
    record, column = found.record, limit.column
    values, ticks = record.table[column].to_numpy(), record.clock.ticks
    sampled = np.flatnonzero(np.isfinite(values))
    times, is_new = ticks[sampled], rows > sampled[-1]
    starts, now = periods.starts[rows], ticks[rows]

    # Results are counted by their place among the samples.
    arrived = np.where(
        is_new, len(sampled), record.clock.known(sampled, rows, record.delay)
    )
    first, taken = (
        times.searchsorted(starts, "right"),
        sampled.searchsorted(rows, "right"),
    )
    sums, awaited = np.r_[0, values[sampled].cumsum()], np.maximum(arrived, first)
    known, in_hand = awaited - first, sums[awaited] - sums[first]
    # A sample near a row's time is that row's.
    clock, slack = record.clock, record.clock.first_step / 2
    ends, unseen = periods.ends[rows], np.maximum(starts, times[-1] + slack)
    overdue = samples_due(clock, times, taken, unseen, now + slack)
    pending = np.where(is_new, overdue, taken - awaited)
    remaining = pending + samples_due(clock, times, taken, now + slack, ends)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = in_hand / known
        required = (limit.limit * (known + remaining) - in_hand) / remaining
    table = pd.DataFrame(
        {"known": known, "mean": mean, "remaining": remaining, "required": required},
        rows,
    )

    # A removal is forecast as the percent that is left, which is positive and skewed.
    is_removal = record.plant.columns[column].role is Role.REMOVAL
    base, sign = (100, -1) if is_removal else (0, 1)
    results, threshold = base + sign * values[sampled], base + sign * required
    outlook, above = Outlook(results), np.full(len(rows), np.nan)
    later = np.arange(sampled[-1] + 1, rows.max(initial=0) + 1)
    usual = found.replayed(column, sampled)
    predicted = np.r_[usual, found.predicted(column, later)]
    expected = _mean_of_pending(
        predicted, np.r_[sampled, later], ticks, starts, arrived, rows
    )
    sizes = np.column_stack([_rounded(np.maximum(pending, 1)), _rounded(remaining)])
    for like, group in found.alike(rows):
        replayed = usual if like is None else found.replayed(column, sampled, like)
        keys = pd.DataFrame(sizes[group])
        for (few, many), at in keys.groupby([0, 1]).indices.items():
            if many:
                at = group[at]
                above[at] = outlook.chance_above(
                    threshold[at],
                    arrived[at],
                    base + sign * expected[at],
                    base + sign * replayed,
                    few,
                    many,
                )
    above[(threshold < 0) & outlook.is_positive[arrived]] = 1
    probability = 1 - above if limit.is_minimum != is_removal else above
    settled = np.where(known > 0, limit.is_broken_by(mean), np.nan)
    return table.assign(probability=np.where(remaining > 0, probability, settled))


def _mean_of_pending(
    predicted: np.ndarray,
    predicted_rows: np.ndarray,
    ticks: np.ndarray,
    starts: np.ndarray,
    arrived: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """Average the predictions of the period's unknown results, up to each row."""
    stops = predicted_rows.searchsorted(rows, "right")
    firsts = np.maximum(ticks[predicted_rows].searchsorted(starts, "right"), arrived)
    firsts = np.minimum(firsts, stops - 1)
    sums = np.r_[0, np.nancumsum(predicted)]
    return (sums[stops] - sums[firsts]) / (stops - firsts)


def _rounded(counts: np.ndarray) -> np.ndarray:
    """Round counts to within a tenth, so that near ones share a replay."""
    steps = np.round(np.log(np.maximum(counts, 1)) / np.log(1.2))
    return np.where(counts > 10, np.round(1.2**steps), counts).astype(int)
