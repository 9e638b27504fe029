"""Training in half precision: loss scaling, and weights that are stored as float32."""

import math
import numbers
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import Opaque, Tensor
from legacy_train.gradients.pairs import Pairs, Transform, map_values, values_of
from legacy_train.gradients.stepping import SteppingWrapper, check_optimizer, either, together

_HALVES = (tf.float16, tf.bfloat16)


def float32_master_weights(getter: Callable[..., Any], name: str, *args: Any, **options: Any) -> Tensor:
    """A `custom_getter` for `tf.variable_scope`: a trainable half-precision variable is stored as float32, and cast."""
    dtype = tf.as_dtype(options.get("dtype") or tf.float32).base_dtype
    if dtype not in _HALVES or options.get("trainable") is False:
        return getter(name, *args, **options)
    initializer = options.get("initializer")
    if initializer is not None and not callable(initializer):
        options["initializer"] = tf.cast(initializer, tf.float32)
    return tf.cast(getter(name, *args, **{**options, "dtype": tf.float32}), dtype)


def scale_loss(optimizer: tf.train.Optimizer, loss_scale: float | str | Opaque) -> tf.train.Optimizer:
    """An optimizer that multiplies the loss, so that small float16 gradients survive, and divides the gradients again.

    `loss_scale` is a positive number, "dynamic", or a `tf.compat.v1.mixed_precision.LossScale`. Under a dynamic scale
    a step whose gradients overflow changes no weight and halves the scale. The global step still counts it.
    """
    check_optimizer(optimizer)
    if isinstance(loss_scale, str) and loss_scale == "dynamic":
        loss_scale = tf.mixed_precision.DynamicLossScale()
    if isinstance(loss_scale, tf.mixed_precision.LossScale):
        return _ScaleLoss(optimizer, loss_scale)
    if not (isinstance(loss_scale, numbers.Real) and 0 < float(loss_scale) < math.inf):
        raise ValueError(f'loss_scale must be a positive number or "dynamic", not {loss_scale!r}.')
    return optimizer if loss_scale == 1 else _ScaleLoss(optimizer, float(loss_scale))


def keeping_overflow(transform: Transform) -> Transform:
    """Keeps an overflow visible through a transform that might hide it, as clipping by value does."""

    def guarded(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        is_finite = tf.reduce_all([tf.reduce_all(tf.is_finite(values_of(g))) for g, _ in pairs if g is not None])
        factor = tf.where(is_finite, 1.0, math.nan)
        return map_values(transform(pairs), lambda values: values * tf.cast(factor, values.dtype))

    return guarded


def _widened(tensor: tf.Tensor) -> tf.Tensor:
    return tf.cast(tensor, tf.float32) if tensor.dtype in _HALVES else tensor


class _ScaleLoss(SteppingWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, scale: Any) -> None:
        super().__init__(optimizer, "ScaleLoss")
        self._scale = scale
        if callable(scale):
            self._track_trackable(scale, "loss_scale")

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> Pairs:
        scale = self._scale() if callable(self._scale) else self._scale

        def scaled() -> tf.Tensor:
            value = _widened(tf.convert_to_tensor(loss() if callable(loss) else loss))
            return value * tf.cast(scale, value.dtype)

        def unscaled(values: tf.Tensor) -> tf.Tensor:
            wide = _widened(values)
            return tf.cast(wide / tf.cast(scale, wide.dtype), values.dtype)

        pairs = self._optimizer.compute_gradients(scaled if callable(loss) else scaled(), *args, **kwargs)
        return map_values(pairs, unscaled)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> tf.Operation:
        if isinstance(self._scale, (float, tf.mixed_precision.FixedLossScale)):
            return self._optimizer.apply_gradients(grads_and_vars, global_step, name)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _step(self, pairs: Pairs, global_step: Any) -> tf.Operation:
        adjusted, is_finite = self._scale.update([values_of(gradient) for gradient, _ in pairs])

        def skip() -> Any:
            # The batch is spent, and schedules find their place in an epoch by the global step.
            return None if global_step is None else global_step.assign_add(1)

        return together(adjusted, either(is_finite, lambda: self._apply_wrapped(pairs, global_step), skip))

    def variables(self) -> list[tf.Variable]:
        return [*super().variables(), *getattr(self._scale, "_weights", {}).values()]
