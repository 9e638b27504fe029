"""Finds the length of a dataset, eagerly or in a graph."""

from typing import Any

import tensorflow.compat.v1 as tf

INFINITE, UNKNOWN = tf.data.experimental.INFINITE_CARDINALITY, tf.data.experimental.UNKNOWN_CARDINALITY


def check_dataset(dataset: Any) -> None:
    if not isinstance(dataset, tf.compat.v2.data.Dataset):
        raise TypeError(f"Expected a tf.data.Dataset, not a {type(dataset).__name__}.")


def input_session(graph: tf.Graph) -> tf.Session:
    """A session of our own for reading a graph's dataset, with its lookup tables filled."""
    session = tf.Session(graph=graph, config=tf.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True))
    session.run(graph.get_collection(tf.GraphKeys.TABLE_INITIALIZERS))
    return session


def _value(count: tf.Tensor) -> int:
    if tf.executing_eagerly():
        return int(count)
    with input_session(count.graph) as session:
        return int(session.run(count))


def known_length(dataset: Any) -> int:
    """The length without reading, or `INFINITE` or `UNKNOWN`."""
    try:
        return _value(dataset.cardinality())
    except (tf.errors.InvalidArgumentError, tf.errors.FailedPreconditionError):
        if tf.executing_eagerly():
            raise
        return UNKNOWN  # it needs feeds or variables


def counted_length(dataset: Any) -> int:
    """The length, for which the dataset is read if need be."""
    length = known_length(dataset)
    if length == INFINITE:
        raise ValueError("The dataset never ends, so it has no epochs to count. Remove its repeat().")
    return _value(dataset.reduce(tf.constant(0, tf.int64), lambda count, _: count + 1)) if length == UNKNOWN else length
