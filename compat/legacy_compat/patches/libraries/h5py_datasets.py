"""`dataset.value`, and `h5py.File(path)` as a way to create a file, which h5py 3 removed."""

import os
from collections.abc import Callable
from typing import Any

from legacy_compat import callers


def _open(todays: Callable[..., None], self: Any, name: Any, *args: Any, **kwargs: Any) -> None:
    """The default mode was "a". A file that exists is still opened to be read, so that nothing can damage it."""
    if not args and "mode" not in kwargs and isinstance(name, str | os.PathLike) and not os.path.exists(name):
        kwargs["mode"] = "a"
    todays(self, name, *args, **kwargs)


def apply(h5py: Any) -> None:
    h5py.Dataset.value = property(lambda self: self[()])
    callers.adapt_method(h5py.File, "__init__", _open)
