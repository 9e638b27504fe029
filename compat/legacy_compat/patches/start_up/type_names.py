"""TensorFlow's ops have type variables that name the same few types again and again, and each name is compiled anew."""

import contextlib
import functools
import typing
from collections.abc import Iterator
from typing import Any

from legacy_compat import hooks


@contextlib.contextmanager
def _compiled_once() -> Iterator[None]:
    namespace = vars(typing)
    convert = namespace["_type_convert"]
    remembered = functools.cache(convert)

    def convert_once(argument: Any, *args: Any, **kwargs: Any) -> Any:
        is_dtype_name = type(argument) is str and argument.startswith("_atypes.")
        return (remembered if is_dtype_name else convert)(argument, *args, **kwargs)

    namespace["_type_convert"] = convert_once
    try:
        yield
    finally:
        namespace["_type_convert"] = convert


def apply() -> None:
    if hasattr(typing, "_type_convert"):
        hooks.around_import("tensorflow", _compiled_once)
