"""A plant's study: its findings, its two files of numbers, and new predictions."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.wording import counted, listed
from regression_utils.plant.study import results
from regression_utils.plant.study.new_rows import followed_by
from regression_utils.plant.study.permit.compliance import Permit
from regression_utils.plant.study.permit.limits import Limit
from regression_utils.plant.study.permit.periods import CALENDAR, Periods
from regression_utils.plant.study.plan.targets import Plan
from regression_utils.plant.study.record import Record, span
from regression_utils.plant.study.target_study import TargetStudy

_MOST_NAMED = 5


class Study:
    """What `run_study` found. Each part is worked out when it is first asked for.

    Attributes
    ----------
    targets : dict of str to TargetStudy
        For each target: its ``verdict``, ``equation``, ``predictions`` and more.
    limits : dict of str to Permit
        For each limit: its past ``breaches``, present ``standing`` and more.
    plant : PlantFile
        The source as it was read.
    plan : Plan
        The inputs of each target, and the columns that were left out.
    options : dict
        The options as they were given.
    """

    def __init__(
        self,
        plant: PlantFile,
        plan: Plan,
        limits: dict[str, Limit],
        options: dict[str, Any],
        sources: Sequence[Path | None],
        progress: Callable[[str], None],
    ) -> None:
        self.plant, self.plan, self.options = plant, plan, options
        self.sources, self._limits = list(sources), limits
        self.horizon, self.average = options["horizon"], options["average"]
        self.ahead = options["ahead"]
        self._record = record = Record(plant, plan.targets, self.horizon, self.ahead)
        periods = self._periods()
        self.targets = {}
        for name in plan.targets:
            own = {k: x for k, x in limits.items() if plan.served_by[x.column] == name}
            self.targets[name] = TargetStudy(record, plan, name, own, progress)
        self.limits = {}
        for key, limit in limits.items():
            found = self.targets[plan.served_by[limit.column]]
            self.limits[key] = Permit(key, limit, found, periods, self.average)

    def __repr__(self) -> str:
        rows = counted(len(self.plant.table), "row")
        return f"<Study of {listed(self.targets, quote=False)}: {rows}>"

    def _repr_html_(self) -> str:
        from regression_utils.plant.report.summary import summary_html

        return summary_html(self)

    @property
    def table(self) -> pd.DataFrame:
        """The plant's table, followed by the rows of a forecast."""
        ahead = self._record.table.iloc[len(self.plant.table) : self._record.shown]
        return pd.concat([self.plant.table, ahead]) if len(ahead) else self.plant.table

    @property
    def dated(self) -> bool:
        """Whether the rows have times."""
        return self._record.clock.dated

    @property
    def inputs(self) -> list[str]:
        """The columns that serve as an input to any target."""
        return list(
            dict.fromkeys(n for each in self.plan.inputs.values() for n in each)
        )

    @property
    def notes(self) -> list[str]:
        """What was changed, left out or assumed. They quote the source's own text."""
        wild = pd.concat(each.wild for each in self.targets.values()).drop_duplicates()
        notes = [*self.plant.notes, *self.plan.notes]
        for name, rows in wild.groupby("column", sort=False):
            named = [
                f"{one.value:g} ({self._when(one.row)})" for one in rows.itertuples()
            ]
            notes.append(
                f"Values of {name} far outside all others: "
                f"{listed(named, _MOST_NAMED, quote=False)}. Check them. They stay in "
                "the scores and count against a limit, but do not decide the verdict."
            )
        return notes

    def predictions(self) -> pd.DataFrame:
        """Return the rows of ``predictions.csv``.

        Returns
        -------
        DataFrame
            One target after another, with the columns that "Your own plant" lists.
        """
        tables = [self.predictions_of(name) for name in self.targets]
        return pd.concat(tables, ignore_index=True)

    def predictions_of(self, name: str) -> pd.DataFrame:
        """Return one target's rows of ``predictions.csv``, by row number."""
        found = self.targets[name]
        chances = {
            k: p.rows.probability for k, p in self.limits.items() if p.target == name
        }
        return self._laid_out(name, found.predictions, chances)

    def predict(
        self, new_rows: pd.DataFrame | str | PathLike[str] | None = None
    ) -> pd.DataFrame:
        """Predict new rows, from a refit to all that is known before each.

        Parameters
        ----------
        new_rows : DataFrame or path, optional
            Rows that follow the study's, with their times and whatever inputs they
            have, under the source's headers or the table's names. Results among them
            serve the rows after them. By default, the study's own rows after the
            last result.

        Returns
        -------
        DataFrame
            The columns of ``predictions.csv``. The study itself is not changed.
        """
        study, tables = self, []
        if new_rows is not None:
            reading, options = self.options["reading"], self.options | {"ahead": None}
            plant, first = followed_by(self.plant, new_rows, self.plan.targets, reading)
            study = Study(
                plant, self.plan, self._limits, options, [], lambda step: None
            )
        for name, found in study.targets.items():
            rows = found.new_rows
            if new_rows is not None:
                rows = np.arange(first, len(plant.table))
            own = {
                k: p.chances(rows) for k, p in study.limits.items() if p.target == name
            }
            tables.append(study._laid_out(name, found.predictions_at(rows), own))
        return pd.concat(tables, ignore_index=True)

    def alerts(self) -> list[str]:
        """Say where the newest errors have left their usual range, and since when."""
        return [
            f"{found.column.meaning}: the errors have left their usual range since "
            f"{self._when(drift.since)}: over the last {drift.results:,} results they "
            f"were {drift.ratio:.1f} times their usual size. Check the instruments and "
            "the process."
            for found in self.targets.values()
            if (drift := found.drift)
        ]

    def results(self) -> dict[str, Any]:
        """Return the content of ``results.json``, but for the files' checksums.

        Returns
        -------
        dict
        """
        targets = {}
        for name, found in self.targets.items():
            targets[name] = results.of_target(found) | {
                "left_out": self.plan.left_out[name]
            }
            found.estimates.predictor.series.forget()
        return results.plain(
            {
                "format_version": results.FORMAT_VERSION,
                "options": self.options,
                "rows": len(self.plant.table),
                "inputs": self.inputs,
                "targets": targets,
                "limits": {k: results.of_permit(p) for k, p in self.limits.items()},
                "notes": self.notes,
                "versions": results.versions(),
            }
        )

    def report(self, folder: str | PathLike[str]) -> None:
        """Write the report and its companion files, as the ``study`` command does.

        Parameters
        ----------
        folder : str or path
            It is made if need be. A file there that you have edited is never replaced.
        """
        from regression_utils.plant.report.writing import write_report

        write_report(self, Path(folder))

    def _when(self, row: int) -> str:
        if not self.dated:
            return f"row {row + 1}"
        return f"{self._record.table.index[row]:%Y-%m-%d %H:%M}".removesuffix(" 00:00")

    def _periods(self) -> Periods | None:
        clock, average = self._record.clock, self.average
        if average is None:
            return None
        if not self._limits:
            raise InputError("--average is the period of a limit: give --limit too.")
        if (name := str(average).strip().lower()) in CALENDAR:
            if not clock.dated:
                raise InputError(f"The table has no dates, so it has no {name}s.")
            return Periods.calendar(self._record.table.index, clock, name)
        length = span(clock, average)
        if not 0 < length <= np.ptp(clock.ticks) / 2:
            raise InputError("The record must span two periods: shorten --average.")
        return Periods.trailing(clock, length)

    def _laid_out(
        self, name: str, rows: pd.DataFrame, chances: dict[str, pd.Series]
    ) -> pd.DataFrame:
        index = self._record.table.index
        columns = {
            "time": index[rows.index] if self.dated else rows.index + 1,
            "target": name,
            **rows[["observed", "predicted", "lower", "upper", "kind"]],
            "result_age": rows.age / (3600 if self.dated else 1),
        }
        for key, permit in self.limits.items():
            side = "below" if permit.is_minimum else "above"
            columns[f"p_{permit.column}_{side}_limit"] = chances.get(key, np.nan)
        columns |= {"flag": rows.flag, "censored": rows.censored}
        return pd.DataFrame(columns, index=rows.index)
