"""What the distributions share."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import util
from tensorflow.python.util import deprecation

Distribution: Any = tf.distributions.Distribution
REPARAMETERIZED = tf.distributions.FULLY_REPARAMETERIZED
NOT_REPARAMETERIZED = tf.distributions.NOT_REPARAMETERIZED


def as_tensors(*values: Any) -> list[Any]:
    """Tensors of one float type, which a tensor or an array among them decides. None stays None."""
    typed = [value.dtype for value in values if hasattr(value, "dtype")]
    floats = [dtype for dtype in (tf.as_dtype(dtype).base_dtype for dtype in typed) if dtype.is_floating]
    dtype = floats[0] if floats else tf.float32
    return [None if value is None else tf.convert_to_tensor(value, dtype) for value in values]


def positive(value: tf.Tensor, validate: bool) -> tf.Tensor:
    with tf.control_dependencies([tf.assert_positive(value)] if validate else []):
        return tf.identity(value)


def kl_between(first: type, second: type) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        with deprecation.silence():
            return tf.distributions.RegisterKL(first, second)(function)

    return register


class Shaped(Distribution):
    """A distribution whose shapes are those of `self._zeros`: the batch, and then `self._event_rank` axes."""

    _event_rank = 0

    def _start(self, arguments: dict[str, Any], kind: Any, *shaped: tf.Tensor, dtype: Any = None) -> None:
        """`arguments` are the constructor's. The shapes are what the `shaped` tensors broadcast to."""
        self._zeros = functools.reduce(tf.add, map(tf.zeros_like, shaped))
        with deprecation.silence():
            Distribution.__init__(
                self,
                dtype or self._zeros.dtype,
                kind,
                arguments["validate_args"],
                arguments["allow_nan_stats"],
                arguments,
                name=arguments["name"],
            )

    def _batch_shape(self) -> tf.TensorShape:
        shape = self._zeros.shape
        return shape if shape.rank is None else shape[: shape.rank - self._event_rank]

    def _event_shape(self) -> tf.TensorShape:
        shape = self._zeros.shape
        return tf.TensorShape([None] * self._event_rank) if shape.rank is None else shape[self._batch_shape().rank :]

    def _batch_shape_tensor(self) -> tf.Tensor:
        return tf.shape(self._zeros)[: tf.rank(self._zeros) - self._event_rank]

    def _event_shape_tensor(self) -> tf.Tensor:
        return tf.shape(self._zeros)[tf.rank(self._zeros) - self._event_rank :]

    def _sample_shape(self, n: Any) -> tf.Tensor:
        return tf.concat([[n], tf.shape(self._zeros)], 0)

    def _open_uniform(self, n: Any, seed: int | None) -> tf.Tensor:
        """Uniform noise that is never 0, so that it has a logarithm."""
        dtype = self._zeros.dtype
        tiny = np.finfo(dtype.as_numpy_dtype).tiny
        return tf.random.uniform(self._sample_shape(n), tiny, 1.0, dtype, seed)

    def _where_defined(self, is_defined: Any, value: tf.Tensor, statistic: str) -> tf.Tensor:
        """`value`, with NaN where it is undefined, or an error if `allow_nan_stats` is off."""
        if self.allow_nan_stats:
            return tf.where_v2(is_defined, value + self._zeros, np.nan)
        with tf.control_dependencies([tf.Assert(tf.reduce_all(is_defined), [f"The {statistic} is undefined."])]):
            return value + self._zeros

    def _counts(self, value: tf.Tensor) -> tf.Tensor:
        return util.embed_check_nonnegative_integer_form(value) if self.validate_args else value
