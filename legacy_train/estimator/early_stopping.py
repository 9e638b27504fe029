"""Hooks that end training: on a condition, on the evaluations so far, or once a checkpoint exists."""

import operator
import os
import time
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train._types import Path
from legacy_train.estimator import eval_history
from legacy_train.estimator.estimator import Estimator
from legacy_train.storage import checkpoints

_SIGNAL = "signal_early_stopping/STOP"
_Better = Callable[[float, float], bool]


def _stop_signal(model_dir: str) -> tf.Variable:
    """The flag by which the chief stops the other workers. The original saved it, and needs it to resume."""
    latest = checkpoints.latest(model_dir)
    try:
        saved = latest is None or tf.train.NewCheckpointReader(latest).has_tensor(_SIGNAL)
    except tf.errors.OpError:  # The training loop deals with a damaged checkpoint.
        saved = False
    collection = tf.GraphKeys.GLOBAL_VARIABLES if saved else tf.GraphKeys.LOCAL_VARIABLES
    with tf.variable_scope(tf.get_variable_scope(), reuse=tf.AUTO_REUSE):
        return tf.get_variable(_SIGNAL, [], tf.bool, tf.zeros_initializer(), trainable=False, collections=[collection])


class _DecideToStop(tf.train.SessionRunHook):
    def __init__(self, model_dir: str, should_stop: Callable[[], bool], timer: Any) -> None:
        self._model_dir, self._should_stop, self._timer = model_dir, should_stop, timer

    def begin(self) -> None:
        signal = _stop_signal(self._model_dir)
        self._step = tf.train.get_global_step()
        self._clear, self._raise = signal.initializer, tf.assign(signal, True)

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        session.run(self._clear)

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._step)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        step = run_values.results
        if self._timer.should_trigger_for_step(step):
            self._timer.update_last_triggered_step(step)
            if self._should_stop():
                log.info("Stopping early, at step %d.", step)
                run_context.session.run(self._raise)
                run_context.request_stop()


class _StopWithChief(tf.train.SessionRunHook):
    def __init__(self, model_dir: str) -> None:
        self._model_dir = model_dir

    def begin(self) -> None:
        self._signal = _stop_signal(self._model_dir)

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._signal)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if run_values.results:
            log.info("The chief has stopped early.")
            run_context.request_stop()


