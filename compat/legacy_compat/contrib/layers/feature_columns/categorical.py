"""Columns of ids.

The order of a model's inputs follows `key`, so the names of the classes and their first fields are part of the
checkpoint format.
"""

import abc
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf
from tensorflow.python.feature_column import feature_column as core
from tensorflow.python.ops import lookup_ops

from legacy_compat.contrib.layers.feature_columns.crossing import hashed_cross


class Column(core._FeatureColumn):
    @property
    def key(self) -> str:
        return repr(self)

    @property
    def config(self) -> dict[str, Any]:
        """How to parse the features that this column reads."""
        return self._parse_example_spec

    def insert_transformed_feature(self, columns_to_tensors: dict[Any, Any]) -> None:
        """Adds what this column makes of the features to them, with the column as its key."""
        columns_to_tensors[self] = builder_of(columns_to_tensors).get(self)


def builder_of(features: Mapping[Any, Any]) -> Any:
    """Reads and transforms features. Those keyed by a column are taken as transformed already."""
    builder = core._LazyBuilder({key: value for key, value in features.items() if not isinstance(key, Column)})
    builder._feature_tensors.update({key: value for key, value in features.items() if isinstance(key, Column)})
    return builder


class IdColumn(Column, core._CategoricalColumn):
    combiner: str

    @property
    @abc.abstractmethod
    def length(self) -> int:
        """The number of ids."""

    @property
    def _num_buckets(self) -> int:
        return self.length

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.IdWeightPair(inputs.get(self), None)


def as_sparse(feature: Any) -> tf.SparseTensor:
    return core._to_sparse_input_and_drop_ignore_values(feature)


class _LookupConfig(NamedTuple):
    vocabulary_file: str | None
    keys: tuple[Any, ...] | None
    num_oov_buckets: int
    vocab_size: int
    default_value: int


@dataclass(frozen=True)
class SparseColumn(IdColumn):
    column_name: str
    bucket_size: int
    combiner: str
    dtype: tf.DType

    def __post_init__(self) -> None:
        if self.bucket_size is None or self.bucket_size < 1:
            raise ValueError(f"The column {self.column_name!r} needs at least one bucket, not {self.bucket_size}.")
        if self.dtype != tf.string and not self.dtype.is_integer:
            raise ValueError(f"The column {self.column_name!r} must hold strings or integers, not {self.dtype.name}.")

    @property
    def name(self) -> str:
        return self.column_name

    @property
    def is_integerized(self) -> bool:
        return isinstance(self, _SparseColumnIntegerized)

    @property
    def length(self) -> int:
        return self.bucket_size

    @property
    def lookup_config(self) -> _LookupConfig | None:
        return None

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return {self.column_name: tf.io.VarLenFeature(self.dtype)}

    @abc.abstractmethod
    def _ids(self, feature: tf.SparseTensor) -> tf.SparseTensor: ...

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        return self._ids(as_sparse(inputs.get(self.column_name)))


@dataclass(frozen=True)
class _SparseColumnHashed(SparseColumn):
    hash_keys: tuple[tuple[int, int], ...]

    def _ids(self, feature: tf.SparseTensor) -> tf.SparseTensor:
        text = feature.values if feature.dtype == tf.string else tf.as_string(feature.values)
        if not self.hash_keys:
            return feature.with_values(tf.strings.to_hash_bucket_fast(text, self.bucket_size))
        hashed = [tf.strings.to_hash_bucket_strong(text, self.bucket_size, list(key)) for key in self.hash_keys]
        return tf.sparse.concat(1, [feature.with_values(ids) for ids in hashed])


@dataclass(frozen=True)
class _SparseColumnIntegerized(SparseColumn):
    def _ids(self, feature: tf.SparseTensor) -> tf.SparseTensor:
        return feature.with_values(tf.cast(feature.values, tf.int64) % self.bucket_size)


@dataclass(frozen=True)
class _SparseColumnKeys(SparseColumn):
    keys: tuple[Any, ...]
    default_value: int

    @property
    def lookup_config(self) -> _LookupConfig:
        return _LookupConfig(None, self.keys, 0, len(self.keys), self.default_value)

    def _ids(self, feature: tf.SparseTensor) -> tf.SparseTensor:
        table = lookup_ops.index_table_from_tensor(self.keys, default_value=self.default_value, dtype=self.dtype)
        return table.lookup(feature)


@dataclass(frozen=True)
class _SparseColumnVocabulary(SparseColumn):
    vocabulary_file: str
    num_oov_buckets: int
    default_value: int

    @property
    def lookup_config(self) -> _LookupConfig:
        size = self.bucket_size - self.num_oov_buckets
        return _LookupConfig(self.vocabulary_file, None, self.num_oov_buckets, size, self.default_value)

    def _ids(self, feature: tf.SparseTensor) -> tf.SparseTensor:
        size = self.lookup_config.vocab_size
        table = lookup_ops.index_table_from_file(self.vocabulary_file, self.num_oov_buckets, size, self.default_value)
        text = feature.values if feature.dtype == tf.string else tf.as_string(feature.values)
        return feature.with_values(table.lookup(text))


