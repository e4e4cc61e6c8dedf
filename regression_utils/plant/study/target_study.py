"""The findings for one target. Each is worked out when it is first asked for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from regression_utils.plant.errors import InputError
from regression_utils.plant.study import ages
from regression_utils.plant.study.drift import Drift, find_drift
from regression_utils.plant.study.estimates import Estimates
from regression_utils.plant.study.permit.limits import Limit
from regression_utils.plant.study.plan.targets import Plan
from regression_utils.plant.study.record import Record
from regression_utils.plant.study.replay.blend import FIRST_FIT
from regression_utils.plant.study.replay.extremes import wild_values
from regression_utils.plant.study.replay.intervals import is_covered
from regression_utils.plant.study.replay.schedule import sampled

if TYPE_CHECKING:
    from regression_utils.plant.study.equation import Equation
    from regression_utils.plant.study.handbook import HandbookSteps
    from regression_utils.plant.study.verdict import Verdict

KINDS = ["test", "new", "gap", "forecast"]
_MOST_SIDE_ROWS = 10_000


class TargetStudy:
    """The findings for one target.

    Attributes
    ----------
    name : str
    column : Column
    quantity : str
        What is replayed: a removal's effluent, or else the target.
    inputs : list of str
    """

    def __init__(
        self,
        record: Record,
        plan: Plan,
        name: str,
        limits: Mapping[str, Limit],
        progress: Callable[[str], None],
    ) -> None:
        self.record, self._plan, self._progress = record, plan, progress
        self.name, self.inputs = name, plan.inputs[name]
        self.estimates = Estimates(record, name, self.inputs, limits)
        self.column, self._target = self.estimates.column, self.estimates.target
        self.quantity, measured = self._target.quantity_name, self._target.measured
        self._tested = measured[len(measured) - 5 * (len(measured) // 6) :]
        learnable = measured[self._target.history.count(measured) > 0]
        if record.clock.known(learnable, self._tested[:1], record.delay)[0] < FIRST_FIT:
            raise InputError(
                f"Too few results of {name!r} are known before the first test row: "
                + (
                    "shorten --horizon, or give a longer record."
                    if record.delay
                    else "too many rows share one time."
                )
            )

    def __repr__(self) -> str:
        return f"<TargetStudy of {self.name}>"

    @property
    def predicted_rows(self) -> np.ndarray:
        """Every row but those of the first sixth of the results, which only teach."""
        return np.arange(self._tested[0], self.record.shown)

    @property
    def new_rows(self) -> np.ndarray:
        """The rows after the last result."""
        return np.arange(self._target.measured[-1] + 1, self.record.shown)

    def predictions_at(self, rows: np.ndarray) -> pd.DataFrame:
        """Return some rows of `predictions`."""
        target, table = self._target, self.record.plant.table
        observed = np.r_[
            table[self.name], np.full(len(target.observed) - len(table), np.nan)
        ]
        kind = np.select(
            [
                np.isfinite(observed[rows]),
                rows >= len(table),
                rows > target.measured[-1],
            ],
            [KINDS.index(each) for each in ("test", "forecast", "new")],
            KINDS.index("gap"),
        )
        below, above = (np.isfinite(x[rows]) for x in self.record.censoring(self.name))
        found = self.estimates.of_target(rows)[["predicted", "lower", "upper"]]
        found.insert(0, "observed", observed[rows])
        return found.assign(
            kind=pd.Categorical.from_codes(kind, KINDS),
            age=target.history.age(rows),
            flag=self.estimates.flags(rows),
            censored=pd.Categorical.from_codes(below + 2 * above, ["", "<", ">"]),
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """By row number: ``observed``, ``predicted``, ``lower``, ``upper``, ``kind``,
        the last result's ``age`` in seconds or rows, ``flag`` and ``censored``.
        """
        return self.predictions_at(self.predicted_rows)

    @property
    def tested(self) -> pd.DataFrame:
        """The rows of `predictions` that were scored."""
        return self.predictions_at(self._tested)

    @cached_property
    def coverage(self) -> float:
        """The share of tested rows that fell inside their interval."""
        rows = self.estimates.of_target(self._tested)
        return float(is_covered(rows.assign(observed=self._observed)).mean())

    @cached_property
    def quantity_predictions(self) -> pd.DataFrame:
        """``observed``, ``predicted``, ``lower`` and ``upper`` of `quantity`."""
        columns, rows = ["predicted", "lower", "upper"], self.predicted_rows
        if self.quantity == self.name:
            return self.predictions[["observed", *columns]]
        found = self.estimates.of_quantity(rows)[columns]
        return found.assign(observed=self._target.quantity[rows])[
            ["observed", *columns]
        ]

    @cached_property
    def quantity_rmse(self) -> float:
        """The blend's RMSE on `quantity`, in the tested rows."""
        predicted = self.estimates.predicted(self.quantity, self._tested)
        return _rms(self._target.quantity[self._tested] - predicted)

    @cached_property
    def verdict(self) -> "Verdict":
        """Whether the inputs add anything to the results and the clock."""
        self._progress(f"{self.name}: replay")
        return self._judge(self.estimates)

    @cached_property
    def verdict_without_doubtful(self) -> "Verdict | None":
        """Where a win uses inputs that may be results: the verdict without those."""
        doubtful = self._plan.doubtful[self.name]
        if not doubtful or not self.verdict.beats_baseline:
            return None
        sure = [name for name in self.inputs if name not in doubtful]
        return self._judge(Estimates(self.record, self.name, sure, {}))

    @property
    def rests_on_doubtful(self) -> list[str]:
        """The doubtful inputs, strongest first, if a fifth of the win needs them."""
        other = self.verdict_without_doubtful
        most = 0.8 * self.verdict.ordinary_share
        if not other or (other.beats_baseline and other.ordinary_share > most):
            return []
        rise = self.importance.rise
        rise = rise[rise.index.isin(self._plan.doubtful[self.name])]
        return list(rise.index[rise >= min(rise.max(), rise.max() / 10)])

    @cached_property
    def importance(self) -> pd.DataFrame:
        """By input: the ``rise`` in the RMSE if it is blank, with its ``p_value``.

        The largest errors are capped, as in the verdict. A removal is still taken over
        the true influent, so an influent gets no credit for the arithmetic.
        """
        from regression_utils.plant.study.verdict import Pair
        from regression_utils.validation.significance import loss_test

        predictor, rows = self.estimates.predictor, self._side_rows
        blend, found = predictor.replay(predictor.usual).predict(rows), []
        errors = [
            self._target.observed[rows] - predictor.target.from_quantity(values, rows)
            for values in (blend.predicted, *(blend.predicted - blend.effects.T))
        ]
        for blanked in errors[1:]:
            pair = Pair(errors[0], blanked).capped()
            found.append((_rms(pair.rival) - _rms(pair.own), loss_test(*pair).p_value))
        table = pd.DataFrame(found, self.inputs, ["rise", "p_value"], float)
        return table.sort_values("rise", ascending=False, kind="stable")

    @property
    def carriers(self) -> list[str]:
        """Up to three inputs that carry a win over the baselines; none without one."""
        if not self.verdict.beats_baseline:
            return []
        rise = self.importance.rise
        clear = (self.importance.p_value < 0.05) & (rise > rise.max() / 10)
        return list(rise.index[clear][:3]) or list(rise.index[:1])

    @cached_property
    def wild(self) -> pd.DataFrame:
        """The ``column``, ``row``, ``time`` and ``value`` of each wild value."""
        table, column = self.record.plant.table, self.column
        own = [self.quantity, column.influent] if self.quantity != self.name else []
        own = own if set(own) <= set(table) and own else [self.name]
        return wild_values(table[list(dict.fromkeys([*own, *self.inputs]))])

    @cached_property
    def drift(self) -> Drift | None:
        """The newest errors, if they have left their usual range."""
        predictor = self.estimates.predictor
        replay, rows = (
            predictor.replay(predictor.usual),
            self._tested[-_MOST_SIDE_ROWS:],
        )
        errors = predictor.series.values[rows] - replay.predict(rows).predicted
        return find_drift(rows, errors, replay.overlap)

    @cached_property
    def by_age(self) -> pd.DataFrame:
        """The RMSE of ``model`` and ``baseline`` by the last result's age.

        Ages are in seconds or rows, and infinity stands for no recent result.
        """
        self._progress(f"{self.name}: older results")
        rows = self._side_rows
        rules = self._baselines(rows, with_results=False)
        most = min(_rms(self._target.observed[rows] - rules[name]) for name in rules)
        return ages.by_age(self.estimates.predictor, rows, most)

    @cached_property
    def leads(self) -> pd.DataFrame:
        """By lead, in seconds or rows: ``rmse``, ``baseline_rmse`` and ``coverage``."""
        ahead = self.estimates.predictors(self.forecast_rows)
        return ages.by_lead(ahead, self._side_rows, as_target=True)

    @cached_property
    def quantity_leads(self) -> pd.DataFrame:
        """The same for `quantity`."""
        ahead = [(self.estimates.predictor, self.forecast_rows)]
        return ages.by_lead(ahead, self._side_rows, as_target=False)

    @property
    def given_ahead(self) -> list[str]:
        """The inputs that the file gives for the time of the forecast."""
        rows = self.forecast_rows
        return [n for n in self.inputs if self.record.inputs[n].given[rows].any()]

    @cached_property
    def equation(self) -> "Equation":
        """A short soft sensor, which needs no recent result."""
        from regression_utils.plant.study.equation import find_equation

        limits = None
        self._progress(f"{self.name}: equation")
        if self.quantity in self.record.plant.columns:
            limits = self.record.censoring(self.quantity)
            limits = limits if np.isfinite(limits).any() else None
        rivals = self._baselines(self._tested, with_results=False)
        with threadpool_limits(1):
            return find_equation(
                self._target, self.record.inputs, self.inputs, limits, rivals
            )

    @cached_property
    def handbook(self) -> "HandbookSteps | None":
        """The handbook's steps, if there is an input to take them with."""
        from regression_utils.plant.study.handbook import handbook_steps

        names = self._plan.handbook_inputs or self.inputs
        if not names:
            return None
        self._progress(f"{self.name}: the handbook's steps")
        censoring = self.record.censoring(self.name)
        with threadpool_limits(1):
            return handbook_steps(self.record.table, self.name, names, censoring)

    @cached_property
    def shuffled(self) -> pd.DataFrame:
        """The ``shuffled`` and ``forward`` R² of two models of the same row."""
        from regression_utils.plant.study.evidence import shuffled_scores

        if not (steps := self.handbook):
            return pd.DataFrame(columns=["shuffled", "forward"])
        with threadpool_limits(1):
            return shuffled_scores(steps.inputs, steps.observed)

    @cached_property
    def input_sets(self) -> pd.DataFrame:
        """Forward R² without results, by set of inputs, if there are both kinds."""
        from regression_utils.plant.study.evidence import HANDBOOK_MODEL, same_row_r2
        from regression_utils.validation.scores import score

        predictor, rows, scores = self.estimates.predictor, self._side_rows, {}
        table = self.record.table.iloc[sampled(self._target.measured, _MOST_SIDE_ROWS)]
        for label, names in self._plan.input_sets(self.name).items():
            situation = replace(
                predictor.usual, inputs=tuple(names), with_results=False
            )
            replay = predictor.replay(situation, keep=False)
            predicted = predictor.target.from_quantity(
                replay.predict(rows).predicted, rows
            )
            scores[label] = {
                HANDBOOK_MODEL: same_row_r2(table[names], table[self.name]),
                "blend, inputs only": score(self._target.observed[rows], predicted)[
                    "r2"
                ],
            }
        return pd.DataFrame.from_dict(scores, orient="index")

    @property
    def _observed(self) -> np.ndarray:
        return self._target.observed[self._tested]

    @property
    def _side_rows(self) -> np.ndarray:
        return sampled(self._tested, _MOST_SIDE_ROWS)

    @property
    def forecast_rows(self) -> np.ndarray:
        """The rows within the time ahead, whether the file has them or not."""
        rows, origin = self.new_rows, self.record.origin(self.name)
        leads = self.record.clock.ticks[rows] - origin
        return rows[
            (leads > 0) & (leads <= self.record.ahead + self.record.clock.step / 2)
        ]

    def _baselines(self, rows: np.ndarray, with_results: bool) -> pd.DataFrame:
        from regression_utils.plant.study.rivals import replay_baselines

        with threadpool_limits(1):
            return replay_baselines(self._target, rows, with_results)

    def _judge(self, estimates: Estimates) -> "Verdict":
        from regression_utils.plant.study.verdict import BLEND, WITHOUT_INPUTS, judge

        found = estimates.of_target(self._tested)
        blends = {BLEND: found.predicted, WITHOUT_INPUTS: found.without_inputs}
        rivals = self._baselines(self._tested, with_results=True)
        return judge(self._observed, pd.DataFrame(blends).join(rivals))


def _rms(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))
