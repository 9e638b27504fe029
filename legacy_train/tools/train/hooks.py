"""The hooks that `--hooks` names."""

import os
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import notes
from legacy_train._tf.graphs import chrome_trace
from legacy_train.runtime.monitor import Monitor
from legacy_train.runtime.reporting import Throughput
from legacy_train.storage import files

_EVERY_STEPS = 100
_PROFILE_EVERY_STEPS = 1000
_LOGGED_TENSORS = ("learning_rate", "cross_entropy", "train_accuracy")


def named(names: list[str], model_dir: str, batch_size: int) -> list[tf.train.SessionRunHook]:
    makers = {
        "loggingtensorhook": LogTensors,
        "examplespersecondhook": lambda: ExamplesPerSecond(batch_size),
        "profilerhook": lambda: Profiler(model_dir),
    }
    return [makers[name]() for name in dict.fromkeys(map(str.lower, names))]


class LogTensors(Monitor):
    """Logs the loss, and those of the conventionally named tensors that the model has."""

    def begin(self) -> None:
        named_ops = {op.name: op for op in tf.get_default_graph().get_operations() if op.name in _LOGGED_TENSORS}
        # A variable of that name is a handle, which has no value to show.
        self._tensors = {name: op.outputs[0] for name, op in named_ops.items() if op.outputs[0].dtype != tf.resource}
        self.awake = True

    def wake(self, session: tf.Session) -> None:
        self.awake = True

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._tensors)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        values = {"step": self.progress.step, "loss": self.progress.loss, **run_values.results}
        notes.info("%s", ", ".join(f"{name} = {value!s}" for name, value in values.items()))
        self.awake = False
        self.set_alarm(runs=self.progress.runs + _EVERY_STEPS - 1)


class ExamplesPerSecond(Throughput):
    def __init__(self, batch_size: int) -> None:
        super().__init__(_EVERY_STEPS)
        self._batch_size = batch_size

    def report(self, steps_per_second: float) -> None:
        notes.info("step = %d, examples/sec = %.1f", self.progress.step, steps_per_second * self._batch_size)

    def end(self, session: tf.Session) -> None:
        self.wake(session)


class Profiler(Monitor):
    """Writes a Chrome trace of an early step, and then of every thousandth, as `timeline-STEP.json`."""

    def __init__(self, model_dir: str) -> None:
        self._model_dir = model_dir

    def begin(self) -> None:
        self.set_alarm(runs=2)  # the first steps compile

    def wake(self, session: tf.Session) -> None:
        self.awake = True

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(None, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE))

    def after_run(self, run_context: Any, run_values: Any) -> None:
        path = os.path.join(self._model_dir, f"timeline-{self.progress.step}.json")
        files.write_whole(path, chrome_trace(run_values.run_metadata.step_stats))
        notes.info("Wrote a trace of step %d to %s.", self.progress.step, path)
        self.awake = False
        self.set_alarm(runs=self.progress.runs + _PROFILE_EVERY_STEPS - 1)
