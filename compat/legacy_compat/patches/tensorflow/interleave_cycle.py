"""A parallel `interleave` without a `cycle_length` reads from as many inputs as there are cores, as in 1.15.

Today it takes fewer, and so gives its elements in another order.
"""

import os
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@patch.wrap("tensorflow.python.data.ops.interleave_op:_ParallelInterleaveDataset.__init__")
def _init(
    todays: Function,
    self: Any,
    input_dataset: Any,
    map_func: Any,
    cycle_length: Any,
    block_length: Any,
    num_parallel_calls: Any,
    *args: Any,
    **kwargs: Any,
) -> None:
    from legacy_train.runtime import input_position

    is_unstated = type(cycle_length) is int and cycle_length == tf.data.experimental.AUTOTUNE
    with tf.init_scope():  # It may be inside another stage's function.
        if is_unstated and type(num_parallel_calls) is int and not tf.get_collection(input_position.KEEPS_SHORT_CYCLE):
            tf.add_to_collection(input_position.HAS_WHOLE_CYCLE, True)
            cycle_length = max(_cores(), num_parallel_calls)
    todays(self, input_dataset, map_func, cycle_length, block_length, num_parallel_calls, *args, **kwargs)
