"""Bijectors made of other bijectors, or of functions."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.distributions.scalar_bijectors import Bijector


class Invert(Bijector):
    def __init__(self, bijector: Any, validate_args: bool = False, name: str | None = None) -> None:
        if not bijector._is_injective:
            raise NotImplementedError("Only a bijector that is one to one can be inverted.")
        super().__init__(
            is_constant_jacobian=bijector.is_constant_jacobian,
            validate_args=validate_args,
            dtype=bijector.dtype,
            forward_min_event_ndims=bijector.inverse_min_event_ndims,
            inverse_min_event_ndims=bijector.forward_min_event_ndims,
            name=name or f"invert_{bijector.name}",
        )
        self.bijector = bijector
        for one, other in ("forward", "inverse"), ("inverse", "forward"):
            for method in "", "_log_det_jacobian", "_event_shape", "_event_shape_tensor":
                setattr(self, one + method, getattr(bijector, other + method))


class Chain(Bijector):
    """Applies its bijectors from the last to the first."""

    def __init__(self, bijectors: Any = None, validate_args: bool = False, name: str | None = None) -> None:
        self.bijectors = list(bijectors or ())
        needed = gained = 0
        for step in reversed(self.bijectors):
            needed = max(needed, step.forward_min_event_ndims - gained)
            gained += step.inverse_min_event_ndims - step.forward_min_event_ndims
        dtypes = {step.dtype for step in self.bijectors} - {None}
        if len(dtypes) > 1:
            raise ValueError(f"The bijectors have different dtypes: {dtypes}.")
        names = [step.name for step in self.bijectors]
        super().__init__(
            is_constant_jacobian=all(step.is_constant_jacobian for step in self.bijectors),
            validate_args=validate_args,
            dtype=next(iter(dtypes), None),
            forward_min_event_ndims=needed,
            inverse_min_event_ndims=needed + gained,
            name=name or ("_of_".join(["chain", *names]) if names else "identity"),
        )

    def _steps(self, direction: str) -> list[Any]:
        return self.bijectors[::-1] if direction == "forward" else self.bijectors

    def _through(self, direction: str, method: str, value: Any) -> Any:
        for step in self._steps(direction):
            value = getattr(step, direction + method)(value)
        return value

    def _log_volume(self, direction: str, value: tf.Tensor) -> tf.Tensor:
        total = tf.zeros([], value.dtype.base_dtype)
        axes = getattr(self, f"{direction}_min_event_ndims")
        for step in self._steps(direction):
            total += getattr(step, f"{direction}_log_det_jacobian")(value, event_ndims=axes)
            value = getattr(step, direction)(value)
            gained = step.inverse_min_event_ndims - step.forward_min_event_ndims
            axes += gained if direction == "forward" else -gained
        return total

    def _forward(self, x: tf.Tensor) -> tf.Tensor:
        return self._through("forward", "", x)

    def _inverse(self, y: tf.Tensor) -> tf.Tensor:
        return self._through("inverse", "", y)

    def _forward_log_det_jacobian(self, x: tf.Tensor) -> tf.Tensor:
        return self._log_volume("forward", x)

    def _inverse_log_det_jacobian(self, y: tf.Tensor) -> tf.Tensor:
        return self._log_volume("inverse", y)

    def _forward_event_shape(self, shape: Any) -> tf.TensorShape:
        return self._through("forward", "_event_shape", shape)

    def _inverse_event_shape(self, shape: Any) -> tf.TensorShape:
        return self._through("inverse", "_event_shape", shape)

    def _forward_event_shape_tensor(self, shape: Any) -> tf.Tensor:
        return self._through("forward", "_event_shape_tensor", shape)

    def _inverse_event_shape_tensor(self, shape: Any) -> tf.Tensor:
        return self._through("inverse", "_event_shape_tensor", shape)


class Inline(Bijector):
    """A bijector from plain functions."""

    def __init__(
        self,
        forward_fn: Any = None,
        inverse_fn: Any = None,
        inverse_log_det_jacobian_fn: Any = None,
        forward_log_det_jacobian_fn: Any = None,
        forward_event_shape_fn: Any = None,
        forward_event_shape_tensor_fn: Any = None,
        inverse_event_shape_fn: Any = None,
        inverse_event_shape_tensor_fn: Any = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str = "inline",
    ) -> None:
        for argument, function in dict(locals()).items():
            if argument.endswith("_fn") and function is not None:
                setattr(self, f"_{argument.removesuffix('_fn')}", function)
        super().__init__(
            is_constant_jacobian=is_constant_jacobian,
            validate_args=validate_args,
            forward_min_event_ndims=forward_min_event_ndims,
            inverse_min_event_ndims=inverse_min_event_ndims,
            name=name,
        )
