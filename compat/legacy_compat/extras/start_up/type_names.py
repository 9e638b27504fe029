"""The few lists of type names that TensorFlow's ops repeat are compiled and checked once each."""

import contextlib
import sys
from typing import Any, TypeVar

from legacy_compat.mechanism.patch import Patch
from legacy_compat.mechanism.writing import Place, temporarily

patch = Patch()


@patch.around_import("tensorflow")
def _compiled_once() -> contextlib.AbstractContextManager[None]:
    if sys.version_info >= (3, 12):  # Its TypeVar is written in C, and compiles nothing.
        return contextlib.nullcontext()
    place = Place(TypeVar, "__init__")
    todays = place.read()
    checked: dict[tuple[str, ...], Any] = {}

    def __init__(self: Any, name: str, *constraints: Any, **options: Any) -> None:
        module = sys._getframe(1).f_globals.get("__name__", "__main__")
        is_for_an_op = module.startswith("tensorflow.python.ops.gen_") and not options
        if is_for_an_op and constraints in checked:
            todays(self, name)
            self.__constraints__ = checked[constraints]
        else:
            todays(self, name, *constraints, **options)
        if is_for_an_op:
            checked[constraints] = self.__constraints__
        self.__module__ = module

    return temporarily(place, __init__)
