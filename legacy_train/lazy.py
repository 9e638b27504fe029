"""Lets a package re-export names without importing their modules, or TensorFlow, until they are used."""

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any


def exports(package: str, names: Mapping[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """Gives a package its `__getattr__`, `__dir__` and `__all__`.

    Each name maps to "module:attribute", to "module:" for the attribute of the same name, or to "module" itself.
    """

    def get(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module, colon, attribute = names[name].partition(":")
        value: Any = importlib.import_module(module, package)
        for part in (attribute or name).split(".") if colon else ():
            value = getattr(value, part)
        setattr(sys.modules[package], name, value)
        return value

    return get, lambda: sorted(names), sorted(names)
