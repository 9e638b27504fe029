"""`_TrainingExecutor`, with which frameworks write their own `train_and_evaluate`.

The engine starts a task's server itself, when the task trains. So each role here is a call of `train` or `evaluate`.
"""

import collections
import os
import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import estimator as core
from legacy_train.estimator.spec import checked_hooks

_STEP = tf.GraphKeys.GLOBAL_STEP
_Outcome = tuple[Any, Any]


class EvalStatus:
    EVALUATED = "evaluated"
    MISSING_CHECKPOINT = "missing checkpoint"
    NO_NEW_CHECKPOINT = "no new checkpoint"


class EvalResult(collections.namedtuple("EvalResult", "status metrics checkpoint_path")):
    def __new__(cls, status: str, metrics: Any = None, checkpoint_path: str | None = None) -> "EvalResult":
        if status != EvalStatus.EVALUATED:
            if metrics or checkpoint_path:
                raise ValueError(f"A result of status {status!r} has no metrics and no checkpoint.")
        elif not metrics or not checkpoint_path:
            raise ValueError("An evaluation must give metrics, and have a checkpoint.")
        elif not isinstance(metrics, dict):
            raise TypeError(f"evaluate must return a dict, not {metrics!r}.")
        elif _STEP not in metrics:
            raise ValueError(f"What evaluate returns must have {_STEP!r}, but has {sorted(metrics)}.")
        return super().__new__(cls, status, metrics, checkpoint_path)


class ContinuousEvalListener:
    """Is asked around each evaluation whether to go on."""

    def before_eval(self) -> bool:
        return True

    def after_eval(self, eval_result: EvalResult) -> bool:
        return True


def assert_eval_spec(eval_spec: Any) -> None:
    if not isinstance(eval_spec, core.EvalSpec):
        raise TypeError(f"eval_spec must be a tf.estimator.EvalSpec, not {eval_spec!r}.")


class _Evaluator:
    def __init__(self, estimator: Any, eval_spec: Any, max_training_steps: int | None) -> None:
        assert_eval_spec(eval_spec)
        self._estimator = estimator
        self._eval_spec = eval_spec
        self._max_training_steps = max_training_steps
        self._previous_ckpt_path = None
        self.is_final_export_triggered = False

    def evaluate_and_export(self) -> tuple[EvalResult, list[Any]]:
        """Evaluates the newest checkpoint, if it is new, and offers it to the exporters."""
        spec, checkpoint = self._eval_spec, self._estimator.latest_checkpoint()
        if not checkpoint or checkpoint == self._previous_ckpt_path:
            return EvalResult(EvalStatus.NO_NEW_CHECKPOINT if checkpoint else EvalStatus.MISSING_CHECKPOINT), []
        metrics = self._estimator.evaluate(
            input_fn=spec.input_fn, steps=spec.steps, name=spec.name, checkpoint_path=checkpoint, hooks=spec.hooks
        )
        result = EvalResult(EvalStatus.EVALUATED, metrics, checkpoint)
        is_final = bool(self._max_training_steps and metrics[_STEP] >= self._max_training_steps)
        exports = [
            exporter.export(
                estimator=self._estimator,
                export_path=os.path.join(tf.compat.as_str_any(self._estimator.model_dir), "export", exporter.name),
                checkpoint_path=checkpoint,
                eval_result=metrics,
                is_the_final_export=is_final,
            )
            for exporter in spec.exporters
        ]
        self.is_final_export_triggered |= is_final
        self._previous_ckpt_path = checkpoint
        return result, exports


class _EvaluateOnSave(tf.train.CheckpointSaverListener):
    def __init__(self, evaluator: _Evaluator, throttle_secs: float, listener: ContinuousEvalListener) -> None:
        self._evaluator = evaluator
        self._timer = tf.train.SecondOrStepTimer(every_secs=throttle_secs)
        self._listener = listener
        self._has_started = False
        self.outcome: _Outcome = (None, None)

    def after_save(self, session: tf.Session, global_step_value: int) -> bool:
        """Returns whether to stop training."""
        if not self._has_started:  # This save is of the step that training starts from.
            self._has_started = True
            return False
        if not self._listener.before_eval():
            return True
        is_due = self._timer.should_trigger_for_step(global_step_value)
        return is_due and not self._listener.after_eval(self._evaluate(global_step_value))

    def end(self, session: tf.Session, global_step_value: int) -> None:
        if global_step_value != self._timer.last_triggered_step() and self._listener.before_eval():
            self._listener.after_eval(self._evaluate(global_step_value))

    def _evaluate(self, step: int) -> EvalResult:
        self._timer.update_last_triggered_step(step)
        result, exports = self._evaluator.evaluate_and_export()
        if result.status == EvalStatus.EVALUATED:
            self.outcome = result.metrics, exports
        return result


