"""A slider over figures drawn in advance, which needs no kernel and no library."""

import html
import re
from collections.abc import Callable, Iterable
from typing import Any

from matplotlib.figure import Figure

from regression_utils.plots.figure import TOLERANCE, can_show, image_tag, png, publish
from regression_utils.plots.fingerprint import summarize

_FRAME_DOTS_PER_INCH = 130

# An attribute, not a script, so that it also works in output that JupyterLab inserts.
_ON_INPUT = (
    "const box = this.closest('.book-slider');"
    "box.querySelectorAll('.frame').forEach((frame, position) => {"
    "frame.hidden = position != this.value;"
    "box.querySelectorAll('.reading')[position].hidden = frame.hidden;"
    "if (frame.hidden) return;"
    "box.querySelector('output').textContent = frame.dataset.value;"
    "this.setAttribute('aria-valuetext', frame.dataset.value);});"
)


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    name: str,
    *,
    label: str,
    start: int,
    caption: str,
    alt: str,
    value_format: str = "{:g}",
    tolerance: float = TOLERANCE,
) -> None:
    """Show a figure that changes as the reader moves a slider.

    Parameters
    ----------
    draw : callable
        Takes one of `values` and returns its figure. Fix the axis limits in it.
        Titles, notes and legend entries that change are repeated as text.
    values : iterable
        The slider's stops; about a dozen keep the page light.
    name, caption, alt, tolerance
        As for :func:`show`.
    label : str
        What the slider sets, with its unit.
    start : int
        The position in `values` that is shown first, and printed in the PDF.
    value_format : str
        How a value is written beside the slider.
    """
    values = list(values)
    if not 0 <= start < len(values):
        raise ValueError(f"start must be a position among the {len(values)} values.")
    if not can_show(name, caption, alt):
        draw(values[start])
        return
    texts = [value_format.format(value) for value in values]
    tags, words, summary, layout = {}, {}, [], None
    for position in [start, *(one for one in range(len(values)) if one != start)]:
        figure = draw(values[position])
        if layout is not None and len(layout) == len(figure.axes):
            # One layout for all frames: the axes hold still, and drawing is quicker.
            figure.set_layout_engine("none")
            for axes, box in zip(figure.axes, layout, strict=True):
                axes.set_position(box)
        image = png(figure, _FRAME_DOTS_PER_INCH)
        if position == start:
            still = image
            if not figure.legends:  # The layout engine alone places a figure's legend.
                layout = [axes.get_position(original=True) for axes in figure.axes]
        summary += summarize(figure)
        tags[position] = image_tag(image, f"{label}: {texts[position]}. {alt}")
        words[position] = _words(figure)
    fixed = set(words[start]).intersection(*words.values())
    frames = readings = ""
    for position, text in enumerate(texts):
        hidden = "" if position == start else " hidden"
        value = f'data-value="{html.escape(text)}"'
        frames += f'<div class="frame" {value}{hidden}>{tags[position]}</div>'
        reading = _as_html([one for one in words[position] if one not in fixed])
        readings += f'<p class="reading"{hidden}>{reading}</p>'
    shown = html.escape(texts[start])
    control = (
        '<label style="display:block;max-width:680px">'
        f'{html.escape(label)}: <output style="font-weight:bold">{shown}</output>'
        f'<input type="range" min="0" max="{len(values) - 1}" value="{start}" '
        f'aria-label="{html.escape(label)}" aria-valuetext="{shown}" '
        'autocomplete="off" style="display:block;width:100%;height:2.2rem" '
        'data-lm-suppress-shortcuts="true" '  # Else JupyterLab takes the arrow keys.
        f'oninput="{html.escape(_ON_INPUT)}"></label>'
    )
    widget = f'<div class="book-slider">{frames}{control}{readings}</div>'
    setting = f"{label}: {texts[start]}"
    publish(name, caption, alt, still, summary, tolerance, widget, setting)


def _words(figure: Figure) -> list[str]:
    """List the titles, notes and legend entries, but no bare numbers."""
    found, legends = [figure.get_suptitle()], list(figure.legends)
    for axes in figure.axes:
        found += [axes.get_title(side) for side in ("left", "center", "right")]
        found += [note.get_text() for note in axes.texts]
        legends += filter(None, [axes.get_legend()])
    found += [entry.get_text() for legend in legends for entry in legend.get_texts()]
    return [text for text in dict.fromkeys(found) if any(map(str.isalpha, text))]


def _as_html(words: list[str]) -> str:
    text = html.escape(" · ".join(words))
    return re.sub(r"\$([^$]+)\$", r'<span class="math">\\(\1\\)</span>', text)
