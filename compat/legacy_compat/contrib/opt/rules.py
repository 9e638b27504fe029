"""Optimizers with an update rule of their own. Each works on reference and resource variables alike."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import gen_training_ops


def _kernel(name: str, state: list[Any], *arguments: Any, **options: Any) -> Any:
    """Runs a training kernel such as "apply_adam", in its form for the kind of variable that `state` has."""
    if hasattr(state[0], "handle"):
        name, state = f"resource_{name}", [variable.handle for variable in state]
    return tf.group(getattr(gen_training_ops, name)(*state, *arguments, **options))


class EitherVariable(tf.train.Optimizer):
    """Routes an optimizer's four updates to `_dense` and `_sparse`."""

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._dense(grad, var)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._sparse(grad.values, var, grad.indices)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        return self._dense(grad, var)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        return self._sparse(grad, var, indices)

    def _set_rows(self, variable: Any, indices: Any, rows: Any) -> Any:
        return tf.scatter_update(variable, indices, rows, self._use_locking)

    def _lower_rows(self, variable: Any, indices: Any, rows: Any) -> Any:
        return tf.scatter_sub(variable, indices, rows, self._use_locking)


class _AdamFamily(EitherVariable, tf.train.AdamOptimizer):
    _nesterov = False

    def _powers(self) -> tuple[Any, Any]:
        return self._get_beta_accumulators()

    def _settings(self, var: Any) -> list[tf.Tensor]:
        """The two powers of beta, the rate, the two betas and epsilon."""
        values = (*self._powers(), self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t)
        return [tf.cast(value, var.dtype.base_dtype) for value in values]

    def _moments(self, var: Any) -> list[Any]:
        return [self.get_slot(var, "m"), self.get_slot(var, "v")]

    def _dense(self, grad: Any, var: Any) -> Any:
        options = {"use_locking": self._use_locking, "use_nesterov": self._nesterov}
        return _kernel("apply_adam", [var, *self._moments(var)], *self._settings(var), grad, **options)


class LazyAdamOptimizer(_AdamFamily):
    """Adam that, for a sparse gradient, touches only the rows that it names."""

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        power1, power2, rate, beta1, beta2, epsilon = self._settings(var)
        m, v = self._moments(var)
        first = beta1 * tf.gather(m, indices) + (1 - beta1) * grad
        second = beta2 * tf.gather(v, indices) + (1 - beta2) * tf.square(grad)
        step = rate * tf.sqrt(1 - power2) / (1 - power1) * first / (tf.sqrt(second) + epsilon)
        updates = self._set_rows(m, indices, first), self._set_rows(v, indices, second)
        return tf.group(self._lower_rows(var, indices, step), *updates)


class _ByGlobalStep(_AdamFamily):
    """Takes the powers of beta from a step counter, and so has no variables for them."""

    def __init__(
        self,
        global_step: Any = 0,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)
        self._global_step = global_step

    def _create_slots(self, var_list: Any) -> None:
        for var in var_list:
            for slot in "mv":
                self._zeros_slot(var, slot, self._name)

    def _prepare(self) -> None:
        super()._prepare()
        self._updates = tf.cast(self._call_if_callable(self._global_step), self._beta1_t.dtype) + 1

    def _get_beta_accumulators(self) -> tuple[Any, Any]:
        return self._beta1_t**self._updates, self._beta2_t**self._updates

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        return tf.group(update_ops, name=name_scope)


class AdamGSOptimizer(_ByGlobalStep):
    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        return self._dense(tf.unsorted_segment_sum(grad, indices, tf.shape(var)[0]), var)


class LazyAdamGSOptimizer(_ByGlobalStep, LazyAdamOptimizer):
    """`LazyAdamOptimizer`, with the powers of beta taken from `global_step`."""


class NadamOptimizer(_AdamFamily):
    """Adam with Nesterov momentum (Dozat, 2016)."""

    _nesterov = True

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        power1, power2, rate, beta1, beta2, epsilon = self._settings(var)
        rows = []
        for moment, beta, news in zip(self._moments(var), (beta1, beta2), (grad, tf.square(grad))):
            # A gather from what a resource variable's assignment returns would not wait for that assignment.
            decayed = tf.identity(tf.assign(moment, moment * beta, use_locking=self._use_locking))
            moved = tf.gather(decayed, indices) + (1 - beta) * news
            with tf.control_dependencies([self._set_rows(moment, indices, moved)]):
                rows.append(tf.identity(moved))
        ahead = (1 - beta1) * grad + beta1 * rows[0]
        step = rate * tf.sqrt(1 - power2) / (1 - power1) * ahead / (tf.sqrt(rows[1]) + epsilon)
        return tf.group(self._lower_rows(var, indices, step))


