"""What a header means: the quantity, where it was measured, and its unit."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from regression_utils.plant.files.cells import tidy
from regression_utils.plant.files.units import COMPOUND, is_load, is_unit, plain_text

#: Spellings are matched in lower case, with everything but letters and digits removed.
_ANALYTES = {
    "toc": "toc|totalorganiccarbon",
    "tn": "tn|tot(al)?n(itrogen)?|n(itrogen)?tot(al)?|nges|总氮",
    "tp": "tp|tot(al)?p(hosphoro?us)?|p(hosphoro?us)?tot(al)?|phosphoro?us|pges|总磷",
    "cod": "t?cod(cr)?|totalcod|chemicaloxygendemand|csb|dqo|dco|化学需氧量",
    "nh4": "n?nh[34]n?|(total|nitrogen)?ammoni(a|um|acal)(n|nitrogen|total)?|氨氮",
    "ss": "t?ss|(total)?suspendedsolids|solids(total)?suspended|悬浮物",
    "bod": "bod5?|bod5day(20(deg)?c?)?|bio(chem|log)icaloxygendemand|bsb5?|dbo5?",
    "cbod": "cbod5?",
    "tkn": "tkn|nkj|ntk|(total)?kjeldahln(itrogen)?|nitrogenkjeldahl(total)?",
    "no3": "n?no3n?|nitrate(n|nitrogen)?",
    "no2": "n?no2n?|nitrite(n|nitrogen)?",
    "nox": "noxn?",
    "po4": "p?po4p?|(ortho)?phosphatep?|orthop",
    "vss": "vss|volatilesuspendedsolids",
    "alkalinity": "alk|alkalinity",
}
#: What is measured in the tanks, unless the header says otherwise, and its unit.
_CONDITIONS = {
    "do": ("do|dissolved(oxygen|o2)(do)?|oxygendissolved(do)?|溶解氧", "mg/L"),
    "orp": ("orp|redox(potential)?|oxidationreductionpotential", "mV"),
    "mlss": ("mlss|mixedliquorsuspendedsolids|污泥浓度", "mg/L"),
    "mlvss": ("mlvss", "mg/L"),
    "flow": ("q|flow(rate)?|流量|水量", "m³/d"),
    "temperature": ("temp|temperatur[ea]?|水温|温度", "°C"),
    "ph": ("ph", "pH"),
}
_QUANTITIES = _ANALYTES | {
    name: spelling for name, (spelling, _) in _CONDITIONS.items()
}
_SIDES = {
    "in": "in|inf|infl|influent|inlet|inflow|raw|feed"
    "|zulauf|entrada|afluente|entree|进水",
    "out": "out|eff|effl|effluent|outlet|outflow|outfall|final|permeate|treated"
    "|ablauf|salida|efluente|sortie|出水",
    "re": "re|rem|removal|removed|efficiency|去除率",
}
SIDE_WORDS = {"in": "Influent", "out": "Effluent", "re": "Removal"}
_PLACES = (
    "aeration|aerobic|oxic|tank|basin|reactor|bioreactor|zone|mbr|ditch|好氧池|氧化沟"
)
_FILLER = re.compile(
    "conc|concentration|浓度|of|the|daily|hourly|avg|average|mean|value|lab|online"
    "|rate|sensor|composite|grab|plant|water|wastewater|sewage|quality|gross|末端"
)
_ANY_SIDE = "|".join(_SIDES.values())
_ANY_QUANTITY = "|".join(_QUANTITIES.values())
#: A side written against its quantity, as in TNinf or REtp.
_JOINED = [
    re.compile(rf"(?P<side>{_ANY_SIDE})(?P<what>{_ANY_QUANTITY})"),
    re.compile(rf"(?P<what>{_ANY_QUANTITY})(?P<side>{_ANY_SIDE})"),
]


class Meaning(NamedTuple):
    """What a header says."""

    #: Our name for the column, or "" if it is unknown or ambiguous.
    name: str = ""
    quantity: str = ""
    #: The header's unit as written, and ours ("" where we convert nothing).
    unit: str = ""
    our_unit: str = ""
    #: "in", "out" or "re", if the header says just one.
    side: str = ""

    @property
    def is_substance(self) -> bool:
        """Whether it is a concentration that a laboratory may fail to detect."""
        return self.quantity in _ANALYTES and self.side != "re"

    @property
    def is_ambiguous(self) -> bool:
        """Whether the header names a substance but not where it was measured."""
        return bool(self.quantity) and not self.name


def _words(text: str) -> list[str]:
    text = re.sub("(?i)(effluent|influent|removal)", r" \1 ", text)
    text = re.sub(
        "(进水|出水|去除率|好氧池|氧化沟|末端|(?<!污泥)浓度)", r" \1 ", text.casefold()
    )
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    text = re.sub(
        rf"\bas [np]\b|in conduit.*|\bin +(?=(the +)?({_PLACES}|[ie][nf]fluent))",
        "",
        text,
    )
    words = [word for word, _ in groupby(re.findall(r"[^\W_]+", text))]
    return [word for word in words if not _FILLER.fullmatch(word)]


@lru_cache(maxsize=4096)
def header_words(header: str) -> str:
    """Return a header without its unit, as plain words with spaces between them."""
    text = re.sub("(?<=[a-z]{2})(?=[A-Z][a-z])", " ", split_unit(header)[0])
    return re.sub(r"[\W_]+", " ", tidy(text)).strip()


def _find(spellings: dict[str, str], text: str) -> str:
    return next((key for key, s in spellings.items() if re.fullmatch(s, text)), "")


@lru_cache(maxsize=4096)
def side_named(text: str) -> str:
    """Return the one side that a place, sheet or file names among other words."""
    sides = {_find(_SIDES, word) for word in _words(text)} - {""}
    return sides.pop() if len(sides) == 1 else ""


@lru_cache(maxsize=4096)
def side_only(text: str) -> str:
    """Return "in", "out" or "re" if a text says no more than that, else ""."""
    sides = {_find(_SIDES, word) for word in _words(split_unit(text)[0])}
    return sides.pop() if len(sides) == 1 else ""


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str]:
    """Return a header without its unit, and the unit."""
    text = plain_text(header[:200])
    basis = re.search(rf"(?i)(?<![a-z])as[ _]({COMPOUND})\b(?!-?[np]\b)[-+]?", text)
    if basis:
        text = re.sub(r"[(\[]\s*[)\]]", "", text.replace(basis[0], "")).rstrip(" _")
    text, unit = _split_unit(text)
    if "_per_" in unit:
        unit = unit.replace("_per_", "/").replace("_", " ")
    return text, f"{unit} as {basis[1]}".strip() if basis else unit


def _split_unit(text: str) -> tuple[str, str]:
    for bracket in reversed(list(re.finditer(r"[(\[]([^()\[\]]*)[)\]]", text))):
        describes = rf"{_ANY_SIDE}|{_PLACES}|anoxic|anaerobic|{_ANY_QUANTITY}|\d+|n|p"
        inside = bracket[1].strip()
        if is_unit(inside) or not all(
            re.fullmatch(describes, w) for w in _words(inside)
        ):
            return text[: bracket.start()] + " " + text[bracket.end() :], inside
    if text.startswith("%"):
        return text[1:], "%"
    # In "TN in mg/L" the word "in" does not mean influent.
    for gap in re.finditer(r" in |[\s,_/]+|(?=[%°])", text):
        rest = text[gap.end() :]
        # The K of "Effluent K" is potassium.
        is_name = rest.casefold() == "ph" or (
            len(rest) == 1 and rest.isalpha() and not re.search("(?i)temp|orp", text)
        )
        if gap.start() and is_unit(rest) and not is_name:
            return text[: gap.start()], rest
    return text, ""


@lru_cache(maxsize=4096)
def interpret(header: str) -> Meaning:
    """Return what a header says.

    Examples
    --------
    >>> interpret("Eff. NH4-N (µg/L)").name, interpret("TNinf").name
    ('nh4_out', 'tn_in')
    >>> interpret("TN").is_ambiguous
    True
    """
    text, unit = split_unit(header)
    # "Weather=wet" is one of our own columns of categories.
    words = [] if re.fullmatch(r"[^=]+\S=\D+", text) else _words(text)
    if words in (["inflow"], ["outflow"]):
        words.append("flow")
    sides = {_find(_SIDES, word) for word in words} - {""}
    rest = [word for word in words if not _find(_SIDES, word)]
    quantity = _find(_QUANTITIES, "".join(rest))
    if sides and rest in (["n"], ["p"]) and "g" in unit:
        quantity = f"t{rest[0]}"
    for pattern in _JOINED:
        if not quantity and (joined := pattern.fullmatch("".join(rest))):
            quantity = _find(_QUANTITIES, joined["what"])
            sides.add(_find(_SIDES, joined["side"]))
    if not quantity and not sides:
        for name, (spelling, _) in _CONDITIONS.items():
            # The oxygen that a plant controls is that of its aerated tank.
            places = _PLACES if name == "do" else f"{_PLACES}|anoxic|anaerobic"
            kept = "".join(word for word in rest if not re.fullmatch(places, word))
            if name != "flow" and re.fullmatch(spelling, kept):
                quantity = name
    if not quantity and not rest and sides and is_unit(unit) and "m3/" in unit:
        quantity = "flow"
    if quantity and is_load(unit) and quantity in _ANALYTES:
        quantity, rest = "", [quantity, "load"]

    stem = quantity or "_".join(rest)
    side = next(iter(sides)) if len(sides) == 1 else ""
    if "re" in sides and (quantity or (stem and "efficiency" not in words)):
        return Meaning(f"re_{stem}", quantity, unit, "%" if quantity else "", "re")
    ours = _CONDITIONS[quantity][1] if quantity in _CONDITIONS else "mg/L"
    if not quantity:
        stem = stem or ("effluent" if "effluent" in words else "")
        is_effluent = "out" in sides and stem
        return Meaning(f"{stem}_out" if is_effluent else "", "", unit, "", side)
    if quantity in ("mlss", "mlvss"):
        name = quantity
    elif len(sides) > 1:
        name = ""
    elif sides == {"in"} and quantity in ("flow", "temperature"):
        name = quantity
    elif sides:
        name = f"{quantity}_{sides.pop()}"
    else:
        name = quantity if quantity in _CONDITIONS else ""
    return Meaning(name, quantity, unit, ours, side)


def find_headers(
    headers: list[str], wanted: str, names: list[str] | None = None
) -> list[int]:
    """Return the positions of the headers that best match what a user typed.

    `names` are the columns' names in the table, if they are not the headers' own.
    """
    if headers.count(wanted) == 1:
        return [headers.index(wanted)]
    names = names or [interpret(header).name for header in headers]
    for spellings, text in (
        (headers, wanted),
        (names, wanted),
        ([split_unit(header)[0] for header in headers], wanted),
        (names, interpret(wanted).name),
        ([split_unit(header)[0] for header in headers], split_unit(wanted)[0]),
    ):
        if found := [c for c, s in enumerate(spellings) if s and tidy(s) == tidy(text)]:
            return found
    return []
