"""Columns of numbers. As in `categorical`, the classes' names and first fields decide the order of inputs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.feature_column import feature_column as core

from legacy_compat.contrib.layers.feature_columns import categorical
from legacy_compat.contrib.layers.feature_columns.categorical import Column, IdColumn
from legacy_compat.contrib.layers.feature_columns.crossing import hashed_cross

# The word whose embedding an empty example gets, as it stands in graphs of 1.15.
_NO_WORD = "6ZxWzWOHxZ"


def model_variable(
    name: str, shape: Any, initializer: Any, collections: Any, trainable: Any, column: Any = None
) -> Any:
    """A variable, which starts from the column's checkpoint if it names one."""
    everywhere = {*(collections or ()), tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.MODEL_VARIABLES}
    variable = tf.get_variable(name, shape, tf.float32, initializer, None, trainable is not False, list(everywhere))
    if getattr(column, "ckpt_to_load_from", None):
        parts = list(variable) if hasattr(variable, "_get_variable_list") else variable
        tf.train.init_from_checkpoint(column.ckpt_to_load_from, {column.tensor_name_in_ckpt: parts})
    return variable


class DenseColumn(Column, core._DenseColumn):
    dimension: int

    @property
    def _variable_shape(self) -> tf.TensorShape:
        return tf.TensorShape([self.dimension])


@dataclass(frozen=True)
class _RealValuedColumn(DenseColumn):
    column_name: str
    dimension: int
    default_value: tuple[float, ...] | None
    dtype: tf.DType
    normalizer: Callable[[tf.Tensor], tf.Tensor] | None

    @property
    def name(self) -> str:
        return self.column_name

    @property
    def normalizer_fn(self) -> Callable[[tf.Tensor], tf.Tensor] | None:
        return self.normalizer

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        default = None if self.default_value is None else list(self.default_value)
        return {self.column_name: tf.io.FixedLenFeature([self.dimension], self.dtype, default)}

    def _transform_feature(self, inputs: Any) -> tf.Tensor:
        values = inputs.get(self.column_name)
        return tf.cast(self.normalizer(values) if self.normalizer else values, tf.float32)

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> tf.Tensor:
        return inputs.get(self)


@dataclass(frozen=True)
class _BucketizedColumn(DenseColumn, IdColumn):
    source_column: _RealValuedColumn
    boundaries: tuple[float, ...]
    combiner: str = "sum"

    @property
    def name(self) -> str:
        return f"{self.source_column.name}_bucketized"

    @property
    def length(self) -> int:
        return len(self.boundaries) + 1

    @property
    def dimension(self) -> int:  # type: ignore[override]
        return self.length * self.source_column.dimension

    @property
    def _num_buckets(self) -> int:
        return self.dimension

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return self.source_column.config

    def _transform_feature(self, inputs: Any) -> tf.Tensor:
        return tf.raw_ops.Bucketize(input=inputs.get(self.source_column), boundaries=list(self.boundaries))

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> tf.Tensor:
        return tf.one_hot(inputs.get(self), self.length)

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        width = self.source_column.dimension
        ids = tf.reshape(inputs.get(self), [-1, width]) + tf.range(width) * self.length
        return self.IdWeightPair(categorical.as_sparse(tf.cast(ids, tf.int64)), None)


@dataclass(frozen=True)
class _FromIds(DenseColumn):
    sparse_id_column: Any

    @property
    def length(self) -> int:
        return self.sparse_id_column.length

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return self.sparse_id_column._parse_example_spec

    def _transform_feature(self, inputs: Any) -> Any:
        return inputs.get(self.sparse_id_column)


