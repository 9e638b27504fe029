"""SDCA as the optimizer of a linear model of `tf.contrib.learn`."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.layers.feature_columns.categorical import IdColumn, builder_of
from legacy_compat.contrib.linear_optimizer.model import SdcaModel
from legacy_train.estimator.canned.sdca_solver import summed_pairs


@dataclasses.dataclass(frozen=True)
class SDCAOptimizer:
    """The string feature `example_id_column` must tell the examples apart."""

    example_id_column: str
    num_loss_partitions: int = 1
    num_table_shards: int | None = None
    symmetric_l1_regularization: float = 0.0
    symmetric_l2_regularization: float = 1.0
    adaptive: bool = True
    partitioner: Any = None

    def get_name(self) -> str:
        return "SDCAOptimizer"

    def get_train_step(
        self,
        columns_to_variables: Mapping[Any, list[tf.Variable]],
        weight_column_name: str | None,
        loss_type: str,
        features: Mapping[Any, Any],
        targets: tf.Tensor,
        global_step: tf.Variable,
    ) -> tuple[SdcaModel, Any]:
        if self.example_id_column not in features:
            raise ValueError(f"SDCA's example_id_column {self.example_id_column!r} is not among the features.")
        labels = tf.cast(tf.reshape(targets, [-1]), tf.float32)
        builder = builder_of(features)
        sparse = [column for column in columns_to_variables if isinstance(column, IdColumn)]
        dense = [column for column in columns_to_variables if not isinstance(column, IdColumn)]
        examples = {
            "sparse_features": [summed_pairs(one._get_sparse_tensors(builder), one._num_buckets) for one in sparse],
            "dense_features": [tf.reshape(builder.get(one), [tf.size(labels), -1]) for one in dense],
            "example_labels": labels,
            "example_weights": tf.reshape(features[weight_column_name], [-1])
            if weight_column_name
            else tf.ones_like(labels),
            "example_ids": tf.reshape(features[self.example_id_column], [-1]),
        }
        variables = {
            "sparse_features_weights": [columns_to_variables[column] for column in sparse],
            "dense_features_weights": [columns_to_variables[column] for column in dense],
        }
        model = SdcaModel(examples, variables, {**vars(self), "loss_type": loss_type})
        return model, model.minimize(global_step)
