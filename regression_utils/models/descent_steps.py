"""Step rules. Each yields, epoch after epoch, the new point and the step it took."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from scipy.linalg import blas

from regression_utils.linalg.arrays import FloatArray
from regression_utils.models.descent_losses import Loss, SquaredLoss
from regression_utils.models.descent_objective import Objective, Point

Epochs = Iterator[tuple[Point, float]]
Move = Callable[[Point, float], Point]

_MOST_TRIALS = 60
_CHAIN_ROWS = 64


def safe_rate(objective: Objective, batch_size: int | None = None) -> float:
    """Return a rate that is stable for all rows at once, or for batches of a size."""
    curvature = objective.max_curvature
    if batch_size is not None:
        longest_row = np.einsum("ij,ij->i", objective.design, objective.design).max()
        curvature += objective.loss.max_curvature * longest_row / batch_size
    return 1 / curvature


def decaying(point: Point, move: Move, rate: float, decay: float) -> Epochs:
    """Step by rate/(1 + decay·epochs done), which is constant if decay is 0."""
    for done in count():
        step = rate / (1 + decay * done)
        point = move(point, step)
        yield point, step


def adaptive(point: Point, move: Move, rate: float, ceiling: float) -> Epochs:
    """Halve the step after an epoch that fails; let it grow after good ones."""
    step = rate
    while True:
        previous, point = point, move(point, step)
        yield point, step
        step = min(1.5 * step, ceiling) if point.value < previous.value else step / 2


def accelerated(point: Point, rate: float, ceiling: float) -> Epochs:
    """Nesterov's momentum, restarted whenever it carries the point uphill."""
    ahead, run, step = point, 0, rate
    while True:
        previous, point = point, ahead.downhill(step)
        while step > rate and _overshoots(ahead, point, step):
            step = max(step / 2, rate)
            point = ahead.downhill(step)
        yield point, step
        step = min(1.2 * step, ceiling)
        change = point.parameters - previous.parameters
        uphill = np.vdot(ahead.parameters - point.parameters, change) > 0
        run = 0 if uphill else run + 1
        ahead = Point(point.objective, point.parameters + run / (run + 3) * change)


def _overshoots(start: Point, end: Point, step: float) -> bool:
    """Say whether the curvature between two points exceeds 1/step."""
    change = end.parameters - start.parameters
    bend = np.vdot(end.gradient - start.gradient, change)
    return bool(step * bend > np.vdot(change, change))


def line_search(point: Point) -> Epochs:
    """Try the minimum of the local parabola, and halve until the objective falls."""
    objective = point.objective
    while True:
        direction = point.steepest
        change = objective.scores(direction)
        bend = np.vdot(change, objective.loss.curvature(point.predictions, change))
        bend = bend / len(change) + objective.l2 * np.square(direction[1:]).sum()
        step = np.square(direction).sum() / bend if bend > 0 else safe_rate(objective)
        for _ in range(_MOST_TRIALS):
            trial = point.downhill(step)
            distance = np.square(trial.parameters - point.parameters).sum()
            if trial.value <= point.value - 1e-4 * distance / step:
                point = trial
                break
            step /= 2
        yield point, step


def tenfold(point: Point, rate: float) -> Epochs:
    """Enlarge the step tenfold while the objective falls; cut it if it never does."""
    while True:
        step, best = rate, point.downhill(rate)
        for _ in range(_MOST_TRIALS):
            if best.value <= point.value:
                break
            step /= 10
            best = point.downhill(step)
        while (trial := point.downhill(10 * step)).value < best.value:
            step, best = 10 * step, trial
        point = best
        yield point, step


def sweep(
    objective: Objective, batch_size: int, rng: np.random.RandomState | None
) -> Move:
    """Return the move that visits every row once, shuffled unless rng is None."""
    chain = batch_size == 1 and not (objective.l1 or objective.l2)

    def move(point: Point, step: float) -> Point:
        design, targets = objective.design, objective.targets
        if rng is not None:
            order = rng.permutation(len(design))
            design, targets = design.take(order, axis=0), targets.take(order, axis=0)
        parameters = point.parameters.copy()
        # Within an epoch each slope keeps its sign, and a settled zero stays zero.
        signs = np.sign(np.where(parameters == 0, -point.steepest, parameters))[1:]
        if chain:
            _chain_updates(parameters, design, targets, step, objective.loss)
        else:
            _batch_updates(
                parameters, design, targets, step, batch_size, objective, signs
            )
        point = Point(point.objective, parameters)
        # Single rows are too noisy to say which slopes should be zero; all rows can.
        return point.downhill(safe_rate(objective)) if objective.l1 else point

    return move


def _batch_updates(
    parameters: FloatArray,
    design: FloatArray,
    targets: FloatArray,
    step: float,
    batch_size: int,
    objective: Objective,
    signs: FloatArray,
) -> None:
    predict, slopes = objective.loss.predict, parameters[1:]
    # Every row counts equally, so a short last batch takes a shorter step.
    row_step = step / batch_size
    pulls = (row_step * design).T
    free, l1_pull = np.abs(signs), row_step * objective.l1 * signs
    for start in range(0, len(design), batch_size):
        stop = start + batch_size
        errors = predict(design[start:stop].dot(parameters)) - targets[start:stop]
        if objective.l2:
            slopes *= 1 - row_step * len(errors) * objective.l2
        parameters -= pulls[:, start:stop].dot(errors)
        if objective.l1:
            slopes -= len(errors) * l1_pull
            slopes *= free
    if objective.l1:
        slopes[slopes * signs <= 0] = 0


def _chain_updates(
    parameters: FloatArray,
    design: FloatArray,
    targets: FloatArray,
    step: float,
    loss: Loss,
) -> None:
    """Make the unpenalized row-by-row updates without a Python loop over rows.

    Row i's score is its score at the block's start, less step·(xᵢ·xⱼ) times the error
    of each earlier row j. That is a triangular system in the errors.
    """
    earlier = np.tri(_CHAIN_ROWS, k=-1)
    for start in range(0, len(design), _CHAIN_ROWS):
        rows = design[start : start + _CHAIN_ROWS]
        wanted = targets[start : start + _CHAIN_ROWS]
        pulls = step * rows.T
        links, scores = rows.dot(pulls), rows.dot(parameters)
        errors = loss.predict(scores) - wanted
        if isinstance(loss, SquaredLoss):
            errors = blas.dtrsm(1.0, links.T, errors, lower=1, diag=1)
        else:
            links *= earlier[: len(rows), : len(rows)]
            # Each pass settles at least one more row, and usually a few settle all.
            for _ in range(len(rows)):
                previous = errors
                errors = loss.predict(scores - links.dot(errors)) - wanted
                change = errors - previous
                if np.vdot(change, change) < 1e-22:
                    break
        parameters -= pulls.dot(errors)
