"""How long training's steps and epochs take."""

import time
from collections.abc import Callable
from typing import NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Coordinator
from legacy_train.measure.logger import BenchmarkLogger
from legacy_train.runtime.monitor import Monitor


class Interval(NamedTuple):
    """The `steps` steps up to `global_step`."""

    global_step: int
    steps: int
    seconds: float
    examples_per_second: float


class TimeHistory(Monitor):
    """A training hook for an Estimator or a schedule, which costs nothing between its readings.

    `intervals` gains an entry every `log_steps` steps and at the end of a training call. `epochs` gains one every
    `steps_per_epoch` steps or, without that, for each call. Time between calls, as for evaluation, is not counted.
    """

    def __init__(
        self,
        batch_size: int,
        log_steps: int = 100,
        *,
        steps_per_epoch: int | None = None,
        logger: BenchmarkLogger | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        check_whole(1, batch_size=batch_size, log_steps=log_steps)
        if steps_per_epoch is not None:
            check_whole(1, steps_per_epoch=steps_per_epoch)
        self.intervals: list[Interval] = []
        self.epochs: list[Interval] = []
        self._batch_size, self._logger, self._clock = batch_size, logger, clock
        self._short, self._long = _Stopwatch(log_steps), _Stopwatch(steps_per_epoch)

    @property
    def examples_per_second(self) -> float:
        """Over all the intervals, or 0 before the first."""
        seconds = sum(interval.seconds for interval in self.intervals)
        return self._batch_size * sum(interval.steps for interval in self.intervals) / seconds if seconds else 0.0

    def after_create_session(self, session: tf.Session, coord: Coordinator) -> None:
        if not hasattr(self, "progress"):
            raise RuntimeError("TimeHistory needs the loop of an Estimator or a schedule, and not a MonitoredSession.")
        self._step, self._time = self.progress.step, self._clock()
        self._sleep()

    def wake(self, session: tf.Session) -> None:
        self._read(is_end=False)
        self._sleep()

    def end(self, session: tf.Session) -> None:
        self._read(is_end=True)

    def _sleep(self) -> None:
        periods = [watch.period for watch in (self._short, self._long) if watch.period]
        self.set_alarm(step=min((self._step // period + 1) * period for period in periods))

    def _read(self, is_end: bool) -> None:
        before, step, now = self._step, self.progress.step, self._clock()
        for watch in (self._short, self._long) if step > before else ():
            watch.steps += step - before
            watch.seconds += now - self._time
        self._step, self._time = step, now
        if self._short.steps and (is_end or self._short.is_due(before, step)):
            self.intervals.append(self._short.take(step, self._batch_size))
            self._log("examples_per_second", self.intervals[-1].examples_per_second, "examples/s")
        if self._long.steps and (self._long.is_due(before, step) if self._long.period else is_end):
            self.epochs.append(self._long.take(step, self._batch_size))
            self._log("epoch_seconds", self.epochs[-1].seconds, "s")

    def _log(self, name: str, value: float, unit: str) -> None:
        if self._logger:
            self._logger.log_metric(name, value, unit, self._step)


class _Stopwatch:
    def __init__(self, period: int | None) -> None:
        self.period, self.steps, self.seconds = period, 0, 0.0

    def is_due(self, before: int, step: int) -> bool:
        return self.period is not None and step // self.period > before // self.period

    def take(self, step: int, batch_size: int) -> Interval:
        speed = self.steps * batch_size / self.seconds if self.seconds else float("inf")
        interval, self.steps, self.seconds = Interval(step, self.steps, self.seconds, speed), 0, 0.0
        return interval
