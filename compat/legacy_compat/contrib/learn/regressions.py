"""`tf.contrib.learn.models`: a last layer with its loss. Each function returns the predictions and the loss."""

from typing import Any

import tensorflow.compat.v1 as tf


def _affine(x: tf.Tensor, y: tf.Tensor, mean: float | None, stddev: float) -> tf.Tensor:
    columns = 1 if y.shape.rank == 1 else y.shape[1]
    initializer = None if mean is None else tf.random_normal_initializer(mean, stddev)
    weights = tf.get_variable("weights", [x.shape[1], columns], x.dtype.base_dtype, initializer)
    return tf.nn.xw_plus_b(x, weights, tf.get_variable("bias", [columns], x.dtype.base_dtype, initializer))


def linear_regression(x: Any, y: Any, init_mean: float | None = None, init_stddev: float = 1.0) -> tuple[Any, Any]:
    with tf.variable_scope("linear_regression"):
        predictions = _affine(x, y, init_mean, init_stddev)
        predictions = predictions[:, 0] if y.shape.rank == 1 else predictions
        return predictions, tf.losses.mean_squared_error(y, predictions)


def logistic_regression(
    x: Any, y: Any, class_weight: Any = None, init_mean: float | None = None, init_stddev: float = 1.0
) -> tuple[Any, Any]:
    """`y` is one-hot. `class_weight` scales the logits."""
    with tf.variable_scope("logistic_regression"):
        logits = _affine(x, y, init_mean, init_stddev)
        logits = logits if class_weight is None else logits * class_weight
        return tf.nn.softmax(logits), tf.losses.softmax_cross_entropy(y, logits)


def linear_regression_zero_init(x: Any, y: Any) -> tuple[Any, Any]:
    return linear_regression(x, y, init_mean=0.0, init_stddev=0.0)


def logistic_regression_zero_init(x: Any, y: Any) -> tuple[Any, Any]:
    return logistic_regression(x, y, init_mean=0.0, init_stddev=0.0)
