"""Time the estimators beside their peers, by the wall clock, with default threads.

Prints a Markdown table, then any missed targets. Exits with an error if answers
disagree. Run it on an idle machine.
"""

import argparse
import platform
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from importlib.metadata import version
from itertools import product
from math import inf
from typing import Any

import speed_peers
from sklearn.exceptions import ConvergenceWarning
from speed_cases import CASES, Case
from threadpoolctl import ThreadpoolController

from regression_utils.models.least_squares import DependentColumnsWarning

TIGHT = "the tight solution"
OURS, ALONE = "ours", "ours on one thread"
ROUNDS = 3
SECONDS_PER_ROUND = 0.15
SECONDS_FOR_ONE_RUN_ONLY = 1
MOST_COST_OF_THREADS = 1.1
COLUMNS = [
    "Work",
    "Ours, ms",
    "One thread, ms",
    "Copies of X",
    "scikit-learn, ms",
    "Ratio",
    "Others, ms",
    "Gap",
]
POOLS = ThreadpoolController()


def best_times(
    calls: dict[str, Callable[[], Any]],
) -> tuple[dict[str, float], dict[str, Any]]:
    """Return each call's least time in milliseconds, and its result.

    The calls take turns, so that a busy spell on the machine slows all alike.
    """
    best, results = dict.fromkeys(calls, inf), {}
    for _, (name, call) in product(range(ROUNDS), calls.items()):
        if name in results and best[name] > SECONDS_FOR_ONE_RUN_ONLY:
            continue
        with POOLS.limit(limits=1 if name == ALONE else None):
            deadline = time.perf_counter() + SECONDS_PER_ROUND
            while (start := time.perf_counter()) < deadline:
                results[name] = call()
                best[name] = min(best[name], time.perf_counter() - start)
    return {name: 1000 * seconds for name, seconds in best.items()}, results


def peak_bytes(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def run(case: Case) -> tuple[list[str], list[str], list[str]]:
    """Return the case's cells, its missed targets and its disagreements."""
    contest, data_bytes = case.prepare()
    peers = contest.counterparts | contest.others
    times, answers = best_times({OURS: contest.ours, ALONE: contest.ours, **peers})
    checks = {
        name: (contest.gap(answers[OURS], answers[name]), contest.tolerance)
        for name in peers
        if name not in contest.unlike
    }
    if contest.exact_gap:
        checks[TIGHT] = contest.exact_gap(answers[OURS]), contest.exact_tolerance
    faults = [
        f"{case.name}: {name} differs by {gap:.0e}"
        for name, (gap, tolerance) in checks.items()
        if not gap <= tolerance
    ]

    times |= {name: times[name] / contest.peer_share for name in contest.counterparts}
    rival = min(contest.counterparts, key=times.__getitem__)
    others = sorted(peers.keys() - {rival}, key=times.__getitem__)
    scaled = f" (from {contest.peer_share:.0%})" * (contest.peer_share < 1)
    ratio = times[rival] / times[OURS]
    misses = []
    if ratio < case.least_ratio:
        misses.append(f"{case.name}: under {case.least_ratio} times {rival}'s speed")
    if times[OURS] > MOST_COST_OF_THREADS * times[ALONE]:
        misses.append(f"{case.name}: slower than on one thread")
    cells = [
        case.name,
        rounded(times[OURS]),
        rounded(times[ALONE]),
        rounded(peak_bytes(contest.ours) / data_bytes),
        f"{rival} {rounded(times[rival])}{scaled}",
        rounded(ratio),
        ", ".join(f"{name} {rounded(times[name])}" for name in others),
        f"{checks[TIGHT if contest.exact_gap else rival][0]:.0e}",
    ]
    return cells, misses, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="TEXT",
        help="run the rows whose name holds every TEXT, such as: lasso 7,876",
    )
    wanted = [text.lower() for text in parser.parse_args().only]
    cases = [
        case for case in CASES if all(text in case.name.lower() for text in wanted)
    ]
    if not cases:
        parser.error("no row has such a name")
    # Wide data have dependent columns, and peers stop at their iteration limits.
    warnings.simplefilter("ignore", DependentColumnsWarning)
    warnings.simplefilter("ignore", ConvergenceWarning)

    libraries = [f"{name} {version(name)}" for name in ("numpy", "scikit-learn")]
    threads = max(pool["num_threads"] for pool in POOLS.info())
    print(f"Python {platform.python_version()}, {', '.join(libraries)}.")
    print(f"Threads: {threads}. Absent: {', '.join(speed_peers.ABSENT) or 'no peer'}.")
    print(f"\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    misses, faults = [], []
    for case in cases:
        cells, missed, disagreements = run(case)
        print(f"| {' | '.join(cells)} |", flush=True)
        misses += missed
        faults += disagreements
    print("\nMissed targets:", *misses or ["none"], sep="\n")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
