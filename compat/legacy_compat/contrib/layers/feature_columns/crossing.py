"""Hashed feature crosses, with the hash of a kernel that TensorFlow no longer has."""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MIXER = 0x9E3779B97F4A7800 - 2**64


def _rows(feature: Any, batch_size: tf.Tensor) -> tf.RaggedTensor:
    """Each example's values as integers: strings give their fingerprints."""
    if isinstance(feature, tf.SparseTensor):
        rows = tf.RaggedTensor.from_value_rowids(feature.values, feature.indices[:, 0], batch_size, validate=False)
    else:
        rows = tf.RaggedTensor.from_tensor(feature)
    if rows.dtype == tf.string:
        return rows.with_values(tf.bitcast(tf.fingerprint(rows.values), tf.int64))
    return tf.cast(rows, tf.int64)


def _old_cross(features: Sequence[Any], buckets: int) -> tf.SparseTensor:
    batch_size = tf.shape(features[0], out_type=tf.int64)[0]
    examples = tf.range(batch_size)
    hashes = tf.fill([batch_size], tf.constant(SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY, tf.int64))
    # The kernel took all sparse inputs before the dense ones.
    for feature in sorted(features, key=lambda feature: not isinstance(feature, tf.SparseTensor)):
        partners = tf.gather(_rows(feature, batch_size), examples)
        examples, hashes = (tf.gather(values, partners.value_rowids()) for values in (examples, hashes))
        shifted = tf.bitwise.left_shift(hashes, 10) + tf.bitwise.right_shift(hashes, 4)
        hashes = tf.bitwise.bitwise_xor(hashes, partners.values + _MIXER + shifted)
    # The remainder of the hash read as unsigned.
    ids = (hashes % buckets + tf.cast(hashes < 0, tf.int64) * (2**64 % buckets)) % buckets
    return tf.RaggedTensor.from_value_rowids(ids, examples, batch_size, validate=False).to_sparse()


def hashed_cross(features: Sequence[Any], buckets: int, hash_key: int | None) -> tf.SparseTensor:
    """A bucket for each combination of one value from every feature. Without a key, the old hash decides it."""
    if hash_key:
        return tf.sparse.cross_hashed(list(features), buckets, hash_key)
    return _old_cross(features, buckets)
