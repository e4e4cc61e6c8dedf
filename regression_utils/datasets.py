"""The data sets that ship with the book, and those that are downloaded."""

import hashlib
import os
import warnings
from pathlib import Path

import pandas as pd

from regression_utils.locations import BOOK, BOOK_DATA_VARIABLE
from regression_utils.plant.columns import CONCENTRATIONS
from regression_utils.sources import SOURCES

#: The folder of the data files that ship with the book.
DATA = Path(os.environ.get(BOOK_DATA_VARIABLE, BOOK / "data"))
SIMULATED_PLANT = DATA / "simulated_plant.csv"

MEASURED_VARIABLE = "REGRESSION_UTILS_DATA"
HENAN_FILE = "henan_aao_2020.csv"
_CONNECT_AND_READ_SECONDS = (3, 30)

# The file's two load rows are left out: they are calculated from these.
_HENAN_ROWS = {
    "进水TN浓度": "tn_in",
    "进水TP浓度": "tp_in",
    "进水COD浓度": "cod_in",
    "进水氨氮浓度": "nh4_in",
    "好氧池末端DO": "do",
    "氧化沟ORP": "orp",
    "MLSS": "mlss",
    "进水流量": "flow",
    "出水氨氮浓度": "nh4_out",
    "出水TN浓度": "tn_out",
    "出水TP浓度": "tp_out",
}


class DataUnavailableError(OSError):
    """A data set that does not ship with the book could not be had."""


def load_simulated_plant() -> pd.DataFrame:
    """Load the simulated A2O-MBR: hourly rows from a process model, not measurements.

    Returns
    -------
    DataFrame
        The handbook's nine inputs, flow, temperature, three effluent
        concentrations and three removal efficiencies, indexed by time.

    Examples
    --------
    >>> from regression_utils import load_simulated_plant
    >>> load_simulated_plant().shape
    (7876, 17)
    """
    table = pd.read_csv(SIMULATED_PLANT, index_col="time", parse_dates=True)
    return table.astype(float)


def load_henan_plant() -> pd.DataFrame:
    """Load 353 measured days of 2020 from a municipal plant in Henan, China.

    The file is downloaded on first use and kept in the user's cache folder. While
    the environment variable ``REGRESSION_UTILS_DATA`` is set, ``henan_aao_2020.csv``
    is read from the folder that it names, and nothing is downloaded.

    Returns
    -------
    DataFrame
        The columns of the simulated plant except ``toc_in``, ``ss_in`` and
        ``temperature``, indexed by day.

    Raises
    ------
    DataUnavailableError
        If the file is absent, cannot be downloaded, or is not the published one.
    """
    by_row = pd.read_csv(measured_file(HENAN_FILE), index_col=0, encoding="utf-8-sig")
    by_row.index = by_row.index.str.strip()
    table = by_row.loc[list(_HENAN_ROWS)].rename(index=_HENAN_ROWS).T.astype(float)
    days = pd.to_datetime("2020 " + table.index.str.strip(), format="%Y %m月%d日")
    table.index = days.rename("time")
    for removal, (influent, effluent) in CONCENTRATIONS.items():
        table[removal] = 100 * (1 - table[effluent] / table[influent])
    return table.rename_axis(columns=None)


def load_measured(name: str, table: str | None = None) -> pd.DataFrame:
    """Load a table from one of the book's measured R files.

    Parameters
    ----------
    name : str
        A file that `measured_file` serves, such as ``"CuyahogaTDS.rda"``.
    table : str, optional
        Which table, if the file holds several. ``"Choptank_eList.RData"`` holds
        ``"Sample"`` and ``"Daily"``.

    Returns
    -------
    DataFrame
        The publisher's columns and rows, with numbers as floats and dates as dates.
    """
    import rdata  # Slow to import, and only this function needs it.

    if not name.endswith((".rda", ".RData")):
        raise ValueError(f"{name} is no R file. Give measured_file(name) to pandas.")
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
    }
    path = measured_file(name)
    with warnings.catch_warnings():
        # The Choptank's file has classes that none of its tables use.
        warnings.filterwarnings("ignore", "Missing constructor")
        content = rdata.read_rda(
            path, constructor_dict=classes, default_encoding="utf-8"
        )
    (found,) = content.values()
    if isinstance(found, dict):
        if table not in found:
            raise ValueError(f"{name} holds several tables. Name one, as in 'Sample'.")
        found = found[table]
    plain = dict.fromkeys(found.select_dtypes("number"), float)
    plain |= dict.fromkeys(found.select_dtypes("boolean"), bool)
    found = found.astype(plain).rename(columns=str).reset_index(drop=True)
    return found.where(found.notna())  # R's own NaN makes NumPy warn.


