"""While the linker loads TensorFlow's native libraries, another core reads the bytecode of its Python files."""

import contextlib
import ctypes
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from legacy_compat.mechanism.patch import Patch
from legacy_compat.mechanism.writing import Place, temporarily

patch = Patch()
# The folders of which most is imported, the largest gain first.
_FOLDERS = {
    "tensorflow": ("python", "_api", "core", "lite", "compiler"),
    "tf_keras": ("src", "api"),
    "numpy": ("_core", "lib"),
    "legacy_compat": ("patches", "moves", "seeds"),
}
_FIRST_LIBRARY = "python/platform/_pywrap_cpu_feature_guard.so"
_todays_get_code = SourceFileLoader.get_code
_read: dict[str, CodeType | None] = {}


def _root(package: str) -> str | None:
    spec = importlib.util.find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else None


def _sources(folders: list[str]) -> Iterator[str]:
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = [name for name in children if name != "__pycache__" and "test" not in name]
            yield from (os.path.join(parent, name) for name in names if name.endswith(".py") and "test" not in name)


def _read_until(loaded: threading.Event, folders: list[str]) -> None:
    for path in _sources(folders):
        if loaded.is_set():
            return
        # A file without bytecode would be compiled, though nobody may import it.
        if os.path.exists(importlib.util.cache_from_source(path)):
            with contextlib.suppress(Exception):  # The import itself will meet it again.
                _read[path] = _todays_get_code(SourceFileLoader("", path), "")


@patch.around_import("tensorflow.python.pywrap_tensorflow")
@contextlib.contextmanager
def _reading_meanwhile() -> Iterator[None]:
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        roots = {package: _root(package) for package in _FOLDERS}
        folders = [os.path.join(root, part) for name, root in roots.items() if root for part in _FOLDERS[name]]
        loaded = threading.Event()
        reader = threading.Thread(target=_read_until, args=(loaded, folders), daemon=True)
        reader.start()
        try:
            # Python's own import would keep the interpreter's lock meanwhile.
            ctypes.CDLL(None).dlopen(os.fsencode(f"{roots['tensorflow']}/{_FIRST_LIBRARY}"), sys.getdlopenflags())
        finally:
            loaded.set()
            reader.join()
    yield


@patch.around_import("tensorflow")
@contextlib.contextmanager
def _using_what_was_read() -> Iterator[None]:
    def get_code(self: Any, fullname: str) -> CodeType | None:
        return _read.pop(self.path, None) or _todays_get_code(self, fullname)

    try:
        with temporarily(Place(SourceFileLoader, "get_code"), get_code):
            yield
    finally:
        _read.clear()
