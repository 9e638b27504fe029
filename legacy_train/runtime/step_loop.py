"""The one step loop, for training, evaluation and prediction alike."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.runtime import pacing, sessions, signals, stepper
from legacy_train.runtime.errors import LOST_PEER
from legacy_train.runtime.graph_walk import graph_element, op_of
from legacy_train.runtime.hooked_step import HookedStep
from legacy_train.runtime.monitor import NEVER, Monitor, Progress
from legacy_train.runtime.threads import ThreadChoice

END_OF_INPUT = (tf.errors.OutOfRangeError, StopIteration)
_LOCAL_RETRIES = 3
_THREAD_GRACE_SECS = 120


class StepLoop:
    """Runs `fetches` step after step under hooks, as `MonitoredSession` does.

    While no hook needs a step, nothing runs between steps but a few comparisons. Hooks are shown `fetches`. A step
    gives the values of `results` or, if there are none, runs the first of `fetches`. In training, `watch` is the
    loss and the global step as it stands after the step. Make it with the graph as the default; it calls `begin`.
    """

    def __init__(
        self,
        fetches: Any,
        hooks: Sequence[tf.train.SessionRunHook],
        open_session: Callable[[], tf.Session],
        *,
        watch: tuple[tf.Tensor, tf.Tensor] | None = None,
        results: Sequence[tf.Tensor] = (),
        thread_choice: ThreadChoice | None = None,
        remote: bool = False,
        recovers: bool = True,
    ) -> None:
        self.progress = Progress()
        self.session: Any = None
        self._stepper: Any = None
        self._call: Any = None
        self._arguments = tf.train.SessionRunArgs(fetches)
        self._open_session = open_session
        self._remote = remote
        self._thread_choice = thread_choice
        self._recovers = recovers
        self.is_stepping = False
        self._is_training = watch is not None
        self._tensors = [graph_element(tensor) for tensor in watch or results]
        # Targets, not fetches: copying out values that nobody reads costs time.
        self._targets = [op_of(target) for target in ([] if results else fetches[:1])]
        self._own_fetches = self._tensors + self._targets
        self._global_step = tf.train.get_global_step() if watch else None
        self._coordinator = tf.train.Coordinator(clean_stop_exception_types=[])
        self._failures = 0
        self._failed_at = -1
        self._hooks = [pacing.paced(hook, self._is_training) for hook in hooks]
        if self._thread_choice:
            self._hooks.append(self._thread_choice)
        self._monitors = [hook for hook in self._hooks if isinstance(hook, Monitor)]
        self._watchers = [hook for hook in self._hooks if isinstance(hook, Monitor) or pacing.watches_steps(hook)]
        for monitor in self._monitors:
            monitor.progress = self.progress
        for hook in self._hooks:
            hook.begin()

    def start(self) -> None:
        """Opens the session, unless the last round left it open, and tells the hooks."""
        self.progress.stop_requested = False
        while True:
            try:
                if self.session is None:
                    self.session = self._open_session()
                    self._stepper = stepper.for_session(self.session)
                    self._coordinator = tf.train.Coordinator(clean_stop_exception_types=[])
                    if tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS):
                        tf.train.start_queue_runners(self.session, self._coordinator)
                self._tell_of_session()
                return self.replan()
            except LOST_PEER as error:
                self._drop_session(error)

    def _tell_of_session(self) -> None:
        """A user's hook may set the global step, as Horovod's does, so the monitors after it get a fresh reading."""
        is_stale = True
        for hook in self._hooks:
            if is_stale and self._global_step is not None and isinstance(hook, Monitor):
                self.progress.step = int(self.session.run(self._global_step))
            hook.after_create_session(self.session, self._coordinator)
            is_stale = not isinstance(hook, Monitor)

    def run(self) -> None:
        """Steps until a hook asks to stop or the input ends."""
        self.is_stepping = True
        try:
            with contextlib.suppress(*END_OF_INPUT):
                while not self.should_stop():
                    self.advance(as_far_as_possible=True)
        finally:
            self.is_stepping = False

    def request_stop(self) -> None:
        """For other threads."""
        self._coordinator.request_stop()

    def should_stop(self) -> bool:
        signals.attend()
        if self._coordinator.should_stop():
            self._coordinator.raise_requested_exception()
            return True
        return self.progress.stop_requested

    def advance(self, as_far_as_possible: bool = False) -> list[Any]:
        """Runs at least one step, and returns the last one's kept results."""
        while True:
            try:
                if self._active:
                    return self._hooked_step()
                values = self._bare_steps() if as_far_as_possible else self._bare_step()
                self._attend(None, ())
                return values
            except LOST_PEER as error:
                self._drop_session(error)
                self.start()
                if self.progress.stop_requested:
                    raise StopIteration from None

    def finish(self) -> None:
        """Calls the hooks' `end`."""
        for hook in self._hooks:
            hook.end(self.session)

    def close(self) -> None:
        """Stops the queue runners, raising any error of theirs, and closes the session."""
        session, self.session = self.session, None
        if session is None:
            return
        # The variables' memory is freed only with the last reference to the session.
        self._stepper = self._call = None
        try:
            self._coordinator.request_stop()
            self._coordinator.join(
                stop_grace_period_secs=2 if self._remote else _THREAD_GRACE_SECS, ignore_live_threads=True
            )
        finally:
            with contextlib.suppress(tf.errors.OpError):
                session.close()
            last_reference = [session]
            del session
            sessions.release_aside(last_reference)

    def replan(self) -> None:
        """Reads the monitors' alarms, and which of them are awake."""
        monitors = self._monitors
        self._active = [hook for hook in self._watchers if not isinstance(hook, Monitor) or hook.awake]
        self._has_awake = any(monitor.awake for monitor in monitors)
        self._alarm_step = min((monitor.alarm_step for monitor in monitors), default=NEVER)
        self._alarm_runs = min((monitor.alarm_runs for monitor in monitors), default=NEVER)
        self._alarm_time = min((monitor.alarm_time for monitor in monitors), default=NEVER)
        self._stepper.use_calling_thread(bool(self._thread_choice and self._thread_choice.in_calling_thread))
        self._call = self._stepper.bind(self._tensors, self._targets)

    def _run_alone(self) -> list[Any]:
        try:
            return self._call()
        except tf.errors.OpError as error:
            raise self._stepper.explained(error) from None

    def _bare_step(self) -> list[Any]:
        return self._count(self._run_alone())

    def _bare_steps(self) -> list[Any]:
        """Steps until an alarm rings."""
        call, clock, halted, progress = self._call, time.monotonic, self._coordinator.should_stop, self.progress
        last_step, last_run, deadline = self._alarm_step, self._alarm_runs, self._alarm_time
        pending, is_training = signals.pending, self._is_training
        try:
            while True:
                values = call()
                progress.runs += 1
                if is_training:
                    progress.loss = loss = values[0]
                    progress.step = step = int(values[1])
                    if loss != loss or step >= last_step:
                        return values
                if progress.runs >= last_run or clock() >= deadline or pending or halted():
                    return values
        except tf.errors.OpError as error:
            raise self._stepper.explained(error) from None

    def _hooked_step(self) -> list[Any]:
        active = self._active
        step = HookedStep(self._stepper, active, self._arguments, self._own_fetches, self._run_alone)
        values = self._count(step.own)
        self._attend(step, active)
        return values

    def _count(self, values: list[Any]) -> list[Any]:
        self.progress.runs += 1
        if self._is_training:
            self.progress.loss, self.progress.step = values[0], int(values[1])
        return values

    def _attend(self, step: HookedStep | None, active: Sequence[tf.train.SessionRunHook]) -> None:
        """After a step, gives the hooks that took part and the monitors that are due their turns, in order."""
        progress, now = self.progress, time.monotonic()
        is_nan = progress.loss != progress.loss
        is_due = progress.step >= self._alarm_step or progress.runs >= self._alarm_runs or now >= self._alarm_time
        if not (is_due or is_nan or self._has_awake):
            if step:
                for hook in active:
                    step.tell(hook)
                progress.stop_requested |= step.context.stop_requested
            return
        took_part = set(map(id, active))
        for hook in self._watchers:
            if step and id(hook) in took_part:
                step.tell(hook)
                progress.stop_requested |= step.context.stop_requested
            if isinstance(hook, Monitor):
                if is_nan:
                    hook.on_nan_loss(self.session)
                elif hook.is_due(now):
                    hook.wake(self.session)
        self.replan()

    def _drop_session(self, error: tf.errors.OpError) -> None:
        """A cluster waits for its lost task. On one machine the same error, again and again, will not pass."""
        self._failures = self._failures + 1 if self.progress.step <= self._failed_at else 1
        self._failed_at = max(self._failed_at, self.progress.step)
        if not self._recovers or (not self._remote and self._failures > _LOCAL_RETRIES):
            raise error
        log.warning("The session failed, and is being opened again: %s", error.message.strip().splitlines()[0])
        with contextlib.suppress(tf.errors.OpError):
            self.close()
        signals.attend()
        if self._remote:
            time.sleep(1)
