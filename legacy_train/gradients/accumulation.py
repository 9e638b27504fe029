"""Trains on a batch that is too large for memory, a part at a time."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train.gradients.pairs import Pairs
from legacy_train.gradients.stepping import SteppingWrapper, either, together


def accumulate(optimizer: tf.train.Optimizer, steps: int) -> tf.train.Optimizer:
    """An optimizer that applies the mean of every `steps` gradients, and only then increments the global step.

    For a loss that is a mean over the batch, that equals one step on a batch `steps` times as large.
    """
    check_whole(1, steps=steps)
    return _Accumulate(optimizer, int(steps))


class _Accumulate(SteppingWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, steps: int) -> None:
        super().__init__(optimizer, "Accumulate")
        self._steps = steps

    def _state(self, gradient: Any, variable: Any) -> tuple[Any, Any]:
        """The sum so far and, for a sparse gradient, the rows in it: optimizers leave the other rows alone."""
        total = self._zeros_slot(variable, "sum", "AccumulatedSum")
        if not isinstance(gradient, tf.IndexedSlices):
            return total, None
        return total, self._get_or_make_slot_with_initializer(
            variable, tf.zeros_initializer(), variable.shape[:1], tf.float32, "rows", "AccumulatedRows"
        )

    def _step(self, pairs: Pairs, global_step: Any) -> tf.Operation:
        with tf.init_scope():
            states = [self._state(gradient, variable) for gradient, variable in pairs]
            count = self._create_non_slot_variable(0.0, "accumulated_steps", colocate_with=pairs[0][1])
        additions = [count.assign_add(1.0)]
        for (gradient, _), (total, rows) in zip(pairs, states):
            if rows is None:
                additions.append(total.assign_add(gradient))
            else:
                marks = tf.IndexedSlices(tf.ones_like(gradient.indices, tf.float32), gradient.indices)
                additions += [total.scatter_add(gradient), rows.scatter_add(marks)]
        with tf.control_dependencies([together(*additions)]):
            seen = count.read_value()
            is_due = seen >= self._steps

        def mean(total: Any, rows: Any) -> Any:
            divisor = tf.cast(seen, total.dtype.base_dtype)
            if rows is None:
                return total.read_value() / divisor
            used = tf.where(rows.read_value() > 0)[:, 0]
            shape = tf.constant(total.shape.as_list(), tf.int64)
            return tf.IndexedSlices(tf.gather(total.read_value(), used) / divisor, used, shape)

        def apply_and_reset() -> tf.Operation:
            means = [(mean(*state), variable) for state, (_, variable) in zip(states, pairs)]
            held = [count, *(part for state in states for part in state if part is not None)]
            with tf.control_dependencies([self._apply_wrapped(means, global_step)]):
                return together(*(part.assign(tf.zeros(part.shape, part.dtype.base_dtype)) for part in held))

        return either(is_due, apply_and_reset, tf.no_op)
