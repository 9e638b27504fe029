"""A learning rate that warms up and then falls in stages."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf


def piecewise_learning_rate(
    base_rate: float,
    boundaries: Sequence[float],
    factors: Sequence[float],
    *,
    warmup: float = 0,
    steps_per_epoch: float = 1,
    batch_size: int | None = None,
    base_batch_size: int = 256,
) -> Callable[[Any], tf.Tensor]:
    """A function from the step to `base_rate * batch_size / base_batch_size * factor`.

    `factors[0]` holds at first, and `factors[i + 1]` from `boundaries[i]` on. Until `warmup` the rate rises in a line
    from 0. Both count steps, or epochs if `steps_per_epoch` is given. Without `batch_size` the rate is not scaled.
    """
    if len(factors) != len(boundaries) + 1:
        raise ValueError(f"{len(boundaries)} boundaries need {len(boundaries) + 1} factors, not {len(factors)}.")
    if any(earlier >= later for earlier, later in zip(boundaries, boundaries[1:])):
        raise ValueError(f"boundaries must increase, but are {list(boundaries)}.")
    if not warmup >= 0:
        raise ValueError(f"warmup must not be negative, but is {warmup}.")
    sizes = {"steps_per_epoch": steps_per_epoch, "batch_size": batch_size, "base_batch_size": base_batch_size}
    for name, size in sizes.items():
        if size is not None and not size > 0:
            raise ValueError(f"{name} must be positive, not {size}.")
    peak = base_rate if batch_size is None else base_rate * batch_size / base_batch_size
    rates = [peak * factor for factor in factors]
    starts = [boundary * steps_per_epoch for boundary in boundaries]

    def rate_at(step: Any) -> tf.Tensor:
        now = tf.cast(step, tf.float64)
        stage = tf.reduce_sum(tf.cast(now >= tf.constant(starts, tf.float64), tf.int32))
        rate = tf.gather(tf.constant(rates, tf.float64), stage)
        if warmup:
            rate *= tf.minimum(now / (warmup * steps_per_epoch), 1)
        return tf.cast(rate, tf.float32)

    return rate_at
