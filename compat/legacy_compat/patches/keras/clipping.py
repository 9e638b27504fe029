"""An optimizer clips where it works out gradients, by norm and then by value, as in 1.15.

So gradients that are handed to `apply_gradients` are not clipped, and neither are those of an eager `fit`. A warning
says so.
"""

import functools
import weakref
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)
_OPTIMIZER = "tf_keras.src.optimizers.legacy.optimizer_v2:OptimizerV2"
_have_clipped: weakref.WeakSet[Any] = weakref.WeakSet()


def _clips_as_in_1_15(optimizer: Any) -> bool:
    """1.15 had no `global_clipnorm`, and refused to clip under a loss scale, whose gradients are too large for it."""
    is_newer = optimizer._global_clipnorm is not None or hasattr(optimizer, "_is_wrapped_by_loss_scale_optimizer")
    return not is_newer and (optimizer._clipnorm is not None or optimizer._clipvalue is not None)


def _clipped(optimizer: Any, pairs: list[Any]) -> list[Any]:
    if not _clips_as_in_1_15(optimizer):
        return pairs
    _have_clipped.add(optimizer)
    if optimizer._clipnorm is not None:
        pairs = optimizer._clipnorm_fn(pairs)
    return pairs if optimizer._clipvalue is None else optimizer._clipvalue_fn(pairs)


@functools.cache
def _warn() -> None:
    tf.logging.warning(
        "This optimizer's clipnorm and clipvalue have no effect, as on TensorFlow 1.15, which ignored them in an eager "
        "`fit` and in `apply_gradients`. To have them applied there, pass `--without keras.clipping`."
    )


@patch.wrap(f"{_OPTIMIZER}.get_gradients")
def _get_gradients(todays: Function, self: Any, loss: Any, params: Any) -> Any:
    pairs = list(zip(todays(self, loss, params), tf.nest.flatten(params)))
    return [gradient for gradient, _ in _clipped(self, pairs)]


@patch.wrap(f"{_OPTIMIZER}._compute_gradients")
def _compute_gradients(
    todays: Function, self: Any, loss: Any, var_list: Any, grad_loss: Any = None, tape: Any = None
) -> Any:
    pairs = todays(self, loss, var_list, grad_loss, tape)
    return _clipped(self, pairs) if tape is None else pairs  # Only `fit` brings a tape.


@patch.wrap(f"{_OPTIMIZER}._transform_gradients")
def _without_clipping(todays: Function, self: Any, grads_and_vars: Any) -> Any:
    if not _clips_as_in_1_15(self):
        return todays(self, grads_and_vars)
    if self not in _have_clipped:
        _warn()
    return functools.reduce(lambda pairs, change: change(pairs), self.gradient_transformers, grads_and_vars)
