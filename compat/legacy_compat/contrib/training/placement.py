"""Values of `ps_strategy` for `tf.train.replica_device_setter`."""

import hashlib
import math
from collections.abc import Callable

import tensorflow.compat.v1 as tf


class RandomStrategy:
    """Picks a parameter server by a hash of the operation's name, so all workers agree."""

    def __init__(self, num_ps_tasks: int, seed: int = 0) -> None:
        self._tasks, self._seed = num_ps_tasks, seed

    def __call__(self, op: tf.Operation) -> int:
        digest = hashlib.md5(f"{op.name}_{self._seed}".encode(), usedforsecurity=False).hexdigest()
        return int(digest, 16) % self._tasks


class GreedyLoadBalancingStrategy:
    """Picks the parameter server with the least load so far."""

    def __init__(self, num_tasks: int, load_fn: Callable[[tf.Operation], float]) -> None:
        self._loads, self._load_fn = [0.0] * num_tasks, load_fn

    def __call__(self, op: tf.Operation) -> int:
        task = self._loads.index(min(self._loads))
        self._loads[task] += self._load_fn(op)
        return task


def byte_size_load_fn(op: tf.Operation) -> int:
    """The size in bytes of an operation's one output, or of the variable that it is a handle to."""
    if len(op.outputs) != 1:
        raise ValueError(f"{op.name} must have exactly one output.")
    dtype, shape = op.outputs[0].dtype, op.outputs[0].shape
    if op.type == "VarHandleOp" or not shape.is_fully_defined():
        dtype, shape = op.get_attr("dtype"), tf.TensorShape(op.get_attr("shape"))
    shape.assert_is_fully_defined()
    return math.prod(shape.as_list()) * dtype.size