def make_early_stopping_hook(
    estimator: Estimator,
    should_stop_fn: Callable[[], bool],
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> tf.train.SessionRunHook:
    """Stops all workers once `should_stop_fn()` is true. The chief asks it at one of the two intervals."""
    if not isinstance(estimator, Estimator):
        raise TypeError(f"estimator must be an Estimator, not {estimator!r}.")
    if not callable(should_stop_fn):
        raise TypeError(f"should_stop_fn must be a function, not {should_stop_fn!r}.")
    if run_every_secs is not None and run_every_steps is not None:
        raise ValueError("Give one interval: with run_every_steps, also pass run_every_secs=None.")
    if not estimator.config.is_chief:
        return _StopWithChief(estimator.model_dir)
    timer = tf.train.SecondOrStepTimer(run_every_secs, run_every_steps)
    return _DecideToStop(estimator.model_dir, should_stop_fn, timer)


class _MetricWatch:
    """Says whether `is_final(step, value, best_step)` has held for an evaluation, taking them in order of step."""

    def __init__(
        self, folder: Any, metric: str, min_steps: int, better: _Better, is_final: Callable[[int, float, int], bool]
    ) -> None:
        self._history = eval_history.in_folder(os.fsdecode(folder))
        self._metric, self._min_steps, self._better, self._is_final = metric, min_steps, better, is_final
        self._values: dict[int, float] = {}
        self._start_over()

    def _start_over(self) -> None:
        self._last_step, self._best_step, self._done = -1, -1, False

    def _new_values(self) -> dict[int, float]:
        found = [(step, metrics) for step, metrics in self._history.read_new() if step >= self._min_steps]
        values = {step: metrics[self._metric] for step, metrics in found if self._metric in metrics}
        if found and not values and not self._values:
            raise KeyError(f"Early stopping watches {self._metric!r}, but evaluations give {sorted(found[-1][1])}.")
        return values

    def __call__(self) -> bool:
        fresh = self._new_values()
        self._values.update(fresh)
        if fresh and min(fresh) <= self._last_step:
            self._start_over()
            fresh = self._values
        for step in sorted(fresh):
            if self._best_step < 0 or self._better(fresh[step], self._values[self._best_step]):
                self._best_step = step
            self._last_step = step
            self._done = self._done or self._is_final(step, fresh[step], self._best_step)
        return self._done


def _threshold(folder: Any, metric: str, min_steps: int, better: _Better, threshold: float) -> _MetricWatch:
    return _MetricWatch(folder, metric, min_steps, better, lambda _, value, __: better(value, threshold))


def stop_if_higher_hook(
    estimator: Estimator,
    metric_name: str,
    threshold: float,
    eval_dir: Path | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> tf.train.SessionRunHook:
    """Stops once an evaluation, at `min_steps` or later, has `metric_name` above `threshold`."""
    watch = _threshold(eval_dir or estimator.eval_dir(), metric_name, min_steps, operator.gt, threshold)
    return make_early_stopping_hook(estimator, watch, run_every_secs, run_every_steps)


def stop_if_lower_hook(
    estimator: Estimator,
    metric_name: str,
    threshold: float,
    eval_dir: Path | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> tf.train.SessionRunHook:
    """Stops once an evaluation, at `min_steps` or later, has `metric_name` below `threshold`."""
    watch = _threshold(eval_dir or estimator.eval_dir(), metric_name, min_steps, operator.lt, threshold)
    return make_early_stopping_hook(estimator, watch, run_every_secs, run_every_steps)


def _plateau(folder: Any, metric: str, min_steps: int, better: _Better, patience: int) -> _MetricWatch:
    return _MetricWatch(folder, metric, min_steps, better, lambda step, _, best_step: step - best_step >= patience)


def stop_if_no_increase_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: Path | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> tf.train.SessionRunHook:
    """Stops once the highest `metric_name` lies so many training steps behind an evaluation."""
    watch = _plateau(eval_dir or estimator.eval_dir(), metric_name, min_steps, operator.gt, max_steps_without_increase)
    return make_early_stopping_hook(estimator, watch, run_every_secs, run_every_steps)


def stop_if_no_decrease_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: Path | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> tf.train.SessionRunHook:
    """Stops once the lowest `metric_name` lies so many training steps behind an evaluation."""
    watch = _plateau(eval_dir or estimator.eval_dir(), metric_name, min_steps, operator.lt, max_steps_without_decrease)
    return make_early_stopping_hook(estimator, watch, run_every_secs, run_every_steps)


class _StopAtCheckpoint(tf.train.SessionRunHook):
    def __init__(self, model_dir: str, last_step: int, pause: float) -> None:
        self._model_dir, self._last_step, self._pause = model_dir, last_step, pause

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(tf.train.get_global_step(run_context.session.graph))

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if run_values.results + 1 < self._last_step:
            return
        latest = checkpoints.latest(self._model_dir)
        if latest and checkpoints.saved_step(latest) >= self._last_step:
            run_context.request_stop()
        else:
            time.sleep(self._pause)


def make_stop_at_checkpoint_step_hook(
    estimator: Estimator, last_step: int, wait_after_file_check_secs: float = 30
) -> tf.train.SessionRunHook:
    """Stops the chief at `last_step`, and the other workers once the chief has saved that step."""
    if estimator.config.is_chief:
        return tf.train.StopAtStepHook(last_step=last_step)
    return _StopAtCheckpoint(estimator.model_dir, last_step, wait_after_file_check_secs)
