"""Monitors that end a training job which has gone wrong."""

import re
import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.runtime import finite
from legacy_train.runtime.monitor import Monitor

_ADVICE = "Pass global_step=tf.train.get_global_step() to the optimizer's minimize or apply_gradients."
# Ops that may write a variable: directly, or inside a loop, a branch or a function.
_WRITES = re.compile(r"Assign|Scatter|CountUpTo|Switch|Enter|^If$|While|Case|Call")
# How many runs may pass before the global step first moves, if the graph cannot move it and if it can.
_RUNS_WITHOUT_WRITER = 1000
_RUNS_WITH_WRITER = 100_000
_SLOW_RUNS = 100
_SLOW_SECS = 600


class NanLoss(Monitor):
    def __init__(self, check: finite.FiniteCheck) -> None:
        self._check = check

    def on_nan_loss(self, session: tf.Session) -> None:
        raise finite.divergence("NaN loss during training", self.progress.step, self._check.spoilt(session))


class Stuck(Monitor):
    """Fails a job that waits for a global step which nothing can move. Of lesser oddities it only warns."""

    def __init__(self, has_limit: bool, is_alone: bool) -> None:
        self._has_limit = has_limit
        self._is_alone = is_alone
        self._global_step = tf.train.get_global_step()

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._first_step = self.progress.step
        self._first_run = self.progress.runs
        self._began = time.monotonic()
        self.set_alarm(runs=self._first_run + _SLOW_RUNS)

    def wake(self, session: tf.Session) -> None:
        if self.progress.step != self._first_step:
            return self.set_alarm()
        runs = self.progress.runs - self._first_run
        can_move = self._can_move()
        is_slow = not can_move and time.monotonic() - self._began > _SLOW_SECS
        if runs < (_RUNS_WITH_WRITER if can_move else _RUNS_WITHOUT_WRITER) and not is_slow:
            return self.set_alarm(runs=self.progress.runs + _SLOW_RUNS)
        complaint = f"The global step is still {self._first_step} after {runs} runs of train_op. {_ADVICE}"
        if self._has_limit and not can_move:
            raise RuntimeError(complaint)
        log.warning("%s", complaint)
        self.set_alarm()

    def _can_move(self) -> bool:
        """Whether the graph has an op, the model's or a hook's, that writes the step other than to start it."""
        for copy in getattr(self._global_step, "values", [self._global_step]):
            for user in copy.op.outputs[0].consumers():
                if _WRITES.search(user.type) and user is not copy.initializer and not _restores(user):
                    return True
        return False

    def end(self, session: tf.Session) -> None:
        runs = self.progress.runs - self._first_run
        if not runs and not self.progress.stop_requested:
            log.warning("The training input was empty, so no steps were run. Check its files and its batch size.")
        elif runs and self._is_alone and self.progress.step == self._first_step and not self._can_move():
            log.warning("The global step stayed at %d through %d runs. %s", self._first_step, runs, _ADVICE)


def _restores(op: tf.Operation) -> bool:
    """Whether the op assigns a value from a checkpoint, or is the branch in which `initialized_value` reads."""
    source = op.inputs[0 if op.type == "If" else -1].op
    while source.type in ("Identity", "Squeeze"):
        source = source.inputs[0].op
    return source.type in ("RestoreV2", "IsVariableInitialized", "VarIsInitializedOp")
