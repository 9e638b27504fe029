"""Small helpers that `tensorflow.python` used to have."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import c_api_util, op_def_registry


def list_devices() -> list[str]:
    """The full names of this process's devices."""
    names = [tf.DeviceSpec.from_string(device.name) for device in tf.config.list_logical_devices()]
    localhost = tf.DeviceSpec(job="localhost", replica=0, task=0)
    return [localhost.make_merged_spec(name).to_string() for name in names]


def defun(
    func: Callable[..., Any] | None = None, input_signature: Any = None, autograph: bool = True, **options: Any
) -> Any:
    """Compiles `func` into a graph function; a decorator with or without arguments."""
    if func is None:
        return functools.partial(defun, input_signature=input_signature, autograph=autograph, **options)
    return tf.function(func, input_signature=input_signature, autograph=autograph, **options)


def get_registered_ops() -> dict[str, Any]:
    """The `OpDef` of every operation, by name."""
    return {name: op_def_registry.get(name) for name in c_api_util.ApiDefMap().op_names()}


def unknown_output_shapes(op: tf.Operation) -> list[tf.TensorShape]:
    return [tf.TensorShape(None)] * len(op.outputs)


class RegisterShape:
    """Decorates a Python shape function. Kernels have inferred their own shapes since 1.0, so it is not called."""

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise TypeError(f"op_type must be a string, not {op_type!r}.")

    def __call__(self, f: Any) -> Any:
        return f


def scalar_shape() -> tf.TensorShape:
    return tf.TensorShape([])


def vector_shape(length: Any) -> tf.TensorShape:
    return tf.TensorShape([length])


def matrix_shape(rows: Any, cols: Any) -> tf.TensorShape:
    return tf.TensorShape([rows, cols])