@dataclass(frozen=True)
class _OneHotColumn(_FromIds):
    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}_one_hot"

    @property
    def dimension(self) -> int:  # type: ignore[override]
        return self.sparse_id_column._num_buckets

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> tf.Tensor:
        ids, weights = self.sparse_id_column._get_sparse_tensors(inputs)
        known = ids.values >= 0
        places = tf.boolean_mask(tf.concat([ids.indices[:, :-1], ids.values[:, None]], 1), known)
        amounts = tf.ones_like(ids.values, tf.float32) if weights is None else weights.values
        return tf.scatter_nd(
            places, tf.boolean_mask(amounts, known), tf.concat([ids.dense_shape[:-1], [self.dimension]], 0)
        )


@dataclass(frozen=True)
class _EmbeddingColumn(_FromIds):
    dimension: int
    combiner: str
    initializer: Any = field(compare=False, repr=False)
    ckpt_to_load_from: str | None
    tensor_name_in_ckpt: str | None
    max_norm: float | None
    trainable: bool
    shared_embedding_name: str | None = None

    def __post_init__(self) -> None:
        if self.initializer is not None and not callable(self.initializer):
            raise ValueError(f"The initializer of {self.name!r} must be callable.")
        categorical.check_checkpoint_source(self.ckpt_to_load_from, self.tensor_name_in_ckpt)

    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}{'_shared' if self.shared_embedding_name else ''}_embedding"

    def _table(self, collections: Any, trainable: Any) -> Any:
        shared = ("shared embedding", self.shared_embedding_name)
        if not self.shared_embedding_name or not tf.get_collection(shared):
            rows = self.sparse_id_column._num_buckets
            initializer = self.initializer or tf.truncated_normal_initializer(stddev=1 / math.sqrt(rows))
            name, trains = self.shared_embedding_name or "weights", self.trainable and trainable
            tf.add_to_collection(
                shared, model_variable(name, [rows, self.dimension], initializer, collections, trains, self)
            )
        return tf.get_collection(shared)[-1]

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> tf.Tensor:
        ids, weights = self.sparse_id_column._get_sparse_tensors(inputs)
        table = self._table(weight_collections, trainable)
        return tf.nn.safe_embedding_lookup_sparse(table, ids, weights, self.combiner, max_norm=self.max_norm)


@dataclass(frozen=True)
class _ScatteredEmbeddingColumn(DenseColumn):
    column_name: str
    size: int
    dimension: int
    hash_key: int | None
    combiner: str
    initializer: Any = field(compare=False, repr=False)

    @property
    def name(self) -> str:
        return f"{self.column_name}_scattered_embedding"

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return {self.column_name: tf.io.VarLenFeature(tf.string)}

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        return categorical.as_sparse(inputs.get(self.column_name))

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> tf.Tensor:
        initializer = self.initializer or tf.truncated_normal_initializer(stddev=0.1)
        pool = model_variable("weights", [self.size], initializer, weight_collections, trainable)
        feature = inputs.get(self)
        words, _ = tf.sparse.fill_empty_rows(feature, _NO_WORD if feature.dtype == tf.string else 0)
        distinct, positions = tf.unique(words.values)
        components = tf.tile([tf.range(self.dimension, dtype=tf.int64)], [tf.size(distinct), 1])
        places = hashed_cross([components, distinct[:, None]], self.size, self.hash_key).values
        vectors = tf.nn.embedding_lookup(pool, tf.reshape(places, [-1, self.dimension]), "div")
        combine = {"sum": tf.sparse.segment_sum, "mean": tf.sparse.segment_mean, "sqrtn": tf.sparse.segment_sqrt_n}
        return combine[self.combiner](vectors, positions, words.indices[:, 0])


