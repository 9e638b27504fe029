"""One-hot draws, and their relaxations that have a gradient (Maddison et al., 2016)."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import util

from legacy_compat.contrib.distributions import scalar_bijectors
from legacy_compat.contrib.distributions.base import (
    NOT_REPARAMETERIZED,
    REPARAMETERIZED,
    Shaped,
    as_tensors,
    kl_between,
    positive,
)
from legacy_compat.contrib.distributions.continuous import Logistic
from legacy_compat.contrib.distributions.transformed import TransformedDistribution


class _OverCategories(Shaped):
    _event_rank = 1

    def _weigh(self, logits: Any, probs: Any, validate: bool) -> None:
        self.logits, self.probs = util.get_logits_and_probs(logits, probs, True, validate)
        self.event_size = tf.shape(self.logits)[-1]


class OneHotCategorical(_OverCategories):
    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = tf.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        arguments = dict(locals())
        self._weigh(logits, probs, validate_args)
        self._start(arguments, NOT_REPARAMETERIZED, self.logits, dtype=dtype)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        drawn = tf.random.categorical(tf.reshape(self.logits, [-1, self.event_size]), n, seed=seed)
        return tf.reshape(tf.one_hot(tf.transpose(drawn), self.event_size, dtype=self.dtype), self._sample_shape(n))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        value = tf.cast(value, self.logits.dtype)
        checks = [tf.assert_near(tf.reduce_sum(value, -1), tf.ones([], value.dtype))] if self.validate_args else []
        with tf.control_dependencies(checks):
            return tf.reduce_sum(tf.math.multiply_no_nan(tf.nn.log_softmax(self.logits), tf.stop_gradient(value)), -1)

    def _entropy(self) -> tf.Tensor:
        return -tf.reduce_sum(tf.nn.log_softmax(self.logits) * self.probs, -1)

    def _mode(self) -> tf.Tensor:
        mode = tf.one_hot(tf.argmax(self.logits, -1), self.event_size, dtype=self.dtype)
        return tf.ensure_shape(mode, self.logits.shape)

    def _variance(self) -> tf.Tensor:
        return self.probs * (1 - self.probs)

    def _covariance(self) -> tf.Tensor:
        return tf.matrix_diag(self.probs) - self.probs[..., None] * self.probs[..., None, :]


@kl_between(OneHotCategorical, OneHotCategorical)
def _divergence(a: OneHotCategorical, b: OneHotCategorical, name: str | None = None) -> tf.Tensor:
    log_ratio = tf.nn.log_softmax(a.logits) - tf.nn.log_softmax(b.logits)
    return tf.reduce_sum(tf.nn.softmax(a.logits) * log_ratio, -1, name=name)


class ExpRelaxedOneHotCategorical(_OverCategories):
    """The logarithm of a `RelaxedOneHotCategorical`, which does not underflow."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "ExpRelaxedOneHotCategorical",
    ) -> None:
        arguments = dict(locals())
        self._weigh(logits, probs, validate_args)
        temperature = tf.convert_to_tensor(temperature, dtype_hint=self.logits.dtype)
        self.temperature = positive(tf.cast(temperature, self.logits.dtype), validate_args)
        self._start(arguments, REPARAMETERIZED, self.logits, dtype=dtype)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        gumbel = -tf.log(-tf.log(self._open_uniform(n, seed)))
        return tf.cast(tf.nn.log_softmax((self.logits + gumbel) / self.temperature[..., None]), self.dtype)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        size = tf.cast(self.event_size, self.logits.dtype)
        scores = tf.nn.log_softmax(self.logits - tf.cast(value, size.dtype) * self.temperature[..., None])
        return tf.lgamma(size) + (size - 1) * tf.log(self.temperature) + tf.reduce_sum(scores, -1)


class RelaxedOneHotCategorical(TransformedDistribution):
    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedOneHotCategorical",
    ) -> None:
        arguments = dict(locals())
        logarithm = ExpRelaxedOneHotCategorical(temperature, logits, probs, dtype, validate_args, allow_nan_stats)
        super().__init__(logarithm, scalar_bijectors.Exp(), name=name)
        self._parameters = arguments


class RelaxedBernoulli(TransformedDistribution):
    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedBernoulli",
    ) -> None:
        arguments = dict(locals())
        temperature, logits, probs = as_tensors(temperature, logits, probs)
        self.temperature = positive(temperature, validate_args)
        self.logits, self.probs = util.get_logits_and_probs(logits, probs, validate_args=validate_args)
        logit = Logistic(self.logits / self.temperature, 1 / self.temperature, validate_args, allow_nan_stats)
        super().__init__(logit, scalar_bijectors.Sigmoid(validate_args), validate_args=validate_args, name=name)
        self._parameters = arguments
