"""Time CensoredRegression beside R's survreg and lifelines, on simulated data.

Each fits a lognormal model with standard errors, at its default settings. Needs
Rscript with the survival package. Exits with an error if the answers disagree.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import LogNormalAFTFitter

from regression_utils import CensoredRegression
from regression_utils.linalg.arrays import FloatArray

# Rows, inputs and the share censored. The last two sizes were never tuned to.
CASES = [(247, 3, 0.79), (100_000, 10, 0.5), (40, 2, 0.3), (5_000, 25, 0.9)]
SECONDS = 1.5
SURVREG = f"""
library(survival)
rows <- read.csv(commandArgs(TRUE))
best <- Inf
end <- Sys.time() + {SECONDS}
while ((start <- Sys.time()) < end) {{
  fit <- survreg(Surv(y, measured, type = "left") ~ ., rows, dist = "lognormal")
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(format(c(best, coef(fit)[-1]), digits = 15))
"""

Timing = tuple[float, FloatArray]


def simulate(n_rows: int, n_inputs: int, censored: float) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_inputs)) + rng.normal(size=(n_rows, 1))
    true = np.exp(X @ rng.normal(size=n_inputs) / n_inputs + rng.normal(size=n_rows))
    limits = np.quantile(true, censored) * rng.choice([0.8, 1, 1.25], n_rows)
    table = pd.DataFrame(X).add_prefix("x")
    return table.assign(y=np.maximum(true, limits), measured=1 * (true >= limits))


def least_time(fit: Callable[[], FloatArray]) -> Timing:
    """Return the shortest wall-clock time in seconds, and the slopes."""
    best, end = np.inf, time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        slopes = fit()
        best = min(best, time.perf_counter() - start)
    return best, slopes


def ours(table: pd.DataFrame, *, arrays: bool) -> Timing:
    data = [table.filter(like="x"), table["y"], table["measured"] == 0]
    X, y, below = [part.to_numpy() for part in data] if arrays else data
    return least_time(lambda: CensoredRegression(log=True).fit(X, y, below=below).coef_)


def survreg(table: pd.DataFrame) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        script, rows = Path(folder, "fit.R"), Path(folder, "rows.csv")
        script.write_text(SURVREG)
        table.to_csv(rows, index=False)
        printed = subprocess.check_output(["Rscript", script, rows], text=True)
    seconds, *slopes = map(float, printed.split())
    return seconds, np.array(slopes)


def lifelines(table: pd.DataFrame) -> Timing:
    def fit() -> FloatArray:
        model = LogNormalAFTFitter().fit_left_censoring(table, "y", "measured")
        return model.params_["mu_"][table.columns[:-2]].to_numpy()

    return least_time(fit)


# Each contestant, and how far its slopes may lie from survreg's.
CONTESTANTS: dict[str, tuple[Callable[[pd.DataFrame], Timing], float]] = {
    "Ours, arrays": (partial(ours, arrays=True), 1e-6),
    "Ours, DataFrame": (partial(ours, arrays=False), 1e-6),
    "lifelines": (lifelines, 1e-2),
}


def main() -> None:
    columns = ["Rows × inputs", "survreg, ms"]
    columns += [f"{name}, ms (times survreg's speed)" for name in CONTESTANTS]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for n_rows, n_inputs, censored in CASES:
        table = simulate(n_rows, n_inputs, censored)
        reference, expected = survreg(table)
        cells = [f"{n_rows:,} × {n_inputs}", f"{1000 * reference:.2f}"]
        for name, (run, tolerance) in CONTESTANTS.items():
            seconds, slopes = run(table)
            if not (gap := np.abs(slopes - expected).max()) <= tolerance:
                sys.exit(f"{name} differs from survreg by {gap:.0e} at {cells[0]}.")
            cells.append(f"{1000 * seconds:.2f} ({reference / seconds:.2g})")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
