"""What an export is fed when the user gives no serving input function."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator.export import ServingInputReceiver, TensorServingInputReceiver


def like_features(features: Any) -> Callable[[], Any]:
    def placeholder(template: Any, name: str) -> tf.Tensor:
        if not isinstance(template, tf.Tensor):
            raise ValueError(f"The feature {name} is not a dense tensor. Give --serving_input_fn.")
        return tf.placeholder(template.dtype, tf.TensorShape([None]).concatenate(template.shape[1:]))

    def receive() -> Any:
        if isinstance(features, dict):
            fed = {name: placeholder(template, name) for name, template in features.items()}
            return ServingInputReceiver(fed, dict(fed))
        only = placeholder(features, "input")
        return TensorServingInputReceiver(only, only)

    return receive


def encoded_images(features: Any) -> Callable[[], Any]:
    """Takes a batch of image files as "image_bytes", and gives the model pixels from 0 to 255 at its own size."""
    name, images = (
        next(iter(features.items())) if isinstance(features, dict) and len(features) == 1 else (None, features)
    )
    shape = images.shape.as_list()[1:] if isinstance(images, tf.Tensor) and images.shape.ndims == 4 else [None]
    if None in shape or shape[-1] not in (1, 3, 4):
        raise ValueError(
            "--image_bytes_as_serving_input needs features of the shape [batch, height, width, 1, 3 or 4], "
            f"not {features!r}. Give --serving_input_fn instead."
        )

    def decode(encoded: tf.Tensor) -> tf.Tensor:
        image = tf.io.decode_image(encoded, channels=shape[-1], expand_animations=False)
        resized = tf.compat.v2.image.resize(image, shape[:2], antialias=True)
        return tf.cast(tf.reshape(resized, shape), images.dtype)

    def receive() -> Any:
        encoded = tf.placeholder(tf.string, [None], name="image_bytes")
        decoded = tf.map_fn(decode, encoded, fn_output_signature=images.dtype)
        if name is None:
            return TensorServingInputReceiver(decoded, {"image_bytes": encoded})
        return ServingInputReceiver({name: decoded}, {"image_bytes": encoded})

    return receive
