"""The handbook's steps, and what shuffling the rows does to their scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from regression_utils.plant.files.wording import listed
from regression_utils.plant.report import words
from regression_utils.plant.report.charts import Chart
from regression_utils.plant.report.markup import element, group, paragraph, table
from regression_utils.plant.report.words import Words, number, r2
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.handbook import MOST_ROWS, HandbookSteps
from regression_utils.plant.study.target_study import TargetStudy
from regression_utils.plots.style import BLUE, GRAY, GREEN, RED

_MOST_DOTS = 400


def section(study: Study) -> Iterator[str]:
    """Yield the steps for each target, with their figures for the leading one."""
    spell = Words(study)
    studied = [(found, s) for found in study.targets.values() if (s := found.handbook)]
    if not studied:
        return
    yield paragraph(
        "These follow the regression chapter of the Handbook of HydroInformatics: "
        "each row's own inputs, no earlier results, and shuffled folds. They describe "
        "the record, and the verdict does not rest on them.",
        f"They use {spell.names(studied[0][1].inputs)}.",
        f"They take a sample of {MOST_ROWS:,} rows."
        * (len(study.plant.table) > MOST_ROWS),
    )
    for found, steps in studied:
        is_drawn = found is words.leading_target(study)
        yield element("h3", spell.label(found.name))
        yield paragraph(_one_input(spell, found, steps), _polynomials(spell, steps))
        if is_drawn:
            yield _fit_charts(spell, found, steps)
        yield paragraph(_all_inputs(steps))
        yield _scores("R² of", steps.linear[["training", "shuffled", "forward"]])
        yield table(
            "Slope per unit of",
            [words.capital(name) for name in steps.coefficients],
            {
                spell.label(name): [number(slope) for slope in slopes]
                for name, *slopes in steps.coefficients.itertuples()
            },
        )
        yield paragraph(_learning(steps))
        if is_drawn:
            yield _learning_charts(steps)
        if not found.shuffled.empty:
            yield paragraph(_shuffling(found.shuffled), lead="Shuffled or forward?")
            yield _scores("R² of", found.shuffled)
        if not found.input_sets.empty:
            sets = study.plan.input_sets(found.name)
            yield paragraph(
                f"The influent inputs are {spell.names(sets['influent'])}. The others "
                f"count as operating ones: {spell.names(sets['operating'])}.",
                lead="Influent or operation?",
            )
            yield _scores("Forward R² with", found.input_sets)


def _scores(corner: str, scores: pd.DataFrame) -> str:
    return table(
        corner,
        [words.capital(name) for name in scores],
        {words.capital(name): [*map(r2, row)] for name, *row in scores.itertuples()},
    )


def _one_input(spell: Words, found: TargetStudy, steps: HandbookSteps) -> str:
    lines = steps.one_input
    best = str(lines.r2.idxmax())
    slope, unit = lines.slope[best], spell.error_unit(best).removesuffix("s") or "unit"
    text = (
        f"The best single input is {spell.name(best)}. With each extra {unit} of it, "
        f"{spell.name(found.name)} is {spell.amount(abs(slope), found.name, 3)} "
        f"{'higher' if slope > 0 else 'lower'} on average, and that line explains "
        f"{lines.r2[best]:z.0%} of the variation. A slope is not a cause."
    )
    if best == found.column.influent and found.quantity != found.name:
        text += " Removal would rise with the influent even under a constant effluent."
    return text


def _polynomials(spell: Words, steps: HandbookSteps) -> str:
    scores = steps.polynomials
    return (
        f"For a polynomial in {spell.name(steps.curve_input)}, the training R² is "
        f"{listed(map(r2, scores.training), quote=False)} at "
        f"degree{'s' * (len(scores) > 1)} {listed(scores.index, quote=False)}. On "
        f"shuffled held-out rows it is {listed(map(r2, scores.shuffled), quote=False)}."
    )


def _fit_charts(spell: Words, found: TargetStudy, steps: HandbookSteps) -> str:
    best, every = str(steps.one_input.r2.idxmax()), 1 + len(steps.inputs) // _MOST_DOTS
    charts = []
    for name in (best, steps.curve_input):
        chart = Chart(spell.label(found.name), spell.label(name), height=2.8)
        x, y = steps.inputs[name].iloc[::every], steps.observed.iloc[::every]
        chart.line(x, y, "Observed", GRAY, "", alpha=0.6, markersize=3)
        chart.axes.set_ylim(chart.axes.get_ylim())
        charts.append(chart)
    ends, line = steps.inputs[best].agg(["min", "max"]), steps.one_input.loc[best]
    charts[0].line(ends, line.intercept + line.slope * ends, "Straight line", BLUE)
    styles = [(BLUE, "-"), (RED, "--"), (GREEN, ":")]
    for (degree, curve), style in zip(steps.curves.items(), styles, strict=False):
        charts[1].line(curve.index, curve, f"Degree {degree}", *style)
    return group(
        "pair",
        charts[0].html(f"The best line explains {line.r2:z.0%} of the variation."),
        charts[1].html(_polynomials(spell, steps)),
    )


def _all_inputs(steps: HandbookSteps) -> str:
    plain, count = steps.linear.loc["least squares"], len(steps.coefficients)
    which = {1: "the one input", 2: "both inputs"}.get(count, f"all {count} inputs")
    text = (
        f"Least squares on {which} has an R² of {r2(plain.training)} on its training "
        f"rows, {r2(plain.shuffled)} on shuffled folds and {r2(plain.forward)} on "
        "forward folds. "
    )
    best = steps.linear.shuffled.round(6).idxmax()
    if steps.linear.shuffled[best] - plain.shuffled < 0.01:
        text += "No penalty raises the shuffled score by as much as 0.01"
    else:
        raised = r2(steps.linear.shuffled[best])
        text += f"The {best} penalty raises the shuffled score to {raised}"
    text += f", and lasso keeps {steps.linear['inputs kept']['lasso']} of {count}."
    if steps.dependent:
        text += " Some inputs repeat others exactly, so their slopes are arbitrary."
    return text


def _learning(steps: HandbookSteps) -> str:
    way = steps.descent[0] - steps.least_mse
    near = steps.descent <= steps.least_mse + 0.01 * way
    progress = (
        f"covers 99% of the way to the exact fit's error by epoch {near.idxmax()}"
        if near.any()
        else f"is still short of the exact fit after {near.index[-1]} epochs"
    )
    last = steps.learning_curve.iloc[-1]
    more = (
        "more rows would do little for this linear model"
        if last.validation <= 1.03 * last.training + 1e-9 * steps.observed.std()
        else "more rows could still help this linear model"
    )
    return (
        f"Gradient descent {progress}. With {last.name:,} training rows, the RMSE is "
        f"{number(last.training)} on them and {number(last.validation)} on shuffled "
        f"held-out rows, so {more}."
    )


def _learning_charts(steps: HandbookSteps) -> str:
    descent = Chart("RMSE of gradient descent", "Epoch", height=2.4)
    descent.line(steps.descent.index, np.sqrt(steps.descent), "Descent", BLUE)
    descent.level(steps.least_mse**0.5, "Exact fit", RED)
    errors = steps.learning_curve
    curve = Chart("RMSE of least squares", "Training rows", height=2.4)
    curve.line(errors.index, errors.training, "Training", BLUE, "--")
    curve.line(errors.index, errors.validation, "Held out", RED)
    curve.axes.set_xscale("log")
    curve.axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    curve.axes.xaxis.set_minor_locator(NullLocator())
    curve.axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    first, second = _learning(steps).split(". With ")
    return group("pair", descent.html(f"{first}."), curve.html(f"With {second}"))


def _shuffling(scores: pd.DataFrame) -> str:
    gaps = scores.shuffled - scores.forward
    name = gaps.idxmax()
    text = (
        f"On the same rows, {name} has an R² of {r2(scores.shuffled[name])} with "
        f"shuffled folds and {r2(scores.forward[name])} with forward folds. "
    )
    if gaps[name] > 0.03:
        return text + (
            "Shuffled folds train on more rows, on later ones, and on the neighbors of "
            "each tested row. Nobody has those when predicting, so plan with the "
            "forward score."
        )
    return text + "Here, seeing later and neighboring rows gains it little or nothing."
