"""Code for TensorFlow 2.0 to 2.10, whose optimizers 2.11 replaced and renamed `legacy`."""

import functools
from typing import Any

import tensorflow as tf
from tf_keras import optimizers
from tf_keras.src.optimizers import optimizer

_NAMES = ("Adadelta", "Adagrad", "Adam", "Adamax", "Ftrl", "Nadam", "RMSprop", "SGD")
_LEGACY = {getattr(optimizers, name): getattr(optimizers.legacy, name) for name in (*_NAMES, "Optimizer")}
_ONLY_IN_NEW = {"weight_decay", "use_ema", "ema_momentum", "ema_overwrite_frequency", "jit_compile"}
_OLD_HOOKS = {"_create_slots", "_resource_apply_dense", "_resource_apply_sparse", "get_updates"}


def _new(cls: type, *args: Any, **kwargs: Any) -> Any:
    """Only the old classes know `decay` and graph mode."""
    needs_old = "decay" in kwargs or not tf.compat.v1.executing_eagerly_outside_functions()
    if cls in _LEGACY and needs_old and _ONLY_IN_NEW.isdisjoint(kwargs):
        return _LEGACY[cls](*args, **kwargs)
    return object.__new__(cls)


def _take_lr(cls: Any) -> None:
    todays = cls.__init__

    @functools.wraps(todays)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if "lr" in kwargs:  # It won over `learning_rate`.
            kwargs.pop("learning_rate", None)
            args = (kwargs.pop("lr"), *args[1:])
        todays(self, *args, **kwargs)

    cls.__init__ = __init__


def _rebase_old_subclass(cls: Any, /, **kwargs: Any) -> None:
    super(optimizer.Optimizer, cls).__init_subclass__(**kwargs)
    if not _OLD_HOOKS.isdisjoint(vars(cls)) and "update_step" not in vars(cls):
        cls.__bases__ = tuple(_LEGACY.get(base, base) for base in cls.__bases__)


def _allow_more_variables(base: Any) -> None:
    """One optimizer could serve several models, as in a GAN. It is built again for all, and keeps its slots."""
    apply_gradients = base.apply_gradients
    add_slot = base.add_variable_from_reference
    index_variables = base._build_index_dict

    def remember_variables(self: Any, var_list: Any) -> None:
        vars(self)["_built_for"] = list(var_list)  # Not through setattr, which would put them in checkpoints.
        index_variables(self, var_list)

    def add_slot_once(self: Any, model_variable: Any, variable_name: str, *args: Any, **kwargs: Any) -> Any:
        key = self._var_key(model_variable), variable_name
        slots = vars(self).setdefault("_slots_by_variable", {})
        if key not in slots or not vars(self).get("_is_growing"):
            slots[key] = add_slot(self, model_variable, variable_name, *args, **kwargs)
        return slots[key]

    @functools.wraps(apply_gradients)
    def apply_to_any(self: Any, grads_and_vars: Any, *args: Any, **kwargs: Any) -> Any:
        pairs = list(grads_and_vars)
        if type(self) in _LEGACY and getattr(self, "_built", False) and not self.use_ema:
            unknown = [v for gradient, v in pairs if gradient is not None and self._var_key(v) not in self._index_dict]
            if unknown:
                _grow(self, unknown)
        return apply_gradients(self, pairs, *args, **kwargs)

    base._build_index_dict = remember_variables
    base.add_variable_from_reference = add_slot_once
    base.apply_gradients = apply_to_any


def _grow(built: Any, variables: list[Any]) -> None:
    vars(built).update(_built=False, _is_growing=True)
    try:
        with tf.name_scope(built.name or ""), tf.init_scope():
            built.build([*built._built_for, *variables])
    finally:
        vars(built).update(_built=True, _is_growing=False)


def apply() -> None:
    optimizer.Optimizer.__new__ = staticmethod(_new)
    optimizer.Optimizer.__init_subclass__ = classmethod(_rebase_old_subclass)
    optimizer.Optimizer._decayed_lr = lambda self, var_dtype: tf.cast(self.learning_rate, var_dtype)
    for name in _NAMES:
        _take_lr(getattr(optimizers, name))
    _allow_more_variables(optimizer._BaseOptimizer)
