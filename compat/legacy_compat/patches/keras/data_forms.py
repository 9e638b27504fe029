"""Models take their data in 1.15's forms, such as a list as `validation_data` or SciPy's sparse matrices."""

import numbers
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import backend

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


@patch.wrap("tf_keras.src.engine.training_v1:Model.fit")
def _taking_listed_validation_data(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(kwargs.get("validation_data"), list) and len(kwargs["validation_data"]) in (2, 3):
        kwargs["validation_data"] = tuple(kwargs["validation_data"])
    return todays(*args, **kwargs)


def _is_matrix(value: Any) -> bool:
    return hasattr(value, "tocoo")


def _as_feed(value: Any) -> Any:
    if not _is_matrix(value):
        return value
    entries = value.tocoo()
    return np.column_stack([entries.row, entries.col]), entries.data, np.array(entries.shape)


@patch.wrap("tf_keras.src.engine.training_v1:_convert_scipy_sparse_tensor")
def _keep_as_matrix(todays: Function, value: Any, expected_input: Any) -> Any:
    """tf-keras makes a constant of the whole matrix, which it then cannot cut into batches."""
    if _is_matrix(value) and backend.is_sparse(expected_input) and not tf.executing_eagerly():
        return value.tocsr().astype(expected_input.dtype.as_numpy_dtype, copy=False)
    return todays(value, expected_input)


@patch.wrap("tf_keras.src.utils.tf_utils:type_spec_from_value")
def _spec_of(todays: Function, value: Any) -> Any:
    return tf.SparseTensorSpec([None, None], value.dtype) if _is_matrix(value) else todays(value)


@patch.wrap("tf_keras.src.backend:GraphExecutionFunction.__call__")
def _run_with_matrices(todays: Function, self: Any, inputs: Any) -> Any:
    return todays(self, [_as_feed(value) for value in inputs] if isinstance(inputs, list) else inputs)


@patch.wrap("tf_keras.src.engine.data_adapter:get_data_handler")
def _under_eager_execution(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """A single output's targets could stand in a list, and no workers meant the main thread."""
    if isinstance(kwargs.get("y"), list) and len(kwargs["y"]) == 1 and hasattr(kwargs["y"][0], "shape"):
        kwargs["y"] = kwargs["y"][0]
    if kwargs.get("workers") == 0:
        kwargs.update(workers=1, use_multiprocessing=False)
    return todays(*args, **kwargs)


@patch.wrap("tf_keras.src.engine.data_adapter:_make_class_weight_map_fn")
def _with_gaps_between_classes(todays: Function, class_weight: dict[Any, float]) -> Function:
    if not all(isinstance(key, numbers.Real) for key in class_weight) or len(class_weight) == max(class_weight) + 1:
        return todays(class_weight)
    weigh = todays({key: float(class_weight.get(key, np.nan)) for key in range(int(max(class_weight)) + 1)})

    def checked(*data: Any) -> Any:
        x, y, weights = weigh(*data)
        return x, y, tf.debugging.check_numerics(weights, "The data has a class that class_weight lacks")

    return checked