def measured_file(name: str) -> Path:
    """Return the path of a verified copy of one of the book's measured files.

    The file is downloaded on first use and kept in the user's cache folder. While
    the environment variable ``REGRESSION_UTILS_DATA`` is set, it is read from the
    folder that the variable names, and nothing is downloaded.

    Raises
    ------
    DataUnavailableError
        If the file is absent, cannot be downloaded, or is not the published one.
    """
    if name not in SOURCES:
        raise ValueError(f"{name!r} is not one of the files {', '.join(SOURCES)}.")
    if not (folder := os.environ.get(MEASURED_VARIABLE)):
        return _download(name)
    path = Path(folder, name)
    if not path.is_file():
        raise DataUnavailableError(
            f"{MEASURED_VARIABLE} names a folder without {name}. Put the file "
            "there, or unset the variable to download it."
        )
    if hashlib.sha256(path.read_bytes()).hexdigest() != SOURCES[name].sha256:
        raise DataUnavailableError(
            f"{path} does not have the checksum of the published file. "
            f"Get it again from {SOURCES[name].address}"
        )
    return path


def _download(name: str) -> Path:
    import pooch  # Slow to import, and only this function needs it.

    source = SOURCES[name]
    cache = pooch.create(
        path=pooch.os_cache("regression_utils"),
        base_url="",
        registry={name: source.sha256},
        urls={name: source.address},
    )
    downloader = pooch.HTTPDownloader(timeout=_CONNECT_AND_READ_SECONDS)
    advice = (
        f"Save {source.address} as {name}, and set {MEASURED_VARIABLE} to its folder."
    )
    pooch.get_logger().setLevel("WARNING")  # Its note would land in a chapter's output.
    try:
        return Path(cache.fetch(name, downloader=downloader))
    except ValueError as error:
        raise DataUnavailableError(
            f"The download of {name} has the wrong checksum. {advice}"
        ) from error
    except OSError as error:
        raise DataUnavailableError(
            f"{name} could not be downloaded. {advice}"
        ) from error


def load_galton() -> pd.DataFrame:
    """Load Galton's heights of parents and their adult children, in inches.

    Examples
    --------
    >>> from regression_utils.datasets import load_galton
    >>> len(load_galton().query("gender == 'male'"))
    481
    """
    return pd.read_csv(DATA / "galton_families.csv")


def load_green_river() -> pd.DataFrame:
    """Load 36 gaugings of the Green River: stage (ft) and discharge (ft³/s)."""
    return pd.read_csv(DATA / "green_river.csv", parse_dates=["date"])


def load_puromycin() -> pd.DataFrame:
    """Load Treloar's enzyme rates (counts/min²) against substrate (ppm)."""
    return pd.read_csv(DATA / "puromycin.csv")


def load_bod() -> pd.DataFrame:
    """Load Marske's biochemical oxygen demand (mg/L) against days of incubation."""
    return pd.read_csv(DATA / "bod.csv")


def load_box_bod() -> pd.DataFrame:
    """Load NIST's BoxBOD: biochemical oxygen demand (mg/L) against days."""
    return pd.read_csv(DATA / "box_bod.csv")


def load_simulated_trials() -> pd.DataFrame:
    """Load daily means from trials on the simulated plant, with their true effects."""
    return pd.read_csv(DATA / "simulated_trials.csv", index_col="day", parse_dates=True)


def load_simulated_control_lane() -> pd.DataFrame:
    """Load daily means of a second simulated lane that treats the same influent."""
    path = DATA / "simulated_control_lane.csv"
    return pd.read_csv(path, index_col="day", parse_dates=True)
