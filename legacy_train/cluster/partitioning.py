"""Splits large variables by rows across the parameter servers, without the model knowing."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._tf import graphs
from legacy_train.cluster.placement import size_in_bytes

_SMALLEST_PART_BYTES = 256 * 1024


class Partitioning:
    """Takes over `tf.get_variable` in the default graph.

    The model gets the parts joined into one tensor. Given the parts, `embedding_lookup` would deal rows out to them
    in turn, and the checkpoint would be scrambled for any graph that reads the variable whole.
    """

    def __init__(self, servers: int) -> None:
        self._servers = servers
        self._split: set[str] = set()
        self._joined: list[tuple[tf.Tensor, list[tf.Variable]]] = []
        tf.get_variable_scope().set_custom_getter(self._get)

    def _get(self, getter: Callable[..., Any], name: str, *args: Any, **kwargs: Any) -> Any:
        parts = self._count_parts(**kwargs)
        if parts > 1:
            kwargs["partitioner"] = tf.fixed_size_partitioner(parts)
            self._split.add(name)
        variable = getter(name, *args, **kwargs)
        if name not in self._split:
            return variable
        whole = tf.concat(list(variable), 0)
        self._joined.append((whole, list(variable)))
        return whole

    def _count_parts(self, shape: Any = None, initializer: Any = None, **options: Any) -> int:
        # An initialiser that holds the whole array cannot fill a part of it.
        fills_parts = initializer is None or (callable(initializer) and not np.ndim(getattr(initializer, "value", 0)))
        shape = tf.TensorShape(shape)
        if options.get("trainable") is False or options.get("partitioner") or not (shape.ndims and fills_parts):
            return 1
        size = size_in_bytes(shape, options.get("dtype") or tf.float32)
        return min(self._servers, size // _SMALLEST_PART_BYTES, shape.as_list()[0])

    def look_up_on_servers(self) -> None:
        """Once the model is built, makes its gathers fetch only their rows, so that nothing reads the whole."""
        for whole, parts in self._joined:
            for gather in filter(_takes_rows, whole.consumers()):
                with tf.name_scope(gather.name + "_parts"):
                    rows = tf.nn.embedding_lookup(parts, gather.inputs[1], partition_strategy="div")
                for user in gather.outputs[0].consumers():
                    for position, tensor in enumerate(list(user.inputs)):
                        if tensor is gather.outputs[0]:
                            graphs.replace_input(user, position, rows)


def _takes_rows(op: tf.Operation) -> bool:
    return op.type == "GatherV2" and tf.get_static_value(op.inputs[2]) == 0 and op.get_attr("batch_dims") == 0
