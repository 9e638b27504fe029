"""Python 2's builtins. A converted file imports those that it names, and its own definitions still win."""

import builtins
import decimal
import functools
import importlib
import itertools
import numbers
import sys
from collections.abc import Callable, Iterable
from typing import Any

from legacy_compat.old_python import files, text

__all__ = [
    *("StandardError", "apply", "basestring", "buffer", "cmp", "file", "filter", "intern", "long", "map"),
    *("open", "ord", "range", "raw_input", "reduce", "reload", "round", "sorted", "unichr", "unicode", "xrange", "zip"),
]

StandardError = Exception
basestring = (str, bytes)
buffer = memoryview
file = open = files.open_file
intern = sys.intern
long = int
raw_input = input
reduce = functools.reduce
unichr = chr
xrange = builtins.range


class _IsStr(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, str)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is str

    def __hash__(cls) -> int:
        return hash(str)


class unicode(str, metaclass=_IsStr):
    def __new__(cls, value: Any = "", encoding: str | None = None, errors: str = "strict") -> Any:
        if isinstance(value, bytes) or encoding:
            value = bytes.decode(text.as_bytes(value), encoding or text.ENCODING, errors)
        elif hasattr(value, "__unicode__"):
            value = value.__unicode__()
        return str(value) if cls is unicode else str.__new__(cls, value)


def apply(function: Callable[..., Any], args: Iterable[Any] = (), kwargs: Any = None) -> Any:
    return function(*args, **(kwargs or {}))


def cmp(x: Any, y: Any) -> int:
    return int(x > y) - int(x < y)


def filter(function: Any, iterable: Any) -> Any:
    kept = builtins.filter(function, iterable)
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else list(kept)


def map(function: Any, *iterables: Any) -> list[Any]:
    if len(iterables) == 1:
        return list(iterables[0] if function is None else builtins.map(function, iterables[0]))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def ord(c: Any) -> int:
    """An item of bytes is a number already."""
    return c if isinstance(c, int) else builtins.ord(c)


def range(*args: Any) -> list[int]:
    return list(builtins.range(*args))


def reload(module: Any) -> Any:
    """`reload(sys)` only served to get `setdefaultencoding` back."""
    return module if module is sys else importlib.reload(module)


def round(number: Any, ndigits: int = 0) -> Any:
    """A float, with halves rounded away from zero."""
    value = float(number)
    if not isinstance(ndigits, numbers.Integral) or not abs(value) < 2**53:
        return builtins.round(value, ndigits)
    wide = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)
    return float(wide.quantize(decimal.Decimal(value), decimal.Decimal(1).scaleb(-int(ndigits))))


def sort_key(cmp: Any, key: Any) -> Any:
    if cmp is None:
        return key
    by_cmp = functools.cmp_to_key(cmp)
    return by_cmp if key is None else lambda item: by_cmp(key(item))


def sorted(iterable: Iterable[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> list[Any]:
    return builtins.sorted(iterable, key=sort_key(cmp, key), reverse=reverse)


def zip(*iterables: Any) -> list[tuple[Any, ...]]:
    return list(builtins.zip(*iterables))
