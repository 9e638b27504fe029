"""`tf.contrib.eager.metrics`: objects that are called with each batch, and asked for their `result()`."""

import re
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework.smart_cond import smart_cond
from tensorflow.python.ops import summary_ops_v2
from tensorflow.python.trackable.base import Trackable

__all__ = ["Accuracy", "BinaryAccuracy", "CategoricalAccuracy", "Mean", "Metric", "SparseAccuracy"]


class Metric(Trackable):
    """A subclass makes its state with `add_variable` in `build`, updates it in `call`, and reads it in `result`."""

    build: Callable[..., Any]
    call: Callable[..., Any]
    result: Callable[..., Any]

    def __init__(self, name: str | None = None, use_global_variables: bool = False) -> None:
        self._name = name or type(self).__name__
        self._collection = tf.GraphKeys.GLOBAL_VARIABLES if use_global_variables else tf.GraphKeys.LOCAL_VARIABLES
        self._built = False
        self._state: list[tuple[Any, Any]] = []
        with tf.variable_scope(None, re.sub(r"[^\w.]", "_", self._name), use_resource=True) as self._scope:
            pass

    @property
    def name(self) -> str:
        return self._name

    @property
    def variables(self) -> list[Any]:
        return [variable for variable, _ in self._state]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self._built:
            with tf.variable_scope(self._scope), tf.init_scope():
                self.build(*args, **kwargs)
            self._built = True
        return self.call(*args, **kwargs)

    def add_variable(self, name: str, shape: Any = None, dtype: Any = None, initializer: Any = None) -> Any:
        if self._built:
            raise RuntimeError("Call add_variable in build, and not later.")
        collections = [self._collection, tf.GraphKeys.METRIC_VARIABLES]
        variable = tf.get_variable(name, shape, dtype, initializer, trainable=False, collections=collections)
        self._state.append((variable, variable.value() if tf.executing_eagerly() else None))
        return self._track_trackable(variable, name)

    def init_variables(self) -> Any:
        if not tf.executing_eagerly():
            return tf.variables_initializer(self.variables)
        for variable, first_value in self._state:
            variable.assign(first_value)
        return None

    def value(self) -> Any:
        return self.result()

    def aggregate(self, metrics: list["Metric"]) -> None:
        """Adds the state of other metrics of the same class and name."""
        if any(type(other) is not type(self) or other.name != self.name for other in metrics):
            raise ValueError(f"Only other {type(self).__name__} metrics named {self.name!r} can be aggregated.")
        for other in metrics:
            for mine, theirs in zip(self.variables, other.variables, strict=True):
                mine.assign_add(theirs)


class Mean(Metric):
    def __init__(self, name: str | None = None, dtype: Any = tf.float64, use_global_variables: bool = False) -> None:
        super().__init__(name, use_global_variables)
        self.dtype = dtype

    def build(self, *args: Any, **kwargs: Any) -> None:
        self.numer, self.denom = (
            self.add_variable(name, (), self.dtype, tf.zeros_initializer) for name in ("numer", "denom")
        )

    def call(self, values: Any, weights: Any = None) -> Any:
        numbers = tf.cast(values, self.dtype)
        counts = tf.ones_like(numbers) if weights is None else tf.cast(weights, self.dtype)
        total = tf.reduce_sum(numbers * counts)
        updates = self.numer.assign_add(total), self.denom.assign_add(tf.reduce_sum(counts))
        return _after(updates, total) if weights is None else _after(updates, numbers * counts, counts)

    def result(self, write_summary: Any = True) -> tf.Tensor:
        mean = self.numer / self.denom

        def written() -> tf.Tensor:
            summary_ops_v2.scalar(self.name, mean)
            return mean

        return smart_cond(write_summary, written, lambda: mean)


class Accuracy(Mean):
    """How often predictions equal labels."""

    def __init__(self, name: str | None = None, dtype: Any = tf.float64) -> None:
        super().__init__(name, dtype)

    def _compared(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return labels, predictions

    def call(self, labels: Any, predictions: Any, weights: Any = None) -> Any:  # type: ignore[override]
        wanted, got = self._compared(labels, predictions)
        same_shape = tf.assert_equal(tf.shape(wanted), tf.shape(got), message="Labels and predictions differ in shape.")
        with tf.control_dependencies([same_shape]):
            update = super().call(tf.equal(wanted, got), weights)
        return _after(tf.nest.flatten(update), labels, predictions, weights)


class CategoricalAccuracy(Accuracy):
    """For one-hot labels and a score for each class."""

    def _compared(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.argmax(labels, -1), tf.argmax(predictions, -1)


class SparseAccuracy(Accuracy):
    """For class numbers and a score for each class."""

    def _compared(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.cast(labels, tf.int64), tf.argmax(predictions, -1)


class BinaryAccuracy(Accuracy):
    """For labels of 0 and 1, and scores that count as 1 above `threshold`."""

    def __init__(self, threshold: float, name: str | None = None, dtype: Any = tf.float64) -> None:
        super().__init__(name, dtype)
        self.threshold = threshold

    def _compared(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return tf.cast(labels, tf.bool), tf.convert_to_tensor(predictions) > self.threshold


def _after(updates: Any, *inputs: Any) -> Any:
    """The inputs that were given, as tensors that update the metric when they are run."""
    with tf.control_dependencies(updates):
        given = [tf.identity(value) for value in inputs if value is not None]
    return given[0] if len(given) == 1 else tuple(given)
