"""Shampoo (Gupta et al., 2018): a preconditioner for each axis of each variable."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.opt.rules import EitherVariable


class ShampooOptimizer(EitherVariable):
    """An axis longer than `max_matrix_size` gets a diagonal preconditioner.

    The decays and weights may be functions of the number of this step, from 1. Roots always come from a singular value
    decomposition, which is what `use_iterative_root` approximated.
    """

    def __init__(
        self,
        global_step: Any = 0,
        max_matrix_size: int = 768,
        gbar_decay: Any = 0.0,
        gbar_weight: Any = 1.0,
        mat_gbar_decay: Any = 1.0,
        mat_gbar_weight: Any = 1.0,
        learning_rate: Any = 1.0,
        svd_interval: int = 1,
        precond_update_interval: int = 1,
        epsilon: float = 1e-4,
        alpha: float = 0.5,
        use_iterative_root: bool = False,
        use_locking: bool = False,
        name: str = "Shampoo",
    ) -> None:
        super().__init__(use_locking, name)
        self._global_step = global_step
        self._max_matrix_size = max_matrix_size
        self._gbar_decay = gbar_decay
        self._gbar_weight = gbar_weight
        self._mat_gbar_decay = mat_gbar_decay
        self._mat_gbar_weight = mat_gbar_weight
        self._learning_rate = learning_rate
        self._svd_interval = svd_interval
        self._precond_update_interval = precond_update_interval
        self._epsilon = epsilon
        self._alpha = alpha

    def _now(self, setting: Any) -> Any:
        return setting(tf.cast(self._global_step, tf.float32) + 1) if callable(setting) else setting

    def _every(self, interval: int, due: Any, otherwise: Any) -> tf.Tensor:
        return due() if interval == 1 else tf.cond(tf.equal((self._global_step + 1) % interval, 0), due, otherwise)

    def _create_slots(self, var_list: Any) -> None:
        for var in var_list:
            self._zeros_slot(var, "gbar", self._name)
            for axis, size in enumerate(var.shape.as_list()):
                is_full = size <= self._max_matrix_size
                dtype = var.dtype.base_dtype
                if is_full and self._svd_interval > 1:
                    self._get_or_make_slot(var, tf.eye(size, dtype=dtype), f"H_{axis}", self._name)
                zeros = tf.zeros([size, size] if is_full else [size], dtype)
                self._get_or_make_slot(var, zeros, f"Gbar_{axis}", self._name)

    def _accumulated(self, old: Any, news: tf.Tensor) -> tf.Tensor:
        return self._now(self._mat_gbar_decay) * old + self._now(self._mat_gbar_weight) * news

    def _full_root(self, var: Any, axis: int, grad: tf.Tensor, others: list[int], power: float) -> tf.Tensor:
        slot, interval = self.get_slot(var, f"Gbar_{axis}"), self._precond_update_interval

        def updated() -> tf.Tensor:
            products = tf.tensordot(grad, grad, [others, others]) * interval
            return tf.identity(slot.assign(self._accumulated(slot, products)))

        moments = self._every(interval, updated, lambda: tf.identity(slot))

        def root() -> tf.Tensor:
            size = int(slot.shape[0])
            values, left, right = tf.svd(moments / size + self._epsilon * tf.eye(size, dtype=grad.dtype))
            return tf.matmul(left * tf.maximum(values, self._epsilon) ** power, right, transpose_b=True)

        kept = self.get_slot(var, f"H_{axis}")
        due = root if kept is None else lambda: tf.identity(kept.assign(root()))
        with tf.control_dependencies([moments]):
            return self._every(self._svd_interval, due, lambda: tf.identity(kept))

    def _step(self, var: Any, grad: tf.Tensor, direction: tf.Tensor, rows: Any) -> tf.Tensor:
        """`rows` are the indices that a sparse gradient has along the first axis, which then is diagonal."""
        sizes = var.shape.as_list()
        power = -self._alpha / max(len(sizes), 1)
        for axis, size in enumerate(sizes):
            others = [other for other in range(len(sizes)) if other != axis]
            if size <= self._max_matrix_size:
                direction = tf.tensordot(direction, self._full_root(var, axis, grad, others, power), [[0], [0]])
                continue
            slot, squares = self.get_slot(var, f"Gbar_{axis}"), tf.reduce_sum(tf.square(grad), others)
            if axis == 0 and rows is not None:
                moments = self._accumulated(tf.gather(slot, rows), squares)
                with tf.control_dependencies([self._set_rows(slot, rows, moments)]):
                    moments = tf.identity(moments)
            else:
                moments = slot.assign(self._accumulated(slot, squares / size if others else squares))
            roots = tf.where_v2(moments > 0, moments**power, tf.zeros_like(moments))
            # As the product above does, this moves the first axis to the end.
            direction = tf.transpose(direction, [*range(1, len(sizes)), 0]) * roots
        return self._now(self._learning_rate) * direction

    def _dense(self, grad: Any, var: Any) -> Any:
        direction = grad
        if self._gbar_decay != 0.0:
            average = self.get_slot(var, "gbar")
            direction = average.assign(self._now(self._gbar_decay) * average + self._now(self._gbar_weight) * grad)
        return tf.group(tf.assign_sub(var, self._step(var, grad, direction, rows=None), self._use_locking))

    def _sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        if var.shape[0] <= self._max_matrix_size or self._gbar_decay != 0.0:
            return self._dense(tf.ensure_shape(tf.unsorted_segment_sum(grad, indices, var.shape[0]), var.shape), var)
        return tf.group(self._lower_rows(var, indices, self._step(var, grad, grad, indices)))
