"""Evaluates during training, from the live variables."""

import uuid
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import Coordinator, RunContext, RunValues
from legacy_train.estimator.estimator import Estimator
from legacy_train.storage import removal


class InMemoryEvaluatorHook(tf.train.SessionRunHook):
    """Evaluates when training starts, every `every_n_iter` steps and at its end. No checkpoint reaches the disk."""

    def __init__(
        self,
        estimator: Estimator,
        input_fn: Callable[..., Any],
        steps: int | None = None,
        hooks: Iterable[Any] | None = None,
        name: str | None = None,
        every_n_iter: int = 100,
    ) -> None:
        if every_n_iter is None or every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be more than 0, not {every_n_iter}.")
        if estimator.config.num_ps_replicas or estimator.config.num_worker_replicas > 1:
            raise ValueError("InMemoryEvaluatorHook works on one machine. In a cluster, use an evaluator task.")
        self._estimator, self._input_fn, self._steps = estimator, input_fn, steps
        self._hooks, self._name, self._every = list(hooks or ()), name, every_n_iter

    def begin(self) -> None:
        self._runs = 0
        self._saver = tf.train.Saver(max_to_keep=None)

    def after_create_session(self, session: tf.Session, coord: Coordinator) -> None:
        self._evaluate(session)

    def after_run(self, run_context: RunContext, run_values: RunValues) -> None:
        self._runs += 1
        if self._runs % self._every == 0:
            self._evaluate(run_context.session)

    def end(self, session: tf.Session) -> None:
        self._evaluate(session)

    def _evaluate(self, session: tf.Session) -> None:
        prefix = f"ram://in-memory-evaluator-{uuid.uuid4().hex}/variables"
        try:
            session.run(self._saver.saver_def.save_tensor_name, {self._saver.saver_def.filename_tensor_name: prefix})
            self._estimator.evaluate(self._input_fn, self._steps, self._hooks, prefix, self._name)
        finally:
            removal.remove_from_memory(prefix)
