"""Builds an evaluation graph, runs its metrics over the input, and records the results."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import feeding, graphs, replicas
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.runtime import events
from legacy_train.runtime.log import log
from legacy_train.runtime.loop import Loop

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

_STEP = tf.GraphKeys.GLOBAL_STEP


def with_loss_metric(spec: EstimatorSpec) -> EstimatorSpec:
    """The spec with the mean of the loss among its metrics."""
    for reserved in ("loss", _STEP):
        if reserved in spec.eval_metric_ops:
            raise ValueError(f"The Estimator itself reports {reserved!r}. Give that metric another name.")
    return spec._replace(eval_metric_ops={**spec.eval_metric_ops, "loss": tf.metrics.mean(spec.loss)})


class Evaluation:
    """One evaluation graph and its session. Each `run` is what one `Estimator.evaluate` call does."""

    def __init__(
        self, estimator: "Estimator", input_fn: Callable[..., Any], hooks: Sequence[Any], checkpoint_path: Any
    ) -> None:
        self._estimator, self._graph = estimator, tf.get_default_graph()
        master = estimator._config.evaluation_master
        spec, input_hooks = replicas.build(
            estimator, estimator._eval_distribution, input_fn, ModeKeys.EVAL, with_loss_metric
        )
        metrics = dict(sorted(spec.eval_metric_ops.items()))
        self._values = {name: value for name, (value, _) in metrics.items()}
        self._values[_STEP] = tf.train.get_global_step()
        self._restorer = graphs.Restorer(estimator, spec.scaffold, checkpoint_path, master)
        self.loop = Loop(
            [tf.group([update for _, update in metrics.values()])],
            [*input_hooks, *hooks, *spec.evaluation_hooks],
            self._restorer.open,
            thread_choice=graphs.thread_choice(estimator, ModeKeys.EVAL, master),
            remote=bool(master),
        )
        self.can_rerun = feeding.can_restart(input_hooks)
        self._reset_metrics = tf.local_variables_initializer()

    def run(self, name: str | None, record: bool = True) -> dict[str, Any]:
        loop = self.loop
        if loop.session is not None:
            self._restorer.reload(loop.session)
            loop.session.run(self._reset_metrics)
        runs = loop.progress.runs
        loop.start()
        loop.run()
        loop.finish()
        if loop.progress.runs == runs:
            log.warning("The evaluation input was empty, so its metrics mean nothing. Check its files and batch size.")
        results = loop.session.run(self._values)
        shown = ", ".join(f"{key} = {value}" for key, value in sorted(results.items()) if not isinstance(value, bytes))
        log.info("Saving dict for global step %d: %s", results[_STEP], shown)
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
    with graphs.new_graph(estimator), replicas.scope(estimator._eval_distribution):
        job = Evaluation(estimator, input_fn, hooks, checkpoint_path)
    with contextlib.closing(job.loop):
        yield job
