"""Statistics of samples, running moments, conjugate normals and streams of seeds."""

import hashlib
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

_ROUNDINGS = {"lower": tf.ceil, "higher": tf.floor, "nearest": tf.round}


def percentile(
    x: Any,
    q: Any,
    axis: Any = None,
    interpolation: str | None = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: str | None = None,
) -> tf.Tensor:
    """The value `q` percent of the way up. It is one of the values: the `nearest`, `lower` or `higher`."""
    if interpolation not in (None, *_ROUNDINGS):
        raise ValueError(f"interpolation must be one of {', '.join(_ROUNDINGS)}, not {interpolation!r}.")
    with tf.name_scope(name, "percentile"):
        x, q = tf.convert_to_tensor(x), tf.cast(q, tf.float64)
        q.shape.assert_has_rank(0)
        rows = tf.reshape(x, [-1])
        if axis is not None:
            axes = [one % x.shape.rank for one in np.atleast_1d(tf.get_static_value(axis))]
            kept = [one for one in range(x.shape.rank) if one not in axes]
            rows = tf.reshape(tf.transpose(x, kept + axes), [*(tf.shape(x)[one] for one in kept), -1])
        last = tf.shape(rows)[-1] - 1
        with tf.control_dependencies([tf.Assert((q >= 0) & (q <= 100), [q])] if validate_args else []):
            from_top = _ROUNDINGS[interpolation or "nearest"](tf.cast(last, tf.float64) * (1 - q / 100))
        found = tf.sort(rows, direction="DESCENDING")[..., tf.clip_by_value(tf.cast(from_top, tf.int32), 0, last)]
        like = tf.reduce_max(x, axis, keep_dims)
        return tf.ensure_shape(tf.reshape(found, tf.shape(like)), like.shape)


def assign_moving_mean_variance(
    mean_var: Any, variance_var: Any, value: Any, decay: Any, name: str | None = None
) -> tuple[tf.Tensor, tf.Tensor]:
    """Moves a running mean and variance towards `value`, and gives both."""
    with tf.name_scope(name, "assign_moving_mean_variance"):
        gap = tf.convert_to_tensor(value, mean_var.dtype.base_dtype) - mean_var
        with tf.control_dependencies([gap]):
            mean = tf.assign_add(mean_var, (1 - decay) * gap)
            return mean, tf.assign(variance_var, decay * (variance_var + (1 - decay) * tf.square(gap)))


def assign_log_moving_mean_exp(log_mean_exp_var: Any, log_value: Any, decay: Any, name: str | None = None) -> Any:
    """A running mean, with it and its values kept as logarithms."""
    with tf.name_scope(name, "assign_log_moving_mean_exp"):
        decay = tf.convert_to_tensor(decay, log_mean_exp_var.dtype.base_dtype)
        old, new = log_mean_exp_var + tf.log(decay), log_value + tf.log1p(-decay)
        return tf.assign(log_mean_exp_var, tf.maximum(old, new) + tf.nn.softplus(-tf.abs(old - new)))


def moving_mean_variance(value: Any, decay: Any, collections: Any = None, name: str | None = None) -> Any:
    """As `assign_moving_mean_variance`, with new variables that start at zero."""
    with tf.variable_scope(name, "moving_mean_variance"):
        value = tf.convert_to_tensor(value)
        mean, variance = (
            tf.get_variable(role, value.shape, value.dtype, tf.zeros_initializer(), None, False, collections)
            for role in ("moving_mean", "moving_variance")
        )
        return assign_moving_mean_variance(mean, variance, value, decay)


def normal_conjugates_known_scale_posterior(prior: Any, scale: Any, s: Any, n: Any) -> Any:
    """The normal over a mean, after `n` observations of deviation `scale` that sum to `s`."""
    if not isinstance(prior, tf.distributions.Normal):
        raise TypeError(f"prior must be a Normal, not {type(prior).__name__}.")
    before, each = prior.scale**-2, tf.convert_to_tensor(scale, prior.dtype) ** -2
    precision = before + tf.cast(n, prior.dtype) * each
    return tf.distributions.Normal((prior.loc * before + s * each) / precision, tf.rsqrt(precision))


def normal_conjugates_known_scale_predictive(prior: Any, scale: Any, s: Any, n: Any) -> Any:
    """The normal over the next observation."""
    posterior = normal_conjugates_known_scale_posterior(prior, scale, s, n)
    return tf.distributions.Normal(posterior.loc, tf.sqrt(tf.square(posterior.scale) + tf.square(scale)))


class SeedStream:
    """Each call gives another seed, decided by `seed` and `salt`; or None if `seed` is None."""

    def __init__(self, seed: Any, salt: str) -> None:
        self.original_seed: Any = seed.original_seed if isinstance(seed, SeedStream) else seed
        self.salt = salt
        self._calls = 0

    def __call__(self) -> int | None:
        self._calls += 1
        if self.original_seed is None:
            return None
        return int(hashlib.sha512(repr((self.original_seed, self._calls, self.salt)).encode()).hexdigest(), 16)
