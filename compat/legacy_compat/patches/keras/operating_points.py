"""`SensitivityAtSpecificity` and its twin take the threshold that comes closest, as in 1.15.

Today they take the best of those that reach the given value.
"""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.mechanism.patch import Patch

patch = Patch(tf=1)


def _at_the_closest(self: Any, constrained: tf.Tensor, dependent: tf.Tensor, predicate: Any) -> tf.Tensor:
    return tf.gather(dependent, tf.argmin(tf.abs(constrained - self.value)))


patch.put(
    "tf_keras.src.metrics.confusion_metrics:{SensitivityAtSpecificity,SpecificityAtSensitivity}"
    "._find_max_under_constraint",
    _at_the_closest,
)
