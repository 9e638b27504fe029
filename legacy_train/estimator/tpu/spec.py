"""What a TPUEstimator's `model_fn` returns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train._tf import summaries
from legacy_train._types import Function, Hooks, Nest, Opaque, Operation, Tensor
from legacy_train.estimator.spec import EstimatorSpec


def _call(function_and_tensors: Any, name: str) -> Any:
    if not isinstance(function_and_tensors, (tuple, list)) or len(function_and_tensors) != 2:
        raise ValueError(f"{name} must be a pair of a function and its tensors, not {function_and_tensors!r}.")
    function, tensors = function_and_tensors
    if not callable(function) or not isinstance(tensors, (tuple, list, Mapping)):
        raise TypeError(f"{name} must hold a function, and then a list or a dict of tensors.")
    return function(**tensors) if isinstance(tensors, Mapping) else function(*tensors)


class _RunHostCall(tf.train.SessionRunHook):
    """Runs the host call's ops with each step. They usually write summaries, so it opens and flushes the writers."""

    def __init__(self, ops: Any) -> None:
        self._ops = ops

    def begin(self) -> None:
        self._open = summaries.v2_ops().summary_writer_initializer_op()
        writers = [getattr(op, "op", op).inputs[0] for op in self._open]
        self._flush = [tf.raw_ops.FlushSummaryWriter(writer=writer) for writer in writers]

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        session.run(self._open)

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._ops)

    def end(self, session: tf.Session) -> None:
        session.run(self._flush)


class TPUEstimatorSpec(NamedTuple):
    """Like an `EstimatorSpec`, but `eval_metrics` and `host_call` are each a function and its tensors."""

    mode: str
    predictions: Nest | None = None
    loss: Tensor | None = None
    train_op: Operation | None = None
    eval_metrics: Nest | None = None
    export_outputs: Nest | None = None
    scaffold_fn: Function | None = None
    host_call: Opaque | None = None
    training_hooks: Hooks | None = None
    evaluation_hooks: Hooks | None = None
    prediction_hooks: Hooks | None = None

    def as_estimator_spec(self) -> EstimatorSpec:
        metrics = None if self.eval_metrics is None else _call(self.eval_metrics, "eval_metrics")
        host = [] if self.host_call is None else [_RunHostCall(_call(self.host_call, "host_call"))]
        hooks: dict[str, Any] = {
            name: [*(getattr(self, name) or ()), *host]
            for name in ("training_hooks", "evaluation_hooks", "prediction_hooks")
        }
        scaffold = self.scaffold_fn() if self.scaffold_fn else None
        parts = self.mode, self.predictions, self.loss, self.train_op, metrics, self.export_outputs
        return EstimatorSpec(*parts, scaffold=scaffold, **hooks)
