"""Input functions over NumPy arrays and pandas frames. The data stays out of the graph."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._types import Nest

__all__ = ["numpy_input_fn", "pandas_input_fn"]


def _feedable(name: Any, values: Any) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim == 0:
        raise ValueError(f"{name!r} is a single value. It needs one row for each example.")
    if array.dtype.kind not in "OSUT":
        return array
    array = array.astype(object)
    odd = next((value for value in array.flat if not isinstance(value, (str, bytes))), "")
    if not isinstance(odd, str):
        raise ValueError(f"{name!r} holds {odd!r}. A column must be all numbers or all text: fill in what is missing.")
    return array


def _batches(
    columns: list[tuple[Any, Any]], batch_size: int, epochs: int | None, shuffle: bool, capacity: int, threads: int
) -> list[tf.Tensor]:
    """The next batch of each column."""
    arrays = [_feedable(name, values) for name, values in columns]
    lengths = {len(array) for array in arrays}
    if len(lengths) > 1:
        shapes = ", ".join(f"{name!r} has {len(array)}" for (name, _), array in zip(columns, arrays))
        raise ValueError(f"All features and labels need the same number of rows, but {shapes}.")
    if epochs and threads > 1:
        tf.logging.warning("num_epochs counts for each thread, so the input has %d epochs.", epochs * threads)
    types = [tf.string if array.dtype == object else tf.as_dtype(array.dtype) for array in arrays]

    def rows(indices: tf.Tensor) -> tuple[tf.Tensor, ...]:
        batch = tf.numpy_function(lambda chosen: [array[chosen] for array in arrays], [indices], types)
        batch = tf.nest.flatten(batch)
        for tensor, array in zip(batch, arrays):
            tensor.set_shape([None if epochs else batch_size, *array.shape[1:]])
        return tuple(batch)

    order = tf.data.Dataset.range(len(arrays[0]))
    if shuffle:
        order = order.shuffle(max(len(arrays[0]), 1))
    dataset = order.repeat(epochs and epochs * threads).batch(batch_size).map(rows, threads if threads > 1 else None)
    return list(tf.data.make_one_shot_iterator(dataset.prefetch(max(capacity // batch_size, 1))).get_next())


def _check_shuffle(shuffle: Any) -> None:
    if not isinstance(shuffle, bool):
        raise ValueError(f"shuffle must be given, as True (to train) or False (to predict), not {shuffle!r}.")


def _named(values: Any, name: str) -> list[tuple[Any, Any]]:
    if not isinstance(values, dict):
        return [] if values is None else [(name, values)]
    if not values:
        raise ValueError(f"{name} is an empty dict.")
    return sorted(values.items(), key=lambda item: str(item[0]))


def numpy_input_fn(
    x: Nest,
    y: Nest | None = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    """An `input_fn` over `x` and `y`, each an array or a dict of arrays. It reads `queue_capacity` rows ahead."""
    _check_shuffle(shuffle)

    def input_fn() -> Any:
        if not isinstance(x, (dict, np.ndarray)):
            raise TypeError(f"x must be a NumPy array or a dict of them, not {type(x).__name__}.")
        features, labels = _named(x, "x"), _named(y, "y")
        if isinstance(x, dict) and isinstance(y, dict) and x.keys() & y.keys():
            raise ValueError(f"x and y share the keys {sorted(x.keys() & y.keys())}.")
        batch = iter(_batches(features + labels, batch_size, num_epochs, bool(shuffle), queue_capacity, num_threads))

        def like(values: Any, named: list[tuple[Any, Any]]) -> Any:
            return {name: next(batch) for name, _ in named} if isinstance(values, dict) else next(batch)

        return like(x, features) if y is None else (like(x, features), like(y, labels))

    return input_fn


def pandas_input_fn(
    x: Nest,
    y: Nest | None = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int | None = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Callable[[], Any]:
    """An `input_fn` over the frame `x`, and the series or frame `y`. `x` may not have a column `target_column`."""
    _check_shuffle(shuffle)
    if not isinstance(target_column, str):
        raise TypeError(f"target_column must be a string, not {target_column!r}.")
    if not hasattr(x, "columns"):
        raise TypeError(f"x must be a pandas DataFrame, not {type(x).__name__}.")
    features, labels = list(x.copy().items()), []
    if y is not None:
        if target_column in x:
            raise ValueError(f"x already has a column {target_column!r}. Drop it, or choose another target_column.")
        if not np.array_equal(x.index, y.index):
            raise ValueError("x and y must have the same index, in the same order.")
        labels = list(y.copy().items()) if hasattr(y, "columns") else [(target_column, y.copy())]

    def input_fn() -> Any:
        capacity = queue_capacity or len(x)
        batch = iter(_batches(features + labels, batch_size, num_epochs, bool(shuffle), capacity, num_threads))
        inputs, targets = ({name: next(batch) for name, _ in part} for part in (features, labels))
        if y is None:
            return inputs
        return inputs, targets if hasattr(y, "columns") else targets[target_column]

    return input_fn
