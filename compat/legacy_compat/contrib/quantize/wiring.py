"""Reading and changing the edges of a graph."""

from collections.abc import Collection, Iterable

import tensorflow.compat.v1 as tf

LAYERS = ("Conv2D", "MatMul", "DepthwiseConv2dNative")
ADDS = ("Add", "AddV2")


def scope_of(op: tf.Operation) -> str:
    return op.name.rpartition("/")[0]


def next_op(op: tf.Operation, types: Collection[str]) -> tf.Operation | None:
    return next((user for user in op.outputs[0].consumers() if user.type in types), None)


def redirect(users: Iterable[tf.Operation], old: tf.Tensor, new: tf.Tensor) -> None:
    for user in users:
        for index, tensor in enumerate(list(user.inputs)):
            if tensor is old:
                user._update_input(index, new)


def is_weight(tensor: tf.Tensor) -> bool:
    op = tensor.op
    if op.type == "Identity":
        return op.inputs[0].op.type in ("Variable", "VariableV2", "Const") or is_weight(op.inputs[0])
    is_partitioned = op.type == "ConcatV2" and is_weight(op.inputs[0])
    return op.type == "ReadVariableOp" or is_partitioned or op.name.endswith("mul_fold")


def rewrite_step() -> tf.Tensor:
    """Counts the runs since the graph was rewritten, which the global step of a fine-tuned model would not."""
    graph = tf.get_default_graph()
    name = "fake_quantization_step"
    try:
        return graph.get_tensor_by_name(f"{name}/Identity:0")
    except KeyError:
        with graph.name_scope(None), tf.variable_scope(tf.VariableScope(reuse=False), auxiliary_name_scope=False):
            step = tf.get_variable(name, [], tf.int64, tf.zeros_initializer(), trainable=False)
            with graph.name_scope(f"{name}/"):
                return tf.identity(step.assign_add(1))
