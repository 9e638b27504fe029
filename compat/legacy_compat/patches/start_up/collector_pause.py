"""Importing TensorFlow makes a million objects and no garbage, and the collector walks them again and again."""

import contextlib
import gc
from collections.abc import Iterator

from legacy_compat import hooks


@contextlib.contextmanager
def _paused() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def apply() -> None:
    hooks.around_import("tensorflow", _paused)
