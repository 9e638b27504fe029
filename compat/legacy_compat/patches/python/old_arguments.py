"""Arguments that the standard library took until Python 3.8 to 3.10, and now refuses."""

import functools
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

_GLOBAL_FLAGS = re.compile(r"(?<!\\)\(\?[aiLmsux]+\)")


def _json(json: Any) -> None:
    """`encoding=` had no effect in any Python 3."""
    todays = json.JSONDecoder.__init__

    @functools.wraps(todays)
    def __init__(self: Any, *, encoding: str | None = None, **options: Any) -> None:
        todays(self, **options)

    json.JSONDecoder.__init__ = __init__


def _re(module: Any) -> None:
    """Flags such as `(?i)` could stand anywhere in a pattern."""
    compiler = vars(module).get("_compiler")
    if compiler is None:
        return
    todays: Callable[..., Any] = compiler.compile

    def compile_with_flags_first(pattern: Any, flags: int = 0) -> Any:
        try:
            return todays(pattern, flags)
        except re.error as error:
            if "global flags" not in error.msg or not isinstance(pattern, str):
                raise
        return todays("".join(_GLOBAL_FLAGS.findall(pattern)) + _GLOBAL_FLAGS.sub("", pattern), flags)

    compiler.compile = compile_with_flags_first


def apply(module: ModuleType) -> None:
    {"json": _json, "re": _re}[module.__name__](module)
