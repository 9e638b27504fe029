"""Contrib's recurrent estimators, over `tf.nn.rnn_cell`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.feature_column import sequence_input_layer
from legacy_train.clipping import contrib_clip_gradients_by_norm
from legacy_train.estimator import Estimator, EstimatorSpec
from legacy_train.estimator.canned import columns, rnn
from legacy_train.estimator.canned.family import LARGE_SLICE, V1, check_features
from legacy_train.estimator.heads import v1
from legacy_train.estimator.heads.sequential import SequentialHeadWrapper

_CELLS = {"basic_rnn": "BasicRNNCell", "lstm": "BasicLSTMCell", "gru": "GRUCell"}


def _cell(num_units: Any, cell_type: Any) -> Any:
    cell_class = cell_type if callable(cell_type) else getattr(tf.nn.rnn_cell, _CELLS[cell_type or "basic_rnn"])
    cells = [cell_class(num_units=width) for width in num_units]
    return cells[0] if len(cells) == 1 else tf.nn.rnn_cell.MultiRNNCell(cells)


class RNNEstimator(Estimator):
    """A recurrent model for any head. `rnn_cell_fn` takes the mode."""

    def __init__(
        self,
        head: Any,
        sequence_feature_columns: Iterable[Any],
        context_feature_columns: Iterable[Any] | None = None,
        num_units: Sequence[int] | None = None,
        cell_type: Any = None,
        rnn_cell_fn: Callable[[str], Any] | None = None,
        return_sequences: bool = False,
        model_dir: Any = None,
        optimizer: Any = "Adagrad",
        input_layer_partitioner: Any = None,
        config: Any = None,
    ) -> None:
        rnn.check_cell_arguments(num_units, cell_type, rnn_cell_fn, _CELLS)
        if return_sequences and not isinstance(head, SequentialHeadWrapper):
            raise ValueError("return_sequences needs a head that is a SequentialHeadWrapper.")
        sequence_columns, context_columns = list(sequence_feature_columns), list(context_feature_columns or ())

        def make_optimizer() -> Any:
            made = V1.optimizer(optimizer, rnn.LEARNING_RATE)
            return contrib_clip_gradients_by_norm(made, rnn.CLIP_NORM) if isinstance(optimizer, str) else made

        def logits(features: dict[str, Any], mode: str, partitioner: Any) -> tf.Tensor:
            with tf.variable_scope("sequence_input_layer", partitioner=partitioner):
                steps, lengths = sequence_input_layer(features, sequence_columns)
                tf.summary.histogram("sequence_length", lengths)
                if context_columns:
                    steps = columns.with_context(steps, tf.feature_column.input_layer(features, context_columns))
            cell = rnn_cell_fn(mode) if rnn_cell_fn else _cell(num_units, cell_type)
            outputs, _ = tf.nn.dynamic_rnn(cell, steps, lengths, dtype=tf.float32)
            if return_sequences:
                features[head.input_sequence_mask_key] = tf.sequence_mask(lengths, tf.shape(steps)[1])
            else:
                outputs = tf.gather(outputs, tf.maximum(lengths - 1, 0), batch_dims=1)
            with tf.variable_scope("logits"):
                return tf.layers.dense(outputs, head.logits_dimension)

        def rnn_model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
            check_features(features)
            own, split = dict(features), input_layer_partitioner or V1.partitioner(config, LARGE_SLICE)
            return V1.spec(
                "rnn",
                head,
                (own, labels, mode),
                lambda: logits(own, mode, split),
                make_optimizer,
                V1.partitioner(config),
            )

        super().__init__(rnn_model_fn, model_dir, config)


class RNNClassifier(RNNEstimator):
    """A recurrent classifier of whole sequences."""

    def __init__(
        self,
        sequence_feature_columns: Iterable[Any],
        context_feature_columns: Iterable[Any] | None = None,
        num_units: Sequence[int] | None = None,
        cell_type: Any = None,
        rnn_cell_fn: Callable[[str], Any] | None = None,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Adagrad",
        loss_reduction: str = v1.MEAN_OVER_BATCH,
        input_layer_partitioner: Any = None,
        config: Any = None,
    ) -> None:
        head = v1.classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        network = sequence_feature_columns, context_feature_columns, num_units, cell_type, rnn_cell_fn
        super().__init__(head, *network, False, model_dir, optimizer, input_layer_partitioner, config)
