"""`np.load` of pickled objects, which was the default before NumPy 1.16.3. A pickle can run code, so it is opt-in."""

import os
from collections.abc import Callable
from typing import Any

from legacy_compat import callers, children


def _load(todays: Callable[..., Any], file: Any, mmap_mode: Any = None, *args: Any, **kwargs: Any) -> Any:
    if not args and os.environ.get(children.PICKLE_VARIABLE) == "1":
        kwargs.setdefault("allow_pickle", True)
    if len(args) < 3 and os.environ.get(children.PYTHON_VARIABLE) == "2":
        kwargs.setdefault("encoding", "latin1")  # The only one that reads Python 2's arrays.
    return todays(file, mmap_mode, *args, **kwargs)


def apply(np: Any) -> None:
    callers.adapt(np, "load", _load)
