"""Folds each batch norm into the weights of the layer before it, as inference will (Krishnamoorthi, 2018)."""

import re
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.quantize import wiring

_FUSED = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
# What may stand between a layer and its batch norm.
_BETWEEN = ("Reshape", "BatchToSpaceND", "Identity")


class _Norm(NamedTuple):
    """`variance` is the one that it divides by; `moments` are what its moving averages follow."""

    input: tf.Tensor
    output: tf.Tensor
    gamma: Any
    beta: Any
    mean: tf.Tensor
    variance: tf.Tensor
    epsilon: Any
    moments: tuple[tf.Tensor, tf.Tensor] | None


def _fused(op: tf.Operation) -> _Norm:
    values, gamma, beta, mean, variance = op.inputs
    moments = None
    if op.get_attr("is_training"):
        moments = op.outputs[1], op.outputs[2]
        # The op's own statistics have no gradient.
        mean, variance = tf.nn.moments(values, [0, 2, 3] if op.get_attr("data_format") == b"NCHW" else [0, 1, 2])
    return _Norm(values, op.outputs[0], gamma, beta, mean, variance, op.get_attr("epsilon"), moments)


def _unfused(op: tf.Operation) -> _Norm:
    """From the last op of `tf.nn.batch_normalization`: `values * factor + (beta - mean * factor)`."""
    scaled, offset = (tensor.op for tensor in op.inputs)
    values, factor = scaled.inputs
    inverse, gamma = factor.op.inputs if factor.op.type == "Mul" else (factor, 1.0)
    variance, epsilon = inverse.op.inputs[0].op.inputs
    beta, shifted = offset.inputs if offset.type == "Sub" else (0.0, offset.outputs[0])
    mean = shifted.op.inputs[0]
    mean = mean.op.inputs[0] if mean.op.type == "Neg" else mean
    moments = None if wiring.is_weight(mean) else (mean, variance)
    return _Norm(values, op.outputs[0], gamma, beta, mean, variance, epsilon, moments)


def _path_from_layer(values: tf.Tensor) -> list[tf.Operation]:
    path = [values.op]
    while path[0].type in _BETWEEN:
        path.insert(0, path[0].inputs[0].op)
    return path if path[0].type in wiring.LAYERS and wiring.is_weight(path[0].inputs[1]) else []


def _moving_average(moment: tf.Tensor, frozen: Any) -> tf.Tensor:
    """The value of the variable that follows `moment`. From now on it stands still while `frozen`."""
    users = moment.consumers()
    while users and not users[0].type.startswith("AssignSub"):
        user = users.pop(0)
        users += user.outputs[0].consumers() if user.type in ("Sub", "Mul", "Cast", "Identity", "Squeeze") else []
    if not users:
        raise ValueError(f"Found no moving average of {moment.name}, so its batch norm cannot be folded.")
    variable, change = users[0].inputs
    wiring.redirect(users[:1], change, change * (1 - frozen))
    return next(candidate for candidate in tf.global_variables() if candidate.op is variable.op).value()


def _again(op: tf.Operation, inputs: list[tf.Tensor]) -> tf.Tensor:
    name = f"{op.name.rpartition('/')[2]}_Fold"
    attrs = {key: value for key, value in op.node_def.attr.items() if key != "_class"}
    return op.graph.create_op(op.type, inputs, [op.outputs[0].dtype], name=name, attrs=attrs).outputs[0]


def _fold(norm: _Norm, path: list[tf.Operation], is_training: bool, freeze_delay: int | None) -> None:
    layer, *between = path
    users = norm.output.consumers()
    factor = norm.gamma * tf.rsqrt(norm.variance + norm.epsilon)
    bias = norm.beta - norm.mean * factor
    correction = None
    if is_training and norm.moments is not None:
        # The weights are scaled by the steady moving statistics, and the output is corrected to the batch's.
        frozen = 0.0 if freeze_delay is None else tf.cast(wiring.rewrite_step() >= freeze_delay, factor.dtype)
        mean, variance = (_moving_average(moment, frozen) for moment in norm.moments)
        steady = norm.gamma * tf.rsqrt(variance + norm.epsilon)
        correction = frozen + (1 - frozen) * tf.sqrt((variance + norm.epsilon) / (norm.variance + norm.epsilon))
        bias = frozen * (norm.beta - mean * steady) + (1 - frozen) * bias
        factor = steady
    weights = layer.inputs[1]
    if layer.type == "DepthwiseConv2dNative":
        factor = tf.reshape(factor, weights.shape[2:])
    folded = _again(layer, [layer.inputs[0], tf.multiply(weights, factor, "mul_fold")])
    for op in between:
        if op.type == "BatchToSpaceND":
            folded = _again(op, [folded, *op.inputs[1:]])
    if layer.type != "MatMul" and layer.get_attr("data_format") == b"NCHW":
        bias, correction = (None if part is None else part[:, None, None] for part in (bias, correction))
    if correction is not None:
        folded = tf.multiply(folded, correction, "post_conv_mul")
    folded = tf.add(folded, bias, "add_fold")
    if folded.shape.rank == norm.output.shape.rank:
        wiring.redirect(users, norm.output, folded)
    else:  # The output of a dense layer is reshaped for a fused batch norm, and back.
        for reshape in (user for user in users if user.type == "Reshape"):
            wiring.redirect(reshape.outputs[0].consumers(), reshape.outputs[0], folded)


def fold_batch_norms(graph: tf.Graph, is_training: bool, freeze_delay: int | None) -> None:
    for op in graph.get_operations():
        is_unfused = re.search(r"batchnorm(_\d+)?/add_1$", op.name) and op.inputs[0].op.type == "Mul"
        if op.type in _FUSED or is_unfused:
            path = _path_from_layer(op.inputs[0].op.inputs[0] if is_unfused else op.inputs[0])
            if path:
                scope = wiring.scope_of(path[0])
                with graph.name_scope(scope and f"{scope}/"), graph.device(op.device):
                    _fold(_unfused(op) if is_unfused else _fused(op), path, is_training, freeze_delay)
