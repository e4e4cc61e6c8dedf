"""A first look at a plant's table: stuck sensors and daily totals."""

import numpy as np
import pandas as pd

from regression_utils.plant.columns import CONCENTRATIONS
from regression_utils.validation.history import DAY, Clock

_STUCK_RESULTS = 10


def stuck_sensors(table: pd.DataFrame) -> pd.DataFrame:
    """Find columns that repeat one value for 10 results and 12 hours or more.

    Returns one row for each such column: the number of ``runs``, the ``rows`` in
    them, and the ``longest`` with its ``value`` and ``start``.
    """
    clock, found = Clock.of(table.index), {}
    for name, column in table.items():
        rows = np.flatnonzero(column.notna())
        values = column.to_numpy()[rows]
        starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
        lengths = np.diff(starts, append=len(values))
        stuck = lengths >= _STUCK_RESULTS
        if clock.dated:
            ticks = clock.ticks[rows]
            stuck &= ticks[starts + lengths - 1] - ticks[starts] >= DAY / 2
        if stuck.any():
            longest = np.argmax(lengths * stuck)
            found[name] = (
                int(stuck.sum()),
                int(lengths[stuck].sum()),
                int(lengths[longest]),
                values[starts[longest]],
                table.index[rows[starts[longest]]],
            )
    columns = ["runs", "rows", "longest", "value", "start"]
    return pd.DataFrame.from_dict(found, orient="index", columns=columns)


def daily_removal(table: pd.DataFrame) -> pd.DataFrame:
    """Return each day's removal, 100·(1 − Σ flow·out / Σ flow·in).

    The sums run over rows with both concentrations. A day on which one of those
    rows lacks a flow is not weighted. A removal is left out unless it usually
    has several results a day.
    """
    clock = Clock.of(table.index)
    if not clock.dated or clock.step > DAY / 2:
        return pd.DataFrame()
    days, removals = table.index.normalize(), {}
    for removal, (influent, effluent) in CONCENTRATIONS.items():
        if influent not in table or removal not in table:
            continue
        entering = table[influent]
        leaving = table.get(effluent, entering * (1 - table[removal] / 100))
        paired = (entering > 0) & leaving.notna()
        if not days[paired].value_counts().median() > 1:
            continue
        flow = table.get("flow", pd.Series(1.0, table.index))
        unweighted = (paired & flow.isna()).groupby(days).transform("any")
        weight = flow.mask(unweighted, 1.0).where(paired)
        load_in, load_out = (
            (weight * each).groupby(days).sum() for each in (entering, leaving)
        )
        removals[removal] = 100 * (1 - load_out / load_in.where(load_in > 0))
    return pd.DataFrame(removals).dropna(how="all")
