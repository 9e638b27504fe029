"""What a placement does to a training graph as it is built, beyond giving its ops their devices."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.hybrid_strategy import HybridExtended
from legacy_train.cluster import sparse_variables
from legacy_train.cluster.partitioning import Partitioning

# Builds the model in the default graph, without a strategy, and gives its loss.
TrialBuild = Callable[[], tf.Tensor]


class Layout:
    """Leaves the graph as the model builds it."""

    # Whether the chief initialises some variables for all tasks, even in a synchronous cluster.
    shares_variables = False

    def before_model(self, trial_build: TrialBuild) -> None:
        pass

    def after_model(self) -> None:
        pass

    def fence(self, train_op: Any, loss: tf.Tensor) -> list[Any]:
        """What each step must compute besides."""
        return []


def for_training(config: Any, strategy: Any) -> Layout:
    extended = getattr(strategy, "extended", None)
    if isinstance(extended, HybridExtended):
        return _Hybrid(extended, config.num_ps_replicas)
    if config.placement == "partitioned_ps" and config.num_ps_replicas > 1:
        return _Partitioned(config.num_ps_replicas)
    return Layout()


class _Partitioned(Layout):
    def __init__(self, servers: int) -> None:
        self._servers = servers
        self._partitioning: Partitioning | None = None

    def before_model(self, trial_build: TrialBuild) -> None:
        self._partitioning = Partitioning(self._servers)

    def after_model(self) -> None:
        if self._partitioning:
            self._partitioning.look_up_on_servers()


class _Hybrid(Layout):
    shares_variables = True

    def __init__(self, extended: HybridExtended, servers: int) -> None:
        self._extended = extended
        self._servers = servers

    def before_model(self, trial_build: TrialBuild) -> None:
        # Only the gradients show which variables are updated sparsely, and those come after the variables.
        with tf.Graph().as_default(), sparse_variables.recording() as sparse_in:
            sparse = sparse_in(trial_build())
        self._extended.prepare(sparse_variables.dealer(sparse, self._servers))

    def fence(self, train_op: Any, loss: tf.Tensor) -> list[Any]:
        return [self._extended.finish(train_op, loss)]
