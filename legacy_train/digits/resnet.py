"""A small ResNet with batch norm, trained with momentum and clipped gradients."""

import math
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.digits import data
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.optimize import optimize_loss

_STAGES = ((16, 1), (32, 2))  # filters, stride
_STATISTICS_DECAY = 0.9
_WEIGHT_DECAY = 5e-4
_PEAK_RATE = 0.05


def _convolve(net: tf.Tensor, filters: int, size: int, stride: int, name: str) -> tf.Tensor:
    shape = [size, size, net.shape.as_list()[-1], filters]
    kernel = tf.get_variable(f"{name}/kernel", shape, initializer=tf.variance_scaling_initializer(2.0))
    return tf.nn.conv2d(net, tf.cast(kernel, net.dtype), [1, stride, stride, 1], "SAME")


def _normalise_and_activate(net: tf.Tensor, is_training: bool, name: str) -> tf.Tensor:
    def variable(part: str, value: float, **options: Any) -> tf.Variable:
        initializer = tf.constant_initializer(value)
        return tf.get_variable(f"{name}/{part}", net.shape[-1:], initializer=initializer, **options)

    gamma, beta = variable("gamma", 1), variable("beta", 0)
    statistic = {"trainable": False, "aggregation": tf.VariableAggregation.MEAN}
    mean, variance = variable("moving_mean", 0, **statistic), variable("moving_variance", 1, **statistic)
    wide = tf.cast(net, tf.float32)  # half precision is too coarse for the statistics
    if not is_training:
        normal = tf.nn.fused_batch_norm(wide, gamma, beta, mean, variance, is_training=False)[0]
        return tf.cast(tf.nn.relu(normal), net.dtype)
    normal, *seen = tf.nn.fused_batch_norm(wide, gamma, beta)
    for average, value in zip((mean, variance), seen):
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, average.assign_sub((average - value) * (1 - _STATISTICS_DECAY)))
    return tf.cast(tf.nn.relu(normal), net.dtype)


def _logits(images: tf.Tensor, is_training: bool, dtype: tf.DType) -> tf.Tensor:
    net = _convolve(tf.cast(images / 127.5 - 1, dtype), _STAGES[0][0], 3, 1, "stem")
    for number, (filters, stride) in enumerate(_STAGES, 1):
        with tf.variable_scope(f"block{number}"):
            active = _normalise_and_activate(net, is_training, "norm1")
            shortcut = net if stride == 1 else _convolve(active, filters, 1, stride, "shortcut")
            inner = _normalise_and_activate(_convolve(active, filters, 3, stride, "conv1"), is_training, "norm2")
            net = shortcut + _convolve(inner, filters, 3, 1, "conv2")
    pooled = tf.reduce_mean(_normalise_and_activate(tf.cast(net, tf.float32), is_training, "final_norm"), [1, 2])
    kernel = tf.get_variable("dense/kernel", [_STAGES[-1][0], data.CLASSES])
    bias = tf.get_variable("dense/bias", [data.CLASSES], initializer=tf.zeros_initializer())
    return tf.matmul(pooled, kernel) + bias


def model_fn(features: tf.Tensor, labels: Any, mode: str, params: dict[str, Any]) -> EstimatorSpec:
    logits = _logits(features, mode == ModeKeys.TRAIN, params.get("dtype", tf.float32))
    classes = tf.argmax(logits, 1)
    if mode == ModeKeys.PREDICT:
        return EstimatorSpec(mode, {"classes": classes, "probabilities": tf.nn.softmax(logits)})
    cross_entropy = tf.identity(tf.losses.sparse_softmax_cross_entropy(labels, logits), name="cross_entropy")
    kernels = [variable for variable in tf.trainable_variables() if "kernel" in variable.name]
    loss = cross_entropy + _WEIGHT_DECAY * tf.add_n([tf.nn.l2_loss(kernel) for kernel in kernels])
    if mode == ModeKeys.EVAL:
        return EstimatorSpec(mode, loss=loss, eval_metric_ops={"accuracy": tf.metrics.accuracy(labels, classes)})
    tf.reduce_mean(tf.cast(tf.equal(classes, labels), tf.float32), name="train_accuracy")
    step = tf.train.get_global_step()
    steps = max(1, params["train_epochs"]) * math.ceil(len(data.load(True)[1]) / params["batch_size"])
    progress = tf.minimum(tf.cast(step, tf.float32) / steps, 1.0)
    rate = tf.multiply(_PEAK_RATE / 2, 1 + tf.cos(math.pi * progress), name="learning_rate")
    train_op = optimize_loss(loss, step, rate, "Momentum", clip_gradients=5.0, loss_scale=params.get("loss_scale"))
    return EstimatorSpec(mode, loss=loss, train_op=train_op)
