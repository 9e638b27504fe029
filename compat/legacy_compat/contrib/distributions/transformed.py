"""Distributions made by changing another one."""

import math
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import tensor_util
from tensorflow.python.ops.distributions.identity_bijector import Identity
from tensorflow.python.util import deprecation

from legacy_compat.contrib.distributions import composed_bijectors, scalar_bijectors
from legacy_compat.contrib.distributions.base import NOT_REPARAMETERIZED, Distribution, as_tensors, kl_between


def event_rank(distribution: Any) -> int:
    rank = distribution.event_shape.rank
    if rank is None:
        raise ValueError(f"The rank of the events of {distribution.name} must be known when the graph is built.")
    return rank


def sum_last(values: tf.Tensor, axes: int) -> tf.Tensor:
    return tf.reduce_sum(values, list(range(-axes, 0))) if axes else values


class Derived(Distribution):
    """Has the type, and unless it says otherwise the shapes, of `self.distribution`."""

    def _derive(self, arguments: dict[str, Any], source: Any, kind: Any = None) -> None:
        self.distribution = source
        with deprecation.silence():
            Distribution.__init__(
                self,
                source.dtype,
                kind or source.reparameterization_type,
                arguments["validate_args"],
                arguments.get("allow_nan_stats", source.allow_nan_stats),
                arguments,
                name=arguments["name"] or type(self).__name__,
            )

    def _batch_shape(self) -> tf.TensorShape:
        return self.distribution.batch_shape

    def _batch_shape_tensor(self) -> tf.Tensor:
        return self.distribution.batch_shape_tensor()

    def _event_shape(self) -> tf.TensorShape:
        return self.distribution.event_shape

    def _event_shape_tensor(self) -> tf.Tensor:
        return self.distribution.event_shape_tensor()


def _static(shape: tf.Tensor) -> tf.TensorShape:
    return tensor_util.constant_value_as_shape(shape)


