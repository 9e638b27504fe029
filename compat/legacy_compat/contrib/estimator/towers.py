"""Runs a `model_fn` on several devices, each with a share of the batch."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import EstimatorSpec, ModeKeys, export
from legacy_train.runtime.calling import call_with_accepted

_VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")
_STATE = ("legacy_compat", "towers")


@dataclasses.dataclass
class _Towers:
    """The replication that is being built. `gradients` has, for each tower so far, one entry for each update."""

    count: int
    loss_scale: float
    scope: tf.VariableScope
    name_scope: str
    gradients: list[list[Any]] = dataclasses.field(default_factory=list)


def _sum(gradients: Sequence[Any]) -> Any:
    if not all(isinstance(gradient, tf.IndexedSlices) for gradient in gradients):
        return tf.add_n([tf.convert_to_tensor(gradient) for gradient in gradients])
    values, indices = (tf.concat([getattr(g, part) for g in gradients], 0) for part in ("values", "indices"))
    return tf.IndexedSlices(values, indices, gradients[0].dense_shape)


class TowerOptimizer(tf.train.Optimizer):
    """Inside `replicate_model_fn`, applies the gradients of all towers at once."""

    def __init__(self, optimizer_or_optimizer_fn: Any) -> None:
        self._optimizer = optimizer_or_optimizer_fn

    def _get_optimizer(self) -> tf.train.Optimizer:
        if callable(self._optimizer):
            self._optimizer = self._optimizer()
        return self._optimizer

    def get_name(self) -> str:
        return self._get_optimizer().get_name()

    def get_slot(self, *args: Any, **kwargs: Any) -> Any:
        return self._get_optimizer().get_slot(*args, **kwargs)

    def get_slot_names(self) -> list[str]:
        return self._get_optimizer().get_slot_names()

    def variables(self) -> list[tf.Variable]:
        return self._get_optimizer().variables()

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> Any:
        for towers in tf.get_collection(_STATE):
            loss *= towers.loss_scale
        return self._get_optimizer().compute_gradients(loss, *args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, **kwargs: Any) -> Any:
        if not tf.get_collection(_STATE):
            return self._get_optimizer().apply_gradients(grads_and_vars, global_step, **kwargs)
        (towers,) = tf.get_collection(_STATE)
        towers.gradients[-1].append(list(grads_and_vars))
        if len(towers.gradients) < towers.count:
            return tf.no_op()
        by_variable: dict[Any, list[Any]] = {}
        for updates in towers.gradients:
            for gradient, variable in updates[len(towers.gradients[-1]) - 1]:
                if gradient is not None:
                    by_variable.setdefault(variable.ref(), []).append(gradient)
        summed = [(_sum(gradients), ref.deref()) for ref, gradients in by_variable.items()]
        # Slots are made once, and under the names that they would have without towers.
        scope = tf.VariableScope(False, towers.scope.name)
        with tf.variable_scope(scope, auxiliary_name_scope=False) as entered, tf.name_scope(towers.name_scope):
            entered._reuse = False
            return self._get_optimizer().apply_gradients(summed, global_step, **kwargs)


def _shares(values: Any, count: int) -> list[Any]:
    if values is None or count == 1:
        return [values] * count
    if isinstance(values, dict):
        split = {key: _shares(value, count) for key, value in values.items()}
        return [{key: parts[index] for key, parts in split.items()} for index in range(count)]
    if isinstance(values, tf.SparseTensor):
        return tf.sparse.split(sp_input=values, num_split=count, axis=0)
    size = tf.convert_to_tensor(values).shape.as_list()[0]
    if size and size % count:
        raise ValueError(f"A batch of {size} examples cannot be shared evenly among {count} devices.")
    return tf.split(values, count)


def _joined(values: Sequence[Any]) -> Any:
    return tf.nest.map_structure(lambda *parts: None if parts[0] is None else tf.concat(parts, 0), *values)


def _joined_output(outputs: Sequence[Any]) -> Any:
    if isinstance(outputs[0], export.ClassificationOutput):
        return export.ClassificationOutput(*_joined([(output.scores, output.classes) for output in outputs]))
    if isinstance(outputs[0], export.RegressionOutput):
        return export.RegressionOutput(_joined([output.value for output in outputs]))
    return export.PredictOutput(_joined([output.outputs for output in outputs]))


def _pooled_metrics(specs: Sequence[EstimatorSpec], totals: Sequence[Sequence[tf.Variable]]) -> dict[str, Any]:
    """After each batch, the other towers hand their running totals to the first."""
    moves = []
    with tf.control_dependencies([tf.group([u for spec in specs for _, u in spec.eval_metric_ops.values()])]):
        for first, *others in zip(*totals):
            if others:
                with tf.control_dependencies([first.assign_add(tf.add_n([other.read_value() for other in others]))]):
                    moves += [other.assign(tf.zeros_like(other)) for other in others]
        update = tf.group(moves)
    return {name: (value, update) for name, (value, _) in specs[0].eval_metric_ops.items()}


def replicate_model_fn(
    model_fn: Callable[..., EstimatorSpec],
    loss_reduction: str = tf.losses.Reduction.SUM_BY_NONZERO_WEIGHTS,
    devices: Sequence[str] | None = None,
) -> Callable[..., EstimatorSpec]:
    """`model_fn` on each of `devices`, by default all GPUs or else the CPU. It must train with a `TowerOptimizer`."""
    if loss_reduction == tf.losses.Reduction.NONE:
        raise ValueError("The towers' losses must be reduced: loss_reduction cannot be NONE.")
    places = list(devices or [f"/GPU:{n}" for n, _ in enumerate(tf.config.get_visible_devices("GPU"))] or ["/CPU:0"])
    variable_device = places[0] if len(places) == 1 else "/CPU:0"
    loss_scale = 1.0 if loss_reduction == tf.losses.Reduction.SUM else 1 / len(places)

    def replicated_model_fn(features: Any, labels: Any, mode: str, params: Any = None, config: Any = None) -> Any:
        name_scope = tf.get_default_graph().get_name_scope()
        towers = _Towers(len(places), loss_scale, tf.get_variable_scope(), name_scope and f"{name_scope}/")
        tf.add_to_collection(_STATE, towers)
        specs, totals = [], []
        shares = zip(places, _shares(features, len(places)), _shares(labels, len(places)))
        for index, (place, own_features, own_labels) in enumerate(shares):
            towers.gradients.append([])
            known = len(tf.get_collection(tf.GraphKeys.METRIC_VARIABLES))
            with (
                tf.device(lambda op, place=place: variable_device if op.type in _VARIABLE_OPS else op.device or place),
                tf.variable_scope(towers.scope, reuse=index > 0, auxiliary_name_scope=False),
                tf.name_scope(f"tower_{index}" if index else towers.name_scope),
            ):
                inputs = {"features": own_features, "labels": own_labels}
                specs.append(call_with_accepted(model_fn, **inputs, mode=mode, params=params, config=config))
            totals.append(tf.get_collection(tf.GraphKeys.METRIC_VARIABLES)[known:])
        tf.get_default_graph().clear_collection(_STATE)
        if mode == ModeKeys.PREDICT:
            outputs = {key: _joined_output([s.export_outputs[key] for s in specs]) for key in specs[0].export_outputs}
            return specs[0]._replace(predictions=_joined([spec.predictions for spec in specs]), export_outputs=outputs)
        loss = tf.multiply(tf.add_n([spec.loss for spec in specs]), loss_scale, name="loss")
        if mode == ModeKeys.EVAL:
            return specs[0]._replace(loss=loss, eval_metric_ops=_pooled_metrics(specs, totals))
        if len(places) > 1 and not towers.gradients[0]:
            raise ValueError("On several devices, model_fn must wrap its optimizer in a TowerOptimizer.")
        return specs[0]._replace(loss=loss, train_op=tf.group([spec.train_op for spec in specs]))

    return replicated_model_fn
