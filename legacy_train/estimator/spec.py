"""What a `model_fn` returns."""

from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.exports import export_utils
from legacy_train._types import Hooks, Metrics, Nest, Operation, Scaffold, Tensor
from legacy_train.engine.spec import ModeKeys, Spec

__all__ = ["EstimatorSpec", "ModeKeys"]


class EstimatorSpec(Spec):
    """A model's ops for one mode.

    Training needs `loss` and `train_op`, evaluation `loss`, and prediction `predictions`. Each of
    `eval_metric_ops` is a `(value, update_op)` pair or a Keras metric that has been updated.
    """

    def __new__(
        cls,
        mode: str,
        predictions: Nest | None = None,
        loss: Tensor | None = None,
        train_op: Operation | None = None,
        eval_metric_ops: Metrics | None = None,
        export_outputs: Nest | None = None,
        training_chief_hooks: Hooks | None = None,
        training_hooks: Hooks | None = None,
        scaffold: Scaffold | None = None,
        evaluation_hooks: Hooks | None = None,
        prediction_hooks: Hooks | None = None,
    ) -> "EstimatorSpec":
        needed = {
            ModeKeys.TRAIN: {"train_op": train_op, "loss": loss},
            ModeKeys.EVAL: {"loss": loss},
            ModeKeys.PREDICT: {"predictions": predictions},
        }
        for name, value in needed.get(mode, {}).items():
            if value is None:
                raise ValueError(f"Missing {name}: an EstimatorSpec for mode {mode!r} needs it.")
        if train_op is not None:
            _check(train_op, "train_op", may_be_op=True)
        loss = None if loss is None else _scalar_loss(loss)
        predictions = _predictions(predictions)
        if mode == ModeKeys.PREDICT:
            export_outputs = export_utils.get_export_outputs(export_outputs, predictions)
        if not isinstance(scaffold or tf.train.Scaffold(), tf.train.Scaffold):
            raise TypeError(f"scaffold must be a tf.train.Scaffold, not {scaffold!r}.")
        return super().__new__(
            cls,
            mode,
            predictions,
            loss,
            train_op,
            _metrics(eval_metric_ops),
            export_outputs,
            checked_hooks(training_chief_hooks),
            checked_hooks(training_hooks),
            scaffold or tf.train.Scaffold(),
            checked_hooks(evaluation_hooks),
            checked_hooks(prediction_hooks),
        )

    def _replace(self, **changes: Any) -> "EstimatorSpec":
        if changes.get("mode", self.mode) != self.mode:
            raise ValueError("The mode of an EstimatorSpec cannot be replaced. Make a new one.")
        return EstimatorSpec(*super()._replace(**changes))


def checked_hooks(hooks: Iterable[Any] | None) -> tuple[tf.train.SessionRunHook, ...]:
    if isinstance(hooks, tf.train.SessionRunHook):
        raise TypeError(f"Hooks come in a list: pass [hook], not {hooks!r}.")
    hooks = tuple(hooks or ())
    for hook in hooks:
        if not isinstance(hook, tf.train.SessionRunHook):
            raise TypeError(f"Each hook must be a SessionRunHook, not {hook!r}.")
    return hooks


def is_keras_metric(metric: Any) -> bool:
    return hasattr(metric, "update_state") and hasattr(metric, "result")


def _check(value: Any, name: str, may_be_op: bool = False) -> None:
    is_dense = tf.is_tensor(value) and not isinstance(value, (tf.SparseTensor, tf.RaggedTensor, tf.IndexedSlices))
    if not (is_dense or (may_be_op and isinstance(value, tf.Operation))):
        raise TypeError(f"{name} must be {'an Operation or ' if may_be_op else ''}a Tensor, not {value!r}.")
    if not tf.executing_eagerly() and getattr(value, "graph", None) not in (None, tf.get_default_graph()):
        raise ValueError(
            f"{name} belongs to another graph. Each call builds a new graph, so make every tensor, variable and "
            "layer inside model_fn or input_fn."
        )


def _scalar_loss(loss: Any) -> Any:
    _check(loss, "loss")
    if loss.shape.num_elements() not in (None, 1):
        raise ValueError(f"Loss must be scalar, but has the shape {loss.shape}. Reduce it, with tf.reduce_mean say.")
    return loss if loss.shape.is_compatible_with([]) else tf.reshape(loss, [])


def _predictions(predictions: Any) -> Any:
    if predictions is None:
        return {}
    if isinstance(predictions, dict):
        for key, value in predictions.items():
            _check(value, f"predictions[{key!r}]")
        return dict(predictions)
    _check(predictions, "predictions")
    return predictions


def _metrics(metrics: Any) -> dict[str, Any]:
    if metrics is None:
        return {}
    if not isinstance(metrics, dict):
        raise TypeError(f"eval_metric_ops must be a dict of names to metrics, not {metrics!r}.")
    for key, metric in metrics.items():
        name = f"eval_metric_ops[{key!r}]"
        if is_keras_metric(metric):
            _register_keras_metric(metric, name)
        elif isinstance(metric, tuple) and len(metric) == 2:
            for part in tf.nest.flatten(metric):
                _check(part, name, may_be_op=True)
        else:
            raise TypeError(f"{name} must be a (value, update_op) tuple or a Keras metric, not {metric!r}.")
    return {
        key: (metric.result(), tf.group(metric.updates)) if is_keras_metric(metric) else metric
        for key, metric in metrics.items()
    }


def _register_keras_metric(metric: Any, name: str) -> None:
    if not hasattr(metric, "updates"):
        raise TypeError(f"{name} is a Keras 3 metric, which cannot run in a session. Use tf_keras.metrics.")
    if not metric.updates:
        raise ValueError(f"{name} was never updated. Call its update_state(...) in model_fn.")
    for key in tf.GraphKeys.LOCAL_VARIABLES, tf.GraphKeys.METRIC_VARIABLES:
        collection = tf.get_collection_ref(key)
        known = set(map(id, collection))
        collection.extend(variable for variable in metric.variables if id(variable) not in known)
