"""Multivariate normals: `loc + scale @ noise`, where the classes differ in how the scale is given."""

import math
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.distributions import scales
from legacy_compat.contrib.distributions.base import REPARAMETERIZED, Shaped, as_tensors, kl_between


class MultivariateNormalLinearOperator(Shaped):
    _event_rank = 1

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalLinearOperator",
    ) -> None:
        if scale is None:
            raise ValueError("scale must be a LinearOperator, not None.")
        self._place(dict(locals()), loc, scale)

    def _place(self, arguments: dict[str, Any], loc: Any, scale: Any) -> None:
        self.loc = None if loc is None else tf.convert_to_tensor(loc, scale.dtype)
        self.scale = scale
        with tf.control_dependencies([scale.assert_non_singular()] if arguments["validate_args"] else []):
            self._centre = tf.zeros_like(scale.diag_part()) + (0 if loc is None else self.loc)
        self._start(arguments, REPARAMETERIZED, self._centre)

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        noise = tf.random.normal(self._sample_shape(n), dtype=self.dtype, seed=seed)
        noise.set_shape(tf.TensorShape([None]).concatenate(self._centre.shape))
        return self._centre + scales.times(self.scale, noise)

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        noise = scales.solved(self.scale, value - self._centre)
        return -tf.reduce_sum(tf.square(noise) + math.log(2 * math.pi), -1) / 2 - self.scale.log_abs_determinant()

    def _entropy(self) -> tf.Tensor:
        return tf.reduce_sum(self._zeros + math.log(2 * math.pi * math.e) / 2, -1) + self.scale.log_abs_determinant()

    def _mean(self) -> tf.Tensor:
        return tf.identity(self._centre)

    def _mode(self) -> tf.Tensor:
        return self._mean()

    def _stddev(self) -> tf.Tensor:
        if isinstance(self.scale, tf.linalg.LinearOperatorDiag):
            return tf.abs(self.scale.diag)
        return tf.norm(self.scale.to_dense(), axis=-1)

    def _covariance(self) -> tf.Tensor:
        dense = self.scale.to_dense()
        return tf.matmul(dense, dense, adjoint_b=True)


@kl_between(MultivariateNormalLinearOperator, MultivariateNormalLinearOperator)
def _divergence(a: Any, b: Any, name: str | None = None) -> tf.Tensor:
    if all(isinstance(one.scale, tf.linalg.LinearOperatorDiag) for one in (a, b)):
        spread = tf.square(a.scale.diag / b.scale.diag)
    else:
        spread = tf.reduce_sum(tf.square(b.scale.solve(a.scale.to_dense())), -1)
    distance = tf.square(scales.solved(b.scale, a.mean() - b.mean()))
    volumes = b.scale.log_abs_determinant() - a.scale.log_abs_determinant()
    return tf.add(tf.reduce_sum(spread + distance - 1, -1) / 2, volumes, name)


class MultivariateNormalDiag(MultivariateNormalLinearOperator):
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
        arguments = dict(locals())
        loc, diagonal, multiplier = as_tensors(loc, scale_diag, scale_identity_multiplier)
        size = scales.last_size(diagonal, loc)
        dtype = (diagonal if loc is None else loc).dtype
        self._place(arguments, loc, scales.scale_operator(size, multiplier, diagonal, dtype=dtype))


class MultivariateNormalDiagWithSoftplusScale(MultivariateNormalDiag):
    def __init__(
        self,
        loc: Any,
        scale_diag: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagWithSoftplusScale",
    ) -> None:
        arguments = dict(locals())
        loc, diagonal = as_tensors(loc, scale_diag)
        self._place(arguments, loc, scales.scale_operator(diagonal=tf.nn.softplus(diagonal)))


class MultivariateNormalDiagPlusLowRank(MultivariateNormalLinearOperator):
    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        scale_perturb_factor: Any = None,
        scale_perturb_diag: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagPlusLowRank",
    ) -> None:
        arguments = dict(locals())
        loc, diagonal, multiplier, factor, weights = as_tensors(
            loc, scale_diag, scale_identity_multiplier, scale_perturb_factor, scale_perturb_diag
        )
        vectors = [part for part in (diagonal, loc, None if factor is None else factor[..., 0]) if part is not None]
        size = scales.last_size(*vectors)
        scale = scales.scale_operator(size, multiplier, diagonal, None, factor, weights, vectors[0].dtype)
        self._place(arguments, loc, scale)


class MultivariateNormalTriL(MultivariateNormalLinearOperator):
    def __init__(
        self,
        loc: Any = None,
        scale_tril: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        arguments = dict(locals())
        loc, triangle = as_tensors(loc, scale_tril)
        size = scales.last_size(triangle, loc)
        dtype = (triangle if loc is None else loc).dtype
        self._place(arguments, loc, scales.scale_operator(size, triangle=triangle, dtype=dtype))


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    def __init__(
        self,
        loc: Any = None,
        covariance_matrix: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        arguments = dict(locals())
        loc, covariance = as_tensors(loc, covariance_matrix)
        triangle = None
        if covariance is not None:
            checks = [tf.assert_near(covariance, tf.matrix_transpose(covariance))] if validate_args else []
            with tf.control_dependencies(checks):
                triangle = tf.cholesky(covariance)
        super().__init__(loc, triangle, validate_args, allow_nan_stats, name)
        self._parameters = arguments
