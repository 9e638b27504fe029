"""A rectangle or an ellipse may be given by any two opposite corners. Detectors draw such boxes."""

from collections.abc import Callable
from typing import Any

from legacy_compat import callers


def _draw(todays: Callable[..., None], self: Any, xy: Any, *args: Any, **kwargs: Any) -> None:
    x0, y0, x1, y1 = (*xy[0], *xy[1]) if len(xy) == 2 else xy
    todays(self, [min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)], *args, **kwargs)


def apply(image_draw: Any) -> None:
    for shape in "rectangle", "ellipse":
        callers.adapt_method(image_draw.ImageDraw, shape, _draw)
