"""Gives a task the distribution strategy, if any, that its RunConfig and its cluster call for."""

import functools
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf import distribute
from legacy_train._tf.hybrid_strategy import HybridExtended
from legacy_train.cluster.tf_config import ALL_REDUCE, CHIEF, EVALUATOR, HYBRID, MASTER, PS, Task, task_of


def will_be_synchronous(config: Any) -> bool:
    is_collective = distribute.is_collective(config.train_distribute)
    return config.task_type != PS and (is_collective or config.placement in (ALL_REDUCE, HYBRID))


def as_served(config: Any) -> Task:
    """The task as TensorFlow's servers know it. Strategies know a master only by the name chief."""
    task = task_of(config)
    if MASTER not in task.cluster or not (config.train_distribute or config.placement in (ALL_REDUCE, HYBRID)):
        return task
    renamed = {CHIEF if kind == MASTER else kind: addresses for kind, addresses in task.cluster.items()}
    return Task(renamed, CHIEF if task.kind == MASTER else task.kind, task.index, task.settings)


def for_training(config: Any, given: Any) -> Any:
    """Call it in graph mode."""
    task = as_served(config)
    if not task.is_distributed or task.kind == EVALUATOR:
        return given
    if config.placement in (ALL_REDUCE, HYBRID):
        cluster = tuple((kind, tuple(addresses)) for kind, addresses in task.cluster.items())
        return _named(config.placement, config.pack_size or 0, cluster, task.kind, task.index)
    if given is None:
        return None
    if not given.extended.experimental_between_graph:
        raise ValueError(
            f"{type(given).__name__} trains on one machine, but TF_CONFIG has a cluster. "
            "Use MultiWorkerMirroredStrategy, or set placement in the RunConfig."
        )
    if not distribute.knows_its_cluster(given):
        given.configure(None, tf.train.ClusterSpec(task.cluster), task.kind, task.index)
    return given


# One for the life of the process: the servers remember the keys of collectives, which a new strategy would reuse.
@functools.cache
def _named(placement: str, pack_size: int, cluster: Any, kind: str, index: int) -> Any:
    resolver = tf.distribute.cluster_resolver.SimpleClusterResolver(
        tf.train.ClusterSpec({name: list(addresses) for name, addresses in cluster}),
        task_type=kind,
        task_id=index,
        num_accelerators={"GPU": len(tf.config.get_visible_devices("GPU"))},
    )
    options = tf.distribute.experimental.CommunicationOptions(bytes_per_pack=pack_size)
    if placement == HYBRID:
        return distribute.AllReduceStrategy(resolver, options, HybridExtended)
    return distribute.AllReduceStrategy(resolver, options)


def session_config(config: tf.ConfigProto, strategy: Any) -> tf.ConfigProto:
    return config if strategy is None else strategy.update_config_proto(config)


class InputContext(tf.distribute.InputContext):
    """TensorFlow's, with an error that suggests a batch size."""

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        return per_replica_batch_size(global_batch_size, self.num_replicas_in_sync)


def per_replica_batch_size(global_batch_size: int, replicas: int) -> int:
    size, left_over = divmod(global_batch_size, replicas)
    if left_over:
        choices = " or ".join(str(n * replicas) for n in (size, size + 1) if n)
        raise ValueError(f"{replicas} replicas cannot share a batch of {global_batch_size} evenly. Try {choices}.")
    return size
