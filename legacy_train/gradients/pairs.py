"""Lists of (gradient, variable) pairs, whose gradients may be None or sparse."""

from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

Pairs = list[tuple[Any, Any]]
Transform = Callable[[Iterable[tuple[Any, Any]]], Pairs]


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


def clip_together(pairs: Iterable[tuple[Any, Any]], max_norm: Any) -> tuple[Pairs, tf.Tensor]:
    """Also gives the norm. As in 1.15, a row that a sparse gradient repeats counts as several rows."""
    pairs = list(pairs)
    clipped, norm = tf.clip_by_global_norm([gradient for gradient, _ in pairs], max_norm)
    return with_gradients(pairs, clipped), norm


def merge_repeated_rows(gradient: Any) -> Any:
    """Gives a sparse gradient the norm of its dense form."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, places = tf.unique(gradient.indices)
    return tf.IndexedSlices(tf.unsorted_segment_sum(gradient.values, places, tf.size(rows)), rows, gradient.dense_shape)


def sum_over_replicas(strategy: Any, everyone: Pairs) -> Pairs:
    present = [(gradient, variable) for gradient, variable in everyone if gradient is not None]
    sums = iter(strategy.extended.batch_reduce_to(tf.distribute.ReduceOp.SUM, present))
    return [(None if g is None else strategy.experimental_local_results(next(sums))[0], v) for g, v in everyone]


def share_of_sum(summed: Pairs) -> Pairs:
    """The optimizer sums over the replicas again, so one of them hands in the whole and the others nothing."""
    is_first = tf.equal(tf.distribute.get_replica_context().replica_id_in_sync_group, 0)
    return map_values(summed, lambda values: values * tf.cast(is_first, values.dtype))


def after_aggregation(pairs: Pairs, transform: Callable[[Pairs], Pairs]) -> Pairs:
    """Applies `transform` once, to the sum of the replicas' gradients, and gives what to pass to `apply_gradients`."""
    context = tf.distribute.get_replica_context()
    if context is None or context.num_replicas_in_sync == 1:
        return transform(pairs)

    def transform_sum(strategy: Any, everyone: Pairs) -> list[Any]:
        return [Opaque(transform(sum_over_replicas(strategy, everyone)))]

    (result,) = context.merge_call(transform_sum, args=(pairs,))
    return share_of_sum(result.value)


class Opaque:
    """Carries a value out of `merge_call` without its variables being swapped for one replica's copies."""

    def __init__(self, value: Any) -> None:
        self.value = value
