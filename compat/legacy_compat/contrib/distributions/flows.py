"""Normalising flows: bijectors whose shift and scale come from a network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.distributions import scales
from legacy_compat.contrib.distributions.vector_bijectors import OfVectors


def _stretched(values: tf.Tensor, shift: Any, log_scale: Any) -> tf.Tensor:
    return values * (1 if log_scale is None else tf.exp(log_scale)) + (0 if shift is None else shift)


def _shrunk(values: tf.Tensor, shift: Any, log_scale: Any) -> tf.Tensor:
    return (values - (0 if shift is None else shift)) * (1 if log_scale is None else tf.exp(-log_scale))


def _log_volume(log_scale: Any, like: tf.Tensor) -> tf.Tensor:
    return tf.zeros([], like.dtype) if log_scale is None else tf.reduce_sum(log_scale, -1)


class RealNVP(OfVectors):
    """Leaves the first `num_masked` values, and lets them shift and scale the rest (Dinh et al., 2016)."""

    def __init__(
        self,
        num_masked: int,
        shift_and_log_scale_fn: Any,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        if num_masked <= 0:
            raise ValueError(f"num_masked must be positive, not {num_masked}.")
        super().__init__(validate_args, name or "real_nvp", is_constant_jacobian=is_constant_jacobian)
        self._num_masked = num_masked
        self._network = shift_and_log_scale_fn

    def _coupling(self, values: tf.Tensor) -> Any:
        rest = scales.last_size(values) - self._num_masked
        if not isinstance(rest, int) or rest <= 0:
            raise ValueError(f"The last dimension must be known and above num_masked, but the shape is {values.shape}.")
        return self._network(values[..., : self._num_masked], rest)

    def _changed(self, values: tf.Tensor, change: Any) -> tf.Tensor:
        rest = change(values[..., self._num_masked :], *self._coupling(values))
        return tf.concat([values[..., : self._num_masked], rest], -1)

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return self._changed(x, _stretched)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return self._changed(y, _shrunk)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return _log_volume(self._coupling(x)[1], x)

    def _inverse_log_det_jacobian(self, y: tf.Tensor) -> tf.Tensor:
        return -self._forward_log_det_jacobian(y)


def real_nvp_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """A perceptron for `RealNVP`. Further arguments go to `tf.layers.dense`."""

    def network(values: tf.Tensor, output_units: int) -> Any:
        for units in hidden_layers:
            values = tf.layers.dense(values, units, activation, *args, **kwargs)
        values = tf.layers.dense(values, output_units * (1 if shift_only else 2), None, *args, **kwargs)
        return (values, None) if shift_only else tuple(tf.split(values, 2, -1))

    with tf.name_scope(name, "real_nvp_default_template"):
        return tf.make_template("real_nvp_default_template", network)


class MaskedAutoregressiveFlow(OfVectors):
    """Each output is shifted and scaled by those before it (Papamakarios et al., 2017)."""

    def __init__(
        self,
        shift_and_log_scale_fn: Any,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        unroll_loop: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(validate_args, name or "masked_autoregressive_flow", is_constant_jacobian=is_constant_jacobian)
        self._network = shift_and_log_scale_fn
        self._unroll = unroll_loop

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        def settle_one_more(y: tf.Tensor) -> tf.Tensor:
            return _stretched(x, *self._network(y))

        size = scales.last_size(x)
        y = settle_one_more(tf.zeros_like(x))  # Outside the loop, since it makes the variables.
        if not self._unroll:
            return tf.while_loop(lambda n, _: n < size, lambda n, y: (n + 1, settle_one_more(y)), (1, y))[1]
        if not isinstance(size, int):
            raise ValueError(f"unroll_loop needs the last dimension to be known, but the shape is {x.shape}.")
        for _ in range(size - 1):
            y = settle_one_more(y)
        return y

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return _shrunk(y, *self._network(y))

    def _inverse_log_det_jacobian(self, y: tf.Tensor) -> tf.Tensor:
        return -_log_volume(self._network(y)[1], y)


def masked_dense(
    inputs: tf.Tensor,
    units: int,
    num_blocks: int | None = None,
    exclusive: bool = False,
    kernel_initializer: Any = None,
    reuse: Any = None,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> tf.Tensor:
    """A dense layer in which each block of outputs sees the inputs up to its own block, or with `exclusive`, before."""
    width = scales.last_size(inputs)
    blocks = num_blocks or width
    if not isinstance(width, int) or min(width, units) < blocks:
        raise ValueError(f"The input, of shape {inputs.shape}, and the {units} units must each fill {blocks} blocks.")
    input_block = np.arange(width) // (width // blocks)
    output_block = np.minimum(np.arange(units) // (units // blocks), blocks)
    mask = (input_block[:, None] + exclusive <= output_block) & (input_block[:, None] < blocks)
    initializer = kernel_initializer or tf.glorot_normal_initializer()

    def masked(kernel: tf.Tensor) -> tf.Tensor:
        return kernel * tf.cast(mask, kernel.dtype.base_dtype)

    def initial(shape: Any, dtype: Any = None, partition_info: Any = None) -> tf.Tensor:
        return masked(initializer(shape, dtype, partition_info))

    with tf.name_scope(name, "masked_dense"):
        options = {"kernel_initializer": initial, "kernel_constraint": masked, "name": name, "reuse": reuse}
        return tf.layers.dense(inputs, units, *args, **options, **kwargs)


def masked_autoregressive_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    log_scale_min_clip: float = -5.0,
    log_scale_max_clip: float = 3.0,
    log_scale_clip_gradient: bool = False,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """A masked perceptron for `MaskedAutoregressiveFlow`. Further arguments go to `masked_dense`."""

    def network(values: tf.Tensor) -> Any:
        size = scales.last_size(values)
        hidden = values[None] if values.shape.rank == 1 else values
        for depth, units in enumerate(hidden_layers):
            hidden = masked_dense(hidden, units, size, depth == 0, *args, activation=activation, **kwargs)
        outputs = masked_dense(hidden, size * (1 if shift_only else 2), size, False, *args, **kwargs)
        outputs = outputs[0] if values.shape.rank == 1 else outputs
        if shift_only:
            return outputs, None
        shift, log_scale = outputs[..., ::2], outputs[..., 1::2]
        clipped = tf.clip_by_value(log_scale, log_scale_min_clip, log_scale_max_clip)
        return shift, clipped if log_scale_clip_gradient else log_scale + tf.stop_gradient(clipped - log_scale)

    name = name or "masked_autoregressive_default_template"
    with tf.name_scope(name):
        return tf.make_template(name, network)
