"""The descent loop: it records each epoch and decides when to stop."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from regression_utils.linalg.arrays import FloatArray
from regression_utils.models.descent_objective import GapEstimate, Objective, Point
from regression_utils.models.descent_steps import Epochs


@dataclass
class Run:
    """The record of a descent. Entry 0 is the starting point."""

    validation: Objective | None
    stop_reason: str = "max_epochs"
    best_epoch: int = 0
    parameters: list[FloatArray] = field(default_factory=list)
    rows: list[tuple[float, float, float, float]] = field(default_factory=list)

    def record(self, point: Point, step: float) -> None:
        held_out = np.nan
        if self.validation is not None:
            held_out = Point(self.validation, point.parameters).loss
        self.parameters.append(point.parameters)
        self.rows.append((point.loss, held_out, point.value, step))
        if held_out < self.rows[self.best_epoch][1]:
            self.best_epoch = len(self.rows) - 1

    def history(self) -> pd.DataFrame:
        return pd.DataFrame(
            np.array(self.rows),
            index=pd.RangeIndex(len(self.rows), name="epoch"),
            columns=["training_loss", "validation_loss", "objective", "step"],
        )


def descend(
    start: Point,
    epochs: Epochs,
    validation: Objective | None,
    *,
    max_epochs: int,
    tol: float | None,
    patience: int | None,
    noisy: bool,
) -> Run:
    """Follow ``epochs`` until they converge, diverge, stop helping or run out."""
    run = Run(validation)
    run.record(start, np.nan)
    at_zero = Point(start.objective, np.zeros_like(start.parameters)).value
    ceiling = max(start.value, at_zero)
    gap = GapEstimate(start) if tol else None
    point = start
    # Overflow is one way to diverge, and is reported as that.
    with np.errstate(over="ignore", invalid="ignore"):
        for epoch, (point, step) in enumerate(islice(epochs, max_epochs), start=1):
            run.record(point, step)
            if not point.value <= 1e6 * ceiling:
                break
            # A perfect fit has no loss left for the gap to be a share of.
            if (
                tol
                and gap
                and gap.is_below(point, tol * (point.value + 1e-8 * at_zero))
            ):
                run.stop_reason = "converged"
                break
            if patience is not None and epoch - run.best_epoch >= patience:
                run.stop_reason = "early_stopping"
                break
    # Noise alone can leave a stable stochastic run a little above its start.
    if not point.value <= (10 if noisy else 1 + 1e-9) * ceiling:
        run.stop_reason = "diverged"
    return run
