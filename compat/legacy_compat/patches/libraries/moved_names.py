"""Serves the table in `moves/libraries.py`. It only adds: whatever a library still has is found first."""

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from legacy_compat import callers, hooks, tables
from legacy_compat.finder import alias_spec
from legacy_compat.moves.libraries import LIBRARY_NAMES
from legacy_compat.old_modules import ABSENT, resolve

_TABLE = tables.Table(LIBRARY_NAMES, {})


def _listed(module: str, name: str) -> Any:
    old_name = f"{module}.{name}"
    target = _TABLE.names.get(old_name)
    if isinstance(target, str):
        home, _, member = target.partition(":")
        return callers.adapted(home, member) if member.isidentifier() else resolve(target)
    return importlib.import_module(old_name) if old_name in _TABLE.children else ABSENT


def _from_sources(module: str, name: str) -> Any:
    # The sources may be extended too, and are asked from this frame, which is no old caller.
    for source in _TABLE.sources(module) if not name.startswith("_") else ():
        if hasattr(resolve(source), name):
            return callers.adapted(source, name)
    return ABSENT


def _extend(name: str, module: ModuleType) -> None:
    namespace = vars(module)
    own_getattr = namespace.get("__getattr__")
    is_ours = "__file__" not in namespace

    def module_getattr(member: str) -> Any:
        try:
            if own_getattr is None:
                raise AttributeError(f"module {name!r} has no attribute {member!r}")
            return own_getattr(member)
        except AttributeError:
            found = _listed(name, member)
            # A wholesale source would mislead a library that probes, or that is about to import a submodule.
            if found is ABSENT and (is_ours or callers.is_old(sys._getframe().f_back)):
                found = _from_sources(name, member)
            if found is ABSENT:
                raise
            return found

    namespace["__getattr__"] = module_getattr
    if any(f"{name}.{child}" in _TABLE.children for child in _TABLE.children[name]):
        namespace.setdefault("__path__", [])
    # For `from module import *`. Of a module that still exists, only an emptied one gets the names.
    if is_ours or name == "scipy.misc":
        inherited = [member for source in _TABLE.sources(name) for member in getattr(resolve(source), "__all__", ())]
        namespace["__all__"] = sorted({*inherited, *_TABLE.children[name]})


class _Finder:
    """It comes last, so it is asked only for modules that are gone. `_extend` then fills them."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        moved_to = _TABLE.names.get(name)
        if isinstance(moved_to, str) and ":" not in moved_to:
            if "." not in name and hooks.find_with_others(sys.meta_path[0], moved_to, None) is None:
                return None
            return alias_spec(name, functools.partial(importlib.import_module, moved_to))
        if name in _TABLE.children and "." in name:
            return alias_spec(name, lambda: ModuleType(name))
        return None


def _extend_if_own(name: str, module: ModuleType) -> None:
    """A project's own `scipy.py` is left alone, and so is the module that an old name merely leads to."""
    file = vars(module).get("__file__")
    is_lone_file = "." not in name and "__path__" not in vars(module)
    if module.__name__ == name and not (file and is_lone_file):
        _extend(name, module)


def apply() -> None:
    sys.meta_path.append(_Finder)
    for name in _TABLE.children:
        hooks.after_import(name, functools.partial(_extend_if_own, name))
