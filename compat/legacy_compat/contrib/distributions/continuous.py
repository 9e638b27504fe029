"""Distributions of one real number."""

import math
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import special_math

from legacy_compat.contrib.distributions.base import (
    NOT_REPARAMETERIZED,
    REPARAMETERIZED,
    Shaped,
    as_tensors,
    positive,
)

_Gamma: Any = tf.distributions.Gamma


class _Located(Shaped):
    def _locate(self, arguments: dict[str, Any]) -> None:
        self.loc, scale = as_tensors(arguments["loc"], arguments["scale"])
        self.scale = positive(scale, arguments["validate_args"])
        self._start(arguments, REPARAMETERIZED, self.loc, self.scale)

    def _standardised(self, value: tf.Tensor) -> tf.Tensor:
        return (value - self.loc) / self.scale

    def _mode(self) -> tf.Tensor:
        return self.loc + self._zeros


class Logistic(_Located):
    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Logistic"
    ) -> None:
        self._locate(dict(locals()))

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return self._quantile(self._open_uniform(n, seed))

    def _quantile(self, p: tf.Tensor) -> tf.Tensor:
        return self.loc + self.scale * (tf.log(p) - tf.log1p(-p))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return self._log_cdf(value) + self._log_survival_function(value) - tf.log(self.scale)

    def _log_cdf(self, value: tf.Tensor) -> tf.Tensor:
        return tf.log_sigmoid(self._standardised(value))

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(self._standardised(value))

    def _log_survival_function(self, value: tf.Tensor) -> tf.Tensor:
        return tf.log_sigmoid(-self._standardised(value))

    def _survival_function(self, value: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(-self._standardised(value))

    def _entropy(self) -> tf.Tensor:
        return 2 + tf.log(self.scale + self._zeros)

    def _mean(self) -> tf.Tensor:
        return self._mode()

    def _stddev(self) -> tf.Tensor:
        return (self.scale + self._zeros) * (math.pi / math.sqrt(3))


class Cauchy(_Located):
    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Cauchy"
    ) -> None:
        self._locate(dict(locals()))

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return self._quantile(self._open_uniform(n, seed))

    def _quantile(self, p: tf.Tensor) -> tf.Tensor:
        return self.loc + self.scale * tf.tan(math.pi * (p - 0.5))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return -tf.log1p(tf.square(self._standardised(value))) - tf.log(math.pi * self.scale)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return 0.5 + tf.atan(self._standardised(value)) / math.pi

    def _entropy(self) -> tf.Tensor:
        return tf.log(4 * math.pi * self.scale + self._zeros)

    def _mean(self) -> tf.Tensor:
        if not self.allow_nan_stats:
            raise ValueError("A Cauchy distribution has no mean and no deviation.")
        return self._zeros + math.nan

    def _stddev(self) -> tf.Tensor:
        return self._mean()


