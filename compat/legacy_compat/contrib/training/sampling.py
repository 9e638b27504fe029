"""Changing how often each example is seen."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training import moving_averages


def resample_at_rate(
    inputs: Any, rates: Any, scope: Any = None, seed: Any = None, back_prop: bool = False
) -> list[Any]:
    """Repeats each row a Poisson number of times, with its rate as the mean. As in 1.15, `back_prop` has no effect."""
    with tf.name_scope(scope, "resample_at_rate"):
        rates = tf.convert_to_tensor(rates)
        counts = tf.cast(tf.random.poisson(rates, (), rates.dtype, seed), tf.int32)
        rows = tf.repeat(tf.range(tf.size(counts)), counts)
        return [tf.gather(values, rows) for values in inputs]


def weighted_resample(
    inputs: Any, weights: Any, overall_rate: Any, scope: Any = None, mean_decay: float = 0.999, seed: Any = None
) -> tuple[list[Any], tf.Tensor]:
    """Resamples in proportion to `weights`, against their moving mean. Returns the rows and the rate of each."""
    with tf.variable_scope(scope, "estimate_mean", inputs):
        weights = tf.convert_to_tensor(weights)
        local = [tf.GraphKeys.LOCAL_VARIABLES]
        mean = tf.get_variable(
            "estimated_mean", initializer=tf.zeros([], weights.dtype), trainable=False, collections=local
        )
        mean = moving_averages.assign_moving_average(mean, tf.reduce_mean(weights), mean_decay, zero_debias=True)
        rates = weights * overall_rate / mean
        rates, *rows = resample_at_rate([rates, *inputs], rates, seed=seed)
        return rows, rates


def rejection_sample(
    tensors: Any,
    accept_prob_fn: Callable[[Any], Any],
    batch_size: int,
    queue_threads: int = 1,
    enqueue_many: bool = False,
    prebatch_capacity: int = 16,
    prebatch_threads: int = 1,
    runtime_checks: bool = False,
    name: str | None = None,
) -> Any:
    """Batches examples, keeping each with the probability that `accept_prob_fn(tensors)` gives."""
    with tf.name_scope(name, "rejection_sample"):
        example = [tf.convert_to_tensor(tensor) for tensor in tensors]
        if enqueue_many:
            single = tf.train.batch(example, 1, prebatch_threads, prebatch_capacity, enqueue_many=True)
            example = [tensor[0] for tensor in tf.nest.flatten(single)]
        chance = tf.convert_to_tensor(accept_prob_fn(example))
        checks = [tf.assert_non_negative(chance), tf.assert_less_equal(chance, 1.0)] if runtime_checks else []
        with tf.control_dependencies(checks):
            keep = tf.random.uniform([]) < chance
        return tf.nest.flatten(tf.train.maybe_batch(example, keep, batch_size, queue_threads))


def stratified_sample(
    tensors: Any,
    labels: Any,
    target_probs: Any,
    batch_size: int,
    init_probs: Any = None,
    enqueue_many: bool = False,
    queue_capacity: int = 16,
    threads_per_queue: int = 1,
    name: str | None = None,
) -> tuple[list[tf.Tensor], tf.Tensor]:
    """Batches examples, dropping some so that the classes come at `target_probs`. Returns the data and the labels."""
    with tf.name_scope(name, "stratified_sample"):
        rows = [tf.convert_to_tensor(values) for values in (*tensors, labels)]
        rows = rows if enqueue_many else [values[None] for values in rows]
        rows[-1].shape.assert_has_rank(1)
        wanted = tf.convert_to_tensor(target_probs, tf.float32)
        wanted.shape.assert_is_fully_defined()
        if init_probs is None:
            seen = tf.Variable(tf.fill(wanted.shape, tf.constant(10, tf.int64)), False, name="class_count")
            counts = seen.assign_add(tf.reduce_sum(tf.one_hot(rows[-1], tf.size(wanted), dtype=tf.int64), 0))
            init_probs = tf.cast(counts / tf.reduce_sum(counts), tf.float32)
        given = tf.convert_to_tensor(init_probs, tf.float32)
        given.shape.assert_is_compatible_with(wanted.shape)
        checks = [tf.assert_near(tf.reduce_sum(probs), 1.0, atol=1e-6) for probs in (given, wanted)]
        checks += [tf.assert_non_negative(values) for values in (given, wanted, rows[-1])]
        checks.append(tf.Assert(tf.reduce_all((given > 0) | (wanted <= 0)), ["A wanted class never occurs:", given]))
        with tf.control_dependencies(checks):
            ratios = tf.div_no_nan(wanted, given)
            keep = tf.random.uniform(tf.shape(rows[-1])) < tf.gather(ratios / tf.reduce_max(ratios), rows[-1])
        room = max(queue_capacity, batch_size)
        *data, classes = tf.train.maybe_batch(rows, keep, batch_size, threads_per_queue, room, enqueue_many=True)
        return data, classes