class TransformedDistribution(Derived):
    """`bijector.forward` of the draws. `batch_shape` and `event_shape` repeat a distribution that has none."""

    def __init__(
        self,
        distribution: Any,
        bijector: Any = None,
        batch_shape: Any = None,
        event_shape: Any = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self._derive(dict(locals()), distribution)
        self.bijector = bijector or Identity(validate_args)
        self._more_batch = self._repeats(batch_shape, distribution.batch_shape, "batch_shape")
        self._more_event = self._repeats(event_shape, distribution.event_shape, "event_shape")
        self._added_axes = _static(self._more_event).rank

    @staticmethod
    def _repeats(shape: Any, own: tf.TensorShape, name: str) -> tf.Tensor:
        shape = tf.convert_to_tensor([] if shape is None else shape, tf.int32)
        if own.rank and _static(shape).rank:
            raise ValueError(f"{name} can be given only if the distribution's own is scalar, but that is {own}.")
        return shape

    def _batch_shape(self) -> tf.TensorShape:
        return _static(self._more_batch).concatenate(self.distribution.batch_shape)

    def _batch_shape_tensor(self) -> tf.Tensor:
        return tf.concat([self._more_batch, self.distribution.batch_shape_tensor()], 0)

    def _event_shape(self) -> tf.TensorShape:
        return self.bijector.forward_event_shape(_static(self._more_event).concatenate(self.distribution.event_shape))

    def _event_shape_tensor(self) -> tf.Tensor:
        before = tf.concat([self._more_event, self.distribution.event_shape_tensor()], 0)
        return self.bijector.forward_event_shape_tensor(before)

    def _rotated(self, values: tf.Tensor, direction: int) -> tf.Tensor:
        """The added axes of an event are drawn before the distribution's own batch, and belong after it."""
        batch_axes = self.distribution.batch_shape.rank
        if not (self._added_axes and batch_axes):
            return values
        first = tf.rank(values) - batch_axes - self._added_axes
        moved = tf.roll(tf.range(first, tf.rank(values)), direction * batch_axes, 0)
        return tf.transpose(values, tf.concat([tf.range(first), moved], 0))

    def _call_sample_n(self, sample_shape: Any, seed: int | None, name: str, **kwargs: Any) -> tf.Tensor:
        # The result is the bijector's own tensor, so that `log_prob` finds its inverse in the bijector's cache.
        with self._name_scope(name):
            sample_shape, _ = self._expand_sample_shape_to_vector(tf.convert_to_tensor(sample_shape, tf.int32), "n")
            drawn = self.distribution.sample(tf.concat([sample_shape, self._more_batch, self._more_event], 0), seed)
            drawn = self._rotated(drawn, 1)
            event = _static(self._more_event).concatenate(self.distribution.event_shape)
            drawn.set_shape(_static(sample_shape).concatenate(self.batch_shape).concatenate(event))
            return self._set_sample_static_shape(self.bijector.forward(drawn), sample_shape)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        def through(source: tf.Tensor, volume: tf.Tensor) -> tf.Tensor:
            density = self._rotated(self.distribution.log_prob(self._rotated(source, -1)), 1)
            total = sum_last(density, self._added_axes) + tf.cast(volume, density.dtype)
            if value.shape.rank is not None and self.batch_shape.rank is not None:
                leading = value.shape[: max(value.shape.rank - event_rank(self), 0)]
                total.set_shape(tf.broadcast_static_shape(leading, self.distribution.batch_shape))
            return total

        source = self.bijector.inverse(value)
        volume = self.bijector.inverse_log_det_jacobian(value, event_ndims=event_rank(self))
        if self.bijector._is_injective:
            return through(source, volume)
        return tf.reduce_logsumexp(tf.stack(list(map(through, source, volume))), 0)

    def _check_ordered(self) -> None:
        if self._added_axes or not self.bijector._is_injective:
            raise NotImplementedError("That needs a bijector that is one to one, and no event_shape.")

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        self._check_ordered()
        return self.distribution.cdf(self.bijector.inverse(value))

    def _log_cdf(self, value: tf.Tensor) -> tf.Tensor:
        self._check_ordered()
        return self.distribution.log_cdf(self.bijector.inverse(value))

    def _survival_function(self, value: tf.Tensor) -> tf.Tensor:
        self._check_ordered()
        return self.distribution.survival_function(self.bijector.inverse(value))

    def _log_survival_function(self, value: tf.Tensor) -> tf.Tensor:
        self._check_ordered()
        return self.distribution.log_survival_function(self.bijector.inverse(value))

    def _quantile(self, value: tf.Tensor) -> tf.Tensor:
        self._check_ordered()
        return self.bijector.forward(self.distribution.quantile(value))

    def _entropy(self) -> tf.Tensor:
        if not (self.bijector.is_constant_jacobian and self.bijector._is_injective):
            raise NotImplementedError("The entropy needs a bijector that is one to one, with a constant Jacobian.")
        anywhere = tf.zeros(tf.concat([self.batch_shape_tensor(), self.event_shape_tensor()], 0), self.dtype)
        anywhere.set_shape(self.batch_shape.concatenate(self.event_shape))
        volume = self.bijector.inverse_log_det_jacobian(anywhere, event_ndims=event_rank(self))
        repeated = self.distribution.entropy() * tf.cast(tf.reduce_prod(self._more_event), self.dtype)
        return repeated - volume + sum_last(anywhere, event_rank(self))


class SinhArcsinh(TransformedDistribution):
    """A normal, or another distribution, with a skew and with heavier or lighter tails."""

    def __init__(
        self,
        loc: Any,
        scale: Any,
        skewness: Any = None,
        tailweight: Any = None,
        distribution: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "SinhArcsinh",
    ) -> None:
        arguments = dict(locals())
        parts = as_tensors(loc, scale, 0.0 if skewness is None else skewness, 1.0 if tailweight is None else tailweight)
        self.loc, self.scale, self.skewness, self.tailweight = parts
        zero = tf.zeros([], self.loc.dtype)
        # The scale is such that, without a skew, two deviations are where a normal has them.
        stretch = 2 * self.scale / tf.sinh(math.asinh(2) * self.tailweight)
        steps = [
            scalar_bijectors.AffineScalar(self.loc, stretch, validate_args),
            scalar_bijectors.SinhArcsinh(self.skewness, self.tailweight, validate_args),
        ]
        super().__init__(
            distribution or tf.distributions.Normal(zero, zero + 1, allow_nan_stats=allow_nan_stats),
            composed_bijectors.Chain(steps),
            batch_shape=tf.shape(sum(parts)),
            validate_args=validate_args,
            name=name,
        )
        self._parameters = arguments


class Independent(Derived):
    """Takes the last axes of a batch as one event. By default, that is all but the first."""

    def __init__(
        self,
        distribution: Any,
        reinterpreted_batch_ndims: Any = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self._derive(dict(locals()), distribution)
        rank = distribution.batch_shape.rank
        if reinterpreted_batch_ndims is None:
            axes = None if rank is None else max(rank - 1, 0)
        else:
            axes = tf.get_static_value(reinterpreted_batch_ndims)
        if axes is None or (rank is not None and axes > rank):
            raise ValueError(f"reinterpreted_batch_ndims must be known, and at most the batch's rank of {rank}.")
        self.reinterpreted_batch_ndims = int(axes)

    def _parts(self, batch: Any, rank: Any) -> tuple[Any, Any]:
        split = rank - self.reinterpreted_batch_ndims
        return batch[:split], batch[split:]

    def _static_parts(self) -> tuple[Any, Any]:
        batch = self.distribution.batch_shape
        if batch.rank is None:
            return batch, tf.TensorShape([None] * self.reinterpreted_batch_ndims)
        return self._parts(batch, batch.rank)

    def _batch_shape(self) -> tf.TensorShape:
        return self._static_parts()[0]

    def _event_shape(self) -> tf.TensorShape:
        return self._static_parts()[1].concatenate(self.distribution.event_shape)

    def _batch_shape_tensor(self) -> tf.Tensor:
        batch = self.distribution.batch_shape_tensor()
        return self._parts(batch, tf.size(batch))[0]

    def _event_shape_tensor(self) -> tf.Tensor:
        batch = self.distribution.batch_shape_tensor()
        return tf.concat([self._parts(batch, tf.size(batch))[1], self.distribution.event_shape_tensor()], 0)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return self.distribution.sample(n, seed)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return sum_last(self.distribution.log_prob(value), self.reinterpreted_batch_ndims)

    def _entropy(self) -> tf.Tensor:
        return sum_last(self.distribution.entropy(), self.reinterpreted_batch_ndims)

    def _mean(self) -> tf.Tensor:
        return self.distribution.mean()

    def _mode(self) -> tf.Tensor:
        return self.distribution.mode()

    def _variance(self) -> tf.Tensor:
        return self.distribution.variance()

    def _stddev(self) -> tf.Tensor:
        return self.distribution.stddev()


@kl_between(Independent, Independent)
def _divergence(a: Independent, b: Independent, name: str | None = None) -> tf.Tensor:
    if not a.event_shape.is_compatible_with(b.event_shape):
        raise ValueError(f"The events have different shapes: {a.event_shape} and {b.event_shape}.")
    if a.reinterpreted_batch_ndims != b.reinterpreted_batch_ndims:
        raise NotImplementedError("Both must take the same number of batch axes as their event.")
    parts = tf.distributions.kl_divergence(a.distribution, b.distribution, name=name)
    return sum_last(parts, a.reinterpreted_batch_ndims)


class QuantizedDistribution(Derived):
    """Rounds the draws up to whole numbers, and clips them to `low` and `high`."""

    def __init__(
        self,
        distribution: Any,
        low: Any = None,
        high: Any = None,
        validate_args: bool = False,
        name: str = "QuantizedDistribution",
    ) -> None:
        self._derive(dict(locals()), distribution, NOT_REPARAMETERIZED)
        self.low, self.high = (None if end is None else tf.convert_to_tensor(end, self.dtype) for end in (low, high))
        self._first = tf.constant(-math.inf, self.dtype) if low is None else self.low
        with tf.control_dependencies([tf.assert_less(self._first, high)] if validate_args and high is not None else []):
            self._last = tf.identity(tf.constant(math.inf, self.dtype) if high is None else self.high)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return tf.minimum(tf.maximum(tf.ceil(self.distribution.sample(n, seed)), self._first), self._last)

    def _clipped(self, function: Any, whole: tf.Tensor, below: float, above: float) -> tf.Tensor:
        return tf.where_v2(whole >= self._first, tf.where_v2(whole < self._last, function(whole), above), below)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return self._clipped(self.distribution.cdf, tf.floor(value), 0, 1)

    def _log_cdf(self, value: tf.Tensor) -> tf.Tensor:
        return self._clipped(self.distribution.log_cdf, tf.floor(value), -math.inf, 0)

    def _survival_function(self, value: tf.Tensor) -> tf.Tensor:
        return self._clipped(self.distribution.survival_function, tf.ceil(value), 1, 0)

    def _log_survival_function(self, value: tf.Tensor) -> tf.Tensor:
        return self._clipped(self.distribution.log_survival_function, tf.ceil(value), 0, -math.inf)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        # A difference of two tails: the smaller side keeps more digits.
        left, right = self._log_cdf(value), self._log_survival_function(value)
        outer = tf.where_v2(left < right, left, self._log_survival_function(value - 1))
        inner = tf.where_v2(left < right, self._log_cdf(value - 1), right)
        return outer + tf.log1p(-tf.exp(inner - outer))
