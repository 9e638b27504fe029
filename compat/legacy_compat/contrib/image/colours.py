"""Hue, saturation and value, changed by one linear map in the YIQ colour space."""

from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]], np.float32)


def adjust_hsv_in_yiq(
    image: Any, delta_hue: Any = 0, scale_saturation: Any = 1, scale_value: Any = 1, name: str | None = None
) -> tf.Tensor:
    """Turns the hue of RGB images by `delta_hue` radians, and scales their saturation and value."""
    with tf.name_scope(name, "adjust_hsv_in_yiq"):
        image = tf.convert_to_tensor(image)
        image.shape.with_rank_at_least(3)
        angle, saturation, value = (tf.cast(part, tf.float32) for part in (delta_hue, scale_saturation, scale_value))
        cos, sin = saturation * tf.cos(angle), saturation * tf.sin(angle)
        turn = value * tf.convert_to_tensor([[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]])
        change = tf.constant(np.linalg.inv(_TO_YIQ)) @ turn @ _TO_YIQ
        pixels = tf.image.convert_image_dtype(image, tf.float32)
        changed = tf.reduce_sum(pixels[..., None, :] * change, -1)
        return tf.image.convert_image_dtype(changed, image.dtype)


def random_hsv_in_yiq(
    image: Any,
    max_delta_hue: float = 0,
    lower_saturation: float = 1,
    upper_saturation: float = 1,
    lower_value: float = 1,
    upper_value: float = 1,
    seed: int | None = None,
) -> tf.Tensor:
    """`adjust_hsv_in_yiq` by amounts drawn evenly from these ranges."""
    if max_delta_hue < 0 or not 0 <= lower_saturation <= upper_saturation or not 0 <= lower_value <= upper_value:
        raise ValueError("The limits must not be negative, and no lower limit may exceed its upper one.")
    ranges = (-max_delta_hue, max_delta_hue), (lower_saturation, upper_saturation), (lower_value, upper_value)
    amounts: list[Any] = [low if low == high else tf.random.uniform([], low, high, seed=seed) for low, high in ranges]
    return adjust_hsv_in_yiq(image, *amounts)