class HalfNormal(Shaped):
    def __init__(
        self, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "HalfNormal"
    ) -> None:
        arguments = dict(locals())
        self.scale = positive(as_tensors(scale)[0], validate_args)
        self._start(arguments, REPARAMETERIZED, self.scale)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return tf.abs(self.scale * tf.random.normal(self._sample_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        density = math.log(2 / math.pi) / 2 - tf.log(self.scale) - tf.square(value / self.scale) / 2
        return tf.where_v2(value >= 0, density, -math.inf)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return tf.erf(tf.nn.relu(value) / self.scale / math.sqrt(2))

    def _quantile(self, p: tf.Tensor) -> tf.Tensor:
        return self.scale * special_math.ndtri((p + 1) / 2)

    def _entropy(self) -> tf.Tensor:
        return (math.log(math.pi / 2) + 1) / 2 + tf.log(self.scale)

    def _mean(self) -> tf.Tensor:
        return self.scale * math.sqrt(2 / math.pi)

    def _mode(self) -> tf.Tensor:
        return self._zeros

    def _variance(self) -> tf.Tensor:
        return tf.square(self.scale) * (1 - 2 / math.pi)


class Chi2(_Gamma):
    def __init__(self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2") -> None:
        arguments = dict(locals())
        [self.df] = as_tensors(df)
        super().__init__(self.df / 2, tf.constant(0.5, self.df.dtype), validate_args, allow_nan_stats, name)
        self._parameters = arguments


class Chi2WithAbsDf(Chi2):
    def __init__(
        self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2WithAbsDf"
    ) -> None:
        arguments = dict(locals())
        super().__init__(tf.floor(tf.abs(df)), validate_args, allow_nan_stats, name)
        self._parameters = arguments


class InverseGamma(Shaped):
    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGamma",
    ) -> None:
        arguments = dict(locals())
        self.concentration, self.rate = (positive(value, validate_args) for value in as_tensors(concentration, rate))
        self._start(arguments, NOT_REPARAMETERIZED, self.concentration, self.rate)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return 1 / tf.random.gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        value = positive(value, self.validate_args)
        ratio = self.rate / value
        return self.concentration * tf.log(ratio) - ratio - tf.log(value) - tf.lgamma(self.concentration)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return tf.igammac(self.concentration, self.rate / positive(value, self.validate_args))

    def _entropy(self) -> tf.Tensor:
        shape = self.concentration
        return shape + tf.lgamma(shape) - (shape + 1) * tf.digamma(shape) + tf.log(self.rate)

    def _mean(self) -> tf.Tensor:
        return self._where_defined(self.concentration > 1, self.rate / (self.concentration - 1), "mean")

    def _variance(self) -> tf.Tensor:
        variance = tf.square(self.rate / (self.concentration - 1)) / (self.concentration - 2)
        return self._where_defined(self.concentration > 2, variance, "variance")

    def _mode(self) -> tf.Tensor:
        return self.rate / (self.concentration + 1)


class InverseGammaWithSoftplusConcentrationRate(InverseGamma):
    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGammaWithSoftplusConcentrationRate",
    ) -> None:
        arguments = dict(locals())
        super().__init__(tf.nn.softplus(concentration), tf.nn.softplus(rate), validate_args, allow_nan_stats, name)
        self._parameters = arguments


class Kumaraswamy(Shaped):
    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Kumaraswamy",
    ) -> None:
        arguments = dict(locals())
        both = as_tensors(concentration1, concentration0)
        self.concentration1, self.concentration0 = (positive(value, validate_args) for value in both)
        self._start(arguments, REPARAMETERIZED, *both)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return self._quantile(self._open_uniform(n, seed))

    def _quantile(self, p: tf.Tensor) -> tf.Tensor:
        return (-tf.math.expm1(tf.log1p(-p) / self.concentration0)) ** (1 / self.concentration1)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        a, b = self.concentration1, self.concentration0
        return tf.log(a * b) + (a - 1) * tf.log(value) + (b - 1) * tf.log1p(-(value**a))

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return -tf.math.expm1(self.concentration0 * tf.log1p(-(value**self.concentration1)))

    def _entropy(self) -> tf.Tensor:
        # 1.15's formula, which is not the entropy in the textbooks.
        a, b = self.concentration1, self.concentration0
        harmonic = tf.digamma(b + 1) - tf.digamma(tf.ones_like(b))
        return (1 - 1 / a) + (1 - 1 / b) * harmonic + tf.log(a * b)

    def _moment(self, order: int) -> tf.Tensor:
        power, b = 1 + order / self.concentration1, self.concentration0
        return b * tf.exp(tf.lgamma(power) + tf.lgamma(b) - tf.lgamma(power + b))

    def _mean(self) -> tf.Tensor:
        return self._moment(1)

    def _variance(self) -> tf.Tensor:
        return self._moment(2) - tf.square(self._moment(1))

    def _mode(self) -> tf.Tensor:
        a, b = self.concentration1, self.concentration0
        return self._where_defined((a > 1) & (b > 1), ((a - 1) / (a * b - 1)) ** (1 / a), "mode")


class Deterministic(Shaped):
    """Always `loc`. A value counts as that within `atol + rtol * abs(loc)`."""

    def __init__(
        self,
        loc: Any,
        atol: Any = None,
        rtol: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Deterministic",
    ) -> None:
        arguments = dict(locals())
        self.loc = tf.convert_to_tensor(loc)
        self.loc.shape.with_rank_at_least(self._event_rank)
        self.atol, self.rtol = (tf.convert_to_tensor(0 if tol is None else tol, self.loc.dtype) for tol in (atol, rtol))
        self._slack = self.atol + self.rtol * tf.abs(self.loc)
        self._start(arguments, NOT_REPARAMETERIZED, self.loc)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return tf.broadcast_to(self.loc, self._sample_shape(n))

    def _prob(self, value: tf.Tensor) -> tf.Tensor:
        is_near = tf.abs(value - self.loc) <= self._slack
        return tf.cast(tf.reduce_all(is_near, -1) if self._event_rank else is_near, self.dtype)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        if self._event_rank:
            raise NotImplementedError("A vector has no cdf.")
        return tf.cast(value >= self.loc - self._slack, self.dtype)

    def _entropy(self) -> tf.Tensor:
        return tf.zeros(self.batch_shape_tensor(), self.dtype)

    def _mean(self) -> tf.Tensor:
        return tf.identity(self.loc)

    def _mode(self) -> tf.Tensor:
        return self._mean()

    def _variance(self) -> tf.Tensor:
        return self._zeros


class VectorDeterministic(Deterministic):
    _event_rank = 1
