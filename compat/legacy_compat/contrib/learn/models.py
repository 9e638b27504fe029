"""The linear, deep and combined model functions of `tf.contrib.learn`."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow.compat.v1 as tf
import tf_slim as slim

from legacy_compat.contrib.layers.feature_columns import models as layers
from legacy_compat.contrib.layers.feature_columns.categorical import Column
from legacy_compat.contrib.layers.feature_columns.dense import real_valued_column
from legacy_compat.contrib.learn.model_fn import ModeKeys, ModelFnOps
from legacy_compat.contrib.linear_optimizer.optimizer import SDCAOptimizer
from legacy_train.estimator.canned.columns import parts_of
from legacy_train.estimator.canned.family import LARGE_SLICE, V1
from legacy_train.optimize import OPTIMIZER_CLS_NAMES, contrib_optimize_loss

_DNN_RATE, _LINEAR_RATE = 0.05, 0.2
ModelFn = Callable[..., ModelFnOps]


def _named(features: Any) -> Any:
    return features if isinstance(features, Mapping) else {"": features}


def _made(optimizer: Any) -> Any:
    return optimizer() if callable(optimizer) else optimizer


def _from_contrib(columns: Iterable[Any]) -> bool:
    return all(isinstance(column, Column) for column in columns)


@dataclass
class Wide:
    columns: Sequence[Any]
    optimizer: Any
    joint: bool

    @property
    def learning_rate(self) -> float:
        return min(_LINEAR_RATE, 1 / math.sqrt(len(self.columns)))

    def logits(self, features: Any, units: int, scope: Any) -> tf.Tensor:
        if not _from_contrib(self.columns):
            return tf.feature_column.linear_model(features, self.columns, units, weight_collections=["linear"])
        build = (
            layers.joint_weighted_sum_from_feature_columns if self.joint else layers.weighted_sum_from_feature_columns
        )
        return build(features, self.columns, units, ["linear"], scope=scope)[0]


@dataclass
class Deep:
    columns: Sequence[Any]
    hidden_units: Sequence[int]
    optimizer: Any
    activation_fn: Any
    dropout: float | None
    embedding_lr_multipliers: Mapping[Any, float] | None
    min_slice_size: int | None
    input_partitioner: Any = None

    def logits(self, features: Any, mode: str, units: int, config: Any) -> tf.Tensor:
        partitioner = self.input_partitioner or V1.partitioner(config, self.min_slice_size or LARGE_SLICE)
        with tf.variable_scope("input_from_feature_columns", partitioner=partitioner) as scope:
            if _from_contrib(self.columns):
                net = layers.input_from_feature_columns(features, self.columns, ["dnn"], scope=scope)
            else:
                net = tf.feature_column.input_layer(features, self.columns, ["dnn"])
        activation = getattr(tf.nn, self.activation_fn) if isinstance(self.activation_fn, str) else self.activation_fn
        for index, width in enumerate(self.hidden_units):
            net = slim.fully_connected(
                net, width, activation, variables_collections=["dnn"], scope=f"hiddenlayer_{index}"
            )
            if self.dropout and mode == ModeKeys.TRAIN:
                net = tf.nn.dropout(net, rate=self.dropout)
            V1.summarize_activations(net, f"dnn/hiddenlayer_{index}")
        logits = slim.fully_connected(net, units, None, variables_collections=["dnn"], scope="logits")
        V1.summarize_activations(logits, "dnn/logits")
        return logits

    def train_op(self, loss: tf.Tensor, clip_norm: float | None, **options: Any) -> Any:
        multipliers = {
            variable: factor
            for column, factor in (self.embedding_lr_multipliers or {}).items()
            for variable in tf.trainable_variables(f"dnn/input_from_feature_columns/(input_layer/)?{column.name}/")
        }
        return _optimize(loss, "dnn", _DNN_RATE, self.optimizer or "Adagrad", clip_norm, multipliers or None, **options)


def _optimize(loss: Any, name: str, rate: float, optimizer: Any, clip: Any, multipliers: Any, **options: Any) -> Any:
    options.update(gradient_multipliers=multipliers, clip_gradients=clip and float(clip), name=name, summaries=[])
    return contrib_optimize_loss(loss, tf.train.get_global_step(), rate, _made(optimizer), **options)


def _sdca_model_fn(head: Any, wide: Wide) -> ModelFn:
    if head.logits_dimension != 1 or not getattr(head, "sdca_loss", None):
        raise ValueError("SDCA trains only a classifier with two classes, or a regressor with one label.")
    bias_column = real_valued_column("tf_virtual_bias_column")

    def model_fn(features: Any, labels: Any, mode: str) -> ModelFnOps:
        with tf.variable_scope("linear", partitioner=wide.optimizer.partitioner) as scope:
            logits, variables, bias = layers.weighted_sum_from_feature_columns(features, wide.columns, 1, scope=scope)

        def train_op_fn(loss: tf.Tensor) -> Any:
            model, solved = wide.optimizer.get_train_step(
                {**variables, bias_column: parts_of(bias)},
                head.weight_column_name,
                head.sdca_loss,
                {**features, bias_column.name: tf.ones_like(logits)},
                labels,
                tf.train.get_global_step(),
            )
            return model.update_weights(tf.group(solved, loss))

        return head.create_model_fn_ops(features, mode, labels, train_op_fn, logits)

    return model_fn


def linear_model_fn(head: Any, wide: Wide, clip_norm: float | None) -> ModelFn:
    if isinstance(wide.optimizer, SDCAOptimizer):
        if clip_norm or wide.joint:
            raise ValueError("SDCA takes neither gradient_clip_norm nor joint weights.")
        return _sdca_model_fn(head, wide)

    def train_op_fn(loss: tf.Tensor) -> Any:
        optimizer = _made(wide.optimizer) or tf.train.FtrlOptimizer(wide.learning_rate)
        if isinstance(optimizer, str):
            optimizer = OPTIMIZER_CLS_NAMES[optimizer](learning_rate=_LINEAR_RATE)
        variables = tf.get_collection("linear")
        gradients = tf.gradients(loss, variables)
        if clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, clip_norm)
        return optimizer.apply_gradients(zip(gradients, variables), tf.train.get_global_step())

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> ModelFnOps:
        with tf.variable_scope("linear", partitioner=V1.partitioner(config, LARGE_SLICE)) as scope:
            logits = wide.logits(_named(features), head.logits_dimension, scope)
            return head.create_model_fn_ops(_named(features), mode, labels, train_op_fn, logits)

    return model_fn


def dnn_model_fn(head: Any, deep: Deep, clip_norm: float | None) -> ModelFn:
    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> ModelFnOps:
        with tf.variable_scope("dnn", partitioner=V1.partitioner(config)):
            logits = deep.logits(_named(features), mode, head.logits_dimension, config)
            return head.create_model_fn_ops(
                _named(features), mode, labels, lambda x: deep.train_op(x, clip_norm), logits
            )

    return model_fn


def combined_model_fn(head: Any, wide: Wide, deep: Deep, clip_norm: float | None, count_once: bool) -> ModelFn:
    """Unless `count_once`, each of the two optimizers counts a step, as the original's did."""
    if not wide.columns and not deep.columns:
        raise ValueError("A combined model needs linear_feature_columns, dnn_feature_columns or both.")
    if deep.columns and not deep.hidden_units:
        raise ValueError("With dnn_feature_columns, a combined model needs dnn_hidden_units.")

    def train_op_fn(loss: tf.Tensor) -> Any:
        updates = []
        if deep.columns:
            updates.append(
                deep.train_op(loss, clip_norm, variables=tf.get_collection("dnn"), increment_global_step=False)
            )
        if wide.columns:
            options = {"variables": tf.get_collection("linear"), "increment_global_step": False}
            updates.append(
                _optimize(loss, "linear", wide.learning_rate, wide.optimizer or "Ftrl", clip_norm, None, **options)
            )
        with tf.control_dependencies(updates):
            return tf.assign_add(tf.train.get_global_step(), 1 if count_once else len(updates)).op

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> ModelFnOps:
        features, parts = _named(features), []
        if deep.columns:
            with tf.variable_scope("dnn", partitioner=V1.partitioner(config)):
                parts.append(deep.logits(features, mode, head.logits_dimension, config))
        if wide.columns:
            with tf.variable_scope("linear", partitioner=V1.partitioner(config, LARGE_SLICE)) as scope:
                parts.append(wide.logits(features, head.logits_dimension, scope))
        return head.create_model_fn_ops(features, mode, labels, train_op_fn, tf.add_n(parts))

    return model_fn
