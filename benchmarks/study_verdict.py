"""How often the study finds a gain, and how well its intervals cover.

    python benchmarks/study_verdict.py [--rows 150 365 1500] [--seeds 100]
    python benchmarks/study_verdict.py --detectable

Each case of `study_cases.py` is drawn anew for each seed. "Width" is the intervals'
mean width over the least that could cover 90%. The status is 1 if a bound is missed.
With ``--detectable``, a gain of the size that the study says it could have shown is
planted in unrelated data, and should be found four times in five.
"""

import argparse

import numpy as np
from joblib import Parallel, delayed
from study_cases import NULL_CASES, SIGNAL_CASES, Case, Draw, persistent, plant

from regression_utils import run_study
from regression_utils.plant.study.target_study import TargetStudy

#: The study's settings were chosen on lower seeds.
FIRST_SEED = 2000
NORMAL_WIDTH = 2 * 1.6449
LEAST_POWER = {150: 0.6, 365: 0.9}


def trial(case: Case, seed: int, rows: int) -> tuple[bool, float, float]:
    """Return the verdict, and the intervals' coverage and relative width."""
    table = case(np.random.default_rng(seed), rows)
    target = table.columns[-1]
    found = run_study(table, targets=[target]).targets[target]
    bands = found.quantity_predictions
    width = (bands.upper - bands.lower).mean() / NORMAL_WIDTH / table.attrs["spread"]
    return found.verdict.beats_baseline, found.coverage, width


def planted(rng: Draw, rows: int, share: float) -> TargetStudy:
    """Study a plant in which one input can cut the RMSE by ``share``."""
    inputs, left = rng.normal(size=(rows, 4)), 1 - share
    shocks = np.sqrt(1 - left**2) * inputs[:, 2] + left * rng.normal(size=rows)
    return run_study(plant(inputs, 10 + persistent(shocks, 0.8))).targets["re_tn"]


def detects(seed: int, rows: int) -> tuple[bool, float]:
    rng = np.random.default_rng(seed)
    share = planted(rng, rows, 0).verdict.detectable_share
    return planted(rng, rows, share).verdict.beats_baseline, share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 365, 1500])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--detectable", action="store_true")
    options = parser.parse_args()
    run, seeds, missed = (
        Parallel(options.jobs),
        range(FIRST_SEED, FIRST_SEED + options.seeds),
        False,
    )
    for rows in options.rows:
        if options.detectable:
            wins, share = np.mean(run(delayed(detects)(s, rows) for s in seeds), axis=0)
            print(f"{rows:5} rows: a gain of {share:.0%} is found in {wins:.0%}")
            continue
        for case in NULL_CASES + SIGNAL_CASES:
            trials = run(delayed(trial)(case, seed, rows) for seed in seeds)
            wins, coverage, width = np.mean(trials, axis=0)
            least = LEAST_POWER.get(rows, 0.9 * (rows > 365))
            holds = wins >= least if case in SIGNAL_CASES else wins <= 0.05
            holds &= 0.87 <= coverage <= 0.93 and not width > 1.2
            missed |= not holds
            print(
                f"{rows:5} rows, {case.__name__:28} wins {wins:4.0%}, coverage "
                f"{coverage:.3f}, width {width:.2f}, {'ok' if holds else 'MISSED'}",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
