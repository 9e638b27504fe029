"""Calls `input_fn` and `model_fn` for each replica of a strategy, and merges their specs into one."""

import inspect
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf import distribute
from legacy_train.cluster.strategies import InputContext
from legacy_train.engine import feeding
from legacy_train.engine.spec import Spec
from legacy_train.runtime.calling import fn_args


def context_without_strategy(config: Any, input_fn: Callable[..., Any]) -> InputContext | None:
    """Old code got no context without a strategy, so it gets one only by naming a placement or requiring one."""
    if "input_context" not in fn_args(input_fn):
        return None
    parameter = inspect.signature(input_fn).parameters.get("input_context")
    if not (config.placement or (parameter and parameter.default is parameter.empty)):
        return None
    return InputContext(config.num_worker_replicas or 1, config.global_id_in_cluster or 0, 1)


def iterator(strategy: Any, call_input_fn: Callable[[InputContext], Any]) -> tuple[Any, list[Any]]:
    """An iterator that gives each replica a batch, and the hooks that start it."""

    def dataset_for(given: Any) -> Any:
        context = InputContext(given.num_input_pipelines, given.input_pipeline_id, given.num_replicas_in_sync)
        dataset = feeding.as_dataset_if_generator(call_input_fn(context))
        if not feeding.is_dataset(dataset):
            raise ValueError(f"Under a distribution strategy input_fn must return a tf.data.Dataset, not {dataset!r}.")
        return dataset

    batches = strategy.make_input_fn_iterator(dataset_for)
    return batches, [feeding.InitialiseInput(batches, tf.group(batches.initializer))]


def build(strategy: Any, batches: Any, call_model: Callable[[Any, Any], Spec]) -> Spec:
    specs: list[Any] = []

    def replica(batch: Any) -> tf.Tensor:
        position = len(specs)  # replicas take turns in the middle of model_fn
        specs.append(None)
        specs[position] = call_model(*feeding.split(batch))
        return specs[position].loss

    return _merged(strategy, specs, strategy.extended.call_for_each_replica(replica, args=(batches,)))


def _merged(strategy: Any, specs: list[Spec], losses: Any) -> Spec:
    """The first replica's hooks and metric values speak for all; every replica's updates run."""
    first = specs[0]
    loss = strategy.reduce(distribute.loss_reduction(), losses, axis=None)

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
