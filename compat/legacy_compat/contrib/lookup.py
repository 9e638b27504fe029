"""The functions of tf.contrib.lookup whose arguments are not those of TensorFlow's own."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import lookup_ops


class HashTable(lookup_ops.StaticHashTableV1):
    """A table that is filled once. Tables with the same `shared_name` are one table."""

    def __init__(self, initializer: Any, default_value: Any, shared_name: str | None = None, name: Any = None) -> None:
        self._chosen_name = shared_name
        super().__init__(initializer, default_value, name)

    def _create_resource(self) -> Any:
        self._shared_name: str = self._chosen_name or self._shared_name
        return super()._create_resource()

    @property
    def init(self) -> tf.Operation:
        return self.initializer


def index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: Any = lookup_ops.FastHashSpec,
    dtype: tf.DType = tf.string,
    name: str | None = None,
) -> Any:
    """A table from each element of `mapping` to its position."""
    return lookup_ops.index_table_from_tensor(mapping, num_oov_buckets, default_value, hasher_spec, dtype, name)


def index_to_string_table_from_tensor(mapping: Any, default_value: str = "UNK", name: str | None = None) -> Any:
    """A table from each position in `mapping` to its element."""
    return lookup_ops.index_to_string_table_from_tensor(mapping, default_value, name)


def string_to_index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: Any = lookup_ops.FastHashSpec,
    name: str | None = None,
) -> Any:
    options = (num_oov_buckets, vocab_size, default_value, hasher_spec, tf.string, name)
    return lookup_ops.index_table_from_file(vocabulary_file, *options)


def string_to_index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: Any = lookup_ops.FastHashSpec,
    name: str | None = None,
) -> Any:
    return index_table_from_tensor(mapping, num_oov_buckets, default_value, hasher_spec, name=name)


def string_to_index(tensor: Any, mapping: Any, default_value: int = -1, name: str | None = None) -> Any:
    return index_table_from_tensor(mapping, default_value=default_value, name=name).lookup(tensor)


def index_to_string(tensor: Any, mapping: Any, default_value: str = "UNK", name: str | None = None) -> Any:
    return index_to_string_table_from_tensor(mapping, default_value, name).lookup(tensor)
