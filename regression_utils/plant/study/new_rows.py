"""Add new rows to a plant's table, read as its own were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.decimals import UnsettledDecimal
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.wording import listed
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
    if not more.table.columns.isin(table.columns).any():
        raise InputError(f"The new rows have none of {listed(table.columns)}.")
    kept = int(table.index.searchsorted(more.table.index[0])) if dated else len(table)
    if table[list(targets)].iloc[kept:].notna().any(axis=None):
        raise InputError(
            "The new rows must come after the study's last result. The predictions of "
            "earlier rows are in Study.predictions()."
        )
    added = more.table.reindex(columns=table.columns)
    longer = pd.concat([table.iloc[:kept], added], ignore_index=not dated)

    def limits(old: dict[str, np.ndarray], new: dict[str, np.ndarray]) -> Any:
        none = np.full(len(longer), np.nan)
        return {
            name: np.r_[old.get(name, none)[:kept], new.get(name, none)[: len(added)]]
            for name in table.columns.intersection([*old, *new])
        }

    below, above = limits(plant.below, more.below), limits(plant.above, more.above)
    return replace(plant, table=longer, below=below, above=above), kept


def _read(plant: PlantFile, source: Source, reading: Mapping[str, Any]) -> PlantFile:
    options = {key: value for key, value in reading.items() if value is not None}
    if isinstance(source, pd.DataFrame):
        rename = options.get("rename", {})
        options = {key: options[key] for key in _SPELLING_OPTIONS if key in options}
        options["rename"] = {old: new for old, new in rename.items() if old in source}
    options = {"date_order": plant.spelling.get("date_order"), **options}
    options["keep"] = list(plant.table)
    try:
        return read_plant(source, **options)
    except UnsettledDecimal:
        # The study's decimal mark counts only if the new rows show none of their own.
        options["decimal"] = plant.spelling.get("decimal")
        return read_plant(source, **options)
