"""Builds an evaluation graph, runs its metrics over the input, and records the results."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train.estimator import feeding, graphs, replicas
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.runtime import events, sessions
from legacy_train.runtime.log import log
from legacy_train.runtime.loop import Loop
from legacy_train.runtime.monitor import Monitor
from legacy_train.runtime.tf_private import get_or_create_eval_step

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

_STEP = tf.GraphKeys.GLOBAL_STEP


def with_loss_metric(spec: EstimatorSpec) -> EstimatorSpec:
    """The spec with the mean of the loss among its metrics."""
    for reserved in ("loss", _STEP):
        if reserved in spec.eval_metric_ops:
            raise ValueError(f"The Estimator itself reports {reserved!r}. Give that metric another name.")
    return spec._replace(eval_metric_ops={**spec.eval_metric_ops, "loss": tf.metrics.mean(spec.loss)})


class Parts(NamedTuple):
    scaffold: tf.train.Scaffold
    update: tf.Operation
    values: dict[str, Any]
    hooks: Sequence[Any]


def build(estimator: "Estimator", input_fn: Callable[..., Any], hooks: Sequence[Any]) -> tuple[Parts, bool]:
    """An evaluation in the default graph, and whether its input can start again in the same session."""
    spec, input_hooks = replicas.build(
        estimator, estimator._eval_distribution, input_fn, ModeKeys.EVAL, with_loss_metric
    )
    metrics = dict(sorted(spec.eval_metric_ops.items()))
    values = {name: value for name, (value, _) in metrics.items()} | {_STEP: tf.train.get_global_step()}
    updates = [update for _, update in metrics.values()]
    hooks = [*hooks, *spec.evaluation_hooks]
    if tf.get_collection(tf.GraphKeys.EVAL_STEP) or not all(isinstance(hook, Monitor) for hook in hooks):
        updates.append(_count_batches(hooks))
    parts = Parts(_initialising_metrics(spec.scaffold), tf.group(updates), values, [*input_hooks, *hooks])
    return parts, feeding.can_restart(input_hooks)


def _initialising_metrics(scaffold: tf.train.Scaffold) -> tf.train.Scaffold:
    """A `local_init_op` from `model_fn` cannot know the variables that were made after it, such as the mean loss."""
    if scaffold.local_init_op is None:
        return scaffold
    both = tf.group(scaffold.local_init_op, scaffold.default_local_init_op())
    return tf.train.Scaffold(local_init_op=both, copy_from_scaffold=scaffold)


def _count_batches(hooks: Sequence[Any]) -> tf.Tensor:
    """Users' hooks and models may read `eval_step`. Where there are none to read it, it is not worth its time."""
    count = get_or_create_eval_step().assign_add(1)
    for hook in hooks:
        if hasattr(hook, "_set_evals_completed_tensor"):
            hook._set_evals_completed_tensor(count)
    return count


def run_once(estimator: "Estimator", parts: Parts, checkpoint: Any, folder: str) -> dict[str, Any]:
    """Evaluates in a session of its own. With no checkpoint, the scaffold initialises the variables."""
    master = estimator._config.evaluation_master
    opener = sessions.SessionOpener(parts.scaffold, estimator._session_config, master, saves_everything=False)
    loop = Loop([parts.update], parts.hooks, lambda: opener.open(checkpoint), remote=bool(master))
    with contextlib.closing(loop):
        results = _measure(loop, parts.values)
    events.write_evaluation(folder, results, checkpoint)
    return results


def _measure(loop: Loop, values: dict[str, Any]) -> dict[str, Any]:
    runs = loop.progress.runs
    loop.start()
    loop.run()
    loop.finish()
    if loop.progress.runs == runs:
        log.warning("The evaluation input was empty, so its metrics mean nothing. Check its files and batch size.")
    results = loop.session.run(values)
    shown = ", ".join(f"{key} = {value}" for key, value in sorted(results.items()) if not isinstance(value, bytes))
    log.info("Saving dict for global step %d: %s", results[_STEP], shown)
    return results


class Evaluation:
    """One evaluation graph and its session. Each `run` is what one `Estimator.evaluate` call does."""

    def __init__(
        self, estimator: "Estimator", input_fn: Callable[..., Any], hooks: Sequence[Any], checkpoint_path: Any
    ) -> None:
        self._estimator, self._graph = estimator, tf.get_default_graph()
        master = estimator._config.evaluation_master
        parts, self.can_rerun = build(estimator, input_fn, hooks)
        self._values = parts.values
        self._restorer = graphs.Restorer(estimator, parts.scaffold, checkpoint_path, master)
        self.loop = Loop(
            [parts.update],
            parts.hooks,
            self._restorer.open,
            thread_choice=graphs.thread_choice(estimator, ModeKeys.EVAL, master),
            remote=bool(master),
        )
        self._reset_metrics = tf.local_variables_initializer()

    def run(self, name: str | None, record: bool = True) -> dict[str, Any]:
        if self.loop.session is not None:
            self._restorer.reload(self.loop.session)
            self.loop.session.run(self._reset_metrics)
        results = _measure(self.loop, self._values)
        if record:
            events.write_evaluation(self._estimator.eval_dir(name), results, self._restorer.checkpoint)
        return results

    @contextlib.contextmanager
    def as_default(self) -> Iterator[None]:
        with self._graph.as_default(), replicas.scope(self._estimator._eval_distribution):
            yield


@contextlib.contextmanager
def evaluation(
    estimator: "Estimator", input_fn: Callable[..., Any], hooks: Sequence[Any], checkpoint_path: Any
) -> Iterator[Evaluation]:
    """An `Evaluation` that is ready to run inside its `as_default()`."""
    estimator._refuse_unused_overrides("evaluate")
    with graphs.new_graph(estimator), replicas.scope(estimator._eval_distribution):
        job = Evaluation(estimator, input_fn, hooks, checkpoint_path)
    with contextlib.closing(job.loop):
        yield job
