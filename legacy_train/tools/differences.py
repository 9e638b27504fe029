"""How far two arrays are apart, for `checkpoint diff` and `compare`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

_CHUNK = 1 << 18  # Elements at a time, so that the wider copies stay small.


@dataclass(frozen=True)
class Gap:
    largest: float
    tolerated: bool


def gap(first: Any, second: Any, atol: float, rtol: float) -> Gap:
    """Each element may differ by `atol + rtol * abs(first)`. NaN equals NaN.

    Unequal shapes, unequal text, and NaN against a number are infinitely far apart.
    """
    first, second = np.asarray(first), np.asarray(second)
    if first.shape != second.shape:
        return Gap(math.inf, False)
    if first.dtype.kind in "OSU" or second.dtype.kind in "OSU":
        equal = first.tolist() == second.tolist()
        return Gap(0.0 if equal else math.inf, equal)
    first, second = first.reshape(-1), second.reshape(-1)
    largest, tolerated = 0.0, True
    with np.errstate(all="ignore"):
        for start in range(0, first.size, _CHUNK):
            a, b = first[start : start + _CHUNK], second[start : start + _CHUNK]
            unequal = (a != b) & ((a == a) | (b == b))
            if unequal.any():
                a, b = a[unequal], b[unequal]
                distance = _distance(a, b)
                largest = max(largest, float(distance.max()))
                tolerated &= bool((np.isfinite(distance) & (distance <= atol + rtol * np.abs(_widened(a)))).all())
    return Gap(largest, tolerated)


def _widened(values: Any) -> Any:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def _distance(a: Any, b: Any) -> Any:
    if a.dtype.kind in "iu" and a.dtype == b.dtype:  # float64 cannot tell large integers apart
        return (np.maximum(a, b).astype(np.uint64) - np.minimum(a, b).astype(np.uint64)).astype(np.float64)
    distance = np.abs(_widened(a) - _widened(b))
    return np.where(np.isnan(distance), np.inf, distance)
