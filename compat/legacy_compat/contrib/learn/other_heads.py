"""The heads of `tf.contrib.learn` for many labels, for a support vector machine, and for several tasks at once."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn.heads import Head, SingleHead, Tensors, check_class_ids, class_metrics, no_op_train_fn
from legacy_compat.contrib.learn.model_fn import ModeKeys, ModelFnOps, ProblemType
from legacy_train.estimator.heads.keys import summary_key
from legacy_train.estimator.heads.task import Classes


class _LabelsHead(SingleHead):
    default_scope = "multi_label_head"

    def __init__(self, class_ids: Any, loss_fn: Any, *shared: Any) -> None:
        super().__init__(*shared)
        self._class_ids = class_ids
        self._loss_fn = loss_fn

    def _predictions(self, logits: tf.Tensor) -> Tensors:
        return {
            "logits": logits,
            "probabilities": tf.sigmoid(logits, name="probabilities"),
            "classes": tf.cast(logits > 0, tf.int64, name="classes"),
        }

    def _alternative(self, predictions: Tensors) -> tuple[int, Tensors]:
        scores = predictions["probabilities"]
        names = Classes(self._width, None).all_names(scores)
        return ProblemType.CLASSIFICATION, {"probabilities": scores, "classes": names}

    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.cast(labels, tf.float32), logits=logits)

    def _metrics(self, labels: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
        def areas(truth: tf.Tensor, scores: tf.Tensor, weights: Any, suffix: str) -> Tensors:
            return {
                f"auc{suffix}": tf.metrics.auc(truth, scores, weights),
                f"auc_precision_recall{suffix}": tf.metrics.auc(truth, scores, weights, curve="PR"),
            }

        scores, classes = predictions["probabilities"], predictions["classes"]
        metrics = {"accuracy": tf.metrics.accuracy(labels, classes, weights), **areas(labels, scores, weights, "")}
        for index in self._class_ids:
            column = slice(index, index + 1)
            own = None if weights is None else (weights * tf.ones_like(scores))[:, column]
            metrics |= class_metrics(index, labels[:, column], classes[:, column], predictions, own)
            metrics |= areas(labels[:, column], scores[:, column], own, f"/class{index}")
        return metrics


class _SupportVectorHead(SingleHead):
    default_scope = "binary_svm_head"
    sdca_loss = "hinge_loss"

    def _ids(self, labels: tf.Tensor) -> tf.Tensor:
        return tf.reshape(labels, [-1, 1])

    def _predictions(self, logits: tf.Tensor) -> Tensors:
        return {"logits": logits, "classes": tf.cast(logits[:, 0] > 0, tf.int64, name="classes")}

    def _alternative(self, predictions: Tensors) -> tuple[int, Tensors]:
        return ProblemType.LOGISTIC_REGRESSION, predictions

    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.relu(1 - (2 * tf.cast(labels, logits.dtype) - 1) * logits)

    def _metrics(self, labels: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
        return {"accuracy": tf.metrics.accuracy(labels, predictions["classes"][:, None], weights)}


class _LossOnlyHead(Head):
    logits_dimension = 0

    def __init__(self, loss_fn: Callable[[], Any], head_name: str | None) -> None:
        self._loss_fn = loss_fn
        self.head_name = head_name or "loss_only_head"

    def create_model_fn_ops(
        self,
        features: Any,
        mode: str,
        labels: Any = None,
        train_op_fn: Any = None,
        logits: Any = None,
        logits_input: Any = None,
        scope: Any = None,
    ) -> ModelFnOps:
        if mode == ModeKeys.INFER:
            return ModelFnOps(mode, {})
        with tf.variable_scope(scope, self.head_name):
            loss = tf.add_n([tf.convert_to_tensor(part) for part in tf.nest.flatten(self._loss_fn())])
            with tf.name_scope(None):
                tf.summary.scalar(summary_key(self.head_name, "loss"), loss)
            return ModelFnOps(mode, {}, loss, _train_op(mode, train_op_fn, loss))


def _train_op(mode: str, train_op_fn: Any, loss: tf.Tensor) -> Any:
    if mode == ModeKeys.TRAIN and train_op_fn is None:
        raise ValueError("To train, a head needs train_op_fn.")
    return train_op_fn(loss) if mode == ModeKeys.TRAIN else None


class _MultiHead(Head):
    def __init__(self, heads: Sequence[Any], loss_weights: Sequence[float] | None) -> None:
        self._heads = list(heads)
        self._loss_weights = loss_weights or [1] * len(heads)

    @property
    def logits_dimension(self) -> int:
        return sum(head.logits_dimension for head in self._heads)

    def create_model_fn_ops(
        self,
        features: Any,
        mode: str,
        labels: Any = None,
        train_op_fn: Any = None,
        logits: Any = None,
        logits_input: Any = None,
        scope: Any = None,
    ) -> ModelFnOps:
        """`logits` has the heads' side by side, or is a dict by their names. Predictions are keyed (head, key)."""
        names = [head.head_name for head in self._heads]
        if logits is not None and not isinstance(logits, dict):
            logits = dict(zip(names, tf.split(logits, [head.logits_dimension for head in self._heads], 1)))
        parts = [
            head.create_model_fn_ops(
                features, mode, labels, no_op_train_fn, (logits or {}).get(name), logits_input, scope
            )
            for name, head in zip(names, self._heads)
        ]
        predictions = {(name, key): value for name, ops in zip(names, parts) for key, value in ops.predictions.items()}
        if mode == ModeKeys.INFER:
            alternatives = {key: value for ops in parts for key, value in (ops.output_alternatives or {}).items()}
            return ModelFnOps(mode, predictions, output_alternatives=alternatives)
        loss = tf.add_n([ops.loss * weight for ops, weight in zip(parts, self._loss_weights)])
        metrics = {key: pair for ops in parts for key, pair in ops.eval_metric_ops.items()}
        if mode == ModeKeys.EVAL:
            return ModelFnOps(mode, predictions, loss, eval_metric_ops=metrics)
        # A head with a centered bias has an update of its own.
        train_op = tf.group(_train_op(mode, train_op_fn, loss), [ops.train_op for ops in parts])
        return ModelFnOps(mode, None, loss, train_op, metrics)


