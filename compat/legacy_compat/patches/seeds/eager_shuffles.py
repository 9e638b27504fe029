"""Under eager execution, each loop over a seeded `shuffle` starts its order afresh, as in 1.15."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python import tf2
from tensorflow.python.data.ops import shuffle_op

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


def _has_seeded_shuffle(dataset: Any) -> bool:
    seen = set()
    waiting = [dataset]
    while waiting:
        stage = waiting.pop()
        stage = getattr(stage, "_dataset", stage)  # Version 1 wraps each stage.
        if isinstance(stage, shuffle_op._ShuffleDataset) and (stage._seed or stage._seed2):
            return True
        if id(stage) not in seen:
            seen.add(id(stage))
            waiting += stage._inputs()
    return False


@patch.wrap("tensorflow.python.data.ops.iterator_ops:OwnedIterator._create_iterator")
def _over_a_new_pipeline(todays: Function, self: Any, dataset: Any) -> None:
    """TensorFlow builds a pipeline, with its count of epochs, once for each last stage."""
    if tf.executing_eagerly() and not tf2.enabled() and _has_seeded_shuffle(dataset):
        dataset = dataset.with_options(tf.data.Options())
    todays(self, dataset)
