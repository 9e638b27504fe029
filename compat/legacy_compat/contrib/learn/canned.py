"""The ready-made estimators of `tf.contrib.learn`."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn import heads, models, other_heads
from legacy_compat.contrib.learn.estimator import Estimator
from legacy_compat.contrib.linear_optimizer.optimizer import SDCAOptimizer


def _one_output(key: str) -> Any:
    def predict(
        self: Estimator, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        found = Estimator.predict(self, x, input_fn, batch_size, [key], as_iterable)
        return (row[key] for row in found) if as_iterable else found[key]

    return predict


class _Canned(Estimator):
    _main_output: str

    def predict(  # type: ignore[override]
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
    ) -> Any:
        """The classes or scores alone, unless `outputs` names predictions."""
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return _one_output(self._main_output)(self, x, input_fn, batch_size, as_iterable)


class _Classifier(_Canned):
    _main_output = "classes"
    predict_classes = _one_output("classes")
    predict_proba = _one_output("probabilities")


class _Regressor(_Canned):
    _main_output = "scores"
    predict_scores = _one_output("scores")


class LinearClassifier(_Classifier):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        _joint_weight: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_keys: Any = None,
    ) -> None:
        head = heads.multi_class_head(n_classes, None, weight_column_name, enable_centered_bias, label_keys=label_keys)
        model_fn = models.linear_model_fn(
            head, models.Wide(list(feature_columns), optimizer, _joint_weight), gradient_clip_norm
        )
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class LinearRegressor(_Regressor):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        _joint_weights: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        head = heads.regression_head(None, weight_column_name, label_dimension, enable_centered_bias)
        model_fn = models.linear_model_fn(
            head, models.Wide(list(feature_columns), optimizer, _joint_weights), gradient_clip_norm
        )
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class LinearEstimator(Estimator):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        head: Any,
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        _joint_weights: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        if weight_column_name not in (None, getattr(head, "weight_column_name", None)):
            raise ValueError("Give weight_column_name to the head, which computes the loss.")
        model_fn = models.linear_model_fn(
            head, models.Wide(list(feature_columns), optimizer, _joint_weights), gradient_clip_norm
        )
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class SVM(Estimator):
    """A linear support vector machine for two classes, trained with SDCA."""

    predict_classes = _one_output("classes")

    def __init__(
        self,
        example_id_column: str,
        feature_columns: Iterable[Any],
        weight_column_name: str | None = None,
        model_dir: Any = None,
        l1_regularization: float = 0.0,
        l2_regularization: float = 0.0,
        num_loss_partitions: int = 1,
        kernels: Any = None,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        if kernels is not None:
            raise ValueError("SVM is linear, and takes no kernels.")
        optimizer = SDCAOptimizer(
            example_id_column,
            num_loss_partitions,
            symmetric_l1_regularization=l1_regularization,
            symmetric_l2_regularization=l2_regularization,
        )
        head = other_heads.binary_svm_head(weight_column_name=weight_column_name)
        model_fn = models.linear_model_fn(head, models.Wide(list(feature_columns), optimizer, joint=False), None)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNClassifier(_Classifier):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Any = None,
    ) -> None:
        head = heads.multi_class_head(n_classes, None, weight_column_name, enable_centered_bias, label_keys=label_keys)
        network = hidden_units, optimizer, activation_fn, dropout, embedding_lr_multipliers, input_layer_min_slice_size
        model_fn = models.dnn_model_fn(head, models.Deep(list(feature_columns), *network), gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNRegressor(_Regressor):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_dimension: int = 1,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
    ) -> None:
        head = heads.regression_head(None, weight_column_name, label_dimension, enable_centered_bias)
        network = hidden_units, optimizer, activation_fn, dropout, embedding_lr_multipliers, input_layer_min_slice_size
        model_fn = models.dnn_model_fn(head, models.Deep(list(feature_columns), *network), gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNEstimator(Estimator):
    def __init__(
        self,
        head: Any,
        hidden_units: Sequence[int],
        feature_columns: Iterable[Any],
        model_dir: Any = None,
        optimizer: Any = None,
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
    ) -> None:
        network = hidden_units, optimizer, activation_fn, dropout, embedding_lr_multipliers, input_layer_min_slice_size
        model_fn = models.dnn_model_fn(head, models.Deep(list(feature_columns), *network), gradient_clip_norm)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNLinearCombinedClassifier(_Classifier):
    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Any = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        head = heads.multi_class_head(n_classes, None, weight_column_name, enable_centered_bias, label_keys=label_keys)
        wide = models.Wide(list(linear_feature_columns or ()), linear_optimizer, _joint_linear_weights)
        network = dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout, embedding_lr_multipliers
        deep = models.Deep(list(dnn_feature_columns or ()), *network, input_layer_min_slice_size)
        model_fn = models.combined_model_fn(head, wide, deep, gradient_clip_norm, fix_global_step_increment_bug)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNLinearCombinedRegressor(_Regressor):
    def __init__(
        self,
        model_dir: Any = None,
        weight_column_name: str | None = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: int | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        head = heads.regression_head(None, weight_column_name, label_dimension, enable_centered_bias)
        wide = models.Wide(list(linear_feature_columns or ()), linear_optimizer, _joint_linear_weights)
        network = dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout, embedding_lr_multipliers
        deep = models.Deep(list(dnn_feature_columns or ()), *network, input_layer_min_slice_size)
        model_fn = models.combined_model_fn(head, wide, deep, gradient_clip_norm, fix_global_step_increment_bug)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)


class DNNLinearCombinedEstimator(Estimator):
    def __init__(
        self,
        head: Any,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        fix_global_step_increment_bug: bool = False,
        input_layer_partitioner: Any = None,
    ) -> None:
        wide = models.Wide(list(linear_feature_columns or ()), linear_optimizer, _joint_linear_weights)
        network = (
            dnn_hidden_units,
            dnn_optimizer,
            dnn_activation_fn or tf.nn.relu,
            dnn_dropout,
            embedding_lr_multipliers,
        )
        deep = models.Deep(list(dnn_feature_columns or ()), *network, None, input_layer_partitioner)
        model_fn = models.combined_model_fn(head, wide, deep, gradient_clip_norm, fix_global_step_increment_bug)
        super().__init__(model_fn, model_dir, config, None, feature_engineering_fn)
