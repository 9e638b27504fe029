"""The input layer and the linear models over contrib's columns."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.layers.feature_columns import dense
from legacy_compat.contrib.layers.feature_columns.categorical import Column, IdColumn, builder_of
from legacy_train.estimator.canned.columns import parts_of

Features = Mapping[Any, Any]


def check_feature_columns(feature_columns: Iterable[Any]) -> None:
    if isinstance(feature_columns, Mapping):
        raise ValueError("feature_columns must be a list or a set, not a dict.")
    seen = set()
    for column in feature_columns:
        if column.key in seen:
            raise ValueError(f"The column {column.name!r} is given twice.")
        seen.add(column.key)


def _in_order(feature_columns: Iterable[Any]) -> list[Any]:
    columns = feature_columns if isinstance(feature_columns, Mapping) else list(feature_columns)
    for column in columns:
        if not isinstance(column, Column):
            raise ValueError(f"{column!r} is no column of tf.contrib.layers. Use the functions of tf.feature_column.")
    check_feature_columns(columns)
    return sorted(columns, key=lambda column: column.key)


def transform_features(features: Features, feature_columns: Iterable[Any]) -> dict[Any, Any]:
    """What each column makes of the features before any variable is applied: ids, buckets or numbers."""
    builder = builder_of(features)
    return {column: builder.get(column) for column in _in_order(feature_columns)}


def _dense_inputs(features: Features, columns: Any, collections: Any, trainable: bool, rank: int) -> dict[Any, Any]:
    builder, outputs = builder_of(features), {}
    for column in _in_order(columns):
        if not isinstance(column, dense.DenseColumn):
            raise ValueError(f"The column {column.name!r} is sparse. Wrap it in an embedding_column or one_hot_column.")
        with tf.variable_scope(None, column.name):
            values = column._get_dense_tensor(builder, collections, trainable)
            # A real-valued column is as wide as its feature, whatever its `dimension` says.
            width = values.shape[rank - 1 :].num_elements() or column.dimension
            leading = tf.shape(values)
            outputs[column] = tf.reshape(values, [*(leading[axis] for axis in range(rank - 1)), width])
    return outputs


def input_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: dict[Any, Any] | None = None,
) -> tf.Tensor:
    """The dense columns side by side, of shape [batch, width]."""
    with tf.variable_scope(scope, "input_from_feature_columns"):
        outputs = _dense_inputs(columns_to_tensors, feature_columns, weight_collections, trainable, 2)
        if cols_to_outs is not None:
            cols_to_outs.update(outputs)
        return tf.concat(list(outputs.values()), 1)


def sequence_input_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> tf.Tensor:
    """The same for features with a dimension of time, of shape [batch, steps, width]."""
    with tf.variable_scope(scope, "sequence_input_from_feature_columns"):
        # Sparse ids of shape [batch, steps] have one id at each step.
        features = {
            key: tf.sparse.expand_dims(value) if isinstance(value, tf.SparseTensor) and value.shape.rank == 2 else value
            for key, value in columns_to_tensors.items()
        }
        outputs = _dense_inputs(features, feature_columns, weight_collections, trainable, 3)
        return tf.concat(list(outputs.values()), 2)


def _flat_ids(column: Any, builder: Any) -> list[Any]:
    pair = column._get_sparse_tensors(builder)
    return [None if part is None else tf.sparse.reshape(part, [tf.shape(part)[0], -1]) for part in pair]


def _zeros(name: str, shape: list[int], collections: Any, trainable: bool, column: Any = None) -> Any:
    return dense.model_variable(name, shape, tf.zeros_initializer(), collections, trainable, column)


def weighted_sum_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    num_outputs: int,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[tf.Tensor, dict[Any, list[tf.Variable]], Any]:
    """A linear model: its output, each column's variables, and the bias."""
    builder, sums, variables = builder_of(columns_to_tensors), [], {}
    with tf.variable_scope(scope, "weighted_sum_from_feature_columns"):
        for column in _in_order(feature_columns):
            with tf.variable_scope(None, column.name):
                if isinstance(column, IdColumn):
                    weights = _zeros(
                        "weights", [column._num_buckets, num_outputs], weight_collections, trainable, column
                    )
                    sums.append(
                        tf.nn.safe_embedding_lookup_sparse(weights, *_flat_ids(column, builder), column.combiner)
                    )
                elif isinstance(column, dense._RealValuedColumn):
                    weights = _zeros("weight", [column.dimension, num_outputs], weight_collections, trainable)
                    values = builder.get(column)
                    sums.append(tf.matmul(tf.reshape(values, [tf.shape(values)[0], column.dimension]), weights))
                else:
                    error = ValueError if isinstance(column, dense._EmbeddingColumn) else NotImplementedError
                    raise error(f"The column {column.name!r} is for networks. Give a linear model its sparse column.")
            variables[column] = parts_of(weights)
        bias = _zeros("bias_weight", [num_outputs], weight_collections, trainable)
        return tf.nn.bias_add(tf.add_n(sums), bias), variables, bias


def joint_weighted_sum_from_feature_columns(
    columns_to_tensors: Features,
    feature_columns: Iterable[Any],
    num_outputs: int,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[tf.Tensor, list[tf.Variable], Any]:
    """A linear model of unweighted sparse columns, with one variable for them all: its output, weights and bias."""
    builder, columns = builder_of(columns_to_tensors), _in_order(feature_columns)
    for column in columns:
        if not isinstance(column, IdColumn) or column.combiner != "sum" or hasattr(column, "weight_column_name"):
            raise NotImplementedError(f"Joint weights need unweighted sparse columns that sum, unlike {column.name!r}.")
    *offsets, size = itertools.accumulate((column._num_buckets for column in columns), initial=0)
    with tf.variable_scope(scope, "joint_weighted_sum_from_feature_columns"):
        each = [_flat_ids(column, builder)[0] for column in columns]
        joined = tf.sparse.concat(1, [ids.with_values(ids.values + offset) for ids, offset in zip(each, offsets)])
        with tf.variable_scope(None, "linear_weights"):
            weights = _zeros("weights", [size, num_outputs], weight_collections, trainable)
        bias = _zeros("bias_weight", [num_outputs], weight_collections, trainable)
        total = tf.nn.safe_embedding_lookup_sparse(weights, joined, combiner="sum")
        return tf.nn.bias_add(total, bias), parts_of(weights), bias
