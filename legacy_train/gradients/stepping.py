"""The base of optimizer wrappers that decide once, for all replicas, what a step does."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.gradients.pairs import Pairs, share_of_sum, sum_over_replicas
from legacy_train.gradients.wrapper import OptimizerWrapper


def check_optimizer(optimizer: Any) -> None:
    if not isinstance(optimizer, tf.train.Optimizer):
        raise TypeError(f"optimizer must be a tf.compat.v1.train.Optimizer, not {optimizer!r}.")


def together(*updates: Any) -> tf.Operation:
    """One op for these updates, on every copy of their variables."""
    strategy = tf.distribute.get_strategy()
    copies = [copy for update in updates for copy in strategy.experimental_local_results(update)]
    return tf.group([copy for copy in copies if copy is not None])


def either(condition: tf.Tensor, then: Callable[[], Any], otherwise: Callable[[], Any]) -> tf.Operation:
    """Runs one of two updates. Variables that they create are named as they would be without the condition."""
    scope = "" if tf.executing_eagerly() else tf.get_default_graph().get_name_scope()

    def branch(update: Callable[[], Any]) -> tf.Tensor:
        with tf.name_scope(scope and f"{scope}/"):
            done = together(update())
        with tf.control_dependencies([done]):
            return tf.identity(True)

    summaries = len(tf.get_collection(tf.GraphKeys.SUMMARIES))
    chosen = tf.cond(condition, lambda: branch(then), lambda: branch(otherwise))
    if len(tf.get_collection(tf.GraphKeys.SUMMARIES)) > summaries:
        raise ValueError(
            "An optimizer that skips some steps cannot hold summaries. "
            "Put `summarize` outside `accumulate` and `scale_loss`, with `with_transform`."
        )
    return tf.group(chosen)


class SteppingWrapper(OptimizerWrapper):
    def __init__(self, optimizer: tf.train.Optimizer, name: str) -> None:
        check_optimizer(optimizer)
        super().__init__(optimizer, name)
        self._track_trackable(optimizer, "optimizer")

    def _step(self, pairs: Pairs, global_step: Any) -> tf.Operation:
        """Gets the gradients that are not None, summed. Under a strategy it runs once, across the replicas."""
        raise NotImplementedError

    def _apply_wrapped(self, summed: Pairs, global_step: Any) -> tf.Operation:
        if not tf.distribute.has_strategy():
            return together(self._optimizer.apply_gradients(summed, global_step))
        for_each_replica = tf.distribute.get_strategy().extended.call_for_each_replica
        return together(for_each_replica(lambda: self._optimizer.apply_gradients(share_of_sum(summed), global_step)))

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> tf.Operation:
        pairs = [(tf.convert_to_tensor_or_indexed_slices(g), v) for g, v in grads_and_vars if g is not None]
        if not pairs:
            raise ValueError("No variable has a gradient. Check that the loss depends on them.")

        def step(summed: Pairs) -> tf.Operation:
            if tf.executing_eagerly():
                return self._step(summed, global_step)
            train_ops = tf.get_collection_ref(tf.GraphKeys.TRAIN_OP)
            count = len(train_ops)
            whole = tf.group(self._step(summed, global_step), name=name or self.get_name())
            train_ops[count:] = [whole]  # the wrapped optimizer's op is only a part, and may be inside a condition
            return whole

        if not tf.distribute.has_strategy():
            return step(pairs)
        context = tf.distribute.get_replica_context()
        if context is None:
            raise RuntimeError("Under a strategy, call apply_gradients in each replica: in model_fn or strategy.run.")
        return context.merge_call(lambda strategy, everyone: step(sum_over_replicas(strategy, everyone)), args=(pairs,))

    def variables(self) -> list[tf.Variable]:
        return [*self._optimizer.variables(), *tf.train.Optimizer.variables(self)]
