"""Lists of (gradient, variable) pairs, whose gradients may be None or sparse."""

from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

Pairs = list[tuple[Any, Any]]


def with_gradients(pairs: Pairs, gradients: Iterable[Any]) -> Pairs:
    return [(gradient, variable) for gradient, (_, variable) in zip(gradients, pairs)]


def values_of(gradient: Any) -> tf.Tensor:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def on_values(gradient: Any, function: Callable[[tf.Tensor], tf.Tensor]) -> Any:
    """Applies `function` to a gradient's numbers. None stays None, and a sparse gradient stays sparse."""
    if gradient is None:
        return None
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(function(gradient.values), gradient.indices, gradient.dense_shape)
    return function(gradient)


def map_values(pairs: Pairs, function: Callable[[tf.Tensor], tf.Tensor]) -> Pairs:
    return [(on_values(gradient, function), variable) for gradient, variable in pairs]


def global_norm(pairs: Pairs) -> tf.Tensor:
    return tf.linalg.global_norm([gradient for gradient, _ in pairs])


def after_aggregation(pairs: Pairs, transform: Callable[[Pairs], Pairs]) -> Pairs:
    """Applies `transform` once, to the sum of the replicas' gradients, and gives what to pass to `apply_gradients`."""
    context = tf.distribute.get_replica_context()
    if context is None or context.num_replicas_in_sync == 1:
        return transform(pairs)

    def transform_sum(strategy: Any, everyone: Pairs) -> list[Any]:
        present = [(gradient, variable) for gradient, variable in everyone if gradient is not None]
        sums = iter(strategy.extended.batch_reduce_to(tf.distribute.ReduceOp.SUM, present))
        summed = [None if g is None else strategy.experimental_local_results(next(sums))[0] for g, _ in everyone]
        return [Opaque(transform(with_gradients(everyone, summed)))]

    (result,) = context.merge_call(transform_sum, args=(pairs,))
    # The optimizer sums over the replicas again, so one of them hands in the whole and the others nothing.
    is_first = tf.equal(context.replica_id_in_sync_group, 0)
    return map_values(result.value, lambda values: values * tf.cast(is_first, values.dtype))


class Opaque:
    """Carries a value out of `merge_call` without its variables being swapped for one replica's copies."""

    def __init__(self, value: Any) -> None:
        self.value = value
