"""Serves `BEFORE_1_0` to code that uses a name, but not to code that asks for it.

Projects ask `hasattr(tf, "pack")` to tell the releases apart, and must go on taking their branch for 1.x.
"""

import dis
import sys
from types import FrameType
from typing import Any

from legacy_compat import callers
from legacy_compat.moves.early import BEFORE_1_0
from legacy_compat.old_modules import resolve

_USES = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


def _uses_the_name(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__") == "tensorflow.python.util.module_wrapper":
        frame = frame.f_back
    if frame is None or not callers.is_old(frame):
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in _USES


def _extend(name: str) -> None:
    module = resolve(name.replace(".", ":", 1))
    namespace = vars(vars(module).get("_tfmw_wrapped_module", module))
    own_getattr = namespace.get("__getattr__")

    def module_getattr(member: str) -> Any:
        target = BEFORE_1_0.get(f"{name}.{member}")
        if isinstance(target, str) and _uses_the_name(sys._getframe().f_back):
            return resolve(target)
        if own_getattr is None:
            raise AttributeError(f"module {name!r} has no attribute {member!r}")
        return own_getattr(member)

    namespace["__getattr__"] = module_getattr


def apply() -> None:
    for module in {name.rpartition(".")[0] for name in BEFORE_1_0}:
        _extend(module)