def real_valued_column(
    column_name: str,
    dimension: int = 1,
    default_value: Any = None,
    dtype: tf.DType = tf.float32,
    normalizer: Any = None,
) -> DenseColumn:
    """`dimension` numbers for each example."""
    if not isinstance(dimension, (int, np.integer)):
        raise TypeError(f"The dimension of {column_name!r} must be an integer, not {dimension!r}.")
    if dimension < 1 or not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"The column {column_name!r} needs at least one dimension, and a numeric dtype.")
    if default_value is not None:
        values = list(default_value) if isinstance(default_value, (list, tuple)) else [default_value] * dimension
        if len(values) != dimension:
            raise ValueError(f"The default_value of {column_name!r} has {len(values)} values, and not {dimension}.")
        if not all(isinstance(value, int if dtype.is_integer else (int, float)) for value in values):
            raise TypeError(f"The default_value of {column_name!r} does not fit {dtype.name}.")
        default_value = tuple(map(int if dtype.is_integer else float, values))
    return _RealValuedColumn(column_name, dimension, default_value, dtype, normalizer)


def infer_real_valued_columns(features: Any) -> list[DenseColumn]:
    """A real-valued column for each dense feature. A lone tensor gets the name ""."""
    columns = []
    for name, values in (features if isinstance(features, Mapping) else {"": features}).items():
        if isinstance(values, tf.SparseTensor) or not (values.dtype.is_integer or values.dtype.is_floating):
            raise ValueError(f"The feature {name!r} is not dense and numeric, so its column cannot be inferred.")
        columns.append(real_valued_column(name, math.prod(values.shape.as_list()[1:]), dtype=values.dtype))
    return columns


def bucketized_column(source_column: Any, boundaries: Sequence[float]) -> DenseColumn:
    """The range between `boundaries` that each value of a real-valued column falls in."""
    if not isinstance(source_column, _RealValuedColumn):
        raise TypeError(f"Only a real_valued_column can be bucketized, not {source_column!r}.")
    if not isinstance(boundaries, (list, tuple)) or not boundaries or list(boundaries) != sorted(boundaries):
        raise ValueError(f"boundaries must be a sorted list with at least one number, not {boundaries!r}.")
    return _BucketizedColumn(source_column, tuple(sorted(set(boundaries))))


def one_hot_column(sparse_id_column: Any) -> DenseColumn:
    """How often each id occurs, or the sum of its weights."""
    return _OneHotColumn(sparse_id_column)


def embedding_column(
    sparse_id_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> DenseColumn:
    """A learned vector for each id, combined over an example's ids."""
    source = ckpt_to_load_from, tensor_name_in_ckpt
    return _EmbeddingColumn(sparse_id_column, dimension, combiner or "mean", initializer, *source, max_norm, trainable)


def shared_embedding_columns(
    sparse_id_columns: Sequence[Any],
    dimension: int,
    combiner: str = "mean",
    shared_embedding_name: str | None = None,
    initializer: Any = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> tuple[DenseColumn, ...]:
    """An embedding column for each of the given ones, all with one table."""
    if not isinstance(sparse_id_columns, (list, tuple)) or not all(isinstance(c, IdColumn) for c in sparse_id_columns):
        raise TypeError(f"sparse_id_columns must be a list of sparse columns, not {sparse_id_columns!r}.")
    if len({column.length for column in sparse_id_columns}) != 1:
        raise ValueError("Columns that share an embedding must have the same number of ids, and there must be one.")
    names = sorted(column.name for column in sparse_id_columns)
    if len(names) > 3:
        names[3:] = [f"plus_{len(names) - 3}_others"]
    name = shared_embedding_name or ("_".join([*names, "shared_embedding"]) if len(names) > 1 else None)
    settings = dimension, combiner or "mean", initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable
    return tuple(_EmbeddingColumn(column, *settings, name) for column in sparse_id_columns)


def scattered_embedding_column(
    column_name: str, size: int, dimension: int, hash_key: int | None, combiner: str = "mean", initializer: Any = None
) -> DenseColumn:
    """An embedding whose components are hashed into one pool of `size` numbers."""
    if dimension < 1 or size < 1 or combiner not in ("mean", "sqrtn", "sum"):
        raise ValueError(f"{column_name!r} needs a positive size and dimension, and the combiner mean, sqrtn or sum.")
    return _ScatteredEmbeddingColumn(column_name, size, dimension, hash_key, combiner, initializer)
