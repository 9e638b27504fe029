"""The canned estimators with TensorFlow 1's signatures: losses are summed, and optimizers come from `tf.train`."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator.canned import baseline, combined, dnn, linear
from legacy_train.estimator.canned.family import V1
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.heads.v1 import SUM, RegressionHead, classifier_head

Vocabulary = Sequence[str] | None


class BaselineClassifier(Estimator):
    """A classifier that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Vocabulary = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = SUM,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        model_fn = baseline.model_fn(V1, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class BaselineRegressor(Estimator):
    """A regressor that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = SUM,
    ) -> None:
        head = RegressionHead(weight_column, label_dimension, loss_reduction)
        model_fn = baseline.model_fn(V1, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class BaselineEstimator(Estimator):
    """A model for any head that ignores the features, and learns the average label."""

    def __init__(self, head: Any, model_dir: Any = None, optimizer: Any = "Ftrl", config: Any = None) -> None:
        model_fn = baseline.model_fn(V1, head, optimizer)
        super().__init__(model_fn, model_dir, config)


class LinearClassifier(Estimator):
    """A linear classifier."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Vocabulary = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        model_fn = linear.model_fn(V1, head, feature_columns, optimizer, sparse_combiner, partitioner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class LinearRegressor(Estimator):
    """A linear regressor."""

    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(weight_column, label_dimension, loss_reduction)
        model_fn = linear.model_fn(V1, head, feature_columns, optimizer, sparse_combiner, partitioner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class LinearEstimator(Estimator):
    """A linear model for any head."""

    def __init__(
        self,
        head: Any,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        sparse_combiner: str = "sum",
        warm_start_from: Any = None,
    ) -> None:
        model_fn = linear.model_fn(V1, head, feature_columns, optimizer, sparse_combiner, partitioner)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNClassifier(Estimator):
    """A feed-forward classifier."""

    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Vocabulary = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        network = dnn.Network(
            hidden_units, feature_columns, activation_fn, dropout, batch_norm, input_layer_partitioner
        )
        model_fn = dnn.model_fn(V1, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNRegressor(Estimator):
    """A feed-forward regressor."""

    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = RegressionHead(weight_column, label_dimension, loss_reduction)
        network = dnn.Network(
            hidden_units, feature_columns, activation_fn, dropout, batch_norm, input_layer_partitioner
        )
        model_fn = dnn.model_fn(V1, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNEstimator(Estimator):
    """A feed-forward model for any head."""

    def __init__(
        self,
        head: Any,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        batch_norm: bool = False,
    ) -> None:
        network = dnn.Network(
            hidden_units, feature_columns, activation_fn, dropout, batch_norm, input_layer_partitioner
        )
        model_fn = dnn.model_fn(V1, head, network, optimizer)
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedClassifier(Estimator):
    """A wide and deep classifier."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Vocabulary = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm, input_layer_partitioner)
        model_fn = combined.model_fn(
            V1, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedRegressor(Estimator):
    """A wide and deep regressor."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(weight_column, label_dimension, loss_reduction)
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm, input_layer_partitioner)
        model_fn = combined.model_fn(
            V1, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


class DNNLinearCombinedEstimator(Estimator):
    """A wide and deep model for any head."""

    def __init__(
        self,
        head: Any,
        model_dir: Any = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        linear_sparse_combiner: str = "sum",
        batch_norm: bool = False,
    ) -> None:
        units, deep = dnn_hidden_units or (), dnn_feature_columns or ()
        network = dnn.Network(units, deep, dnn_activation_fn, dnn_dropout, batch_norm, input_layer_partitioner)
        model_fn = combined.model_fn(
            V1, head, linear_feature_columns, linear_optimizer, linear_sparse_combiner, network, dnn_optimizer
        )
        super().__init__(model_fn, model_dir, config)
