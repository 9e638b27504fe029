"""The binary, multi-class and multi-label tasks."""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train.estimator import export
from legacy_train.estimator.heads import checks, keys
from legacy_train.estimator.heads.keys import MetricKeys
from legacy_train.estimator.heads.measures import AVERAGE_LOSS, Batch, Measure, at_thresholds
from legacy_train.estimator.heads.task import Classes, LossFn, Task, Tensors, checked_thresholds


def checked_class_count(n_classes: Any, at_least: int = 3) -> int:
    if tf.is_tensor(n_classes) and (constant := tf.get_static_value(n_classes)) is not None:
        n_classes = constant.item()
    check_whole(at_least, n_classes=n_classes)
    return int(n_classes)


def _decisions(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
    return batch.labels, batch.predictions["class_ids"]


class _Classification(Task):
    classes: Classes

    def export_outputs(self, predictions: Tensors) -> dict[str, Any]:
        classify = self.classes.output(predictions["probabilities"])
        outputs = {keys.DEFAULT_SIGNATURE: classify, keys.CLASSIFY_SIGNATURE: classify}
        if "logistic" in predictions:
            outputs[keys.REGRESS_SIGNATURE] = export.RegressionOutput(predictions["logistic"])
        return {**outputs, keys.PREDICT_SIGNATURE: export.PredictOutput(predictions)}


class Binary(_Classification):
    def __init__(self, weight_column: Any, thresholds: Any, label_vocabulary: Any, loss_fn: LossFn | None) -> None:
        super().__init__(1, weight_column, loss_fn)
        self.thresholds = checked_thresholds(thresholds)
        self.classes = Classes(2, label_vocabulary)

    def labels(self, labels: Any, logits: tf.Tensor) -> tf.Tensor:
        return tf.cast(self.classes.checked_ids(_as_numbers(checks.dense_labels(labels, logits, 1))), tf.float32)

    def default_loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)

    def predictions(self, logits: tf.Tensor) -> Tensors:
        both = tf.concat([tf.zeros_like(logits), logits], -1, name="two_class_logits")
        return {
            "logits": logits,
            "logistic": tf.sigmoid(logits, name="logistic"),
            "probabilities": tf.nn.softmax(both, name="probabilities"),
            **self.classes.predictions(both),
        }

    def measures(self) -> dict[str, Measure]:
        def scores(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            return batch.labels, batch.predictions["logistic"]

        return {
            MetricKeys.LOSS_MEAN: AVERAGE_LOSS,
            **{kind: Measure(kind, _decisions) for kind in ("accuracy", "precision", "recall")},
            MetricKeys.PREDICTION_MEAN: Measure("mean", lambda batch: (batch.predictions["logistic"],)),
            MetricKeys.LABEL_MEAN: Measure("mean", lambda batch: (batch.labels,)),
            MetricKeys.ACCURACY_BASELINE: Measure("majority_share", lambda batch: (batch.labels,)),
            **{kind: Measure(kind, scores) for kind in ("auc", "auc_precision_recall")},
            **at_thresholds(self.thresholds, scores),
        }


def _as_numbers(labels: tf.Tensor) -> tf.Tensor:
    return labels if labels.dtype == tf.string else tf.cast(labels, tf.float32)


class MultiClass(_Classification):
    def __init__(self, n_classes: int, weight_column: Any, label_vocabulary: Any, loss_fn: LossFn | None) -> None:
        super().__init__(checked_class_count(n_classes), weight_column, loss_fn)
        self.classes = Classes(self.logits_dimension, label_vocabulary)

    def labels(self, labels: Any, logits: tf.Tensor) -> tf.Tensor:
        labels = checks.dense_labels(labels, logits, 1)
        if labels.dtype != tf.string and not labels.dtype.is_integer:
            raise ValueError(f"The labels must be integer class ids, but they are {labels.dtype.name}.")
        if labels.dtype not in (tf.string, tf.int32, tf.int64):
            labels = tf.cast(labels, tf.int64)
        return self.classes.checked_ids(labels)

    def default_loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.squeeze(labels, -1), logits=logits)
        return tf.expand_dims(loss, -1)

    def predictions(self, logits: tf.Tensor) -> Tensors:
        probabilities = tf.nn.softmax(logits, name="probabilities")
        return {"logits": logits, "probabilities": probabilities, **self.classes.predictions(logits)}

    def measures(self) -> dict[str, Measure]:
        return {MetricKeys.LOSS_MEAN: AVERAGE_LOSS, MetricKeys.ACCURACY: Measure("accuracy", _decisions)}


