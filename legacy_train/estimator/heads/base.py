"""What the heads of both families share."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import Nest
from legacy_train.estimator.heads.keys import MetricKeys, summary_key

TrainOpFn = Callable[[tf.Tensor], Any]


class AnyHead(abc.ABC):
    @property
    @abc.abstractmethod
    def name(self) -> str | None:
        """The suffix of this head's metrics and summaries."""

    @property
    @abc.abstractmethod
    def logits_dimension(self) -> Nest:
        """The size of the last dimension of the logits."""

    def _create_tpu_estimator_spec(self, *args: Any, **kwargs: Any) -> Any:
        """Subclasses define either this, which returns a `TPUEstimatorSpec`, or `create_estimator_spec`."""
        raise NotImplementedError(f"{type(self).__name__} must define create_estimator_spec.")


def check_reduction(loss_reduction: str, known: Sequence[str]) -> None:
    allowed = [name for name in known if name != "none"]
    if loss_reduction not in allowed:
        raise ValueError(f"loss_reduction must be one of {allowed}, not {loss_reduction!r}.")


def check_one_way_to_train(optimizer: Any, train_op_fn: TrainOpFn | None) -> None:
    if (optimizer is None) == (train_op_fn is None):
        raise ValueError("To train, a head needs exactly one of optimizer and train_op_fn.")


def penalty(regularization_losses: Sequence[tf.Tensor] | None) -> tf.Tensor | None:
    return tf.add_n(list(regularization_losses)) if regularization_losses else None


def summarize_losses(
    regularized_training_loss: tf.Tensor,
    regularization_losses: Sequence[tf.Tensor] | None = None,
    summary_key_fn: Callable[[str], str] = lambda key: summary_key(None, key),
) -> None:
    with tf.name_scope(""):
        tf.summary.scalar(summary_key_fn(MetricKeys.LOSS), regularized_training_loss)
        if regularization_losses:
            tf.summary.scalar(summary_key_fn(MetricKeys.LOSS_REGULARIZATION), penalty(regularization_losses))
