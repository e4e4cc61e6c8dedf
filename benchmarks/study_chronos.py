"""Chronos-2 on the measured tasks, for `study_accuracy.py` to compare with.

    python benchmarks/study_chronos.py FILE.json

It needs ``chronos-forecasting``, which stays out of the readers' environment. Each
row is predicted from 512 earlier rows and its own inputs, as the mean of ten quantiles.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline
from study_tasks import SCORED_ROWS, measured_tasks

CONTEXT = 512
QUANTILES = [round(0.05 + k / 10, 2) for k in range(10)]


def predict(pipeline: Chronos2Pipeline, table: pd.DataFrame) -> list[float]:
    *inputs, target = table.dropna(subset=table.columns[-1]).items()
    columns = {name: values.to_numpy(float) for name, values in inputs}
    results, predictions = target[1].to_numpy(float), []
    for row in range(len(results) - SCORED_ROWS, len(results)):
        past = slice(max(0, row - CONTEXT), row)
        task = {
            "target": results[past],
            "past_covariates": {name: x[past] for name, x in columns.items()},
            "future_covariates": {name: x[[row]] for name, x in columns.items()},
        }
        quantiles, _ = pipeline.predict_quantiles([task], 1, QUANTILES)
        predictions.append(float(np.mean(quantiles[0].numpy())))
    return predictions


def main() -> None:
    pipeline, found = Chronos2Pipeline.from_pretrained("amazon/chronos-2"), {}
    for name, table in measured_tasks().items():
        start = time.process_time()
        predicted = predict(pipeline, table)
        found[name] = {"predicted": predicted, "cpu": time.process_time() - start}
        Path(sys.argv[1]).write_text(json.dumps(found))


if __name__ == "__main__":
    main()
