"""Add new rows to a plant's table, read as its own were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.decimals import UnsettledDecimal
from regression_utils.plant.files.headers import split_unit
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.wording import listed, quoted
from regression_utils.plant.reading import Source, read_plant

_SPELLING_OPTIONS = ("date_order", "decimal", "encoding", "year")


def followed_by(
    plant: PlantFile,
    new_rows: Source,
    targets: Sequence[str],
    reading: Mapping[str, Any],
) -> tuple[PlantFile, int]:
    """Return the longer plant, and the place of the first new row.

    The new rows replace any that the plant has for their times, after its last result.
    """
    table, more = plant.table, _read(plant, new_rows, reading)
    dated = isinstance(table.index, pd.DatetimeIndex)
    if dated != isinstance(more.table.index, pd.DatetimeIndex):
        raise InputError("The new rows must have dates if, and only if, the study has.")
    _refuse_unstated_units(plant, more)
    if not more.table.columns.isin(table.columns).any():
        raise InputError(f"The new rows have none of {listed(table.columns)}.")
    kept = int(table.index.searchsorted(more.table.index[0])) if dated else len(table)
    if table[list(targets)].iloc[kept:].notna().any(axis=None):
        raise InputError(
            "The new rows must come after the study's last result. The predictions of "
            "earlier rows are in Study.predictions()."
        )
    added = more.table.reindex(columns=table.columns)
    for name, label in plant.base_labels.items():
        if (base := f"{name}={label}") in more.table:
            others = [column for column in table if column.startswith(f"{name}=")]
            # A label that the study never saw is none of those that it knows.
            added.loc[more.table[base] + added[others].sum(axis=1) == 0, others] = (
                np.nan
            )
    longer = pd.concat([table.iloc[:kept], added], ignore_index=not dated)

    def limits(old: dict[str, np.ndarray], new: dict[str, np.ndarray]) -> Any:
        none = np.full(len(longer), np.nan)
        return {
            name: np.r_[old.get(name, none)[:kept], new.get(name, none)[: len(added)]]
            for name in table.columns.intersection([*old, *new])
        }

    below, above = limits(plant.below, more.below), limits(plant.above, more.above)
    return replace(plant, table=longer, below=below, above=above), kept


def _refuse_unstated_units(plant: PlantFile, more: PlantFile) -> None:
    """Ask for a unit that may be the file's or the table's, or that names a column."""
    stems = {
        n: split_unit(header)[0].strip(" _") for n, header in plant.headers.items()
    }
    for name, header in more.headers.items():
        if name in more.file_units or name in more.converted:
            continue
        is_new = name not in plant.table
        for own, stem in stems.items():
            # The table's own name, unless it is the file's too, has the table's unit.
            is_open = own == name in plant.converted and (header != own or own == stem)
            if is_open or (
                is_new and own in plant.file_units and tidy(header) == tidy(stem)
            ):
                unit = plant.file_units.get(own, "UNIT")
                example = f"{stem} ({unit})" if is_open else plant.headers[own]
                raise InputError(
                    f"{quoted(header)} has no unit in the new rows, but had one in the "
                    f"study; state it in the header, as in {quoted(example)}."
                )


def _read(plant: PlantFile, source: Source, reading: Mapping[str, Any]) -> PlantFile:
    options = {key: value for key, value in reading.items() if value is not None}
    if isinstance(source, pd.DataFrame):
        rename = options.get("rename", {})
        options = {key: options[key] for key in _SPELLING_OPTIONS if key in options}
        options["rename"] = {old: new for old, new in rename.items() if old in source}
    options = {"date_order": plant.spelling.get("date_order"), **options}
    options["keep"] = [*plant.table, *map("=".join, plant.base_labels.items())]
    try:
        return read_plant(source, **options)
    except UnsettledDecimal:
        # The study's decimal mark counts only if the new rows show none of their own.
        options["decimal"] = plant.spelling.get("decimal")
        return read_plant(source, **options)
