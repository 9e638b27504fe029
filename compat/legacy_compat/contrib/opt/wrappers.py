"""Optimizers that add to another one."""

import contextlib
import functools
from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training.saving import saveable_object_util

from legacy_train.gradients.wrapper import OptimizerWrapper


class MovingAverageOptimizer(OptimizerWrapper):
    """Also keeps a moving average of each variable, which `swapping_saver` saves under the variable's name."""

    def __init__(
        self, opt: Any, average_decay: Any = 0.9999, num_updates: Any = None, sequential_update: bool = True
    ) -> None:
        super().__init__(opt, "MovingAverage")
        self._ema = tf.train.ExponentialMovingAverage(average_decay, num_updates)
        self._sequential = sequential_update
        self._partners: dict[str, str] = {}

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        step = self._optimizer.apply_gradients(pairs, global_step=global_step, name=name)
        trained = [var for grad, var in pairs if grad is not None]
        with tf.control_dependencies([step] if self._sequential else []):
            averaging = self._ema.apply(trained)
        for var in trained:
            own, average = var.op.name, self._ema.average(var).op.name
            self._partners.update({own: average, average: own})
        return tf.group(step, averaging, name="train_with_avg")

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> tf.train.Saver:
        """A saver that exchanges each variable and its average. Evaluate its checkpoints with a plain one."""
        if not self._partners:
            raise RuntimeError("Call minimize or apply_gradients before swapping_saver.")
        named = tf.global_variables() if var_list is None else var_list
        if not isinstance(named, dict):
            named = saveable_object_util.op_list_to_dict(named, convert_variable_to_tensor=False)
        named = {key: list(x) if isinstance(x, Iterable) and not tf.is_tensor(x) else x for key, x in named.items()}
        present = {var.op.name: var for var in tf.nest.flatten(named) if isinstance(var, tf.compat.v2.Variable)}

        def swapped(var: Any) -> Any:
            partner = self._partners.get(var.op.name) if isinstance(var, tf.compat.v2.Variable) else None
            if partner is not None and partner not in present:
                raise ValueError(f"var_list has {var.op.name}, and so must have {partner} too.")
            return var if partner is None else present[partner]

        return tf.train.Saver(tf.nest.map_structure(swapped, named), name=name, **kwargs)


class VariableClippingOptimizer(OptimizerWrapper):
    """After each step, limits the norms of the variables in `vars_to_clip_dims` along the axes given there."""

    def __init__(
        self,
        opt: Any,
        vars_to_clip_dims: dict[Any, Any],
        max_norm: Any,
        use_locking: bool = False,
        colocate_clip_ops_with_vars: bool = False,
        name: str = "VariableClipping",
    ) -> None:
        super().__init__(opt, name, use_locking)
        self._axes, self._max_norm, self._colocate = dict(vars_to_clip_dims), max_norm, colocate_clip_ops_with_vars

    def _clip(self, grad: Any, var: Any) -> Any:
        axes = self._axes[var]
        if isinstance(grad, tf.IndexedSlices) and 0 not in axes:
            rows = tf.gather(var, grad.indices)
            excess = rows - tf.clip_by_norm(rows, self._max_norm, axes)
            return tf.scatter_sub(var, grad.indices, excess, self._use_locking)
        return tf.assign(var, tf.clip_by_norm(var.read_value(), self._max_norm, axes), use_locking=self._use_locking)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        updates = [self._optimizer.apply_gradients(pairs, global_step=global_step)]
        for grad, var in pairs:
            if grad is not None and var in self._axes:
                place = tf.colocate_with(var) if self._colocate else contextlib.nullcontext()
                with tf.control_dependencies(updates[:1]), place:
                    updates.append(self._clip(grad, var))
        return tf.group(updates, name=name or self._name)


class MultitaskOptimizerWrapper:
    """Changes `opt` so that an all-zero gradient leaves its variable and slots as they are."""

    def __init__(self, opt: tf.train.Optimizer) -> None:
        if not isinstance(opt, tf.train.Optimizer):
            raise TypeError(f"opt must be a tf.train.Optimizer, not {type(opt).__name__}.")
        self._opt = opt
        for name in "_apply_dense", "_apply_sparse", "_resource_apply_dense", "_resource_apply_sparse":
            setattr(opt, name, functools.partial(_unless_zero, getattr(opt, name)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opt, name)


def _unless_zero(update: Any, grad: Any, *args: Any) -> Any:
    values = grad.values if isinstance(grad, tf.IndexedSlices) else grad
    return tf.cond(tf.count_nonzero(values) > 0, lambda: tf.group(update(grad, *args)), tf.no_op)
