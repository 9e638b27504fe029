"""Specs for `tf.io.parse_example` that hold a canned estimator's features, label and weight."""

from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.columns import columns_v2
from legacy_train._types import FeatureColumn, TensorLike
from legacy_train.estimator.canned import columns


def _feature_spec(feature_columns: list[Any]) -> dict[str, Any]:
    if columns.are_current(feature_columns):
        return columns_v2.make_parse_example_spec_v2(feature_columns)
    return tf.feature_column.make_parse_example_spec(feature_columns)


def _spec(feature_columns: Iterable[Any], label_key: str, label: Any, weight_column: Any) -> dict[str, Any]:
    spec = _feature_spec(list(feature_columns))
    if label_key in spec:
        raise ValueError(f"The label {label_key!r} is also one of the features.")
    spec[label_key] = label
    if weight_column is None:
        return spec
    if isinstance(weight_column, str):
        weight_column = tf.feature_column.numeric_column(weight_column)
    if not hasattr(weight_column, "normalizer_fn"):
        raise ValueError(f"weight_column must be a feature name or a numeric_column, not {weight_column!r}.")
    if weight_column.key in spec:
        raise ValueError(f"The weight {weight_column.key!r} is also the label or one of the features.")
    return {**spec, **_feature_spec([weight_column])}


def classifier_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: tf.DType = tf.int64,
    label_default: TensorLike | None = None,
    weight_column: str | FeatureColumn | None = None,
) -> dict[str, Any]:
    """The spec for a classifier, whose label is one class."""
    return _spec(feature_columns, label_key, tf.io.FixedLenFeature((1,), label_dtype, label_default), weight_column)


def regressor_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: tf.DType = tf.float32,
    label_default: TensorLike | None = None,
    label_dimension: int = 1,
    weight_column: str | FeatureColumn | None = None,
) -> dict[str, Any]:
    """The spec for a regressor, whose label has `label_dimension` values."""
    label = tf.io.FixedLenFeature((label_dimension,), label_dtype, label_default)
    return _spec(feature_columns, label_key, label, weight_column)
