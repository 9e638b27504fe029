"""Monitors that end a training job which has gone wrong."""

import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.runtime import finite
from legacy_train.runtime.graph_walk import ancestors, op_of
from legacy_train.runtime.monitor import Monitor

_ADVICE = "Pass global_step=tf.train.get_global_step() to the optimizer's minimize or apply_gradients."
_READS = {"Identity", "ReadVariableOp", "IsVariableInitialized", "VarIsInitializedOp"}
# How many runs may pass before the global step first moves, if the train_op cannot move it and if it might.
_RUNS_WITHOUT_WRITER = 1000
_RUNS_WITH_WRITER = 100_000
_SLOW_RUNS, _SLOW_SECS = 100, 600


class NanLoss(Monitor):
    def __init__(self, check: finite.FiniteCheck) -> None:
        self._check = check

    def on_nan_loss(self, session: tf.Session) -> None:
        raise finite.divergence("NaN loss during training", self.progress.step, self._check.spoilt(session))


class Stuck(Monitor):
    """Fails a job whose global step never moves, and warns of one that took no step."""

    def __init__(self, train_op: Any, is_alone: bool) -> None:
        self._train_op, self._is_alone = op_of(train_op), is_alone
        self._global_step = tf.train.get_global_step()

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._first_step, self._first_run, self._began = self.progress.step, self.progress.runs, time.monotonic()
        self._limit: int | None = None
        self.set_alarm(runs=self._first_run + _SLOW_RUNS)

    def wake(self, session: tf.Session) -> None:
        if self.progress.step != self._first_step:
            return self.set_alarm()
        runs = self.progress.runs - self._first_run
        if self._limit is None:
            self._limit = _RUNS_WITH_WRITER if self._might_move() else _RUNS_WITHOUT_WRITER
        is_overdue = self._limit == _RUNS_WITHOUT_WRITER and time.monotonic() - self._began > _SLOW_SECS
        if runs >= self._limit or is_overdue:
            raise RuntimeError(f"The global step is still {self._first_step} after {runs} runs of train_op. {_ADVICE}")
        self.set_alarm(runs=self.progress.runs + _SLOW_RUNS)

    def _might_move(self) -> bool:
        step_ops = ancestors([self._train_op])
        copies = getattr(self._global_step, "values", [self._global_step])
        users = (user for copy in copies for user in copy.op.outputs[0].consumers())
        return any(user in step_ops and user.type not in _READS for user in users)

    def end(self, session: tf.Session) -> None:
        runs = self.progress.runs - self._first_run
        if not runs and not self.progress.stop_requested:
            log.warning("The training input was empty, so no steps were run. Check its files and its batch size.")
        elif runs and self._is_alone and self.progress.step == self._first_step and not self._might_move():
            log.warning("The global step stayed at %d through %d runs. %s", self._first_step, runs, _ADVICE)
