"""Exports with one measurement per row, to one table for each thing measured."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.headers import (
    SIDE_WORDS,
    header_words,
    interpret,
    side_named,
    side_only,
    split_unit,
)
from regression_utils.plant.files.options import Account, Options
from regression_utils.plant.files.qualifiers import find_qualifiers
from regression_utils.plant.files.selection import PLACE, STATISTIC, pooling_message
from regression_utils.plant.files.size import check_size
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.units import conversion, spelled
from regression_utils.plant.files.wording import listed, quoted

_PARAMETER = re.compile(
    r"(?:param(?:eter|etre|etro)?|analyte|analysis|determin[ae]n[dt]|characteristic"
    r"|constituent|pollutant|substance|compound|variable|tag|tagname|test|measurement"
    r"|sensor|signal|metric|item|name|项目|指标)"
    r"(?: (?:name|desc|description|label|code|id))?"
)
_VALUE = re.compile(
    r"(?:(?:final|reported|numeric|dmr|measured|sample|test|lab) )?"
    r"(?:result|value|reading|concentration|conc|amount|measurement|wert|valor|valeur"
    r"|resultat|结果|数值)(?: (?:measure|value|nmbr|numeric|va))*"
)


def pivoted(table: Table, options: Options, account: Account) -> list[Table]:
    """Return a table for each parameter and place, or the table if it is wide."""
    words = [header_words(header) for header in table.headers]
    qualifiers = find_qualifiers(table)
    free = [c for c in range(len(words)) if c not in qualifiers]
    numeric = [c for c in free if table.cells[c].kind == "number"]
    places = [c for c in free if PLACE.fullmatch(words[c])]
    statistics = [c for c in free if STATISTIC.fullmatch(words[c])]
    texts = [c for c in free if table.cells[c].kind == "text"]
    numeric = [c for c in numeric if c not in places + statistics]
    values = [c for c in numeric if _VALUE.fullmatch(words[c])][:1]
    values = values or [c for c in numeric if side_only(table.headers[c])]
    values = values or numeric * (len(numeric) == 1)
    parameter = _parameter(table, [c for c in free if c not in values + places], values)
    needs_side = parameter is not None or any(
        interpret(table.headers[c]).is_ambiguous for c in numeric
    )
    sides = [
        c
        for c in dict.fromkeys(places + texts)
        if needs_side and c != parameter and _names_sides(table, c, c in places)
    ]
    if parameter is None and not sides:
        return [table]
    values = numeric if parameter is None else values
    if table.times is None or not values:
        raise InputError(
            f"{quoted(table.headers[(sides or [parameter or 0])[0]])} lists what was "
            "measured, but the table lacks dates or a column called Result; add them, "
            "or transpose it so that each measurement has a column."
        )
    keys = [c for c in (parameter, *sides, *places, *statistics) if c is not None]
    keys = list(dict.fromkeys(keys))
    labels = pd.DataFrame({c: table.cells[c].labels() for c in keys})
    # A label that is merged down its rows stands only in the first.
    labels[keys[0]] = labels[keys[0]].replace("", None).ffill().fillna("")
    unit = next((c for c in qualifiers if qualifiers[c].kind == "unit"), None)
    stated = None if unit is None or parameter is None else table.cells[unit].labels()

    groups = defaultdict(list)
    for _, at in labels.groupby(keys, sort=False).indices.items():
        label = dict(labels.iloc[at[0]])
        side = next(filter(None, (side_named(label[c]) for c in sides)), "")
        name = "" if parameter is None else label[parameter]
        if not interpret(name).side:
            name = f"{SIDE_WORDS.get(side, '')} {name}".strip()
        for unit_text, rows in _by_unit(at, stated):
            kind = interpret(f"{name} ({unit_text})")
            same = kind.name or tidy(name), _family(unit_text)
            groups[same].append((name, unit_text, label, rows))
    check_size(columns=len(groups) * len(values))
    others = [c for c in range(len(words)) if c not in keys + values + list(qualifiers)]
    tables = []
    for rivals in sorted(groups.values(), key=lambda rivals: rivals[0][3][0]):
        differing = [c for c in keys if len({r[2][c] for r in rivals}) > 1]
        for name, unit_text, label, rows in rivals:
            if apart := [c for c in differing if c != parameter]:
                full = " ".join([*(label[c] for c in apart), label.get(parameter, "")])
                is_named = any(tidy(full) in tidy(old) for old in options.rename)
                if not is_named and (not name or _must_choose(name, parameter)):
                    raise _question(table, labels, apart[0], [r[2] for r in rivals])
                name = full.strip()
            part = table.select([*values, *qualifiers, *others]).take(rows)
            part = replace(part, notes=[], is_long=True, unread=len(others))
            part.shared = {table.headers[c]: label[c] for c in places + statistics}
            for c, value in enumerate(values):
                part.headers[c] = _header(
                    name, unit_text, table.headers[value], parameter is None
                )
            tables.append(part)
    account.note(
        f"Made a column for each entry under {listed(table.headers[c] for c in keys)}."
    )
    return tables


def _parameter(table: Table, candidates: list[int], values: list[int]) -> int | None:
    """Return the column that says what each row measured, preferring names to codes."""
    scores = {}
    for c in candidates:
        cells = table.cells[c]
        is_called = bool(
            values and _PARAMETER.fullmatch(header_words(table.headers[c]))
        )
        if cells.kind != "text" and not is_called:
            continue
        labels = cells.distinct[1][:200]
        known = {(m.quantity, m.side) for m in map(interpret, labels) if m.quantity}
        share = cells.where(lambda text: len(text) < 80).mean()
        is_listing = len(known) > 1 and share > 0.8 and 10 * len(known) > len(labels)
        has_own = any(interpret(header).quantity for header in table.headers)
        if (
            is_called and not any(interpret(table.headers[v]).quantity for v in values)
        ) or (is_listing and (values or not has_own)):
            scores[c] = len(known), cells.kind == "text"
    return max(scores, key=scores.__getitem__, default=None)


def _names_sides(table: Table, c: int, is_place: bool) -> bool:
    labels = [label for label in table.cells[c].distinct[1][:200] if label.strip()]
    sides = [side_named(label) for label in labels]
    if is_place:
        return any(sides)
    alone = [side_only(label) for label in labels]
    has_both = {"in", "out"} <= set(sides if all(sides) else alone)
    return has_both or (all(alone) and any(len(label) > 3 for label in labels))


def _family(unit: str) -> str:
    """Return one name for all the units that convert to each other."""
    ours = (u for u in ("mg/L", "m³/d", "°C", "mV") if conversion(unit, u))
    return next(ours, spelled(unit))


def _by_unit(at: np.ndarray, stated: np.ndarray | None) -> list[tuple[str, np.ndarray]]:
    """Part a parameter's concentrations from its loads, each with its usual unit."""
    if stated is None:
        return [("", at)]
    units = pd.Series(stated[at])
    usual: dict[str, str] = {}
    for unit in units[units != ""].value_counts().index:
        usual.setdefault(_family(unit), unit)
    first = next(iter(usual.values()), "")
    names = units.map({u: usual[_family(u)] if u else first for u in units.unique()})
    return [(unit, at[names == unit]) for unit in usual.values() or [""]]


def _must_choose(name: str, parameter: int | None) -> bool:
    """Two probes can be two inputs, but a study has one of each result."""
    meaning = interpret(name)
    return parameter is None or meaning.is_substance or bool(meaning.side)


def _question(
    table: Table, labels: pd.DataFrame, c: int, rivals: list[dict[int, str]]
) -> InputError:
    choices = list(dict.fromkeys(label[c] for label in rivals))
    # The choice of one outfall should keep the influent.
    side = side_named(choices[0])
    rest = [x for x in labels[c].unique() if side and side_named(x) != side and x]
    return InputError(pooling_message(table.headers[c], choices, [choices[0], *rest]))


def _header(name: str, unit: str, value_header: str, names_itself: bool) -> str:
    if names_itself:
        return (
            value_header
            if interpret(value_header).side
            else f"{name} {value_header}".strip()
        )
    text, own_unit = split_unit(value_header)
    name = f"{text.strip()} {name}" if side_only(value_header) else name
    unit = unit or own_unit
    return f"{name} ({unit})" if spelled(unit) and not split_unit(name)[1] else name
