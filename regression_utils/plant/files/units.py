"""The units that plants use, and their conversion to the book's."""

import re
import unicodedata

_GALLON = 0.003785411784
_PER_DAY = {"d": 1, "h": 24, "min": 1440, "s": 86400}
_VOLUMES = {"m3": 1, "l": 1e-3, "ml": 1e3, "gal": _GALLON, "ft3": 0.3048**3}
_CONCENTRATIONS = {"mg/l": 1, "g/m3": 1, "ppm": 1, "g/l": 1e3, "kg/m3": 1e3}
_CONCENTRATIONS |= {"ug/l": 1e-3, "mg/m3": 1e-3, "ppb": 1e-3}
_FLOWS = {
    f"{volume}/{period}": size * count
    for volume, size in _VOLUMES.items()
    for period, count in _PER_DAY.items()
    # Per day ML is a megaliter; per minute it is a laboratory's milliliter.
    if volume != "ml" or period == "d"
}
_FLOWS |= {"mgd": 1e6 * _GALLON, "mgal/d": 1e6 * _GALLON, "mld": 1e3, "cmd": 1}
_FLOWS |= {"gpd": _GALLON, "gpm": _FLOWS["gal/min"], "cfs": _FLOWS["ft3/s"]}

#: For each of our units, the factor from every unit that converts to it.
_FACTORS: dict[str, dict[str, float]] = {
    "mg/L": _CONCENTRATIONS,
    "m³/d": _FLOWS,
    "mV": {"mv": 1, "v": 1e3},
    "°C": {"c": 1, "f": 5 / 9, "k": 1},
    "%": {"%": 1, "fraction": 100},
    "pH": {"su": 1, "ph": 1, "phunits": 1, "units": 1, "stdunits": 1},
}
_ZEROS = {"f": 32.0, "k": 273.15}
_LOADS = {f"{mass}/{time}" for mass in ("kg", "t", "lb", "lbs") for time in "dh"}
_KNOWN = _LOADS.union(*_FACTORS.values(), {"ntu", "us/cm", "kwh", "kw", "ml/g", "mm"})

_SPELLINGS = [
    (r"μ", "u"),
    (r"\bas (n|p|c|o2|caco3)\b|deg(rees?)?|[\s°^*·.()\[\]]|^o(?=[cf]$)", ""),
    (r"(?<=g)-?(nh[34]-?n|no[23x]-?n|po4-?p|t?[np]|c|o2|[bc]od|t?ss|caco3)(?=/|l)", ""),
    (r"(?<=.)(l|d|h|s|min)[-−]1$", r"/\1"),
    (r"per(?!cent)|_", "/"),
    (r"^(u|m)?gl$", r"\1g/l"),
    (r"^m3(?=[dhs]$)", "m3/"),
    (r"(?<=/)(day|dia|j|tag)$", "d"),
    (r"(?<=/)(hr|hour)$", "h"),
    (r"(?<=/)sec$", "s"),
    (r"lit(er|re)s?|dm3", "l"),
    (r"^(c|f|k)(elsius|ahrenheit|elvin)$", r"\1"),
    (r"^(percent|pct)$", "%"),
    (r"^(0-1|ratio)$", "fraction"),
    (r"^[-–—]+$", ""),
]


def spelled(unit: str) -> str:
    """Return the one spelling of a unit that the tables here use.

    Examples
    --------
    >>> [spelled(unit) for unit in ["mg N/L", "m³ h⁻¹", "deg. F", "[-]"]]
    ['mg/l', 'm3/h', 'f', '']
    """
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).casefold()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def is_unit(text: str) -> bool:
    """Return whether a text is a unit that plants use."""
    return len(text) < 30 and spelled(text) in _KNOWN


def is_load(unit: str) -> bool:
    """Return whether a unit is a mass per time."""
    return spelled(unit) in _LOADS


def conversion(unit: str, ours: str) -> tuple[float, float] | None:
    """Return (zero, factor) such that (value - zero) * factor is in our unit."""
    key = spelled(unit)
    if not key or not ours or key == spelled(ours):
        return 0.0, 1.0
    if key not in _FACTORS.get(ours, {}):
        return None
    return _ZEROS.get(key, 0.0), _FACTORS[ours][key]
