"""Parsing examples into what contrib's columns read."""

from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.layers.feature_columns.models import transform_features


def create_feature_spec_for_parsing(feature_columns: Any) -> dict[str, Any]:
    columns = feature_columns.values() if isinstance(feature_columns, Mapping) else feature_columns
    return {key: spec for column in columns for key, spec in column._parse_example_spec.items()}


def make_place_holder_tensors_for_base_features(feature_columns: Iterable[Any]) -> dict[str, Any]:
    return {
        key: tf.sparse_placeholder(spec.dtype, name=f"Placeholder_{key}")
        if isinstance(spec, tf.io.VarLenFeature)
        else tf.placeholder(spec.dtype, [None, *spec.shape], f"Placeholder_{key}")
        for key, spec in create_feature_spec_for_parsing(feature_columns).items()
    }


def parse_feature_columns_from_examples(
    serialized: Any, feature_columns: Iterable[Any], name: str | None = None, example_names: Any = None
) -> dict[Any, Any]:
    """The parsed features by name, and the transformed ones by column."""
    columns = list(feature_columns)
    features = tf.io.parse_example(serialized, create_feature_spec_for_parsing(columns), name, example_names)
    return {**features, **transform_features(features, columns)}


def parse_feature_columns_from_sequence_examples(
    serialized: Any,
    context_feature_columns: Iterable[Any] | None,
    sequence_feature_columns: Iterable[Any] | None,
    name: str | None = None,
    example_name: Any = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The context features and the sequence features of one `SequenceExample`, by name."""
    steps = {
        key: tf.io.FixedLenSequenceFeature(spec.shape, spec.dtype) if isinstance(spec, tf.io.FixedLenFeature) else spec
        for key, spec in create_feature_spec_for_parsing(sequence_feature_columns or ()).items()
    }
    context = create_feature_spec_for_parsing(context_feature_columns or ())
    return tf.io.parse_single_sequence_example(serialized, context or None, steps or None, example_name, name)
