"""Gradient clipping as `tf.contrib` had it: adaptive, as an optimizer wrapper, and for several tasks."""

from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.ops import assign_moving_average
from legacy_train._types import Tensor, TensorLike, Variable
from legacy_train.gradients.pairs import Pairs, after_aggregation, clip_together, global_norm, map_values
from legacy_train.gradients.wrapper import OptimizerWrapper


def adaptive_clipping_fn(
    std_factor: float = 2.0,
    decay: float = 0.95,
    static_max_norm: float | None = None,
    global_step: Variable | None = None,
    report_summary: bool = False,
    epsilon: float = 1e-8,
    name: str | None = None,
) -> Callable[[Iterable[tuple[Any, Any]]], Pairs]:
    """A `clip_gradients` for `optimize_loss` that learns what a usual gradient norm is.

    It keeps moving averages of the logarithm of the norm and of its square. Gradients whose norm lies more than
    `std_factor` deviations above the mean are scaled down to the mean. `static_max_norm` caps the norm besides, and
    with `global_step` the averages adapt quickly at first.
    """

    def average(variable_name: str, value: tf.Tensor, rate: Any) -> tf.Tensor:
        variable = tf.get_variable(variable_name, [], value.dtype, tf.zeros_initializer(), trainable=False)
        return assign_moving_average(variable, value, rate, zero_debias=False)

    def clip(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        norm = global_norm(pairs)
        with tf.variable_scope(name, "AdaptiveMaxNorm", [norm]):
            size, rate = tf.log(norm + epsilon), decay
            if global_step is not None:
                seen = tf.cast(global_step, tf.float32)
                rate = tf.minimum(decay, seen / (seen + 1.0))
            # A step that overflowed, which loss scaling skips, leaves the averages alone.
            is_finite = tf.is_finite(size)
            size = tf.where(is_finite, size, tf.zeros_like(size))
            rate = tf.where(is_finite, tf.cast(rate, size.dtype), tf.ones_like(size))
            usual = average("mean", size, rate)
            spread = average("sq_mean", tf.square(size), rate) - tf.square(usual)
            limit = tf.exp(usual + std_factor * tf.sqrt(tf.maximum(epsilon, spread)))
        if report_summary:
            tf.summary.scalar("global_norm/adaptive_max_gradient_norm", limit)
        scale = tf.where(norm < limit, tf.ones_like(norm), tf.exp(usual) / norm)
        if static_max_norm is not None:
            scale = tf.minimum(static_max_norm / norm, scale)
        return map_values(pairs, lambda values: values * scale)

    return clip


class _ClipByNorm(OptimizerWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, clip_norm: Any, on_each_replica: bool) -> None:
        super().__init__(optimizer, "ClipByNorm" + optimizer.get_name())
        self._clip_norm, self._on_each_replica = clip_norm, on_each_replica

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> tf.Operation:
        def clip(pairs: Pairs) -> Pairs:
            return clip_together(pairs, self._clip_norm)[0]

        pairs = list(grads_and_vars)
        clipped = clip(pairs) if self._on_each_replica else after_aggregation(pairs, clip)
        return self._optimizer.apply_gradients(clipped, global_step, name)


def clip_gradients_by_norm(optimizer: tf.train.Optimizer, clip_norm: TensorLike) -> tf.train.Optimizer:
    """An optimizer that clips the global norm of the gradients, summed over the replicas, before applying them."""
    return _ClipByNorm(optimizer, clip_norm, on_each_replica=False)


def contrib_clip_gradients_by_norm(optimizer: tf.train.Optimizer, clip_norm: Any) -> tf.train.Optimizer:
    """An optimizer that clips the global norm of each replica's gradients before applying them."""
    return _ClipByNorm(optimizer, clip_norm, on_each_replica=True)


def clip_gradients_by_global_norm(
    gradients_variables: Iterable[tuple[Tensor, Variable]], clip_norm: TensorLike = 20.0
) -> tuple[Pairs, tf.Tensor]:
    """Clips gradients of which some are zero because their task is not in the batch. Returns them and their norm."""
    return clip_together(gradients_variables, clip_norm)
