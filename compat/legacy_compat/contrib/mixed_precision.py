"""tf.contrib.mixed_precision: loss scaling, so that small float16 gradients do not vanish."""

import abc
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.gradients.wrapper import OptimizerWrapper


class LossScaleManager(abc.ABC):
    @abc.abstractmethod
    def get_loss_scale(self) -> Any:
        """The scale, as a float32 scalar."""

    @abc.abstractmethod
    def update_loss_scale(self, finite_grads: Any) -> Any:
        """An operation that adapts the scale to whether this step's gradients were all finite."""


class FixedLossScaleManager(LossScaleManager):
    def __init__(self, loss_scale: float) -> None:
        if loss_scale < 1:
            raise ValueError(f"loss_scale must be at least 1, not {loss_scale}.")
        self._scale = tf.convert_to_tensor(loss_scale, tf.float32)

    def get_loss_scale(self) -> tf.Tensor:
        return self._scale

    def update_loss_scale(self, finite_grads: Any) -> tf.Operation:
        return tf.no_op()


class ExponentialUpdateLossScaleManager(LossScaleManager):
    """Raises the scale after a run of finite steps, and lowers it, to no less than 1, after enough others."""

    def __init__(
        self,
        init_loss_scale: float,
        incr_every_n_steps: int,
        decr_every_n_nan_or_inf: int = 2,
        incr_ratio: float = 2,
        decr_ratio: float = 0.8,
    ) -> None:
        self._periods, self._ratios = (incr_every_n_steps, decr_every_n_nan_or_inf), (incr_ratio, decr_ratio)
        self._scale = tf.Variable(tf.cast(init_loss_scale, tf.float32), False, name="loss_scale")
        self._good, self._bad = (tf.Variable(0, False, name=name) for name in ("good_steps", "bad_steps"))

    def get_loss_scale(self) -> Any:
        return self._scale

    def update_loss_scale(self, finite_grads: Any) -> tf.Operation:
        finite = tf.convert_to_tensor(finite_grads)
        good, bad = tf.where(finite, self._good + 1, 0), self._bad + tf.cast(~finite, tf.int32)
        rises, falls = finite & (good >= self._periods[0]), ~finite & (bad >= self._periods[1])
        raised, lowered = self._scale * self._ratios[0], tf.maximum(self._scale * self._ratios[1], 1)
        scale = tf.where(rises & tf.is_finite(raised), raised, tf.where(falls, lowered, self._scale))
        kept = tf.cast(~(rises | falls), tf.int32)
        with tf.control_dependencies([scale, kept]):
            return tf.group(self._scale.assign(scale), self._good.assign(good * kept), self._bad.assign(bad * kept))


class LossScaleOptimizer(OptimizerWrapper):
    """Scales the loss up and the gradients down, and skips a step whose gradients are not finite."""

    def __init__(self, opt: Any, loss_scale_manager: LossScaleManager) -> None:
        super().__init__(opt, "LossScale")
        self._manager = loss_scale_manager

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        scale = self._manager.get_loss_scale()
        scaled = lambda value: value * tf.cast(scale, value.dtype.base_dtype)
        pairs = super().compute_gradients((lambda: scaled(loss())) if callable(loss) else scaled(loss), *args, **kwargs)
        return [(g if g is None else tf.scalar_mul(tf.cast(1 / scale, g.dtype.base_dtype), g), var) for g, var in pairs]

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        values = [getattr(grad, "values", grad) for grad, _ in pairs if grad is not None]
        finite = tf.reduce_all([tf.reduce_all(tf.is_finite(value)) for value in values])
        step = tf.cond(finite, lambda: tf.group(self._optimizer.apply_gradients(pairs, global_step, name)), tf.no_op)
        return tf.group(step, self._manager.update_loss_scale(finite))
