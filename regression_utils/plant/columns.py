"""The names, meanings and units of a plant's columns."""

from dataclasses import dataclass
from enum import Enum
from typing import Self

#: The six inputs that describe the sewage.
INFLUENT_INPUTS = ["toc_in", "tn_in", "tp_in", "cod_in", "nh4_in", "ss_in"]
#: The three inputs that describe the operation.
OPERATING_INPUTS = ["do", "orp", "mlss"]
#: The handbook's nine inputs.
INPUTS = INFLUENT_INPUTS + OPERATING_INPUTS
#: The three removal efficiencies, in percent.
REMOVALS = ["re_nh4", "re_tn", "re_tp"]

#: The influent and effluent columns from which each removal is computed.
CONCENTRATIONS = {
    "re_nh4": ("nh4_in", "nh4_out"),
    "re_tn": ("tn_in", "tn_out"),
    "re_tp": ("tp_in", "tp_out"),
}

#: The meaning and the unit of each column, in the order that tables use.
COLUMNS = {
    "toc_in": ("Influent TOC", "mg/L"),
    "tn_in": ("Influent TN", "mg/L"),
    "tp_in": ("Influent TP", "mg/L"),
    "cod_in": ("Influent COD", "mg/L"),
    "nh4_in": ("Influent NH4-N", "mg/L"),
    "ss_in": ("Influent SS", "mg/L"),
    "do": ("DO", "mg/L"),
    "orp": ("ORP", "mV"),
    "mlss": ("MLSS", "mg/L"),
    "flow": ("Flow", "m³/d"),
    "temperature": ("Temperature", "°C"),
    "nh4_out": ("Effluent NH4-N", "mg/L"),
    "tn_out": ("Effluent TN", "mg/L"),
    "tp_out": ("Effluent TP", "mg/L"),
    "re_nh4": ("NH4-N removal", "%"),
    "re_tn": ("TN removal", "%"),
    "re_tp": ("TP removal", "%"),
}

_SUBSTANCES = {"nh4": "NH4-N", "alkalinity": "alkalinity"} | {
    name: name.upper()
    for name in ("toc", "tn", "tp", "cod", "ss", "bod", "cbod", "tkn", "vss")
}
_SUBSTANCES |= {"no3": "nitrate", "no2": "nitrite", "nox": "NOx", "po4": "phosphate"}

#: The same for those and the other columns that a file may bring.
MEANINGS = {"mlvss": ("MLVSS", "mg/L"), "ph": ("pH", "")} | COLUMNS
for _stem, _text in _SUBSTANCES.items():
    MEANINGS[f"{_stem}_in"] = (f"Influent {_text}", "mg/L")
    MEANINGS[f"{_stem}_out"] = (f"Effluent {_text}", "mg/L")
    MEANINGS[f"re_{_stem}"] = (f"{_text[0].upper()}{_text[1:]} removal", "%")


class Role(Enum):
    """Where in the plant a column comes from."""

    INFLUENT = "influent"
    OPERATING = "operating"
    EFFLUENT = "effluent"
    REMOVAL = "removal"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Column:
    """A column of a plant's table: its name there, its meaning, unit and role."""

    name: str
    meaning: str
    #: Empty if the unit is unknown or there is none.
    unit: str
    role: Role
    #: What an influent, effluent or removal is of, such as ``"tn"``.
    substance: str = ""

    @classmethod
    def named(cls, name: str) -> Self:
        """Return what one of the book's names says about its column."""
        meaning, unit = MEANINGS.get(name, (name, ""))
        for role, substance in (
            (Role.REMOVAL, name.removeprefix("re_")),
            (Role.EFFLUENT, name.removesuffix("_out")),
            (Role.INFLUENT, name.removesuffix("_in")),
        ):
            if substance != name:
                return cls(name, meaning, unit, role, substance)
        if name in ("flow", "temperature"):
            return cls(name, meaning, unit, Role.INFLUENT)
        role = Role.OPERATING if name in MEANINGS else Role.UNKNOWN
        return cls(name, meaning, unit, role)

    @property
    def is_result(self) -> bool:
        """Whether it is an effluent or a removal."""
        return self.role in (Role.EFFLUENT, Role.REMOVAL)

    @property
    def label(self) -> str:
        """The meaning with its unit, for an axis or a table."""
        return f"{self.meaning} ({self.unit})" if self.unit else self.meaning

    @property
    def influent(self) -> str:
        """The name of the same substance's influent."""
        return f"{self.substance}_in"

    @property
    def effluent(self) -> str:
        """The name of the same substance's effluent."""
        return f"{self.substance}_out"

    @property
    def removal(self) -> str:
        """The name of the same substance's removal."""
        return f"re_{self.substance}"


def label(column: str) -> str:
    """Return a column's meaning and unit, or its own name if it is not a known one.

    Examples
    --------
    >>> from regression_utils.plant.columns import label
    >>> label("re_tn")
    'TN removal (%)'
    """
    return Column.named(column).label
