"""Feature crosses, and embeddings whose components are hashed into one pool of weights."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.layers.feature_columns.crossing import hashed_cross

_COMBINERS = {"sum": tf.sparse.segment_sum, "mean": tf.sparse.segment_mean, "sqrtn": tf.sparse.segment_sqrt_n}


def sparse_feature_cross(
    inputs: list[Any], hashed_output: bool = False, num_buckets: int = 0, name: Any = None, hash_key: int | None = None
) -> tf.SparseTensor:
    """Each combination of one value from every input: as joined strings, or hashed."""
    if not isinstance(inputs, list) or not all(isinstance(part, (tf.Tensor, tf.SparseTensor)) for part in inputs):
        raise TypeError("inputs must be a list of Tensors and SparseTensors.")
    with tf.name_scope(name, "SparseFeatureCross"):
        if hashed_output:
            return hashed_cross(inputs, num_buckets or tf.int64.max, hash_key)
        return tf.sparse.cross(inputs)


def scattered_embedding_lookup(
    params: Any, values: Any, dimension: int, name: str | None = None, hash_key: int | None = None
) -> tf.Tensor:
    """A vector for each value, whose components come from the vector, or list of vectors, `params`."""
    if not dimension or dimension < 0:
        raise ValueError(f"dimension must be positive, not {dimension}.")
    with tf.name_scope(name, "scattered_embedding_lookup"):
        pools = list(params) if isinstance(params, list) or hasattr(params, "_get_variable_list") else [params]
        size = sum(pool.shape.with_rank(1).as_list()[0] for pool in pools)
        values = tf.convert_to_tensor(values)
        components = tf.tile([tf.range(dimension, dtype=tf.int64)], [tf.size(values), 1])
        places = hashed_cross([components, tf.reshape(values, [-1, 1])], size, hash_key).values
        return tf.reshape(tf.nn.embedding_lookup(pools, places, "div"), tf.concat([tf.shape(values), [dimension]], 0))


def scattered_embedding_lookup_sparse(
    params: Any,
    sparse_values: tf.SparseTensor,
    dimension: int,
    combiner: str | None = None,
    default_value: Any = None,
    name: str | None = None,
    hash_key: int | None = None,
) -> tf.Tensor:
    """Combines each row's scattered embeddings, by their mean unless told otherwise."""
    if not isinstance(sparse_values, tf.SparseTensor):
        raise TypeError(f"sparse_values must be a SparseTensor, not {type(sparse_values).__name__}.")
    if combiner not in (None, *_COMBINERS):
        raise ValueError(f"combiner must be one of {', '.join(_COMBINERS)}, not {combiner!r}.")
    if default_value is None:  # What empty rows got in 1.15, which trained weights depend on.
        default_value = "6ZxWzWOHxZ" if sparse_values.dtype == tf.string else 1288896567
    with tf.name_scope(name, "scattered_embedding_lookup_sparse"):
        filled, _ = tf.sparse.fill_empty_rows(sparse_values, default_value)
        distinct, positions = tf.unique(filled.values)
        vectors = scattered_embedding_lookup(params, distinct, dimension, hash_key=hash_key)
        return _COMBINERS[combiner or "mean"](vectors, positions, tf.cast(filled.indices[:, 0], tf.int32))
