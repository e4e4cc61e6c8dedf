"""Do the inputs predict anything that the results and the clock do not?"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from regression_utils.plant.study.rivals import needs_results
from regression_utils.validation.scores import pooled_scores
from regression_utils.validation.significance import mean_test

BLEND = "blend"
WITHOUT_INPUTS = "blend without inputs"
SIGNIFICANCE = 0.015
#: A win also needs the RMSE to fall by this share. An input that only mirrors a season
#: gains less, by sparing the model from learning it.
LEAST_SHARE = 0.02
GAIN_LEVEL = 0.9
#: The largest errors, this share of all, count no more than the next.
_CAPPED = 0.02
#: A gain must hold through an upset, so only this many are capped in sizing it.
_MOST_EXCUSED = 5
#: Independent rows × explained over unexplained variance, at which four records in
#: five show a gain. `benchmarks/study_verdict.py --detectable` checks it.
_EVIDENCE_NEEDED = 36


@dataclass(frozen=True)
class Verdict:
    """The blend against the baselines, on the tested rows.

    Attributes
    ----------
    scores : DataFrame
        For each method: ``r2``, ``rmse``, ``mae``, ``kind`` (``"procedure"`` or
        ``"baseline"``) and ``needs_results``.
    best_baseline : str
        The baseline with the least RMSE, picked in hindsight.
    p_value : float
        Of the test that the inputs add nothing to the blend without them.
    gain : float
        The best baseline's RMSE minus the blend's.
    gain_interval : tuple of float
        Its 90% interval. It can include 0 beside a win: the test asks whether the
        inputs carry information, and this how much of it was turned to account.
    ordinary_share : float
        The gain as a share of the best baseline's RMSE, with up to five of the largest
        errors capped, so that no wild value decides it.
    detectable_share : float
        The share that four in five records like this one would have shown.
    """

    scores: pd.DataFrame
    best_baseline: str
    p_value: float
    gain: float
    gain_interval: tuple[float, float]
    ordinary_share: float
    detectable_share: float

    @property
    def ranked(self) -> pd.DataFrame:
        """The scores, the best first; rounding error does not reorder a tie."""
        relative = self.scores.rmse / self.scores.rmse["training mean"]
        return self.scores.iloc[np.argsort(relative.round(9).to_numpy(), kind="stable")]

    @property
    def beats_baseline(self) -> bool:
        """Whether the inputs pass the test, and beat every baseline by 2% or more."""
        return self.p_value < SIGNIFICANCE and self.ordinary_share >= LEAST_SHARE

    @property
    def share(self) -> float:
        """The gain as a share of the best baseline's RMSE."""
        return (
            0.0 if self.is_exact else self.gain / self.scores.rmse[self.best_baseline]
        )

    @property
    def is_exact(self) -> bool:
        """Whether the best baseline makes no error but that of rounding."""
        return _is_exact(self.scores.rmse, self.best_baseline)

    @property
    def chosen(self) -> str:
        """The method from which the study's predictions come, whatever the verdict."""
        return BLEND


class Pair(NamedTuple):
    """Two methods' errors on the same rows."""

    own: np.ndarray
    rival: np.ndarray

    def capped(self, most: int | None = None) -> "Pair":
        """Scale down the rows with the largest errors, for both methods alike."""
        sizes = np.maximum(np.abs(self.own), np.abs(self.rival))
        cap = np.sort(sizes)[
            -1 - min(1 + int(_CAPPED * len(sizes)), most or len(sizes))
        ]
        factors = np.minimum(cap / np.maximum(sizes, 1e-300), 1) if cap else 1.0
        return Pair(self.own * factors, self.rival * factors)

    @property
    def share(self) -> float:
        """By what share the own RMSE is the smaller."""
        return float(
            1 - np.sqrt(self.own @ self.own / (self.rival @ self.rival + 1e-300))
        )


def judge(observed: np.ndarray, predictions: pd.DataFrame) -> Verdict:
    """Score the blend and each baseline, which are the other columns, and test it."""
    scores = pooled_scores(observed, predictions)
    scores["kind"] = np.where(scores.index == BLEND, "procedure", "baseline")
    scores["needs_results"] = scores.index.map(needs_results)
    rivals = scores.rmse.drop(BLEND)
    best = first_least(rivals.clip(lower=1e-9 * rivals["training mean"]))
    errors = {name: observed - p.to_numpy() for name, p in predictions.items()}
    gain = float(rivals[best] - scores.rmse[BLEND])
    if _is_exact(rivals, best):
        return Verdict(scores, best, 1.0, gain, (gain, gain), 0.0, 1.0)

    own, blind = Pair(errors[BLEND], errors[WITHOUT_INPUTS]).capped()
    # Clark and West: what the inputs change must point toward what was missed.
    information = mean_test(blind * (blind - own))
    ordinary = min(
        Pair(errors[BLEND], errors[n]).capped(_MOST_EXCUSED).share for n in rivals.index
    )
    ratios = _ratio_interval(Pair(errors[BLEND], errors[best]))
    low, high = rivals[best] * (1 - ratios[::-1])
    spread = mean_test(blind).standard_error
    independent = min(len(blind), np.mean(blind**2) / max(spread**2, 1e-300))
    detectable = 1 - (1 + _EVIDENCE_NEEDED / max(independent, 1)) ** -0.5
    detectable = max(detectable, 1.25 * LEAST_SHARE)
    return Verdict(
        scores,
        best,
        information.p_value,
        gain,
        (float(low), float(high)),
        ordinary,
        detectable,
    )


def first_least(errors: pd.Series) -> str:
    """Return the label of the least error; rounding does not break a tie."""
    return str(errors.index[np.argmax(errors <= errors.min() * (1 + 1e-9))])


def _ratio_interval(pair: Pair) -> np.ndarray:
    """Return the interval of the ratio of two RMSEs, found for its logarithm."""
    own, rival = (each**2 / max(np.mean(each**2), 1e-300) for each in pair)
    margin = mean_test(own - rival).margin(GAIN_LEVEL) / 2
    return (1 - pair.share) * np.exp([-margin, margin])


def _is_exact(rmse: pd.Series, method: str) -> bool:
    return bool(rmse[method] <= 1e-9 * rmse["training mean"])
