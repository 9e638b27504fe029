"""The SDCA solver for a model that is given as dicts of tensors, variables and options."""

from collections.abc import Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator.canned import sdca_solver
from legacy_train.estimator.canned.sdca_solver import Batch, Settings, Solver, SparseFeatures, Weights

Examples = Mapping[str, Any]


def _margins(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    return tf.nn.relu(1 - (2 * labels - 1) * logits)


# For each kind of loss: what a prediction is, and an example's loss. The smooth hinge is reported as the plain one.
_KINDS = {
    "logistic_loss": (tf.sigmoid, lambda y, x: tf.nn.sigmoid_cross_entropy_with_logits(labels=y, logits=x)),
    "squared_loss": (tf.identity, lambda y, x: tf.square(y - x) / 2),
    "hinge_loss": (tf.identity, _margins),
    "smooth_hinge_loss": (tf.identity, _margins),
    "poisson_loss": (tf.exp, lambda y, x: tf.exp(x) - y * x),
}


def _require(given: Mapping[str, Any] | None, what: str, keys: str) -> None:
    if missing := [key for key in keys.split() if (given or {}).get(key) is None]:
        raise ValueError(f"SDCA's {what} lack {', '.join(missing)}.")


def _floats(values: Any) -> tf.Tensor:
    return tf.cast(values, tf.float32)


class SparseFeatureColumn(SparseFeatures):
    """For each entry: its example, its feature and, unless all are 1, its value."""

    def __new__(cls, example_indices: Any, feature_indices: Any, feature_values: Any) -> "SparseFeatureColumn":
        indices = (tf.convert_to_tensor(one, tf.int64) for one in (example_indices, feature_indices))
        values = None if feature_values is None else tf.convert_to_tensor(feature_values, tf.float32)
        return tuple.__new__(cls, (*indices, values))


class EstimatorsSdcaModel:
    """Run `minimize()` many times, and then `update_weights(op)` to bring the result into the variables."""

    _least_l2 = 0.0
    _suffix = "_unshrunk"

    def __init__(self, examples: Examples, variables: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        _require(examples, "examples", "example_labels example_weights example_ids sparse_features dense_features")
        _require(variables, "variables", "sparse_features_weights dense_features_weights")
        _require(options, "options", "loss_type symmetric_l1_regularization symmetric_l2_regularization")
        if options["loss_type"] not in _KINDS:
            raise ValueError(f"SDCA's loss_type must be one of {', '.join(_KINDS)}, not {options['loss_type']!r}.")
        self._examples = examples
        self._link, self._losses = _KINDS[options["loss_type"]]
        self._stated_l2 = options["symmetric_l2_regularization"]
        settings = Settings(
            options["loss_type"],
            l1=options["symmetric_l1_regularization"],
            l2=max(self._stated_l2, self._least_l2) if self._stated_l2 >= 0 else self._stated_l2,
            partitions=options.get("num_loss_partitions", 1),
            shards=options.get("num_table_shards") or 1,
            adaptive=options.get("adaptive", True),
        )
        sparse = [Weights(one, self._suffix) for one in variables["sparse_features_weights"]]
        dense = [Weights(one, self._suffix) for one in variables["dense_features_weights"]]
        self._solver = Solver(dense, sparse, settings)

    def _logits(self, examples: Examples) -> tf.Tensor:
        _require(examples, "examples", "example_labels sparse_features dense_features")
        count = tf.size(examples["example_labels"])
        logits = tf.zeros([count])
        for features, weights in zip(examples["sparse_features"], self._solver.sparse):
            products = tf.gather(weights.shrunk(), features.feature_indices) * sdca_solver.values_of(features)
            logits += tf.math.unsorted_segment_sum(products, features.example_indices, count)
        for features, weights in zip(examples["dense_features"], self._solver.dense):
            logits += tf.linalg.matvec(_floats(features), weights.shrunk())
        return logits

    def predictions(self, examples: Examples) -> tf.Tensor:
        return self._link(self._logits(examples))

    def minimize(self, global_step: tf.Variable | None = None, name: str | None = None) -> Any:
        given = self._examples
        with tf.name_scope(name, "sdca/minimize"):
            batch = Batch(
                dense=list(map(_floats, given["dense_features"])),
                sparse=given["sparse_features"],
                labels=_floats(given["example_labels"]),
                weights=_floats(given["example_weights"]),
                ids=given["example_ids"],
            )
            return self._solver.step(batch, global_step)

    def update_weights(self, train_op: Any) -> Any:
        return self._solver.update_weights(train_op)

    def approximate_duality_gap(self) -> tf.Tensor:
        return self._solver.approximate_duality_gap()

    def unregularized_loss(self, examples: Examples) -> tf.Tensor:
        _require(examples, "examples", "example_weights")
        weights = tf.cast(examples["example_weights"], tf.float64)
        losses = self._losses(
            *(tf.cast(one, tf.float64) for one in (examples["example_labels"], self._logits(examples)))
        )
        return tf.reduce_sum(weights * losses) / tf.reduce_sum(weights)

    def regularized_loss(self, examples: Examples) -> tf.Tensor:
        loss = self.unregularized_loss(examples)
        total_weight = tf.reduce_sum(tf.cast(examples["example_weights"], tf.float64))
        return loss + self._solver.penalty(self._stated_l2 / 2) / total_weight


class SdcaModel(EstimatorsSdcaModel):
    """That of tf.contrib, whose solver takes an L2 strength below 1 as 1."""

    _least_l2 = 1.0
    _suffix = "_unshrinked/SDCAOptimizer"
