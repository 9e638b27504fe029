"""Data as the standalone Keras took it: a list where tf.keras needs a tuple, and SciPy's sparse matrices."""

from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.util import tf_decorator
from tf_keras.src import backend
from tf_keras.src.engine import training_v1
from tf_keras.src.utils import tf_utils


def _unpack_listed_batches(name: str) -> None:
    """A generator that yields `[x, y]` arrives here as inputs without targets."""
    todays = getattr(training_v1.Model, name)

    def on_batch(self: Any, *args: Any, **kwargs: Any) -> Any:
        is_listed = len(args) == 1 and isinstance(args[0], list) and len(args[0]) in (2, 3) and "y" not in kwargs
        if is_listed and getattr(self, "_training_endpoints", None) and self._feed_targets:
            args = tuple(args[0])
        return todays(self, *args, **kwargs)

    setattr(training_v1.Model, name, tf_decorator.make_decorator(todays, on_batch))


def _take_listed_validation_data() -> None:
    todays = training_v1.Model.fit

    def fit(self: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(kwargs.get("validation_data"), list) and len(kwargs["validation_data"]) in (2, 3):
            kwargs["validation_data"] = tuple(kwargs["validation_data"])
        return todays(self, *args, **kwargs)

    training_v1.Model.fit = tf_decorator.make_decorator(todays, fit)


def _is_matrix(value: Any) -> bool:
    return hasattr(value, "tocoo")


def _as_feed(value: Any) -> Any:
    if not _is_matrix(value):
        return value
    entries = value.tocoo()
    return np.column_stack([entries.row, entries.col]), entries.data, np.array(entries.shape)


def _feed_sparse_matrices() -> None:
    """tf-keras makes a constant of the whole matrix, which it then cannot cut into batches."""
    convert = training_v1._convert_scipy_sparse_tensor
    spec_of = tf_utils.type_spec_from_value
    run = backend.GraphExecutionFunction.__call__

    def keep_as_matrix(value: Any, expected_input: Any) -> Any:
        if _is_matrix(value) and backend.is_sparse(expected_input) and not tf.executing_eagerly():
            return value.tocsr().astype(expected_input.dtype.as_numpy_dtype, copy=False)
        return convert(value, expected_input)

    def type_spec_from_value(value: Any) -> Any:
        return tf.SparseTensorSpec([None, None], value.dtype) if _is_matrix(value) else spec_of(value)

    def run_with_matrices(self: Any, inputs: Any) -> Any:
        return run(self, [_as_feed(value) for value in inputs] if isinstance(inputs, list) else inputs)

    training_v1._convert_scipy_sparse_tensor = keep_as_matrix
    tf_utils.type_spec_from_value = type_spec_from_value
    backend.GraphExecutionFunction.__call__ = run_with_matrices


def apply() -> None:
    _unpack_listed_batches("train_on_batch")
    _unpack_listed_batches("test_on_batch")
    _take_listed_validation_data()
    _feed_sparse_matrices()
