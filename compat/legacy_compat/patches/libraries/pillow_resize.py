"""`image.resize(size)` takes the nearest pixel under `--tf 1`, as before Pillow 7. Masks of labels rely on it."""

import os
from collections.abc import Callable
from typing import Any

from legacy_compat import callers, children


def apply(image: Any) -> None:
    def resize(todays: Callable[..., Any], self: Any, size: Any, *args: Any, **kwargs: Any) -> Any:
        if not args:
            kwargs.setdefault("resample", image.Resampling.NEAREST)
        return todays(self, size, *args, **kwargs)

    if os.environ.get(children.MODE_VARIABLE) == "1" and hasattr(image, "Resampling"):
        callers.adapt_method(image.Image, "resize", resize)
