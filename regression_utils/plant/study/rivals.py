"""The simple baselines, replayed beside the blend."""

from itertools import pairwise

import numpy as np
import pandas as pd

from regression_utils.plant.study.replay.schedule import growing, sampled
from regression_utils.validation.baselines import baselines
from regression_utils.validation.target import Target

_GROWTH = 1.25
_MOST_TRAINING_ROWS = 10_000


def needs_results(name: str) -> bool:
    """Tell whether a method needs recent results to predict."""
    return not name.startswith(("training mean", "typical effluent", "hour-of-day"))


def replay_baselines(
    target: Target, rows: np.ndarray, with_results: bool = True
) -> pd.DataFrame:
    """Predict some rows by each baseline, refitted as the results grow by a quarter."""
    measured, fits = target.measured, baselines(target)
    fits = {n: fit for n, fit in fits.items() if with_results or not needs_results(n)}
    counts = growing(1, len(measured), _GROWTH)
    known = target.clock.known(measured, rows, target.delay)
    predictions = np.full((len(rows), len(fits)), np.nan)
    edges = [*known.searchsorted(counts), len(rows)]
    for count, (start, stop) in zip(counts, pairwise(edges), strict=True):
        if start < stop:
            train = sampled(measured[:count], _MOST_TRAINING_ROWS)
            for column, fit in enumerate(fits.values()):
                predictions[start:stop, column] = fit(train)(rows[start:stop])
    return pd.DataFrame(predictions, rows, list(fits))
