"""The regression task, and the losses of its logistic and Poisson variants."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import export
from legacy_train.estimator.heads import checks, keys
from legacy_train.estimator.heads.keys import MetricKeys
from legacy_train.estimator.heads.measures import AVERAGE_LOSS, Measure
from legacy_train.estimator.heads.task import LossFn, Task, Tensors


class Regression(Task):
    loss_per_logit = True

    def __init__(
        self,
        label_dimension: int,
        weight_column: Any,
        loss_fn: LossFn | None,
        inverse_link_fn: Callable[[tf.Tensor], tf.Tensor] | None,
    ) -> None:
        if label_dimension < 1:
            raise ValueError(f"label_dimension must be at least 1, not {label_dimension}.")
        super().__init__(label_dimension, weight_column, loss_fn)
        self.inverse_link_fn = inverse_link_fn

    def labels(self, labels: Any, logits: tf.Tensor) -> tf.Tensor:
        return tf.cast(checks.dense_labels(labels, logits, self.logits_dimension), tf.float32)

    def default_loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.math.squared_difference(tf.cast(logits, labels.dtype), labels)

    def predictions(self, logits: tf.Tensor) -> Tensors:
        if self.inverse_link_fn:
            return {"predictions": self.inverse_link_fn(logits), "logits": logits}
        return {"predictions": logits}

    def export_outputs(self, predictions: Tensors) -> dict[str, Any]:
        regress = export.RegressionOutput(predictions["predictions"])
        return {
            keys.DEFAULT_SIGNATURE: regress,
            keys.REGRESS_SIGNATURE: regress,
            keys.PREDICT_SIGNATURE: export.PredictOutput(predictions),
        }

    def measures(self) -> dict[str, Measure]:
        return {
            MetricKeys.LOSS_MEAN: AVERAGE_LOSS,
            MetricKeys.LABEL_MEAN: Measure("mean", lambda batch: (batch.labels,)),
            MetricKeys.PREDICTION_MEAN: Measure("mean", lambda batch: (batch.predictions["predictions"],)),
        }


def logistic_loss(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    labels = checks.in_range(labels, 1, "Labels of a logistic regression must lie between 0 and 1.")
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)


def poisson_loss(compute_full_loss: bool) -> LossFn:
    return lambda labels, logits: tf.nn.log_poisson_loss(labels, logits, compute_full_loss)
