"""A seeded `shuffle` that `repeat` follows gives 1.15's order.

1.15 fused the two, and drew from one stream of random numbers through all epochs. Today each epoch starts a new one.
"""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python import tf2
from tensorflow.python.data.ops import dataset_ops, shuffle_op
from tensorflow.python.framework import ops

from legacy_compat.mechanism.patch import Function, Patch
from legacy_compat.seeds import ledger

patch = Patch(tf=1)
_DATA = "tensorflow.python.data"


def _in_old_order(todays: Any, shuffle: Any, count: Any) -> Any:
    is_eager_v2 = tf.executing_eagerly() and tf2.enabled()  # Its shuffle was another op, which was never fused.
    if is_eager_v2 or not (tf.get_static_value(shuffle._seed) or tf.get_default_graph().seed is not None):
        return todays
    from legacy_compat.seeds import shuffling
    from legacy_train.runtime import input_position

    if tf.get_collection(input_position.KEEPS_PLAIN_SHUFFLE):
        return todays
    if not all(isinstance(spec, tf.TensorSpec) for spec in tf.nest.flatten(todays.element_spec)):
        tf.logging.warning("A seeded shuffle of sparse or nested elements under repeat does not give 1.15's order.")
        return todays
    tf.add_to_collection(input_position.HAS_FUSED_SHUFFLE, True)
    with ledger.ours(ops.get_default_graph()):
        seeds = shuffle._seed, shuffle._seed2
        return shuffling.shuffle_and_repeat(shuffle._input_dataset, shuffle._buffer_size, count, *seeds)


@patch.wrap(f"{_DATA}.ops.repeat_op:_repeat")
def _repeat(todays: Function, input_dataset: Any, count: Any, name: Any) -> Any:
    repeated = todays(input_dataset, count, name)
    shuffle = input_dataset
    while isinstance(shuffle, dataset_ops.DatasetV1Adapter):
        shuffle = shuffle._dataset
    is_fused = isinstance(shuffle, shuffle_op._ShuffleDataset) and shuffle._reshuffle_each_iteration is not False
    if is_fused and tf.get_static_value(repeated._count) not in (0, 1):
        return _in_old_order(repeated, shuffle, repeated._count)
    return repeated


@patch.wrap(f"{_DATA}.ops.dataset_ops:DatasetV2.apply")
def _apply(todays: Function, self: Any, transformation_func: Any) -> Any:
    applied = todays(self, transformation_func)
    is_fused = type(applied).__name__ == "_ShuffleAndRepeatDataset"
    return _in_old_order(applied, applied, applied._count) if is_fused else applied
