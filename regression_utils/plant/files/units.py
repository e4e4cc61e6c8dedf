"""The units that plants use, and their conversion to the book's."""

import re
import unicodedata
from functools import lru_cache

_GALLON = 0.003785411784
_PER_DAY = {"d": 1, "h": 24, "min": 1440, "s": 86400}
_VOLUMES = {"m3": 1, "l": 1e-3, "kl": 1, "ml": 1e3, "gal": _GALLON, "ft3": 0.3048**3}
_CONCENTRATIONS = {"mg/l": 1, "g/m3": 1, "ppm": 1, "g/l": 1e3, "kg/m3": 1e3}
_CONCENTRATIONS |= {"ng/l": 1e-6, "ug/ml": 1, "ug/l": 1e-3, "mg/m3": 1e-3, "ppb": 1e-3}
_FLOWS = {
    f"{volume}/{period}": size * count
    for volume, size in _VOLUMES.items()
    for period, count in _PER_DAY.items()
    # Per day ML is a megaliter; per minute it is a laboratory's milliliter.
    if volume != "ml" or period == "d"
}
_FLOWS |= {
    "mgd": 1e6 * _GALLON,
    "mgal/d": 1e6 * _GALLON,
    "mld": 1e3,
    "cmd": 1,
    "kld": 1,
}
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
_OTHERS = "ntu fnu us/cm ms/cm ms/m kwh kw kwh/d kwh/m3 ml/g ml/l mm mm/d mm/h nm3/h"
_OTHERS += " nm3/d scfm cfm gal m3 cfu/100ml mpn/100ml mmol/l meq/l"
_KNOWN = _LOADS.union(*_FACTORS.values(), _OTHERS.split())
#: The share of nitrogen or phosphorus in the mass of each compound.
_ELEMENT_SHARES = {
    "nh4": 14.007 / 18.039,
    "nh3": 14.007 / 17.031,
    "no3": 14.007 / 62.004,
    "no2": 14.007 / 46.005,
    "po4": 30.974 / 94.971,
    "p2o5": 61.948 / 141.943,
}
COMPOUND = "|".join(_ELEMENT_SHARES)
_ELEMENT = "nh[34]-?n|no[23x]-?n|po4-?p|t?[np]|c|o2|[bc]od|t?ss|caco3"
_MULTIPLE = re.compile(r"^[x×*]? ?(?:10\^(\d)|1e(\d)|1(0{3,6})|(万))[ x×*]*(?=\D)")

_GARBLED = re.compile(r"[^a-z\d]{1,3}u?g?[np]?/l")

_SPELLINGS = [
    (r"μ|micro", "u"),
    (r"milli", "m"),
    (r"grams?", "g"),
    (r"_?per(?!cent)_?", "/"),
    (r"(?<=g)_(?=[^l])", " "),
    (rf"\bas ({_ELEMENT})\b|deg(rees?)?|[\s°^*·.,()\[\]]|^o(?=[cf]$)", ""),
    (rf"(?<=g)-?({_ELEMENT})(?=/|l)|(?<=g/l)-?({_ELEMENT})$", ""),
    (rf"^(.?g)-?({COMPOUND})[-+]?(/.+)", r"\1\3as\2"),
    (rf"^as(?={COMPOUND})", "mg/las"),
    (rf"(?:as|(?<=/l)-?)({COMPOUND})[-+]?$", r" as \1"),
    (r"(?<=.)(l|d|h|s|min)[-−]1$", r"/\1"),
    (r"_", "/"),
    (r"^(u|m)?gl$", r"\1g/l"),
    (r"^(吨|立方米)", "m3"),
    (r"^m3(?=[dhs]$)", "m3/"),
    (r"(?<=/)(day|dia|j|tag|日|天)$", "d"),
    (r"(?<=/)(hr|hour)$", "h"),
    (r"(?<=/)sec$", "s"),
    (r"lit(er|re)s?|dm3", "l"),
    (r"^(c|f|k)(elsius|ahrenheit|elvin)$", r"\1"),
    (r"^(percent|pct)$", "%"),
    (r"^(0-1|ratio)$", "fraction"),
    (r"^[-–—]+$", ""),
]


def plain_text(text: str) -> str:
    """Return a text with ordinary characters, in which 10⁴ has not become 104."""
    text = re.sub("(?<=10)(?=[²³⁴⁵⁶])", "^", text.replace("º", "°"))
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=4096)
def spelled(unit: str) -> str:
    """Return the one spelling of a unit that the tables here use.

    Examples
    --------
    >>> [spelled(unit) for unit in ["mg N/L", "m³ h⁻¹", "deg. F", "[-]", "mg NO3/L"]]
    ['mg/l', 'm3/h', 'f', '', 'mg/l as no3']
    """
    text, prefix = plain_text(unit).casefold().strip(), ""
    if found := _MULTIPLE.match(text):
        power = found[1] or found[2] or len(found[3] or "0000")
        text, prefix = text[found.end() :], f"1e{power} "
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return prefix + text


def _parts(unit: str) -> tuple[float, str]:
    """Return a unit as a multiple of a plain one."""
    key, _, compound = spelled(unit).partition(" as ")
    multiple, _, key = key.rpartition(" ")
    return float(multiple or 1) * _ELEMENT_SHARES.get(compound, 1), key


def is_unit(text: str) -> bool:
    """Return whether a text is a unit that plants use."""
    return (
        len(text) < 30
        and not re.fullmatch(r"[-/.:\d ]{4,}", text)
        and _parts(text)[1] in _KNOWN
    )


def may_be_unit(text: str) -> bool:
    """Return whether a text is a unit, or a µg/L that a wrong encoding has garbled."""
    return is_unit(text) or (len(text) < 15 and bool(_GARBLED.fullmatch(spelled(text))))


def is_load(unit: str) -> bool:
    """Return whether a unit is a mass per time."""
    return _parts(unit)[1] in _LOADS


def conversion(unit: str, ours: str) -> tuple[float, float] | None:
    """Return (zero, factor) such that (value - zero) * factor is in our unit.

    Examples
    --------
    >>> conversion("10^4 m3/d", "m³/d"), conversion("mg/L", "µg/L")
    ((0.0, 10000.0), (0.0, 1000.0))
    """
    (size, key), (our_size, our_key) = _parts(unit), _parts(ours)
    if not key or not our_key:
        return 0.0, 1.0
    if key == our_key:
        return 0.0, size / our_size
    for factors in _FACTORS.values():
        if key in factors and our_key in factors:
            ratio = factors[key] / factors[our_key]
            zero = _ZEROS.get(key, 0.0) - _ZEROS.get(our_key, 0.0) / ratio
            return zero, ratio * size / our_size
    return None
