"""A plant's table as the study uses it, with rows added for the time ahead."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from regression_utils.plant.columns import Role
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.study.replay.terms import Inputs
from regression_utils.plant.study.stand_ins import censoring_of, stand_ins
from regression_utils.validation.history import Clock, Horizon, usual_step

MOST_FORECAST_ROWS = 100_000
_RECENT_RESULTS = 30


def span(clock: Clock, duration: Horizon) -> float:
    """Convert a length of time that the user gave to ticks."""
    try:
        return clock.span(duration)
    except ValueError as error:
        raise InputError(str(error)) from None


class Record:
    """The table, its clock and its inputs.

    Attributes
    ----------
    table : DataFrame
        The plant's rows, with stand-ins for censored results, then at least one more.
    shown : int
        How many of its rows the user sees. The rest serve only to say where a permit
        stands.
    delay, ahead : float
        The horizon and the length of the forecast, in the clock's ticks.
    """

    def __init__(
        self, plant: PlantFile, targets: Sequence[str], horizon: Horizon, ahead: Horizon
    ) -> None:
        self.plant, clock = plant, Clock.of(plant.table.index)
        self.delay, self.ahead = span(clock, horizon), span(clock, ahead)
        times = {n: clock.ticks[plant.table[n].notna().to_numpy()] for n in targets}
        self._steps = {n: usual_step(t[-_RECENT_RESULTS:]) for n, t in times.items()}
        end, step = clock.ticks[-1], min(self._steps.values())
        self._origins = {
            name: min(each[-1] + self.delay, end) if self.ahead else end
            for name, each in times.items()
        }
        reach = max(self._origins.values()) + self.ahead
        if self.ahead and not step / 2 < self.ahead <= MOST_FORECAST_ROWS * step:
            raise InputError(
                f"--ahead must cover from 1 to {MOST_FORECAST_ROWS:,} of the usual "
                f"steps between results, not {self.ahead / step:.3g}."
            )
        # The added rows keep in step with the results.
        last = max(each[-1] for each in times.values())
        first, count = (int((t - last) / step + 1e-9) for t in (end, reach + step / 4))
        added = last + step * np.arange(first + 1, max(count, first + 1) + 1)
        self.shown = len(plant.table) + (max(count - first, 0) if self.ahead else 0)

        self._start = plant.table.index[0], clock
        index = pd.Index(
            [self.moment(tick) for tick in added], name=plant.table.index.name
        )
        future = pd.DataFrame(np.nan, index, plant.table.columns)
        self.table = pd.concat([plant.table, future], ignore_index=not clock.dated)
        for name in targets:
            self._stand_in(name)
        self.clock = Clock.of(self.table.index)
        self.inputs = Inputs(self.table, self.clock)

    def origin(self, target: str) -> float:
        """Return the time from which a target's later rows are forecast."""
        return self._origins[target]

    def moment(self, tick: float) -> Any:
        """Return the time, or the row number, of one of the clock's ticks."""
        start, clock = self._start
        if not clock.dated:
            return int(tick)
        return start + pd.Timedelta(seconds=round(tick - clock.ticks[0]))

    def next_sample(self, column: str) -> int:
        """Return the row at which a column's next result is due."""
        times = self.clock.ticks[self.table[column].notna().to_numpy()]
        due = times[-1] + usual_step(times[-_RECENT_RESULTS:]) - self.clock.step / 2
        return min(int(self.clock.ticks.searchsorted(due)), len(self.table) - 1)

    def censoring(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's reporting limit from below and from above, or NaN."""
        added = np.full(len(self.table) - len(self.plant.table), np.nan)
        below, above = censoring_of(self.plant, column)
        return np.r_[below, added], np.r_[above, added]

    def _stand_in(self, target: str) -> None:
        """Replace a target's censored results, through its effluent if it has one."""
        column, plant, table = self.plant.columns[target], self.plant, self.table
        is_split = column.role is Role.REMOVAL and {
            column.effluent,
            column.influent,
        } <= set(table)
        name = column.effluent if is_split else target
        if name not in plant.below | plant.above:
            return
        filled = stand_ins(table[name].to_numpy(), *self.censoring(name))
        source = plant.columns[name]
        if source.role is Role.EFFLUENT and {source.removal, source.influent} <= set(
            table
        ):
            rise = (filled - table[name]) / table[source.influent]
            table[source.removal] -= 100 * rise.where(np.isfinite(rise), 0)
        table[name] = filled
