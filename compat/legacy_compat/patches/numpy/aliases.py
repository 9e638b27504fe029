"""`np.float` and the other names that NumPy 1.24 and 2 removed, `array.tostring()` and binary `np.fromstring`."""

import ctypes
import functools
import gc
from typing import Any

_BUILTINS = {"bool": bool, "complex": complex, "float": float, "int": int, "long": int, "object": object}
_RENAMED = """Inf=inf Infinity=inf infty=inf PINF=inf NaN=nan NAN=nan float_=float64 complex_=complex128 bool8=bool_
    string_=bytes_ unicode_=str_ longfloat=longdouble int0=intp uint0=uintp product=prod cumproduct=cumprod
    alltrue=all sometrue=any round_=round row_stack=vstack mat=asmatrix trapz=trapezoid"""
_QUANTILES = ("percentile", "quantile", "nanpercentile", "nanquantile")


def apply(np: Any) -> None:
    present = vars(np)
    renamed = dict(word.split("=") for word in _RENAMED.split())
    restored = {
        **_BUILTINS,
        **{old: present[new] for old, new in renamed.items() if new in present},
        "str": str,
        "unicode": str,
        "NINF": -np.inf,
        "asscalar": lambda a: a.item(),
        "asfarray": lambda a, dtype=float: np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float),
        "in1d": lambda ar1, ar2, *args, **kwargs: np.isin(np.ravel(ar1), ar2, *args, **kwargs),
    }
    for name, value in restored.items():
        present.setdefault(name, value)
    _restore_fromstring(np)
    for name in _QUANTILES:
        present[name] = _with_interpolation(present[name])
    if not hasattr(np.ndarray, "tostring"):
        # A C type refuses setattr, so the method goes straight into its dictionary.
        gc.get_referents(np.ndarray.__dict__)[0]["tostring"] = np.ndarray.tobytes
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))


def _restore_fromstring(np: Any) -> None:
    parse_text = np.fromstring

    @functools.wraps(parse_text)
    def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "", **kwargs: Any) -> Any:
        if sep:
            return parse_text(string, dtype, count, sep=sep, **kwargs)
        return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()

    np.fromstring = fromstring


def _with_interpolation(quantile: Any) -> Any:
    @functools.wraps(quantile)
    def with_either_keyword(*args: Any, interpolation: str | None = None, **kwargs: Any) -> Any:
        return quantile(*args, **kwargs, **({} if interpolation is None else {"method": interpolation}))

    return with_either_keyword
