"""What the native module asks of NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def real(values: ArrayLike) -> Array:
    """A fresh array of floats. A masked entry is NaN. Complex numbers and text are refused."""
    array = np.asanyarray(values)
    if array.dtype.kind not in "biufO" or values is None:
        raise TypeError(f"expected real numbers, but got {array.dtype if array.ndim else values!r}")
    return np.array(np.ma.filled(array.astype(np.float64), np.nan), order="C")


def summary(record: object, fields: list[str]) -> str:
    """Like a dataclass's `repr`, with only the size of what is long."""

    def brief(value: Any) -> str:
        if isinstance(value, np.ndarray) and (value.size > 8 or value.ndim > 1):
            return f"<array {value.shape}>"
        if isinstance(value, list) and len(repr(value[:9])) > 80:
            return f"<list of {len(value)}>"
        if isinstance(value, tuple):
            return f"({', '.join(map(brief, value))})"
        return " ".join(repr(value).split())

    listed = ", ".join(f"{name}={brief(getattr(record, name))}" for name in fields)
    return f"{type(record).__name__}({listed})"
