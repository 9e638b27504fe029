"""Checks of logits, labels and weights: at graph construction where shapes are known, else at run time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.columns import dense_tensor
from legacy_train.runtime.calling import fn_args


def guarded(value: tf.Tensor, condition: tf.Tensor, message: str, *details: tf.Tensor) -> tf.Tensor:
    """`value`, once `condition` holds."""
    if tf.executing_eagerly():
        if not condition:
            raise ValueError(" ".join([message, *(str(detail.numpy()) for detail in details)]))
        return value
    with tf.control_dependencies([tf.debugging.Assert(condition, [message, *details])]):
        return tf.identity(value)


def in_range(labels: tf.Tensor, highest: int, message: str | None = None) -> tf.Tensor:
    with tf.name_scope("assert_range"):
        fits = tf.reduce_all((labels >= 0) & (labels <= tf.cast(highest, labels.dtype)))
        return guarded(labels, fits, message or f"Labels must lie between 0 and n_classes - 1, which is {highest}.")


def _same_shape(value: tf.Tensor, logits: tf.Tensor, widths: Sequence[int], what: str) -> tf.Tensor:
    """Requires the shape of `logits`, but for a last dimension that is one of `widths`."""
    leading = logits.shape[:-1] if logits.shape.rank else tf.TensorShape(None)
    wanted = f"{what} must have the shape of the logits with a last dimension of {' or '.join(map(str, widths))}"
    width = value.shape.as_list()[-1] if value.shape.rank else None
    if value.shape.rank == 0 or width not in (None, *widths):
        raise ValueError(f"{wanted}, but have shape {value.shape}. Check n_classes or label_dimension.")
    if value.shape.rank and logits.shape.rank and value.shape.rank != logits.shape.rank:
        raise ValueError(f"{wanted}, but have shape {value.shape}, and the logits {logits.shape}.")
    if leading.is_fully_defined() and value.shape.is_fully_defined() and leading == value.shape[:-1]:
        return value
    shape, logits_shape = tf.shape(value), tf.shape(logits)
    fits = tf.reduce_all(tf.equal(shape[:-1], logits_shape[:-1])) & tf.reduce_any(tf.equal(shape[-1], widths))
    return guarded(value, fits, f"{wanted}. Their shape, and that of the logits:", shape, logits_shape)


def _with_last_dimension(value: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    if value.shape.rank is not None and logits.shape.rank == value.shape.rank + 1:
        return tf.expand_dims(value, -1)
    return value


def checked_logits(logits: Any, expected_logits_dimension: int) -> tf.Tensor:
    """Float32 logits of shape [D0, ..., DN, expected_logits_dimension]."""
    with tf.name_scope("logits"):
        logits = tf.cast(logits, tf.float32)
        wanted = f"logits must have shape [batch, ..., {expected_logits_dimension}]"
        rank = logits.shape.rank
        width = logits.shape.as_list()[-1] if rank else None
        if rank in (0, 1) or width not in (None, expected_logits_dimension):
            raise ValueError(f"{wanted}, but have shape {logits.shape}.")
        if width is not None:
            return logits
        shape = tf.shape(logits)
        return guarded(logits, (tf.size(shape) >= 2) & tf.equal(shape[-1], expected_logits_dimension), wanted, shape)


def require_labels(labels: Any) -> None:
    if labels is None:
        raise ValueError("labels is None. To train or evaluate, input_fn must return (features, labels).")


def is_sparse(value: Any) -> bool:
    return isinstance(value, (tf.SparseTensor, tf.SparseTensorValue))


def dense_labels(labels: Any, logits: Any, expected_labels_dimension: int) -> tf.Tensor:
    """Labels of shape [D0, ..., DN, expected_labels_dimension]. A last dimension of 1 may be left out."""
    require_labels(labels)
    if is_sparse(labels):
        raise ValueError(
            "This head needs dense labels, and got a SparseTensor. Parse them with FixedLenFeature, "
            "or use a multi-label head if an example has several classes."
        )
    with tf.name_scope("labels"):
        logits = tf.convert_to_tensor(logits)
        labels = _with_last_dimension(tf.convert_to_tensor(labels), logits)
        return _same_shape(labels, logits, [expected_labels_dimension], "labels")


def column_values(features: Mapping[str, Any], weight_column: Any) -> tf.Tensor:
    """The weights that a feature name or a numeric column stands for."""
    column = tf.feature_column.numeric_column(weight_column) if isinstance(weight_column, str) else weight_column
    if not hasattr(column, "normalizer_fn"):
        raise TypeError(f"weight_column must be a feature name or a numeric_column, not {weight_column!r}.")
    if features is None or column.key not in features:
        raise ValueError(f"The weight column {column.key!r} is not among the features.")
    return tf.cast(dense_tensor(column, features), tf.float32)


def example_weights(features: Any, weight_column: Any, logits: Any, allow_per_logit_weights: bool = False) -> Any:
    """Weights of shape [D0, ..., DN, 1], or that of the logits if allowed. 1.0 without a weight column."""
    if weight_column is None:
        return 1.0
    with tf.name_scope("weights"):
        logits = tf.convert_to_tensor(logits)
        weights = _with_last_dimension(column_values(features, weight_column), logits)
        widths = {1, logits.shape.as_list()[-1] or 1} if allow_per_logit_weights and logits.shape.rank else {1}
        return _same_shape(weights, logits, sorted(widths), "weights")


def check_loss_fn(loss_fn: Callable[..., Any]) -> None:
    arguments = set(fn_args(loss_fn))
    if not {"labels", "logits"} <= arguments <= {"labels", "logits", "features"}:
        raise ValueError(f"loss_fn must take labels, logits and optionally features, but takes {sorted(arguments)}.")


def call_loss_fn(
    loss_fn: Callable[..., Any], labels: Any, logits: Any, features: Any, expected_loss_dim: int = 1
) -> tf.Tensor:
    extra = {"features": features} if "features" in fn_args(loss_fn) else {}
    with tf.name_scope("call_loss_fn"):
        loss = tf.convert_to_tensor(loss_fn(labels=labels, logits=logits, **extra))
        shape, logits_shape = tf.shape(loss), tf.shape(logits)
        expected = tf.concat([logits_shape[:-1], [expected_loss_dim]], 0)
        fits = tf.equal(tf.size(shape), tf.size(expected)) & tf.reduce_all(tf.equal(shape[-1:], expected[-1:]))
        fits &= tf.equal(tf.size(loss), tf.reduce_prod(expected))
        message = "loss_fn must return one unreduced loss for each example. Its shape, and the right one:"
        return guarded(loss, fits, message, shape, expected)
