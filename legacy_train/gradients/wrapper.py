"""The base of optimizers that wrap another."""

from typing import Any

import tensorflow.compat.v1 as tf


class OptimizerWrapper(tf.train.Optimizer):
    """Hands everything to the wrapped optimizer. A subclass overrides what it changes."""

    def __init__(self, optimizer: tf.train.Optimizer, name: str, use_locking: bool = False) -> None:
        super().__init__(use_locking, name)
        self._optimizer = optimizer

    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._optimizer.compute_gradients(*args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> tf.Operation:
        return self._optimizer.apply_gradients(grads_and_vars, global_step, name)

    def get_slot(self, var: tf.Variable, name: str) -> tf.Variable | None:
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._optimizer.get_slot_names()

    def variables(self) -> list[tf.Variable]:
        return self._optimizer.variables()
