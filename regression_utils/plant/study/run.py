"""The whole study of a plant's records, in one call."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.reading import Source, read_plant
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.permit.limits import read_limits
from regression_utils.plant.study.plan.targets import make_plan
from regression_utils.validation.history import Horizon


def run_study(
    source: Source | Sequence[Source] | PlantFile,
    *,
    targets: Sequence[str] | None = None,
    inputs: Sequence[str] | None = None,
    horizon: Horizon = None,
    limits: Mapping[str, float] | None = None,
    minimums: Mapping[str, float] | None = None,
    average: Horizon = None,
    ahead: Horizon = None,
    progress: Callable[[str], None] = lambda step: None,
    **reading: Any,
) -> Study:
    """Replay a plant's records, to find what predicts its effluent and how well.

    A name is one of the source's headers, or the name that `read_plant` gives it.

    Parameters
    ----------
    source : path, DataFrame, list of those, or PlantFile
        What `read_plant` takes, or returns. It is not changed.
    targets : sequence of str, optional
        The columns to predict. By default, each of the three removals that is there,
        or else its effluent.
    inputs : sequence of str, optional
        By default, every column that is no result and was not calculated from one.
    horizon : str or int, optional
        How old the newest result is when a row is predicted, such as ``"2d"``, or a
        number of rows in a table without times. By default, the previous row's.
    limits : mapping of str to float, optional
        A maximum for an effluent or any other target, or a minimum for a removal.
    minimums : mapping of str to float, optional
        A minimum for any target.
    average : str or int, optional
        The period whose mean the limits apply to: ``"month"``, ``"week"``, or a
        trailing one such as ``"7d"``. By default they apply to each result.
    ahead : str or int, optional
        How far to forecast beyond the last result, such as ``"7d"``.
    progress : callable, optional
        Called with a few words as each long step starts.
    **reading
        Options of `read_plant`, such as ``date_order="dmy"``.

    Returns
    -------
    Study

    Raises
    ------
    ValueError
        If the source or an option allows no study. The message says why.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from regression_utils import run_study
    >>> dose, noise = np.random.default_rng(0).normal(size=(2, 90))
    >>> table = pd.DataFrame({"dose": dose, "y": 3 * dose + noise})
    >>> found = run_study(table, targets=["y"]).targets["y"]
    >>> found.verdict.beats_baseline, list(found.equation.table.index)
    (True, ['dose'])
    """
    targets, inputs = _listed(targets), _listed(inputs)
    limits, minimums = dict(limits or {}), dict(minimums or {})
    options = {
        "targets": targets,
        "inputs": inputs,
        "horizon": horizon,
        "limits": limits,
        "minimums": minimums,
        "average": average,
        "ahead": ahead,
        "reading": reading,
    }
    if isinstance(source, PlantFile):
        plant = source
    else:
        progress("reading")
        plant = read_plant(source, targets=targets or (), keep=inputs or (), **reading)
    found = read_limits(plant, limits, minimums)
    plan = make_plan(
        plant,
        targets and [plant.resolve(name) for name in targets],
        inputs and [column for name in inputs for column in plant.resolve_all(name)],
        [limit.column for limit in found.values()],
    )
    sources = source if isinstance(source, list | tuple) else [source]
    paths = [Path(s) if isinstance(s, str | os.PathLike) else None for s in sources]
    return Study(plant, plan, found, options, paths, progress)


def _listed(names: Sequence[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)