class MultiLabel(_Classification):
    def __init__(
        self,
        n_classes: int,
        weight_column: Any,
        thresholds: Any,
        label_vocabulary: Any,
        loss_fn: LossFn | None,
        measured_classes: Sequence[int | str] | None,
        predict_classes: bool,
    ) -> None:
        super().__init__(checked_class_count(n_classes, at_least=2), weight_column, loss_fn)
        self.thresholds = checked_thresholds(thresholds)
        self.classes = Classes(self.logits_dimension, label_vocabulary)
        if label_vocabulary is not None and len(label_vocabulary) != n_classes:
            raise ValueError(f"label_vocabulary has {len(label_vocabulary)} entries, but n_classes is {n_classes}.")
        self.measured_ids = [self._class_id(one) for one in (() if measured_classes is None else measured_classes)]
        self.predict_classes = predict_classes

    def _class_id(self, chosen: int | str) -> int:
        vocabulary = self.classes.vocabulary or []
        if isinstance(chosen, str) and chosen in vocabulary:
            return vocabulary.index(chosen)
        if isinstance(chosen, str) or not 0 <= chosen < self.classes.count:
            raise ValueError(
                f"classes_for_class_based_metrics has {chosen!r}, which is neither a class id nor in label_vocabulary."
            )
        return chosen

    def labels(self, labels: Any, logits: tf.Tensor) -> tf.Tensor:
        if checks.is_sparse(labels):
            ids = self.classes.checked_ids(tf.convert_to_tensor(labels.values))
            chosen = tf.SparseTensor(labels.indices, ids, labels.dense_shape)
            labels = tf.cast(tf.sparse.to_indicator(chosen, self.classes.count), tf.int64)
            return checks.dense_labels(labels, logits, self.classes.count)
        labels = checks.dense_labels(labels, logits, self.classes.count)
        if labels.dtype == tf.string:
            raise ValueError("String labels of a multi-label head must come as a SparseTensor.")
        return checks.in_range(labels, 1, "Dense labels of a multi-label head must be 0 or 1.")

    def default_loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        losses = tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.cast(labels, logits.dtype), logits=logits)
        return tf.reduce_mean(losses, -1, keepdims=True)

    def predictions(self, logits: tf.Tensor) -> Tensors:
        predictions = {"logits": logits, "probabilities": tf.sigmoid(logits, name="probabilities")}
        if self.predict_classes:
            predictions["classes"] = self.classes.all_names(logits)
        return predictions

    def measures(self) -> dict[str, Measure]:
        def scores(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            return batch.labels, batch.predictions["probabilities"]

        measures = {
            MetricKeys.LOSS_MEAN: AVERAGE_LOSS,
            **{kind: Measure(kind, scores) for kind in ("auc", "auc_precision_recall")},
            **at_thresholds(self.thresholds, scores),
        }
        for index in self.measured_ids:
            measures.update(self._class_measures(index))
        return measures

    def _class_measures(self, index: int) -> dict[str, Measure]:
        def scores(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            return batch.labels[..., index : index + 1], batch.predictions["probabilities"][..., index : index + 1]

        name = self.classes.vocabulary[index] if self.classes.vocabulary else f"class{index}"
        return {
            MetricKeys.PROBABILITY_MEAN_AT_NAME % name: Measure("mean", lambda batch: scores(batch)[1:]),
            MetricKeys.AUC_AT_NAME % name: Measure("auc", scores),
            MetricKeys.AUC_PR_AT_NAME % name: Measure("auc_precision_recall", scores),
        }
