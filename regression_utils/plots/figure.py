"""Showing a figure with its caption and alt text."""

import base64
import html
import io
import re

from IPython import get_ipython
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from regression_utils.conventions import CAPTION_START, METADATA_KEY
from regression_utils.plots.fingerprint import summarize
from regression_utils.prose import say

DOTS_PER_INCH = 170
SCREEN_WIDTH = 680
TOLERANCE = 1e-4


def show(
    figure: Figure, name: str, *, caption: str, alt: str, tolerance: float = TOLERANCE
) -> None:
    """Show a figure in a notebook. In a script, use ``figure.savefig``.

    Parameters
    ----------
    figure : Figure
        Usually one from :func:`subplots`.
    name : str
        Lower-case words and hyphens. The build saves the figure under this name.
    caption : str
        The figure's message, in Markdown. The site numbers it.
    alt : str
        The finding, in plain text, for a reader who cannot see the figure.
    tolerance : float
        How far the plotted data may move, as a share of their range, before a
        strict build calls the figure changed. Raise it only for a figure that
        shows rounding error, which differs between processors.
    """
    if can_show(name, caption, alt):
        publish(name, caption, alt, png(figure), summarize(figure), tolerance)


def can_show(name: str, caption: str, alt: str) -> bool:
    """Check a figure's texts, and tell a script, which cannot show it, what to do."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError(f"Name the figure with a-z, 0-9 and hyphens, not {name!r}.")
    if not caption.strip() or not alt.strip():
        raise ValueError(f"The figure {name!r} needs a caption and alt text.")
    if not get_ipython():
        print(f'Outside a notebook, save the figure: figure.savefig("{name}.png")')
    return bool(get_ipython())


def png(figure: Figure, dots_per_inch: int = DOTS_PER_INCH) -> str:
    """Draw a figure as a base64 PNG with 256 colors, a third of the usual size."""
    figure.set_dpi(dots_per_inch)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    size = canvas.get_width_height()
    image = Image.frombuffer("RGBA", size, canvas.buffer_rgba()).convert("RGB")
    reduced = image.quantize(256, Image.Quantize.FASTOCTREE)
    # Quantizing averages the background with its neighbors, which shows on paper.
    palette = reduced.getpalette() or []
    reduced.putpalette([255 if level > 251 else level for level in palette])
    stream = io.BytesIO()
    reduced.save(stream, "png")
    return base64.b64encode(stream.getvalue()).decode()


def image_tag(image: str, alt: str, attributes: str = "") -> str:
    """Return an HTML image that carries its own data."""
    return (
        f'<img src="data:image/png;base64,{image}" alt="{html.escape(alt)}" '
        f'style="width:{SCREEN_WIDTH}px;max-width:100%" {attributes}>'
    )


def publish(
    name: str,
    caption: str,
    alt: str,
    image: str,
    summary: list[str],
    tolerance: float,
    widget: str = "",
    setting: str = "",
) -> None:
    """Display a drawn figure, and attach what the build needs to know of it.

    A slider adds its HTML `widget`, and the `setting` at which `image` was drawn.
    """
    alt = " ".join(alt.split())
    # JupyterLab shows the HTML, which alone can hold alt text. The PDF takes the PNG.
    data = {
        "text/plain": alt,
        "text/html": widget or image_tag(image, alt),
        "image/png": image,
    }
    details = {
        "figure": name,
        "summary": summary,
        "tolerance": tolerance,
        "slider": setting,
    }
    metadata = {METADATA_KEY: details, "image/png": {"width": SCREEN_WIDTH}}
    display(data, metadata=metadata, raw=True)
    say(CAPTION_START + " ".join(caption.split()))
