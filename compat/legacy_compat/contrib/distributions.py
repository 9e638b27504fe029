"""The distributions of tf.contrib that projects use beyond `tf.distributions`."""

import math
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.util import deprecation


class MultivariateNormalDiag(tf.distributions.Distribution):
    """Independent normals along the last axis, with deviations `scale_diag + scale_identity_multiplier`."""

    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        parameters = {"loc": loc, "scale_diag": scale_diag, "scale_identity_multiplier": scale_identity_multiplier}
        if loc is None and scale_diag is None:
            raise ValueError("Give loc or scale_diag, so that the size of an event is known.")
        with tf.name_scope(name):
            like = tf.convert_to_tensor(scale_diag if loc is None else loc)
            terms = [] if scale_diag is None else [tf.convert_to_tensor(scale_diag, like.dtype)]
            if scale_identity_multiplier is not None:
                terms.append(tf.convert_to_tensor(scale_identity_multiplier, like.dtype)[..., None])
            scale = sum(terms or [1]) * tf.ones(tf.shape(like)[-1:], like.dtype)
            scale.set_shape(scale.shape[:-1].concatenate(like.shape[-1:]))
            nonzero = [tf.assert_none_equal(scale, tf.zeros_like(scale))] if validate_args else []
            with tf.control_dependencies(nonzero):
                self._scale_diag = tf.identity(scale)
            self.loc = None if loc is None else like
            self._centre = tf.zeros_like(scale) + (0 if loc is None else like)
            self.scale = tf.linalg.LinearOperatorDiag(self._scale_diag)
        reparameterized = tf.distributions.FULLY_REPARAMETERIZED
        super().__init__(like.dtype, reparameterized, validate_args, allow_nan_stats, parameters, name=name)

    def _batch_shape(self) -> tf.TensorShape:
        return self._centre.shape[:-1]

    def _event_shape(self) -> tf.TensorShape:
        return self._centre.shape[-1:]

    def _batch_shape_tensor(self) -> tf.Tensor:
        return tf.shape(self._centre)[:-1]

    def _event_shape_tensor(self) -> tf.Tensor:
        return tf.shape(self._centre)[-1:]

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        noise = tf.random.normal(tf.concat([[n], tf.shape(self._centre)], 0), dtype=self.dtype, seed=seed)
        return self._centre + self._scale_diag * noise

    def _log_normaliser(self) -> tf.Tensor:
        return tf.log(self._stddev()) + math.log(2 * math.pi) / 2

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return -tf.reduce_sum(tf.square((value - self._centre) / self._scale_diag) / 2 + self._log_normaliser(), -1)

    def _entropy(self) -> tf.Tensor:
        return tf.reduce_sum(self._log_normaliser() + tf.ones_like(self._centre) / 2, -1)

    def _mean(self) -> tf.Tensor:
        return tf.identity(self._centre)

    def _mode(self) -> tf.Tensor:
        return self._mean()

    def _stddev(self) -> tf.Tensor:
        return tf.abs(self._scale_diag)

    def _covariance(self) -> tf.Tensor:
        return tf.matrix_diag(tf.square(self._scale_diag))


def _divergence(a: MultivariateNormalDiag, b: MultivariateNormalDiag, name: str | None = None) -> tf.Tensor:
    ratio, distance = a.stddev() / b.stddev(), (a.mean() - b.mean()) / b.stddev()
    return tf.reduce_sum((tf.square(ratio) + tf.square(distance) - 1) / 2 - tf.log(ratio), -1, name=name)


with deprecation.silence():
    tf.distributions.RegisterKL(MultivariateNormalDiag, MultivariateNormalDiag)(_divergence)
