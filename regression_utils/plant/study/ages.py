"""How the error grows with the age of the last result, and with a forecast's lead."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.study.estimates import Estimates
from regression_utils.plant.study.intervals import is_covered
from regression_utils.plant.study.predictor import Predictor

_HOURS, _OTHER_UNITS = (1, 4, 24, 168), (1, 2, 4, 7, 14)


def by_age(predictor: Predictor, rows: np.ndarray) -> pd.DataFrame:
    """Return the RMSE with and without inputs, from one result's age to never."""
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
        blend = predictor.replay(situation).predict(rows)
        errors[age] = [
            np.sqrt(
                np.mean((target.observed[rows] - target.from_quantity(p, rows)) ** 2)
            )
            for p in (blend.predicted, blend.without_inputs)
        ]
    table = pd.DataFrame.from_dict(errors, "index", columns=["model", "baseline"])
    return table.rename_axis("age")


def by_lead(estimates: Estimates, ahead: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """Replay on ``rows`` each situation of those ``ahead``, by its longest lead."""
    target, scores = estimates.target, {}
    for predictor, own in estimates.predictors(ahead):
        for situation, group in predictor.situations(own):
            found = predictor.estimate_in(
                situation, rows, {}, np.ones(len(rows))
            ).dropna()
            at = found.index.to_numpy()
            errors = [
                target.observed[at] - predictor.target.from_quantity(found[name], at)
                for name in ("predicted", "without_inputs")
            ]
            covered = is_covered(found.assign(observed=predictor.series.values[at]))
            lead = target.clock.ticks[group[-1]] - predictor.origin
            scores[lead] = [
                *np.sqrt(np.mean(np.square(errors), axis=1)),
                covered.mean(),
            ]
    columns = ["rmse", "baseline_rmse", "coverage"]
    table = pd.DataFrame.from_dict(scores, "index", columns=columns)
    return table.sort_index().rename_axis("lead")
