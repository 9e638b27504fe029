"""What custom layers and training loops could rely on in the standalone Keras, and not in tf.keras."""

import functools
import inspect
import sys
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import resource_variable_ops
from tensorflow.python.util import tf_decorator
from tf_keras.src import backend, losses
from tf_keras.src.engine import base_layer, base_layer_v1, training_utils_v1, training_v1
from tf_keras.src.optimizers.legacy import optimizer_v2
from tf_keras.src.utils import generic_utils, tf_utils

from legacy_compat import tables
from legacy_compat.old_keras import optimizers, origin


class _KerasShape:
    """Read from the tensor, unless the program has stored one."""

    def __get__(self, tensor: Any, owner: type | None = None) -> Any:
        if not hasattr(tensor, "_keras_history"):
            raise AttributeError("_keras_shape")
        return backend.int_shape(tensor)


def _allow_assignment(layer_class: Any) -> None:
    """`self.trainable_weights = [self.W]` was how a layer declared its weights."""
    for name in "trainable_weights", "non_trainable_weights":

        def store(self: Any, weights: Any, name: str = f"_{name}") -> None:
            own = getattr(self, name)
            other = self._non_trainable_weights if own is self._trainable_weights else self._trainable_weights
            own[:] = list(weights)
            other[:] = [weight for weight in other if not any(weight is moved for moved in own)]

        setattr(layer_class, name, getattr(layer_class, name).setter(store))
    layer_class.name = layer_class.name.setter(lambda self, name: setattr(self, "_name", name))


def _with_tuples(build: Any) -> Any:
    """`build` got tuples of plain numbers, and not a TensorShape of Dimensions."""

    @functools.wraps(build)
    def build_with_tuples(self: Any, *args: Any, **options: Any) -> Any:
        if args and any(isinstance(shape, tf.TensorShape) for shape in tf.nest.flatten(args[0])):
            args = (tf_utils.convert_shapes(args[0], to_tuples=True), *args[1:])
        return build(self, *args, **options)

    return build_with_tuples


def _on_custom_layer(cls: Any, /, **kwargs: Any) -> None:
    super(base_layer.Layer, cls).__init_subclass__(**kwargs)
    if not origin.is_standalone(sys._getframe(1)):
        return
    if inspect.isfunction(vars(cls).get("build")):
        cls.build = _with_tuples(cls.build)
    if inspect.isfunction(vars(cls).get("call")):
        cls.call.autograph_info__ = None  # It ran as plain Python.


def _true_variables() -> None:
    """Weights were reference variables, so `if self.bias:` asked whether there is one."""
    todays = resource_variable_ops.BaseResourceVariable.__bool__

    def __bool__(self: Any) -> bool:
        return (not tf.executing_eagerly() and origin.is_standalone(sys._getframe(1))) or todays(self)

    resource_variable_ops.BaseResourceVariable.__bool__ = __bool__


def _own_defaults_by_name() -> None:
    todays = training_v1.Model.compile

    def compile(self: Any, optimizer: Any = "rmsprop", *args: Any, **kwargs: Any) -> None:
        differs = isinstance(optimizer, str) and optimizer.lower() in optimizers.BY_NAME
        if differs and origin.is_standalone(origin.nearest_outside(sys._getframe())):
            optimizer = optimizers.BY_NAME[optimizer.lower()]()
        todays(self, optimizer, *args, **kwargs)

    training_v1.Model.compile = tf_decorator.make_decorator(todays, compile)


def _updates_in_either_order() -> None:
    todays = optimizer_v2.OptimizerV2.get_updates

    def get_updates(self: Any, *args: Any, **kwargs: Any) -> Any:
        """Before Keras 2.0.7 it was `(params, constraints, loss)`."""
        if len(args) == 3 and not args[1]:
            return todays(self, args[2], args[0])
        return todays(self, *args, **kwargs)

    optimizer_v2.OptimizerV2.get_updates = get_updates


def _plain_callables_as_losses() -> None:
    """An object that is called with `(y_true, y_pred)` alone is a loss function, and not a `Loss`."""
    todays = training_utils_v1.get_loss_function

    def get_loss_function(loss: Any) -> Any:
        if callable(loss) and not hasattr(loss, "__name__") and not isinstance(loss, losses.Loss):
            call = loss if isinstance(loss, functools.partial) else loss.__call__
            if not generic_utils.has_arg(call, "sample_weight", accept_all=True):
                return todays(lambda y_true, y_pred: loss(y_true, y_pred))
        return todays(loss)

    training_utils_v1.get_loss_function = get_loss_function


def apply() -> None:
    if tables.has_own_keras():
        return
    tf.Tensor._keras_shape = _KerasShape()
    _allow_assignment(base_layer.Layer)
    _allow_assignment(base_layer_v1.Layer)
    base_layer.Layer.__init_subclass__ = classmethod(_on_custom_layer)
    _true_variables()
    _own_defaults_by_name()
    _plain_callables_as_losses()
    # Callers feed the learning phase if this is true, which does no harm where it is not used.
    training_v1.Model.uses_learning_phase = True
    _updates_in_either_order()
