"""scikit-image takes a boolean mask as floats, the old `multichannel` argument, and any image in `rgb2gray`."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from legacy_compat import callers

# A module -> its functions that are adapted.
_FUNCTIONS = {
    "skimage.feature": "hog",
    "skimage.filters": "gaussian",
    "skimage.metrics": "structural_similarity",
    "skimage.segmentation": "slic",
    "skimage.transform": "pyramid_expand pyramid_gaussian pyramid_reduce rescale resize rotate warp",
}


def _call(todays: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if "multichannel" in kwargs:
        kwargs["channel_axis"] = -1 if kwargs.pop("multichannel") else None
    if args and getattr(args[0], "dtype", None) == "bool":
        args = (args[0].astype(float), *args[1:])
    return todays(*args, **kwargs)


def _rgb2gray(todays: Callable[..., Any], /, rgb: Any, **kwargs: Any) -> Any:
    """A grey image was returned as it is, and an alpha channel was dropped."""
    if kwargs:
        return todays(rgb, **kwargs)
    return rgb if rgb.ndim == 2 else todays(rgb[..., :3])


def apply(module: ModuleType) -> None:
    if module.__name__ == "skimage.color":
        callers.adapt(module, "rgb2gray", _rgb2gray)
        return
    for name in _FUNCTIONS[module.__name__].split():
        callers.adapt(module, name, _call)
