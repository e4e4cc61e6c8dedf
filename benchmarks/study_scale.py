"""Time the whole ``study`` and ``predict`` commands, and find their peak memory.

    python benchmarks/study_scale.py [--against FOLDER] [--rows 1000000]

The files are made from the simulated plant: a year of daily means, the plant itself,
and one-minute rows with fresh noise. ``FOLDER`` is a checkout of another release, to
run in turn with this one. CPU time and memory include any child processes.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from regression_utils.datasets import SIMULATED_PLANT, load_simulated_plant
from regression_utils.plant.columns import REMOVALS

HERE = Path(__file__).parents[1]


def write_days(path: Path, days: int) -> None:
    """Write daily means, repeated with noise; the last day has no result yet."""
    means = load_simulated_plant().drop(columns=REMOVALS).resample("D").mean().dropna()
    table = means.iloc[np.arange(days) % len(means)]
    table = table * np.random.default_rng(0).lognormal(0, 0.03, table.shape)
    table.index = pd.date_range("2023-01-01", periods=days, name="time")
    table.iloc[-1, -3:] = np.nan
    table.round(3).to_csv(path)


def write_minutes(path: Path, rows: int) -> None:
    hourly = load_simulated_plant().drop(columns=REMOVALS)
    hours, rng = np.arange(len(hourly)), np.random.default_rng(0)
    moments = np.arange(rows) / 60 % hours[-1]
    columns = {
        name: np.interp(moments, hours, values) * rng.lognormal(0, 0.02, rows)
        for name, values in hourly.items()
    }
    times = pd.date_range("2015-01-13", periods=rows, freq="min", name="time")
    pd.DataFrame(columns, times).round(3).to_csv(path)


def measure(checkout: Path, arguments: list[str]) -> tuple[float, float, int]:
    """Return the wall time, the CPU time and the peak memory, sampled at 10 Hz."""
    start, peak = time.monotonic(), 0
    seconds: dict[int, float] = {}
    command = [sys.executable, "-m", "regression_utils", *arguments]
    with psutil.Popen(
        command,
        cwd=checkout,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": str(checkout)},
    ) as study:
        while study.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [study, *study.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.1)
        if study.returncode:
            raise SystemExit("The study failed.")
    return time.monotonic() - start, sum(seconds.values()), peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_days(folder / "year.csv", 365)
        write_days(folder / "three years.csv", 1096)
        runs = [("predict", folder / "three years.csv"), ("study", folder / "year.csv")]
        runs.append(("study", SIMULATED_PLANT))
        if options.rows:
            write_minutes(folder / "minutes.csv", options.rows)
            runs.append(("study", folder / "minutes.csv"))
        for number, (action, file) in enumerate(runs):
            other = [options.against] if options.against and action == "study" else []
            for checkout in (HERE, *other):
                arguments = [action, str(file), "--limit", "tn_out=15"]
                if action == "study":
                    arguments += ["--out", str(folder / f"{number}-{checkout == HERE}")]
                wall, cpu, peak = measure(checkout, arguments)
                print(
                    f"{checkout.name}: {action} {file.name}: {wall:.1f} s, "
                    f"{cpu:.1f} s of CPU, {peak / 1e9:.2f} GB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
