"""A study's findings as the strict JSON of ``results.json``."""

import math
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from regression_utils import __version__
from regression_utils.plant.study.permit.compliance import Permit
from regression_utils.plant.study.replay.intervals import LEVEL
from regression_utils.plant.study.target_study import TargetStudy

FORMAT_VERSION = 2
_LIBRARIES = ["numpy", "scipy", "pandas", "scikit-learn"]
_MOST_WILD = 100


def versions() -> dict[str, str]:
    """Return the versions of the packages that the numbers come from."""
    return {"regression-utils": __version__} | {n: version(n) for n in _LIBRARIES}


def of_target(found: TargetStudy) -> dict[str, Any]:
    """Return one target's entry."""
    verdict, other = found.verdict, found.verdict_without_doubtful
    drift, index = found.drift, found.record.table.index
    return {
        "inputs": found.inputs,
        "chosen": verdict.chosen,
        "best_baseline": verdict.best_baseline,
        "beats_baseline": verdict.beats_baseline,
        "p_value": verdict.p_value,
        "rmse_gain": verdict.gain,
        "rmse_gain_interval": verdict.gain_interval,
        "ordinary_share": verdict.ordinary_share,
        "detectable_share": verdict.detectable_share,
        "rests_on_doubtful": found.rests_on_doubtful,
        "without_doubtful": other
        and {"beats_baseline": other.beats_baseline, "rmse_gain": other.gain},
        "test_rows": len(found.tested),
        "carried_by": found.carriers,
        "interval_level": LEVEL,
        "interval_coverage": found.coverage,
        "scores": verdict.scores[["r2", "rmse", "mae"]].to_dict("index"),
        "methods": verdict.scores[["kind", "needs_results"]].to_dict("index"),
        "equation": _equation(found),
        "by_age": _in_hours(found.by_age, found),
        "leads": _in_hours(found.leads, found),
        "wild": found.wild.drop(columns="row").head(_MOST_WILD).to_dict("records"),
        "drift": drift and vars(drift) | {"since": index[drift.since]},
        "shuffled_r2": found.shuffled.to_dict("index"),
        "input_sets_r2": found.input_sets.to_dict("index"),
        "importance": found.importance.to_dict("index"),
    }


def of_permit(found: Permit) -> dict[str, Any]:
    """Return one limit's entry."""
    return {
        "limit": found.limit,
        "stated_limit": found.stated_limit,
        "unit": found.unit,
        "side": "minimum" if found.is_minimum else "maximum",
        "judged": found.judged,
        "breaches": found.breaches,
        "undecided": found.undecided,
        "standing": vars(found.standing),
        "test_rows": len(found.tested),
        "broken": int(found.tested.broken.sum()),
        "brier": found.brier,
        "base_rate_brier": found.base_rate_brier,
        "calibration": found.calibration.to_dict("index"),
        "calibration_by_stage": found.by_stage.to_dict("index"),
    }


def plain(value: Any) -> Any:
    """Make strict JSON, without the last digits, which differ between processors."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return float(f"{value:.8g}") if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _equation(found: TargetStudy) -> dict[str, Any]:
    equation, terms = found.equation, found.equation.table
    return {
        "predicts": equation.predicts,
        "intercept": equation.intercept,
        "terms": terms.coefficient.to_dict(),
        "intervals": {name: [t.lower, t.upper] for name, t in terms.iterrows()},
        "ranges": {name: [t.low, t.high] for name, t in terms.iterrows()},
        "floor": equation.floor,
        "ceiling": equation.ceiling,
        "censored": equation.censored,
        "rmse": equation.rmse,
        "r2": equation.r2,
        "baseline": equation.simple_rule.name,
        "baseline_rmse": equation.baseline_rmse,
        "beats_baseline": equation.beats_baseline,
    }


def _in_hours(table: pd.DataFrame, found: TargetStudy) -> list[dict[str, float]]:
    hour = 3600 if found.record.clock.dated else 1
    return table.set_axis(table.index / hour).reset_index().to_dict("records")