class TrainingExecutor:
    """`run` plays this task's role, through the method `run_<role>`."""

    _Evaluator = _Evaluator

    def __init__(
        self,
        estimator: Any,
        train_spec: Any,
        eval_spec: Any,
        train_hooks: Any = None,
        continuous_eval_listener: ContinuousEvalListener | None = None,
    ) -> None:
        given = (
            (estimator, core.Estimator),
            (train_spec, core.TrainSpec),
            (eval_spec, core.EvalSpec | None),
            (continuous_eval_listener, ContinuousEvalListener | None),
        )
        for value, kind in given:
            if not isinstance(value, kind):
                raise TypeError(f"The executor needs a {kind} where it got {value!r}.")
        self.estimator = self._estimator = estimator
        self._train_spec = train_spec
        self._eval_spec = eval_spec
        self._train_hooks = checked_hooks(train_hooks)
        self._continuous_eval_listener = continuous_eval_listener or ContinuousEvalListener()

    def run(self) -> _Outcome | None:
        config = self._estimator.config
        if not config.cluster_spec and config.task_type != "evaluator":
            return self.run_local()
        role = getattr(self, f"run_{config.task_type}", None)
        if role is None or config.task_type == "local":
            raise ValueError(f"There is no role for a task of type {config.task_type!r}. Check TF_CONFIG.")
        role()
        return None

    def _train(self, saving_listeners: Any = ()) -> None:
        self._estimator.train(
            input_fn=self._train_spec.input_fn,
            max_steps=self._train_spec.max_steps,
            hooks=[*self._train_spec.hooks, *self._train_hooks],
            saving_listeners=list(saving_listeners),
        )

    def _check_cluster(self) -> None:
        config = self._estimator.config
        jobs = config.cluster_spec.as_dict() if config.cluster_spec else {}
        is_alone = sum(map(len, jobs.values())) == 1 and "ps" not in jobs
        if not jobs or not config.task_type or config.task_id is None or not (config.master or is_alone):
            raise RuntimeError("This role needs a cluster and a task. Describe them in TF_CONFIG.")

    def _start_distributed_training(self, saving_listeners: Any = None) -> None:
        self._check_cluster()
        self._train(saving_listeners or ())

    def _evaluating_listener(self) -> _EvaluateOnSave:
        evaluator = self._Evaluator(self._estimator, self._eval_spec, self._train_spec.max_steps)
        return _EvaluateOnSave(evaluator, self._eval_spec.throttle_secs, self._continuous_eval_listener)

    def run_local(self) -> _Outcome:
        """Returns the last evaluation's metrics, and what each exporter returned."""
        listener = self._evaluating_listener()
        self._train([listener])
        return listener.outcome

    def run_master(self) -> None:
        assert_eval_spec(self._eval_spec)
        self._check_cluster()
        self._start_distributed_training([self._evaluating_listener()])

    def run_chief(self) -> None:
        self._start_distributed_training()

    def run_worker(self) -> None:
        self._start_distributed_training()

    def run_ps(self) -> None:
        self._start_distributed_training()

    def run_evaluator(self) -> None:
        """Evaluates new checkpoints, until one reaches `max_steps` or the listener says to stop."""
        evaluator = self._Evaluator(self._estimator, self._eval_spec, self._train_spec.max_steps)
        if self._eval_spec.start_delay_secs:
            time.sleep(self._eval_spec.start_delay_secs)
        while not evaluator.is_final_export_triggered:
            started = time.time()
            if not self._continuous_eval_listener.before_eval():
                return
            result, _ = evaluator.evaluate_and_export()
            if not self._continuous_eval_listener.after_eval(result):
                return
            pause = started + self._eval_spec.throttle_secs - time.time()
            if not evaluator.is_final_export_triggered:
                time.sleep(max(pause, 0 if result.metrics else 0.1))


def should_run_distribute_coordinator(config: Any) -> bool:
    """Never: the engine runs a strategy's tasks from `train` itself, so an executor serves for those too."""
    return False


def coordinate(estimator: Any, train_spec: Any, eval_spec: Any, executor_cls: Any) -> Any:
    return executor_cls(estimator, train_spec, eval_spec).run()
