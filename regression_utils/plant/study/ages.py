"""How the error grows with the age of the last result, and with a forecast's lead."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.intervals import is_covered
from regression_utils.plant.study.replay.predictor import Predictor

_HOURS, _OTHER_UNITS = (1, 4, 24, 168), (1, 2, 4, 7, 14)


def by_age(predictor: Predictor, rows: np.ndarray, most: float) -> pd.DataFrame:
    """Return the RMSE with and without inputs, from one result's age to never.

    ``most`` is that of the best rule without results, which serves at any age.
    """
    target, unit = predictor.target, predictor.inputs.unit
    step = target.history.step
    ladder = unit * np.array(_HOURS if predictor.inputs.is_hourly else _OTHER_UNITS)
    ladder = np.r_[step, ladder[ladder > 1.5 * step]]
    # Every age is scored on the same rows, so the first must know a result that old.
    room = target.clock.ticks[rows[0]] - target.clock.ticks[target.measured[0]]
    situations = {age: predictor.aged(age) for age in ladder[ladder <= room / 3]}
    situations[max(step, target.delay)] = predictor.usual
    # Or refitting would bring in the recent results by another door.
    situations[np.inf] = replace(situations[max(situations)], with_results=False)
    errors = {}
    for age, situation in sorted(situations.items()):
        blend = predictor.replay(situation, keep=False).predict(rows)
        errors[age] = [
            np.sqrt(
                np.mean((target.observed[rows] - target.from_quantity(p, rows)) ** 2)
            )
            for p in (blend.predicted, blend.without_inputs)
        ]
    table = pd.DataFrame.from_dict(errors, "index", columns=["model", "baseline"])
    return table.assign(baseline=table.baseline.clip(upper=most)).rename_axis("age")


def by_lead(
    ahead: Iterable[tuple[Predictor, np.ndarray]], rows: np.ndarray, as_target: bool
) -> pd.DataFrame:
    """Replay on ``rows`` each situation of those ``ahead``, by its longest lead.

    The errors are those of the target, or else of the quantity behind it.
    """
    scores = {}
    for predictor, own in ahead:
        for situation, group in predictor.situations(own):
            found = predictor.estimate_in(
                situation, rows, {}, np.ones(len(rows))
            ).dropna()
            at = found.index.to_numpy()
            found["observed"] = predictor.series.values[at]
            values = found[["observed", "predicted", "without_inputs"]].to_numpy().T
            if as_target:
                values = predictor.target.from_quantity(values, at)
            errors = np.sqrt(np.mean((values[1:] - values[0]) ** 2, axis=1))
            lead = predictor.target.clock.ticks[group[-1]] - predictor.origin
            scores[lead] = [*errors, is_covered(found).mean()]
    columns = ["rmse", "baseline_rmse", "coverage"]
    table = pd.DataFrame.from_dict(scores, "index", columns=columns)
    return table.sort_index().rename_axis("lead")
