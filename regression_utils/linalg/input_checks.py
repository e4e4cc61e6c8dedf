"""Turn what users pass into finite arrays, or say which value is at fault."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from regression_utils.linalg.arrays import FloatArray

_MOST_NAMES_SHOWN = 12


def validate_target(
    y: Any, inputs: FloatArray, *, multi_output: bool = False, labels: bool = False
) -> NDArray[Any]:
    """Return ``y`` as a finite array. With ``labels``, it keeps its type."""
    target = np.asarray(y) if labels else as_floats(y, "y", ensure_2d=False)
    if target.ndim != 1 and not (multi_output and target.ndim == 2):
        target = column_or_1d(target, warn=True)
    if len(inputs) != len(target):
        check_consistent_length(inputs, target)
    if target.dtype.kind == "f":
        require_finite(target, y, "y")
    elif pd.isna(target).any():
        raise ValueError("y has missing labels (NaN). Drop those rows.")
    return target


def validate_weights(sample_weight: Any, n_rows: int) -> FloatArray | None:
    """Return one finite, non-negative weight per row, or None for equal weights."""
    if sample_weight is None:
        return None
    weights = as_floats(sample_weight, "sample_weight", ensure_2d=False)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; give one weight for each of "
            f"the {n_rows} rows."
        )
    require_finite(weights, sample_weight, "sample_weight")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, nor all zero.")
    return weights


def quote_names(names: Iterable[object]) -> str:
    """Join names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    hidden = len(quoted) - _MOST_NAMES_SHOWN
    shown = ", ".join(quoted[:_MOST_NAMES_SHOWN])
    return f"{shown} and {hidden} more" if hidden > 0 else shown


def as_floats(data: Any, role: str, *, ensure_2d: bool) -> FloatArray:
    """Return an array, which may share the caller's memory. ``role`` names it."""
    if isinstance(data, pd.DataFrame | pd.Series):
        data = _table_values(data, role)
    shapes = (2,) if ensure_2d else (1, 2)
    # On a small array, scikit-learn's general check takes longer than the fit.
    if (
        type(data) is np.ndarray
        and data.dtype.kind in "fiub"
        and data.ndim in shapes
        and data.size
    ):
        return data.astype(np.float64, copy=False)
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    return check_array(
        data,
        dtype=np.float64,
        ensure_2d=ensure_2d,
        ensure_all_finite=False,
        input_name=role,
    )


def _table_values(table: pd.DataFrame | pd.Series, role: str) -> FloatArray:
    dtypes = table.dtypes if table.ndim == 2 else [table.dtype]
    for position, dtype in enumerate(dtypes):
        if dtype.kind in "fiub":
            continue
        column = table.iloc[:, position] if table.ndim == 2 else table
        where = role if column.name is None else f"Column '{column.name}' of {role}"
        if dtype.kind in "mMc":
            raise ValueError(
                f"{where} holds {dtype} values. Convert it to real numbers in a unit "
                "of your choice, such as days since the start."
            )
        try:
            column.dropna().to_numpy(dtype=np.float64)
        except ValueError as error:
            raise ValueError(
                f"{where} is not numeric ({error}). Correct the value, or encode "
                "categories with pandas.get_dummies."
            ) from error
    if any(dtype.kind == "O" for dtype in dtypes):
        return table.to_numpy(dtype=object, na_value=np.nan).astype(np.float64)
    return table.to_numpy(dtype=np.float64)


def require_finite(values: FloatArray, source: Any, role: str) -> None:
    """Name the columns and the first row of ``source`` with a missing value."""
    finite = np.isfinite(values)
    if finite.all():
        return
    counts = (~finite).reshape(len(values), -1).sum(axis=0)
    names: Sequence[object]
    if isinstance(source, pd.DataFrame):
        names = list(source.columns)
    elif values.ndim == 2:
        names = [f"{role.lower()}{column}" for column in range(len(counts))]
    else:
        names = [getattr(source, "name", None) or role]
    faulty = quote_names(names[column] for column in np.flatnonzero(counts))
    rows = np.flatnonzero(~finite.reshape(len(values), -1).all(axis=1))
    raise ValueError(
        f"{role} has missing (NaN) or infinite values in {faulty}: {len(rows)} of "
        f"{len(values)} rows, the first at position {rows[0]}. Drop those rows or "
        "fill them in."
    )
