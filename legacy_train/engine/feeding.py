"""Turns what an `input_fn` returns into features and labels."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
import tensorflow.compat.v2 as tf2

from legacy_train._tf.graphs import belongs_to_default_graph

_SPENT_ONCE = ("legacy_train", "generator_input")  # a key that is no string stays out of meta graphs


class InitialiseInput(tf.train.SessionRunHook):
    """Starts an iterator afresh in each session."""

    def __init__(self, iterator: Any, initializer: Any = None) -> None:
        self.iterator = iterator
        self.initializer = iterator.initializer if initializer is None else initializer

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        session.run(self.initializer)


def can_restart(input_hooks: Sequence[Any]) -> bool:
    """Whether the input starts afresh in a session that has read it already."""
    if tf.get_collection(_SPENT_ONCE):
        return False
    return bool(input_hooks) and all(isinstance(hook, InitialiseInput) for hook in input_hooks)


def is_dataset(value: Any) -> bool:
    return isinstance(value, tf2.data.Dataset)


def as_dataset_if_generator(result: Any) -> Any:
    """A Python generator of batches becomes a dataset. Its first batch gives the types and all but the batch size."""
    if not isinstance(result, Iterator) or hasattr(result, "get_next"):
        return result
    try:
        first = next(result)
    except StopIteration:
        raise ValueError("The generator from input_fn yields nothing. It must yield at least one batch.") from None
    tf.add_to_collection(_SPENT_ONCE, True)
    batches = itertools.chain([first], result)
    return tf2.data.Dataset.from_generator(lambda: batches, output_signature=_spec_of(first))


def _spec_of(batch: Any) -> Any:
    if isinstance(batch, dict):
        return {key: _spec_of(value) for key, value in batch.items()}
    if isinstance(batch, tuple):
        return tuple(map(_spec_of, batch))
    array = np.asarray(batch)
    dtype = tf.string if array.dtype.kind in "SUO" else tf.as_dtype(array.dtype)
    return tf.TensorSpec([None, *array.shape[1:]] if array.ndim else [], dtype)


def iterate(dataset: Any) -> tuple[Any, list[tf.train.SessionRunHook]]:
    """The dataset's iterator, and the hooks that start it."""
    if not belongs_to_default_graph(dataset):
        raise ValueError(
            "The dataset from input_fn was made outside it. Each call builds a new graph, so make the dataset "
            "inside input_fn."
        )
    iterator = tf.data.make_initializable_iterator(dataset)
    return iterator, [InitialiseInput(iterator)]


def parse(result: Any) -> tuple[Any, Any, list[tf.train.SessionRunHook]]:
    """The features, the labels, and the hooks that start the input."""
    result = as_dataset_if_generator(result)
    hooks: list[tf.train.SessionRunHook] = []
    if is_dataset(result):
        iterator, hooks = iterate(result)
        result = iterator.get_next()
    return (*split(result), hooks)


def split(batch: Any) -> tuple[Any, Any]:
    if not isinstance(batch, (list, tuple)):
        return batch, None
    if len(batch) != 2:
        raise ValueError(f"input_fn must give features, or a pair of features and labels, but gave {len(batch)} items.")
    return batch[0], batch[1]
