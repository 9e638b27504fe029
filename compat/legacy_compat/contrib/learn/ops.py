"""`tf.contrib.learn.ops`, with which the first examples of text classification were written."""

from typing import Any

import tensorflow.compat.v1 as tf


def embedding_lookup(params: Any, ids: Any, name: str = "embedding_lookup") -> tf.Tensor:
    return tf.nn.embedding_lookup(params, ids, name=name)


def categorical_variable(tensor_in: Any, n_classes: int, embedding_size: int, name: str) -> tf.Tensor:
    """A learned vector for each id."""
    with tf.variable_scope(name):
        return embedding_lookup(tf.get_variable(f"{name}_embeddings", [n_classes, embedding_size]), tensor_in)


def mean_squared_error_regressor(tensor_in: Any, labels: Any, weights: Any, biases: Any, name: Any = None) -> Any:
    """The predictions and the loss."""
    with tf.name_scope(name, "mean_squared_error_regressor"):
        predictions = tf.nn.xw_plus_b(tensor_in, weights, biases)
        predictions = predictions[:, 0] if labels.shape.rank == 1 else predictions
        return predictions, tf.losses.mean_squared_error(labels, predictions)


def softmax_classifier(
    tensor_in: Any, labels: Any, weights: Any, biases: Any, class_weight: Any = None, name: Any = None
) -> Any:
    """The probabilities and the loss. `labels` are one-hot, and `class_weight` scales the logits."""
    with tf.name_scope(name, "softmax_classifier"):
        logits = tf.nn.xw_plus_b(tensor_in, weights, biases) * (1 if class_weight is None else class_weight)
        return tf.nn.softmax(logits), tf.losses.softmax_cross_entropy(labels, logits)