def multi_label_head(
    n_classes: int,
    label_name: str | None = None,
    weight_column_name: str | None = None,
    enable_centered_bias: bool = False,
    head_name: str | None = None,
    thresholds: Any = None,
    metric_class_ids: Any = None,
    loss_fn: Any = None,
) -> Head:
    """Labels are rows of 0 and 1, or sparse class ids. As in 1.15, no metric of this head uses `thresholds`."""
    if n_classes < 2:
        raise ValueError(f"n_classes must be at least 2, not {n_classes}.")
    shared = n_classes, label_name, weight_column_name, enable_centered_bias, head_name
    return _LabelsHead(check_class_ids(metric_class_ids, n_classes), loss_fn, *shared)


def binary_svm_head(
    label_name: str | None = None,
    weight_column_name: str | None = None,
    enable_centered_bias: bool = False,
    head_name: str | None = None,
    thresholds: Any = None,
) -> Head:
    """A hinge loss. As in 1.15, no metric of this head uses `thresholds`."""
    return _SupportVectorHead(1, label_name, weight_column_name, enable_centered_bias, head_name)


def loss_only_head(loss_fn: Callable[[], Any], head_name: str | None = None) -> Head:
    """Adds a loss, such as a regulariser's, to a `multi_head`."""
    return _LossOnlyHead(loss_fn, head_name)


def multi_head(heads: Sequence[Any], loss_weights: Sequence[float] | None = None) -> Head:
    if not all(getattr(head, "head_name", None) for head in heads):
        raise ValueError("Each head of a multi_head needs a head_name.")
    if loss_weights and len(loss_weights) != len(heads):
        raise ValueError(f"There are {len(heads)} heads, but {len(loss_weights)} loss_weights.")
    return _MultiHead(heads, loss_weights)
