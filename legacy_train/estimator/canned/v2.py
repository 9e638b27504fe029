"""The canned estimators with TensorFlow 2's signatures: losses are averaged, and optimizers come from Keras."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import AnyHead, FeatureColumn, Function, OptimizerLike, Path
from legacy_train.estimator.canned import baseline, combined, dnn, linear
from legacy_train.estimator.canned.family import V2
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.heads.v2 import MEAN_OVER_BATCH, RegressionHead, classifier_head
from legacy_train.estimator.run_config import RunConfig
from legacy_train.warm_start import WarmStartSettings

Vocabulary = Sequence[str] | None


class BaselineClassifier(Estimator):
    """A classifier that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Path | None = None,
        n_classes: int = 2,
        weight_column: str | FeatureColumn | None = None,
        label_vocabulary: Vocabulary = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        model_fn = baseline.model_fn(V2, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class BaselineRegressor(Estimator):
    """A regressor that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Path | None = None,
        label_dimension: int = 1,
        weight_column: str | FeatureColumn | None = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        model_fn = baseline.model_fn(V2, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class BaselineEstimator(Estimator):
    """A model for any head that ignores the features, and learns the average label."""

    def __init__(
        self,
        head: AnyHead,
        model_dir: Path | None = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
    ) -> None:
        model_fn = baseline.model_fn(V2, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class LinearClassifier(Estimator):
    """A linear classifier."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        n_classes: int = 2,
        weight_column: str | FeatureColumn | None = None,
        label_vocabulary: Vocabulary = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        model_fn = linear.model_fn(V2, head, feature_columns, optimizer, sparse_combiner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class LinearRegressor(Estimator):
    """A linear regressor."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        label_dimension: int = 1,
        weight_column: str | FeatureColumn | None = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        model_fn = linear.model_fn(V2, head, feature_columns, optimizer, sparse_combiner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class LinearEstimator(Estimator):
    """A linear model for any head."""

    def __init__(
        self,
        head: AnyHead,
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        optimizer: OptimizerLike = "Ftrl",
        config: RunConfig | None = None,
        sparse_combiner: str = "sum",
        warm_start_from: Path | WarmStartSettings | None = None,
    ) -> None:
        model_fn = linear.model_fn(V2, head, feature_columns, optimizer, sparse_combiner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNClassifier(Estimator):
    """A feed-forward classifier."""

    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        n_classes: int = 2,
        weight_column: str | FeatureColumn | None = None,
        label_vocabulary: Vocabulary = None,
        optimizer: OptimizerLike = "Adagrad",
        activation_fn: Function | None = tf.nn.relu,
        dropout: float | None = None,
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        batch_norm: bool = False,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        network = dnn.Network(hidden_units, feature_columns, activation_fn, dropout, batch_norm)
        model_fn = dnn.model_fn(V2, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNRegressor(Estimator):
    """A feed-forward regressor."""

    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        label_dimension: int = 1,
        weight_column: str | FeatureColumn | None = None,
        optimizer: OptimizerLike = "Adagrad",
        activation_fn: Function | None = tf.nn.relu,
        dropout: float | None = None,
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        batch_norm: bool = False,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        network = dnn.Network(hidden_units, feature_columns, activation_fn, dropout, batch_norm)
        model_fn = dnn.model_fn(V2, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNEstimator(Estimator):
    """A feed-forward model for any head."""

    def __init__(
        self,
        head: AnyHead,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Path | None = None,
        optimizer: OptimizerLike = "Adagrad",
        activation_fn: Function | None = tf.nn.relu,
        dropout: float | None = None,
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        batch_norm: bool = False,
    ) -> None:
        network = dnn.Network(hidden_units, feature_columns, activation_fn, dropout, batch_norm)
        model_fn = dnn.model_fn(V2, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedClassifier(Estimator):
    """A wide and deep classifier."""

    def __init__(
        self,
        model_dir: Path | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: OptimizerLike = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: OptimizerLike = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Function | None = tf.nn.relu,
        dnn_dropout: float | None = None,
        n_classes: int = 2,
        weight_column: str | FeatureColumn | None = None,
        label_vocabulary: Vocabulary = None,
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm)
        model_fn = combined.model_fn(
            V2, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedRegressor(Estimator):
    """A wide and deep regressor."""

    def __init__(
        self,
        model_dir: Path | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: OptimizerLike = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: OptimizerLike = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Function | None = tf.nn.relu,
        dnn_dropout: float | None = None,
        label_dimension: int = 1,
        weight_column: str | FeatureColumn | None = None,
        config: RunConfig | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
        loss_reduction: str = MEAN_OVER_BATCH,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm)
        model_fn = combined.model_fn(
            V2, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedEstimator(Estimator):
    """A wide and deep model for any head."""

    def __init__(
        self,
        head: AnyHead,
        model_dir: Path | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: OptimizerLike = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: OptimizerLike = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Function | None = tf.nn.relu,
        dnn_dropout: float | None = None,
        config: RunConfig | None = None,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm)
        model_fn = combined.model_fn(
            V2, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config)
