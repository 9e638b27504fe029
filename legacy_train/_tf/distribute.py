"""The insides of distribution strategies."""

import contextlib
from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.distribute import distribute_lib, distribute_utils
from tensorflow.python.distribute.collective_all_reduce_strategy import CollectiveAllReduceExtended


def is_collective(strategy: Any) -> bool:
    return isinstance(getattr(strategy, "extended", None), CollectiveAllReduceExtended)


def is_synchronous(strategy: Any) -> bool:
    """Whether several tasks take each step together."""
    return is_collective(strategy) and strategy.extended._num_workers > 1


def spans_machines(strategy: Any) -> bool:
    return strategy.extended._in_multi_worker_mode()


def knows_its_cluster(strategy: Any) -> bool:
    return bool(getattr(strategy.extended, "_cluster_spec", None))


def worker_device(strategy: Any) -> str:
    return strategy.extended._worker_device


@contextlib.contextmanager
def scope(strategy: Any) -> Iterator[None]:
    """Under it, optimizers divide a mean loss by the number of replicas, so that summed gradients are a mean."""
    if strategy is None:
        yield
        return
    with strategy.scope(), strategy._scale_loss_for_estimator_enabled():
        yield


def loss_reduction() -> Any:
    """How the replicas' losses in the default graph combine into one."""
    is_mean = tf.get_default_graph()._is_loss_scaled_by_optimizer
    return distribute_utils.get_loss_reduction() if is_mean else tf.distribute.ReduceOp.SUM


class AllReduceStrategy(distribute_lib.StrategyV1):
    """All-reduce over a given cluster. TensorFlow's own class reads its cluster from TF_CONFIG."""

    _collective_key_base = 0

    def __init__(self, resolver: Any, options: Any, extended: type = CollectiveAllReduceExtended) -> None:
        super().__init__(extended(self, resolver, options))
