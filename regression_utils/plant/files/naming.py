"""The name and unit of every column, from its header and the user's options."""

import re
from dataclasses import dataclass

from regression_utils.plant.columns import Column, Role
from regression_utils.plant.errors import InputError
from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.headers import (
    SIDE_WORDS,
    Meaning,
    header_words,
    interpret,
    side_named,
    split_unit,
)
from regression_utils.plant.files.options import Options, matching
from regression_utils.plant.files.table import Table
from regression_utils.plant.files.units import conversion
from regression_utils.plant.files.wording import (
    ignore_option,
    listed,
    quoted,
    rename_option,
)

#: A sheet called "Raw" or "Final" is about the data, not the water.
_TITLE_SIDE = r"\b(inf|eff|[ie][nf]fluent|inlet|outlet|zulauf|ablauf)\b|[进出]水"
_TITLE_FILLER = r"\b(lab|laboratory|data|results?|samples?|quality|raw|final|\d+)\b"


@dataclass
class Heading:
    """What a column is to be read as."""

    header: str
    name: str
    meaning: Meaning
    is_renamed: bool = False
    is_target: bool = False
    #: Whether the user named it as a target or an input.
    is_wanted: bool = False

    @property
    def matters(self) -> bool:
        """Whether a fault in it stops the reading."""
        return self.is_wanted or self.is_renamed or bool(self.meaning.quantity)


def name_columns(tables: list[Table], options: Options) -> list[list[Heading]]:
    """Name each column of each table, or say what is ambiguous."""
    headers = [table.headers for table in tables]
    new_names = {
        header: new.strip()
        for old, new in options.rename.items()
        for header in matching(headers, old, "rename")
    }
    named = []
    for table in tables:
        side = _side_of(table, len(tables) > 1)
        pairs = zip(table.headers, table.units, strict=True)
        named.append([_heading(h, unit, new_names.get(h), side) for h, unit in pairs])
    headings = [heading for each in named for heading in each]
    for heading in headings:
        heading.is_target = any(_answers_to(heading, name) for name in options.targets)
        heading.is_wanted = any(_answers_to(heading, name) for name in options.keep)
    # Naming a column that we do not know makes this a study of any table.
    is_any_table = any(
        _answers_to(heading, name, by_header=True)
        for heading in headings
        if _fault(heading) or not heading.meaning.quantity
        for name in options.keep
    )
    for heading in headings:
        if fault := _fault(heading):
            if not is_any_table or heading.is_renamed:
                others = [h.header for h in headings if h is not heading and _fault(h)]
                also = f" Also unclear: {listed(others)}." if others else ""
                raise InputError(fault + also)
            heading.name = name_with_unit(
                heading.name, heading.meaning.unit, heading.header
            )
            heading.meaning = heading.meaning._replace(name="", our_unit="")
    for each in named:
        _refuse_repeats(each)
    return named


def name_with_unit(name: str, unit: str, header: str) -> str:
    """Keep an outcome from being an input, and from passing for one in our unit."""
    column = Column.named(name)
    if not column.is_result:
        return header
    if column.role is Role.REMOVAL:
        return f"{name} ({unit})" if unit else name
    return f"{column.substance} ({unit})_out" if unit else name


def _answers_to(heading: Heading, name: str, by_header: bool = False) -> bool:
    spellings = {tidy(heading.header), tidy(split_unit(heading.header)[0])}
    if tidy(name) in spellings or by_header:
        return tidy(name) in spellings
    return tidy(heading.name) in (tidy(name), interpret(name).name)


def _side_of(table: Table, is_one_of_several: bool) -> tuple[str, bool]:
    """Return the side that a sheet's or file's name gives, and if to all columns."""
    title = header_words(table.title)
    if not re.search(_TITLE_SIDE, title):
        return "", False
    title = re.sub(_TITLE_FILLER, "", title).strip()
    side = SIDE_WORDS.get(side_named(title), "")
    is_whole = bool(re.fullmatch(_TITLE_SIDE, title))
    has_own = any(
        interpret(h).side not in ("", side_named(title)) for h in table.headers
    )
    return side, is_whole and not has_own and (table.is_sheet or is_one_of_several)


def _heading(
    header: str, unit_below: str, new_name: str | None, side: tuple[str, bool]
) -> Heading:
    meaning = interpret(new_name or header)
    if new_name:
        unit = meaning.unit or split_unit(header)[1] or unit_below
        if not meaning.name or not meaning.quantity:
            meaning = Meaning(new_name)
    else:
        if side[0] and not meaning.side and (side[1] or meaning.is_ambiguous):
            meaning = interpret(f"{side[0]} {header}")
        unit = _one_unit(header, meaning, unit_below)
    meaning = meaning._replace(unit=unit)
    return Heading(header, meaning.name or header, meaning, bool(new_name))


def _one_unit(header: str, meaning: Meaning, below: str) -> str:
    ours = meaning.our_unit
    differ = conversion(meaning.unit, ours) != conversion(below, ours)
    if meaning.unit and below and differ:
        raise InputError(
            f"The header {quoted(header)} and the unit below it, {quoted(below)}, "
            "disagree; state the right one with "
            f"{rename_option(header, f'{meaning.name or header} (UNIT)')}."
        )
    return meaning.unit or below


def _fault(heading: Heading) -> str:
    header, meaning = heading.header, heading.meaning
    if meaning.is_ambiguous and meaning.our_unit:
        stem = meaning.quantity
        return (
            f"The header {quoted(header)} does not say whether it is influent or "
            f"effluent; call it {stem}_in or {stem}_out with "
            f"{rename_option(header, stem + '_in')}, or leave it out with --ignore."
        )
    if conversion(meaning.unit, meaning.our_unit) is None:
        garbled = (
            "" if meaning.unit.isascii() else " (if it is garbled, see --encoding)"
        )
        return (
            f"The unit {quoted(meaning.unit)} of {quoted(header)} cannot be converted "
            f"to {meaning.our_unit}{garbled}; state the unit with "
            f"{rename_option(header, f'{heading.name} (UNIT)')}, or "
            "leave the column out with --ignore."
        )
    return ""


def _refuse_repeats(headings: list[Heading]) -> None:
    seen: dict[str, Heading] = {}
    for heading in headings:
        first = seen.setdefault(heading.name, heading)
        if first is not heading and (heading.meaning.our_unit or heading.is_renamed):
            raise InputError(
                f"The columns {quoted(first.header)} and {quoted(heading.header)} both "
                f"mean {heading.name}; leave one out with "
                f"{ignore_option(heading.header)}, or give it another name with "
                '--rename "HEADER=name".'
            )
