"""Stochastic dual coordinate ascent on a linear model's variables, over TensorFlow's SDCA kernel."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train.estimator.canned import columns


class SparseFeatures(NamedTuple):
    example_indices: tf.Tensor
    feature_indices: tf.Tensor
    feature_values: tf.Tensor | None  # None stands for ones


class Batch(NamedTuple):
    dense: Sequence[tf.Tensor]
    sparse: Sequence[SparseFeatures]
    labels: tf.Tensor
    weights: tf.Tensor
    ids: tf.Tensor


class Settings(NamedTuple):
    loss_type: str
    l1: float
    l2: float
    partitions: int
    shards: int
    adaptive: bool


def summed_pairs(ids_and_weights: tuple[tf.SparseTensor, tf.SparseTensor | None], size: int) -> SparseFeatures:
    """Each pair of an example and a valid id once, as the kernel requires, with the sum of its weights."""
    ids, weights = ids_and_weights
    valid = ids.values >= 0
    values = tf.ones_like(ids.values, tf.float32) if weights is None else tf.cast(weights.values, tf.float32)
    codes = ids.indices[:, 0] * size + tf.cast(ids.values, tf.int64)
    pairs, positions = tf.unique(tf.boolean_mask(codes, valid))
    sums = tf.math.unsorted_segment_sum(tf.boolean_mask(values, valid), positions, tf.size(pairs))
    return SparseFeatures(pairs // size, pairs % size, sums)


class Weights:
    """A weight variable, and its copy before L1 shrinkage, on which the solver works."""

    def __init__(self, variable: Any, suffix: str = "_unshrunk") -> None:
        self.parts = list(variable) if isinstance(variable, list) else columns.parts_of(variable)
        self.unshrunk = []
        for part in self.parts:
            with tf.device(part.device):
                zeros = tf.zeros(part.shape)
                self.unshrunk.append(tf.Variable(zeros, False, name=part.op.name + suffix, use_resource=True))
        sizes = [part.shape.as_list()[0] for part in self.parts]
        self._bounds = list(itertools.pairwise([0, *itertools.accumulate(sizes)]))

    def shrunk(self) -> tf.Tensor:
        return tf.reshape(tf.concat(self.parts, 0), [-1])

    def read(self, ids: tf.Tensor | None = None) -> tf.Tensor:
        if ids is None:
            return tf.reshape(tf.concat(self.unshrunk, 0), [-1])
        return tf.reshape(tf.nn.embedding_lookup(self.unshrunk, ids, partition_strategy="div"), [-1])

    def add(self, changes: tf.Tensor, ids: tf.Tensor | None = None) -> Any:
        updates = []
        for part, (start, end) in zip(self.unshrunk, self._bounds):
            if ids is None:
                updates.append(part.assign_add(tf.reshape(changes[start:end], part.shape)))
            else:
                own = (ids >= start) & (ids < end)
                rows = tf.reshape(tf.boolean_mask(changes, own), [-1, *part.shape.as_list()[1:]])
                updates.append(tf.scatter_add(part, tf.boolean_mask(ids, own) - start, rows))
        return tf.group(updates)


class ShardedTable:
    """Hash tables that share out whole-number keys, or vectors of them, by the first number's remainder."""

    def __init__(
        self,
        key_dtype: tf.DType,
        value_dtype: tf.DType,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        num_shards: int = 1,
        checkpoint: bool = True,
        name: str = "ShardedMutableHashTable",
    ) -> None:
        shared = key_dtype, value_dtype, default_value, empty_key, deleted_key
        self.table_shards = [
            tf.lookup.experimental.DenseHashTable(
                *shared, name=f"{name}-{n + 1}-of-{num_shards}", checkpoint=checkpoint
            )
            for n in range(num_shards)
        ]

    def _split(self, values: tf.Tensor, keys: tf.Tensor) -> list[tf.Tensor]:
        first = keys if keys.shape.rank == 1 else keys[:, 0]
        count = len(self.table_shards)
        return tf.dynamic_partition(values, tf.cast(first % count, tf.int32), count)

    def lookup(self, keys: tf.Tensor) -> tf.Tensor:
        found = [table.lookup(own) for table, own in zip(self.table_shards, self._split(keys, keys))]
        joined = tf.dynamic_stitch(self._split(tf.range(tf.shape(keys)[0]), keys), found)
        joined.set_shape(keys.shape[:1].concatenate(joined.shape[1:]))
        return joined

    def insert(self, keys: tf.Tensor, values: tf.Tensor) -> Any:
        shares = zip(self.table_shards, self._split(keys, keys), self._split(values, keys))
        return tf.group([table.insert(own_keys, own_values) for table, own_keys, own_values in shares])

    def size(self) -> tf.Tensor:
        return tf.add_n([table.size() for table in self.table_shards])

    def export_sharded(self) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        exports = [table.export() for table in self.table_shards]
        return [keys for keys, _ in exports], [values for _, values in exports]


