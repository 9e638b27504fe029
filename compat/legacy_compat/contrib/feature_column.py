"""`tf.contrib.feature_column`: sequence columns as the input of a recurrent layer."""

from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.feature_column import feature_column, sequence_feature_column

from legacy_train.estimator.canned import columns


class _SequenceNumericColumn(sequence_feature_column.SequenceNumericColumn, feature_column._SequenceDenseColumn):
    """Today's column, with the older interface that `make_parse_example_spec` and `sequence_input_layer` use."""

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return self.parse_example_spec

    @property
    def _variable_shape(self) -> tf.TensorShape:
        return self.variable_shape

    def _transform_feature(self, inputs: Any) -> Any:
        return self.transform_feature(_Cache(inputs), None)

    def _get_sequence_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.get_sequence_dense_tensor(_Cache(inputs), None)


class _Cache:
    def __init__(self, builder: Any) -> None:
        self.get = lambda key, state_manager: builder.get(key)


def sequence_numeric_column(*args: Any, **kwargs: Any) -> Any:
    return _SequenceNumericColumn(*tf.feature_column.sequence_numeric_column(*args, **kwargs))


def sequence_input_layer(
    features: Mapping[str, Any], feature_columns: Iterable[Any], weight_collections: Any = None, trainable: bool = True
) -> tuple[tf.Tensor, tf.Tensor]:
    """The columns side by side, of shape [batch, steps, width], and the length of each sequence."""
    builder, parts, lengths = feature_column._LazyBuilder(features), [], []
    with tf.variable_scope(None, "sequence_input_layer"):
        for column in sorted(feature_column._normalize_feature_columns(feature_columns), key=lambda one: one.name):
            if not isinstance(column, feature_column._SequenceDenseColumn):
                raise ValueError(f"{column.name!r} is no dense sequence column. Embed it, or use an indicator_column.")
            with tf.variable_scope(None, column._var_scope_name):
                values, length = column._get_sequence_dense_tensor(builder, weight_collections, trainable)
            parts.append(columns.flat_steps(values, column._variable_shape))
            lengths.append(length)
        return columns.joined_sequences(parts, lengths)
