"""Positional arguments keep their 1.15 meaning where a newer one was put in between."""

from collections.abc import Callable
from typing import Any

import tf_keras as keras
from tensorflow.python.util import tf_decorator, tf_inspect

# A class -> the arguments that came after 1.15 and pushed others aside.
_INSERTED = {
    keras.layers.Conv1D: ("groups",),
    keras.layers.Conv2D: ("groups",),
    keras.layers.Conv3D: ("groups",),
    keras.layers.Conv3DTranspose: ("dilation_rate",),
    keras.layers.DepthwiseConv2D: ("dilation_rate",),
    keras.losses.BinaryCrossentropy: ("axis",),
    keras.losses.CategoricalCrossentropy: ("axis",),
    keras.losses.SparseCategoricalCrossentropy: ("ignore_class",),
    keras.metrics.SparseCategoricalCrossentropy: ("ignore_class",),
}


def _passing_over(inserted: tuple[str, ...], init: Callable[..., None]) -> Callable[..., None]:
    names = [name for name in tf_inspect.getfullargspec(init).args[1:] if name not in inserted]
    unmoved = min(map(tf_inspect.getfullargspec(init).args[1:].index, inserted))

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if len(args) > len(names):
            raise TypeError(f"{type(self).__name__} takes at most {len(names)} positional arguments.")
        init(self, *args[:unmoved], **dict(zip(names[unmoved:], args[unmoved:])), **kwargs)

    return tf_decorator.make_decorator(init, __init__)


def apply() -> None:
    for cls, inserted in _INSERTED.items():
        cls.__init__ = _passing_over(inserted, cls.__init__)