class Solver:
    def __init__(self, dense: Sequence[Weights], sparse: Sequence[Weights], settings: Settings) -> None:
        if settings.l1 < 0 or settings.l2 <= 0:
            raise ValueError(f"SDCA needs L1 >= 0 and L2 > 0, but they are {settings.l1} and {settings.l2}.")
        self.dense = dense
        self.sparse = sparse
        self._settings = settings
        # Four numbers for each example seen: its dual, primal loss, dual loss and weight.
        self._duals = ShardedTable(tf.int64, tf.float32, [0.0] * 4, [0, 0], [1, 1], settings.shards)
        tf.summary.scalar("approximate_duality_gap", self.approximate_duality_gap())
        tf.summary.scalar("examples_seen", self._duals.size())

    def step(self, batch: Batch, global_step: tf.Variable | None) -> Any:
        keys = tf.raw_ops.SdcaFprint(input=batch.ids)
        touched = [tf.unique(found.feature_indices).y for found in batch.sparse]
        new_duals, sparse_changes, dense_changes = tf.raw_ops.SdcaOptimizerV2(
            sparse_example_indices=[found.example_indices for found in batch.sparse],
            sparse_feature_indices=[found.feature_indices for found in batch.sparse],
            sparse_feature_values=list(map(values_of, batch.sparse)),
            dense_features=batch.dense,
            example_weights=batch.weights,
            example_labels=batch.labels,
            sparse_indices=touched,
            sparse_weights=[weights.read(ids) for weights, ids in zip(self.sparse, touched)],
            dense_weights=[weights.read() for weights in self.dense],
            example_state_data=self._duals.lookup(keys),
            loss_type=self._settings.loss_type,
            l1=self._settings.l1,
            l2=self._settings.l2,
            num_loss_partitions=self._settings.partitions,
            num_inner_iterations=1,
            adaptive=self._settings.adaptive,
        )
        updates = [self._duals.insert(keys, new_duals)]
        updates += [weights.add(change, ids) for weights, ids, change in zip(self.sparse, touched, sparse_changes)]
        updates += [weights.add(change) for weights, change in zip(self.dense, dense_changes)]
        with tf.control_dependencies(updates):
            return tf.no_op() if global_step is None else tf.assign_add(global_step, 1).op

    def update_weights(self, train_op: Any) -> Any:
        """After `train_op`, sets the model's weights to the solver's, shrunk towards zero."""
        updates = []
        shrinkage = self._settings.l1 / self._settings.l2
        with tf.control_dependencies([train_op]):
            for weights in (*self.dense, *self.sparse):
                for part, unshrunk in zip(weights.parts, weights.unshrunk):
                    value = unshrunk.read_value()
                    updates.append(part.assign(tf.sign(value) * tf.maximum(tf.abs(value) - shrinkage, 0)))
        return tf.group(updates)

    def penalty(self, l2: float) -> tf.Tensor:
        flat = tf.cast(tf.concat([weights.shrunk() for weights in (*self.dense, *self.sparse)], 0), tf.float64)
        return self._settings.l1 * tf.reduce_sum(tf.abs(flat)) + l2 * tf.reduce_sum(tf.square(flat))

    def approximate_duality_gap(self) -> tf.Tensor:
        with tf.name_scope("duality_gap"):
            rows = tf.concat(self._duals.export_sharded()[1], 0)
            _, primal, dual, weight = tf.unstack(tf.reduce_sum(tf.cast(rows, tf.float64), 0), 4)
            return (primal + dual + self.penalty(self._settings.l2)) / weight


def values_of(features: SparseFeatures) -> tf.Tensor:
    is_absent = features.feature_values is None
    return tf.ones_like(features.feature_indices, tf.float32) if is_absent else features.feature_values
