"""One style for every figure, with captions, alt text and sliders."""

from regression_utils.plots.figure import show
from regression_utils.plots.sliders import slider
from regression_utils.plots.style import (
    BLACK,
    BLUE,
    GRAY,
    GREEN,
    HELD_OUT,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    TRAINING,
    cloud,
    date_axis,
    subplots,
)

__all__ = [
    "BLACK",
    "BLUE",
    "GRAY",
    "GREEN",
    "HELD_OUT",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "TRAINING",
    "cloud",
    "date_axis",
    "show",
    "slider",
    "subplots",
]
