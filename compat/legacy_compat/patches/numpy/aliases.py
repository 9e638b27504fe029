"""`np.float` and the other second names that NumPy 1.24 and 2 removed."""

from typing import Any

_BUILTINS = {"bool": bool, "complex": complex, "float": float, "int": int, "long": int, "object": object, "str": str}
_RENAMED = """Inf=inf Infinity=inf infty=inf PINF=inf NaN=nan NAN=nan float_=float64 complex_=complex128 bool8=bool_
    cfloat=complex128 singlecomplex=complex64 longcomplex=clongdouble clongfloat=clongdouble string_=bytes_
    unicode_=str_ longfloat=longdouble int0=intp uint0=uintp object0=object_ str0=str_ bytes0=bytes_ void0=void
    product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round row_stack=vstack mat=asmatrix
    trapz=trapezoid rank=ndim typeDict=sctypeDict issubsctype=issubdtype"""


def apply(np: Any) -> None:
    present = vars(np)
    renamed = dict(word.split("=") for word in _RENAMED.split())
    restored = {
        **_BUILTINS,
        **{old: present[new] for old, new in renamed.items() if new in present},
        "unicode": str,
        "NINF": -np.inf,
        "PZERO": 0.0,
        "NZERO": -0.0,
    }
    for name, value in restored.items():
        present.setdefault(name, value)
