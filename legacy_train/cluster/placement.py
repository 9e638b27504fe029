"""The named ways for a cluster to hold a model's variables."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train.cluster.tf_config import ALL_REDUCE, HYBRID, PLACEMENTS, PS, Task

_VARIABLE_OPS = ["Variable", "VariableV2", "VarHandleOp", "AutoReloadVariable"]
_TABLE_OPS = [
    f"Mutable{kind}{version}"
    for kind in ("HashTable", "HashTableOfTensors", "DenseHashTable")
    for version in ("", "V2")
]


def check(name: str | None, task: Task, has_strategy: bool, has_device_fn: bool) -> None:
    if name is None:
        return
    if has_strategy or has_device_fn:
        raise ValueError(f"The placement {name} replaces train_distribute and device_fn. Give only one of the three.")
    if task.cluster and name != ALL_REDUCE and PS not in task.cluster:
        raise ValueError(f"The placement {name} needs a parameter server, but the cluster in TF_CONFIG has no ps.")
    if task.cluster and name == ALL_REDUCE and PS in task.cluster:
        others = ", ".join(other for other in PLACEMENTS if other != name)
        raise ValueError(f"The placement {name} uses no parameter server. Remove the ps, or choose one of {others}.")


class LeastLoaded:
    """Gives each variable to the server that holds the fewest bytes so far."""

    def __init__(self, servers: int) -> None:
        self._bytes = np.zeros(servers, np.int64)

    def take(self, size: int) -> int:
        server = int(self._bytes.argmin())
        self._bytes[server] += size
        return server

    def __call__(self, op: tf.Operation) -> int:
        if op.type not in _VARIABLE_OPS:
            return self.take(0)
        return self.take(size_in_bytes(op.get_attr("shape"), op.get_attr("dtype")))


def size_in_bytes(shape: Any, dtype: Any) -> int:
    return (tf.TensorShape(shape).num_elements() or 1) * tf.as_dtype(dtype).base_dtype.size


def device_fn(config: Any) -> Callable[[tf.Operation], str] | None:
    if config.device_fn or not config.num_ps_replicas or config.train_distribute or config.placement == HYBRID:
        return config.device_fn
    return _OnServers(config.placement, config.num_ps_replicas, f"/job:{config.task_type}/task:{config.task_id}")


@dataclasses.dataclass(frozen=True)
class _OnServers:
    """A device function that starts anew in each graph, so that every task, restarted or not, places alike."""

    placement: str | None
    servers: int
    worker_device: str

    def __call__(self, op: tf.Operation) -> str:
        setters = op.graph.get_collection_ref(self)  # a key that is no string stays out of meta graphs
        if not setters:
            setters.append(self._new_setter())
        return setters[0](op)

    def _new_setter(self) -> Callable[[tf.Operation], str]:
        choosers: dict[str | None, Any] = {
            None: None,  # round robin, as it always was
            "single_ps": lambda op: 0,
            "balanced_ps": LeastLoaded(self.servers),
            "partitioned_ps": LeastLoaded(self.servers),
        }
        return tf.train.replica_device_setter(
            ps_tasks=self.servers,
            worker_device=self.worker_device,
            ps_ops=_VARIABLE_OPS + _TABLE_OPS,
            ps_strategy=choosers[self.placement],
        )
