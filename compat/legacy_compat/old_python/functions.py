"""Functions of Python 2's standard library that are gone, or that now give or take something else."""

import hashlib
import json
import math
import random
import struct
from collections.abc import Iterable
from typing import Any

from legacy_compat.old_python import calls, text

Set = set
ImmutableSet = frozenset


def ceil(x: Any) -> float:
    """A float, which a following `/` relies on."""
    return float(math.ceil(x)) if math.isfinite(x) else float(x)


def floor(x: Any) -> float:
    return float(math.floor(x)) if math.isfinite(x) else float(x)


def md5(data: Any = b"") -> Any:
    return hashlib.md5(text.as_bytes(data))


def sha1(data: Any = b"") -> Any:
    return hashlib.sha1(text.as_bytes(data))


def sha256(data: Any = b"") -> Any:
    return hashlib.sha256(text.as_bytes(data))


def join(words: Iterable[Any], sep: str = " ") -> str:
    return sep.join(map(text.as_text, words))


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> list[Any]:
    return calls.split(text.as_text(pattern), text.as_text(string), maxsplit, flags)


def json_text(obj: Any, encoding: str = text.ENCODING, default: Any = None, **options: Any) -> str:
    """Bytes were strings, and `encoding` said how to read them."""

    def convert(value: Any) -> Any:
        if isinstance(value, bytes):
            return bytes.decode(value, encoding)
        return default(value) if default else options.get("cls", json.JSONEncoder)().default(value)

    return json.dumps(obj, default=convert, **options)


def dump_json(obj: Any, fp: Any, **options: Any) -> None:
    fp.write(json_text(obj, **options))


def pack(format: str, *values: Any) -> bytes:
    return struct.pack(format, *map(text.as_bytes, values))


def unpack(format: str, data: Any) -> tuple[Any, ...]:
    return tuple(map(text.native, struct.unpack(format, text.as_bytes(data))))


def shuffle(x: Any, random: Any = random.random) -> None:
    """With a seed that is a number, the order is Python 2's."""
    for last in range(len(x) - 1, 0, -1):
        chosen = int(random() * (last + 1))
        x[last], x[chosen] = x[chosen], x[last]


def exc_clear() -> None:
    """Python now forgets an exception when its handler ends."""


def setdefaultencoding(encoding: str) -> None:
    if encoding.lower().replace("-", "").replace("_", "") != "utf8":
        raise ValueError(f"Under --python 2 the default encoding is UTF-8, and cannot become {encoding!r}.")
