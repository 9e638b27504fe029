"""Target columns, the forerunners of heads: a loss, predictions and metrics for one kind of label."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf


class ProblemType:
    UNSPECIFIED, CLASSIFICATION, LINEAR_REGRESSION, LOGISTIC_REGRESSION = range(4)


def _as_column(target: Any, like: tf.Tensor) -> tf.Tensor:
    target = tf.cast(target, like.dtype)
    target = target[:, None] if target.shape.rank == 1 else target
    like.shape.assert_is_compatible_with(target.shape)
    return target


def _accuracy(predictions: Any, labels: Any, weights: Any = None) -> Any:
    return tf.metrics.accuracy(labels, predictions, weights)


def get_default_binary_metrics_for_eval(thresholds: Any) -> dict[str, Callable[..., Any]]:
    """Metric functions of `(predictions, labels, weights=None)`, by name."""

    def accuracy_at(threshold: float, predictions: Any, labels: Any, weights: Any = None) -> Any:
        return _accuracy(tf.cast(predictions >= threshold, tf.float32), labels, weights)

    def one_threshold(metric: Any, threshold: float, predictions: Any, labels: Any, weights: Any = None) -> Any:
        value, update = metric(tf.cast(labels, tf.bool), predictions, [threshold], weights)
        return tf.squeeze(value), update

    label_mean = lambda predictions, labels, weights=None: tf.metrics.mean(labels, weights)
    metrics: dict[str, Callable[..., Any]] = {
        "labels/prediction_mean": lambda predictions, labels, weights=None: tf.metrics.mean(predictions, weights),
        "labels/actual_target_mean": label_mean,
        "accuracy/baseline_target_mean": label_mean,
        "auc": lambda predictions, labels, weights=None: tf.metrics.auc(labels, predictions, weights),
    }
    for threshold in thresholds:
        metrics[f"accuracy/threshold_{threshold:f}_mean"] = functools.partial(accuracy_at, threshold)
        for name, metric in (
            ("precision", tf.metrics.precision_at_thresholds),
            ("recall", tf.metrics.recall_at_thresholds),
        ):
            metrics[f"{name}/positive_threshold_{threshold:f}_mean"] = functools.partial(
                one_threshold, metric, threshold
            )
    return metrics


class _Regression:
    problem_type = ProblemType.LINEAR_REGRESSION

    def __init__(self, loss_fn: Callable[..., Any], columns: int, label_name: Any, weight_column_name: Any) -> None:
        self._loss_fn, self.num_label_columns = loss_fn, columns
        self.label_name, self.weight_column_name = label_name, weight_column_name

    def get_weight_tensor(self, features: Any) -> tf.Tensor | None:
        name = self.weight_column_name
        return tf.reshape(tf.cast(features[name], tf.float32), [-1]) if name else None

    def _losses(self, logits: Any, target: Any, features: Any) -> tuple[tf.Tensor, tf.Tensor]:
        losses = tf.reshape(
            self._loss_fn(logits, target[self.label_name] if isinstance(target, dict) else target), [-1]
        )
        weights = self.get_weight_tensor(features)
        return (losses, tf.ones_like(losses)) if weights is None else (losses * weights, weights)

    def training_loss(self, logits: Any, target: Any, features: Any, name: str = "training_loss") -> tf.Tensor:
        """The weighted losses' mean over the batch."""
        return tf.reduce_mean(self._losses(logits, target, features)[0], name=name)

    def loss(self, logits: Any, target: Any, features: Any) -> tf.Tensor:
        """The weighted losses' sum, over the sum of the weights."""
        return tf.div(*map(tf.reduce_sum, self._losses(logits, target, features)), name="loss")

    def logits_to_predictions(self, logits: tf.Tensor, proba: bool = False) -> tf.Tensor:
        return tf.squeeze(logits, 1) if self.num_label_columns == 1 else logits

    def get_eval_ops(self, features: Any, logits: Any, labels: Any, metrics: Any = None) -> dict[str, Any]:
        """A metric's key is its name, or a pair of that and "classes" or "probabilities"."""
        results = {"loss": tf.metrics.mean(self.loss(logits, labels, features))}
        weights = self.get_weight_tensor(features)
        for key, metric in (metrics or {}).items():
            name, kind = key if isinstance(key, tuple) else (key, "classes")
            if kind not in ("classes", "probabilities"):
                raise ValueError(f"A metric's key must end in 'classes' or 'probabilities': {key!r}")
            predictions = self.logits_to_predictions(logits, kind == "probabilities")
            weighting = {} if weights is None else {"weights": weights}
            results[name] = metric(predictions, tf.cast(labels, predictions.dtype), **weighting)
        return results


class _Classification(_Regression):
    problem_type = ProblemType.CLASSIFICATION

    def logits_to_predictions(self, logits: tf.Tensor, proba: bool = False) -> tf.Tensor:
        if self.num_label_columns == 1:
            logits = tf.concat([tf.zeros_like(logits), logits], 1)
        return tf.nn.softmax(logits) if proba else tf.argmax(logits, 1)

    def get_eval_ops(self, features: Any, logits: Any, labels: Any, metrics: Any = None) -> dict[str, Any]:
        results = super().get_eval_ops(
            features, logits, labels, {"accuracy": _accuracy} if metrics is None else metrics
        )
        if self.num_label_columns == 1:
            for name, metric in get_default_binary_metrics_for_eval([0.5]).items():
                results.setdefault(name, metric(tf.sigmoid(logits), tf.cast(labels, tf.float32)))
        return results


class _SupportVectors(_Classification):
    def logits_to_predictions(self, logits: tf.Tensor, proba: bool = False) -> tf.Tensor:
        if proba:
            raise ValueError("A support vector machine gives no probabilities.")
        return super().logits_to_predictions(logits)


def regression_target(label_name: Any = None, weight_column_name: Any = None, label_dimension: int = 1) -> _Regression:
    squared_error = lambda logits, target: tf.squared_difference(logits, _as_column(target, logits))
    return _Regression(squared_error, label_dimension, label_name, weight_column_name)


def multi_class_target(n_classes: int, label_name: Any = None, weight_column_name: Any = None) -> _Classification:
    if n_classes < 2:
        raise ValueError(f"n_classes must be at least 2, not {n_classes}.")

    def cross_entropy(logits: tf.Tensor, target: Any) -> tf.Tensor:
        if n_classes == 2:
            return tf.nn.sigmoid_cross_entropy_with_logits(labels=_as_column(target, logits), logits=logits)
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(target, [-1]), logits=logits)

    return _Classification(cross_entropy, 1 if n_classes == 2 else n_classes, label_name, weight_column_name)


def binary_svm_target(label_name: Any = None, weight_column_name: Any = None) -> _SupportVectors:
    hinge = lambda logits, target: tf.nn.relu(1 - (2 * _as_column(target, logits) - 1) * logits)
    return _SupportVectors(hinge, 1, label_name, weight_column_name)
