"""The verdicts in plain words: what to use, how far off it will be, what drives it."""

import pandas as pd

from regression_utils.plant.report import words
from regression_utils.plant.report.shown import Shown
from regression_utils.plant.report.standing import standing
from regression_utils.plant.report.words import Words, percent
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plant.study.verdict import LEAST_SHARE

_USEFUL_GAIN = 0.05
#: Wild values are set apart if the other rows' error is under this share of the whole.
_MASKED = 0.8

#: A few words in bold, and the sentences that follow them.
Advice = tuple[str, str]


def advice(study: Study) -> tuple[list[Advice], list[Advice]]:
    """Return the leading target's verdict with any permit and alert, and the others."""
    first = words.leading_target(study)
    permits = [("Permit.", standing(study, each)) for each in study.limits.values()]
    alerts = [("Alert.", text) for text in study.alerts()]
    others = [each for each in study.targets.values() if each is not first]
    return (
        [_verdict(study, first), *permits, *alerts],
        [_verdict(study, each) for each in others],
    )


def _verdict(study: Study, found: TargetStudy) -> Advice:
    spell, verdict, equation = Words(study), found.verdict, found.equation
    error, aside = _error(study, found, found.quantity_predictions.predicted)
    if found.quantity != found.name:
        points = words.number(verdict.scores.rmse[verdict.chosen], 2)
        error += " in the effluent"
        aside = aside or f" ({points} points of removal)"
    judge = _win if verdict.beats_baseline else _no_win
    what, sentences = judge(spell, found, error + aside)
    if equation.beats_baseline:
        rows = equation.replayed.index.to_numpy()
        effluent = found.estimates.target.to_quantity(equation.replayed, rows)
        error, aside = _error(study, found, pd.Series(effluent, rows))
        sentences.append(
            f"With no recent result, use the equation: it is off by {error}"
            f"{' apart from wild values' * bool(aside)}."
        )
    return f"{spell.title(found.name)}: {what}.", " ".join(sentences)


def _win(spell: Words, found: TargetStudy, error: str) -> tuple[str, list[str]]:
    verdict = found.verdict
    share, ordinary = verdict.share, verdict.ordinary_share
    what = "use the model"
    if max(share, ordinary) < _USEFUL_GAIN:
        what = "the model helps, but only a little"
    elif share < LEAST_SHARE and found.wild.empty:
        what = "the model helps, but not in upsets"
    sentences = [
        f"It is typically off by {error}, which is {percent(share)} less than the best "
        "rule without the inputs."
    ]
    is_masked = ordinary - share > _USEFUL_GAIN and len(found.wild)
    if share < LEAST_SHARE or share < _USEFUL_GAIN <= ordinary or is_masked:
        in_full = percent(share) if share > 0 else "nothing"
        sentences = [
            f"It is typically off by {error}.",
            f"On ordinary rows its error is {percent(ordinary)} less than that of the "
            "best rule without the inputs; with the largest errors counted in full, it "
            f"gains {in_full}.",
        ]
    if found.rests_on_doubtful and (without := found.verdict_without_doubtful):
        names = found.rests_on_doubtful
        what += f", if you know {spell.names(names, 4)} before the result"
        rest = f"the gain is {percent(without.share)}"
        if not without.beats_baseline:
            rest = f"no gain is shown ({percent(without.share)})"
        sentences.append(
            f"The win rests on {spell.names(names, 4)}, which may come from the same "
            f"sample: without such columns, {rest}."
        )
    elif found.carriers:
        sentences.append(f"It relies most on {spell.names(found.carriers)}.")
    else:
        sentences.append("No one input carries the gain.")
    return what, sentences


def _no_win(spell: Words, found: TargetStudy, error: str) -> tuple[str, list[str]]:
    verdict = found.verdict
    best = words.method(verdict.best_baseline)
    if verdict.is_exact:
        return "there is nothing left to predict", [
            f"{words.capital(best)} is exact. Check whether the results are stuck, "
            "calculated or below a detection limit."
        ]
    sentences = [f"The predictions are typically off by {error}."]
    own = verdict.scores.rmse[verdict.chosen]
    what = "go by recent results"
    ageless = verdict.scores.rmse[~verdict.scores.needs_results].min()
    if own > (1 - _USEFUL_GAIN) * ageless:
        what = "go by its usual level"
        sentences.append("They do little better than a plain average.")
    if verdict.share < -_USEFUL_GAIN:
        cut = percent(1 - verdict.scores.rmse[verdict.best_baseline] / own)
        sentences.append(f"In hindsight, {best} had {cut} less error.")
    if not found.inputs:
        return what, ["There are no inputs to predict from.", *sentences]
    shown = "The inputs were not shown to help"
    if verdict.detectable_share < 1:
        shown += (
            "; this record could have shown a cut in the error of about "
            f"{percent(verdict.detectable_share)} or more"
        )
    return what, [*sentences, f"{shown}."]


def _error(study: Study, found: TargetStudy, predicted: pd.Series) -> tuple[str, str]:
    """State the quantity's typical error, and in an aside any that wild values make."""
    shown = Shown(study, found)

    def stated(error: float) -> str:
        if shown.name == found.quantity:
            return shown.error(error)
        return Words(study).amount(error, found.quantity)

    squares = (found.quantity_predictions.observed - predicted) ** 2
    whole = squares.mean() ** 0.5
    usual = squares.drop(found.wild.row, errors="ignore").mean() ** 0.5
    if usual < _MASKED * whole:
        return stated(usual), f" (or {stated(whole)} with wild values counted)"
    return stated(whole), ""
