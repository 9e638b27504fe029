"""Basic ops report 1.15's signatures. TensorFlow Probability, and so Sonnet and tensor2tensor, compare them on import.

Only the report changes: the functions are the same objects, and still take their newer arguments.
"""

import inspect
from typing import Any

import tensorflow.compat.v2 as tf
from tensorflow.python.util import tf_inspect


def _as_in_1_15(parameter: inspect.Parameter) -> inspect.Parameter:
    default = tf.int32 if parameter.name == "out_type" else parameter.default
    return parameter.replace(default=default, annotation=parameter.empty)


def apply() -> None:
    changed = (tf.ones, tf.ones_like, tf.zeros, tf.zeros_like, tf.shape, tf.size)
    for function in changed:
        parameters = inspect.signature(function).parameters.values()
        function.__signature__ = inspect.Signature([_as_in_1_15(p) for p in parameters if p.name != "layout"])
    todays = tf_inspect.getfullargspec

    def getfullargspec(obj: Any) -> Any:
        if any(obj is function for function in changed):
            return inspect.getfullargspec(obj)
        spec = todays(obj)
        is_op = str(getattr(obj, "__module__", "")).startswith("tensorflow.python.ops.")
        return spec._replace(annotations={}) if is_op else spec

    tf_inspect.getfullargspec = getfullargspec
