"""Experiments, which bundle an estimator with its input.

Projects subclass them, and so the private attributes and methods have 1.15's names.
"""

import math
import os
import time
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training import server_lib

from legacy_compat.contrib.learn.estimator import Evaluable, Trainable
from legacy_compat.contrib.learn.exporting import ExportStrategy
from legacy_compat.contrib.learn.monitors import ValidationMonitor, replace_monitors_with_hooks
from legacy_train import estimator as core
from legacy_train.runtime.calling import fn_args
from legacy_train.storage import checkpoints

_ARGUMENTS = """estimator train_input_fn eval_input_fn eval_metrics train_steps eval_steps train_monitors eval_hooks
    local_eval_frequency eval_delay_secs continuous_eval_throttle_secs min_eval_frequency delay_workers_by_global_step
    export_strategies train_steps_per_iteration checkpoint_and_export saving_listeners check_interval_secs"""
_SETTINGS = _ARGUMENTS.split()
_SHORTEST_POLL_SECS = 0.02


class _AfterSave(tf.train.CheckpointSaverListener):
    def __init__(self, action: Callable[[str], Any], model_dir: str) -> None:
        self._action = action
        self._model_dir = model_dir
        self._seen: str | None = None
        self.outcome: Any = (None, None)

    def after_save(self, session: tf.Session, global_step_value: int) -> None:
        latest = checkpoints.latest(self._model_dir)
        if latest and latest != self._seen:
            self._seen = latest
            self.outcome = self._action(latest)


def _as_predicate(given: Any) -> Callable[[Any, str | None], bool]:
    if given is None:
        return lambda result, checkpoint: True
    if not callable(given):
        raise ValueError(f"continuous_eval_predicate_fn must be a function or None, not {given!r}.")
    if "checkpoint_path" in fn_args(given):
        return lambda result, checkpoint: given(result, checkpoint_path=checkpoint)
    return lambda result, checkpoint: given(result)


