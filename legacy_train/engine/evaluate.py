"""Builds an evaluation graph, and runs its metrics over the input."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train._tf import distribute
from legacy_train._tf.hooks import count_evaluation_batches
from legacy_train.engine import graphs
from legacy_train.engine.model import InputFn, Model
from legacy_train.engine.restoring import Restorer
from legacy_train.engine.spec import ModeKeys, Spec
from legacy_train.runtime.monitor import Monitor
from legacy_train.runtime.step_loop import StepLoop
from legacy_train.storage import events

_STEP = tf.GraphKeys.GLOBAL_STEP


class Metrics(NamedTuple):
    """The model's part of an evaluation, in the order in which `_call_model_fn_eval` returns it."""

    scaffold: tf.train.Scaffold
    evaluation_hooks: Sequence[Any]
    input_hooks: Sequence[Any]
    update: tf.Operation
    values: dict[str, Any]


class Parts(NamedTuple):
    """A whole evaluation, in the order in which `_evaluate_build_graph` returns it."""

    scaffold: tf.train.Scaffold
    update: tf.Operation
    values: dict[str, Any]
    hooks: Sequence[Any]


def with_loss_metric(spec: Spec) -> Spec:
    """The spec with the mean of the loss among its metrics."""
    for reserved in ("loss", _STEP):
        if reserved in spec.eval_metric_ops:
            raise ValueError(f"The Estimator itself reports {reserved!r}. Give that metric another name.")
    return spec._replace(eval_metric_ops={**spec.eval_metric_ops, "loss": tf.metrics.mean(spec.loss)})


def split_metrics(metrics: Mapping[str, Any]) -> tuple[tf.Operation, dict[str, Any]]:
    """One op that updates them all, and their values by name."""
    ordered = sorted(metrics.items())
    return tf.group([update for _, (_, update) in ordered]), {name: value for name, (value, _) in ordered}


def as_text(results: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value!s}" for key, value in sorted(results.items()) if not isinstance(value, bytes))


@contextlib.contextmanager
def in_scope(strategy: Any) -> Iterator[None]:
    """Enters the strategy's scope, unless the caller has."""
    with distribute.scope(None if tf.distribute.has_strategy() else strategy):
        yield


def build_metrics(model: Model, input_fn: InputFn, strategy: Any) -> Metrics:
    built = graphs.build_graph(model, ModeKeys.EVAL, input_fn, strategy, finish=with_loss_metric)
    update, values = split_metrics(built.spec.eval_metric_ops)
    return Metrics(built.spec.scaffold, built.spec.evaluation_hooks, built.input_hooks, update, values)


def assemble(metrics: Metrics, hooks: Sequence[Any]) -> Parts:
    hooks = [*hooks, *metrics.evaluation_hooks]
    update = metrics.update
    # Users' hooks and models may read `eval_step`. Where there are none to read it, it is not worth its time.
    if tf.get_collection(tf.GraphKeys.EVAL_STEP) or not all(isinstance(hook, Monitor) for hook in hooks):
        update = tf.group(update, count_evaluation_batches(hooks))
    values = {**metrics.values, _STEP: tf.train.get_global_step()}
    return Parts(_initialising_metrics(metrics.scaffold), update, values, [*metrics.input_hooks, *hooks])


def _initialising_metrics(scaffold: tf.train.Scaffold) -> tf.train.Scaffold:
    """A `local_init_op` from `model_fn` cannot know the variables that were made after it, such as the mean loss."""
    if scaffold.local_init_op is None:
        return scaffold
    both = tf.group(scaffold.local_init_op, scaffold.default_local_init_op())
    return tf.train.Scaffold(local_init_op=both, copy_from_scaffold=scaffold)


class Evaluator:
    """The default graph's evaluation, and its session. Each `run` after the first takes the newest checkpoint."""

    def __init__(self, model: Model, parts: Parts, checkpoint: str | None) -> None:
        master = model.config.evaluation_master
        self._values = parts.values
        self._restorer = Restorer(model, parts.scaffold or tf.train.Scaffold(), master)
        self._loop = StepLoop(
            [parts.update if isinstance(parts.update, tf.Operation) else tf.group(parts.update)],
            parts.hooks,
            lambda: self._restorer.open(checkpoint),
            thread_choice=model.thread_choice(ModeKeys.EVAL, master),
            remote=bool(master),
        )
        self._reset_metrics = [variable.initializer for variable in tf.local_variables()]

    def run(self, output_dir: str | None) -> dict[str, Any]:
        """The results, which are also written for TensorBoard if there is an `output_dir`."""
        loop = self._loop
        if loop.session is not None:
            self._restorer.reload(loop.session)
            loop.session.run(self._reset_metrics)
        log.info("Starting evaluation at %s", time.strftime("%Y-%m-%dT%H:%M:%SZ"))
        runs_before = loop.progress.runs
        loop.start()
        loop.run()
        loop.finish()
        if loop.progress.runs == runs_before:
            log.warning("The evaluation input was empty, so its metrics mean nothing. Check its files and batch size.")
        results = loop.session.run(self._values)
        log.info("Finished evaluation at %s", time.strftime("%Y-%m-%d-%H:%M:%S"))
        log.info("Saving dict for global step %d: %s", results[_STEP], as_text(results))
        if output_dir:
            log.info(
                "Saving 'checkpoint_path' summary for global step %d: %s", results[_STEP], self._restorer.checkpoint
            )
            events.write_evaluation(output_dir, results, self._restorer.checkpoint)
        return results

    def close(self) -> None:
        self._loop.close()
