"""Monitors that log a job's progress and write its summaries."""

import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.runtime.errors import writing
from legacy_train.runtime.monitor import Monitor
from legacy_train.storage import events


class LossLog(Monitor):
    def __init__(self, every_runs: int) -> None:
        self._every_runs = every_runs
        self._logged_at: float | None = None

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self.set_alarm(runs=self.progress.runs + 1)

    def wake(self, session: tf.Session) -> None:
        now = time.monotonic()
        took = "" if self._logged_at is None else f" ({now - self._logged_at:.3f} sec)"
        log.info("loss = %s, step = %d%s", self.progress.loss, self.progress.step, took)
        self._logged_at = now
        self.set_alarm(runs=self.progress.runs + self._every_runs)


class Speedometer:
    """Gives the steps a second between one reading and the next."""

    def __init__(self) -> None:
        self._last: tuple[int, float] | None = None

    def read(self, step: int) -> float | None:
        """None for the first reading, and for one without a step since the last."""
        last = self._last
        self._last = step, time.perf_counter()
        return (step - last[0]) / (self._last[1] - last[1]) if last and step > last[0] else None


class Throughput(Monitor):
    """Calls `report` every so many steps. The first step, which compiles the graph, is not timed."""

    def __init__(self, every_steps: int) -> None:
        self._every_steps = every_steps

    def report(self, steps_per_second: float) -> None:
        raise NotImplementedError

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._meter = Speedometer()
        self.set_alarm(runs=self.progress.runs + 1)

    def wake(self, session: tf.Session) -> None:
        if speed := self._meter.read(self.progress.step):
            self.report(speed)
        self.set_alarm(step=self.progress.step + self._every_steps)


class SpeedLog(Throughput):
    """Logs and records `global_step/sec`."""

    def __init__(self, every_steps: int, folder: str) -> None:
        super().__init__(every_steps)
        self._folder = folder
        self._tag = tf.train.get_global_step().op.name + "/sec"

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        super().after_create_session(session, coord)
        self._writer = events.writer_for(self._folder)

    def report(self, steps_per_second: float) -> None:
        with writing(f"write summaries in {self._folder}"):
            self._writer.add_summary(events.scalar(self._tag, steps_per_second), self.progress.step)
        log.info("%s: %g", self._tag, steps_per_second)

    def end(self, session: tf.Session) -> None:
        self._writer.flush()


class Summaries(Monitor):
    """Writes the scaffold's summaries on the first step and then every so many.

    `loss_summary` is the one that the Estimator added, if it did. With no `folder` they are computed and dropped,
    since in a synchronous cluster every task must run the same ops.
    """

    def __init__(self, every_steps: int, folder: str | None, scaffold: tf.train.Scaffold, loss_summary: Any) -> None:
        self._every_steps, self._folder, self._scaffold = every_steps, folder, scaffold
        self._loss_summary = loss_summary

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._writer: Any = self._folder and events.writer_for(self._folder)
        merged = self._scaffold.summary_op
        self._fetches = [] if merged is None else merged if isinstance(merged, list) else [merged]
        # The loop fetches the loss anyway. Fetching its summary too would compile the whole step a second time.
        self._is_loss_only = (
            isinstance(merged, tf.Tensor)
            and merged.op.type == "MergeSummary"
            and [id(tensor) for tensor in merged.op.inputs] == [id(self._loss_summary)]
        )
        self._has_started = False
        self.awake = not self._is_loss_only
        self.set_alarm(runs=self.progress.runs + 1) if self._is_loss_only else self.set_alarm()

    def wake(self, session: tf.Session) -> None:
        if self._is_loss_only:
            self._write([events.scalar(self._loss_summary.op.name, float(self.progress.loss))])
        else:
            self.awake = True
            self.set_alarm()

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._fetches)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        self.awake = False
        self._write(run_values.results)

    def _write(self, summaries: list[Any]) -> None:
        step = self.progress.step
        if self._writer and not self._has_started:
            # Tells TensorBoard to drop what an interrupted run wrote beyond this step.
            self._writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), step)
            self._has_started = True
        with writing(f"write summaries in {self._folder}"):
            for summary in summaries if self._writer else ():
                self._writer.add_summary(summary, step)
        self.set_alarm(step=step + max(self._every_steps - (not self._is_loss_only), 0))

    def end(self, session: tf.Session) -> None:
        if self._writer:
            self._writer.flush()


class EvaluationLog(Monitor):
    def __init__(self, steps: int) -> None:
        self._steps, self._every = steps, max(1, steps // 10) if steps >= 20 else 1

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._first = self.progress.runs
        self.set_alarm(runs=self._first + self._every)

    def wake(self, session: tf.Session) -> None:
        log.info("Evaluation [%d/%d]", self.progress.runs - self._first, self._steps)
        self.set_alarm(runs=min(self.progress.runs + self._every, self._first + self._steps))
