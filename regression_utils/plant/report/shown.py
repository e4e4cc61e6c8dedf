"""The quantity that is shown for a target, and its predictions still to come true."""

import numpy as np
import pandas as pd

from regression_utils.plant.report.words import Words, number, with_unit
from regression_utils.plant.study.findings import Study
from regression_utils.plant.study.permit.limits import Values
from regression_utils.plant.study.target_study import TargetStudy

_BOUNDS = ["predicted", "lower", "upper"]


class Shown:
    """What a permit limits, in its unit, or else the effluent behind a removal."""

    def __init__(self, study: Study, found: TargetStudy) -> None:
        own = [each for each in study.limits.values() if each.target == found.name]
        self.name = own[0].column if own else found.quantity
        self.limits = [each for each in own if each.column == self.name]
        self.unit = (own and own[0].unit) or Words(study).unit(self.name)
        self.error_unit = "percentage points" if self.unit == "%" else self.unit
        self._found = found

    def in_unit(self, values: Values) -> Values:
        """Convert values from the table's unit."""
        return self.limits[0].in_unit(values) if self.limits else values

    def size(self, differences: Values) -> Values:
        """Convert differences from the table's unit."""
        return self.in_unit(differences) - self.in_unit(0.0)

    def error(self, difference: float) -> str:
        """Return a difference, given in the table's unit, with the shown one."""
        return with_unit(number(self.size(difference), 2), self.error_unit)

    def at(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the prediction and its interval at some rows."""
        estimates = self._found.estimates
        is_own = self.name == self._found.name
        found = (estimates.of_target if is_own else estimates.of_quantity)(rows)
        return self.in_unit(found[_BOUNDS])

    def expected(self, row: int) -> str:
        """Return one row's prediction, with its interval in brackets."""
        predicted, lower, upper = map(number, self.at(np.array([row])).iloc[0])
        return f"{with_unit(predicted, self.unit)} ({lower} to {upper})"


def spread(count: int, most: int) -> np.ndarray:
    """Pick at most so many of `count` places, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
