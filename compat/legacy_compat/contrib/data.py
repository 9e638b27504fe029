"""The functions of tf.contrib.data that `tf.data.experimental` lacks. Most return a function for `Dataset.apply`."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.data.util import nest

from legacy_compat.contrib.framework import with_shape

Transformation = Callable[[Any], Any]


def batch_and_drop_remainder(batch_size: Any) -> Transformation:
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(batch_size: Any, padded_shapes: Any, padding_values: Any = None) -> Transformation:
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, drop_remainder=True)


def sloppy_interleave(map_func: Callable[..., Any], cycle_length: Any, block_length: Any = 1) -> Transformation:
    return tf.data.experimental.parallel_interleave(map_func, cycle_length, block_length, sloppy=True)


def assert_element_shape(expected_shapes: Any) -> Transformation:
    """Gives the elements these shapes, and fails on one that does not fit."""

    def transform(dataset: Any) -> Any:
        structure = tf.data.get_output_types(dataset)
        shapes = nest.flatten_up_to(structure, expected_shapes)

        def check(*parts: Any) -> Any:
            checked = [with_shape(tf.TensorShape(shape), part) for shape, part in zip(shapes, nest.flatten(parts))]
            return nest.pack_sequence_as(structure, checked)

        return dataset.map(check)

    return transform


def sliding_window_batch(
    window_size: Any, stride: Any = None, window_shift: Any = None, window_stride: Any = 1
) -> Transformation:
    """Batches of `window_size` elements. `stride` is the older name of `window_shift`."""
    if stride is not None and window_shift is not None:
        raise ValueError("Give stride or window_shift, not both.")
    shift = next(value for value in (stride, window_shift, 1) if value is not None)

    def stack(*windows: Any) -> Any:
        return tf.data.Dataset.zip(windows if len(windows) > 1 else windows[0]).batch(window_size)

    return lambda dataset: dataset.window(window_size, shift, window_stride, drop_remainder=True).flat_map(stack)


def reduce_dataset(dataset: Any, reducer: Any) -> Any:
    """Folds the whole dataset with a `Reducer`. As in 1.15, its `finalize_func` is not called."""
    if not isinstance(dataset, tf.compat.v2.data.Dataset):
        raise TypeError(f"dataset must be a tf.data.Dataset, not {type(dataset).__name__}.")
    return dataset.reduce(reducer.init_func(tf.constant(0, tf.int64)), reducer.reduce_func)


def read_batch_features(
    file_pattern: Any,
    batch_size: int,
    features: Any,
    reader: Any = tf.data.TFRecordDataset,
    reader_args: Any = None,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    capacity: int = 10000,
) -> dict[str, Any]:
    """The next batch of parsed `Example`s from the files."""
    dataset = tf.data.experimental.make_batched_features_dataset(
        file_pattern, batch_size, features, reader, None, reader_args, num_epochs, randomize_input, capacity
    )
    return tf.data.make_one_shot_iterator(dataset).get_next()
