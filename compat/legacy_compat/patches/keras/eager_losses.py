"""Under eager execution, a model reports its loss as in 1.15.

A batch's loss is its own, and not the mean so far. Batches count alike, whatever their size, in the loss of each output
and in an evaluation on a dataset or a generator. `train_on_batch` resets the metrics afterwards, and not before.
"""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

import tensorflow.compat.v2 as tf
from tf_keras.src.engine import data_adapter

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)
_MODEL = "tf_keras.src.engine.training:Model"
_OF_ARRAYS = (data_adapter.TensorLikeDataAdapter, data_adapter.CompositeTensorDataAdapter)


class _Total:
    """Stands between a model's losses and the mean of their sum."""

    def __init__(self, mean: Any) -> None:
        self.mean = mean
        self.last: Any = None
        self.is_testing = False
        with tf.init_scope():  # A variable, since one traced step serves all kinds of data.
            self.counts_batches = tf.Variable(False, trainable=False)

    def update_state(self, loss: Any, sample_weight: Any) -> None:
        self.last = loss
        if self.is_testing and sample_weight is not None:
            sample_weight = tf.where(self.counts_batches, tf.ones_like(sample_weight), sample_weight)
        self.mean.update_state(loss, sample_weight)


class _OfAnOutput(NamedTuple):
    mean: Any

    def update_state(self, loss: Any, sample_weight: Any) -> None:
        self.mean.update_state(loss)


def _total_of(losses: Any) -> _Total | None:
    return getattr(losses, "_total_as_in_1_15", None)


@patch.wrap("tf_keras.src.engine.compile_utils:LossesContainer.__init__")
def _with_total(todays: Function, self: Any, /, *args: Any, **kwargs: Any) -> None:
    todays(self, *args, **kwargs)
    self._total_as_in_1_15 = _Total(self._total_loss_mean)


@patch.wrap("tf_keras.src.engine.compile_utils:LossesContainer.__call__")
def _through_stand_ins(todays: Function, self: Any, y_true: Any, y_pred: Any, *args: Any, **kwargs: Any) -> Any:
    if tf.distribute.has_strategy():  # Replicas run in threads, and each has only its part of the loss.
        return todays(self, y_true, y_pred, *args, **kwargs)
    if not self._built:
        self.build(y_pred)
    means = self._total_loss_mean, self._per_output_metrics
    self._total_loss_mean = _total_of(self)
    self._per_output_metrics = [None if mean is None else _OfAnOutput(mean) for mean in self._per_output_metrics]
    try:
        return todays(self, y_true, y_pred, *args, **kwargs)
    finally:
        self._total_loss_mean, self._per_output_metrics = means


@patch.wrap(f"{_MODEL}.test_step")
def _while_testing(todays: Function, self: Any, data: Any) -> Any:
    total = _total_of(self.compiled_loss)
    if total is None:
        return todays(self, data)
    total.is_testing = True
    try:
        return todays(self, data)
    finally:
        total.is_testing = False


@patch.wrap(f"{_MODEL}.compute_metrics")
def _with_the_batchs_loss(todays: Function, self: Any, /, *args: Any, **kwargs: Any) -> Any:
    logs = todays(self, *args, **kwargs)
    total = _total_of(self.compiled_loss)
    if total and total.last is not None:
        logs["loss"] = total.last
        total.last = None
    return logs


@patch.wrap("tf_keras.src.engine.data_adapter:DataHandler.steps")
def _noting_the_kind_of_data(todays: Function, self: Any) -> Iterator[int]:
    if total := _total_of(getattr(self._model, "compiled_loss", None)):
        total.counts_batches.assign(not isinstance(self._adapter, _OF_ARRAYS))
    return todays(self)


@patch.wrap(f"{_MODEL}.{{train,test}}_on_batch")
def _resetting_afterwards(todays: Function, self: Any, /, *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(todays).bind(self, *args, **kwargs).arguments
    results = todays(**{**given, "reset_metrics": False})
    if given.get("reset_metrics", True):
        self.reset_metrics()
    return results
