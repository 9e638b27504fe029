"""Methods that the standard library's classes lost in Python 3.9 and 3.12."""

from types import ModuleType
from typing import Any

from legacy_compat import builtin_types


def _unescape(self: Any, text: str) -> str:
    import html

    return html.unescape(text)


# A module -> its class, and the methods.
_METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "array": (
        "array",
        {"fromstring": lambda self, data: self.frombytes(data), "tostring": lambda self: self.tobytes()},
    ),
    "configparser": ("RawConfigParser", {"readfp": lambda self, fp, filename=None: self.read_file(fp, filename)}),
    "html.parser": ("HTMLParser", {"unescape": _unescape}),
    "threading": ("Thread", {"isAlive": lambda self: self.is_alive()}),
    "xml.etree.ElementTree": (
        "Element ElementTree",
        {"getchildren": lambda self: list(self), "getiterator": lambda self, tag=None: list(self.iter(tag))},
    ),
}


def apply(module: ModuleType) -> None:
    classes, methods = _METHODS[module.__name__]
    for owner in (getattr(module, name) for name in classes.split()):
        builtin_types.add_members(owner, {name: new for name, new in methods.items() if not hasattr(owner, name)})
