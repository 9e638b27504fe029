"""A head's metrics as data, and their two forms: `tf.metrics` pairs and Keras objects."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train.estimator.heads.keys import MetricKeys


class Batch(NamedTuple):
    """What a metric may look at."""

    labels: tf.Tensor
    predictions: dict[str, tf.Tensor]
    unreduced_loss: tf.Tensor
    weights: Any


@dataclass(frozen=True)
class Measure:
    """`inputs` picks the values (for a mean), or the labels and predictions."""

    kind: str
    inputs: Callable[[Batch], tuple[tf.Tensor, ...]]
    threshold: float | None = None


AVERAGE_LOSS = Measure("mean", lambda batch: (batch.unreduced_loss,))


def at_thresholds(thresholds: tuple[float, ...], inputs: Callable[[Batch], Any]) -> dict[str, Measure]:
    keys = {
        "accuracy": MetricKeys.ACCURACY_AT_THRESHOLD,
        "precision": MetricKeys.PRECISION_AT_THRESHOLD,
        "recall": MetricKeys.RECALL_AT_THRESHOLD,
    }
    return {key % value: Measure(kind, inputs, value) for value in thresholds for kind, key in keys.items()}


def arguments(measure: Measure, batch: Batch) -> tuple[list[tf.Tensor], tf.Tensor | None]:
    """The measure's float inputs, and a weight for each of their elements."""
    inputs = [tf.cast(value, tf.float32) for value in measure.inputs(batch)]
    if isinstance(batch.weights, float):
        return inputs, None
    return inputs, batch.weights * tf.ones_like(inputs[0])


def metric_pair(measure: Measure, batch: Batch) -> tuple[tf.Tensor, Any]:
    """The value and the update op."""
    inputs, weights = arguments(measure, batch)
    if measure.threshold is not None:
        inputs[1] = tf.cast(inputs[1] > measure.threshold, tf.float32)
    if measure.kind == "majority_share":
        share, update = tf.metrics.mean(*inputs, weights)
        return tf.maximum(share, 1 - share), tf.maximum(update, 1 - update)
    if measure.kind == "auc_precision_recall":
        return tf.metrics.auc(*inputs, weights, curve="PR")
    return getattr(tf.metrics, measure.kind)(*inputs, weights)


def keras_metric(measure: Measure, name: str) -> Any:
    from tf_keras import metrics

    if measure.kind == "accuracy" and measure.threshold is not None:
        return metrics.BinaryAccuracy(name=name, threshold=measure.threshold)
    return {
        "mean": metrics.Mean,
        "majority_share": _majority_share(),
        "accuracy": metrics.Accuracy,
        "precision": functools.partial(metrics.Precision, measure.threshold),
        "recall": functools.partial(metrics.Recall, measure.threshold),
        "auc": metrics.AUC,
        "auc_precision_recall": functools.partial(metrics.AUC, curve="PR"),
    }[measure.kind](name=name)


def update_keras_metric(metric: Any, measure: Measure, batch: Batch) -> None:
    inputs, weights = arguments(measure, batch)
    if measure.kind == "accuracy" and measure.threshold is not None:
        # BinaryAccuracy averages over the last axis before it applies weights.
        inputs = [tf.expand_dims(value, -1) for value in inputs]
    metric.update_state(*inputs, sample_weight=weights)


@functools.cache
def _majority_share() -> type:
    import tf_keras

    class MajorityShare(tf_keras.metrics.Mean):
        """The accuracy of always predicting the commoner of two classes."""

        def result(self) -> tf.Tensor:
            share = tf.math.divide_no_nan(self.total, self.count)
            return tf.maximum(share, 1 - share)

    return MajorityShare
