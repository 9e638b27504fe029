"""Runs a schedule, or what is left of it."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_limits
from legacy_train._log import notes
from legacy_train.cluster import strategies
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.job_specs import check_input_fn
from legacy_train.estimator.old_steps import describe
from legacy_train.estimator.spec import ModeKeys, checked_hooks
from legacy_train.runtime.input_position import has_position
from legacy_train.runtime.monitor import Monitor
from legacy_train.schedule import epochs as epoch_input
from legacy_train.schedule.cycles import Cycle, History, cycle_from, epoch_cycles
from legacy_train.schedule.phases import KeptPhases, Phases


def run_schedule(
    estimator: Estimator,
    train_input_fn: Callable[..., Any],
    eval_input_fn: Callable[..., Any],
    train_epochs: int,
    epochs_between_evals: int = 1,
    *,
    max_train_steps: int | None = None,
    stop_threshold: float | None = None,
    stop_metric: str = "accuracy",
    higher_is_better: bool = True,
    eval_steps: int | None = None,
    train_hooks: Sequence[Any] | None = None,
    eval_hooks: Sequence[Any] | None = None,
    keep_sessions: bool = False,
    on_cycle: Callable[[Cycle], None] | None = None,
    stop_when: Callable[[Sequence[Cycle]], bool] | None = None,
) -> list[Cycle]:
    """Trains in cycles of `epochs_between_evals` epochs, evaluating after each, and returns all the cycles.

    `train_input_fn` takes `num_epochs`, or else returns a dataset of one epoch. Cycles that an earlier run finished
    in the same `model_dir` are not repeated. It ends early at the global step `max_train_steps`, or once
    `stop_metric` reaches `stop_threshold`, from below if `higher_is_better`. With `train_epochs=0` it only evaluates.
    `keep_sessions` reuses graphs and sessions between cycles. `on_cycle` is given each cycle in turn, those of
    earlier runs too. Before each further cycle, `stop_when` is given all so far, and may end the schedule.
    """
    epoch_cycles(train_epochs, epochs_between_evals)
    check_limits(max_train_steps=max_train_steps, eval_steps=eval_steps)
    check_input_fn(train_input_fn)
    check_input_fn(eval_input_fn)
    config, report = estimator.config, on_cycle or (lambda cycle: None)
    if not train_epochs:
        only = cycle_from(0, estimator.evaluate(eval_input_fn, eval_steps, eval_hooks))
        report(only)
        return [only]
    if not (config.save_checkpoints_steps or config.save_checkpoints_secs):
        raise ValueError("A schedule evaluates checkpoints, so its RunConfig must save them.")

    history = History(estimator.model_dir, may_write=config.is_chief)
    kind = KeptPhases if keep_sessions or config.master else Phases
    hooks = [*checked_hooks(train_hooks), _Recorder(history)]
    with kind(estimator, train_input_fn, eval_input_fn, hooks, eval_hooks, eval_steps) as phases:
        plan = epoch_cycles(max(0, train_epochs - history.epochs_done), epochs_between_evals)
        if config.master and not (config.is_chief or strategies.will_be_synchronous(config)):
            # Asynchronous workers and parameter servers only train. The chief evaluates, and says when to stop.
            for epochs in plan or [1]:
                if plan or config.task_type == "ps":
                    phases.train(epochs, max_train_steps)
            return []
        cycles = list(history.cycles)
        for cycle in cycles:
            report(cycle)
        for epochs in plan:
            if cycles and _should_stop(cycles[-1], max_train_steps, stop_metric, stop_threshold, higher_is_better):
                break
            if cycles and stop_when and stop_when(cycles):
                break
            is_whole = _train(estimator, phases, history, train_input_fn, epochs, max_train_steps)
            cycles.append(cycle_from(epochs, phases.evaluate()))
            if is_whole:
                history.add(cycles[-1])
            report(cycles[-1])
    return cycles


def _train(
    estimator: Estimator,
    phases: Phases,
    history: History,
    input_fn: Callable[..., Any],
    epochs: int,
    max_steps: int | None,
) -> bool:
    """Trains one cycle, or the rest of an interrupted one. Returns False if `max_steps` cut it short."""
    if history.awaits_evaluation(epochs):
        return True
    is_resumed, limit, steps = history.step > history.cycle_start, max_steps, history.steps_in(epochs)
    if steps is None and is_resumed:
        steps = epoch_input.count_batches(describe(estimator), epoch_input.for_epochs(input_fn, epochs), ModeKeys.TRAIN)
    end = history.cycle_start + steps if steps and steps > 0 else None
    # A call removes its position as it ends, a moment before the history says that it has.
    ends_by_itself = estimator.config.exact_resume and has_position(estimator.model_dir, history.step)
    if is_resumed and end and not ends_by_itself:
        notes.info("Going on with the cycle that was interrupted at step %d, up to step %d.", history.step, end)
        limit = min(end, max_steps or end)
    if limit is None or history.step < limit:
        phases.train(epochs, limit)
    is_whole = max_steps is None or history.step < max_steps or history.step == end
    if is_whole:
        history.note_trained(epochs)
    return is_whole


def _should_stop(last: Cycle, max_steps: int | None, metric: str, threshold: float | None, rises: bool) -> bool:
    if threshold is not None and metric not in last.metrics:
        raise ValueError(f"stop_threshold needs the metric {metric!r}, but there are only {sorted(last.metrics)}.")
    if threshold is not None and (last.metrics[metric] >= threshold if rises else last.metrics[metric] <= threshold):
        notes.info("Stopping, since %s is %s and the threshold is %s.", metric, last.metrics[metric], threshold)
        return True
    return max_steps is not None and last.global_step >= max_steps


class _Recorder(Monitor):
    """Records where the schedule began, once the folder is ours, and where each training call ends."""

    def __init__(self, history: History) -> None:
        self._history = history

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        if not self._history.cycles:
            if not self._history.step:  # a warm start may bring a global step with it
                self._history.first_step = self.progress.step
            self._history.write()

    def end(self, session: tf.Session) -> None:
        self._history.step = int(session.run(tf.train.get_global_step()))
