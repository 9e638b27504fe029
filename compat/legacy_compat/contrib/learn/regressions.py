"""`tf.contrib.learn.models`: a last layer with its loss. Each function returns the predictions and the loss."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn import ops


def _variables(x: tf.Tensor, y: tf.Tensor, mean: float | None, stddev: float) -> list[tf.Variable]:
    columns = 1 if y.shape.rank == 1 else y.shape[1]
    initializer = None if mean is None else tf.random_normal_initializer(mean, stddev)
    shapes = {"weights": [x.shape[1], columns], "bias": [columns]}
    return [tf.get_variable(name, shape, x.dtype.base_dtype, initializer) for name, shape in shapes.items()]


def linear_regression(x: Any, y: Any, init_mean: float | None = None, init_stddev: float = 1.0) -> tuple[Any, Any]:
    with tf.variable_scope("linear_regression"):
        return ops.mean_squared_error_regressor(x, y, *_variables(x, y, init_mean, init_stddev))


def logistic_regression(
    x: Any, y: Any, class_weight: Any = None, init_mean: float | None = None, init_stddev: float = 1.0
) -> tuple[Any, Any]:
    """`y` is one-hot. `class_weight` scales the logits."""
    with tf.variable_scope("logistic_regression"):
        weights, bias = _variables(x, y, init_mean, init_stddev)
        return ops.softmax_classifier(x, y, weights, bias, class_weight)


def linear_regression_zero_init(x: Any, y: Any) -> tuple[Any, Any]:
    return linear_regression(x, y, init_mean=0.0, init_stddev=0.0)


def logistic_regression_zero_init(x: Any, y: Any) -> tuple[Any, Any]:
    return logistic_regression(x, y, init_mean=0.0, init_stddev=0.0)
