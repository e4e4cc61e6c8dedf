"""What the header of an unrecognized column hints at."""

import re
from collections import Counter
from collections.abc import Collection

from regression_utils.plant.files.headers import interpret, split_unit

# Each pattern is matched against whole words, in lower case and without digits.
_FLOW = r"q|\w*flow\w*|debit|caudal|.*(流量|水量).*"
_SET_OR_WEATHER = (
    rf"{_FLOW}|\w*rain\w*|precip\w*|snow\w*|wind|humidity|solar|radiation|weather"
    r"|temp\w*|t|deg[cf]|dos(e|es|ing|age)|alum|ferric|fecl|pacl?|polymer|methanol"
    r"|acetate|lime|caustic|chemical|air\w*|aerat\w*|blower|pump\w*|valve|speed|level"
    r"|stage|pressure|power|energy|setpoint|sp|do|oxygen|orp|redox|mlv?ss|svi|srt|hrt"
    r"|mcrt|age|ras|was|recycle|return|wast(e|ing)|vol(ume)?|hours?|weekend|holiday"
    r"|\w*gas|methane"
    r"|gal|mgd|gpm|cfs|s?cfm|nm|mm|kwh?|rpm|hz|.*(雨|温|药|曝气|风|电|回流|污泥|溶解氧).*"
)
_UPSTREAM = (
    r"in|inf|infl|influent|inlet|raw|feed|primary|upstream|tank|basin|reactor|zone"
    r"|anoxic|aerobic|anaerobic|online|probe|sensor|.*(进水|池).*"
)
_OUTLET = r"out|outlet|eff\w*|final|.*(出水|出口).*"
_QUALITY = r"ph|cond\w*|ec|turb\w*|sed|ssv|v?s|ts|tds|vfa|colou?r|coli\w*|zn|cu|fe"
_UNITS = r"[mu]?g|[mu]?gl|l|ppm|percent|pct|ntu|per"
_CALCULATED = (
    r"load\w*|mass|ratio|remov\w*|reduction|efficiency|rd|yield|specific|per|calc\w*"
    r"|cum\w*|total|sum|diff\w*|delta|net|index|kg|lbs?|tons?|cost|.*(负荷|率|比|累计).*"
)


def sounds_like_flow(header: str) -> bool:
    """Tell whether a header names a flow."""
    return _mentions(header, _FLOW)


def sounds_calculated(header: str) -> bool:
    """Tell whether a header names a load, a ratio, a total or the like."""
    return _mentions(header, _CALCULATED)


def sounds_like_result(header: str) -> bool:
    """Tell whether a header names an outlet or a measure of water quality."""
    return _mentions(header, _OUTLET) or any(map(_is_quality, _name_words(header)))


def same_sample(target: str, headers: Collection[str]) -> list[str]:
    """Return the headers that do not rule out a result of the target's own sample.

    Examples
    --------
    >>> same_sample("DQO-S", ["DBO-S", "DBO-E", "DQO-E", "Rain (mm)", "DO 1", "Color"])
    ['DBO-S', 'Color']
    """
    own = _name_words(target)
    # A formula that is too long to be found may still be named after its source.
    named_after = [
        header
        for header in headers
        if sounds_calculated(header)
        and not _mentions(header, _UPSTREAM)
        and any(word in own for word in _name_words(header) if len(word) > 1)
    ]
    if _mentions(target, _SET_OR_WEATHER):
        return named_after  # A meter's reading has no sample.
    # The word for the sampling point stands at one end, as in DQO-S and Dig1-VFA.
    end = 0 if own[1:] and _is_quality(own[-1]) and not _is_quality(own[0]) else -1
    words = {header: _name_words(header) or [""] for header in headers}
    places = Counter(each[end] for each in words.values() if each[1:])
    has_place = bool(own[1:]) and places[own[end]] > 0

    def is_elsewhere(other: list[str]) -> bool:
        return has_place and own[end] not in other and places[other[end]] > 1

    return [
        header
        for header in headers
        if header in named_after
        or not (
            _mentions(header, f"{_SET_OR_WEATHER}|{_UPSTREAM}")
            or is_elsewhere(words[header])
        )
    ]


def _is_quality(word: str) -> bool:
    # A lone letter is a sampling point, though "s" and "p" also name substances.
    known = interpret(word).quantity or re.fullmatch(_QUALITY, word)
    return len(word) > 1 and bool(known)


def _words(text: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})", " ", text)
    return re.findall(r"[^\W_]+", apart.casefold())


def _name_words(header: str) -> list[str]:
    return [w for w in _words(split_unit(header)[0]) if not re.fullmatch(_UNITS, w)]


def _mentions(header: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, w.strip("0123456789")) for w in _words(header))
