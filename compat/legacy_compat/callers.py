"""Tells old code from today's libraries, so that a changed function reaches only the code that expects it."""

import functools
import importlib
import keyword
import os
import re
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

_OURS = ("legacy_compat", "legacy_train")
# Known without a look at their metadata, which is slow, or filed under another name.
_TODAYS = {"absl", "cv2", "google", "numpy", "PIL", "scipy", "skimage", "sklearn", "tensorflow", "tf_keras", "yaml"}
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_OUR_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "")
# A package that asks for this Python or a later one was released after the old behaviours had been deprecated.
_FIRST_RECENT_PYTHON = 8


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python, to this layer or to an installed package, and so not to the project."""
    if path.startswith((_STANDARD_LIBRARY, _OUR_FOLDER, "<frozen ")):
        return True
    return not _INSTALL_FOLDERS.isdisjoint(path.split(os.sep))


@functools.cache
def _is_recent(package: str) -> bool:
    from importlib import metadata

    try:
        wanted = metadata.metadata(package)["Requires-Python"] or ""
    except (metadata.PackageNotFoundError, KeyError, ValueError):
        return False
    oldest = re.search(r"[>~]=? *3\.(\d+)", wanted)
    return oldest is not None and int(oldest[1]) >= _FIRST_RECENT_PYTHON


@functools.cache
def _is_old_file(path: str, module: str) -> bool:
    package = module.partition(".")[0]
    if package in _OURS or package in _TODAYS:
        return False
    if not is_installed(path) or package == "__main__":
        return True
    return package not in sys.stdlib_module_names and not _is_recent(package)


def is_old(frame: FrameType | None) -> bool:
    """Whether a frame runs the project's own code, or that of an installed package of the same age."""
    return frame is not None and _is_old_file(frame.f_code.co_filename, frame.f_globals.get("__name__") or "")


@functools.cache
def attribute_reader(name: str) -> Callable[[Any], Any]:
    """A function that reads an attribute as a line of the project would, and so gets what old code gets."""
    if not name.isidentifier() or keyword.iskeyword(name):
        return lambda owner: getattr(owner, name)
    return eval(compile(f"lambda owner: owner.{name}", "<project>", "eval"), {"__name__": "project"})


class _TwoFaced(ModuleType):
    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__name__,)


def _intercept(module: ModuleType, name: str, old: Any) -> None:
    """Makes `module.name` give `old` to old code. All other code finds there what it did before."""
    if not isinstance(module, _TwoFaced):
        bases = (_TwoFaced,) if type(module) is ModuleType else (_TwoFaced, type(module))
        module.__class__ = type("module", bases, {})
    namespace = vars(module)

    def get(_: ModuleType) -> Any:
        present = namespace.get(name) or old.__wrapped__
        # What a program or a mock has put there since is for everyone.
        return old if is_old(sys._getframe().f_back) and present is old.__wrapped__ else present

    def store(_: ModuleType, value: Any) -> None:
        namespace[name] = old.__wrapped__ if value is old else value

    setattr(type(module), name, property(get, store, lambda _: namespace.pop(name, None)))


class OldFunction:
    """Calls `adapter(todays, ...)`. It equals `todays`, since libraries look functions up, as in `agg(np.std)`."""

    autograph_info__ = None  # AutoGraph then calls it as it is.

    def __init__(self, module: ModuleType, name: str, adapter: Callable[..., Any]) -> None:
        self._module = module
        self._name = name
        self._adapter = adapter
        if name in vars(module):
            self.__wrapped__ = vars(module)[name]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._adapter(self.__wrapped__, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name == "__wrapped__":  # of a module that loads its members on first use
            self.__wrapped__ = vars(self._module)["__getattr__"](self._name)
        return getattr(self if name == "__wrapped__" else self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        return adapted, (self._module.__name__, self._name)


_ADAPTED: dict[tuple[str, str], OldFunction] = {}


def adapted(module: str, name: str) -> Any:
    """A module's member, as old code gets it."""
    todays = getattr(importlib.import_module(module), name)
    return _ADAPTED.get((module, name), todays)


def adapt(module: ModuleType, name: str, adapter: Callable[..., Any]) -> None:
    """Sends old code's calls of a module's function through `adapter`, whose first argument is today's function."""
    old = _ADAPTED[module.__name__, name] = OldFunction(module, name, adapter)
    _intercept(module, name, old)


def adapt_method(owner: type, name: str, adapter: Callable[..., Any]) -> None:
    """The same for a method. The adapter's second argument is the instance."""
    todays = getattr(owner, name)

    @functools.wraps(todays)
    def method(*args: Any, **kwargs: Any) -> Any:
        if is_old(sys._getframe().f_back):
            return adapter(todays, *args, **kwargs)
        return todays(*args, **kwargs)

    setattr(owner, name, method)
