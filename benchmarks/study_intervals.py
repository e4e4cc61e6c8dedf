"""Whether the study's other intervals and chances mean what they say.

    python benchmarks/study_intervals.py [--seeds 40] [outage ahead permit equation]

Each part runs on simulated daily plants of `study_cases.py`, drawn anew for each seed.
"""

import argparse

import numpy as np
import pandas as pd
from study_cases import Draw, delayed_rain, persistent, plant

from regression_utils import run_study

ROWS = 730


def led_by_oxygen(rng: Draw, rows: int = ROWS) -> pd.DataFrame:
    """The effluent falls 5 mg/L for each mg/L of DO, under autocorrelated noise."""
    series = persistent(rng.normal(size=(rows, 5)), 0.7)
    oxygen = 2 * np.exp(0.15 * series[:, 2])
    return plant(series[:, :4], 22 - 5 * oxygen + 0.5 * series[:, 4]).iloc[:, :-1]


def wandering(rng: Draw, rows: int) -> pd.DataFrame:
    """A skewed effluent whose level wanders for months, whatever the inputs do."""
    level = 0.25 * persistent(rng.normal(size=rows), 0.98)
    effluent = 8 * np.exp(level + 0.2 * rng.normal(size=rows))
    return plant(rng.normal(size=(rows, 4)), effluent)


def outage(seeds: range) -> pd.Series:
    """Coverage in 30 days without the DO probe, with and without new results."""
    found = []
    for seed in seeds:
        truth = led_by_oxygen(np.random.default_rng(seed), 365)
        covered = {}
        for name, lost in (("results go on", ["do"]), ("none", ["do", "tn_out"])):
            table = truth.copy()
            table.loc[table.index[-30:], lost] = np.nan
            rows = run_study(table, targets=["tn_out"]).predictions().tail(30)
            actual = truth.tn_out.to_numpy()[-30:]
            covered[name] = np.mean((rows.lower <= actual) & (actual <= rows.upper))
        found.append(covered)
    return pd.DataFrame(found).mean()


def ahead(seeds: range) -> pd.DataFrame:
    """The least, mean and greatest replayed coverage at each lead, in days."""
    found = []
    for seed in seeds:
        table = (led_by_oxygen, delayed_rain)[seed % 2](
            np.random.default_rng(seed), 365
        )
        study = run_study(table, targets=["tn_out"], ahead="7d")
        found.append(study.targets["tn_out"].leads.coverage)
    summary = pd.DataFrame(found).agg(["min", "mean", "max"])
    return summary.rename(columns=lambda seconds: round(seconds / 86400))


def permit(seeds: range) -> pd.DataFrame:
    """The chance that a month's mean breaks a limit, against how often it did."""
    found = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        table = (led_by_oxygen, delayed_rain, wandering)[seed % 3](rng, ROWS)
        limit = {
            "tn_out": table.tn_out.mean() + table.tn_out.std() * rng.normal(0, 0.6)
        }
        study = run_study(table, targets=["tn_out"], limits=limit, average="month")
        found.append(study.limits["tn_out"].tested)
    rows = pd.concat(found)
    bands = pd.cut(rows.probability, [0, 0.1, 0.3, 0.7, 0.9, 1], include_lowest=True)
    return rows.groupby(["stage", bands], observed=True).agg(
        rows=("broken", "size"), said=("probability", "mean"), came=("broken", "mean")
    )


def equation(seeds: range) -> pd.Series:
    """How often DO's 95% interval holds its true slope, and the number of terms."""
    found = []
    for seed in seeds:
        table = led_by_oxygen(np.random.default_rng(seed), 365)
        terms = run_study(table, targets=["tn_out"]).targets["tn_out"].equation.table
        covered = terms.lower["do"] <= -5 <= terms.upper["do"]
        found.append({"covered": covered, "terms": len(terms)})
    return pd.DataFrame(found).mean()


def main() -> None:
    parts = {part.__name__: part for part in (outage, ahead, permit, equation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    for name in options.parts:
        found = parts[name](range(options.seeds))
        print(parts[name].__doc__, found.round(3).to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
