"""Monitors that record, save or stop. The base classes are in `monitors`."""

import os
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn.monitors import BaseMonitor, EveryN, PrintTensor, fetched

_Outputs = Mapping[Any, Any]


class StopAtStep(BaseMonitor):
    run_on_all_workers = True

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("Give one of num_steps and last_step.")
        self._num_steps: Any = num_steps
        self._last_step: Any = last_step

    def step_begin(self, step: int) -> list[Any]:
        if self._last_step is None:
            self._last_step = step + self._num_steps - 1
        return super().step_begin(step)

    def step_end(self, step: int, output: _Outputs) -> bool:
        super().step_end(step, output)
        return step >= self._last_step


class LoggingTrainable(PrintTensor):
    """Logs the trainable variables whose names start with `scope`."""

    def __init__(self, scope: str | None = None, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__([], every_n, first_n)
        self._scope = scope

    def every_n_step_begin(self, step: int) -> list[Any]:
        self._names = {variable.name: variable.value().name for variable in tf.trainable_variables(self._scope)}
        return super().every_n_step_begin(step)


class CaptureVariable(EveryN):
    """Keeps a tensor's value in `values`, by step."""

    def __init__(self, var_name: str, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._var_name = var_name
        self.values: dict[int, Any] = {}

    def every_n_step_begin(self, step: int) -> list[Any]:
        return [self._var_name]

    def every_n_step_end(self, step: int, outputs: _Outputs) -> bool:
        self.values[step] = fetched(outputs, self._var_name)
        return False


class NanLoss(EveryN):
    def __init__(self, loss_tensor: tf.Tensor, every_n_steps: int = 100, fail_on_nan_loss: bool = True) -> None:
        super().__init__(every_n_steps)
        self._loss_tensor = loss_tensor
        self._fails = fail_on_nan_loss

    def every_n_step_begin(self, step: int) -> list[Any]:
        return [self._loss_tensor]

    def every_n_step_end(self, step: int, outputs: _Outputs) -> bool:
        is_nan = bool(np.isnan(fetched(outputs, self._loss_tensor)))
        if is_nan and self._fails:
            raise tf.train.NanLossDuringTrainingError
        return is_nan


class _Writing(EveryN):
    """Writes summaries with the given writer, or into `output_dir`, or else into its estimator's folder."""

    def __init__(self, every_n_steps: int, output_dir: str | None, summary_writer: Any) -> None:
        super().__init__(every_n_steps)
        self._summary_writer = summary_writer or (output_dir and tf.summary.FileWriterCache.get(output_dir))

    def set_estimator(self, estimator: Any) -> None:
        super().set_estimator(estimator)
        self._summary_writer = self._summary_writer or tf.summary.FileWriterCache.get(estimator.model_dir)

    def _write(self, summary: Any, step: int) -> None:
        if self._summary_writer:
            self._summary_writer.add_summary(summary, step)

    def end(self, session: tf.Session | None = None) -> None:
        super().end(session)
        if self._summary_writer:
            self._summary_writer.flush()


class SummarySaver(_Writing):
    def __init__(
        self,
        summary_op: Any,
        save_steps: int = 100,
        output_dir: str | None = None,
        summary_writer: Any = None,
        scaffold: Any = None,
    ) -> None:
        super().__init__(save_steps, output_dir, summary_writer)
        self._summary_op = summary_op
        self._scaffold = scaffold

    def every_n_step_begin(self, step: int) -> list[Any]:
        if self._summary_op is None and self._scaffold is not None:
            self._summary_op = self._scaffold.summary_op
        return [] if self._summary_op is None else [self._summary_op]

    def every_n_step_end(self, step: int, outputs: _Outputs) -> bool:
        if self._summary_op is not None:
            self._write(fetched(outputs, self._summary_op), step)
        return False


class StepCounter(_Writing):
    def __init__(self, every_n_steps: int = 100, output_dir: str | None = None, summary_writer: Any = None) -> None:
        super().__init__(every_n_steps, output_dir, summary_writer)
        self._mark: tuple[int, float] | None = None

    def every_n_step_end(self, step: int, outputs: _Outputs) -> bool:
        now = time.monotonic()
        if self._mark is not None:
            speed = (step - self._mark[0]) / (now - self._mark[1])
            self._write(tf.Summary(value=[tf.Summary.Value(tag="global_step/sec", simple_value=speed)]), step)
        self._mark = step, now
        return False


class CheckpointSaver(BaseMonitor):
    """Saves after the first step, then at an interval, and at the end."""

    def __init__(
        self,
        checkpoint_dir: str,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
    ) -> None:
        self._timer = tf.train.SecondOrStepTimer(save_secs, save_steps)
        self._prefix = os.path.join(checkpoint_dir, checkpoint_basename)
        self._saver = saver
        self._scaffold = scaffold
        self._step: int | None = None

    def begin(self, max_steps: int | None = None) -> None:
        super().begin(max_steps)
        self._timer.reset()

    def step_begin(self, step: int) -> list[Any]:
        self._step = step
        return super().step_begin(step)

    def post_step(self, step: int, session: tf.Session) -> None:
        if self._timer.should_trigger_for_step(step):
            self._save(step, session)

    def end(self, session: tf.Session | None = None) -> None:
        super().end(session)
        if self._step not in (None, self._timer.last_triggered_step()):
            self._save(self._step, session)

    def _save(self, step: Any, session: tf.Session) -> None:
        self._timer.update_last_triggered_step(step)
        (self._saver or self._scaffold.saver).save(session, self._prefix, global_step=step)
