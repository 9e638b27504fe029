"""Experiments, which bundle an estimator with its input, and the runner that picks a task's part in one."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn.estimator import Evaluable
from legacy_compat.contrib.learn.model_fn import InputFnOps
from legacy_compat.contrib.learn.monitors import replace_monitors_with_hooks
from legacy_train import estimator as core
from legacy_train.runtime.calling import fn_args
from legacy_train.storage import checkpoints
from legacy_train.storage.exports import keep_newest


class ExportStrategy(NamedTuple):
    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: bool | None = None

    def export(self, estimator: Any, export_path: str, checkpoint_path: Any = None, eval_result: Any = None) -> Any:
        offered = {"checkpoint_path": checkpoint_path, "eval_result": eval_result}
        offered["strip_default_attrs"] = self.strip_default_attrs
        return self.export_fn(
            estimator, export_path, **{k: v for k, v in offered.items() if k in fn_args(self.export_fn)}
        )


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: Any = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    def export_fn(estimator: Any, export_dir_base: str, checkpoint_path: Any = None) -> bytes:
        options = {"assets_extra": assets_extra, "as_text": as_text, "checkpoint_path": checkpoint_path}
        if default_output_alternative_key is not None:
            if isinstance(estimator, core.Estimator):
                raise ValueError("default_output_alternative_key is for tf.contrib.learn estimators only.")
            options["default_output_alternative_key"] = default_output_alternative_key
        options["strip_default_attrs"] = bool(strip_default_attrs)
        path = estimator.export_savedmodel(export_dir_base, serving_input_fn, **options)
        keep_newest(export_dir_base, exports_to_keep)
        return path

    return ExportStrategy("Servo", export_fn, strip_default_attrs)


def build_parsing_serving_input_fn(
    feature_spec: Any, default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    return _as_input_fn(core.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(features: Any, default_batch_size: int | None = None) -> Callable[[], InputFnOps]:
    return _as_input_fn(core.export.build_raw_serving_input_receiver_fn(features, default_batch_size))


def _as_input_fn(receiver_fn: Callable[[], Any]) -> Callable[[], InputFnOps]:
    def input_fn() -> InputFnOps:
        receiver = receiver_fn()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


class _AfterSave(tf.train.CheckpointSaverListener):
    def __init__(self, action: Callable[[], Any], min_steps: int, last_step: int | None) -> None:
        self._action, self._min_steps, self._last_step = action, min_steps, last_step
        self._previous = 0

    def after_save(self, session: tf.Session, global_step_value: int) -> None:
        is_last = self._last_step is not None and global_step_value >= self._last_step
        if global_step_value - self._previous >= self._min_steps and not is_last:
            self._previous = global_step_value
            self._action()


@dataclass(eq=False)
class Experiment:
    """An estimator of `tf.estimator` or `tf.contrib.learn`, with what it needs to train and to evaluate."""

    estimator: Any
    train_input_fn: Any
    eval_input_fn: Any
    eval_metrics: Any = None
    train_steps: int | None = None
    eval_steps: int | None = 100
    train_monitors: Any = None
    eval_hooks: Any = None
    local_eval_frequency: int | None = None
    eval_delay_secs: float = 120
    continuous_eval_throttle_secs: float = 60
    min_eval_frequency: int | None = None
    delay_workers_by_global_step: bool = False
    export_strategies: Any = None
    train_steps_per_iteration: int | None = None
    checkpoint_and_export: bool = False
    saving_listeners: Any = None
    check_interval_secs: float = 5

    def __post_init__(self) -> None:
        if not isinstance(self.estimator, (core.Estimator, Evaluable)):
            raise ValueError(f"An Experiment needs an estimator, not {self.estimator!r}.")
        if self.eval_metrics and isinstance(self.estimator, core.Estimator):
            raise ValueError("eval_metrics is for tf.contrib.learn estimators. Use tf.estimator.add_metrics.")
        self.train_monitors = list(self.train_monitors or ())
        self.reset_export_strategies(self.export_strategies)
        self._server: Any = None

    def extend_train_hooks(self, additional_hooks: Any) -> None:
        self.train_monitors.extend(additional_hooks)

    def reset_export_strategies(self, new_export_strategies: Any = None) -> Any:
        old, new = self.export_strategies, new_export_strategies
        self.export_strategies = [new] if isinstance(new, ExportStrategy) else list(new or ())
        return old

    def _train(self, hooks: Any = (), listeners: Any = (), **limit: int | None) -> Any:
        hooks = replace_monitors_with_hooks([*self.train_monitors, *hooks], self.estimator)
        engine = getattr(self.estimator, "_core", self.estimator)
        engine.train(self.train_input_fn, hooks, saving_listeners=[*(self.saving_listeners or ()), *listeners], **limit)
        return self.estimator

    def _evaluate(self, name: str | None = None, **changes: Any) -> dict[str, Any]:
        arguments = {"input_fn": self.eval_input_fn, "steps": self.eval_steps, "hooks": self.eval_hooks, **changes}
        if self.eval_metrics:
            arguments["metrics"] = self.eval_metrics
        return self.estimator.evaluate(name=name, **arguments)

    def _export(self, result: Any, checkpoint: str | None = None) -> list[Any]:
        base = os.path.join(self.estimator.model_dir, "export")
        return [
            s.export(self.estimator, os.path.join(base, s.name), checkpoint, result) for s in self.export_strategies
        ]

    def _start_server(self) -> Any:
        config = self.estimator.config
        if not config.cluster_spec or not config.master:
            raise ValueError("There is no cluster to serve. Describe one in TF_CONFIG.")
        options = {"config": config.session_config, "protocol": config.protocol}
        self._server = self._server or tf.train.Server(config.cluster_spec, config.task_type, config.task_id, **options)
        return self._server

    def run_std_server(self) -> None:
        self._start_server().join()

    def train(self, delay_secs: float | None = None, _listeners: Any = ()) -> Any:
        """Trains up to `train_steps`. Later workers start later, to steady the first steps."""
        config, hooks = self.estimator.config, []
        if config.cluster_spec and config.master:
            self._start_server()
        if delay_secs is None and self.delay_workers_by_global_step:
            hooks.append(tf.train.GlobalStepWaiterHook(8000 * config.task_id))
        else:
            time.sleep(min(60, 5 * config.task_id) if delay_secs is None else delay_secs)
        return self._train(hooks, _listeners, max_steps=self.train_steps)

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> dict[str, Any]:
        time.sleep(self.eval_delay_secs if delay_secs is None else delay_secs)
        return self._evaluate(name or "one_pass")

    def train_and_evaluate(self) -> tuple[dict[str, Any], list[Any]]:
        """Evaluates checkpoints at least `min_eval_frequency` steps apart, and the last. Returns that, and exports."""

        def between() -> None:
            result = self._evaluate()
            if self.checkpoint_and_export:
                self._export(result)

        steps = 1 if self.min_eval_frequency is None else self.min_eval_frequency
        self.train(0, [_AfterSave(between, steps, self.train_steps)] if steps else [])
        result = self._evaluate()
        return result, self._export(result)

    def local_run(self) -> tuple[dict[str, Any], list[Any]]:
        self.min_eval_frequency = self.local_eval_frequency or 0
        return self.train_and_evaluate()

    def _is_finished(self, result: Any) -> bool:
        return bool(result and self.train_steps and result["global_step"] >= self.train_steps)

    def _goes_on(self, predicate: Any, result: Any, checkpoint: str | None) -> bool:
        if predicate is None:
            return True
        return predicate(result, **({"checkpoint_path": checkpoint} if "checkpoint_path" in fn_args(predicate) else {}))

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Any = None) -> tuple[Any, list[Any]]:
        """Alternates `train_steps_per_iteration` steps with an evaluation and the exports."""
        steps = self.train_steps_per_iteration or (max(self.train_steps // 10, 1) if self.train_steps else 1000)
        result, exports, checkpoint = None, [], None
        while self._goes_on(continuous_eval_predicate_fn, result, checkpoint) and not self._is_finished(result):
            self._train(steps=steps)
            checkpoint = checkpoints.latest(self.estimator.model_dir)
            result = self._evaluate("one_pass", checkpoint_path=checkpoint)
            exports = self._export(result, checkpoint)
        return result, exports

    def _follow(self, input_fn: Any, delay: Any, throttle: Any, once: bool, predicate: Any, name: str) -> None:
        time.sleep(self.eval_delay_secs if delay is None else delay)
        throttle = self.continuous_eval_throttle_secs if throttle is None else throttle
        result: Any = None
        evaluated = None
        while self._goes_on(predicate, result, evaluated) and not self._is_finished(result):
            started, latest, result = time.monotonic(), checkpoints.latest(self.estimator.model_dir), {}
            if latest and not (once and latest == evaluated):
                result, evaluated = self._evaluate(name, input_fn=input_fn, checkpoint_path=latest), latest
                if input_fn is self.eval_input_fn:
                    self._export(result, latest)
            if not self._is_finished(result):
                time.sleep(max(started + throttle - time.monotonic(), 0 if result else 0.1))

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
        self._follow(self.eval_input_fn, *pace, continuous_eval_predicate_fn, name)

    def continuous_eval_on_train_data(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        continuous_eval_predicate_fn: Any = None,
        name: str = "continuous_on_train_data",
    ) -> None:
        self._follow(self.train_input_fn, delay_secs, throttle_delay_secs, True, continuous_eval_predicate_fn, name)

    def test(self) -> dict[str, Any]:
        """One step of training and of evaluation, and the exports."""
        self._train(steps=1)
        result = self._evaluate("one_pass", steps=1)
        self._export(result)
        return result


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: str | None = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """Calls the method `schedule` of the experiment, by default the one for this task's role."""
    if bool(output_dir) == (run_config is not None) or (hparams is not None and run_config is None):
        raise ValueError("Give either output_dir, or run_config with any hparams.")
    experiment = experiment_fn(output_dir=output_dir) if run_config is None else experiment_fn(run_config, hparams)
    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment_fn must return an Experiment, not {experiment!r}.")
    config = experiment.estimator.config
    roles = {"ps": "run_std_server", "worker": "train"} if config.cluster_spec else {}
    schedule = schedule or roles.get(config.task_type, "train_and_evaluate")
    if not hasattr(experiment, schedule):
        raise ValueError(f"An Experiment has no schedule {schedule!r}. Try train, evaluate or train_and_evaluate.")
    if not callable(getattr(experiment, schedule)):
        raise TypeError(f"The schedule {schedule!r} is not a method of the Experiment.")
    return getattr(experiment, schedule)()
