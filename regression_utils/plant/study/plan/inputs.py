"""Which columns may serve as inputs for a target, and why the others may not."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from regression_utils.plant.columns import Role
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.wording import listed
from regression_utils.plant.study.plan.calculated import Calculations
from regression_utils.plant.study.plan.header_clues import same_sample

RESULT = "a result is not known when its own row is predicted"
_FEWEST_VALUES = 10
_MOST_TRACED = 8


class InputChoice:
    """Sorts a plant's columns, or those that the user `named`, for each target."""

    def __init__(
        self, plant: PlantFile, targets: Sequence[str], named: Sequence[str] | None
    ) -> None:
        self._plant, self._targets, self._named = plant, targets, named is not None
        self.candidates = list(dict.fromkeys(plant.table if named is None else named))
        self._calculations = Calculations(plant)

    def left_out(self, target: str) -> dict[str, str]:
        """Return the reason for each candidate that cannot be an input."""
        columns, headers = self._plant.columns, self._plant.headers
        own = columns[target]
        sources = [target]
        if own.role is Role.REMOVAL and own.effluent in columns:
            sources.insert(0, own.effluent)
        reasons = {}
        for name in self.candidates:
            column = columns[name]
            if name == target:
                continue
            if not self._named and (column.is_result or name in self._targets):
                reasons[name] = RESULT
            elif name in sources:
                reasons[name] = "the target is calculated from it"
            elif column.role is Role.REMOVAL and column.effluent in sources:
                reasons[name] = "calculated from the target"
            elif name in self._useless:
                reasons[name] = self._useless[name]
        for source in sources:
            left = [n for n in self.candidates if n != target and n not in reasons]
            for name, others in self._calculations.made_from(source, left).items():
                parts = [columns[each].meaning for each in (source, *others)]
                reason = f"calculated from {listed(dict.fromkeys(parts))}"
                # If "high" is a class of the target, so is "medium".
                header = headers.get(name, name)
                reasons |= {n: reason for n in left if headers.get(n, n) == header}
        return {name: reasons[name] for name in self.candidates if name in reasons}

    def doubtful(self, target: str, inputs: Sequence[str]) -> list[str]:
        """Return the inputs that may be other results of the target's own sample."""
        if self._named:
            return []
        plant = self._plant
        unknown = [name for name in inputs if plant.columns[name].role is Role.UNKNOWN]
        alike = same_sample(plant.headers.get(target, target), unknown)
        found = [name for name in alike if self._is_sampled_with(name, target)]
        for name in found[:_MOST_TRACED]:
            left = [each for each in unknown if each not in found]
            found += self._calculations.made_from(name, left, thorough=False)
        return [name for name in inputs if name in found]

    def _is_sampled_with(self, name: str, target: str) -> bool:
        column, results = self._plant.table[name], self._plant.table[target]
        is_sensor = column.count() > 3 * results.count()
        is_setting = column.dropna().iloc[:: 1 + len(column) // 5000].nunique() < 5
        return not is_sensor and not is_setting

    @cached_property
    def _useless(self) -> dict[str, str]:
        reasons = {}
        for name in self.candidates:
            values = self._plant.table[name].to_numpy()
            values = values[np.isfinite(values)]
            if len(values) < _FEWEST_VALUES:
                reasons[name] = f"it has fewer than {_FEWEST_VALUES} values"
            elif values.min() == values.max():
                reasons[name] = "it never changes"
            elif not self._named and _counts_rows(values[:5000]):
                reasons[name] = "it only counts the rows"
        return reasons


def _counts_rows(values: np.ndarray) -> bool:
    """Tell a row number, even of rows that were thinned or sorted, from an hour."""
    if (values % 1).any() or len(np.unique(values)) < 0.9 * len(values):
        return False
    steps = np.diff(values)
    return bool(max((steps == 1).mean(), (steps == -1).mean()) > 0.7)
