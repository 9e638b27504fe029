"""Makes an `input_fn` give a number of epochs."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.engine import feeding, graphs
from legacy_train.engine.model import Model
from legacy_train.runtime.calling import call_with_accepted, fn_args, forwarding

_EPOCH_ARGUMENTS = ("num_epochs", "epochs")


def for_epochs(input_fn: Callable[..., Any], epochs: int) -> Callable[..., Any]:
    """One that takes `num_epochs` or `epochs` is told the number. Any other gives one epoch, which is repeated."""

    def several_epochs(**offered: Any) -> Any:
        result = call_with_accepted(input_fn, **offered, **dict.fromkeys(_EPOCH_ARGUMENTS, epochs))
        if epochs == 1 or set(_EPOCH_ARGUMENTS) & set(fn_args(input_fn)):
            return result
        if not feeding.is_dataset(result):
            raise ValueError("To train for several epochs, input_fn must return a dataset or take `num_epochs`.")
        return result.repeat(epochs)

    return forwarding(several_epochs, input_fn, without=_EPOCH_ARGUMENTS)


def count_batches(model: Model, input_fn: Callable[..., Any], mode: str) -> int | None:
    """The input's length if TensorFlow knows it without reading: -1 if it never ends, and None if unknown."""
    with graphs.new_graph(model):
        graphs.ensure_global_step(model)
        return length_of(model.steps.call_input_fn(input_fn, mode))


def length_of(dataset: Any) -> int | None:
    if not feeding.is_dataset(dataset):
        return None
    try:
        with tf.Session(config=tf.ConfigProto(device_count={"GPU": 0})) as session:
            count = int(session.run(tf.data.experimental.cardinality(dataset)))
    except tf.errors.OpError:  # it needs variables, tables or feeds
        return None
    return None if count == tf.data.experimental.UNKNOWN_CARDINALITY else count
