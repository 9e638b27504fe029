"""Lets TensorFlow's standard hooks sleep between their triggers. Subclasses are left to see every step."""

import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf import hooks
from legacy_train.runtime.monitor import Monitor


class _Paced(Monitor):
    def __init__(self, hook: tf.train.SessionRunHook) -> None:
        self._hook = hook

    def begin(self) -> None:
        self._hook.begin()

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self.awake = True
        self.set_alarm()
        self._hook.after_create_session(session, coord)

    def before_run(self, run_context: Any) -> Any:
        return self._hook.before_run(run_context)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        self._hook.after_run(run_context, run_values)
        self.awake = False
        self._sleep()

    def end(self, session: tf.Session) -> None:
        self._hook.end(session)

    def wake(self, session: tf.Session) -> None:
        self.awake = True
        self.set_alarm()

    def _sleep(self) -> None:
        raise NotImplementedError

    def _next_trigger(self) -> tuple[float, float]:
        """The count and the monotonic time at which the hook's timer fires."""
        count, wall_time = hooks.next_trigger(self._hook)
        return count, wall_time - time.time() + time.monotonic()


class _PacedByRuns(_Paced):
    _slept_at: int | None = None

    def _sleep(self) -> None:
        count, when = self._next_trigger()
        self._slept_at = self.progress.runs
        self.set_alarm(runs=self.progress.runs + count - hooks.runs_seen(self._hook), time=when)

    def before_run(self, run_context: Any) -> Any:
        if self._slept_at is not None:
            hooks.add_runs(self._hook, max(0, self.progress.runs - self._slept_at))
            self._slept_at = None
        return super().before_run(run_context)


class _PacedByStep(_Paced):
    def _sleep(self) -> None:
        step, when = self._next_trigger()
        self.set_alarm(step=step - 1, time=when)

    def wake(self, session: tf.Session) -> None:
        super().wake(session)
        hooks.catch_up(self._hook, self.progress.step)


class _PacedStop(_Paced):
    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._hook.after_create_session(session, coord)
        self.set_alarm(step=hooks.last_step(self._hook))

    def wake(self, session: tf.Session) -> None:
        self.progress.stop_requested = True


_BY_STEP = (tf.train.SummarySaverHook, tf.train.StepCounterHook, tf.train.ProfilerHook)


def paced(hook: tf.train.SessionRunHook, knows_step: bool) -> tf.train.SessionRunHook:
    kind = type(hook)
    if "before_run" in vars(hook) or "after_run" in vars(hook):
        return hook
    if kind is tf.train.LoggingTensorHook:
        return _PacedByRuns(hook)
    if knows_step and kind in _BY_STEP:
        return _PacedByStep(hook)
    if knows_step and kind is tf.train.StopAtStepHook:
        return _PacedStop(hook)
    return hook


def watches_steps(hook: tf.train.SessionRunHook) -> bool:
    """Whether the hook has a `before_run` or an `after_run` of its own."""
    return any(
        getattr(getattr(hook, name), "__func__", None) is not getattr(tf.train.SessionRunHook, name)
        for name in ("before_run", "after_run")
    )
