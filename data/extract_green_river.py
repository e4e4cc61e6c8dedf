"""Write the Green River's gaugings from the USGS's ``ratingcurve`` package.

That package is no dependency of the book. Run this with
``uv run --no-project --with ratingcurve==1.1.0 data/extract_green_river.py``.
"""

from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    source = distribution("ratingcurve").locate_file("ratingcurve/data")
    gaugings = pd.read_csv(f"{source}/green_channel.csv")
    extract = {
        "date": gaugings["datetime"].str[:10],
        "stage": gaugings["stage"],
        "discharge": gaugings["q"],
    }
    pd.DataFrame(extract).to_csv(
        Path(__file__).parent / "green_river.csv", index=False, lineterminator="\n"
    )
