"""Distributions of a count."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import util

from legacy_compat.contrib.distributions.base import NOT_REPARAMETERIZED, Shaped, as_tensors, positive


class Poisson(Shaped):
    def __init__(
        self,
        rate: Any = None,
        log_rate: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Poisson",
    ) -> None:
        arguments = dict(locals())
        if (rate is None) == (log_rate is None):
            raise ValueError("Give one of rate and log_rate.")
        rate, log_rate = as_tensors(rate, log_rate)
        self.rate = tf.exp(log_rate) if rate is None else positive(rate, validate_args)
        self.log_rate = tf.log(self.rate) if log_rate is None else log_rate
        self._start(arguments, NOT_REPARAMETERIZED, self.rate)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return tf.random.poisson(self.rate, [n], self.dtype, seed)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        value = self._counts(value)
        return value * self.log_rate - self.rate - tf.lgamma(value + 1)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        return tf.igammac(self._counts(value) + 1, self.rate)

    def _mean(self) -> tf.Tensor:
        return tf.identity(self.rate)

    def _variance(self) -> tf.Tensor:
        return self._mean()

    def _mode(self) -> tf.Tensor:
        return tf.floor(self.rate)


class Geometric(Shaped):
    """The number of failures before the first success."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Geometric",
    ) -> None:
        arguments = dict(locals())
        self.logits, probs = util.get_logits_and_probs(logits, probs, validate_args=validate_args)
        self.probs = positive(probs, validate_args)
        self._start(arguments, NOT_REPARAMETERIZED, self.probs)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        return tf.floor(tf.log(self._open_uniform(n, seed)) / tf.log1p(-self.probs))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return tf.math.xlogy(tf.floor(self._counts(value)), 1 - self.probs) + tf.log(self.probs)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        tries = tf.nn.relu(tf.floor(self._counts(value)) + 1)
        return -tf.math.expm1(tf.math.xlogy(tries, 1 - self.probs))

    def _entropy(self) -> tf.Tensor:
        return tf.nn.softplus(self.logits) / self.probs - self.logits

    def _mean(self) -> tf.Tensor:
        return tf.exp(-self.logits)

    def _variance(self) -> tf.Tensor:
        return self._mean() / self.probs

    def _mode(self) -> tf.Tensor:
        return self._zeros


class _Trials(Shaped):
    def _count_trials(self, arguments: dict[str, Any]) -> None:
        total, logits, probs = as_tensors(*(arguments[name] for name in ("total_count", "logits", "probs")))
        self.logits, self.probs = util.get_logits_and_probs(logits, probs, validate_args=arguments["validate_args"])
        with tf.control_dependencies([tf.assert_non_negative(total)] if arguments["validate_args"] else []):
            self.total_count = tf.identity(total)
        self._start(arguments, NOT_REPARAMETERIZED, self.total_count, self.probs)

    def _log_of_one_order(self, successes: tf.Tensor, failures: tf.Tensor) -> tf.Tensor:
        return successes * tf.log_sigmoid(self.logits) + failures * tf.log_sigmoid(-self.logits)


class Binomial(_Trials):
    """The number of successes in `total_count` trials. As in 1.15, it cannot be sampled."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Binomial",
    ) -> None:
        self._count_trials(dict(locals()))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        failures = self._counts(self.total_count - self._counts(value))
        orders = tf.lgamma(self.total_count + 1) - tf.lgamma(value + 1) - tf.lgamma(failures + 1)
        return orders + tf.math.xlogy(value, self.probs) + tf.math.xlog1py(failures, -self.probs)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        zeros = tf.zeros_like(self._counts(value)) + self._zeros
        is_short = value < self.total_count
        failures = tf.where_v2(is_short, self.total_count - value, 1)
        return tf.where_v2(is_short, tf.betainc(failures + zeros, value + 1 + zeros, 1 - self.probs + zeros), 1)

    def _mean(self) -> tf.Tensor:
        return self.total_count * self.probs

    def _variance(self) -> tf.Tensor:
        return self._mean() * (1 - self.probs)

    def _mode(self) -> tf.Tensor:
        return tf.floor(self._mean() + self.probs)


class NegativeBinomial(_Trials):
    """The number of successes before `total_count` failures."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NegativeBinomial",
    ) -> None:
        self._count_trials(dict(locals()))

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        rate = tf.random.gamma([n], self.total_count, tf.exp(-self.logits), self.dtype, seed)
        return tf.random.poisson(rate, [], self.dtype, util.gen_new_seed(seed, "negative_binom"))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        value = self._counts(value)
        orders = tf.lgamma(self.total_count + value) - tf.lgamma(value + 1) - tf.lgamma(self.total_count)
        return orders + self._log_of_one_order(value, self.total_count)

    def _cdf(self, value: tf.Tensor) -> tf.Tensor:
        zeros = tf.zeros_like(self._counts(value)) + self._zeros
        return tf.betainc(self.total_count + zeros, value + 1 + zeros, tf.sigmoid(-self.logits) + zeros)

    def _mean(self) -> tf.Tensor:
        return self.total_count * tf.exp(self.logits)

    def _variance(self) -> tf.Tensor:
        return self._mean() * (1 + tf.exp(self.logits))

    def _mode(self) -> tf.Tensor:
        return tf.floor(tf.nn.relu(self.total_count - 1) * tf.exp(self.logits))
