"""Calls `input_fn` and `model_fn` once, or once for each replica of a strategy, and gives one spec either way."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train.cluster.strategies import InputContext
from legacy_train.estimator import feeding
from legacy_train.estimator.spec import EstimatorSpec
from legacy_train.runtime.calling import fn_args
from legacy_train.runtime.tf_private import get_loss_reduction

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

Hooks = list[tf.train.SessionRunHook]


@contextlib.contextmanager
def scope(strategy: Any) -> Iterator[None]:
    """Under it, optimizers divide a mean loss by the number of replicas, so that summed gradients are a mean."""
    if strategy is None:
        yield
        return
    with strategy.scope(), strategy._scale_loss_for_estimator_enabled():
        yield


def context_without_strategy(config: Any, input_fn: Callable[..., Any]) -> InputContext | None:
    """Old code got no context without a strategy, so it gets one only by naming a placement or requiring one."""
    if "input_context" not in fn_args(input_fn):
        return None
    parameter = inspect.signature(input_fn).parameters.get("input_context")
    if not (config.placement or (parameter and parameter.default is parameter.empty)):
        return None
    return InputContext(config.num_worker_replicas or 1, config.global_id_in_cluster or 0, 1)


def build(
    estimator: "Estimator",
    strategy: Any,
    input_fn: Callable[..., Any],
    mode: str,
    finish: Callable[[EstimatorSpec], EstimatorSpec] = lambda spec: spec,
) -> tuple[EstimatorSpec, Hooks]:
    """Builds the model inside `scope(strategy)`. `finish` adds to each replica's spec, as that replica."""
    estimator._create_and_assert_global_step(tf.get_default_graph())
    if strategy is None:
        features, labels, hooks = estimator._get_features_and_labels_from_input_fn(input_fn, mode)
        return finish(estimator._call_model_fn(features, labels, mode, estimator.config)), list(hooks)

    def dataset_for(given: Any) -> Any:
        context = InputContext(given.num_input_pipelines, given.input_pipeline_id, given.num_replicas_in_sync)
        dataset = feeding.as_dataset_if_generator(estimator._call_input_fn(input_fn, mode, context))
        if not feeding.is_dataset(dataset):
            raise ValueError(f"Under a distribution strategy input_fn must return a tf.data.Dataset, not {dataset!r}.")
        return dataset

    iterator = strategy.make_input_fn_iterator(dataset_for)
    specs: list[EstimatorSpec] = []

    def replica(batch: Any) -> tf.Tensor:
        position = len(specs)
        specs.append(None)  # type: ignore[arg-type]
        specs[position] = finish(estimator._call_model_fn(*feeding.split(batch), mode, estimator.config))
        return specs[position].loss

    losses = strategy.extended.call_for_each_replica(replica, args=(iterator.get_next(),))
    return _merged(strategy, specs, losses), [feeding.InitialiseInput(iterator, tf.group(iterator.initializer))]


def _merged(strategy: Any, specs: list[EstimatorSpec], losses: Any) -> EstimatorSpec:
    """The first replica's hooks and metric values speak for all; every replica's updates run."""
    first = specs[0]
    is_mean = tf.get_default_graph()._is_loss_scaled_by_optimizer
    loss = strategy.reduce(get_loss_reduction() if is_mean else tf.distribute.ReduceOp.SUM, losses, axis=None)

    def together(parts: Any) -> tf.Operation:
        return tf.group([one for part in tf.nest.flatten(parts) for one in strategy.experimental_local_results(part)])

    metrics = {
        name: (metric[0], together([spec.eval_metric_ops[name][1] for spec in specs]))
        for name, metric in first.eval_metric_ops.items()
    }
    return first._replace(
        loss=loss,
        train_op=None if first.train_op is None else together([spec.train_op for spec in specs]),
        eval_metric_ops=metrics,
        predictions=None,
        scaffold=_merged_scaffold([spec.scaffold for spec in specs]),
    )


def _merged_scaffold(scaffolds: list[tf.train.Scaffold]) -> tf.train.Scaffold:
    first = scaffolds[0]
    if len(scaffolds) == 1 or (first.init_op is None and first.local_init_op is None):
        return first
    return tf.train.Scaffold(
        init_op=None if first.init_op is None else tf.group([one.init_op for one in scaffolds]),
        local_init_op=None if first.local_init_op is None else tf.group([one.local_init_op for one in scaffolds]),
        init_feed_dict={key: value for one in scaffolds for key, value in (one.init_feed_dict or {}).items()},
        copy_from_scaffold=first,
    )
