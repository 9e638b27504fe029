"""Behaviour that is put back, in groups by whose past it is. Each file has one `apply`, and says why it is needed.

A group's `__init__` lists its patches in any of three registries, which are data:

- `AT_ONCE`: patches that `install` applies.
- `ON_IMPORT`: patch -> the modules whose import calls for it. Its `apply` gets each of those modules.
- `WITH_TENSORFLOW`: patch -> the modes that get it, once TensorFlow and tf-keras are imported.
"""

import functools
import importlib
from collections.abc import Iterator
from typing import Any

from legacy_compat import hooks

# `tensorflow` is last, since its last patch wants all else imported.
_GROUPS = ("start_up", "python", "numpy", "libraries", "keras", "early_tensorflow", "loops", "tensorflow")


def _registered(registry: str) -> Iterator[tuple[str, Any]]:
    for group in _GROUPS:
        package = importlib.import_module(f"{__name__}.{group}")
        entries = getattr(package, registry, {})
        for patch in entries:
            yield f"{package.__name__}.{patch}", entries[patch] if isinstance(entries, dict) else None


def _apply(patch: str, *args: object) -> None:
    importlib.import_module(patch).apply(*args)


def apply_to_python() -> None:
    for patch, _ in _registered("AT_ONCE"):
        _apply(patch)
    for patch, modules in _registered("ON_IMPORT"):
        for module in modules:
            hooks.after_import(module, functools.partial(_apply, patch))


def apply_to_tensorflow(tf: int) -> None:
    for patch, modes in _registered("WITH_TENSORFLOW"):
        if tf in modes:
            _apply(patch)
