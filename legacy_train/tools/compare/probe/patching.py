"""Wraps the functions that the probe watches."""

import functools
import inspect
from typing import Any


def around(owner: Any, name: str, wrapper: Any) -> None:
    """Replaces a function with `wrapper(original, *args, **kwargs)`, if the owner has it."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, replacement)


def with_arguments(owner: Any, name: str, wrapper: Any) -> None:
    """The same, but `wrapper(call, arguments)` gets the arguments by name. It may change them before it calls."""

    def binding(original: Any, *args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(original).bind(*args, **kwargs)
        bound.apply_defaults()
        return wrapper(lambda: original(*bound.args, **bound.kwargs), bound.arguments)

    around(owner, name, binding)
