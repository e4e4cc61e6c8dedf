"""Simulate the A2O-MBR and write its records. ``data/README.md`` says how to run it."""

import argparse
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
from asm2d import load_model
from balances import daily_balances
from influent import make_influent
from instruments import measure, true_values
from operation import operate
from timeline import UPSETS
from trials import control_lane, run_trials

SEED = 0


def main() -> None:
    """Write the hourly records, the daily balances, the upsets and the trials."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1])
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)

    sewer, operator, instruments, lane, coin = np.random.default_rng(SEED).spawn(5)
    model = load_model()
    influent = make_influent(sewer)
    run = operate(model, influent, operator)
    upsets = pd.DataFrame(UPSETS, index=["start", "end"]).T.apply(pd.to_datetime)
    tables = {
        "simulated_plant": measure(true_values(model, run), deepcopy(instruments)),
        "simulated_balances": daily_balances(model, run),
        "simulated_upsets": upsets.rename_axis("upset"),
        "simulated_trials": run_trials(model, run, instruments, coin),
        "simulated_control_lane": control_lane(model, influent, lane),
    }
    for name, table in tables.items():
        table.to_csv(
            folder / f"{name}.csv", date_format="%Y-%m-%dT%H:%M", lineterminator="\n"
        )


if __name__ == "__main__":
    main()
