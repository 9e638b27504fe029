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
def _init(todays: Function, self: Any, dataset: Any, function: Any, cycle: Any, /, *args: Any, **kwargs: Any) -> None:
    from legacy_train.runtime import input_position

    calls = args[1]
    is_unstated = type(cycle) is int and cycle == tf.data.experimental.AUTOTUNE and type(calls) is int
    with tf.init_scope():  # It may be inside another stage's function.
        if is_unstated and not tf.get_collection(input_position.KEEPS_SHORT_CYCLE):
            tf.add_to_collection(input_position.HAS_WHOLE_CYCLE, True)
            cycle = max(_cores(), calls)
    todays(self, dataset, function, cycle, *args, **kwargs)
