"""`tf.maximum(1e-10, x)` gave the number where `x` was NaN, and code such as NeRF's leans on that after 0 / 0."""

from typing import Any

import tensorflow
import tensorflow.compat.v1 as tf
from tensorflow.python.util import tf_decorator


def _replacing_nan(todays: Any) -> Any:
    def bound(x: Any, y: Any, name: str | None = None) -> Any:
        if isinstance(x, int | float) and isinstance(y, tf.Tensor) and y.dtype.is_floating:
            y = tf.where_v2(tf.is_nan(y), tf.constant(x, y.dtype.base_dtype), y)
        return todays(x, y, name)

    return tf_decorator.make_decorator(todays, bound)


def apply() -> None:
    for name in "maximum", "minimum":
        bound = _replacing_nan(getattr(tf, name))
        for module in tensorflow, tf, tf.math:
            setattr(module, name, bound)
