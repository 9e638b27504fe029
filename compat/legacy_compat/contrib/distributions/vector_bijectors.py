"""Bijectors that act on vectors."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import util

from legacy_compat.contrib.distributions import scales
from legacy_compat.contrib.distributions.base import as_tensors
from legacy_compat.contrib.distributions.scalar_bijectors import Bijector


class OfVectors(Bijector):
    """A subclass gives both directions, and the logarithm of the forward Jacobian's determinant."""

    def __init__(self, validate_args: bool = False, name: str | None = None, **options: Any) -> None:
        super().__init__(forward_min_event_ndims=1, validate_args=validate_args, name=name, **options)

    def _inverse_log_det_jacobian(self, y: tf.Tensor) -> tf.Tensor:
        return -self._forward_log_det_jacobian(self._inverse(y))


class AffineLinearOperator(OfVectors):
    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_linear_operator"
    ) -> None:
        super().__init__(validate_args, name, is_constant_jacobian=True)
        self.shift = None if shift is None else tf.convert_to_tensor(shift)
        self.scale = scale

    def _operator(self, like: tf.Tensor) -> Any:
        if self.scale is None:
            return scales.scale_operator(scales.last_size(like), dtype=like.dtype)
        return self.scale

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return scales.times(self._operator(x), x) + (0 if self.shift is None else self.shift)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        operator = self._operator(y)
        with tf.control_dependencies([operator.assert_non_singular()] if self.validate_args else []):
            return scales.solved(operator, y - (0 if self.shift is None else self.shift))

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return self._operator(x).log_abs_determinant()


class Affine(AffineLinearOperator):
    """`scale @ x + shift`, where the scale is the sum of the parts that are given."""

    def __init__(
        self,
        shift: Any = None,
        scale_identity_multiplier: Any = None,
        scale_diag: Any = None,
        scale_tril: Any = None,
        scale_perturb_factor: Any = None,
        scale_perturb_diag: Any = None,
        validate_args: bool = False,
        name: str = "affine",
    ) -> None:
        if scale_perturb_factor is None and scale_perturb_diag is not None:
            raise ValueError("scale_perturb_diag needs scale_perturb_factor.")
        shift, *self._parts = as_tensors(
            shift, scale_identity_multiplier, scale_diag, scale_tril, scale_perturb_factor, scale_perturb_diag
        )
        is_sized = scale_diag is not None or scale_tril is not None
        super().__init__(shift, scales.scale_operator(None, *self._parts) if is_sized else None, validate_args, name)

    def _operator(self, like: tf.Tensor) -> Any:
        multiplier, _, _, factor, weights = self._parts
        size = scales.last_size(like)
        return self.scale or scales.scale_operator(size, multiplier, None, None, factor, weights, like.dtype)


class Permute(OfVectors):
    def __init__(self, permutation: Any, validate_args: bool = False, name: str | None = None) -> None:
        super().__init__(validate_args, name or "permute", is_constant_jacobian=True)
        self.permutation = tf.convert_to_tensor(permutation)
        known = tf.get_static_value(self.permutation)
        if known is not None and sorted(known) != list(range(len(known))):
            raise ValueError(f"permutation must have each of 0 to {len(known) - 1} once, but is {known}.")

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.gather(x, self.permutation, axis=-1)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.gather(y, tf.invert_permutation(self.permutation), axis=-1)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.zeros([], x.dtype)


class Ordered(OfVectors):
    """From an increasing vector to its first value and the logarithms of its steps."""

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.concat([x[..., :1], tf.log(x[..., 1:] - x[..., :-1])], -1)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.cumsum(tf.concat([y[..., :1], tf.exp(y[..., 1:])], -1), -1)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return -tf.reduce_sum(self._forward(x)[..., 1:], -1)


class SoftmaxCentered(OfVectors):
    """The softmax of a vector with a zero after it."""

    def _padded(self, x: tf.Tensor) -> tf.Tensor:
        return tf.concat([x, tf.zeros_like(x[..., :1])], -1)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(self._padded(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.log(y[..., :-1]) - tf.log(y[..., -1:])

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.nn.log_softmax(self._padded(x)), -1)

    def _forward_event_shape(self, shape: tf.TensorShape) -> tf.TensorShape:
        return shape[:-1].concatenate([shape[-1] + 1])

    def _inverse_event_shape(self, shape: tf.TensorShape) -> tf.TensorShape:
        return shape[:-1].concatenate([shape[-1] - 1])

    def _forward_event_shape_tensor(self, shape: tf.Tensor) -> tf.Tensor:
        return tf.concat([shape[:-1], shape[-1:] + 1], 0)

    def _inverse_event_shape_tensor(self, shape: tf.Tensor) -> tf.Tensor:
        return tf.concat([shape[:-1], shape[-1:] - 1], 0)


class FillTriangular(OfVectors):
    """From a vector to the triangle of a matrix."""

    def __init__(self, upper: bool = False, validate_args: bool = False, name: str = "fill_triangular") -> None:
        super().__init__(validate_args, name, inverse_min_event_ndims=2)
        self._upper = upper

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return util.fill_triangular(x, self._upper)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return util.fill_triangular_inverse(y, self._upper)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.zeros_like(x[..., 0])

    def _forward_event_shape(self, shape: tf.TensorShape) -> tf.TensorShape:
        return self._forward(tf.zeros(shape)).shape

    def _inverse_event_shape(self, shape: tf.TensorShape) -> tf.TensorShape:
        return self._inverse(tf.zeros(shape)).shape

    def _forward_event_shape_tensor(self, shape: tf.Tensor) -> tf.Tensor:
        return tf.shape(self._forward(tf.zeros(shape)))

    def _inverse_event_shape_tensor(self, shape: tf.Tensor) -> tf.Tensor:
        return tf.shape(self._inverse(tf.zeros(shape)))
