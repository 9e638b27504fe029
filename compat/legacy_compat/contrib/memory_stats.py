"""Ops that report the memory of the device that they are placed on. They ask Python, so they cannot be exported."""

from collections.abc import Callable

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.client import device_lib


def _reading(name: str, read: Callable[[str], int]) -> tf.Tensor:
    placed = tf.DeviceSpec.from_string(tf.constant(0, name=f"{name}/placement").device)

    def read_device() -> np.int64:
        has_gpu = bool(tf.config.get_visible_devices("GPU"))
        if placed.device_type == "CPU" or not has_gpu:
            return np.int64(read("CPU:0"))
        return np.int64(read(f"GPU:{placed.device_index or 0}"))

    with tf.device("/cpu:0"):
        return tf.ensure_shape(tf.py_func(read_device, [], tf.int64, name=name), [])


def _limit(device: str) -> int:
    return next(found.memory_limit for found in device_lib.list_local_devices() if found.name == f"/device:{device}")


def _usage(device: str) -> dict[str, int]:
    """The CPU's allocator keeps no count, and so reports zero."""
    return {"current": 0, "peak": 0} if device == "CPU:0" else tf.config.experimental.get_memory_info(device)


def BytesInUse() -> tf.Tensor:
    return _reading("BytesInUse", lambda device: _usage(device)["current"])


def MaxBytesInUse() -> tf.Tensor:
    return _reading("MaxBytesInUse", lambda device: _usage(device)["peak"])


def BytesLimit() -> tf.Tensor:
    return _reading("BytesLimit", _limit)
