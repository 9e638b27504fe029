"""`tf.test.is_built_with_cuda()` is False without a GPU.

The old releases had separate CPU and GPU wheels, so projects read it as "there is a GPU" and pick `channels_first`.
Today's one wheel always says True.
"""

import tensorflow as tf


def apply() -> None:
    built_with_cuda = tf.test.is_built_with_cuda

    def is_built_with_cuda() -> bool:
        """Whether TensorFlow was built with CUDA and sees a GPU."""
        return built_with_cuda() and bool(tf.config.list_physical_devices("GPU"))

    tf.test.is_built_with_cuda = tf.compat.v1.test.is_built_with_cuda = is_built_with_cuda
