"""A target's predictions, intervals, flags and chances, in its own unit."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from regression_utils.plant.columns import Role
from regression_utils.plant.files.wording import listed
from regression_utils.plant.study.permit.limits import Limit
from regression_utils.plant.study.record import Record
from regression_utils.plant.study.replay.predictor import Predictor
from regression_utils.validation.target import Target

_BOUNDS = ["predicted", "lower", "upper"]


class Estimates:
    """Predicts any rows of one target. A removal goes through its effluent.

    Attributes
    ----------
    target : Target
    predictor : Predictor
        Of the effluent behind a removal, or else of the target.
    """

    def __init__(
        self, record: Record, name: str, inputs: list[str], limits: Mapping[str, Limit]
    ) -> None:
        self.record, self._limits = record, limits
        self.column = record.plant.columns[name]
        self.target = target = Target(record.table, name, record.delay)
        if self.column.role is Role.REMOVAL and target.influent is None:
            target = target.passing
        self.predictor = Predictor(target, record.inputs, inputs, record.origin(name))
        self._found: dict[Predictor, pd.DataFrame] = {}

    @cached_property
    def forecaster(self) -> Predictor:
        """The predictor for rows that lack the influent of a removal."""
        usual = self.predictor
        if self.target.influent is None:
            return usual
        names = list(usual.usual.inputs)
        return Predictor(self.target.passing, usual.inputs, names, usual.origin)

    def of_quantity(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the estimates of `predictor`, on its scale."""
        return self._from(self.predictor, rows)

    def of_target(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the predictions with and without inputs, the interval and chances."""
        parts = []
        for predictor, own in self.predictors(rows):
            found = self._from(predictor, own).copy()
            for name in (*_BOUNDS, "without_inputs"):
                found[name] = predictor.target.from_quantity(
                    found[name].to_numpy(), own
                )
            if predictor.target.influent is not None:
                found = found.rename(columns={"lower": "upper", "upper": "lower"})
            parts.append(found)
        return pd.concat(parts).sort_index()

    def predictors(self, rows: np.ndarray) -> Iterator[tuple[Predictor, np.ndarray]]:
        """Split rows by the predictor that they need."""
        lacks = np.zeros(len(rows), bool)
        if self.target.influent is not None:
            influent = self.record.table[self.column.influent].to_numpy()[rows]
            lacks = ~(influent > 0) & np.isnan(self.target.observed[rows])
        yield self.predictor, rows[~lacks]
        if lacks.any():
            yield self.forecaster, rows[lacks]

    def chances(self, key: str, rows: np.ndarray) -> pd.Series:
        """Return the chance that each row's own result breaks one of the limits."""
        limit = self._limits[key]
        is_own = limit.column == self.target.name
        above = (self.of_target if is_own else self.of_quantity)(rows)[_chance(key)]
        is_reversed = is_own and self.predictor.target.influent is not None
        return 1 - above if limit.is_minimum != is_reversed else above

    def predicted(self, column: str, rows: np.ndarray) -> np.ndarray:
        """Return the predictions of the target, or of the effluent behind it."""
        of = self.of_target if column == self.target.name else self.of_quantity
        return of(rows).predicted.to_numpy()

    def alike(self, rows: np.ndarray) -> Iterator[tuple[int | None, np.ndarray]]:
        """Group the places of rows by what they know: one of each, or None if usual."""
        is_new = rows > self.target.measured[-1]
        yield None, np.flatnonzero(~is_new)
        for situation, own in self.predictor.situations(rows[is_new]):
            blank = self.predictor.blank(own, situation)
            patterns = np.unique(blank, axis=0, return_inverse=True)[1].ravel()
            for pattern in np.unique(patterns):
                group = own[patterns == pattern]
                yield int(group[0]), rows.searchsorted(group)

    def replayed(
        self, column: str, rows: np.ndarray, like: int | None = None
    ) -> np.ndarray:
        """Predict past rows as usual, or knowing only what the row ``like`` knows."""
        predictor, situation = self.predictor, self.predictor.usual
        blank = np.zeros(len(situation.inputs))
        if like is not None:
            situation, own = next(predictor.situations(np.array([like])))
            blank = predictor.blank(own, situation)[0]
        blend = predictor.replay(situation).predict(rows)
        quantity = blend.predicted - blend.effects @ blank
        is_own = column == self.target.name
        return predictor.target.from_quantity(quantity, rows) if is_own else quantity

    def flags(self, rows: np.ndarray) -> pd.Categorical:
        """Say in words which inputs each row lacks, and which are extreme."""
        far = self.predictor.far(rows)
        marks = np.stack([self.predictor.blank(rows) & ~far, far], axis=1)
        marks[rows >= len(self.record.plant.table)] = False
        marked = np.flatnonzero(marks.any(axis=(1, 2)))
        kinds, codes = np.unique(marks[marked], axis=0, return_inverse=True)
        names = self.predictor.usual.inputs
        texts = np.array([_flag(names, *kind) for kind in kinds], object)
        flags = np.full(len(rows), "", object)
        flags[marked] = texts[codes.ravel()]
        return pd.Categorical(flags)

    def _from(self, predictor: Predictor, rows: np.ndarray) -> pd.DataFrame:
        found = self._found.get(predictor)
        missing = rows if found is None else rows[~np.isin(rows, found.index)]
        if found is None or len(missing):
            more = predictor.estimate(missing, self._thresholds(predictor.target))
            self._found[predictor] = found = pd.concat([found, more])
        return found.loc[rows]

    def _thresholds(self, target: Target) -> dict[str, np.ndarray]:
        rows, thresholds = np.arange(len(target.observed)), {}
        for key, limit in self._limits.items():
            values = np.full(len(rows), limit.limit)
            is_own = limit.column == target.name
            thresholds[_chance(key)] = (
                target.to_quantity(values, rows) if is_own else values
            )
        return thresholds


def _chance(key: str) -> str:
    return f"chance of {key}"


def _flag(names: tuple[str, ...], blank: np.ndarray, far: np.ndarray) -> str:
    if blank.all() and len(names) > 1:
        return "blank: all inputs"
    parts = {"blank": blank, "far outside its past range": far}
    return "; ".join(
        f"{words}: {listed(np.compress(marks, names), quote=False)}"
        for words, marks in parts.items()
        if marks.any()
    )
