"""Shows a schedule's progress: a bar and a table on a terminal, and plain lines in a log file."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from legacy_train._log import log, notes
from legacy_train.runtime.monitor import Monitor
from legacy_train.runtime.reporting import Speedometer
from legacy_train.schedule import Cycle
from legacy_train.tools.train.user_code import is_users

_TERMINAL_SECS, _LOG_FILE_SECS = 0.2, 30


class _PlainLines(logging.Handler):
    """Warnings, and the notes that a user asked for, without TensorFlow's notices of deprecation."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.WARNING:
            if "deprecated" not in message:
                print(f"{record.levelname.lower()}: {message}", file=sys.stderr, flush=True)
        elif record.name == notes.name or is_users(record.pathname):
            print(message, file=sys.stderr, flush=True)


def take_over_log() -> None:
    log.handlers[:], log.propagate = [_PlainLines()], False
    log.setLevel(logging.INFO)
    vars(log).pop("findCaller", None)  # TensorFlow's skips a frame, expecting its own wrappers


def _numbers(cycle: Cycle) -> dict[str, float]:
    return {name: x for name, x in cycle.metrics.items() if name != "global_step" and not isinstance(x, list)}


class Display(Monitor):
    def __init__(self, train_epochs: int, last_step: int | None, batch_size: int) -> None:
        self._train_epochs, self._last_step, self._batch_size = train_epochs, last_step, batch_size
        self._console, self._cycles = Console(highlight=False), list[Cycle]()
        self._bar: bars.Progress | None = None

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        if not sys.stdout.isatty():
            yield
            return
        columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TimeRemainingColumn(compact=True))
        self._bar = bars.Progress(*columns, console=self._console, transient=True, refresh_per_second=5)
        self._task = self._bar.add_task("starting", total=self._last_step)
        with self._bar:
            yield
        if self._cycles:
            self._console.print(self._table())

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._meter = Speedometer()
        self.set_alarm(runs=self.progress.runs + 1)

    def wake(self, session: tf.Session) -> None:
        step = self.progress.step
        if steps_per_second := self._meter.read(step):
            speed = steps_per_second * self._batch_size
            line = f"step {step}  loss {float(self.progress.loss):.4f}  {speed:,.0f} examples/s"
            if self._bar:
                self._bar.update(self._task, completed=step, description=line)
            else:
                print(line, flush=True)
        self.set_alarm(time=time.monotonic() + (_TERMINAL_SECS if self._bar else _LOG_FILE_SECS))

    def add_cycle(self, cycle: Cycle) -> None:
        self._cycles.append(cycle)
        epochs = sum(one.epochs for one in self._cycles)
        title = f"cycle {len(self._cycles)}: epoch {epochs}/{self._train_epochs}," if cycle.epochs else "evaluation:"
        metrics = ", ".join(f"{name} {value:.4f}" for name, value in _numbers(cycle).items())
        print(f"{title} step {cycle.global_step}, {metrics}", flush=True)

    def _table(self) -> Table:
        names = list(_numbers(self._cycles[-1]))
        table = Table()
        for heading in ("cycle", "epochs", "step", *names):
            table.add_column(Text(heading), justify="right")
        for number, cycle in enumerate(self._cycles, 1):
            values = (f"{cycle.metrics[name]:.4f}" if name in cycle.metrics else "" for name in names)
            table.add_row(str(number), str(cycle.epochs), str(cycle.global_step), *values)
        return table
