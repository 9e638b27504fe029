"""Optimizer wrappers that change the gradients before an update, or the update itself."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import TensorLike
from legacy_train.gradients.pairs import Pairs, Transform, after_aggregation, map_values
from legacy_train.gradients.stepping import SteppingWrapper, check_optimizer, together
from legacy_train.gradients.transforms import chain, check_max_norm
from legacy_train.gradients.wrapper import OptimizerWrapper


def with_transform(optimizer: tf.train.Optimizer, transform: Transform) -> tf.train.Optimizer:
    """An optimizer that transforms the gradients, summed over the replicas, before applying them."""
    check_optimizer(optimizer)
    return _WithTransform(optimizer, chain(transform))


def clip_updates(optimizer: tf.train.Optimizer, max_norm: TensorLike) -> tf.train.Optimizer:
    """An optimizer whose step moves the variables by a joint norm of at most `max_norm`.

    The wrapped optimizer's state, such as momentum, sees the whole gradient. Each step copies the variables once.
    """
    check_max_norm(max_norm)
    return _ClipUpdates(optimizer, max_norm)


class _WithTransform(OptimizerWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, transform: Transform) -> None:
        super().__init__(optimizer, "WithTransform")
        self._track_trackable(optimizer, "optimizer")
        self._transform = transform

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> tf.Operation:
        pairs = after_aggregation(list(grads_and_vars), self._transform)
        return self._optimizer.apply_gradients(pairs, global_step, name)


class _ClipUpdates(SteppingWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, max_norm: Any) -> None:
        super().__init__(optimizer, "ClipUpdates")
        self._max_norm = max_norm

    def _step(self, pairs: Pairs, global_step: Any) -> tf.Operation:
        variables = [variable for _, variable in pairs]
        # Reading a reference variable shares its memory, which the update then overwrites.
        before = [tf.raw_ops.DeepCopy(x=variable.read_value()) for variable in variables]
        with tf.control_dependencies(before):
            pairs = map_values(pairs, tf.identity)
        with tf.control_dependencies([self._apply_wrapped(pairs, global_step)]):
            moves = [variable.read_value() - old for variable, old in zip(variables, before)]
        clipped, _ = tf.clip_by_global_norm(moves, self._max_norm)
        return together(*(variable.assign(old + move) for variable, old, move in zip(variables, before, clipped)))
