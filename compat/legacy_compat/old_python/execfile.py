"""Python 2's `execfile`, which converts the file that it runs."""

import sys
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from legacy_compat.old_python import conversion


def execfile(filename: str, globals: Any = None, locals: Any = None) -> None:
    caller = sys._getframe(1)
    code = conversion.compiled(decode_source(Path(filename).read_bytes()), filename, "", "2")
    if globals is None:
        exec(code, caller.f_globals, caller.f_locals)
    else:
        exec(code, globals, locals)
