"""Runs a function when a module is imported, without importing it."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Callback = Callable[[ModuleType], None]
_waiting: dict[str, list[Callback]] = {}
_surrounding: dict[str, list[Callable[[], contextlib.AbstractContextManager[None]]]] = {}


def after_import(name: str, callback: Callback) -> None:
    """Calls `callback(module)` now if the module is loaded, or else as the last step of its import."""
    if sys.modules.get(name) is not None:
        callback(sys.modules[name])
        return
    _waiting.setdefault(name, []).append(callback)
    if _Watcher not in sys.meta_path:
        sys.meta_path.insert(0, _Watcher)


def around_import(name: str, context: Callable[[], contextlib.AbstractContextManager[None]]) -> None:
    """Has the module's import, and the callbacks after it, run inside `context()`. Does nothing if it is loaded."""
    if sys.modules.get(name) is None:
        _surrounding.setdefault(name, []).append(context)
        after_import(name, lambda module: None)


def find_with_others(asker: object, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """What the finders behind `asker` make of a name."""
    finders: list[Any] = list(sys.meta_path)
    for finder in finders[finders.index(asker) + 1 :]:
        spec = finder.find_spec(name, path) if hasattr(finder, "find_spec") else None
        if spec is not None:
            return spec
    return None


class _NotifyingLoader:
    """Stands in for a module's own loader, which the module gets back before its code runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        name = self._spec.name
        self._spec.loader = module.__loader__ = self._loader
        with contextlib.ExitStack() as stack:
            for context in _surrounding.pop(name, ()):
                stack.enter_context(context())
            self._loader.exec_module(module)
            for callback in _waiting.pop(name, ()):
                callback(sys.modules.get(name, module))


class _Watcher:
    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        spec = find_with_others(cls, name, path)
        if spec is not None and spec.loader is not None:
            spec.loader = _NotifyingLoader(spec)  # type: ignore[assignment]
        return spec
