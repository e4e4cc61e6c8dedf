"""Which columns the study predicts, and from which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regression_utils.plant.columns import (
    CONCENTRATIONS,
    INPUTS,
    MEANINGS,
    Column,
    Role,
)
from regression_utils.plant.errors import InputError, NoTargetError
from regression_utils.plant.files.plant_file import PlantFile
from regression_utils.plant.files.wording import listed, quoted
from regression_utils.plant.study.plan.header_clues import sounds_like_result
from regression_utils.plant.study.plan.inputs import InputChoice

MIN_RESULTS = 60
_MOST_DEFAULT_TARGETS = 3


@dataclass(frozen=True)
class Plan:
    """The study's targets and inputs, and how they were picked.

    Attributes
    ----------
    targets : list of str
        The columns to predict.
    inputs : dict of str to list of str
        For each target, the columns to predict it from. There may be none.
    left_out : dict of str to dict of str to str
        For each target, the columns that are not inputs, each with the reason.
    doubtful : dict of str to list of str
        For each target, the inputs that may be other results of the same sample.
    handbook_inputs : list of str
        The inputs of the handbook's steps, which suit every target.
    served_by : dict of str to str
        For each column with a limit, the target whose predictions serve for it.
    notes : list of str
        Plain sentences on the choice of targets.
    roles : dict of str to Role
        Where in the plant each column comes from.
    """

    targets: list[str]
    inputs: dict[str, list[str]]
    left_out: dict[str, dict[str, str]]
    doubtful: dict[str, list[str]]
    handbook_inputs: list[str]
    served_by: dict[str, str]
    notes: list[str]
    roles: dict[str, Role]

    def input_sets(self, target: str) -> dict[str, list[str]]:
        """Split the inputs into what arrives and the rest; empty without both kinds."""
        inputs = self.inputs[target]
        arriving = [name for name in inputs if self.roles[name] is Role.INFLUENT]
        if not arriving or Role.OPERATING not in map(self.roles.get, inputs):
            return {}
        operating = [name for name in inputs if name not in arriving]
        return {"influent": arriving, "operating": operating, "both": inputs}


def make_plan(
    plant: PlantFile,
    targets: Sequence[str] | None,
    inputs: Sequence[str] | None,
    limited: Sequence[str] = (),
) -> Plan:
    """Settle the targets and inputs, or raise an InputError that says what is amiss.

    All names are columns of the plant's table. `limited` are those with a limit.
    """
    notes: list[str] = []
    chosen = list(dict.fromkeys(targets or _default_targets(plant, limited, notes)))
    served_by = {}
    for name in limited:
        column = plant.columns[name]
        if name not in chosen and _stands_for(plant, column, chosen):
            served_by[name] = column.removal
            continue
        served_by[name] = name
        if name in chosen:
            continue
        # Making it a target unasked would take an input from every other target.
        if not column.is_result:
            raise InputError(
                "A limit applies to an effluent, a removal or a target: to predict "
                f"{_called(column)}, name it with --target too."
            )
        chosen.append(name)
        notes.append(f"Added {name} to the targets, to judge its limit.")
    for name in chosen:
        if fault := _fault(plant, name):
            raise InputError(fault)
    if inputs and len(chosen) == 1 and chosen[0] in inputs:
        raise InputError(
            f"{_called(plant.columns[chosen[0]])} is the target, so it cannot be an "
            "input: its earlier results are used anyway."
        )

    choice = InputChoice(plant, chosen, inputs)
    left_out = {target: choice.left_out(target) for target in chosen}
    used = {
        target: [n for n in choice.candidates if n != target and n not in reasons]
        for target, reasons in left_out.items()
    }
    doubtful = {target: choice.doubtful(target, used[target]) for target in chosen}
    shared = [n for n in choice.candidates if all(n in each for each in used.values())]
    nine = [name for name in shared if name in INPUTS]
    is_plant = not inputs and any(plant.columns[name].is_result for name in chosen)
    handbook = nine if nine and is_plant else shared
    roles = {name: column.role for name, column in plant.columns.items()}
    return Plan(chosen, used, left_out, doubtful, handbook, served_by, notes, roles)


def _stands_for(plant: PlantFile, column: Column, targets: list[str]) -> bool:
    """Tell whether predicting a removal predicts every result of this effluent."""
    table = plant.table
    if column.role is not Role.EFFLUENT or column.removal not in targets:
        return False
    if column.influent not in table:
        return False
    effluent, removal = table[column.name], table[column.removal]
    implied = 100 * (1 - effluent / table[column.influent])
    same = np.isclose(removal, implied, rtol=0, atol=1)
    return bool(same[effluent.notna()].all())


def _default_targets(
    plant: PlantFile, limited: Sequence[str], notes: list[str]
) -> list[str]:
    table, found, faults = plant.table, [], []
    for removal, (_, effluent) in CONCENTRATIONS.items():
        for name in (name for name in (removal, effluent) if name in table):
            if not (fault := _fault(plant, name)):
                found.append(name)
                break
            faults.append(fault)
            # An influent that is seldom sampled leaves the effluent to be studied.
            if table[name].count() >= MIN_RESULTS:
                break
    usable = [] if found else [name for name in table if not _fault(plant, name)]
    effluents = [
        name
        for name in usable
        if name in MEANINGS and plant.columns[name].role is Role.EFFLUENT
    ]
    found = found or list(limited) or effluents[:_MOST_DEFAULT_TARGETS]
    if not found and table.shape[1] == 1:
        found = list(table)
    if found:
        notes += [f"Left out a target. {fault}" for fault in faults]
        return found
    if faults or not usable:
        raise InputError(faults[0] if faults else _fault(plant, table.count().idxmax()))
    results = [name for name in usable if plant.columns[name].is_result]
    results = results or [name for name in usable if sounds_like_result(name)]
    headers = dict.fromkeys(plant.headers.get(name, name) for name in usable)
    example = (results or [n for n in usable if table[n].nunique() > 2] or usable)[-1]
    raise NoTargetError(
        "No effluent or removal was recognized. Name the column to predict with "
        f"--target (in Python, targets=). The columns are {listed(headers, 200)}.",
        plant.headers.get(example, example),
    )


def _called(column: Column) -> str:
    known = column.meaning != column.name
    return quoted(column.name) + (f" ({column.meaning})" if known else "")


def _fault(plant: PlantFile, name: str) -> str:
    values, called = plant.table[name].dropna(), _called(plant.columns[name])
    if len(values) < MIN_RESULTS:
        return (
            f"Too few rows: {called} has {len(values)} values, and the study needs "
            f"at least {MIN_RESULTS}."
        )
    tested = values.iloc[len(values) // 6 :]
    if tested.max() - tested.min() <= 1e-12 * tested.abs().max():
        where = "" if values.nunique() == 1 else " in the rows to be tested"
        return f"{called} is constant{where}, so there is nothing to predict."
    return ""