class Experiment:
    """An estimator of `tf.estimator` or `tf.contrib.learn`, with what it needs to train and to evaluate."""

    def __init__(
        self,
        estimator: Any,
        train_input_fn: Any,
        eval_input_fn: Any,
        eval_metrics: Any = None,
        train_steps: int | None = None,
        eval_steps: int | None = 100,
        train_monitors: Any = None,
        eval_hooks: Any = None,
        local_eval_frequency: int | None = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: int | None = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Any = None,
        train_steps_per_iteration: int | None = None,
        checkpoint_and_export: bool = False,
        saving_listeners: Any = None,
        check_interval_secs: float = 5,
    ) -> None:
        self._core_estimator_used = isinstance(estimator, core.Estimator)
        if self._core_estimator_used and eval_metrics is not None:
            raise ValueError("eval_metrics is for tf.contrib.learn estimators. Use tf.estimator.add_metrics.")
        if not self._core_estimator_used and not (
            isinstance(estimator, Evaluable) and isinstance(estimator, Trainable)
        ):
            raise ValueError(f"An Experiment needs an estimator that can train and evaluate, not {estimator!r}.")
        if not isinstance(train_steps_per_iteration, int | None):
            raise ValueError(f"train_steps_per_iteration must be an integer, not {train_steps_per_iteration!r}.")
        arguments = locals()
        for name in _SETTINGS:
            setattr(self, f"_{name}", arguments[name])
        self._train_monitors = list(train_monitors or ())
        self._eval_hooks = list(eval_hooks or ())
        self._min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency
        self._set_export_strategies(export_strategies)
        self._server: Any = None

    def __getattr__(self, name: str) -> Any:
        """Each argument can be read, and set, under its own name too."""
        if name not in _SETTINGS:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self, f"_{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(f"_{name}" if name in _SETTINGS else name, value)

    def _set_export_strategies(self, values: Any) -> None:
        self._export_strategies = (values,) if isinstance(values, ExportStrategy) else tuple(values or ())
        if not all(isinstance(strategy, ExportStrategy) for strategy in self._export_strategies):
            raise ValueError(f"export_strategies must be ExportStrategy objects, not {values!r}.")

    def extend_train_hooks(self, additional_hooks: Any) -> None:
        self._train_monitors.extend(additional_hooks)

    def reset_export_strategies(self, new_export_strategies: Any = None) -> Any:
        old = self._export_strategies
        self._set_export_strategies(new_export_strategies)
        return old

    def _call_train(
        self,
        *,
        input_fn: Any = None,
        steps: int | None = None,
        hooks: Any = None,
        max_steps: int | None = None,
        saving_listeners: Any = None,
    ) -> Any:
        hooks = replace_monitors_with_hooks(hooks, self._estimator)
        limits = {"input_fn": input_fn, "steps": steps, "max_steps": max_steps}
        if not self._core_estimator_used and not saving_listeners:
            return self._estimator.fit(monitors=hooks, **limits)
        engine = self._estimator if self._core_estimator_used else self._estimator._core
        return engine.train(hooks=hooks, saving_listeners=saving_listeners, **limits)

    def _call_evaluate(self, *, metrics: Any = None, **arguments: Any) -> dict[str, Any]:
        return self._estimator.evaluate(**arguments, **({} if self._core_estimator_used else {"metrics": metrics}))

    def _train(self, hooks: Any = (), listeners: Any = (), **limit: int | None) -> Any:
        return self._call_train(
            input_fn=self._train_input_fn,
            hooks=[*self._train_monitors, *hooks],
            saving_listeners=[*(self._saving_listeners or ()), *listeners] or None,
            **limit,
        )

    def _evaluate(self, name: str | None = None, **changes: Any) -> dict[str, Any]:
        arguments = {"input_fn": self._eval_input_fn, "steps": self._eval_steps, "hooks": self._eval_hooks, **changes}
        return self._call_evaluate(name=name, metrics=self._eval_metrics, **arguments)

    def _maybe_export(self, eval_result: Any, checkpoint_path: str | None = None) -> list[Any]:
        base = os.path.join(self._estimator.model_dir, "export")
        return [
            strategy.export(self._estimator, os.path.join(base, strategy.name), checkpoint_path, eval_result)
            for strategy in self._export_strategies
        ]

    def _start_server(self) -> Any:
        config = self._estimator.config
        if not (config.cluster_spec and config.task_type and config.master):
            raise ValueError("There is no cluster to serve. Describe one in TF_CONFIG.")
        if self._server is None:
            options = getattr(config, "tf_config", config.session_config)
            task = {"job_name": config.task_type, "task_index": config.task_id}
            protocol = {"protocol": config.protocol} if config.protocol else {}
            self._server = server_lib.Server(config.cluster_spec, **task, config=options, start=False, **protocol)
            self._server.start()
        return self._server

    def run_std_server(self) -> None:
        self._start_server().join()

    def train(self, delay_secs: float | None = None) -> Any:
        """Trains up to `train_steps`. Later workers start later, to steady the first steps."""
        started = time.time()
        config, hooks = self._estimator.config, []
        if config.cluster_spec and config.master and getattr(config, "environment", None) != "google":
            self._start_server()
        if delay_secs is None and self._delay_workers_by_global_step:
            hooks.append(tf.train.GlobalStepWaiterHook(int(8000 * math.log(config.task_id + 1))))
        elif delay_secs is None:
            delay_secs = min(60, 5 * config.task_id)
        if delay_secs:
            time.sleep(max(started + delay_secs - time.time(), 0))
        return self._train(hooks, max_steps=self._train_steps)

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> dict[str, Any]:
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        return self._evaluate(name or "one_pass")

    def _evaluate_and_export(self, name: str | None, checkpoint: str | None) -> tuple[dict[str, Any], list[Any]]:
        result = self._evaluate(name, checkpoint_path=checkpoint)
        return result, self._maybe_export(result, checkpoint)

    def train_and_evaluate(self) -> tuple[dict[str, Any], list[Any]]:
        """Evaluates new checkpoints at least `min_eval_frequency` steps apart, and the last. Returns that, and exports.

        With `checkpoint_and_export`, it evaluates and exports every checkpoint.
        """
        monitors, listeners = self._train_monitors, self._saving_listeners
        on_save = _AfterSave(lambda checkpoint: self._evaluate_and_export(None, checkpoint), self._estimator.model_dir)
        if self._checkpoint_and_export:
            self._saving_listeners: Any = [*(listeners or ()), on_save]
        elif self._min_eval_frequency:
            validation = ValidationMonitor(
                input_fn=self._eval_input_fn,
                eval_steps=self._eval_steps,
                every_n_steps=self._min_eval_frequency,
                metrics=self._eval_metrics,
                hooks=self._eval_hooks,
                check_interval_secs=self._check_interval_secs,
            )
            self._train_monitors = [*monitors, validation]
        try:
            self.train(delay_secs=0)
        finally:
            self._train_monitors, self._saving_listeners = monitors, listeners
        return on_save.outcome if on_save.outcome[0] is not None else self._evaluate_and_export(None, None)

    def local_run(self) -> tuple[dict[str, Any], list[Any]]:
        usual, self._min_eval_frequency = self._min_eval_frequency, self._local_eval_frequency
        try:
            return self.train_and_evaluate()
        finally:
            self._min_eval_frequency = usual

    def _has_training_stopped(self, eval_result: Any) -> bool:
        step = (eval_result or {}).get(tf.GraphKeys.GLOBAL_STEP)
        return bool(step and self._train_steps and step >= self._train_steps)

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Any = None) -> tuple[Any, Any]:
        """Alternates `train_steps_per_iteration` steps with an evaluation and the exports."""
        goes_on = _as_predicate(continuous_eval_predicate_fn)
        steps = self._train_steps_per_iteration or (max(self._train_steps // 10, 1) if self._train_steps else 1000)
        result, exports, checkpoint = None, None, None
        while goes_on(result, checkpoint) and not self._has_training_stopped(result):
            self._train(steps=steps)
            checkpoint = checkpoints.latest(self._estimator.model_dir)
            result, exports = self._evaluate_and_export("one_pass", checkpoint)
        return result, exports

    def _continuous_eval(
        self,
        input_fn: Any,
        name: str,
        delay_secs: float | None,
        throttle_delay_secs: float | None,
        evaluate_checkpoint_only_once: bool = True,
        continuous_eval_predicate_fn: Any = None,
        export: bool = True,
    ) -> None:
        goes_on = _as_predicate(continuous_eval_predicate_fn)
        delay = self._eval_delay_secs if delay_secs is None else delay_secs
        throttle = self._continuous_eval_throttle_secs if throttle_delay_secs is None else throttle_delay_secs
        if delay:
            time.sleep(delay)
        result: Any = None
        evaluated = None
        while goes_on(result, evaluated) and not self._has_training_stopped(result):
            started = time.time()
            latest = checkpoints.latest(self._estimator.model_dir)
            is_due = latest and not (evaluate_checkpoint_only_once and latest == evaluated)
            result = (self._evaluate(name, input_fn=input_fn, checkpoint_path=latest) or {}) if is_due else {}
            if is_due:
                evaluated = latest
                if export:
                    self._maybe_export(result, latest)
            pause = max(started + throttle - time.time(), 0 if is_due else _SHORTEST_POLL_SECS)
            if pause and not self._has_training_stopped(result):
                time.sleep(pause)

    def continuous_eval(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        evaluate_checkpoint_only_once: bool = True,
        continuous_eval_predicate_fn: Any = None,
        name: str = "continuous",
    ) -> None:
        """Evaluates and exports each new checkpoint, until one reaches `train_steps`."""
        pace = delay_secs, throttle_delay_secs, evaluate_checkpoint_only_once
        self._continuous_eval(self._eval_input_fn, name, *pace, continuous_eval_predicate_fn)

    def continuous_eval_on_train_data(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        continuous_eval_predicate_fn: Any = None,
        name: str = "continuous_on_train_data",
    ) -> None:
        options = {"continuous_eval_predicate_fn": continuous_eval_predicate_fn, "export": False}
        self._continuous_eval(self._train_input_fn, name, delay_secs, throttle_delay_secs, **options)

    def test(self) -> dict[str, Any]:
        """One step of training and of evaluation, and the exports."""
        self._train(steps=1)
        result = self._evaluate("one_pass", steps=1)
        self._maybe_export(result)
        return result