class AdaMaxOptimizer(_AdamFamily):
    """Adam under the infinity norm (Kingma and Ba, 2015)."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)

    def _create_slots(self, var_list: Any) -> None:
        self._create_non_slot_variable(self._beta1, "beta1_power", min(var_list, key=lambda var: var.name))
        for var in var_list:
            for slot in "mv":
                self._zeros_slot(var, slot, self._name)

    def _get_beta_accumulators(self) -> Any:
        with tf.init_scope():
            graph = None if tf.executing_eagerly() else tf.get_default_graph()
            return self._get_non_slot_variable("beta1_power", graph)

    def _powers(self) -> tuple[Any, Any]:
        return self._get_beta_accumulators(), 0.0

    def _dense(self, grad: Any, var: Any) -> Any:
        power1, _, *others = self._settings(var)
        return _kernel(
            "apply_ada_max", [var, *self._moments(var)], power1, *others, grad, use_locking=self._use_locking
        )

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        power1, _, rate, beta1, beta2, epsilon = self._settings(var)
        m, v = self._moments(var)
        first = beta1 * tf.gather(m, indices) + (1 - beta1) * grad
        peak = tf.maximum(beta2 * tf.gather(v, indices), tf.abs(grad))
        updates = self._set_rows(m, indices, first), self._set_rows(v, indices, peak)
        return tf.group(self._lower_rows(var, indices, rate / (1 - power1) * first / (peak + epsilon)), *updates)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        power = self._get_beta_accumulators()
        with tf.control_dependencies(update_ops):
            return tf.group(power.assign(power * self._beta1_t, self._use_locking), name=name_scope)


class LARSOptimizer(EitherVariable):
    """Momentum with a rate for each layer (You et al., 2017). Names that contain a word of `skip_list` get none."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any = 0.9,
        weight_decay: Any = 0.0001,
        eeta: Any = 0.001,
        epsilon: Any = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Any = None,
        use_nesterov: bool = False,
    ) -> None:
        for label, value in ("momentum", momentum), ("weight_decay", weight_decay):
            if not tf.is_tensor(value) and value < 0:
                raise ValueError(f"{label} must not be negative: {value}")
        super().__init__(False, name)
        self._learning_rate, self._momentum, self._use_nesterov = learning_rate, momentum, use_nesterov
        self._weight_decay, self._eeta, self._epsilon, self._skip_list = weight_decay, eeta, epsilon, skip_list or ()

    def _create_slots(self, var_list: Any) -> None:
        for var in var_list:
            self._zeros_slot(var, "momentum", self._name)

    def compute_lr(self, grad: Any, var: Any) -> tuple[Any, Any]:
        """The variable's rate, and its gradient with weight decay."""
        rate = tf.cast(self._call_if_callable(self._learning_rate), grad.dtype)
        if any(word in var.name for word in self._skip_list):
            return rate, grad
        size, pull = tf.norm(var), tf.norm(grad)
        trust = self._eeta * size / (pull + self._weight_decay * size + self._epsilon)
        return rate * tf.where_v2((size > 0) & (pull > 0), trust, 1), grad + self._weight_decay * var

    def _dense(self, grad: Any, var: Any) -> Any:
        rate, grad = self.compute_lr(grad, var)
        state = [var, self.get_slot(var, "momentum")]
        return _kernel(
            "apply_momentum",
            state,
            tf.ones_like(rate),
            rate * grad,
            tf.cast(self._momentum, rate.dtype),
            use_nesterov=self._use_nesterov,
        )

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        state, rate = [var, self.get_slot(var, "momentum")], self._call_if_callable(self._learning_rate)
        arguments = (tf.cast(rate, grad.dtype), grad, indices, self._momentum)
        return _kernel("sparse_apply_momentum", state, *arguments, use_nesterov=self._use_nesterov)


class _SignFamily(EitherVariable):
    """Scales each gradient by whether its sign agrees with its moving average (Bello et al., 2017)."""

    def __init__(self, rate: Any, beta: Any, sign_decay_fn: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._lr, self._beta, self._sign_decay_fn, self._sign_decay = rate, beta, sign_decay_fn, 1.0

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        if self._sign_decay_fn is not None:
            self._sign_decay = self._sign_decay_fn(global_step)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _create_slots(self, var_list: Any) -> None:
        for var in var_list:
            self._zeros_slot(var, "m", self._name)

    def _dense(self, grad: Any, var: Any) -> Any:
        m = self.get_slot(var, "m")
        average = tf.assign(m, self._beta * m + (1 - self._beta) * grad, use_locking=self._use_locking)
        agreement = tf.cast(self._sign_decay, grad.dtype) * tf.sign(grad) * tf.sign(average)
        step = tf.cast(self._lr, grad.dtype) * self._gain(agreement) * grad
        return tf.group(tf.assign_sub(var, step, self._use_locking))

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        return self._dense(tf.unsorted_segment_sum(grad, indices, tf.shape(var)[0]), var)


class AddSignOptimizer(_SignFamily):
    def __init__(
        self,
        learning_rate: Any = 0.1,
        alpha: Any = 1.0,
        beta: Any = 0.9,
        sign_decay_fn: Any = None,
        use_locking: bool = False,
        name: str = "AddSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, beta, sign_decay_fn, use_locking, name)
        self._gain = lambda agreement: alpha + agreement


class PowerSignOptimizer(_SignFamily):
    def __init__(
        self,
        learning_rate: Any = 0.1,
        base: float = math.e,
        beta: Any = 0.9,
        sign_decay_fn: Any = None,
        use_locking: bool = False,
        name: str = "PowerSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, beta, sign_decay_fn, use_locking, name)
        self._gain = lambda agreement: tf.exp(math.log(base) * agreement)


class RegAdagradOptimizer(EitherVariable, tf.train.AdagradOptimizer):
    """Adagrad whose updates can leave the accumulators alone, as a regulariser's should."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "RegAdagrad",
    ) -> None:
        super().__init__(learning_rate, initial_accumulator_value, use_locking, name)
        self._update_slots = True

    @contextlib.contextmanager
    def avoid_updating_slots(self) -> Iterator[None]:
        before, self._update_slots = self._update_slots, False
        try:
            yield
        finally:
            self._update_slots = before

    def _run(self, kernel: str, var: Any, *gradient: Any) -> Any:
        state, rate = [var, self.get_slot(var, "accumulator")], tf.cast(self._learning_rate_tensor, gradient[0].dtype)
        return _kernel(kernel, state, rate, *gradient, use_locking=self._use_locking, update_slots=self._update_slots)

    def _dense(self, grad: Any, var: Any) -> Any:
        return self._run("apply_adagrad", var, grad)

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        return self._run("sparse_apply_adagrad", var, grad, indices)
