"""The SDCA optimizer of the linear estimators."""

from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import FeatureColumn, Nest, Opaque, Variable
from legacy_train.estimator.canned import columns
from legacy_train.estimator.canned.sdca_solver import Batch, Settings, Solver, Weights, summed_pairs
from legacy_train.estimator.heads import checks
from legacy_train.estimator.heads.classification import Binary
from legacy_train.estimator.heads.regression import Regression


class LinearSDCA:
    """An optimizer for `LinearClassifier` with two classes and `LinearRegressor` with one label.

    The string feature `example_id_column` must tell the examples apart.
    """

    def __init__(
        self,
        example_id_column: str,
        num_loss_partitions: int = 1,
        num_table_shards: int | None = None,
        symmetric_l1_regularization: float = 0.0,
        symmetric_l2_regularization: float = 1.0,
        adaptive: bool = False,
    ) -> None:
        self._example_id_column = example_id_column
        self._partitions = num_loss_partitions
        self._shards = num_table_shards or 1
        self._l1 = symmetric_l1_regularization
        self._l2 = symmetric_l2_regularization
        self._adaptive = adaptive

    def get_train_step(
        self,
        state_manager: Opaque,
        weight_column_name: str | FeatureColumn,
        loss_type: str,
        feature_columns: Iterable[Any],
        features: Nest,
        targets: tf.Tensor,
        bias_var: Variable,
        global_step: tf.Variable,
    ) -> tuple[Solver, Any]:
        """The solver, and the op for one step of it. `solver.update_weights(op)` also updates the model."""
        if self._example_id_column not in features:
            raise ValueError(f"SDCA's example_id_column {self._example_id_column!r} is not among the features.")
        labels = tf.cast(tf.reshape(targets, [-1]), tf.float32)
        state = columns.ColumnState(features)
        dense, sparse = {Weights(bias_var): tf.ones_like(labels)[:, None]}, {}
        for column in columns.in_order(feature_columns):
            weights = Weights(state_manager.get_variable(column, "weights"))
            if columns.is_categorical(column):
                sparse[weights] = summed_pairs(
                    column.get_sparse_tensors(state.cache, state_manager), column.num_buckets
                )
            else:
                dense[weights] = tf.reshape(column.get_dense_tensor(state.cache, state_manager), [tf.size(labels), -1])
        example_weights = tf.ones_like(labels)
        if weight_column_name:
            example_weights = tf.reshape(checks.column_values(features, weight_column_name), [-1])

        settings = Settings(loss_type, self._l1, self._l2, self._partitions, self._shards, self._adaptive)
        solver = Solver(list(dense), list(sparse), settings)
        ids = tf.reshape(features[self._example_id_column], [-1])
        batch = Batch(list(dense.values()), list(sparse.values()), labels, example_weights, ids)
        return solver, solver.step(batch, global_step)


def loss_type_of(head: Any, feature_columns: Iterable[Any], sparse_combiner: str) -> str:
    """The kernel's name for the head's loss. Raises if SDCA cannot train this model."""
    task = getattr(head, "_task", None)
    if not isinstance(task, (Binary, Regression)) or task.logits_dimension != 1 or task.loss_fn:
        raise ValueError("SDCA trains only a classifier with two classes, or a regressor with one label.")
    if sparse_combiner != "sum":
        raise ValueError(f"SDCA needs sparse_combiner='sum', not {sparse_combiner!r}.")
    if not columns.are_current(feature_columns):
        raise ValueError("SDCA needs columns from tf.feature_column, and no shared_embedding_columns.")
    return "logistic_loss" if isinstance(task, Binary) else "squared_loss"
