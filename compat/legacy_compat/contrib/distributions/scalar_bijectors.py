"""Bijectors that act on each number alone."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import bijector_impl, util

from legacy_compat.contrib.distributions.base import as_tensors, positive

Bijector: Any = bijector_impl.Bijector


class _Elementwise(Bijector):
    """A subclass gives both directions, and the logarithm of the forward slope."""

    def __init__(self, validate_args: bool = False, name: str | None = None, **options: Any) -> None:
        super().__init__(forward_min_event_ndims=0, validate_args=validate_args, name=name, **options)

    def _inverse_log_det_jacobian(self, y: tf.Tensor) -> tf.Tensor:
        return -self._forward_log_det_jacobian(self._inverse(y))


class Exp(_Elementwise):
    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.exp(x)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.log(positive(y, self.validate_args))

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return x


class Sigmoid(_Elementwise):
    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(x)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.log(y) - tf.log1p(-y)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.log_sigmoid(x) + tf.log_sigmoid(-x)


class Softsign(_Elementwise):
    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.nn.softsign(x)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return y / positive(1 - tf.abs(y), self.validate_args)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return -2 * tf.log1p(tf.abs(x))


class Square(_Elementwise):
    """For numbers that are not negative."""

    def _checked(self, value: tf.Tensor) -> tf.Tensor:
        with tf.control_dependencies([tf.assert_non_negative(value)] if self.validate_args else []):
            return tf.identity(value)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.square(self._checked(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.sqrt(self._checked(y))

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.log(2 * x)


class Softplus(_Elementwise):
    def __init__(self, hinge_softness: Any = None, validate_args: bool = False, name: str = "softplus") -> None:
        super().__init__(validate_args, name)
        self.hinge_softness = hinge_softness

    def _softness(self, like: tf.Tensor) -> Any:
        return 1 if self.hinge_softness is None else tf.cast(self.hinge_softness, like.dtype)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return self._softness(x) * tf.nn.softplus(x / self._softness(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return self._softness(y) * util.softplus_inverse(y / self._softness(y))

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.log_sigmoid(x / self._softness(x))


class AffineScalar(_Elementwise):
    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_scalar"
    ) -> None:
        super().__init__(validate_args, name, is_constant_jacobian=True)
        self.shift, self.scale = as_tensors(shift, scale)
        if scale is not None and validate_args:
            self.scale = tf.sign(self.scale) * positive(tf.abs(self.scale), validate_args)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return x * (1 if self.scale is None else self.scale) + (0 if self.shift is None else self.shift)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return (y - (0 if self.shift is None else self.shift)) / (1 if self.scale is None else self.scale)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.zeros([], x.dtype) if self.scale is None else tf.log(tf.abs(self.scale))


class PowerTransform(_Elementwise):
    """`(1 + power * x) ** (1 / power)`, which is `exp` for a power of 0."""

    def __init__(self, power: Any = 0.0, validate_args: bool = False, name: str = "power_transform") -> None:
        super().__init__(validate_args, name)
        known = tf.get_static_value(power)
        if known is None or known < 0:
            raise ValueError(f"power must be a constant that is not negative, not {power}.")
        self.power = float(known)

    def _exponent(self, x: tf.Tensor) -> tf.Tensor:
        return tf.log1p(self.power * x) / self.power if self.power else x

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.exp(self._exponent(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        logarithm = tf.log(positive(y, self.validate_args))
        return tf.math.expm1(self.power * logarithm) / self.power if self.power else logarithm

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return (1 - self.power) * self._exponent(x)


class SinhArcsinh(_Elementwise):
    def __init__(
        self, skewness: Any = None, tailweight: Any = None, validate_args: bool = False, name: str = "SinhArcsinh"
    ) -> None:
        super().__init__(validate_args, name)
        self.skewness, weight = as_tensors(0 if skewness is None else skewness, 1 if tailweight is None else tailweight)
        self.tailweight = positive(weight, validate_args)

    def _angle(self, x: tf.Tensor) -> tf.Tensor:
        return self.tailweight * (tf.asinh(x) + self.skewness)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.sinh(self._angle(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return tf.sinh(tf.asinh(y) / self.tailweight - self.skewness)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return tf.log(self.tailweight * tf.cosh(self._angle(x)) / tf.cosh(tf.asinh(x)))


class Gumbel(_Elementwise):
    """The cdf of a Gumbel distribution."""

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, validate_args: bool = False, name: str = "gumbel") -> None:
        super().__init__(validate_args, name)
        self.loc, scale = as_tensors(loc, scale)
        self.scale = positive(scale, validate_args)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return tf.exp(-tf.exp((self.loc - x) / self.scale))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return self.loc - self.scale * tf.log(-tf.log(positive(y, self.validate_args)))

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        exponent = (self.loc - x) / self.scale
        return exponent - tf.exp(exponent) - tf.log(self.scale)


class Weibull(_Elementwise):
    """The cdf of a Weibull distribution."""

    def __init__(
        self, scale: Any = 1.0, concentration: Any = 1.0, validate_args: bool = False, name: str = "weibull"
    ) -> None:
        super().__init__(validate_args, name)
        self.scale, self.concentration = (positive(value, validate_args) for value in as_tensors(scale, concentration))

    def _hazard(self, x: tf.Tensor) -> tf.Tensor:
        return (x / self.scale) ** self.concentration

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return -tf.math.expm1(-self._hazard(x))

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return self.scale * (-tf.log1p(-y)) ** (1 / self.concentration)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        rise = tf.math.xlogy(self.concentration - 1, x / self.scale)
        return tf.log(self.concentration / self.scale) + rise - self._hazard(x)
