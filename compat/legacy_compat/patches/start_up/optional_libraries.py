"""Keras imports pandas and SciPy only to recognise their objects, which cannot exist until someone else imports them.

So its files are told that they are absent, and get them later.
"""

import contextlib
import functools
import importlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from legacy_compat import hooks

_IMAGE_FILE = "tf_keras.src.preprocessing.image"
# A file of Keras -> the library, the file's name for it, and which member of the library that is.
_RECOGNISED = {
    "tf_keras.src.engine.data_adapter": ("pandas", "pd", None),
    **{
        f"{keras}.engine.{file}": ("scipy.sparse", "issparse", "issparse")
        for keras in ("tf_keras.src", "tensorflow.python.keras")
        for file in ("training_v1", "training_arrays_v1")
    },
}


@contextlib.contextmanager
def _absent(library: str) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    hides = library not in modules and threading.active_count() == 1  # another thread might really want it
    if hides:
        modules[library] = None
    try:
        yield
    finally:
        if hides:
            del modules[library]


@contextlib.contextmanager
def _later(file: str, library: str, name: str, member: str | None) -> Iterator[None]:
    with _absent(library):
        yield
    module = sys.modules[file]
    hooks.after_import(library, lambda found: setattr(module, name, getattr(found, member) if member else found))


class _LateImageFunctions:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(importlib.import_module("scipy.ndimage"), name)


@contextlib.contextmanager
def _with_image_functions_later() -> Iterator[None]:
    with _absent("scipy.linalg"):  # its first import from SciPy, which it never uses
        yield
    vars(sys.modules[_IMAGE_FILE]).setdefault("ndimage", _LateImageFunctions())


def apply() -> None:
    for file, how in _RECOGNISED.items():
        hooks.around_import(file, functools.partial(_later, file, *how))
    hooks.around_import(_IMAGE_FILE, _with_image_functions_later)
