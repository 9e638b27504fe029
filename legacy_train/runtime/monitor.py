"""Hooks that say when they next need to run, so that the loop runs no Python for them until then."""

import dataclasses
import math
from typing import Any

import tensorflow.compat.v1 as tf

NEVER = math.inf


@dataclasses.dataclass
class Progress:
    """Where a loop stands after its latest step."""

    runs: int = 0
    step: int = 0
    loss: Any = None
    stop_requested: bool = False


class Monitor(tf.train.SessionRunHook):
    """A hook that sleeps until the global step, the count of runs or the monotonic clock reaches its alarm.

    `wake` is then called after each step until it moves the alarm. To take part in a step through `before_run`
    and `after_run`, it sets `awake` beforehand.
    """

    progress: Progress
    awake = False
    alarm_step: float = NEVER
    alarm_runs: float = NEVER
    alarm_time: float = NEVER

    def wake(self, session: tf.Session) -> None:
        raise NotImplementedError

    def set_alarm(self, step: float = NEVER, runs: float = NEVER, time: float = NEVER) -> None:
        self.alarm_step, self.alarm_runs, self.alarm_time = step, runs, time

    def is_due(self, now: float) -> bool:
        progress = self.progress
        return progress.step >= self.alarm_step or progress.runs >= self.alarm_runs or now >= self.alarm_time

    def on_nan_loss(self, session: tf.Session) -> None:
        """Called in place of `wake` after a step whose loss is NaN."""


class StopAfter(Monitor):
    """Ends the loop at a global step, or after a number of further steps or runs."""

    def __init__(self, last_step: int | None = None, steps: int | None = None, runs: int | None = None) -> None:
        self.last_step, self._steps, self._runs = last_step, steps, runs

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        if self.last_step is None and self._steps is not None:
            self.last_step = self.progress.step + self._steps
        self.set_alarm(
            step=NEVER if self.last_step is None else self.last_step, runs=self.progress.runs + (self._runs or NEVER)
        )
        if self.is_due(0):
            self.wake(session)

    def wake(self, session: tf.Session) -> None:
        self.progress.stop_requested = True
