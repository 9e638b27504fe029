"""tf.contrib.distribute's strategies: TensorFlow's own, with the older arguments."""

import contextlib
import itertools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.distribute import collective_all_reduce_strategy, parameter_server_strategy


def _cluster_with(gpus: int) -> Any:
    """The cluster of TF_CONFIG, in which each worker uses that many GPUs."""
    found = tf.distribute.cluster_resolver.TFConfigClusterResolver()
    return tf.distribute.cluster_resolver.SimpleClusterResolver(
        found.cluster_spec(), "", found.task_type, found.task_id, "", {"GPU": gpus}, found.rpc_layer
    )


class MirroredStrategy(tf.distribute.MirroredStrategy):
    """One replica on each device, or on each of the first `num_gpus` GPUs; 0 means the CPU."""

    def __init__(
        self,
        devices: Any = None,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_device_ops: Any = None,
        auto_shard_dataset: bool = False,
        cross_tower_ops: Any = None,
    ) -> None:
        counts = [count for count in (num_gpus, num_gpus_per_worker) if count is not None]
        if len(counts) + (devices is not None) > 1:
            raise ValueError("Give only one of devices, num_gpus and num_gpus_per_worker.")
        if counts:
            devices = [f"/device:GPU:{index}" for index in range(counts[0])] or ["/device:CPU:0"]
        # `auto_shard_dataset` divides the input between workers, and this strategy has one.
        super().__init__(devices, cross_device_ops or cross_tower_ops)


class CollectiveAllReduceStrategy(collective_all_reduce_strategy.CollectiveAllReduceStrategyV1):
    def __init__(self, num_gpus_per_worker: int = 0, communication: Any = None) -> None:
        automatic = tf.distribute.experimental.CollectiveCommunication.AUTO
        super().__init__(communication or automatic, _cluster_with(num_gpus_per_worker))


class ParameterServerStrategy(parameter_server_strategy.ParameterServerStrategyV1):
    def __init__(self, num_gpus_per_worker: int = 0) -> None:
        super().__init__(_cluster_with(num_gpus_per_worker))


class Monitor:
    """Initialises a `Step`, and runs it. Graph mode needs a session."""

    def __init__(self, step_callable: Any, session: tf.Session | None = None) -> None:
        if tf.executing_eagerly() != (session is None):
            raise ValueError("Monitor takes a session in graph mode, and none in eager mode.")
        self._step = step_callable
        if session is not None:
            session.run(step_callable.initialize())
            self._step = session.make_callable(step_callable())
            session.run(tf.global_variables_initializer())

    def run_steps(self, num_steps: int | None = None) -> None:
        """Runs that many steps, or until the input ends."""
        with contextlib.suppress(tf.errors.OutOfRangeError):
            for _ in itertools.islice(itertools.count(), num_steps):
                self._step()
