"""The heads of `tf.contrib.learn`, whose losses, metrics and scopes differ from those of `tf.estimator`."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf
import tf_slim as slim

from legacy_compat.contrib.learn.model_fn import ModeKeys, ModelFnOps, PlainLoss, ProblemType
from legacy_train.estimator.heads.keys import summary_key
from legacy_train.estimator.heads.task import Classes

_CENTERED_BIAS_RATE = 0.1
Tensors = dict[str, Any]


class Head(abc.ABC):
    @property
    @abc.abstractmethod
    def logits_dimension(self) -> int: ...

    @abc.abstractmethod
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
        """The model's ops, from `logits`, or from a last hidden layer `logits_input`."""


def no_op_train_fn(loss: Any) -> Any:
    return tf.no_op()


def check_class_ids(class_ids: Any, count: int) -> tuple[int, ...]:
    if not all(0 <= index < count for index in class_ids or ()):
        raise ValueError(f"metric_class_ids must lie from 0 to {count - 1}, but are {class_ids}.")
    return tuple(class_ids or ())


def class_metrics(index: int, is_true: tf.Tensor, is_chosen: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
    """The means of one class's columns."""
    columns = {
        "actual_label": is_true,
        "prediction": is_chosen,
        "probability": predictions["probabilities"][:, index, None],
        "logits": predictions["logits"][:, index, None],
    }
    return {
        f"labels/{name}_mean/class{index}": tf.metrics.mean(tf.cast(column, tf.float32), weights)
        for name, column in columns.items()
    }


class SingleHead(Head):
    default_scope: str
    _loss_fn: Any = None
    sdca_loss: str | None = None  # the SDCA kernel's name for its loss, if it has that loss

    def __init__(self, width: int, label_name: Any, weight_name: Any, centered_bias: bool, head_name: Any) -> None:
        self._width, self._centered_bias = width, centered_bias
        self.label_name, self.weight_column_name, self.head_name = label_name, weight_name, head_name

    @property
    def logits_dimension(self) -> int:
        return self._width

    @abc.abstractmethod
    def _predictions(self, logits: tf.Tensor) -> Tensors: ...

    @abc.abstractmethod
    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor: ...

    def _alternative(self, predictions: Tensors) -> tuple[int, Tensors]:
        return ProblemType.LINEAR_REGRESSION, predictions

    def _metrics(self, labels: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
        return {}

    def _ids(self, labels: tf.Tensor) -> tf.Tensor:
        return labels

    def _loss(self, labels: tf.Tensor, logits: tf.Tensor, weights: Any) -> tuple[tf.Tensor, tf.Tensor]:
        """The mean of the weighted losses, to train on, and their weighted mean, to report."""
        if self._loss_fn:
            return (self._loss_fn(labels, logits, 1.0 if weights is None else weights),) * 2
        losses = self._losses(labels, logits)
        if weights is None:
            return (tf.reduce_mean(losses, name="loss"),) * 2
        mean = tf.reduce_mean(losses * weights, name="loss")
        return mean, mean / tf.reduce_mean(weights)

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
        if (logits is None) == (logits_input is None):
            raise ValueError("A head needs exactly one of logits and logits_input.")
        with tf.variable_scope(scope, self.head_name or self.default_scope):
            if logits is None:
                logits = slim.fully_connected(logits_input, self._width, None, scope="logits")
            logits = tf.convert_to_tensor(logits)
            logits.shape.assert_is_compatible_with([None, self._width])
            bias = self._bias() if self._centered_bias else None
            logits = logits if bias is None else tf.nn.bias_add(logits, bias)
            with tf.name_scope("predictions"):
                predictions = self._predictions(logits)
            ops: Tensors = {"output_alternatives": {self.head_name: self._alternative(predictions)}}
            if mode == ModeKeys.INFER or labels is None:
                return ModelFnOps(mode, predictions, **ops)
            labels = self._ids(self._dense(labels[self.label_name] if isinstance(labels, dict) else labels))
            weights = self._weights(features)
            loss, reported = self._loss(labels, logits, weights)
            with tf.name_scope(None):
                tf.summary.scalar(summary_key(self.head_name, "loss"), reported)
            if mode == ModeKeys.TRAIN:
                if train_op_fn is None:
                    raise ValueError("To train, a head needs train_op_fn.")
                with tf.name_scope("train_op"):
                    ops["train_op"] = self._train_op(train_op_fn(loss), bias, labels, logits, weights)
            metrics = self._metrics(labels, predictions, weights)
            metrics["loss"] = (PlainLoss if reported is loss else tuple)(tf.metrics.mean(reported))
            ops["eval_metric_ops"] = {summary_key(self.head_name, key): pair for key, pair in metrics.items()}
            return ModelFnOps(mode, predictions, loss, **ops)

    def _dense(self, labels: Any) -> tf.Tensor:
        """Sparse class ids become rows of 0 and 1."""
        labels = tf.convert_to_tensor_or_sparse_tensor(labels)
        if not isinstance(labels, tf.SparseTensor):
            return labels
        if self.default_scope != "multi_label_head":
            raise ValueError("Only a multi_label_head takes a SparseTensor of labels.")
        return tf.cast(tf.sparse.to_indicator(labels, self._width), tf.int64)

    def _weights(self, features: Any) -> tf.Tensor | None:
        if not self.weight_column_name:
            return None
        weights = tf.cast(features[self.weight_column_name], tf.float32)
        return weights if weights.shape.rank == 0 else tf.reshape(weights, [tf.shape(weights)[0], -1])

    def _bias(self) -> tf.Variable:
        with tf.variable_scope(tf.get_variable_scope(), auxiliary_name_scope=False) as scope:
            scope.set_partitioner(None)
            bias = tf.get_variable("centered_bias_weight", [self._width], initializer=tf.zeros_initializer())
        for index in range(self._width):
            tf.summary.scalar(summary_key(self.head_name, f"centered_bias/bias_{index}"), bias[index])
        return bias

    def _train_op(self, train_op: Any, bias: Any, labels: tf.Tensor, logits: tf.Tensor, weights: Any) -> Any:
        """The centered bias learns, with an optimizer of its own, to predict the labels alone."""
        if bias is None:
            return train_op
        loss = tf.reduce_mean(self._loss(labels, bias + tf.zeros_like(logits), weights))
        optimizer = tf.train.AdagradOptimizer(_CENTERED_BIAS_RATE)
        gradients = optimizer.compute_gradients(loss, [bias])
        with tf.control_dependencies([train_op]):
            return optimizer.apply_gradients(gradients)


class _RegressionHead(SingleHead):
    default_scope = "regression_head"

    def __init__(self, link_fn: Any, loss_fn: Any, *shared: Any) -> None:
        super().__init__(*shared)
        self._link_fn = link_fn or tf.identity
        self._error_fn = loss_fn
        self.sdca_loss = "squared_loss" if loss_fn is tf.math.squared_difference else None

    def _predictions(self, logits: tf.Tensor) -> Tensors:
        return {"scores": self._link_fn(tf.squeeze(logits, 1) if self._width == 1 else logits)}

    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return self._error_fn(tf.reshape(tf.cast(labels, tf.float32), tf.shape(logits)), logits)


class _ClassHead(SingleHead):
    def __init__(self, classes: Classes, thresholds: Any, class_ids: Any, loss_fn: Any, *shared: Any) -> None:
        super().__init__(1 if classes.count == 2 else classes.count, *shared)
        self._classes, self._thresholds, self._loss_fn = classes, thresholds or (0.5,), loss_fn
        self.sdca_loss = None if loss_fn else "logistic_loss"
        self._class_ids = class_ids
        self.default_scope = "binary_logistic_head" if classes.count == 2 else "multi_class_head"

    def _ids(self, labels: tf.Tensor) -> tf.Tensor:
        return tf.reshape(self._classes.ids(labels), [-1, 1])

    def _predictions(self, logits: tf.Tensor) -> Tensors:
        scores = tf.concat([tf.zeros_like(logits), logits], 1) if self._width == 1 else logits
        best, names = tf.argmax(scores, 1, name="classes"), self._classes.vocabulary
        return {
            "logits": logits,
            "probabilities": tf.nn.softmax(scores, name="probabilities"),
            "classes": tf.gather(names, best) if names else best,
            **({"logistic": tf.sigmoid(logits, name="logistic")} if self._width == 1 else {}),
        }

    def _alternative(self, predictions: Tensors) -> tuple[int, Tensors]:
        kind = ProblemType.LOGISTIC_REGRESSION if self._width == 1 else ProblemType.CLASSIFICATION
        scores = predictions["probabilities"]
        return kind, {"probabilities": scores, "classes": self._classes.all_names(scores)}

    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        if self._width == 1:
            return tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.cast(labels, tf.float32), logits=logits)
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels[:, 0], logits=logits)[:, None]

    def _metrics(self, labels: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
        best = tf.argmax(predictions["probabilities"], 1)[:, None]
        metrics = {"accuracy": tf.metrics.accuracy(labels, best, weights)}
        if self._width > 1:
            for index in self._class_ids:
                metrics |= class_metrics(index, tf.equal(labels, index), tf.equal(best, index), predictions, weights)
            return metrics
        labels, scores = tf.cast(labels, tf.float32), predictions["logistic"]
        metrics["labels/prediction_mean"] = tf.metrics.mean(scores, weights)
        metrics["labels/actual_label_mean"] = metrics["accuracy/baseline_label_mean"] = tf.metrics.mean(labels, weights)
        metrics["auc"] = tf.metrics.auc(labels, scores, weights)
        metrics["auc_precision_recall"] = tf.metrics.auc(labels, scores, weights, curve="PR")
        for threshold in self._thresholds:
            # A score that equals the threshold is positive for the accuracy, and negative for the other two.
            reached = tf.cast(scores >= threshold, tf.float32)
            metrics[f"accuracy/threshold_{threshold:f}_mean"] = tf.metrics.accuracy(labels, reached, weights)
            compared = labels, tf.cast(scores > threshold, tf.float32), weights
            metrics[f"precision/positive_threshold_{threshold:f}_mean"] = tf.metrics.precision(*compared)
            metrics[f"recall/positive_threshold_{threshold:f}_mean"] = tf.metrics.recall(*compared)
        return metrics


def regression_head(
    label_name: str | None = None,
    weight_column_name: str | None = None,
    label_dimension: int = 1,
    enable_centered_bias: bool = False,
    head_name: str | None = None,
    link_fn: Callable[[tf.Tensor], tf.Tensor] | None = None,
) -> Head:
    shared = label_dimension, label_name, weight_column_name, enable_centered_bias, head_name
    return _RegressionHead(link_fn, tf.math.squared_difference, *shared)


def poisson_regression_head(
    label_name: str | None = None,
    weight_column_name: str | None = None,
    label_dimension: int = 1,
    enable_centered_bias: bool = False,
    head_name: str | None = None,
) -> Head:
    shared = label_dimension, label_name, weight_column_name, enable_centered_bias, head_name
    return _RegressionHead(tf.exp, lambda labels, logits: tf.nn.log_poisson_loss(labels, logits, True), *shared)


def multi_class_head(
    n_classes: int,
    label_name: str | None = None,
    weight_column_name: str | None = None,
    enable_centered_bias: bool = False,
    head_name: str | None = None,
    thresholds: Sequence[float] | None = None,
    metric_class_ids: Any = None,
    loss_fn: Any = None,
    label_keys: Sequence[str] | None = None,
) -> Head:
    if n_classes is None or n_classes < 2:
        raise ValueError(f"n_classes must be at least 2, not {n_classes}.")
    if label_keys and (n_classes == 2 or len(label_keys) != n_classes):
        raise ValueError("label_keys needs more than two classes, and one key for each.")
    if metric_class_ids and n_classes == 2:
        raise ValueError("metric_class_ids needs more than two classes.")
    class_ids = check_class_ids(metric_class_ids, n_classes)
    shared = label_name, weight_column_name, enable_centered_bias, head_name
    return _ClassHead(Classes(n_classes, label_keys), thresholds, class_ids, loss_fn, *shared)
