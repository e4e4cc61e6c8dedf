"""Regression on a short series whose errors carry over from row to row."""

import numpy as np
import pandas as pd
from scipy import special
from scipy.optimize import brentq

from regression_utils.linalg.threads import one_thread

# Even steps in the angle are Jeffreys's prior, and come close to 1 without reaching it.
_CORRELATIONS = np.sin((np.arange(40) + 0.5) * np.pi / 80)


@one_thread()
def autocorrelated_effect(
    table: pd.DataFrame, target: str, effect: str, *, level: float = 0.95
) -> pd.Series:
    """Estimate one coefficient, with an interval that allows for lasting errors.

    `target` is regressed on an intercept and all other columns. Errors that lie ``d``
    usual steps apart have the correlation ``φ^d``. A short record cannot fix ``φ``, so
    generalized least squares is run for values from 0 to 1, and the t distributions
    are mixed in proportion to the restricted likelihood, under Jeffreys's prior.

    The longer errors last, the more the estimate rests on the rows around each change
    in `effect`. If the target responds gradually, leave out the rows while it settles.

    Parameters
    ----------
    table : DataFrame
        Indexed by time, as dates or numbers. Rows with a missing value are gaps.
    target, effect : str
        The column to explain, and the one whose coefficient is wanted.
    level : float
        The coverage that the interval aims at.

    Returns
    -------
    Series
        ``estimate``, ``low`` and ``high``, and the mean ``autocorrelation``.
    """
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}.")
    table = table.dropna().sort_index()
    others = table.drop(columns=[effect, target]).to_numpy(float)
    values = np.column_stack([others, table[effect], table[target]]).astype(float)
    freedom = len(table) - values.shape[1]
    if freedom < 3:
        raise ValueError(f"{len(table)} complete rows are too few for these columns.")
    if not np.isfinite(values).all():
        raise ValueError("The table holds an infinite value.")
    columns = np.column_stack([np.ones(len(table)), values - values.mean(axis=0)])
    lengths = np.linalg.norm(values, axis=0)
    own_parts = np.abs(np.diag(np.linalg.qr(columns, mode="r")))[1:]
    if (copies := own_parts <= 1e-10 * lengths).any():
        names = [*table.columns.drop([effect, target]), effect, target]
        raise ValueError(
            f"{names[copies.argmax()]} is constant, or follows exactly from other "
            "columns, in the complete rows."
        )

    carried = _CORRELATIONS[:, None] ** _steps(table.index)
    fresh = np.sqrt(1 - carried**2)
    whitened = np.tile(columns, (len(_CORRELATIONS), 1, 1))
    whitened[:, 1:] -= carried[..., None] * columns[:-1]
    whitened[:, 1:] /= fresh[..., None]
    # With the effect and the target last, R's corner holds all that is needed.
    root = np.asarray(np.linalg.qr(whitened, mode="r"))
    sizes = np.abs(np.diagonal(root, axis1=1, axis2=2))
    estimates = root[:, -2, -1] / root[:, -2, -2]
    errors = sizes[:, -1] / sizes[:, -2] / np.sqrt(freedom)
    weights = special.softmax(
        -np.log(fresh).sum(axis=1)
        - np.log(sizes[:, :-1]).sum(axis=1)
        - freedom * np.log(sizes[:, -1])
    )

    def quantile(share: float) -> float:
        ends = estimates + special.stdtrit(freedom, share) * errors
        return brentq(
            lambda x: (
                weights @ special.stdtr(freedom, (x - estimates) / errors) - share
            ),
            np.min(ends - errors),
            np.max(ends + errors),
            xtol=1e-10 * errors.min(),
        )

    return pd.Series(
        {
            "estimate": quantile(0.5),
            "low": quantile((1 - level) / 2),
            "high": quantile((1 + level) / 2),
            "autocorrelation": weights @ _CORRELATIONS,
        }
    )


def _steps(times: pd.Index) -> np.ndarray:
    """Return the gaps between rows, in units of the usual gap."""
    if times.dtype.kind not in "Mfiu" or times.hasnans or not times.is_unique:
        raise ValueError("The index must hold dates or numbers, each of them once.")
    gaps = pd.Series(times).diff().iloc[1:]
    return (gaps / gaps.median()).to_numpy(float)
