"""The heads of `tf.contrib.learn`, whose losses, metrics and scopes differ from those of `tf.estimator`."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf
import tf_slim as slim

from legacy_compat.contrib.learn.model_fn import ModeKeys, ModelFnOps, ProblemType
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


class _SingleHead(Head):
    default_scope: str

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
            labels = self._ids(tf.convert_to_tensor(labels[self.label_name] if isinstance(labels, dict) else labels))
            weights = None
            if self.weight_column_name:
                weights = tf.cast(features[self.weight_column_name], tf.float32)
                weights = tf.reshape(weights, [tf.shape(weights)[0], -1])
            loss, reported = self._loss(labels, logits, weights)
            if mode == ModeKeys.TRAIN:
                if train_op_fn is None:
                    raise ValueError("To train, a head needs train_op_fn.")
                with tf.name_scope("train_op"):
                    ops["train_op"] = self._train_op(train_op_fn(loss), bias, labels, logits, weights)
            else:
                metrics = self._metrics(labels, predictions, weights)
                if self.head_name or weights is not None:
                    metrics["loss"] = tf.metrics.mean(reported)
                ops["eval_metric_ops"] = {summary_key(self.head_name, key): pair for key, pair in metrics.items()}
            return ModelFnOps(mode, predictions, loss, **ops)

    def _bias(self) -> tf.Variable:
        with tf.variable_scope(tf.get_variable_scope(), auxiliary_name_scope=False) as scope:
            scope.set_partitioner(None)
            return tf.get_variable("centered_bias_weight", [self._width], initializer=tf.zeros_initializer())

    def _train_op(self, train_op: Any, bias: Any, labels: tf.Tensor, logits: tf.Tensor, weights: Any) -> Any:
        """The centered bias learns, with an optimizer of its own, to predict the labels alone."""
        if bias is None:
            return train_op
        loss = tf.reduce_mean(self._loss(labels, bias + tf.zeros_like(logits), weights))
        optimizer = tf.train.AdagradOptimizer(_CENTERED_BIAS_RATE)
        gradients = optimizer.compute_gradients(loss, [bias])
        with tf.control_dependencies([train_op]):
            return optimizer.apply_gradients(gradients)


class _RegressionHead(_SingleHead):
    default_scope = "regression_head"

    def __init__(self, link_fn: Any, loss_fn: Any, *shared: Any) -> None:
        super().__init__(*shared)
        self._link_fn, self._loss_fn = link_fn or tf.identity, loss_fn

    def _predictions(self, logits: tf.Tensor) -> Tensors:
        return {"scores": self._link_fn(tf.squeeze(logits, 1) if self._width == 1 else logits)}

    def _losses(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return self._loss_fn(tf.reshape(tf.cast(labels, tf.float32), tf.shape(logits)), logits)


class _ClassHead(_SingleHead):
    def __init__(self, classes: Classes, thresholds: Any, loss_fn: Any, *shared: Any) -> None:
        super().__init__(1 if classes.count == 2 else classes.count, *shared)
        self._classes, self._thresholds, self._loss_fn = classes, thresholds or (0.5,), loss_fn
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

    def _loss(self, labels: tf.Tensor, logits: tf.Tensor, weights: Any) -> tuple[tf.Tensor, tf.Tensor]:
        if self._loss_fn:
            return (self._loss_fn(labels, logits, 1.0 if weights is None else weights),) * 2
        return super()._loss(labels, logits, weights)

    def _metrics(self, labels: tf.Tensor, predictions: Tensors, weights: Any) -> Tensors:
        best = tf.argmax(predictions["probabilities"], 1)[:, None]
        metrics = {"accuracy": tf.metrics.accuracy(labels, best, weights)}
        if self._width > 1:
            return metrics
        labels, scores = tf.cast(labels, tf.float32), predictions["logistic"]
        metrics["labels/prediction_mean"] = tf.metrics.mean(scores, weights)
        metrics["labels/actual_label_mean"] = metrics["accuracy/baseline_label_mean"] = tf.metrics.mean(labels, weights)
        metrics["auc"] = tf.metrics.auc(labels, scores, weights)
        metrics["auc_precision_recall"] = tf.metrics.auc(labels, scores, weights, curve="PR")
        for threshold in self._thresholds:
            compared = labels, tf.cast(scores >= threshold, tf.float32), weights
            metrics[f"accuracy/threshold_{threshold:f}_mean"] = tf.metrics.accuracy(*compared)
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
    if metric_class_ids:
        raise NotImplementedError("metric_class_ids is not supported. Pass MetricSpecs to evaluate instead.")
    shared = label_name, weight_column_name, enable_centered_bias, head_name
    return _ClassHead(Classes(n_classes, label_keys), thresholds, loss_fn, *shared)
