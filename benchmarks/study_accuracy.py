"""The blend's RMSE on measured and long records, as a share of the best baseline's.

    python benchmarks/study_accuracy.py [--chronos FILE.json] [--long [OOSTERHORN]]

The baseline is the best simple one in hindsight. ``FILE.json`` is what
`study_chronos.py` wrote. ``--long`` adds the simulated plant and, given the workbook
of the Oosterhorn plant's sensors, those.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from study_tasks import SCORED_ROWS, measured_tasks

from regression_utils import load_simulated_plant, read_plant, run_study
from regression_utils.validation.baselines import baseline_predictions
from regression_utils.validation.scores import score


def measured(chronos: dict[str, dict]) -> pd.DataFrame:
    rows = {}
    for name, table in measured_tasks().items():
        *inputs, target = table.columns
        start = time.process_time()
        (found,) = run_study(table, targets=[target], inputs=inputs).targets.values()
        tested, seconds = found.tested, time.process_time() - start
        results = table.dropna(subset=target)
        observed = results[target].to_numpy()[-SCORED_ROWS:]
        baselines = baseline_predictions(results, target).tail(SCORED_ROWS)
        best = min(score(observed, column)["rmse"] for _, column in baselines.items())
        rows[name] = {
            "blend": score(observed, tested.predicted[-SCORED_ROWS:])["rmse"] / best,
            "CPU s": seconds,
            "coverage": found.coverage,
            "win": found.verdict.beats_baseline,
        }
        if peer := chronos.get(name):
            rows[name]["Chronos-2"] = score(observed, peer["predicted"])["rmse"] / best
            rows[name]["its CPU s"] = peer["cpu"]
    return pd.DataFrame.from_dict(rows, orient="index")


def long_records(oosterhorn: Path | None) -> pd.DataFrame:
    tasks = [(load_simulated_plant(), ["re_tn", "re_tp", "re_nh4"])]
    if oosterhorn:
        sensors = read_plant(oosterhorn, date_order="dmy")
        tasks.append((sensors, ["eff_Turbidity", "Eff_EC_mS_per_cm"]))
    rows = {}
    for source, targets in tasks:
        for horizon in ("1h", "24h"):
            study = run_study(source, targets=targets, horizon=horizon)
            for name, found in study.targets.items():
                rmse = found.verdict.scores.rmse
                simple = rmse[~rmse.index.str.startswith("blend")].min()
                rows[f"{name}, {horizon}"] = {
                    "RMSE": rmse["blend"],
                    "share": rmse["blend"] / simple,
                    "coverage": found.coverage,
                    "win": found.verdict.beats_baseline,
                }
    return pd.DataFrame.from_dict(rows, orient="index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chronos", type=Path)
    parser.add_argument("--long", nargs="?", type=Path, default=False)
    options = parser.parse_args()
    table = measured(json.loads(options.chronos.read_text()) if options.chronos else {})
    shares = table.filter(["blend", "Chronos-2"])
    print(
        table.round(3),
        "\nGeometric mean:",
        np.exp(np.log(shares).mean()).round(3),
        sep="\n",
    )
    if options.long is not False:
        print(long_records(options.long).round(3))


if __name__ == "__main__":
    main()