@dataclass(frozen=True)
class _WeightedSparseColumn(IdColumn):
    sparse_id_column: Any
    weight_column_name: str
    dtype: tf.DType

    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}_weighted_by_{self.weight_column_name}"

    @property
    def length(self) -> int:
        return self.sparse_id_column.length

    @property
    def lookup_config(self) -> _LookupConfig | None:
        return self.sparse_id_column.lookup_config

    @property
    def combiner(self) -> str:  # type: ignore[override]
        return self.sparse_id_column.combiner

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return {**self.sparse_id_column.config, self.weight_column_name: tf.io.VarLenFeature(self.dtype)}

    def _transform_feature(self, inputs: Any) -> tuple[tf.SparseTensor, tf.SparseTensor]:
        weights = core._to_sparse_input_and_drop_ignore_values(inputs.get(self.weight_column_name), 0)
        return inputs.get(self.sparse_id_column), tf.cast(weights, tf.float32)

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.IdWeightPair(*inputs.get(self))


@dataclass(frozen=True)
class _CrossedColumn(IdColumn):
    columns: tuple[Any, ...]
    hash_bucket_size: int
    hash_key: int | None
    combiner: str
    ckpt_to_load_from: str | None
    tensor_name_in_ckpt: str | None

    @property
    def name(self) -> str:
        return "_X_".join(column.name for column in self.columns)

    @property
    def length(self) -> int:
        return self.hash_bucket_size

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return {key: spec for column in self.columns for key, spec in column.config.items()}

    def _sources(self, inputs: Any) -> list[Any]:
        """What is crossed: raw features, and the ids of buckets."""
        sources = []
        for column in self.columns:
            if isinstance(column, _CrossedColumn):
                sources += column._sources(inputs)
            elif isinstance(column, SparseColumn):
                sources.append(inputs.get(column.name))
            else:
                sources.append(column._get_sparse_tensors(inputs).id_tensor)
        return sources

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        return hashed_cross(self._sources(inputs), self.hash_bucket_size, self.hash_key)


def check_checkpoint_source(ckpt_to_load_from: str | None, tensor_name_in_ckpt: str | None) -> None:
    if (ckpt_to_load_from is None) != (tensor_name_in_ckpt is None):
        raise ValueError("Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither.")


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: tf.DType = tf.string, hash_keys: Any = None
) -> IdColumn:
    """Ids by hashing. With `hash_keys`, pairs of integers, each value gets one id for each pair."""
    if hash_keys is not None and not (
        isinstance(hash_keys, list) and hash_keys and all(isinstance(k, list) and len(k) == 2 for k in hash_keys)
    ):
        raise ValueError(f"hash_keys must be a list of lists of two integers, not {hash_keys!r}.")
    return _SparseColumnHashed(column_name, hash_bucket_size, combiner, dtype, tuple(map(tuple, hash_keys or ())))


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: tf.DType = tf.int64
) -> IdColumn:
    """Integers as ids, modulo `bucket_size`."""
    if not dtype.is_integer:
        raise ValueError(f"The column {column_name!r} must hold integers, not {dtype.name}.")
    return _SparseColumnIntegerized(column_name, bucket_size, combiner, dtype)


def sparse_column_with_keys(
    column_name: str, keys: Sequence[Any], default_value: int = -1, combiner: str = "sum", dtype: tf.DType = tf.string
) -> IdColumn:
    """Ids by the place in `keys`."""
    return _SparseColumnKeys(column_name, len(keys), combiner, dtype, tuple(keys), default_value)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: str,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: tf.DType = tf.string,
) -> IdColumn:
    """Ids by the line in a file."""
    if vocab_size is None:
        raise ValueError(f"The column {column_name!r} needs vocab_size.")
    size = vocab_size + num_oov_buckets
    return _SparseColumnVocabulary(column_name, size, combiner, dtype, vocabulary_file, num_oov_buckets, default_value)


def weighted_sparse_column(sparse_id_column: Any, weight_column_name: str, dtype: tf.DType = tf.float32) -> IdColumn:
    """The ids of `sparse_id_column`, each with a weight from another feature."""
    if not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"The weights {weight_column_name!r} must be numbers, not {dtype.name}.")
    return _WeightedSparseColumn(sparse_id_column, weight_column_name, dtype)


def crossed_column(
    columns: Iterable[Any],
    hash_bucket_size: int,
    combiner: str = "sum",
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    hash_key: int | None = None,
) -> IdColumn:
    """Hashed combinations of sparse, bucketized and crossed columns."""
    parts = list(columns)
    for column in parts:
        if not isinstance(column, IdColumn) or isinstance(column, _WeightedSparseColumn):
            raise TypeError(f"Only sparse, bucketized and crossed columns can be crossed, not {column!r}.")
    if len(parts) < 2 or hash_bucket_size < 2:
        raise ValueError("A crossed column needs at least two columns and two buckets.")
    check_checkpoint_source(ckpt_to_load_from, tensor_name_in_ckpt)
    by_name = tuple(sorted(parts, key=lambda column: column.name))
    return _CrossedColumn(by_name, hash_bucket_size, hash_key, combiner, ckpt_to_load_from, tensor_name_in_ckpt)
