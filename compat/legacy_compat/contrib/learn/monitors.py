"""Monitors, the forerunners of session hooks."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.platform import tf_logging as logging

from legacy_train import estimator as core
from legacy_train.runtime.calling import fn_args
from legacy_train.storage import checkpoints


def fetched(outputs: Mapping[Any, Any], request: Any) -> Any:
    """The value of a tensor that `step_begin` asked for, as itself or by name."""
    return outputs[request] if request in outputs else outputs[request.name]


class BaseMonitor:
    """`step_begin` returns the tensors to fetch, and `step_end` gets their values and may return True to stop."""

    run_on_all_workers = False
    _estimator: Any = None
    _begun = False
    _max_steps: int | None = None
    _current_epoch: int | None = None
    _current_step: int | None = None

    def set_estimator(self, estimator: Any) -> None:
        if estimator is None:
            raise ValueError("A monitor's estimator must not be None.")
        self._estimator = estimator

    def begin(self, max_steps: int | None = None) -> None:
        self._begun = True
        self._max_steps = max_steps

    def epoch_begin(self, epoch: int) -> None:
        self._current_epoch = epoch

    def epoch_end(self, epoch: int) -> None:
        self._current_epoch = None

    def step_begin(self, step: int) -> list[Any]:
        self._current_step = step
        return []

    def step_end(self, step: int, output: Mapping[Any, Any]) -> bool:
        self._current_step = None
        return False

    def post_step(self, step: int, session: tf.Session) -> None:
        """Called after `step_end`."""

    def end(self, session: tf.Session | None = None) -> None:
        self._begun = False


class EveryN(BaseMonitor):
    """Calls its `every_n_*` methods at the first steps, then at an interval, and at the last step."""

    def __init__(self, every_n_steps: int = 100, first_n_steps: int = 1) -> None:
        self._every_n_steps = every_n_steps
        self._first_n_steps = first_n_steps
        self._last_active_step = 0
        self._last_successful_step: int | None = None
        self._is_due = False

    def every_n_step_begin(self, step: int) -> list[Any]:
        return []

    def every_n_step_end(self, step: int, outputs: Mapping[Any, Any]) -> bool:
        return False

    def every_n_post_step(self, step: int, session: tf.Session) -> None:
        """Called after `every_n_step_end`."""

    def step_begin(self, step: int) -> list[Any]:
        super().step_begin(step)
        is_next = step >= self._last_active_step + self._every_n_steps
        self._is_due = step <= self._first_n_steps or is_next or step == self._max_steps
        return self.every_n_step_begin(step) if self._is_due else []

    def step_end(self, step: int, output: Mapping[Any, Any]) -> bool:
        super().step_end(step, output)
        return self._is_due and self.every_n_step_end(step, output)

    def post_step(self, step: int, session: tf.Session) -> None:
        self._last_successful_step = step
        if self._is_due:
            self._last_active_step = step
            self.every_n_post_step(step, session)

    def end(self, session: tf.Session | None = None) -> None:
        super().end(session)
        if self._last_successful_step is not None and self._last_successful_step != self._last_active_step:
            self.every_n_post_step(self._last_successful_step, session)


class PrintTensor(EveryN):
    """Logs tensors, given as names or as a dict of labels to names."""

    def __init__(self, tensor_names: Any, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._names = tensor_names if isinstance(tensor_names, dict) else {name: name for name in tensor_names}

    def every_n_step_begin(self, step: int) -> list[Any]:
        return list(self._names.values())

    def every_n_step_end(self, step: int, outputs: Mapping[Any, Any]) -> bool:
        shown = ", ".join(f"{tag} = {fetched(outputs, name)}" for tag, name in self._names.items())
        logging.info("Step %d: %s", step, shown)
        return False


class ValidationMonitor(EveryN):
    """Evaluates each new checkpoint, and stops once the best lies `early_stopping_rounds` steps back."""

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: Any = None,
        hooks: Any = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
        check_interval_secs: float = 5,
    ) -> None:
        super().__init__(every_n_steps, first_n_steps=-1)
        if x is None and input_fn is None:
            raise ValueError("A ValidationMonitor needs x or an input_fn.")
        given = {"x": x, "y": y, "input_fn": input_fn, "batch_size": batch_size, "steps": eval_steps}
        given.update(metrics=metrics, hooks=hooks, name=name)
        self._arguments = {key: value for key, value in given.items() if value is not None}
        self._patience, self._metric = early_stopping_rounds, early_stopping_metric
        self._sign = 1 if early_stopping_metric_minimize else -1
        self._interval, self._next_check = check_interval_secs, 0.0
        self._evaluated: str | None = None
        self.early_stopped = False
        self.best_step: Any = None
        self.best_value: Any = None
        self.best_metrics: Any = None

    def _evaluate_estimator(self) -> dict[str, Any]:
        refused = self._arguments.keys() & {"x", "y", "batch_size", "metrics"}
        if refused and isinstance(self._estimator, core.Estimator):
            raise ValueError(f"A tf.estimator.Estimator takes no {', '.join(sorted(refused))}. Use an input_fn.")
        return self._estimator.evaluate(**self._arguments)

    def every_n_step_end(self, step: int, outputs: Mapping[Any, Any]) -> bool:
        if self._estimator is None:
            raise ValueError("A ValidationMonitor needs set_estimator first.")
        if time.monotonic() < self._next_check:
            return False
        self._next_check = time.monotonic() + (self._interval or 0)
        latest = checkpoints.latest(self._estimator.model_dir)
        if latest in (None, self._evaluated):
            return False
        self._evaluated = latest
        results = self._evaluate_estimator()
        logging.info("Validation (step %d): %s", step, ", ".join(f"{key} = {value}" for key, value in results.items()))
        if self._patience is None:
            return False
        if self._metric not in results:
            raise ValueError(f"early_stopping_metric is {self._metric!r}, but evaluation gives {sorted(results)}.")
        if self.best_value is None or self._sign * results[self._metric] < self._sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, results[self._metric], dict(results)
        self.early_stopped = bool(step - self.best_step >= self._patience)
        return self.early_stopped


class RunHookAdapterForMonitors(tf.train.SessionRunHook):
    """Runs monitors as one session hook."""

    def __init__(self, monitors: Iterable[Any]) -> None:
        self._monitors = list(monitors)

    def begin(self) -> None:
        self._global_step = tf.train.get_global_step()
        for monitor in self._monitors:
            monitor.begin(max_steps=None)

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        self._step = int(run_context.session.run(self._global_step)) + 1
        wanted = []
        for monitor in self._monitors:
            requests = monitor.step_begin(self._step) or []
            if not isinstance(requests, list):
                raise ValueError(f"A monitor's step_begin must return a list, not {requests!r}.")
            names = {key: f"{key}:0" if isinstance(key, str) and ":" not in key else key for key in requests}
            wanted.append({key: run_context.session.graph.as_graph_element(name) for key, name in names.items()})
        return tf.train.SessionRunArgs(wanted)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        for monitor, outputs in zip(self._monitors, run_values.results or [{}] * len(self._monitors)):
            if monitor.step_end(self._step, outputs):
                run_context.request_stop()
        for monitor in self._monitors:
            monitor.post_step(self._step, run_context.session)

    def end(self, session: tf.Session) -> None:
        for monitor in self._monitors:
            if "session" in fn_args(monitor.end):
                monitor.end(session=session)
            else:
                monitor.end()


def replace_monitors_with_hooks(monitors_or_hooks: Iterable[Any] | None, estimator: Any) -> list[Any]:
    """Hooks stay as they are. Most monitors run on the chief alone."""
    given = list(monitors_or_hooks or ())
    hooks = [hook for hook in given if isinstance(hook, tf.train.SessionRunHook)]
    monitors = [one for one in given if one not in hooks and (estimator.config.is_chief or one.run_on_all_workers)]
    for monitor in monitors:
        monitor.set_estimator(estimator)
    return [*hooks, RunHookAdapterForMonitors(monitors)] if monitors else hooks
