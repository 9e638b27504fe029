"""Members of TensorFlow's classes under their old names."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.distribute import distribute_lib


def _experimental_run_v2(self: Any, fn: Any, args: Any = (), kwargs: Any = None) -> Any:
    return self.run(fn, args, kwargs)


def apply() -> None:
    distribute_lib.StrategyBase.experimental_run_v2 = _experimental_run_v2
    tf.Operation._outputs = property(lambda self: self.outputs)
